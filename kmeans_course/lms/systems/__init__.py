"""Every LMS that the kit knows. Nothing outside this package tells one from another."""

from datetime import tzinfo
from pathlib import Path

from kmeans_course.lms.spreadsheets import read_rows
from kmeans_course.lms.system import Download, Source, System
from kmeans_course.lms.systems.blackboard import Blackboard
from kmeans_course.lms.systems.brightspace import Brightspace
from kmeans_course.lms.systems.canvas import Canvas
from kmeans_course.lms.systems.folders import Folders
from kmeans_course.lms.systems.moodle import Moodle
from kmeans_course.lms.worksheet import Worksheet
from kmeans_lib.errors import InputError

# Those whose file names are the hardest to mistake come first.
SYSTEMS: dict[str, System] = {
    system.name: system for system in (Moodle(), Brightspace(), Blackboard(), Canvas(), Folders())
}


def read_download(source: Source) -> Download:
    download = next(filter(None, (system.download(source) for system in SYSTEMS.values())))
    if not download.uploads:
        known = ", ".join(system.title for system in SYSTEMS.values() if not system.by_hand)
        raise InputError(
            f"{source.path} holds no submissions: expected a download ({known}), or one "
            f"notebook, archive or folder for each student, such as {source.lab}_ID.zip."
        )
    return download


def read_worksheet(path: Path, zone: tzinfo) -> Worksheet:
    lines = read_rows(path)
    # Canvas goes by titles alone, so it is asked before Moodle, which also goes by looks.
    for system in reversed(SYSTEMS.values()):
        if sheet := system.worksheet(path, lines, zone):
            return sheet
    raise InputError(
        f"{path} is neither a Moodle grading worksheet nor a Canvas gradebook: it has no column "
        "Identifier, and no columns Student and ID."
    )
