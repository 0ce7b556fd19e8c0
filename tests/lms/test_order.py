"""Replaced work never comes back, and the order of collections makes no difference."""

import shutil
from datetime import datetime
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.course.folder import Course
from kmeans_course.gradebook.roster import Attempt, Origin, Owner, read_roster, saved_worksheet
from kmeans_course.lms import history
from kmeans_course.lms.archives import zipped
from kmeans_course.lms.collect import collect
from kmeans_course.lms.export import export
from tests.lms.helpers import (
    LAB,
    NOTEBOOK,
    contents,
    exported,
    gather,
    handed_in,
    lateness,
    moodle,
    row,
    run_grader,
    said,
    work,
)

ONE = "one@example.org"


def take(course, content, day=None, **options):
    rows = day and [row(1, "Sample One", ONE, f"{day} March 2027, 10:00")]
    return gather(course, {moodle("Sample One", 1): content}, rows, **options)


def state(course):
    """The notebook, the day of its hand-in, and whether its mark is held."""
    ((student, late),) = lateness(course).items()
    return handed_in(course)[student], late.handed_in and late.handed_in.day, bool(late.doubt)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([(b"old", 1), (b"new", 2), (b"old", None)], (b"new", 2, False)),
        ([(b"old", 1), (b"new", 2), (b"old", 2)], (b"new", 2, False)),
        ([(b"old", None), (b"new", 2), (b"old", 2)], (b"new", 2, False)),
        ([(b"old", None), (b"new", None), (b"old", None)], (b"new", None, False)),
        ([(b"old", None), (b"new", None), (b"old", 1), (b"new", 2)], (b"new", 2, False)),
        ([(b"new", 2), (b"old", 1)], (b"new", 2, False)),
        ([(b"new", 2), (b"unseen", 2)], (b"new", 2, True)),
        ([(b"new", 2), (b"unseen", None)], (b"new", 2, True)),
        ([(b"new", 2), (b"unseen", None), (b"unseen", 3)], (b"unseen", 3, False)),
        ([(b"old", 1), (b"old", 2)], (b"old", 1, True)),
        ([(b"old", 1), (b"old", 2), (b"old", 1)], (b"old", 1, True)),
        ([(b"old", 1), (b"old", 2), (b"new", 2)], (b"new", 2, False)),
        ([(b"old", 1), (b"new", 1), (b"new", 2)], (b"new", 2, False)),
    ],
)
def test_downloads_and_worksheets_of_different_days(tiny, steps, expected):
    outcomes = [take(tiny, *step) for step in steps]
    assert state(tiny) == expected
    assert outcomes[-1].ok != expected[2]
    kept = {path.read_bytes() for path in tiny.root.glob(f"[as]*/*/{LAB}/**/{NOTEBOOK}")}
    assert kept == {content for content, _ in steps}


def test_a_held_mark_is_exported_only_once_the_instructor_vouches(tiny):
    first, second = work(tiny), work(tiny, written="Yes.")
    take(tiny, first, 1)
    take(tiny, second, 2)
    assert "--fresh" in said(take(tiny, first, 3))
    run_grader(tiny)
    assert not export(tiny, LAB).ok
    assert exported(tiny)[ONE]["grade"] == "" and "newer hand-in" in exported(tiny)[ONE]["note"]

    assert take(tiny, first, 3, fresh=[]).ok
    for step in [(second, 2), (first, 1), (second, 3)]:
        take(tiny, *step)
        assert state(tiny) == (first, 3, False)
    run_grader(tiny)
    assert export(tiny, LAB).ok and exported(tiny)[ONE]["grade"] == "6"


def test_fresh_leaves_emailed_work_alone_unless_it_names_the_student(tiny, tmp_path):
    take(tiny, b"uploaded", 1)
    (email := tmp_path / f"{LAB}_{ONE}.zip").write_bytes(zipped({NOTEBOOK: b"emailed"}))
    collect(tiny, LAB, email)
    take(tiny, b"uploaded", 1, fresh=[])
    assert state(tiny) == (b"emailed", None, False)
    assert not take(tiny, b"uploaded", 1, fresh=["mistyped"]).ok
    take(tiny, b"uploaded", 1, fresh=[ONE])
    assert state(tiny) == (b"uploaded", 1, False)


@pytest.mark.parametrize("order", [1, -1])
def test_a_whole_copy_beats_a_damaged_one_of_the_same_time(tiny, order):
    whole = zipped({NOTEBOOK: b"work"})
    for content in [whole[:-30], whole][::order]:
        gather(tiny, {moodle("Sample One", 1, "a.zip"): content}, [row(1, "Sample One", ONE)])
    assert state(tiny) == (b"work", 1, False)


