import json
from datetime import UTC, datetime

import pytest

from kmeans_course.gradebook.timestamps import read_timestamp
from kmeans_course.lms import archives
from kmeans_course.lms.archives import tarred, zipped
from kmeans_course.lms.collect import collect
from kmeans_course.lms.sample_download import write_moodle_download
from kmeans_course.lms.system import Source
from kmeans_course.lms.systems import read_download
from kmeans_lib.errors import InputError
from tests.lms.helpers import (
    LAB,
    NEXT_LAB,
    NOTEBOOK,
    configured,
    contents,
    gather,
    moodle,
    row,
    said,
    work,
)

WORK = {NOTEBOOK: b"work"}
ONE = [row(1, "Sample One", "one@example.org")]


def handed_in(course):
    return {student: contents(course.submitted(LAB, student)) for student in course.students(LAB)}


@pytest.mark.parametrize(
    ("entry", "student"),
    [
        ("Sample One_123_assignsubmission_file_{}", "sample-one"),
        ("Sample One_123_assignsubmission_file_/{}", "sample-one"),
        ("Sample One_123_assignsubmission_file/{}", "sample-one"),
        ("KM101-Lab 1-77/Sample One_123_assignsubmission_file/{}", "sample-one"),
        ("Participant_123_assignsubmission_file/{}", f"participant-123.{LAB}"),
        ("Default group_assignsubmission_file/{}", "default-group"),
        ("Li [Sämple]+*_123_assignsubmission_file/{}", "li-sample"),
        ("onesample_123_9001_{}", "onesample-123"),
        ("onesample_LATE_123_9001_{}", "onesample-123"),
        ("LATE_anon_x7Kp2_9001_{}", f"participant-anon_x7Kp2.{LAB}"),
        ("AB123/{}", "AB123"),
    ],
)
@pytest.mark.parametrize("file", [NOTEBOOK, "a.zip", "a.tar-1.gz"])
def test_every_kind_of_download_needs_no_settings(tiny, entry, student, file):
    inside = {f"deep/er/{NOTEBOOK}": b"work", f"__MACOSX/._{NOTEBOOK}": b"x"}
    content = b"work" if file == NOTEBOOK else (zipped if "zip" in file else tarred)(inside)
    assert gather(tiny, {entry.format(file): content}).ok
    assert handed_in(tiny) == {student: WORK}


@pytest.mark.parametrize("wrapper", ["", "all/"])
def test_a_plain_folder(tiny, tmp_path, wrapper):
    files = {
        f"{LAB}_s_1.zip": zipped(WORK),
        f"s2-{LAB} (1).tar.gz": tarred(WORK),
        "s3.ipynb": b"work",
        f"Li [S]/{LAB}/{NOTEBOOK}": b"work",
        "notes.txt": b"?",
    }
    for name, content in files.items():
        (tmp_path / "in" / wrapper / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / wrapper / name).write_bytes(content)
    outcome = collect(tiny, LAB, tmp_path / "in")
    expected = {"s_1": WORK, "s2": WORK, "s3": {"s3.ipynb": b"work"}, "Li-S": WORK}
    assert handed_in(tiny) == expected
    assert "notes.txt" in said(outcome)


def test_one_packed_archive_replaces_that_students_work(tiny, tmp_path):
    download = {moodle("Sample One", 1): b"damaged"}
    gather(tiny, download, ONE)
    (path := tmp_path / f"{LAB}_one@example.org.zip").write_bytes(zipped(WORK))
    collect(tiny, LAB, path)
    assert handed_in(tiny) == {"one@example.org": WORK}
    gather(tiny, download, ONE)
    assert handed_in(tiny)["one@example.org"][NOTEBOOK] == b"work"


@pytest.mark.parametrize("name", ["2027_10{}_work.ipynb", "s_2027_00{}_work.ipynb"])
def test_student_numbers_are_not_taken_for_canvas_ids(tiny, name):
    gather(tiny, {name.format(n): b"work" for n in range(3)})
    assert len(tiny.students(LAB)) == 3


