import csv

import pytest

from kmeans_course.authoring.generated_work import submission
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.lms.term import export_term
from kmeans_lib.errors import InputError
from tests.lms.helpers import LAB, NEXT_LAB, RIGHT, gather, moodle, row, run_grader, said


def weighted(course, weights):
    with (course.root / CONFIG_FILE).open("a", encoding="utf-8") as file:
        file.write(f"c.Term.weights = {weights!r}\n")
    return Course.open(course.root)


def totals(course):
    with (course.root / "export" / "term.csv").open(encoding="utf-8-sig") as file:
        return {line["student"].split("@")[0]: line for line in csv.DictReader(file)}


def test_weighted_totals_count_no_submission_as_zero_and_wait_for_the_rest(graded):
    assert f"{NEXT_LAB}: no submissions yet" in said(export_term(graded))
    assert totals(graded)["right"]["total"] == "91.67"

    rows = [row(1, "Sample Right", "right@example.org"), row(2, "Li", "script@example.org")]
    notebook = submission(graded.master(NEXT_LAB), {"double": RIGHT})[f"{NEXT_LAB}.ipynb"]
    files = {moodle("Sample Right", 1): notebook, moodle("Li", 2): notebook}
    gather(graded, files, rows, NEXT_LAB)
    run_grader(graded, NEXT_LAB)
    export_term(graded)
    assert totals(graded)["right"]["total"] == "70.83"  # 11 and 6, each of 12

    outcome = export_term(weighted(graded, {LAB: 3, NEXT_LAB: 1}))
    found = totals(graded)
    assert {student: line["total"] for student, line in found.items()} == {
        "right": "81.25",
        "late": "25",
        "leaky": "12.5",
        "squares": "12.5",
        "absent": "0",
        "script": "",
        "broken": "",
    }
    assert found["script"]["note"] == f"{LAB}: awaits hand marks"
    assert (found["script"][NEXT_LAB], found["squares"]["name"]) == ("50", "'=1+1")
    assert not outcome.ok and f"{LAB}: 75% of it" in said(outcome)


def test_work_that_was_in_no_download_is_no_zero_without_emails_either(graded):
    rows = [row(1, "Sample Right"), row(2, "Sample Leaky")]
    notebook = submission(graded.master(NEXT_LAB), {"double": RIGHT})[f"{NEXT_LAB}.ipynb"]
    gather(graded, {moodle("Sample Right", 1): notebook}, rows, NEXT_LAB)
    export_term(graded)
    leaky = totals(graded)["leaky"]
    assert (leaky["total"], leaky["note"]) == ("", f"{NEXT_LAB}: not collected")


def test_nobody_gets_a_zero_for_a_lab_with_anonymous_work(graded):
    gather(graded, {moodle("Participant", 1): b"work"}, lab=NEXT_LAB)
    assert f"participant-1.{NEXT_LAB}" in said(export_term(graded))
    assert {line["total"] for line in totals(graded).values()} == {""}


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"lab1_tny": 1}, "not a lab"),
        ({LAB: -1}, "0 or more"),
        ({LAB: "half"}, "weights"),
        ({NEXT_LAB: 1}, "No lab that counts"),
    ],
)
def test_bad_weights_are_named(graded, weights, message):
    with pytest.raises(InputError, match=message):
        export_term(weighted(graded, weights))
