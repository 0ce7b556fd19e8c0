"""Canvas, Brightspace and Blackboard, against files named as they name them."""

import io
import re
import tarfile
import zipfile
from datetime import UTC, datetime

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.gradebook.people import class_list
from kmeans_course.lms.archives import Member, tarred, zipped
from kmeans_course.lms.export import export
from kmeans_course.lms.system import Source
from kmeans_course.lms.systems import read_download
from kmeans_lib.errors import InputError
from tests.conftest import ROOT
from tests.lms.helpers import (
    LAB,
    NEXT_LAB,
    NOTEBOOK,
    configured,
    contents,
    exported,
    gather,
    handed_in,
    lateness,
    mark_by_hand,
    run_grader,
    said,
    work,
)


def returned(course):
    with zipfile.ZipFile(course.root / "export" / LAB / "canvas_feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_feedback_is_of_the_type_that_its_name_will_have(tiny):
    files = {NOTEBOOK: work(tiny)}
    download = {
        "one_5_90_work.ZIP": zipped(files),
        "two_6_91_work.tar.gz": tarred(files),
        f"three_7_92_{NOTEBOOK}": work(tiny),
        "four_8_93_work.pdf": b"pdf",
    }
    gather(tiny, download)
    run_grader(tiny)
    assert "known there (1):\n  four-8" in said(export(tiny, LAB))
    back = returned(tiny)
    with tarfile.open(fileobj=io.BytesIO(back.pop("two_6_91_feedback.gz"))) as archive:
        pages = [archive.extractfile("feedback.html").read().decode()]
    pages += [zipfile.ZipFile(io.BytesIO(back.pop("one_5_90_feedback.zip"))).read("feedback.html")]
    notebook = nbformat.reads(back.pop("three_7_92_feedback.ipynb").decode(), 4)
    nbformat.validate(notebook)
    assert not back and all(
        "A tiny lab" in str(page) for page in [*pages, notebook.cells[0].source]
    )


def test_anonymous_canvas_marks_wait_for_names_and_then_follow(tiny):
    notebook = work(tiny, written="Yes.")
    anonymous = {f"anon_x7Kp2_90_{NOTEBOOK}": notebook, f"LATE_anon_aB3dE_91_{NOTEBOOK}": notebook}
    gather(tiny, anonymous)
    run_grader(tiny)
    for score, student in enumerate(tiny.students(LAB), 1):
        mark_by_hand(tiny, student, score)
    outcome = export(tiny, LAB)
    assert not outcome.ok and "import needs names" in said(outcome)
    assert not (tiny.root / "export" / LAB / "canvas_gradebook.csv").exists()
    assert set(returned(tiny)) == {"anon_x7Kp2_90_feedback.ipynb", "anon_aB3dE_91_feedback.ipynb"}

    gather(tiny, {f"one_5_90_{NOTEBOOK}": notebook, f"two_LATE_6_91_{NOTEBOOK}": notebook})
    gather(tiny, anonymous)
    assert tiny.students(LAB) == list(class_list(tiny)) == ["one-5", "two-6"]
    assert export(tiny, LAB).ok
    grades = exported(tiny, "canvas_gradebook.csv", "ID")
    assert (grades["5"][LAB], grades["6"][LAB]) == ("8", "7")


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("Mar 1, 2027 926 AM", "Mar 1, 2027 1205 PM"),
        ("Feb 28, 2027 1159 PM", "Mar 1, 2027 1205\u202fPM"),
        ("1 March, 2027 9_26 AM", "1 March, 2027 12_05 PM"),
        ("28 févr. 2027 2126", "1 mars 2027 1205"),
    ],
)
def test_brightspace_is_one_student_with_a_latest_attempt(tiny, joint, early, late):
    course = configured(tiny, timezone="Europe/Zurich")
    files = {
        f"111-222 - Sample O'Ne-Two - {late}{joint}{NOTEBOOK}": b"second",
        f"111-222 - Sample O'Ne-Two - {early}{joint}{NOTEBOOK}": b"first",
        f"112-222 - Sample O'Ne-Two - {early}{joint}a - b.zip": zipped({NOTEBOOK: b"namesake"}),
        "index.html": b"",
    }
    assert gather(course, files).lines == [f"{LAB}: 2 submissions from Brightspace (2 new)."]
    one, two = "sample-o-ne-two-111", "sample-o-ne-two-112"
    assert handed_in(course) == {one: b"second", two: b"namesake"}
    assert lateness(course)[one].handed_in == datetime(2027, 3, 1, 11, 5)
    assert contents(course.root / "attempts")[f"{one}/{LAB}/1/{NOTEBOOK}"] == b"first"
    gather(course, {f"111-333 - Sample Renamed - {late}{joint}a.ipynb": b""}, lab=NEXT_LAB)
    assert course.students(NEXT_LAB) == [one]