@pytest.mark.parametrize(
    "stems",
    [
        ["ada_2027_10_12", "bob_2027_10_12", "cy_2027_10_13"],
        ["ada_12_10_2027", "bob_13_11_2027"],
        ["ada_20271012_1530_v2", "bob_20271013_1745_v1"],
        ["ada_101_1_final", "bob_101_2_final"],
        ["ada_4711_2027_final", "bob_4712_2027_final"],
    ],
)
def test_dates_and_shared_numbers_are_not_taken_for_canvas_ids(tiny, stems):
    gather(tiny, {f"{stem}.ipynb": b"work" for stem in stems})
    assert tiny.students(LAB) == stems


def test_canvas_may_leave_a_name_out(tiny):
    gather(tiny, {f"{who}_{NOTEBOOK}": b"work" for who in ("one_5_90", "6_91", "_LATE_7_92")})
    assert handed_in(tiny) == {"one-5": WORK, "6": WORK, "7": WORK}


def test_a_loose_answer_file_goes_with_its_owners_notebook(tmp_path):
    owned = {
        "ada": {f"ada_{NOTEBOOK}", "ada_means.txt"},
        "ada_b": {"ada_b.ipynb", "Means-Ada B (1).csv"},
        "cy_final": {"cy_final.ipynb", "cy_means.txt"},
        "li_a": {"li_a.ipynb"},
        "li_b": {"li_b.ipynb"},
    }
    strays = {"means.txt", "li_means.txt", "adam_means.txt"}
    for name in strays.union(*owned.values()):
        (tmp_path / name).touch()
    with archives.download(tmp_path) as entries:
        found = read_download(Source(tmp_path, entries, LAB, ("means.txt",), UTC))
    assert {o.name: {e.parts[0] for e in up.entries} for o, (up,) in found.uploads.items()} == owned
    assert {entry.parts[0] for entry in found.strays} == strays


def test_another_labs_download_is_refused_but_not_one_students_slip(tiny):
    ours, theirs = work(tiny), (tiny.source(NEXT_LAB) / f"{NEXT_LAB}.ipynb").read_bytes()

    def download(*notebooks):
        return {moodle(f"S{n}", n, "a.zip"): zipped({NOTEBOOK: x}) for n, x in enumerate(notebooks)}

    assert gather(tiny, download(theirs, ours, ours)).ok
    before = contents(tiny.root)
    with pytest.raises(InputError, match=f"mostly of {NEXT_LAB}"):
        gather(tiny, download(ours, theirs, theirs))
    assert contents(tiny.root) == before


def test_a_lab_that_is_being_written_holds_up_no_other(tiny):
    (tiny.source(NEXT_LAB) / f"{NEXT_LAB}.ipynb").write_bytes(b"<<<<<<< HEAD")
    assert gather(tiny, {moodle("Ann", 1): work(tiny)}).ok


def test_a_helper_named_as_in_a_longer_copy_does_not_make_it_that_labs_work(tiny):
    longer = json.loads((tiny.source(LAB) / NOTEBOOK).read_bytes())
    longer["cells"].append({"cell_type": "markdown", "id": "twice", "metadata": {}, "source": ""})
    (tiny.source(NEXT_LAB) / f"{NEXT_LAB}.ipynb").write_bytes(json.dumps(longer).encode())
    notebook = work(tiny, "def twice(x):\n    return x + x\ndouble = twice")
    assert gather(tiny, {moodle("Ann", 1): notebook}).ok


@pytest.mark.parametrize("folder", [".", "..", "source", "submitted"])
def test_the_courses_own_folders_are_refused(tiny, folder):
    with pytest.raises(InputError, match="holds a course|course's own files"):
        collect(tiny, LAB, tiny.root / folder)


