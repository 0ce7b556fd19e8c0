"""Keep what Formgrader shows in line with the lab."""

import json
from collections.abc import Container

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.gradebook.lateness import apply_penalties
from kmeans_course.gradebook.ledger import records, register
from kmeans_course.gradebook.staleness import changed, graded_file
from kmeans_course.pages.graded_notebook import in_line, stamp


def align(course: Course, lab: str) -> list[str]:
    """Make Formgrader show the lab as it is now, and return the students who must be graded again.

    It shows no automatic marks for them, and says why.
    """
    master = course.master(lab)
    with course.locked():
        with course.gradebook() as gradebook:
            stale = set(changed(course, master, gradebook, course.students(lab)))
            stale -= {record.student for record in records(gradebook, lab) if record.cause}
            register(gradebook, master, stale)
        restamp(course, master, stale)
        apply_penalties(course, lab, stale)
    return sorted(stale)


def restamp(course: Course, master: Master, stale: Container[str] = ()) -> None:
    """Rewrite the graded notebooks that show other marks or schemes, or the wrong staleness."""
    stamps = {is_stale: stamp(master, is_stale).encode() for is_stale in (False, True)}
    for student in course.students(master.name):
        if not (path := graded_file(course, master.name, student)).is_file():
            continue
        with path.open("rb") as file:
            if stamps[student in stale] in file.read(100):
                continue
        with replacing(path) as partial:
            partial.write_bytes(in_line(json.loads(path.read_bytes()), master, student in stale))
