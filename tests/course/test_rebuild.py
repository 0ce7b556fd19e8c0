"""Marks follow the answer, whatever has happened to the notebook."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from kmeans_course.authoring import generated_work
from kmeans_course.grading.record import Record, Result
from kmeans_course.pages.graded_notebook import graded_notebook
from kmeans_course.submission.work import BLANK, rebuild
from kmeans_lib.errors import InputError
from tests.course.mini import ANSWER, PROMPT, as_files, cell, inserted, solved, stripped

WRONG_GAP = "def gap(a, b):\n    return -1.0"


def test_clean_work_needs_no_repair(master, mark):
    marks, work, _ = mark(solved(master))
    assert (marks, work.repairs, work.flags, work.answers["why"]) == (9, [], [], ANSWER)


def test_blank_work_is_a_real_zero(master, mark):
    marks, work, _ = mark(generated_work.notebook(master, {}))
    assert (marks, work.answers) == (0, {})


@pytest.mark.parametrize("after", ["setup", "gap", "end"])
@pytest.mark.parametrize("name", ["gap", "why"])
def test_a_pasted_blank_copy_costs_nothing(master, mark, after, name):
    blank = cell(solved(master, gap=master.exercises[0].starter, why="YOUR ANSWER HERE"), name)
    marks, work, _ = mark(inserted(solved(master), after, blank))
    assert (marks, work.flags, work.answers["why"]) == (9, [], ANSWER)


@pytest.mark.parametrize(("after", "expected"), [("setup", 9), ("gap", 6), ("end", 9)])
def test_an_answer_counts_as_it_stands_at_its_check_or_at_the_end(master, mark, after, expected):
    marks, work, _ = mark(inserted(solved(master), after, WRONG_GAP))
    assert marks == expected
    assert "2 different answers" in work.flags[0]


def test_no_metadata(master, mark):
    marks, work, _ = mark(stripped(solved(master)))
    assert (marks, work.answers["why"]) == (9, ANSWER)
    assert "lost their ids" in work.repairs[0]


def test_everything_in_one_new_cell(master, mark):
    code = "\n\n".join(reversed(generated_work.solutions(master).values()))
    marks, work, _ = mark({"cells": [new_code_cell(code)]})
    assert marks == 9
    assert "def closest" not in work.answers["gap"]


def test_deleted_and_edited_cells(master, mark):
    notebook = solved(master, closest="def closest(p, centres):\n    return 1")
    notebook.cells.remove(cell(notebook, "gap-values"))
    notebook.cells.remove(cell(notebook, "setup"))
    cell(notebook, "closest-values").source = "pass"
    marks, work, _ = mark(notebook)
    assert marks == 6
    assert "gap-values" in work.repairs[0]


@settings(max_examples=15)
@given(st.data())
def test_the_order_of_cells_changes_nothing(master, mark, data):
    notebook = solved(master)
    notebook.cells = data.draw(st.permutations(notebook.cells))
    marks, work, _ = mark(notebook)
    assert (marks, work.answers["why"]) == (9, ANSWER)


def test_an_answer_turned_into_text_still_runs(master, mark):
    notebook = solved(master)
    cell(notebook, "gap").cell_type = "markdown"
    cell(notebook, "why").cell_type = "code"
    marks, work, _ = mark(notebook)
    assert (marks, work.answers["why"]) == (9, ANSWER)


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize(
    "where",
    ["instead", "before", "after", "in the question", "over it", "in the lesson", "code", "top"],
)
def test_a_written_answer_outside_its_cell(master, where, strip):
    notebook = solved(master, why="YOUR ANSWER HERE")
    if where == "in the question":
        cell(notebook, "prompt").source = f"{PROMPT} {ANSWER}"
    elif where == "over it":
        cell(notebook, "prompt").source = ANSWER
    elif where == "in the lesson":
        cell(notebook, "end").source = f"{ANSWER}\n\n{cell(notebook, 'end').source}"
    elif where == "code":
        inserted(notebook, "why", f"# {ANSWER}")
    else:
        after = {"after": "why", "top": "title"}.get(where, "prompt")
        inserted(notebook, after, new_markdown_cell(ANSWER))
    if where == "instead":
        notebook.cells.remove(cell(notebook, "why"))
    work = rebuild(master, as_files(stripped(notebook) if strip else notebook))
    shown = work.answers["why"] + "".join(exhibit.text for exhibit in work.exhibits)
    assert ANSWER in shown
    assert PROMPT not in shown
    assert work.repairs


@pytest.mark.parametrize(
    "name", ["mini (1).ipynb", "a/b/mini.ipynb", "Mine.IPYNB", "mini.ipynb.txt", "mini.json"]
)
def test_the_notebook_is_found_by_its_content(master, mark, name):
    other = {"cells": [new_code_cell("def unrelated():\n    return 1")]}
    files = {
        "mini.ipynb": generated_work.notebook(master, {}),
        "other.ipynb": other,
        "._mini.ipynb": b"\0",
    }
    marks, work, _ = mark(files | {name: solved(master)})
    assert (marks, work.flags) == (9, [])
    assert name in work.repairs[0]


def test_two_answered_notebooks_are_flagged_and_a_backup_is_not(master, mark):
    old = solved(master, gap=WRONG_GAP)
    marks, work, _ = mark({"mini.ipynb": old, "mini (1).ipynb": solved(master)})
    assert (marks, len(work.flags)) == (9, 1)
    marks, work, _ = mark(
        {".ipynb_checkpoints/mini-checkpoint.ipynb": old, "m.ipynb": solved(master)}
    )
    assert (marks, work.flags) == (9, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_line_ending(master, encoding):
    text = json.dumps(solved(master, why="Voilà, le coût baisse."), indent=1, ensure_ascii=False)
    work = rebuild(master, {"mini.ipynb": text.replace("\n", "\r\n").encode(encoding)})
    assert work.answers["why"] == "Voilà, le coût baisse."


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: raw[: len(raw) // 2], "cut short"),
        (lambda raw: b"", "empty"),
        (lambda raw: raw.replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "merge conflict"),
        (lambda raw: b"<html>Log in</html>", "not a notebook"),
        (lambda raw: b"[]", "no cells"),
        (
            lambda raw: raw.replace(b"import numpy", b"x = 1;" * 6000 + b"import numpy"),
            "statements",
        ),
        (lambda raw: b'{"cells":' + b"[" * 100_000, "damaged"),
    ],
)
def test_a_damaged_file_is_unreadable_even_beside_a_blank_one(master, damage, cause):
    raw = as_files(solved(master))["mini.ipynb"]
    files = generated_work.submission(master, {}) | {"mini (1).ipynb": damage(raw)}
    with pytest.raises(InputError, match=f"unreadable: .*{cause}"):
        rebuild(master, files)


def test_another_notebook_is_not_a_zero(master):
    with pytest.raises(InputError, match="no notebook of mini.*essay.pdf"):
        rebuild(
            master, as_files({"essay.pdf": b"%PDF", "x.ipynb": {"cells": [new_code_cell("1")]}})
        )


def test_a_syntax_error_costs_its_own_exercise_and_shows_its_line(master, mark):
    marks, work, results = mark(solved(master, gap="def gap(a, b):\n    return (a -* b)"))
    assert marks == 6
    assert "return (a -* b)" in results["gap"].diagnosis
    assert "-*" in work.answers["gap"]


@pytest.mark.parametrize("text", ["K=8", "因为每一步都不会增加", "![photo](attachment:a.png)"])
def test_any_stray_text_reaches_the_marker(master, text):
    for own in "YOUR ANSWER HERE", "See the end.":
        work = rebuild(
            master, as_files(inserted(solved(master, why=own), "end", new_markdown_cell(text)))
        )
        assert "why" in work.answers
        assert any(text in each["source"] for each in json.loads(graded(master, work))["cells"])


def test_a_reworded_lesson_is_not_an_answer(master):
    notebook = solved(master, why="YOUR ANSWER HERE")
    cell(notebook, "prompt").source = PROMPT.replace("never rise", "not go up")
    assert "why" not in rebuild(master, as_files(notebook)).answers


def test_work_in_other_files_is_never_a_silent_zero(master, mark):
    blank = generated_work.submission(master, {})
    work = rebuild(master, blank | {"README.md": b"", "my answers.pdf": b"%PDF"})
    assert work.answers == {"why": BLANK}
    assert [exhibit.file for exhibit in work.exhibits] == ["my answers.pdf"]
    assert mark(blank | {".ipynb_checkpoints/mini-checkpoint.ipynb": solved(master)})[0] == 9
    with pytest.raises(InputError, match="are in mini.py"):
        rebuild(master, blank | {"mini.py": master.exercises[0].solution.encode()})


def test_an_alias_replaces_an_older_answer(master, mark):
    answer = f"{WRONG_GAP}\n{master.exercises[0].solution.replace('gap', 'fast')}\ngap = fast"
    assert mark(solved(master, gap=answer))[0] == 9


def test_a_typo_beside_the_answer_does_not_revive_an_old_draft(master, mark):
    notebook = solved(master, gap=f"{master.exercises[0].solution}\nprint(")
    assert mark(inserted(notebook, "setup", WRONG_GAP))[0] == 9


def test_an_answer_in_a_text_cell_is_run(master, mark):
    fenced = new_markdown_cell(f"Here it is:\n```python\n{master.exercises[0].solution}\n```")
    assert mark(inserted(solved(master, gap=master.exercises[0].starter), "gap", fenced))[0] == 9


def test_a_misspelt_name_is_explained_and_flagged(master, mark):
    _, work, results = mark(solved(master, gap=master.exercises[0].solution.replace("gap", "gpa")))
    assert "no answer called gap" in results["gap"].diagnosis
    assert "another name" in work.flags[0]


def graded(master, work):
    results = {c.id: Result(True) for exercise in master.exercises for c in exercise.checks}
    return graded_notebook(master, work, Record.of("s", "", work, results))


JSON = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["nbgrader", "grade_id", "data", "image/png", "text"]), inner
        )
    ),
    max_leaves=6,
)
TOKENS = ["def gap", "(a, b)", ":", "\n", "    ", "return ", "gap", " = ", "lambda", "%%", "!", "@"]
TOKENS += [
    "?",
    "\\",
    "'''",
    "\0",
    "import ",
    "from . ",
    "*",
    "class ",
    "await ",
    "global ",
    "\ud800",
]


@settings(max_examples=300)
@given(
    st.integers(0, 10),
    st.sampled_from(["source", "metadata", "id", "cell_type", "outputs", "attachments"]),
    JSON | st.lists(st.sampled_from(TOKENS), max_size=12).map("".join),
)
def test_fuzzed_cells_are_rebuilt_or_refused(master, position, field, value):
    notebook = solved(master)
    notebook.cells[position][field] = value
    with suppress(InputError):
        work = rebuild(master, as_files(notebook))
        readings = work.code.readings
        for name in work.code.answers:
            assert name in work.evidence
            for end in readings.ends(name):
                assert set(readings.kernel(name, end)) <= set(
                    readings.kernel(name, end, True, True)
                )
        assert len(json.loads(graded(master, work))["cells"]) > len(notebook.cells)