def test_a_forgotten_file_adds_to_the_attempt_before(tiny):
    who = "111-222 - Sample One - Mar 1, 2027"
    gather(tiny, {f"{who} 900 PM/{NOTEBOOK}": b"work", f"{who} 905 PM/means.txt": b"1"})
    found = contents(tiny.submitted(LAB, "sample-one-111"))
    assert found.keys() == {NOTEBOOK, "means.txt", "timestamp.txt"}


@pytest.mark.parametrize("receipts", [True, False])
@pytest.mark.parametrize("word", ["attempt", "Versuch"])
def test_blackboard_is_one_student_with_a_latest_attempt(tiny, receipts, word):
    files = {}
    for user, day in [("a_one", 2), ("a_one", 1), ("b_one", 1)]:
        stem = f"{LAB} part_1_{user}_{word}_2027-03-0{day}-23-59-00"
        files[f"{stem}_{NOTEBOOK}"] = f"{user} {day}".encode()
        if receipts:
            files[f"{stem}.txt"] = f"Name: Sample {user[0]} ({user})\nAssignment: x\n".encode()
    assert gather(tiny, files).lines == [f"{LAB}: 2 submissions from Blackboard (2 new)."]
    assert handed_in(tiny) == {"a_one": b"a_one 2", "b_one": b"b_one 1"}
    assert contents(tiny.submitted(LAB, "a_one")).keys() == {NOTEBOOK, "timestamp.txt"}
    assert lateness(tiny)["a_one"].handed_in == datetime(2027, 3, 2, 23, 59)
    assert class_list(tiny)["a_one"][0] == ("Sample a" if receipts else "a_one")


def test_a_blackboard_receipt_with_no_file_is_not_overlooked(tiny):
    stem = "Lab_{}_attempt_2027-03-01-10-00-00"
    files = {f"{stem.format('s1')}_{NOTEBOOK}": b"work", f"{stem.format('s2')}.txt": b"Name: x"}
    assert "no notebook (1):\n  s2: receipt.txt" in said(gather(tiny, files))


STARTS = ["1-2 - A - ", "L_u_attempt_", "a_1_2_", "A_1_assignsubmission_file", ""]
PIECES = ["Mar 1, 2027", " 926", " 2599", " PM", "2027-03-01-23-59-00", "2027-13-01-00-00-00"]
PIECES += [" - ", "_", "/a", ".txt", ".ipynb"]
NAME = st.tuples(
    st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), min_size=1).map("".join)
)


@settings(max_examples=200)
@given(st.lists(NAME.map("".join), min_size=1, max_size=3))
def test_any_names_are_read_or_refused(names):
    entries = [Member(tuple(filter(None, name.split("/"))), 0, io.BytesIO) for name in names]
    try:
        download = read_download(Source(ROOT / "tests", entries, "lab", (), UTC))
    except InputError as error:
        assert "tests" in str(error)
    else:
        assert all(upload.entries for theirs in download.uploads.values() for upload in theirs)


def test_only_their_own_modules_tell_the_systems_apart():
    outside = [
        path.name
        for folder in ("lms", "gradebook", "pages")
        for path in (ROOT / "kmeans_course" / folder).glob("*.py")
        if re.search("Moodle|Canvas|Brightspace|Blackboard", path.read_text("utf-8"))
    ]
    assert outside == ["sample_download.py"]
