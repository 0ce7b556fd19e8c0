import csv
import shutil
import subprocess
import sys
import zipfile

import pytest

from kmeans_course.gradebook.roster import saved_worksheet
from kmeans_course.lms.export import export
from kmeans_course.lms.sample_download import HEADER
from kmeans_lib.errors import InputError
from tests.lms.conftest import ANSWER, ROWS
from tests.lms.helpers import (
    LAB,
    NOTEBOOK,
    SQUARES,
    configured,
    exported,
    gather,
    mark_by_hand,
    moodle,
    row,
    run_grader,
    said,
    table,
    work,
)

GRADE = HEADER.index("Grade")


def moodle_grades(course):
    rows = exported(course, "moodle_worksheet.csv", "Identifier")
    return {int(who.split()[1]): line["Grade"] for who, line in rows.items()}


def pages(course, name="moodle_feedback.zip"):
    with zipfile.ZipFile(course.root / "export" / LAB / name) as archive:
        return {entry: archive.read(entry).decode() for entry in archive.namelist()}


def test_the_plain_csv_gives_a_status_and_never_a_false_zero(graded):
    text = said(export(graded, LAB))
    assert {s.split("@")[0]: (r["status"], r["grade"]) for s, r in exported(graded).items()} == {
        "right": ("graded", "11"),
        "late": ("graded", "4"),
        "leaky": ("graded", "2"),
        "squares": ("graded with repairs", "2"),
        "script": ("awaits hand marks", ""),
        "broken": ("not gradable", ""),
        "absent": ("no submission", ""),
    }
    assert "broken@example.org: work.zip" in text and "script@example.org: why_even" in text


def test_the_plain_csv_has_marks_by_exercise_and_late_totals_are_explained(graded):
    assert "than in Formgrader (1):\n  late@example.org: 8 less 4" in said(export(graded, LAB))
    found = {s.split("@")[0]: (r["double"], r["why_even"]) for s, r in exported(graded).items()}
    assert [found[student] for student in ("right", "late", "script", "broken", "absent")] == [
        ("6", "5"),
        ("2", "6"),
        ("6", ""),
        ("", ""),
        ("", ""),
    ]


def test_grades_are_to_be_uploaded_before_feedback(graded):
    text = said(export(graded, LAB))
    assert text.index("worksheet.csv: first") < text.index("feedback.zip: after the grades")


def test_names_stay_text(graded):
    export(graded, LAB)
    names = {line["name"] for line in exported(graded).values()}
    assert {"Sample, Late", "'=1+1", "Li [Sample]"} <= names


def test_the_worksheet_comes_back_scaled_and_otherwise_unchanged(graded, tmp_path):
    export(graded, LAB, table(tmp_path / "fresh.csv", ROWS, delimiter=";", encoding="utf-16"))
    with (graded.root / "export" / LAB / "moodle_worksheet.csv").open(
        encoding="utf-8-sig", newline=""
    ) as file:
        header, *rows = csv.reader(file)
    assert [cells.pop(GRADE) for cells in rows] == [
        "91.67",
        "33.33",
        "16.67",
        "",
        "",
        "16.67",
        "7.00",
    ]
    assert rows[2][1] == "'=1+1"
    rows[2][1] = "=1+1"
    assert (header, rows) == (HEADER, [cells[:GRADE] + cells[GRADE + 1 :] for cells in ROWS])


def test_the_feedback_zip_leaves_out_unfinished_work(graded):
    export(graded, LAB)
    by_number = {entry.split("_")[1]: page for entry, page in pages(graded).items()}
    assert sorted(by_number) == ["11", "12", "13", "15", "16"]
    assert "Sample Right_11_assignsubmission_file_/feedback.html" in pages(graded)
    assert "Sample, Late" in by_number["12"] and "could not be graded" in by_number["15"]


def test_automatic_marks_alone_are_an_explicit_choice(graded):
    export(graded, LAB, automatic_only=True)
    expected = {11: "100", 12: "0", 13: "33.33", 14: "100", 15: "", 16: "33.33", 17: "7.00"}
    assert moodle_grades(graded) == expected
    assert all("why_even" not in page for page in pages(graded).values())


