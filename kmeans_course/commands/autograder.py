"""What runs on Gradescope: `prepare ROOT` as the image is built, `grade ROOT` for a submission."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from kmeans_course.commands.worker import self_test
from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.course.settings import Grading
from kmeans_course.gradebook.lateness import LatePolicy
from kmeans_course.grading.marker import Job, Marker
from kmeans_course.lms import gradescope
from kmeans_course.lms.archives import Unpacked, download
from kmeans_course.sandbox.backends import Backend, choose
from kmeans_course.submission.work import rebuild
from kmeans_lib.errors import InputError

# Seconds on the clock, for the visible run and the final one. Gradescope's default limit is 600.
DEADLINES = 180, 520
_STARTED = time.monotonic()


class _TimeIsUp(BaseException):
    """Not an Exception, so that no check takes it for a failure."""


def prepare(root: Path) -> None:
    """Fetch the runtime, since grading may run on another kernel, and try the master on it."""
    course, lab = _open(root)
    with Marker(_job(course, lab, "wasm")) as marker:
        self_test(marker)


def grade(root: Path, deadlines: tuple[float, float] = DEADLINES) -> None:
    """An error of the lab's may quote a hidden case, so it goes to the output that staff read."""

    def write(results: gradescope.Json) -> None:
        with replacing(root / "results" / "results.json") as partial:
            partial.write_text(json.dumps(results), "utf-8")

    write(gradescope.not_graded("the autograder stopped. Tell the course's staff."))
    course, lab = _open(root)
    job = _job(course, lab, choose(course.settings(Grading).sandbox))
    with download(root / "submission") as members:
        upload = Unpacked.of(members)
    try:
        work = rebuild(job.master, {"/".join(parts): content for parts, content in upload.files})
    except InputError as error:
        return write(gradescope.not_graded(" ".join([*upload.problems, str(error)])))
    work.repairs += upload.problems
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    late = gradescope.lateness(LatePolicy.of(course), lab, metadata)
    results = gradescope.Results(course.master(lab), work, late)
    for found, deadline in zip((results.visible, results.final), deadlines, strict=True):
        with Marker(job) as marker, _until(deadline):
            for each in marker.each(work, visible_only=found is results.visible):
                found.update(each)
                write(results.to_json())
    write(results.to_json())


def _open(root: Path) -> tuple[Course, str]:
    course = Course.open(root / "source" / "course")
    return course, course.labs[0]


def _job(course: Course, lab: str, backend: Backend) -> Job:
    settings, master = course.settings(Grading), course.master(lab).whole
    return Job(course.root, master, settings.seconds, settings.memory_mb, backend)


@contextmanager
def _until(deadline: float) -> Iterator[None]:
    def ring(*details: object) -> NoReturn:
        raise _TimeIsUp

    signal.signal(signal.SIGALRM, ring)
    with suppress(_TimeIsUp):
        signal.alarm(max(1, round(deadline - (time.monotonic() - _STARTED))))
        try:
            yield
        finally:
            signal.alarm(0)


if __name__ == "__main__":
    action, root = sys.argv[1:]
    (prepare if action == "prepare" else grade)(Path(root).resolve())
