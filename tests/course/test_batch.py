"""Grading a class loses nothing, and nbgrader's own commands take the same path."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell
from nbgrader.apps import NbGraderAPI

from kmeans_course.commands import batch, cli
from kmeans_course.commands.markers import Markers
from kmeans_course.course.folder import Course
from kmeans_course.gradebook.staleness import stale
from kmeans_course.sandbox import backends
from kmeans_lib.errors import InputError
from tests.course import mini
from tests.course.mini import LAB, cell, edit_master, grades, hand_in, record, solved, totals

WRONG = "def gap(a, b):\n    return 25"
EXPECTED = {"right": 9, "Li [Amy]": 6, "renamed": 9, "nested": 9}


@pytest.fixture(scope="module")
def empty_gradebook(shared):
    shared.gradebook().close()
    return shared.root / "gradebook.db"


@pytest.fixture
def small(small, empty_gradebook):
    """nbgrader takes seconds to make a gradebook."""
    shutil.copy(empty_gradebook, small.root)
    return small


def hand_in_class(course):
    master = course.master(LAB)
    hand_in(course, "right", solved(master))
    hand_in(course, "Li [Amy]", solved(master, gap=WRONG))
    hand_in(course, "renamed", {"mini (1).ipynb": solved(master)})
    hand_in(course, "nested", {"work/mini.ipynb": solved(master)})
    hand_in(course, "broken", {"mini.ipynb": b'{"cells": ['})


def grade(course, **options):
    return "\n".join(batch.grade(course, LAB, markers=Markers(1), **options).lines)


def mark_by_hand(course, student, score=1.5):
    with course.gradebook() as gradebook:
        row = gradebook.find_grade("why", LAB, LAB, student)
        row.manual_score, row.needs_manual_grade = score, False
        gradebook.find_comment("why", LAB, LAB, student).manual_comment = "Good."
        gradebook.db.commit()


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_class_ends_in_three_states(small, monkeypatch, capsys):
    hand_in_class(small)
    (small.submitted(LAB, "right") / "link.ipynb").symlink_to(small.source(LAB) / "mini.ipynb")
    before = snapshot(small.root / "submitted")
    monkeypatch.chdir(small.root)

    assert cli.main(["grade", LAB]) == 1
    assert totals(small) == EXPECTED
    said = capsys.readouterr().out
    assert "2 graded, 2 graded with repairs, 1 not gradable" in said
    assert "broken: mini.ipynb is unreadable: it is cut short" in said
    assert record(small, "right").flags == []
    assert snapshot(small.root / "submitted") == before
    assert stale(small, LAB) == ["broken"]

    hand_in(small, "broken", solved(small.master(LAB)))
    assert cli.main(["grade", LAB]) == 0
    assert "4 had not changed" in capsys.readouterr().out


def test_hand_marks_survive_and_a_changed_answer_is_flagged(small):
    master = small.master(LAB)
    for student in "abc":
        hand_in(small, student, solved(master))
    grade(small)
    assert grades(small)["a"]["why"] == (None, None, True)
    for student in "abc":
        mark_by_hand(small, student)

    worse = solved(master, gap=WRONG)
    for each in worse.cells:
        each.metadata = {}
        del each["id"]
    hand_in(small, "a", worse)
    hand_in(small, "b", solved(master, why="Something else."))
    hand_in(small, "c", {"mini.ipynb": b""})
    assert "b: why: The answer has changed" in grade(small)
    assert totals(small)["a"] == 6
    assert [grades(small)[s]["why"] for s in "ab"] == [(None, 1.5, False), (None, 1.5, True)]
    assert grades(small)["c"]["gap-values"] == (None, None, True)

    hand_in(small, "c", solved(master))
    grade(small, force=True)
    assert [grades(small)[s]["why"][1:] for s in "bc"] == [(1.5, True), (1.5, False)]


def test_tests_can_be_fixed_added_and_removed_after_grading(small):
    lucky = "def gap(a, b):\n    return np.linalg.norm(np.subtract(a, b)) * (len(a) < 4)"
    hand_in(small, "a", solved(small.master(LAB), gap=lucky))
    grade(small)
    mark_by_hand(small, "a")

    def change(notebook):
        check = cell(notebook, "gap-values")
        check.source = check.source.replace("2.0]", "2.0, 1]").replace("9.0]", "9.0, 2]")
        notebook.cells.remove(cell(notebook, "closest-values"))
        notebook.cells.append(mini.check_cell("cost", "more", 1))

    edit_master(small, change)
    grade(small)
    assert grades(small)["a"] == {
        "gap-values": (0, None, False),
        "cost-values": (3, None, False),
        "cost-more": (1, None, False),
        "why": (None, 1.5, False),
    }


def test_named_students_are_graded_and_the_others_wait(small, monkeypatch, capsys):
    master = small.master(LAB)
    for student in "abc":
        hand_in(small, student, solved(master, gap=WRONG))
    grade(small)
    for student in "abc":
        hand_in(small, student, solved(master))
    monkeypatch.chdir(small.root)

    assert cli.main(["grade", LAB, "--student", "a", "../submitted/b"]) == 2
    assert "Nothing was graded: there is no submitted/../submitted/b" in capsys.readouterr().err
    assert cli.main(["grade", LAB, "--student", "c", "a", "a"]) == 0
    assert "2 submissions: 2 graded." in capsys.readouterr().out
    assert totals(small) == {"a": 9, "b": 6, "c": 9}
    assert stale(small, LAB) == ["b"]


def test_grading_one_student_loses_no_other_mark_to_a_changed_cell(small):
    for student in "ab":
        hand_in(small, student, solved(small.master(LAB)))
    grade(small)
    mark_by_hand(small, "b")
    master = small.source(LAB) / f"{LAB}.ipynb"
    original = master.read_bytes()

    edit_master(small, lambda notebook: notebook.cells.remove(cell(notebook, "why")))
    grade(small, students=["a"])
    assert "why" not in grades(small)["b"]
    master.write_bytes(original)
    grade(small, students=["a"])
    assert grades(small)["b"]["why"][1] == 1.5

    edit_master(small, lambda nb: cell(nb, "gap-values").metadata.nbgrader.update(points=30))
    grade(small, students=["a"])
    assert totals(small) == {"a": 36, "b": 36}


def test_a_hand_mark_on_an_answer_file_is_flagged_when_the_file_changes(small):
    def ask_for_a_file(notebook):
        notebook.metadata.kmeans.files = ["table.csv"]
        notebook.cells.append(mini.graded_cell(new_code_cell, "table-there", "pass", 1))

    edit_master(small, ask_for_a_file)
    notebook = solved(small.master(LAB))
    hand_in(small, "a", {"mini.ipynb": notebook, "table.csv": b"1"})
    grade(small)
    with small.gradebook() as gradebook:
        gradebook.find_grade("table-there", LAB, LAB, "a").manual_score = 0.5
        gradebook.db.commit()
    hand_in(small, "a", {"mini.ipynb": notebook, "table.csv": b"2"})
    assert "table-there: The answer has changed" in grade(small)


def test_work_that_needs_a_missing_package_waits_for_a_marker(small):
    answer = "import not_installed\ndef gap(a, b):\n    return not_installed.dist(a, b)"
    hand_in(small, "a", solved(small.master(LAB), gap=answer))
    assert "No module named 'not_installed'" in grade(small)
    assert grades(small)["a"]["gap-values"] == (0, None, True)
    assert grades(small)["a"]["cost-values"] == (3, None, False)


def test_a_broken_master_grades_nobody(small):
    hand_in(small, "a", solved(small.master(LAB)))
    edit_master(small, lambda nb: cell(nb, "gap-values").update(source="assert gap([0], [1]) == 2"))
    with pytest.raises(InputError, match="master's own answer fails gap-values"):
        grade(small)
    assert totals(small) == {}


def test_a_second_grader_stops(small):
    hand_in(small, "a", solved(small.master(LAB)))
    with small.locked(), pytest.raises(InputError, match="Another command"):
        grade(Course.open(small.root))


def test_without_landlock_a_class_is_graded_in_webassembly(small, monkeypatch):
    monkeypatch.setattr(backends, "obstacle", lambda: "the kernel has no Landlock")
    master = small.master(LAB)
    vandal = "import js\ndef gap(a, b):\n    js.eval('Math.sqrt = Deno.stdout.writeSync = null')"
    threads = "import threading\ndef cost(X, centres):\n    threading.Thread().start()"
    hand_in(small, "a", solved(master, gap=vandal))
    hand_in(small, "b", solved(master, gap=WRONG, cost=threads))
    assert "lacks (threads)" in grade(small)
    assert totals(small) == {"a": 6, "b": 3}
    assert grades(small)["b"]["gap-values"] == (0, None, False)
    assert grades(small)["b"]["cost-values"] == (0, None, True)


def test_a_sandbox_that_leaks_grades_nobody(small, monkeypatch, tmp_path):
    broken = "import py_landlock\npy_landlock.Landlock.apply = lambda self: None"
    (tmp_path / "sitecustomize.py").write_text(broken, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    touch = f"def gap(a, b):\n    open({str(tmp_path / 'touched')!r}, 'w')"
    hand_in(small, "a", solved(small.master(LAB), gap=touch))
    with pytest.raises(InputError, match="did not refuse to read a private file"):
        batch.grade(small, LAB, markers=Markers(2))
    assert totals(small) == {}
    assert not (tmp_path / "touched").exists()


def test_grading_can_be_unconfined(small):
    hand_in(small, "a", solved(small.master(LAB)))
    environment = dict(os.environ)
    grade(small, confined=False)
    assert os.environ == environment
    assert totals(small) == {"a": 9}


def test_kills_and_a_rerun_give_the_gradebook_of_a_clean_run(small, tmp_path):
    master = small.master(LAB)
    for number in range(40):
        hand_in(small, f"s{number:02}", solved(master, **({"gap": WRONG} if number % 3 else {})))
    clean = Course.open(shutil.copytree(small.root, tmp_path / "clean"))
    grade(clean)
    command = [
        sys.executable,
        "-c",
        "from kmeans_course.commands.cli import main; main()",
        "grade",
        LAB,
    ]
    for moment in ("autograded", "autograded/s20"):
        with subprocess.Popen(command, cwd=small.root) as grader:
            while not (small.root / moment).exists():
                assert grader.poll() is None
                time.sleep(0.005)
            grader.send_signal(signal.SIGSTOP)  # or it might finish while they are listed
            descendants = psutil.Process(grader.pid).children(recursive=True)
            os.kill(grader.pid, signal.SIGKILL)
        while any(map(is_alive, descendants)):
            time.sleep(0.05)
    assert len(totals(small)) < 40
    grade(small)
    assert grades(small) == grades(clean)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_nbgrader_autograde_and_the_formgrader_button_agree(tmp_path, empty_gradebook):
    course = mini.make_course(tmp_path / "course")
    shutil.copy(empty_gradebook, course.root)
    hand_in_class(course)
    peek = f"def gap(a, b):\n    open({str(course.source(LAB) / 'mini.ipynb')!r})"
    hand_in(course, "curious", solved(course.master(LAB), gap=peek))
    command = [sys.executable, "-m", "nbgrader", "autograde", LAB]
    run = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert run.returncode == 1
    assert "broken: mini.ipynb is unreadable" in run.stderr
    assert totals(course) == EXPECTED | {"curious": 6}
    assert "PermissionError" in record(course, "curious").results["gap-values"].diagnosis

    hand_in(course, "renamed", {"other.ipynb": solved(course.master(LAB), gap=WRONG)})
    api = NbGraderAPI(config=course.config)
    assert api.autograde(LAB, "renamed")["success"]
    assert totals(course)["renamed"] == 6
    refused = api.autograde(LAB, "broken")
    assert not refused["success"] and "mini.ipynb is unreadable: it is cut short" in refused["log"]


def test_markers_see_the_answer_as_text_beside_its_scheme(small):
    answer = "<script>alert(1)</script>\n\n```\n\n<img src=x onerror=y>\n```\n[a](javascript:b) $x$"
    notebook = solved(small.master(LAB), why=answer)
    html = {"output_type": "display_data", "data": {"text/html": "<script>", "image/png": '"><b'}}
    cell(notebook, "cost").outputs = [html]
    hand_in(small, "a", {"<script>.ipynb": notebook})
    grade(small)
    graded = json.loads((small.autograded(LAB, "a") / "mini.ipynb").read_bytes())
    nbformat.validate(graded)
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(nbformat.from_dict(graded))
    assert mini.SCHEME in page
    assert "&lt;script&gt;alert(1)" in page
    assert not any(live in page for live in ("<script", "<img", 'href="javascript'))