def test_extra_credit_stops_at_moodles_maximum(graded):
    with graded.gradebook() as gradebook:
        gradebook.find_grade("why_even", LAB, LAB, "right@example.org").extra_credit = 4
        gradebook.db.commit()
    assert "grades.csv (1):\n  right@example.org: 15 of 12" in said(export(graded, LAB))
    assert moodle_grades(graded)[11] == "100"
    assert exported(graded)["right@example.org"]["grade"] == "15"


def test_work_that_changed_since_grading_has_no_grade(graded):
    (graded.submitted(LAB, "right@example.org") / NOTEBOOK).write_bytes(work(graded, SQUARES))
    assert not export(graded, LAB).ok
    assert moodle_grades(graded)[11] == ""
    assert not any("_11_" in entry for entry in pages(graded))


@pytest.mark.parametrize("shown", ["a newer hand-in", "that this was late"])
def test_a_worksheet_that_knows_better_holds_the_grade_back(graded, tmp_path, shown):
    if "late" in shown:
        (graded.submitted(LAB, "right@example.org") / "timestamp.txt").unlink()
    rows = [row(11, "Sample Right", "right@example.org", "5 March 2027, 10:00"), *ROWS[1:]]
    outcome = export(graded, LAB, table(tmp_path / "fresh.csv", rows))
    assert moodle_grades(graded)[11] == "" and f"line 2 shows {shown}" in said(outcome)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row(91, "Sample Right", "right@example.org")], "another assignment"),
        ([row(11, "Sample Right", maximum="Pass\nFail")], "line 2: the maximum grade"),
    ],
)
def test_an_unfit_worksheet_writes_nothing(graded, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        export(graded, LAB, table(tmp_path / "other.csv", rows))
    assert not (graded.root / "export").exists()


def test_work_from_the_exchange_finds_its_row_by_email(graded, tmp_path):
    shutil.rmtree(saved_worksheet(graded, LAB).parent)
    outcome = export(graded, LAB, table(tmp_path / "fresh.csv", ROWS[:5]))
    assert moodle_grades(graded)[11] == "91.67"
    assert not outcome.ok and "has their mark (1):\n  leaky@example.org" in said(outcome)


def test_team_members_share_a_mark_that_is_given_once(tiny):
    header = [*HEADER[:4], "Group", *HEADER[4:]]
    rows = [row(n, f"Sample {n}", f"{n}@example.org") for n in (1, 2, 3)]
    rows = [[*cells[:4], f"Team_{'AAB'[n]}", *cells[4:]] for n, cells in enumerate(rows)]
    extensions = {LAB: {"2@example.org": "2027-03-02 10:00"}}
    course = configured(tiny, due={LAB: "2027-03-01 10:00"}, extensions=extensions)
    files = {moodle("Team A", 3): work(course, written="Yes."), moodle("Team B", 1): work(course)}
    gather(course, files)
    run_grader(course)
    mark_by_hand(course, "team-a", 3)
    gather(course, files, rows, header=header)
    export(course, LAB)
    assert moodle_grades(course) == {1: "75", 2: "75", 3: "33.33"}
    plain = {student: (line["team"], line["grade"]) for student, line in exported(course).items()}
    assert list(plain.values()) == [("team-a", "9"), ("team-a", "9"), ("team-b", "4")]
    # Participants 1 and 2 are in team A, but this Moodle would read 1 as team B's number.
    assert [entry.split("_")[:2] for entry in pages(course)] == [["Team A", "3"], ["Team B", "1"]]
    assert len(list((course.root / "export" / LAB).glob("*.zip"))) == 1


def test_hand_marks_survive_the_lifting_of_anonymity_unless_the_answer_changed(tiny):
    first = work(tiny, written="Yes.")
    gather(tiny, {moodle("Participant", n): first for n in (1, 2)})
    run_grader(tiny)
    for student in tiny.students(LAB):
        mark_by_hand(tiny, student, 3)
    rows = [row(n, f"Sample {n}", f"{n}@example.org") for n in (1, 2)]
    files = {moodle("Sample 1", 1): first, moodle("Sample 2", 2): work(tiny, written=ANSWER)}
    gather(tiny, files, rows)
    run_grader(tiny)
    export(tiny, LAB)
    assert moodle_grades(tiny) == {1: "75", 2: ""}


def test_canvas(tiny, tmp_path):
    files = {f"one_LATE_5_90_{NOTEBOOK}": work(tiny), f"two_6_91_{NOTEBOOK}": work(tiny)}
    assert "one-5: late, Canvas says" in said(gather(tiny, files))
    run_grader(tiny)
    export(tiny, LAB)
    made = exported(tiny, "canvas_gradebook.csv", "ID")
    assert {who: line[LAB] for who, line in made.items()} == {"": "12", "5": "6", "6": "6"}
    assert "one_5_90_feedback.ipynb" in pages(tiny, "canvas_feedback.zip")

    header = ["Student", "ID", "SIS User ID", "Section", "Lab 10 (7)", "Lab 1: sums (8)", "Score"]
    rows = [
        ["    Points Possible", "", "", "", "5.00", "20.00", "(read only)"],
        ["One, Sample", "5", "6", "A", "1.00", "", "1"],
        ["Two, Sample", "6", "5", "A", "2.00", "EX", "2"],
        ["Three, Sample", "7", "8", "A", "2.00", "N/A", "2"],
    ]
    outcome = export(tiny, LAB, table(tmp_path / "canvas.csv", rows, header))
    assert "it fills 'Lab 1: sums (8)'" in said(outcome)
    filled = exported(tiny, "canvas_gradebook.csv", "ID").values()
    assert [list(line.values()) for line in filled] == [
        [*rows[0][:4], "20.00"],
        [*rows[1][:4], "10"],
    ]

    rows[1][5] = "3"
    with pytest.raises(InputError, match="could overwrite other marks"):
        export(tiny, LAB, table(tmp_path / "canvas.csv", rows, header))
    export(tiny, LAB, table(tmp_path / "canvas.csv", rows, [*header[:5], f"{LAB} (8)", "Score"]))
    assert exported(tiny, "canvas_gradebook.csv", "ID")["5"][f"{LAB} (8)"] == "10"

    export(tiny, LAB, table(tmp_path / "canvas.csv", [cells[:5] for cells in rows], header[:5]))
    assert exported(tiny, "canvas_gradebook.csv", "ID")["5"][LAB] == "6"


@pytest.mark.parametrize("with_gradebook", [False, True])
def test_canvas_gets_no_blank_that_would_erase_a_grade(tiny, tmp_path, with_gradebook):
    gather(
        tiny,
        {f"one_5_90_{NOTEBOOK}": work(tiny), f"two_6_91_{NOTEBOOK}": work(tiny, written="Yes.")},
    )
    run_grader(tiny)
    header = ["Student", "ID", "Section", "Quiz (7)", f"{LAB} (8)"]
    rows = [["One", "5", "A", "", "1"], ["Two", "6", "A", "", "9"], ["Three", "7", "A", "", ""]]
    export(tiny, LAB, table(tmp_path / "canvas.csv", rows, header) if with_gradebook else None)
    made = exported(tiny, "canvas_gradebook.csv", "ID")
    assert {who: list(line.values())[3:] for who, line in made.items() if who} == {"5": ["6"]}


def test_a_time_written_by_hand_counts(graded):
    stamp = graded.submitted(LAB, "late@example.org") / "timestamp.txt"
    stamp.write_text("2027-03-01 09:30:00 UTC", encoding="utf-8")
    assert export(graded, LAB).ok
    assert exported(graded)["late@example.org"]["grade"] == "8"


def test_work_that_the_download_lacked_is_not_called_no_submission(graded, tmp_path):
    rows = [*ROWS[:-1], row(17, "Sample Absent", "absent@example.org")]
    outcome = export(graded, LAB, table(tmp_path / "fresh.csv", rows))
    assert not outcome.ok and "not collected (1):\n  Sample Absent" in said(outcome)
    assert exported(graded)["absent@example.org"]["status"] == "not collected"


def test_nbgraders_export_writes_the_plain_csv(graded):
    export(graded, LAB)
    command = [sys.executable, "-m", "nbgrader", "export", f"--assignment={LAB}"]
    subprocess.run(command, cwd=graded.root, check=True, capture_output=True)
    ours = graded.root / "export" / LAB / "grades.csv"
    assert (graded.root / "grades.csv").read_bytes() == ours.read_bytes()


def test_nbgraders_export_refuses_bad_input_in_one_line(tiny):
    command = [sys.executable, "-m", "nbgrader", "export", "--assignment=lab1_tny"]
    done = subprocess.run(command, cwd=tiny.root, capture_output=True, text=True)
    assert done.returncode and "Traceback" not in done.stderr
    assert f"Did you mean {LAB}?" in done.stderr