def test_the_whole_bundle_keeps_its_notebooks_but_not_the_library(tiny):
    bundle = {
        f"Desktop/{LAB}/{NOTEBOOK}": b"blank",
        f"Desktop/{LAB}/mine/final.ipynb": b"work",
        f"Desktop/{LAB}/kmeans_lib/datasets/mnist.npz": b"data",
        f"Desktop/{LAB}/.venv/lib/site-packages/x/demo.ipynb": b"theirs",
        "Desktop/helper.py": b"code",
    }
    gather(tiny, {moodle("Sample One", 1, "a.zip"): zipped(bundle)})
    expected = {NOTEBOOK: b"blank", "mine/final.ipynb": b"work", "helper.py": b"code"}
    assert handed_in(tiny) == {"sample-one": expected}


def test_a_corrupt_archive_affects_only_its_owner(tiny):
    cut = zipped(WORK)[:-30]
    outcome = gather(tiny, {moodle("Bad", 1, "a.zip"): cut, moodle("Good", 2): b"work"})
    found = handed_in(tiny)
    assert found["good"] == WORK
    assert found["bad"]["a.zip"] == cut
    assert b"a.zip could not be unpacked: it is damaged" in found["bad"]["COLLECT_ERROR.txt"]
    assert not outcome.ok and "bad: a.zip" in said(outcome)


def test_a_student_cannot_supply_the_time_or_an_error(tiny):
    forged = dict.fromkeys(["timestamp.txt", "Timestamp.TXT ", "COLLECT_ERROR.txt"], b"2020-01-01")
    outcome = gather(tiny, {moodle("Sample One", 1, "a.zip"): zipped(WORK | forged)})
    assert handed_in(tiny) == {"sample-one": WORK}
    assert "No time of hand-in is known" in said(outcome)


def test_times_are_in_the_courses_zone_and_nbgrader_reads_them(tiny):
    course = configured(tiny, timezone="America/New_York")
    gather(course, {moodle("Sample One", 1): b"work"}, ONE)
    folder = course.submitted(LAB, "one@example.org")
    assert course.directory.get_existing_timestamp(str(folder)) == datetime(2027, 3, 2, 4, 0)


def test_an_unclear_time_is_reported_and_not_guessed(tiny):
    rows = [row(1, "Sample One", "one@example.org", "01/03/2027 23:00")]
    outcome = gather(tiny, {moodle("Sample One", 1): b"work"}, rows)
    assert handed_in(tiny) == {"one@example.org": WORK}
    assert not outcome.ok and "worksheet.csv, line 2: '01/03/2027 23:00'" in said(outcome)


def test_collecting_again_keeps_earlier_attempts_and_never_goes_back(tiny):
    def attempt(content, day):
        rows = [row(1, "Sample One", "one@example.org", f"{day} March 2027, 10:00")]
        return said(gather(tiny, {moodle("Sample One", 1): content}, rows))

    assert "1 new" in attempt(b"first", 1)
    assert "1 changed" in attempt(b"second", 2)
    before = contents(tiny.root) | {"gradebook.db": b""}
    assert "1 older" in attempt(b"first", 1)
    assert "1 unchanged" in attempt(b"second", 2)
    assert contents(tiny.root) | {"gradebook.db": b""} == before
    assert before[f"submitted/one@example.org/{LAB}/{NOTEBOOK}"] == b"second"
    assert before[f"attempts/one@example.org/{LAB}/1/{NOTEBOOK}"] == b"first"


def collect_on(course, day, content=b"work"):
    rows = [row(1, "Sample One", "one@example.org", f"{day} March 2027, 10:00")]
    text = said(gather(course, {moodle("Sample One", 1): content}, rows))
    return read_timestamp(course.submitted(LAB, "one@example.org")), text


def test_a_corrected_zone_moves_a_time_back_but_an_older_worksheet_does_not(tiny):
    collect_on(tiny, 3)
    assert collect_on(configured(tiny, timezone="Asia/Tokyo"), 3)[0] == datetime(2027, 3, 3, 1)
    assert collect_on(configured(tiny, timezone="Asia/Tokyo"), 1)[0].day == 3


