"""An instructor's own labs: from `new` to marks, on any subject, tailored at any time."""

import json
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import audit
from kmeans_course.authoring.build import build
from kmeans_course.authoring.new import new
from kmeans_course.commands.batch import grade
from kmeans_course.commands.markers import Markers
from kmeans_course.course.folder import Course
from kmeans_course.gradebook import staleness
from kmeans_course.gradebook.ledger import records
from kmeans_course.gradebook.staleness import stale
from kmeans_course.gradebook.totals import read_marks
from kmeans_lib.errors import InputError
from tests.course import mini, weather
from tests.course.weather import LAB

ROUNDS = weather.GAUGE.replace("sum(self.readings)", "round(sum(self.readings), 1)")
CLASS = {
    "right": {},
    "rounds": {"Gauge": ROUNDS},
    "forgets": {"Gauge": weather.GAUGE.replace(".append(millimetres)", " = [millimetres]")},
}


def hand_in(course, lab, student, answers, files=None):
    """The release, as a student fills it in."""
    folder = shutil.copytree(course.release(lab), course.submitted(lab, student))
    notebook = nbformat.read(folder / f"{lab}.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    nbformat.write(notebook, folder / f"{lab}.ipynb")
    for name, text in (files or {}).items():
        (folder / name).write_text(text, "utf-8")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = mini.make_course(tmp_path_factory.mktemp("own"), seconds=10)
    weather.write(course)
    summary = build(course, [LAB])
    assert summary.ok, summary.lines
    right = generated_work.solutions(course.master(LAB)) | {"why": "It was warm."}
    for student, answers in CLASS.items():
        forecast = "8.2" if student == "right" else "2"
        hand_in(course, LAB, student, right | answers, {"forecast.txt": forecast})
    assert grade(course, LAB, markers=Markers(1)).ok
    with course.gradebook() as gradebook:
        for student in CLASS:
            mark = gradebook.find_grade("why", LAB, LAB, student)
            mark.manual_score, mark.needs_manual_grade = 3, False
        gradebook.db.commit()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


def totals(course):
    return {mark.student: (mark.total, mark.maximum) for mark in read_marks(course, LAB)}


def edit(course, name, old, new):
    text = (path := course.source(LAB) / name).read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def setting(course, line):
    with open(course.root / "nbgrader_config.py", "a", encoding="utf-8") as config:
        config.write(f"{line}\n")
    return Course.open(course.root)


def released(course):
    cells = nbformat.read(course.release(LAB) / "weather.ipynb", 4).cells
    return {cell.id: cell.source for cell in cells}


def test_a_class_a_data_file_and_an_answer_file_are_marked_by_concern(graded):
    assert totals(graded) == {"right": (19, 20), "rounds": (8, 20), "forgets": (8, 20)}
    results = {mark.student: mark.record.results for mark in read_marks(graded, LAB)}
    assert results["forgets"]["Gauge-total"].diagnosis == "Is only the last reading kept?"
    assert results["forgets"]["wettest-month"].passed  # the slip costs marks once
    told = results["rounds"]["Gauge-total"].diagnosis
    assert "a list of 2" in told and "rounded" in told and "4.567" not in told


def test_the_release_has_one_line_a_check_and_nothing_hidden(graded):
    assert released(graded)["Gauge-check"].strip() == 'check("Gauge")'
    files = {path.name for path in graded.release(LAB).iterdir()}
    assert files == {"weather.ipynb", "checks.py", "rain.csv", "lab.json", "kmeans_lib"}


def test_plain_nbgrader_gives_the_same_part_marks(course):
    config = course.root / "nbgrader_config.py"
    ours = ("exporter_class", "plugin_class")
    lines = config.read_text("utf-8").splitlines()
    config.write_text("\n".join(n for n in lines if not any(map(n.__contains__, ours))), "utf-8")
    command = [sys.executable, "-m", "nbgrader", "autograde", LAB, "--force", "--student=rounds"]
    with course.gradebook() as gradebook:
        gradebook.remove_submission(LAB, "rounds")
    subprocess.run(command, cwd=course.root, check=True, capture_output=True)
    with course.gradebook() as gradebook:
        marks = gradebook.find_submission_notebook(LAB, LAB, "rounds").grades
        earned = {mark.name: mark.auto_score for mark in marks if mark.name != "why"}
    assert earned == {"Gauge-check": 2, "wettest-check": 3, "forecast-check": 0}


def test_tailoring_after_marking_is_at_once_and_reversible(course):
    before = totals(course)
    course = setting(course, 'c.Labs.given = {"weather": ["Gauge"]}')
    course = setting(course, 'c.Labs.omit = {"weather": ["why"]}')
    course = setting(course, 'c.Labs.course = "Rain & *shine*"')
    course = setting(course, 'c.LatePolicy.due = {"weather": "2027-03-01 23:59"}')
    assert totals(course) == {"right": (8, 8), "rounds": (3, 8), "forgets": (3, 8)}
    assert build(course, [LAB]).ok
    cells = released(course)
    assert not {"Gauge-check", "why"} & cells.keys() and "sum(self.readings)" in cells["Gauge"]
    assert cells["why-task"] == "May was wet."
    assert cells["gauge-task"] == "## Gauge (given, for no marks)"
    assert cells["title"].endswith("| Code | 3 |\n| All | 8 |")
    assert "Rain &#38; &#42;shine" in cells["course-terms"]
    assert "1 March 2027" in cells["course-terms"]
    hand_in(course, LAB, "later", {"wettest": course.master(LAB).exercises[0].solution})
    assert grade(course, LAB, markers=Markers(1)).ok and totals(course)["later"] == (3, 8)
    with course.gradebook() as gradebook:
        assert [r.repairs for r in records(gradebook, LAB) if r.student == "later"] == [[]]

    course = setting(course, "c.Labs.given = c.Labs.omit = {}")
    assert build(course, [LAB]).ok
    assert {who: total for who, total in totals(course).items() if who in before} == before


def test_a_mark_is_typed_once_and_needs_no_regrade(course):
    edit(course, "weather.ipynb", '"points": 8', '"points": 12')
    edit(course, "checks.py", "weight=3", "weight=5")
    assert totals(course)["rounds"] == (8, 24) and totals(course)["right"] == (23, 24)
    texts = [cell["source"] for cell in course.master(LAB).notebook["cells"]]
    assert "## Gauge (12 marks)" in texts and texts[0].endswith("| All | 24 |")


@pytest.mark.parametrize(
    ("name", "old", "new", "matters"),
    [
        ("weather.ipynb", "# Rain", "# Rainfall", False),
        ("weather.ipynb", "Warm air", "Hot air", False),
        ("weather.ipynb", "Rain.", "A rain gauge.", False),
        ("weather.ipynb", "print(wettest", "display(wettest", False),
        ("checks.py", "def filled", "# A driver.\ndef filled", False),
        ("weather.ipynb", "sum(self.readings)", "sum(self.readings, 0.0)", True),
        ("checks.py", "[1, 2]", "[2, 1]", True),
        ("hidden/cases.py", "< 1", "< 2", True),
        ("hidden/next_year.csv", "8", "9", True),
        ("rain.csv", "5", "6", True),
    ],
)
def test_marks_go_stale_only_when_it_matters(course, name, old, new, matters):
    edit(course, name, old, new)
    assert stale(course, LAB) == (sorted(CLASS) if matters else [])


def test_limits_the_grader_and_the_library_make_marks_stale(course, monkeypatch, tmp_path):
    assert stale(setting(course, "c.Grading.seconds = 11"), LAB) and not stale(course, LAB)
    library = shutil.copytree(*staleness.kmeans_lib.__path__, tmp_path / "library")
    monkeypatch.setattr(staleness.kmeans_lib, "__path__", [str(library)])
    for name in ("engine/pairs.py", "files/digit_files.py"):
        original = (library / name).read_bytes()
        (library / name).write_bytes(original + b"SCALE = 2\n")
        assert stale(course, LAB)
        (library / name).write_bytes(original + b"# a remark\n")
        assert not stale(course, LAB)
    monkeypatch.setattr(staleness, "GRADER_VERSION", 0)
    assert stale(course, LAB)


def test_a_new_lab_works_and_its_copy_stands_alone(small):
    new(small, "first")
    new(small, "second", "first")
    shutil.rmtree(small.source("first"))
    summary = build(small, ["second"])
    assert summary.ok, summary.lines
    found = audit(small.root, small.master("second"))
    assert not found.problems and found.counts["named"] == found.counts["accepted"] == 1
    new(small, "inline", mini.LAB)
    assert 'solutions(\\"inline\\")' in (small.source("inline") / "inline.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "cause"), [("../up", "letters, digits"), ("Mini", "there already"), ("", "letters")]
)
def test_a_bad_name_for_a_lab_is_refused(small, name, cause):
    with pytest.raises(InputError, match=cause):
        new(small, name)


def test_a_lab_is_declared_and_not_guessed(small):
    mini.edit_master(small, lambda notebook: notebook.metadata.pop("kmeans"))
    assert small.labs == []
    with pytest.raises(InputError, match='Add "kmeans": {} to its notebook metadata'):
        small.master(mini.LAB)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("hidden/cases.py", "def Gauge_total", "def Gauge_totl", "Gauge_totl"),
        ("hidden/cases.py", "gives(4.69)", "gives(nothing)", "NameError.*cases.py, line 7"),
        ("checks.py", '@concern("wettest"', '@concern("wetest"', "no @concern"),
        ("checks.py", "def Gauge_empty", "def Gauge_total", "defines Gauge_total twice"),
        ("checks.py", "import concern", "import concerns", "checks.py raised ImportError"),
        ("checks.py", "c.through(filled).call([])", "c.call()", "use a class with c.through"),
        (
            "weather.ipynb",
            json.dumps('check("wettest")')[1:-1],
            'check(\\"wettest\\"); 1',
            "nothing else",
        ),
    ],
)
def test_a_slip_in_a_labs_cases_is_named(course, name, old, new, cause):
    edit(course, name, old, new)
    summary = build(course, [LAB])
    assert not summary.ok and re.search(cause, "\n".join(summary.lines))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('c.Labs.given = {"weather": ["Guage"]}', "Did you mean Gauge"),
        ('c.Labs.omit = {"weather": ["Gauge"]}', "no written question"),
        ('c.Labs.omit = {"wether": ["why"]}', "Did you mean weather"),
    ],
)
def test_a_slip_in_the_tailoring_is_named(course, line, cause):
    with pytest.raises(InputError, match=cause):
        setting(course, line).master(LAB)
