"""The check cell, as a student meets it."""

import json
import re
import sys

import pytest

from kmeans_lib.checks import check, lab, verdict, waiting

CHECKS = """\
from helper import TWO

from kmeans_lib.checks import concern


@concern("double", "small numbers", weight=3)
def double_small(c):
    c.call(TWO).gives(4)


@concern("double", "negative numbers")
def double_negative(c):
    c.call(-3).gives(-6, mistakes={"Do you square it?": 9})


@concern("double", "zero")
def double_zero(c):
    c.call(0).gives(0)


@concern("fourfold", "one")
def fourfold_one(c):
    c.call(1).gives(4)
"""


@pytest.fixture
def cell(tmp_path, monkeypatch, capsys):
    """Run a cell's code in a notebook's namespace. Gives its last value and what it printed."""
    (tmp_path / "checks.py").write_text(CHECKS, "utf-8")
    (tmp_path / "helper.py").write_text("TWO = 2", "utf-8")
    (tmp_path / "lab.json").write_text(json.dumps({"marks": {"double": 10}}), "utf-8")
    monkeypatch.chdir(tmp_path)
    namespace = {"check": check, "waiting": waiting}

    def run(code, last="None"):
        exec(code, namespace)
        value, printed = eval(last, namespace), capsys.readouterr()
        return value, re.sub(r"\x1b\[\d+m", "", printed.out), printed.err

    yield run
    verdict.hung.clear()


def test_it_lists_the_concerns_with_their_marks_and_the_first_failure_in_full(cell):
    score, shown, errors = cell("def double(x): return x * x", "check('double')")
    assert [line.split() for line in shown.splitlines()[1:4]] == [
        ["✓", "small", "numbers", "6", "marks"],
        ["✗", "negative", "numbers", "2", "marks"],
        ["✓", "zero", "2", "marks"],
    ]
    assert "expected: -6" in shown and shown.rstrip().endswith("Do you square it?")
    assert (float(repr(score)), errors) == (8, "")  # which nbgrader reads as part marks


def test_an_unwritten_answer_is_no_failure(cell):
    score, shown, errors = cell("def double(x): raise NotImplementedError()", "check('double')")
    assert shown.count("not written yet") == 1 and shown.count("○") == 3
    assert "✗" not in shown and (score.earned, errors) == (0, "")


def test_a_hang_is_waited_for_once(cell, monkeypatch):
    monkeypatch.setattr(sys.modules["kmeans_lib.checks.check"], "SECONDS", 1)
    hangs = "calls = []\ndef double(x):\n    calls.append(x)\n    while True: pass"
    _, shown, _ = cell(hangs, "check('double')")
    assert shown.count("not tried") == 2 and "ran out of time. Is there a loop" in shown
    _, shown, _ = cell("def fourfold(x): return double(double(x))", "check('fourfold')")
    assert "waiting for double" in shown
    assert cell("", "calls")[0] == [2]
    assert cell("def double(x): return 2 * x", "check('fourfold')")[0].earned == 1


def test_a_mistyped_name_or_a_lost_file_is_one_line(cell, tmp_path):
    assert "Did you mean double?" in cell("", "check('duble')")[2]
    (tmp_path / "checks.py").unlink()
    assert "Keep it beside the notebook" in cell("", "check('double')")[2]


def test_a_labs_modules_leave_no_trace(cell, tmp_path):
    path = list(sys.path)
    assert list(lab.concerns()) == ["double", "fourfold"]
    assert "helper" not in sys.modules and sys.path == path
    assert not (tmp_path / "__pycache__").exists()


def test_a_right_answer_is_not_blamed_for_an_earlier_one(cell, tmp_path):
    code = "def double(x): return x * x\ndef fourfold(x): return double(double(x))\n"
    (path := tmp_path / "cell.py").write_text(code, "utf-8")
    cell(compile(code, path, "exec"), "check('double')")
    assert "This uses double, which does not pass yet" in cell("", "check('fourfold')")[1]
    assert "This uses" not in cell("def double(x): return 3 * x", "check('fourfold')")[1]
