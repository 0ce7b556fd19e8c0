"""Refuse what is plainly not this lab's download, before it replaces anybody's work."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.lms.archives import Unpacked, is_notebook
from kmeans_course.lms.system import Download
from kmeans_lib.errors import InputError
from kmeans_lib.files.tables import decode

SAMPLE = 25  # uploads that are looked into
MARGIN = 1.5  # by which another lab must fit better, since a copy has the same names
_CELL_OR_FUNCTION = re.compile(r'(?:id": ?"|def )([\w-]+)')


def refuse_course_files(course: Course, archive: Path) -> None:
    path, steps = archive.resolve(), course.directory
    own = [steps.source_directory, steps.release_directory, steps.submitted_directory]
    own += [steps.autograded_directory, steps.feedback_directory, "attempts", "bundles", "export"]
    if course.root.is_relative_to(path) or (path / CONFIG_FILE).exists():
        raise InputError(f"{path} holds a course. Name the download, or a folder with only that.")
    if any(path.is_relative_to(course.root / folder) for folder in own):
        raise InputError(f"{archive} is among the course's own files. Keep downloads elsewhere.")


def refuse_another_lab(course: Course, lab: str, archive: Path, download: Download) -> None:
    names = {}
    for each in course.labs:
        with suppress(InputError):  # another lab may be half written
            names[each] = course.master(each).whole.cell_ids.keys()

    def likeliest(notebook: bytes) -> str:
        found = set(_CELL_OR_FUNCTION.findall(decode(notebook)))
        shared = {each: len(names[each] & found) for each in names}
        best = max(shared, key=shared.__getitem__)
        return best if shared[best] > MARGIN * shared[lab] else lab

    votes: Counter[str] = Counter()
    for uploads in islice(download.uploads.values(), SAMPLE):
        files = Unpacked.of(uploads[-1].entries).files
        labs = [likeliest(raw) for parts, raw in files if is_notebook(parts)]
        votes.update([lab] if lab in labs else labs[:1])
    if 2 * votes[lab] < votes.total():
        other = max(votes.keys() - {lab}, key=votes.__getitem__)
        raise InputError(f"The notebooks in {archive} are mostly of {other}, not of {lab}.")