def test_a_time_written_by_hand_stays_until_there_is_new_work(tiny):
    collect_on(tiny, 3)
    stamp = tiny.submitted(LAB, "one@example.org") / "timestamp.txt"
    stamp.write_text("2027-03-01 09:30:00 UTC", encoding="utf-8")
    for day in (3, 3):
        time, text = collect_on(tiny, day)
        assert time.day == 1 and "Your own time stays" in text
    assert "1 older" in collect_on(tiny, 2, b"draft")[1]
    time, text = collect_on(tiny, 5, b"newer")
    assert time.day == 5 and "your own timestamp.txt went" in text


def test_only_work_that_was_never_collected_is_missing(tiny):
    rows = [*ONE, row(2, "Sample Two", "two@example.org")]
    assert not gather(tiny, {moodle("Sample One", 1): b"work"}, rows).ok
    assert gather(tiny, {moodle("Sample Two", 2): b"work"}, rows).ok


def test_a_time_outlives_a_collection_without_the_worksheet(tiny):
    folder = tiny.submitted(LAB, "one@example.org")
    gather(tiny, {moodle("Sample One", 1): b"work"}, ONE)
    gather(tiny, {moodle("Sample One", 1): b"work"})
    assert read_timestamp(folder) == datetime(2027, 3, 1, 23)


def test_the_instructors_repair_survives_collecting_again(tiny):
    files = {moodle("Sample One", 1, "a.zip"): b"not a zip"}
    gather(tiny, files)
    folder = tiny.submitted(LAB, "sample-one")
    (folder / "COLLECT_ERROR.txt").unlink()
    (folder / NOTEBOOK).write_bytes(b"work")
    assert gather(tiny, files).ok
    assert contents(folder)[NOTEBOOK] == b"work"


def test_differences_from_the_worksheet_are_listed(tiny):
    rows = [*ONE, row(2, "Sample Lost", "lost@example.org")]
    rows[0] = [*rows[0][:3], "Submitted - Extension granted until: Friday", *rows[0][4:]]
    files = {moodle("Sample One", 1): b"work", moodle("Sample Extra", 3, "a.pdf"): b"pdf"}
    text = said(gather(tiny, files, rows))
    assert "not in the download (1):\n  Sample Lost (worksheet.csv, line 3)" in text
    assert "told apart there (1):\n  sample-extra" in text
    assert "no notebook (1):\n  sample-extra" in text
    assert "(1):\n  one@example.org: worksheet.csv, line 2: 'Friday' is not a date" in text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no file or folder"),
        (b"", "not a whole zip"),
        (zipped(WORK)[:-30], "not a whole zip"),
        (zipped({"notes.txt": b""}), "holds no submissions"),
    ],
)
def test_a_bad_download_is_refused(tiny, tmp_path, content, message):
    if content is not None:
        (tmp_path / "in.zip").write_bytes(content)
    with pytest.raises(InputError, match=message):
        collect(tiny, LAB, tmp_path / "in.zip")


@pytest.mark.parametrize("other", [row(2, "Sample One"), row(1, "Somebody Else")])
def test_another_assignments_worksheet_is_refused_before_anything_is_written(tiny, other):
    with pytest.raises(InputError, match="another assignment"):
        gather(tiny, {moodle("Sample One", 1): b"work"}, [other])
    assert not tiny.students(LAB)


def test_the_generated_download_is_collected_whole(tiny, tmp_path):
    works = [{NOTEBOOK: b'{"cells": [], "n": %d, "x": "%s"}' % (n, b"x" * n)} for n in range(20)]
    outcome = collect(tiny, LAB, *write_moodle_download(tmp_path, LAB, works, datetime(2027, 3, 1)))
    found = handed_in(tiny)
    assert "COLLECT_ERROR.txt" in found.pop("student15@example.org") and not outcome.ok
    assert len(found) == 19
    for student, files in found.items():
        assert files.pop("timestamp.txt")
        assert list(files.values()) == [works[int(student[7:9]) - 1][NOTEBOOK]]
