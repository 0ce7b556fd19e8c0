"""Keep what Formgrader shows in line with the lab."""

import json

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.gradebook.lateness import apply_penalties
from kmeans_course.gradebook.ledger import records, register
from kmeans_course.gradebook.staleness import changed, graded_file
from kmeans_course.pages.graded_notebook import in_line, stamp


def align(course: Course, lab: str) -> list[str]:
    """Make Formgrader show the lab as it is now, and return the students who must be graded again.

    It shows no automatic marks for them, and says why.
    """
    master, students = course.master(lab), course.students(lab)
    with course.locked():
        with course.gradebook() as gradebook:
            stale = set(changed(course, master, gradebook, students))
            stale -= {record.student for record in records(gradebook, lab) if record.cause}
            register(gradebook, master, stale)
        stamps = {is_stale: stamp(master, is_stale).encode() for is_stale in (False, True)}
        for student in students:
            if not (path := graded_file(course, lab, student)).is_file():
                continue
            with path.open("rb") as file:
                if stamps[student in stale] in file.read(100):
                    continue
            with replacing(path) as partial:
                notebook = json.loads(path.read_bytes())
                partial.write_bytes(in_line(notebook, master, student in stale))
        apply_penalties(course, lab, stale)
    return sorted(stale)
