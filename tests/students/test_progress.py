"""`progress`, with checks in checks.py and in cells."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmeans_lib.checks import Check
from tests.students.toy import NOTEBOOK, RIGHT, SOLVED, STUB, WRONG, forget, release, work, write

BOTH = f"{RIGHT}\n{SOLVED['quadruple']}"
either_kind = pytest.mark.parametrize("inline", [False, True])


@pytest.fixture
def progress(capsys):
    def run(code, **names):
        source = f"from kmeans_lib.checks import progress\n{code}\nprogress('toy')"
        exec(source, {"__name__": "__main__"} | names)
        out, err = capsys.readouterr()
        assert not err
        return out

    return run


@either_kind
def test_it_judges_the_function_in_the_kernel_not_the_saved_one(progress, folder, inline):
    release(folder, inline)
    for code, line in [
        (RIGHT, "✓ double     passed"),
        (f"{RIGHT}\ncheck = 3", "✓ double     passed"),
        (WRONG, "✗ double     not yet: three"),
        (STUB.format("double"), "○ double     not written yet\n"),
        ("", "Run all the cells above"),
        ("import kmeans_lib\ndef double(x): kmeans_lib.kmeans([[1]], 1)", "earns nothing"),
    ]:
        assert line in progress(code)


def test_it_lists_what_is_missing_until_nothing_is(progress, folder):
    release(folder, files=["notes.txt"])
    report = progress(BOTH)
    assert "No written answer: Question 1: why?" in report and "notebook: notes.txt" in report
    assert "Nothing is missing" not in report
    work(why="YOUR ANSWER HERE\n\nBecause.", double_check=None)
    forget(ids=False)
    NOTEBOOK.write_text(NOTEBOOK.read_text("utf-8"), "utf-16")
    Path("notes.txt").touch()
    assert "Written answers: 1 of 1. Files saved: 1 of 1.\nNothing is missing" in progress(BOTH)


@either_kind
def test_it_needs_no_notebook_on_disk(progress, folder, inline):
    release(folder, inline)
    run = ["".join(cell["source"]) for cell in json.loads(NOTEBOOK.read_bytes())["cells"]]
    NOTEBOOK.unlink()
    report = progress(BOTH, In=run)
    assert "Exercises passed: 2 of 2" in report and "Nothing is missing" not in report


def test_it_reads_the_worked_copy_unless_jupyter_names_the_open_one(progress, folder, monkeypatch):
    release(folder)
    work(save_as="mine (1).ipynb", **SOLVED)
    write(**{"broken.ipynb": "["})
    monkeypatch.setenv("JPY_SESSION_NAME", "labs/since renamed.ipynb")
    assert "mine (1).ipynb" in progress(RIGHT)
    monkeypatch.setenv("JPY_SESSION_NAME", "labs/toy.ipynb")
    assert "in toy.ipynb" in progress(RIGHT)


def test_it_survives_damaged_and_deleted_inline_checks(progress, folder):
    release(folder, inline=True)
    work(double_two="with check('double', 'two') as c: (", quadruple_one=None)
    assert progress(BOTH).count("its checks could not run") == 2


@either_kind
def test_it_waits_for_a_hung_answer_once(progress, folder, inline, monkeypatch):
    release(folder, inline)
    monkeypatch.setitem(Check.call.__globals__, "SECONDS", 1)
    calls = []
    hang = "def double(x):\n    calls.append(x)\n    while True: pass"
    report = progress(f"{hang}\n{SOLVED['quadruple']}\nprogress('toy')", calls=calls)
    assert calls == [2]
    assert "✗ double" in report and "waiting for double" in report


JUNK = st.sampled_from(
    [None, 1, "", "code", "markdown", [], [1], {}, {"nbgrader": 1}, "check('x')"]
)


@given(st.integers(0, 10), st.sampled_from(["cell_type", "source", "metadata", "id"]), JUNK, JUNK)
def test_it_survives_any_damage_to_a_notebook(progress, folder, index, field, junk, released):
    if not Path("whole").exists():
        release(folder)
        NOTEBOOK.rename("whole")
    notebook = json.loads(Path("whole").read_bytes())
    notebook["cells"][index][field] = junk
    notebook["metadata"]["kmeans"]["released"] = released
    NOTEBOOK.write_text(json.dumps(notebook), "utf-8")
    assert "✓ double" in progress(RIGHT)
