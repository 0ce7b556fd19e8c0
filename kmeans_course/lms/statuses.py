"""What the newest worksheet says of each submission: its status and its owner's own deadline."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.gradebook.lateness import LatePolicy
from kmeans_course.gradebook.roster import Origin, saved_worksheet
from kmeans_course.lms.systems import read_worksheet
from kmeans_course.lms.worksheet import Row, Status, Worksheet
from kmeans_lib.errors import InputError


def open_worksheet(course: Course, path: Path) -> Worksheet:
    return read_worksheet(path, LatePolicy.of(course).zone)


def newest(course: Course, lab: str, given: Worksheet | None) -> Worksheet | None:
    """The given worksheet, unless the one that was saved knows of later work."""
    path = saved_worksheet(course, lab)
    with suppress(InputError):  # one that cannot be read is replaced
        if path.exists() and not (given and given.path.read_bytes() == path.read_bytes()):
            saved = open_worksheet(course, path)
            return saved if not given or given.is_older_than(saved) else given
    return given


def save(course: Course, lab: str, sheet: Worksheet) -> None:
    if sheet.is_kept:
        with replacing(saved_worksheet(course, lab)) as partial:
            shutil.copyfile(sheet.path, partial)


def status(sheet: Worksheet | None, rows: list[Row]) -> Status:
    """Of a student, or of a team: its last change, and any member's extension."""
    each = [sheet.status(row) for row in rows] if sheet else []
    timed = [one for one in each if one.changed]
    last = max(timed, key=lambda one: (not one.draft, one.changed), default=(each or [Status()])[0])
    due = max((one.due for one in each if one.due), default=None)
    unclear = next((one.unclear for one in each if one.unclear), "")
    return replace(last, due=due, unclear=unclear)


def note_down(origin: Origin, said: Status) -> None:
    origin.due, origin.note = said.due.isoformat() if said.due else "", said.note
