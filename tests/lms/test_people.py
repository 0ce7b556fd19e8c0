import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.gradebook.names import safe_id
from kmeans_course.gradebook.people import full_name
from kmeans_course.gradebook.roster import read_roster
from kmeans_course.lms.sample_download import HEADER
from tests.lms.helpers import LAB, NEXT_LAB, NOTEBOOK, gather, moodle, row, said

TWINS = [row(1, "Sample Twin", "a@example.org"), row(2, "Sample Twin", "b@example.org")]
TWINS_WORK = {moodle("Sample Twin", 1): b"a", moodle("Sample Twin", 2): b"b"}


def notebooks(course, lab=LAB):
    return {s: (course.submitted(lab, s) / NOTEBOOK).read_bytes() for s in course.students(lab)}


def people(course):
    with course.gradebook() as gradebook:
        return {student.id: (full_name(student), student.email) for student in gradebook.students}


@pytest.mark.parametrize("first_sheet", [True, False])
@pytest.mark.parametrize("second_sheet", [True, False])
def test_one_student_across_labs_although_the_number_changes(tiny, first_sheet, second_sheet):
    for lab, number, sheet in [(LAB, 1, first_sheet), (NEXT_LAB, 77, second_sheet)]:
        rows = [row(number, "Sam O'Sample", "One@Example.org")] if sheet else None
        gather(tiny, {moodle("Sam OSample", number): b"work"}, rows, lab)
    assert tiny.students(LAB) == tiny.students(NEXT_LAB) == list(people(tiny))
    assert len(people(tiny)) == 1


def test_namesakes_stay_apart_and_keep_their_identity(tiny):
    gather(tiny, TWINS_WORK, TWINS)
    swapped = [row(2, "Sample Twin", "a@example.org"), row(1, "Sample Twin", "b@example.org")]
    gather(tiny, TWINS_WORK, swapped, NEXT_LAB)
    assert notebooks(tiny) == {"a@example.org": b"a", "b@example.org": b"b"}
    assert notebooks(tiny, NEXT_LAB) == {"a@example.org": b"b", "b@example.org": b"a"}


def test_a_name_that_two_people_have_is_never_taken_for_either(tiny):
    gather(tiny, {moodle("Sample Twin", 1): b"a"}, TWINS)
    outcome = gather(tiny, {moodle("Sample Twin", 9): b"?"}, lab=NEXT_LAB)
    assert tiny.students(NEXT_LAB) == [f"sample-twin-9.{NEXT_LAB}"]
    assert "Cannot be followed" in said(outcome)


def test_a_namesake_who_appears_later_is_not_given_the_earlier_work(tiny):
    gather(tiny, {moodle("Sample Twin", 9): b"?"})
    gather(tiny, TWINS_WORK, TWINS, NEXT_LAB)
    assert people(tiny)["sample-twin"] == ("Sample Twin", None)
    assert tiny.students(NEXT_LAB) == ["a@example.org", "b@example.org"]


@pytest.mark.parametrize("name", ["Sample Twin", "Participant"])
def test_a_worksheet_later_tells_who_namesakes_and_anonymous_students_were(tiny, name):
    gather(tiny, {moodle(name, 1): b"a", moodle(name, 2): b"b"})
    assert len(tiny.students(LAB)) == 2
    assert "2 unchanged" in said(gather(tiny, TWINS_WORK, TWINS))
    assert notebooks(tiny) == {"a@example.org": b"a", "b@example.org": b"b"}
    assert set(people(tiny)) == {"a@example.org", "b@example.org"}


def test_anonymous_marking_with_its_worksheet(tiny):
    header, *rows = ([cells[0], *cells[3:]] for cells in [HEADER, *TWINS])
    files = {moodle("Participant", 1): b"a", moodle("Participant", 2): b"b"}
    assert len(gather(tiny, files, rows, header=header).lines) == 1
    assert notebooks(tiny) == {f"participant-1.{LAB}": b"a", f"participant-2.{LAB}": b"b"}


def test_ids_that_would_collide_do_not(tiny):
    emails = ["a+b@example.org", "a-b@example.org", "same@example.org", "same@example.org"]
    rows = [row(n, f"Sample {n}", email) for n, email in enumerate(emails)]
    gather(tiny, {moodle(f"Sample {n}", n): b"%d" % n for n in range(4)}, rows)
    gather(tiny, {"Ab.ipynb": b"", "ab.ipynb": b"", "李明.ipynb": b"", "李鸣.ipynb": b""})
    assert len({student.casefold() for student in tiny.students(LAB)}) == 8


@pytest.mark.parametrize(
    "entries",
    [
        [moodle("Team A", 3), moodle("Team B", 1)],  # group numbers, which may be anyone's
        [moodle("Team A-Sample 1", 1), moodle("Team A-Sample 2", 2), moodle("Team B-Sample 3", 3)],
    ],
)
def test_a_team_is_one_submission(tiny, entries):
    rows = [row(n, f"Sample {n}", f"{n}@example.org") for n in (1, 2, 3)]
    teams = ["Group", "Team A", "Team A", "Team B"]
    header, *rows = ([*c[:4], team, *c[4:]] for c, team in zip([HEADER, *rows], teams, strict=True))
    gather(tiny, {entry: entry[:6].encode() for entry in entries}, rows, header=header)
    members = {
        notebooks(tiny)[team]: origin.members for team, origin in read_roster(tiny, LAB).items()
    }
    assert members == {b"Team A": ["1@example.org", "2@example.org"], b"Team B": ["3@example.org"]}


def test_a_username_or_a_similar_team_name_does_not_make_a_team(tiny):
    header = [*HEADER[:2], "Username", *HEADER[2:4], "Group", *HEADER[4:]]
    extras = [("sample.twin", "Team 1.1"), ("team11", "Team 1.1"), ("third", "Team 11")]
    rows = [
        [*cells[:2], username, *cells[2:4], team, *cells[4:]]
        for cells, (username, team) in zip(
            [*TWINS, row(3, "C", "c@example.org")], extras, strict=True
        )
    ]
    gather(tiny, TWINS_WORK, rows, header=header)
    assert notebooks(tiny) == {"a@example.org": b"a", "b@example.org": b"b"}
    gather(tiny, {moodle("Team 11", 50): b"c"}, rows, NEXT_LAB, header)
    assert [origin.members for origin in read_roster(tiny, NEXT_LAB).values()] == [
        ["c@example.org"]
    ]


@settings(max_examples=200)
@given(st.text() | st.sampled_from(["..", "CON", "nul.x", "-rf", "a" * 500]))
def test_any_name_gives_a_safe_id(name):
    student = safe_id(name)
    assert re.fullmatch(r"[\w@][\w.@-]{0,80}", student, re.ASCII) and not student.endswith(".")
    assert student.lower().partition(".")[0] not in ("con", "nul")