def test_a_collection_that_was_killed_is_taken_up_again(tiny):
    take(tiny, b"old", 1)
    roster = (path := tiny.root / "rosters" / f"{LAB}.json").read_bytes()
    take(tiny, b"new", 2)
    path.write_bytes(roster)
    for step in [(b"old", 1), (b"new", 2)]:
        take(tiny, *step)
        assert state(tiny) == (b"new", 2, False)
    assert len(list(tiny.root.glob(f"attempts/{ONE}/{LAB}/*"))) == 1


def test_deleted_folders_neither_crash_nor_let_old_work_back(tiny):
    take(tiny, b"old", 1)
    take(tiny, b"new", 2)
    shutil.rmtree(tiny.root / "attempts")
    take(tiny, b"old")
    assert state(tiny) == (b"new", 2, False)
    shutil.rmtree(tiny.root / "submitted")
    take(tiny, b"new", 2)
    assert state(tiny) == (b"new", 2, False)


def in_memory(sightings):
    """Version n was handed in on day n. Each sighting is a version and a worksheet's day."""
    origin, shelves = Origin(Owner("", "")), count(1)
    for version, day in sightings:
        time = datetime(2027, 3, day).isoformat()
        best = history.record(origin, Attempt(str(version), [time]))
        for attempt in origin.attempts:
            attempt.folder = "" if attempt is best else attempt.folder or str(next(shelves))
        origin.latest = max(origin.latest, time)
    best = history.current(origin)
    return None if history.doubt(origin) else (int(best.digest), history.time_of(origin, best).day)


DAY = st.integers(1, 5)


@settings(max_examples=400)
@given(st.sets(DAY, min_size=1), st.lists(st.tuples(DAY, DAY), max_size=5), st.randoms())
def test_mismatched_worksheets_give_the_last_work_or_a_hold_in_any_order(versions, wrong, rng):
    sightings = [(n, n) for n in versions] + [pair for pair in wrong if pair[0] in versions]
    result = in_memory(sightings)
    assert in_memory(rng.sample(sightings, len(sightings))) == result
    last = max(versions)
    if all(day in versions for _, day in sightings):
        assert result in (None, (last, last))
    if all(version <= day <= last for version, day in sightings):  # old zips, later worksheets
        assert result == (last, last) or any(day not in versions for _, day in sightings)


def snapshot(lms, handins, day):
    """The download and worksheet of one day. `handins` are each student's days."""
    files, rows = {}, []
    for n, days in enumerate(handins, 1):
        so_far = sorted(d for d in days if d <= day)
        time = f"{so_far[-1]} March 2027, 10:00" if so_far else "-"
        rows.append(row(n, f"Sample {'ABC'[n - 1]}", f"{n}@example.org", time))
        for d in so_far if lms in ("Brightspace", "Blackboard") else so_far[-1:]:
            name = {
                "Moodle": moodle(rows[-1][1], n),
                "Canvas": f"sample{'_LATE' * (d > 2)}_{n}_{90 + 10 * d + n}_{NOTEBOOK}",
                "Brightspace": f"{n}-7 - {rows[-1][1]} - Mar {d}, 2027 1000 AM/{NOTEBOOK}",
                "Blackboard": f"Lab_s{n}_attempt_2027-03-0{d}-10-00-00_{NOTEBOOK}",
            }[lms]
            files[name] = b"%d of day %d" % (n, d)
    return files, rows if lms == "Moodle" else None


@pytest.mark.parametrize("lms", ["Moodle", "Canvas", "Brightspace", "Blackboard"])
@settings(max_examples=5)
@given(
    handins=st.lists(st.sets(st.integers(1, 4), min_size=1), min_size=2, max_size=3),
    days=st.lists(st.integers(1, 4), max_size=2).flatmap(lambda d: st.permutations([4, *d, 2])),
)
def test_collecting_in_any_order_ends_in_the_same_state(tiny, tmp_path_factory, lms, handins, days):
    def after(order):
        course = Course.open(shutil.copytree(tiny.root, tmp_path_factory.mktemp("order") / "c"))
        for files, rows in (snapshot(lms, handins, day) for day in order):
            if files:
                gather(course, files, rows)
        aside = course.root.glob(f"attempts/*/{LAB}/*")
        owners = {s: (o.owner, o.attachment) for s, o in read_roster(course, LAB).items()}
        sheet = saved_worksheet(course, LAB)
        return (
            handed_in(course),
            contents(course.root / "submitted"),
            sorted(sorted(contents(folder).items()) for folder in aside),
            lateness(course),
            owners,
            sheet.exists() and sheet.read_bytes(),
        )

    result = after(days)
    assert result == after(sorted(days))
    assert sorted(result[0].values()) == [
        b"%d of day %d" % (n, max(theirs)) for n, theirs in enumerate(handins, 1)
    ]
    assert not any(late.doubt for late in result[3].values())
