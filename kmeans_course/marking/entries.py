"""Take in what markers entered, from the served page or a returned file, and overwrite nobody."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from jsonschema import Draft202012Validator
from nbgrader.api import Gradebook

from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.hand_marks import HandMark, Slot, basis_of
from kmeans_course.gradebook.sheets import Sheet, read_sheets, submissions, write_sheets
from kmeans_course.gradebook.standing import Standing
from kmeans_course.gradebook.tasks import NOTES, Task, read_tasks
from kmeans_lib.errors import InputError

UNGRADED = "student:"  # starts the alias of someone whose work nbgrader has no id for
Fate = Literal["saved", "known", "conflict", "unplaced"]


def _object(**fields: dict) -> dict:
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields} | closed


_TEXT = {"type": "string", "maxLength": 100_000, "pattern": "^[^\0\ud800-\udfff]*$"}
_TEXTS = {"type": "array", "items": _TEXT}
_YES_OR_NO = {"type": "boolean"}
_MARKS = {"type": "number", "minimum": -1e6, "maximum": 1e6}
_ENTRY = Draft202012Validator(
    _object(
        cell=_TEXT,
        students=_TEXTS,
        page=_TEXT,
        at={"type": "number", "minimum": 0, "maximum": 1e15},
        base=_TEXT,
        settles=_YES_OR_NO,
        mark=_object(
            ticks=_TEXTS,
            adjustment=_MARKS,
            number=_MARKS | {"type": ["number", "null"], "minimum": 0},
            comment=_TEXT,
            flag=_YES_OR_NO,
            note=_TEXT,
            done=_YES_OR_NO,
            by=_TEXT,
            basis={"type": "array", "prefixItems": [_TEXT, _TEXTS, _TEXTS, _MARKS]}
            | {"minItems": 4, "maxItems": 4},
        ),
    )
)


@dataclass(frozen=True)
class Entry:
    """A marker's latest word on one answer, and on those identical to it."""

    cell: str
    students: Sequence[str]  # their aliases
    mark: HandMark
    page: str  # one marker in one browser
    at: float  # by that page's clock
    base: str  # the revision that the marker saw
    settles: bool = False  # they also saw its rivals, and have decided

    @classmethod
    def of(cls, fields: Any) -> "Entry":
        if error := next(_ENTRY.iter_errors(fields), None):
            raise InputError(f"a mark is damaged at {error.json_path}")
        mark = HandMark.of(fields["mark"])
        if mark.number is not None and not mark.ticks:  # the rubric was not used
            mark = replace(mark, basis=mark.basis._replace(items=()))
        return cls(**fields | {"mark": mark})


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    alias: str
    fate: Fate
    standing: Standing | None = None


def alias(sheet: Sheet) -> str:
    """What the page knows a student by. It survives a change of student id."""
    return sheet.submission or UNGRADED + sheet.record.student


def read_class(
    course: Course, gradebook: Gradebook, master: Master, cells: Sequence[str] | None = None
) -> list[Sheet]:
    """Those whose work is in submitted/. The marks of work that was removed wait for its return."""
    sheets = read_sheets(gradebook, master, cells=cells)
    return [sheets[student] for student in course.students(master.name) if student in sheets]


def read_aliased(
    gradebook: Gradebook, master: Master, aliases: set[str], cells: set[str] | None = None
) -> dict[str, Sheet]:
    query = submissions(master.name)
    found = gradebook.db.execute(query.where(query.selected_columns.id.in_(aliases)))
    students = [row.student_id for row in found]
    students += [name.removeprefix(UNGRADED) for name in aliases if name.startswith(UNGRADED)]
    return {
        alias(sheet): sheet for sheet in read_sheets(gradebook, master, students, cells).values()
    }


def enter(
    gradebook: Gradebook, master: Master, tasks: dict[str, Task], entries: Sequence[Entry]
) -> list[Outcome]:
    """All in one transaction. Entering the same again changes nothing."""
    tables.lock(gradebook, master.name)
    sheets = read_aliased(gradebook, master, {name for entry in entries for name in entry.students})
    outcomes = []
    for entry in sorted(entries, key=lambda entry: entry.at):
        task = NOTES if entry.cell == NOTES.cell else tasks.get(entry.cell)
        for name in entry.students:
            if not (sheet := sheets.get(name)):
                outcomes.append(Outcome(entry, name, "unplaced"))
                continue
            # A mark for a cell that has left the master goes on the shelf with the others.
            kept = sheet.slots.get(entry.cell) or sheet.stored.get(entry.cell, Slot())
            sheet.slots[entry.cell], fate = _merged(sheet.slot(task) if task else kept, entry)
            outcomes.append(Outcome(entry, name, fate, sheet.standing(task) if task else None))
    write_sheets(gradebook, master.name, tasks.values(), sheets.values())
    gradebook.db.commit()
    return outcomes


def give_marks(
    course: Course,
    lab: str,
    marks: Iterable[tuple[str, str, float, str]],
    by: str = "Sample marker",
) -> None:
    """Enter each (student, cell, share of its points, comment), as ticks or else as a number."""
    master, entries = course.master(lab), []
    with course.gradebook() as gradebook:
        tasks, sheets = read_tasks(gradebook, master), read_sheets(gradebook, master)
        for student, cell, share, comment in marks:
            task, sheet = tasks[cell], sheets[student]
            expected = [item.words for item in task.rubric.items if item.is_expected]
            ticks = tuple(expected[: round(share * len(expected))])
            number = None if expected else min(round(2 * share * task.points) / 2, task.points)
            basis, slot = basis_of(task, sheet.record), sheet.slot(task)
            mark = HandMark(ticks, 0, number, comment, done=True, by=by, basis=basis)
            at = slot.heard.get(by, 0) + 1
            entries.append(Entry(cell, [alias(sheet)], mark, by, at, slot.revision, settles=True))
        enter(gradebook, master, tasks, entries)


def _merged(slot: Slot, entry: Entry) -> tuple[Slot, Fate]:
    if entry.at <= slot.heard.get(entry.page, 0):
        return slot, "known"
    rivals = {page: mark for page, mark in slot.rivals.items() if page != entry.page}
    slot = replace(slot, heard=slot.heard | {entry.page: entry.at}, rivals=rivals)
    ours, theirs = entry.mark, slot.mark
    has_seen, is_own = entry.base == slot.revision, slot.revision.startswith(f"{entry.page} ")
    if has_seen or is_own or _is_slight(theirs) or (ours.agrees(theirs) and not theirs.done):
        if (has_seen or is_own) and entry.settles or (has_seen and not slot.disputes):
            rivals = {}
        return replace(slot, mark=ours, rivals=rivals, revision=f"{entry.page} {entry.at}"), "saved"
    if _is_slight(ours):
        return slot, "known"
    # Even one that agrees is kept, in case the other marker goes on to change theirs.
    slot = replace(slot, rivals=rivals | {entry.page: ours})
    return slot, "known" if ours.agrees(theirs) else "conflict"


def _is_slight(mark: HandMark) -> bool:
    """At most a few ticks that were never confirmed."""
    return not (mark.done or mark.comment or mark.flag)
