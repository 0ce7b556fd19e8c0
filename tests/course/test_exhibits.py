"""A blank written answer is a zero only if the student added nothing that could be it."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_markdown_cell

from kmeans_course.authoring import generated_work
from kmeans_course.course.folder import Course
from kmeans_course.course.template import TEMPLATE
from kmeans_course.grading.record import Record
from kmeans_course.submission.remarks import remarks
from kmeans_course.submission.work import BLANK, rebuild
from kmeans_lib.files.notebooks import PLACEHOLDER
from tests.course.mini import ANSWER, as_files, cell, inserted, solved

PICTURE = base64.b64encode(b"a picture").decode()
OLD_README = b"""# mini
1. Once: `pip install jupyterlab ipywidgets matplotlib numpy` (or, with conda, use environment.yml).
2. In this folder, run `jupyter lab mini.ipynb` and work from top to bottom. No network is needed.
3. See where you stand: `python -m kmeans_lib check`
4. Make the file to hand in: `python -m kmeans_lib pack mini --id YOUR_ID`
"""


def blank(master):
    return solved(master, why=PLACEHOLDER)


def read(master, notebook, files=()):
    return rebuild(master, as_files({"mini.ipynb": notebook} | dict(files)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("question1.png", b"\x89PNG"),
        ("README.md", ANSWER.encode()),
        ("README.md", OLD_README + ANSWER.encode()),
        ("scans/IMG_1.HEIC", b"\0"),
        ("answers", ANSWER.encode()),
        ("checkpoint answers.pages", b"PK"),
        ("answers.py", f"# {ANSWER}".encode()),
        ("notes.ipynb", {"cells": [new_markdown_cell(ANSWER)]}),
    ],
)
def test_any_file_goes_to_the_marker(master, name, content):
    work = read(master, blank(master), {name: content})
    assert work.answers["why"] == BLANK
    assert [(each.file, each.questions) for each in work.exhibits] == [(name, ("why",))]


def test_what_is_accounted_for_leaves_a_certain_zero(master):
    files = {"README.md": OLD_README, "mine.py": b"K = 1", "table.csv": b"1,2", "empty.txt": b""}
    files |= dict.fromkeys([".DS_Store", "environment.yml", "kmeans_lib/a.md", ".idea/a"], b"x")
    files |= {"mini_me.zip": b"PK mini.ipynb", ".ipynb_checkpoints/mini.ipynb": solved(master)}
    notebook = inserted(
        blank(master),
        "setup",
        "from mine import K\nrows = open('table.csv').read()",
        "for each in range(K):\n    if each and not K or each is None: pass",
        "# a helper\ndef half(x):\n    # Divide it by two, please.\n    return x / 2",
        "# print(half(3))\n# for each in rows:",
    )
    cell(notebook, "setup").source = cell(notebook, "setup").source.replace(
        "import n", "# import n"
    )
    work = read(master, notebook, files)
    assert "why" not in work.answers
    assert "why" not in work.evidence


@pytest.mark.parametrize(
    ("where", "added"),
    [
        ("setup", "# K=8"),
        ("setup", f'"""{ANSWER}"""'),
        ("gap-values", f"# {ANSWER}"),
        ("gap", f"# {ANSWER}"),
        ("gap", "    # Q1: it cannot"),
        ("new", f"print({ANSWER!r})"),
        ("new", f"x = 1  # {ANSWER}"),
        ("new", "# eight"),
        ("new", "It can't rise (see above"),
        ("new", "因为每一步都不会增加"),
    ],
)
def test_words_in_a_code_cell_go_to_the_marker(master, where, added):
    notebook = blank(master)
    if where == "new":
        inserted(notebook, "setup", added)
    else:
        cell(notebook, where).source += f"\n{added}"
    work = read(master, notebook)
    assert work.answers["why"] == BLANK
    assert added.strip()[7:-2] in work.exhibits[0].text


@pytest.mark.parametrize(
    ("old", "new"), [("cost never", "cost (a) never (b)"), ("rise", "8"), ("one?", "one? ✓")]
)
def test_the_least_mark_in_a_lessons_text_goes_to_the_marker(master, old, new):
    notebook = blank(master)
    cell(notebook, "prompt").source = cell(notebook, "prompt").source.replace(old, new)
    assert new[-2:].strip() in read(master, notebook).answers["why"]


def test_a_comment_is_shown_with_the_nearest_question_and_the_blank_ones():
    master = Course.open(TEMPLATE).master("lab1_lloyd").whole
    first, *middle, last = (question.id for question in master.questions)
    notebook = generated_work.notebook(master, dict.fromkeys([*middle, last], ANSWER))
    notebook["cells"].append({"cell_type": "code", "source": "# One more thing."})
    work = rebuild(master, {"lab1_lloyd.ipynb": json.dumps(notebook).encode()})
    assert [exhibit.questions for exhibit in work.exhibits] == [(first, last)]


def test_pictures_of_any_form_number_and_size(master):
    large = "A" * 5_000_000
    answer = f"![](data:image/png;base64,{large}) ![](my%20plot.JPG) <img src='attachment:0'>"
    notebook = solved(master, why=answer)
    attached = {str(n): {"image/gif": f"{PICTURE}{n}"} for n in range(6)}
    cell(notebook, "why").attachments = attached | {"drawn": {"image/svg+xml": "<svg/>"}}
    work = read(master, notebook, {"figures/my plot.jpg": b"a picture"})
    kinds = [kind.removeprefix("image/") for kind, _ in work.writing.images["why"]]
    assert kinds == ["png", *["gif"] * 6, "svg+xml", "jpeg"]
    assert work.writing.images["why"][0][1] == large
    assert len(work.answers["why"]) < 100


@pytest.mark.parametrize("where", ["why", "title"])
def test_a_picture_with_no_words_is_an_answer(master, where):
    notebook = blank(master)
    cell(notebook, where).attachments = {"a.png": {"image/png": PICTURE}}
    work = read(master, notebook)
    assert "why" in work.answers
    assert work.writing.images["why"] == [("image/png", PICTURE)]


def test_writing_in_the_copy_that_does_not_count(master):
    other = solved(master, gap=master.exercises[0].starter, closest="", why=ANSWER)
    work = read(master, blank(master), {"mini-Copy1.ipynb": other})
    assert (str(work.path), work.answers["why"]) == ("mini.ipynb", BLANK)
    assert [exhibit.text for exhibit in work.exhibits] == [ANSWER]


def record(master, picture=PICTURE, pdf=b"%PDF", module=b"K = 1", why=ANSWER, scratch="1"):
    notebook = inserted(solved(master, why=why), "setup", "import mine", scratch)
    cell(notebook, "why").attachments = {"a.png": {"image/png": picture}}
    made = Record.of("s", "", read(master, notebook, {"answers.pdf": pdf, "mine.py": module}), {})
    assert Record.from_json(made.to_json()) == made
    return made


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ({"picture": "AAAA"}, ["why"]),
        ({"pdf": b"%PDF 2"}, ["why"]),
        ({"why": "No."}, ["why"]),
        ({"module": b"K = 2"}, ["gap"]),
        ({"scratch": "print(2)"}, []),
    ],
)
def test_a_change_to_what_was_marked_asks_for_a_new_look(master, change, changed):
    before, after = record(master), record(master, **change)
    assert [name for name in ("gap", "why") if after.differs(before, name)] == changed


def test_a_record_without_digests_is_compared_by_its_text(master):
    def old(**answers):
        return Record("s", "", answers=answers)

    answers = generated_work.solutions(master)
    new = record(master, why=f"![](data:image/png;base64,{PICTURE})")
    same = old(gap=answers["gap"], why=f"![](data:image/png;base64,{PICTURE})")
    assert not any(new.differs(same, name) for name in ("gap", "why"))
    other = old(gap=answers["gap"] + " + 1", why="No.")
    assert all(new.differs(other, name) for name in ("gap", "why"))
    waiting = Record.of("s", "", read(master, blank(master), {"a.pdf": b"%PDF"}), {})
    assert not waiting.differs(old(why="*(Blank in the notebook. See a.pdf.)*"), "why")


PIECES = ["#", " ", "\n", "\r", "\t", "'", '"""', "f'{", "(", "def f():", "some words", "\\", "\0"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_a_comment_is_found_above_any_code(code):
    assert ANSWER in remarks(f"# {ANSWER}\n{code}", (), in_lesson=False)
