"""What `kmeans-course grade` costs, beside the answers themselves and unconfigured nbgrader.

python -m benchmarks.grading [--students 40] [--sample 4] [--only PART...] [LAB...]

nbgrader grades one notebook after another, so its time for the class is scaled from a sample.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial, update_wrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from traitlets.config import Config

from kmeans_course.authoring import catalogue, generated_work
from kmeans_course.authoring.audit import own_job
from kmeans_course.authoring.init import init
from kmeans_course.course.environment import ONE_THREAD
from kmeans_course.course.folder import FORMAT, Course
from kmeans_course.course.master import Master
from kmeans_course.grading import precedents
from kmeans_course.grading.cases import Cases
from kmeans_course.grading.marker import Marker
from kmeans_course.sandbox.wasm import runtime
from kmeans_course.submission.folder import read_folder
from kmeans_course.submission.work import rebuild
from kmeans_lib.checks.observe import observe

SCRIPTS = sysconfig.get_path("scripts")


class Times(NamedTuple):
    clock: float
    processor: float  # of every process that the command started


class Direct:
    """An answer without the timer that a student's kernel starts for each case."""

    def __init__(self, function: Callable[..., object]) -> None:
        update_wrapper(self, function)
        self.observe = partial(observe, function)

    def __call__(self, *args: object, **kwargs: object) -> object:
        return self.__wrapped__(*args, **kwargs)


def timed(course: Course, *command: str) -> Times:
    environment = os.environ | {"PATH": os.pathsep.join([SCRIPTS, *os.get_exec_path()])}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=course.root, env=environment, check=True, capture_output=True)
    return Times(time.perf_counter() - began, sum(os.times()[2:4]) - used)


def grade(course: Course, lab: str, *options: str) -> Times:
    return timed(course, "kmeans-course", "grade", lab, "--jobs", "2", *options)


def importing_nbgrader(course: Course) -> float:
    return timed(course, sys.executable, "-c", "import nbgrader").clock


def hand_in(course: Course, lab: str, submissions: Iterable[generated_work.Files]) -> None:
    for number, files in enumerate(submissions):
        (folder := course.submitted(lab, f"sample{number:04}")).mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)


def answers_alone(course: Course, lab: str) -> float:
    """Each answer on its cases, once, in this process: nothing is isolated, retried or saved."""
    master, seconds = course.master(lab), 0.0
    with TemporaryDirectory() as scratch:
        cases = Cases(master, Path(scratch))
        for student in course.students(lab):
            work = rebuild(master, read_folder(course.submitted(lab, student)))
            began = time.process_time()
            with cases.beside(work.answer_files):
                for exercise in master.exercises:
                    namespace = dict(cases.solutions)
                    exec(work.answers.get(exercise.name, exercise.starter), namespace)
                    answer = exercise.source and Direct(namespace[exercise.name])
                    for concern in exercise.concerns:
                        cases.run(concern, answer or None)
            seconds += time.process_time() - began
    return seconds


def overhead(course: Course, lab: str, students: int, sample: int) -> Iterator[str]:
    """A mixed class, and then one student's new work."""
    hand_in(course, lab, generated_work.sample_class(course.master(lab), students))
    ours, floor = grade(course, lab).processor, answers_alone(course, lab)
    yield _row(f"{students} mixed, processor time", ours, "answers alone", floor, ours / floor)
    for what, options in ("Regrading one", []), ("The same, named", ["--student", "sample0000"]):
        pairs = []
        for _ in range(5):
            with (course.submitted(lab, "sample0000") / "new.txt").open("ab") as file:
                file.write(b"1")
            pairs.append((grade(course, lab, *options).clock, importing_nbgrader(course)))
        ours, floor = map(statistics.median, zip(*pairs, strict=True))
        yield _row(what, ours, "importing nbgrader", floor, ours / floor)


def right_answers(master: Master, students: int) -> list[generated_work.Files]:
    """Each exercise is answered in one of the ways that the catalogue lists as right."""
    rng = random.Random(0)
    known = (catalogue.entries(master, exercise.name) for exercise in master.exercises)
    ways = [right for entries in known if (right := [each for each in entries if each.right])]
    return [generated_work.solved(master, map(rng.choice, ways)) for _ in range(students)]


def against_nbgrader(course: Course, lab: str, students: int, sample: int) -> Iterator[str]:
    """Right answers, so that no lesson cell hangs under nbgrader."""
    right = right_answers(course.master(lab), students)
    copy = shutil.copytree(course.root, course.root.with_name("plain"))
    (copy / "nbgrader_config.py").unlink()
    plain = Course(copy, Config(Labs={"format": FORMAT}))
    hand_in(plain, lab, right[:sample])
    timed(plain, "nbgrader", "generate_assignment", lab, "--force")
    start = importing_nbgrader(plain)
    each = (timed(plain, "nbgrader", "autograde", lab).clock - start) / sample
    require_full_marks(plain, lab)
    runtime.ensure()
    for backend, size in ("landlock", students), ("wasm", min(students, 4 * sample)):
        shutil.rmtree(course.root / "submitted", ignore_errors=True)
        hand_in(course, lab, right[:size])
        ours = grade(course, lab, "--force", "--sandbox", backend).clock
        require_full_marks(course, lab)
        theirs = start + each * size
        yield _row(f"{size} right, {backend}", ours, "nbgrader", theirs, theirs / ours, " as fast")


def unprecedented(course: Course, lab: str, students: int, sample: int) -> Iterator[str]:
    """As if no two students' replies were alike, in one marking process."""
    master, seconds = course.master(lab), []
    for room in (0, precedents.MOST_BYTES):
        began = sum(os.times()[:4])
        with (
            patch.object(precedents, "MOST_BYTES", room),
            Marker(own_job(course.root, master)) as m,
        ):
            for files in right_answers(master, students):
                m.mark(rebuild(master, files))
        seconds.append(sum(os.times()[:4]) - began)
    without, usual = seconds
    yield _row(f"{students} right, every reply judged", without, "as usual", usual, without / usual)


def require_full_marks(course: Course, lab: str) -> None:
    full = sum(course.master(lab).automatic_points.values())
    with course.gradebook() as gradebook:
        scores = {round(s.code_score, 6) for s in gradebook.assignment_submissions(lab)}
    assert scores == {full}, f"{course.root.name} gave {scores}, not {full}"


def _row(what: str, ours: float, other: str, theirs: float, ratio: float, words: str = "") -> str:
    return f"| {what} | {ours:.1f} s | {other}: {theirs:.1f} s | {ratio:.2f}x{words} |"


def main() -> None:
    parts = {"overhead": overhead, "nbgrader": against_nbgrader, "unlike": unprecedented}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=["lab1_lloyd"])
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--sample", type=int, default=4)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    print("| Lab | Case | kmeans-course | Beside | Ratio |\n|---|---|--:|--:|--:|")
    for lab in arguments.labs:
        for part in arguments.only:
            with TemporaryDirectory() as folder:
                course = init(Path(folder, "ours"))
                course.gradebook().close()  # as `build` would have made it, and as for nbgrader
                for row in parts[part](course, lab, arguments.students, arguments.sample):
                    print(f"| {lab} {row}", flush=True)


if __name__ == "__main__":
    if ONE_THREAD.items() <= os.environ.items():
        main()
    else:  # NumPy is loaded already, and its idle threads would count as the answers' time
        command = [sys.executable, *sys.orig_argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | ONE_THREAD))
