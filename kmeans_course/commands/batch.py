"""Grade a class: marking processes work in parallel, and this one alone writes the results."""

import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice

from nbgrader.api import Gradebook
from tqdm import tqdm

from kmeans_course.commands import worker
from kmeans_course.commands.markers import Markers
from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.course.settings import Grading
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.lateness import apply_penalties
from kmeans_course.gradebook.ledger import Ledger
from kmeans_course.gradebook.sheets import read_sheets
from kmeans_course.gradebook.staleness import basis_of, changed, graded_file
from kmeans_course.gradebook.tasks import read_tasks
from kmeans_course.gradebook.timestamps import read_timestamp, write_timestamp
from kmeans_course.gradebook.totals import worth_a_look
from kmeans_course.grading.marker import Job
from kmeans_course.pages.formgrader import restamp
from kmeans_course.sandbox.backends import choose
from kmeans_course.sandbox.wasm import runtime
from kmeans_lib.errors import InputError


def grade(
    course: Course,
    lab: str,
    students: Collection[str] | None = None,
    force: bool = False,
    confined: bool = True,
    sandbox: str | None = None,
    markers: Markers | None = None,
) -> Summary:
    """Grade all or some `students`: those whose work has changed, or with `force` every one."""
    master = course.master(lab)
    settings = course.settings(Grading)
    backend = choose(sandbox or settings.sandbox) if confined and settings.confine else "none"
    everyone = _chosen(course, lab, students)
    job = Job(course.root, master.whole, settings.seconds, settings.memory_mb, backend)
    with course.locked():
        with markers or Markers() as markers, course.gradebook() as gradebook:
            stale = changed(course, master, gradebook, everyone)
            due = everyone if force else stale
            with _marking(course, job, due, markers) as results:
                ledger = Ledger(gradebook, master, None if students else set(stale), students)
                for graded in tqdm(results, lab, len(due), False, unit=" students", disable=None):
                    _store(course, lab, ledger, graded)
            summary = _summary(gradebook, master, everyone, len(due))
        if students is None:
            restamp(course, master)
        apply_penalties(course, lab, students=students)
        if any(course.feedback(lab, student).is_dir() for student in due):
            from kmeans_course.pages.feedback import refresh_feedback  # slow to load

            refresh_feedback(course, lab, due)
    return summary


def _chosen(course: Course, lab: str, students: Collection[str] | None) -> list[str]:
    known = set(course.students(lab))
    chosen = known if students is None else set(students)
    if missing := ", ".join(f"submitted/{name}/{lab}" for name in sorted(chosen - known)):
        raise InputError(f"Nothing was graded: there is no {missing}.")
    if not chosen:
        raise InputError(f"There is nothing to grade: nobody has a folder submitted/*/{lab}.")
    return sorted(chosen)


@contextmanager
def _marking(
    course: Course, job: Job, students: list[str], markers: Markers
) -> Iterator[Iterable[worker.Graded]]:
    """Begin at once, and give results as they come. Few are ever in hand, whatever the class."""
    if not students:
        yield ()
        return
    if job.backend == "wasm":
        runtime.ensure()
    sent, basis, lab = pickle.dumps(job), basis_of(course, job.master), job.master.name
    tasks = (
        markers.submit(worker.grade, sent, student, course.submitted(lab, student), basis)
        for student in students
    )

    def results(running: set[Future[worker.Graded]]) -> Iterator[worker.Graded]:
        tested.result()
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running.update(islice(tasks, len(done)))
            yield from (future.result() for future in done)

    try:
        tested = markers.submit(worker.test_the_master, sent)
        yield results(set(islice(tasks, 3 * markers.jobs)))
    except BrokenProcessPool:
        raise InputError("A marking process was killed. Run again to carry on.") from None


def _store(course: Course, lab: str, ledger: Ledger, graded: worker.Graded) -> None:
    """The notebook, then the gradebook: a kill in between leaves the student still to be graded."""
    student = graded.record.student
    target = graded_file(course, lab, student)
    time = read_timestamp(course.submitted(lab, student))
    if graded.notebook:
        with replacing(target) as partial:
            partial.write_bytes(graded.notebook)
        if time:  # Formgrader looks for a copy here
            write_timestamp(target.parent, time)
    ledger.store(graded.record, time)


def _summary(gradebook: Gradebook, master: Master, students: list[str], regraded: int) -> Summary:
    lab, by_student = master.name, read_sheets(gradebook, master, students)
    sheets = [by_student[student] for student in students]
    states = Counter(sheet.record.status for sheet in sheets)
    causes = [f"{s.record.student}: {s.record.cause}" for s in sheets if s.record.cause]
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items()))
    unchanged = (
        f" {len(students) - regraded:,} had not changed." if regraded < len(students) else ""
    )
    summary = Summary([f"{lab}: {counted(len(students), 'submission')}: {counts}.{unchanged}"])
    summary.section("Not gradable, so they have no mark", causes, failure=True)
    summary.section("Worth a look", worth_a_look(read_tasks(gradebook, master).values(), sheets))
    return summary
