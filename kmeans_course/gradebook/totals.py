"""Where each student stands in a lab: the one reading of the gradebook for pages and exports."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kmeans_course.course.folder import Course
from kmeans_course.course.summary import Summary
from kmeans_course.gradebook.hand_marks import flags
from kmeans_course.gradebook.lateness import Lateness, read_lateness, unknown_extensions
from kmeans_course.gradebook.people import full_name
from kmeans_course.gradebook.sheets import Sheet, read_sheets
from kmeans_course.gradebook.staleness import stale
from kmeans_course.gradebook.standing import Standing
from kmeans_course.gradebook.tasks import NOTES, Task, label, read_tasks
from kmeans_course.grading.record import Record
from kmeans_lib.errors import InputError

NEEDS_GRADING = "needs grading"
NOT_GRADABLE = "not gradable"
AWAITS_MARKER = "awaits hand marks"
MAX_LISTED = 20  # in the terminal; the report and the plain CSV list everyone


@dataclass(frozen=True)
class Tick:
    """A rubric item, as its student may see it."""

    words: str  # Markdown
    marks: float  # negative for a deduction
    met: bool


@dataclass
class Mark:
    student: str
    name: str
    record: Record
    maxima: dict[str, float]  # by cell
    scores: dict[str, float] = field(default_factory=dict)  # none for a cell that awaits a marker
    comments: dict[str, str] = field(default_factory=dict)
    lateness: Lateness = Lateness()
    outdated: str = ""  # why these marks are not for the student's latest work
    ticks: dict[str, list[Tick]] = field(default_factory=dict)  # by cell marked with a rubric
    adjustments: dict[str, float] = field(default_factory=dict)  # its score less its ticks' marks
    overridden: set[str] = field(default_factory=set)  # check cells whose score a marker gave
    reasons: dict[str, str] = field(default_factory=dict)  # for staff: why each waiting cell waits
    flags: list[str] = field(default_factory=list)  # for staff: those that nobody has resolved

    @property
    def waiting(self) -> list[str]:
        return [cell for cell in self.maxima if cell not in self.scores]

    @property
    def status(self) -> str:
        if self.record.cause:
            return NOT_GRADABLE
        if self.outdated:
            return NEEDS_GRADING
        return AWAITS_MARKER if self.waiting else self.record.status

    @property
    def is_graded(self) -> bool:
        return self.status not in (NOT_GRADABLE, NEEDS_GRADING)

    @property
    def reason(self) -> str:
        """Why there is no total."""
        return self.record.cause or self.outdated or ", ".join(self.waiting)

    @property
    def maximum(self) -> float:
        return sum(self.maxima.values())

    @property
    def earned(self) -> float:
        return sum(self.scores.get(cell, 0.0) for cell in self.maxima)

    @property
    def penalty(self) -> float:
        return self.lateness.penalty(self.earned, self.maximum)

    @property
    def total(self) -> float | None:
        """None until it is final."""
        return max(0.0, self.earned - self.penalty) if self.is_graded and not self.waiting else None


def read_marks(
    course: Course, lab: str, automatic_only: bool = False, students: Collection[str] | None = None
) -> list[Mark]:
    """A Mark for everyone who handed in, or for some of them. It writes nothing."""
    master = course.master(lab)
    maxima = master.automatic_points | ({} if automatic_only else master.hand_points)
    chosen = course.students(lab) if students is None else sorted(students)
    changed = set(stale(course, lab, chosen))
    with course.gradebook() as gradebook:
        lateness = read_lateness(course, gradebook, lab, chosen)
        names = {student.id: full_name(student) for student in gradebook.students}
        tasks, sheets = read_tasks(gradebook, master), read_sheets(gradebook, master, students)
    marks = []
    for student in chosen:
        late = lateness[student]
        sheet = sheets.get(student) or Sheet(Record(student, ""))
        outdated = late.doubt or (_outdated(student in sheets) if student in changed else "")
        name = names.get(student) or student
        mark = Mark(student, name, sheet.record, maxima, lateness=late, outdated=outdated)
        for task in tasks.values() if sheet.submission else ():
            _enter(mark, task, sheet.standing(task))
        mark.flags = _unresolved(sheet)
        marks.append(mark)
    return marks


def require_submissions(lab: str, found: Collection[object]) -> None:
    if not found:
        raise InputError(f"There are no submissions of {lab}. Collect and grade it first.")


def attention(course: Course, lab: str, marks: list[Mark]) -> Summary:
    """Who has no total and why, and whose penalty may be wrong."""
    summary = Summary()
    for status, heading, most in [
        (NOT_GRADABLE, "No mark: could not be graded", None),
        (NEEDS_GRADING, "No mark: needs grading", MAX_LISTED),
        (AWAITS_MARKER, f"No total yet: awaits `kmeans-course mark {lab}`", MAX_LISTED),
    ]:
        held = [f"{mark.student}: {mark.reason}" for mark in marks if mark.status == status]
        summary.section(heading, held, failure=status == NEEDS_GRADING, most=most)
    unknown = [mark.student for mark in marks if mark.lateness.is_unknown]
    summary.section("Time of hand-in unknown, so no late penalty applies", unknown, most=MAX_LISTED)
    summary.section("Extensions that match no student", unknown_extensions(course, lab))
    return summary


def worth_a_look(tasks: Collection[Task], sheets: Iterable[Sheet]) -> list[str]:
    """For the terminal: each flag and each mark that waits for a decision, until it is resolved."""
    lines = []
    for sheet in sheets:
        if not sheet.record.cause:
            standings = ((task.cell, sheet.standing(task)) for task in tasks)
            waiting = [f"{cell}: {now.reason}" for cell, now in standings if now.needs_decision]
            lines += [f"{sheet.record.student}: {line}" for line in _unresolved(sheet) + waiting]
    return lines


def figure(marks: float) -> str:
    """Two decimals at most."""
    return f"{marks:.2f}".rstrip("0").rstrip(".")


def _outdated(was_graded: bool) -> str:
    what = "the work or the lab has changed since grading" if was_graded else "not graded yet"
    return f"{what}; run `kmeans-course grade`"


def _unresolved(sheet: Sheet) -> list[str]:
    notes = sheet.standing(NOTES)
    return flags(sheet.record) + [notes.reason] * notes.mark.flag if notes.needs_decision else []


def _enter(mark: Mark, task: Task, now: Standing) -> None:
    cell, given = task.cell, now.mark
    if given.comment and (given.done or not given.is_begun or not task.is_graded):
        mark.comments[cell] = given.comment
    if cell not in mark.maxima:
        return
    if now.score is None or mark.record.cause:
        mark.reasons[cell] = mark.record.cause or now.reason
        return
    mark.scores[cell] = now.score
    if now.by_hand is not None and task.kind == "check":
        mark.overridden.add(cell)
    if now.by_hand is not None and given.basis.items:
        mark.ticks[cell] = [
            Tick(label(task, item, mark.record), task.rubric.marks(item), item.words in given.ticks)
            for item in task.rubric.items
            if item.is_expected or item.words in given.ticks
        ]
        if adjustment := round(now.by_hand - task.rubric.score(given.ticks), 6):
            mark.adjustments[cell] = adjustment
