from datetime import datetime, timedelta

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties

from kmeans_course.gradebook.lateness import LatePolicy, apply_penalties, terms
from kmeans_course.gradebook.totals import read_marks
from kmeans_course.pages.feedback import write_feedback
from kmeans_lib.errors import InputError
from tests.lms.helpers import LAB, configured, contents, lateness, said

DUE = datetime(2027, 3, 1, 23, 59)
LATE = "late@example.org"  # by 33 hours, with 2 automatic marks and 6 by hand, of 12


def total(course):
    return next(mark.total for mark in read_marks(course, LAB) if mark.student == LATE)


def stored_penalty(course):
    with course.gradebook() as gradebook:
        return gradebook.find_submission(LAB, LATE).late_submission_penalty


@pytest.mark.parametrize(
    ("minutes", "left"),
    [(-5, 60), (60, 60), (61, 50), (25 * 60, 50), (25 * 60 + 1, 40), (145 * 60, 0), (10**6, 0)],
)
def test_a_sixth_for_each_day_begun_after_the_first_hour(minutes, left):
    lateness = LatePolicy().judge(DUE + timedelta(minutes=minutes), DUE)
    assert 60 - lateness.penalty(60, 60) == pytest.approx(left)


@given(st.integers(-(10**4), 10**5), st.integers(0, 10**4), st.floats(0, 60))
def test_later_never_costs_less_nor_more_than_was_earned(minutes, more, earned):
    times = (DUE + timedelta(minutes=m) for m in (minutes, minutes + more))
    sooner, later = (LatePolicy().judge(time, DUE).penalty(earned, 60) for time in times)
    assert 0 <= sooner <= later <= earned


def test_the_penalty_follows_the_hand_marks(graded):
    assert stored_penalty(graded) == 2  # all that had been earned when it was graded
    assert total(graded) == 4
    write_feedback(graded, LAB)
    assert stored_penalty(graded) == 4


def test_a_penalty_changes_only_for_the_students_named(graded):
    course = configured(graded, extensions={LAB: {LATE: "2027-03-09 10:00"}})
    apply_penalties(course, LAB, students=set(course.students(LAB)) - {LATE})
    assert stored_penalty(course) == 2
    apply_penalties(course, LAB, students=[LATE])
    assert not stored_penalty(course)


def test_formgraders_notebook_says_why_the_export_is_lower_for_as_long_as_it_is(graded):
    def first_cell():
        return nbformat.read(graded.autograded(LAB, LATE) / f"{LAB}.ipynb", 4).cells[0].source

    assert "2 days late" in first_cell() and "take 4 marks off" in first_cell()
    apply_penalties(configured(graded, extensions={LAB: {LATE: "2027-03-09 10:00"}}), LAB)
    assert "days late" not in first_cell() and not stored_penalty(graded)


def test_reading_lateness_writes_nothing(graded):
    course = configured(graded, due={LAB: "2027-02-01 12:00"})
    before = contents(course.root)
    assert lateness(course)[LATE].days == 30
    assert contents(course.root) == before


def test_the_terms_that_students_read(tiny):
    assert terms(tiny, LAB) == ""
    course = configured(tiny, timezone="Europe/Zurich", due={LAB: "2027-03-01 23:59"})
    for expected in ["1 March 2027, 23:59 CET", "16.7% of its marks", "60 minutes after"]:
        assert expected in terms(course, LAB)
    assert "costs" not in terms(configured(course, share_per_day=0), LAB)


def test_nbgraders_own_step_uses_the_policy(graded):
    names = {"notebook": LAB, "assignment": LAB, "student": LATE, "db_url": graded.directory.db_url}
    AssignLatePenalties(config=graded.config).preprocess(new_notebook(), {"nbgrader": names})
    assert stored_penalty(graded) == 4


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ({"extensions": {LAB: {"Late@Example.org": "2027-03-02 23:59"}}}, 6),
        ({"extensions": {LAB: {LATE: "2027-03-03T08:00Z"}}}, 8),
        ({"share_per_day": 0.25, "grace_minutes": 600}, 5),
        ({"due": {LAB: "2027-02-01 12:00"}}, 0),
    ],
)
def test_settings_take_effect_without_grading_again(graded, setting, expected):
    assert total(configured(graded, **setting)) == expected


def test_an_extension_in_the_gradebook(graded):
    with graded.gradebook() as gradebook:
        gradebook.grant_extension(LAB, LATE, days=2)
    assert total(graded) == 8


def test_an_unknown_time_and_a_mistyped_extension_are_reported(graded):
    (graded.submitted(LAB, LATE) / "timestamp.txt").write_text("some time", encoding="utf-8")
    course = configured(graded, extensions={LAB: {"lat@example.org": "2027-03-09 10:00"}})
    text = said(write_feedback(course, LAB))
    assert f"unknown, so no late penalty applies (1):\n  {LATE}" in text
    assert "match no student (1):\n  lat@example.org" in text
    assert total(course) == 8


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"timezone": "Mars/Base"}, "not a time zone"),
        ({"due": {LAB: "2027-03-01"}}, "as a date and time"),
        ({"due": {LAB: "01/03/2027 10:00"}}, "as a date and time"),
        ({"due": {"lab1": "2027-03-01 10:00"}}, "the labs are"),
        ({"share_per_day": 17}, "share_per_day"),
    ],
)
def test_a_bad_setting_is_named(graded, setting, message):
    with pytest.raises(InputError, match=f"nbgrader_config.py.*{message}"):
        apply_penalties(configured(graded, **setting), LAB)
