"""What is kept of a hand mark, beyond the number and the comment that nbgrader holds."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kmeans_course.course.digest import digest
from kmeans_course.gradebook.tasks import Task
from kmeans_course.grading.record import Record

FORMGRADER = "Formgrader"
_OF_A_CELL = "since it was marked by hand.", "above its maximum."  # in records of version 0.1


class Basis(NamedTuple):
    """What a mark was given for."""

    answer: str = ""  # a digest
    failed: tuple[str, ...] = ()  # a check's concerns
    items: tuple[str, ...] = ()  # the rubric's, if it was used
    points: float = 0.0


@dataclass(frozen=True)
class HandMark:
    ticks: tuple[str, ...] = ()
    adjustment: float = 0.0  # on top of the ticks
    number: float | None = None  # typed, in place of both
    comment: str = ""  # for the student
    flag: bool = False  # asks for a second opinion
    note: str = ""  # for whoever gives it
    done: bool = False
    by: str = ""
    basis: Basis = Basis()

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "HandMark":
        answer, failed, items, points = fields["basis"]
        basis = Basis(answer, tuple(failed), tuple(items), points)
        return replace(cls(**fields), ticks=tuple(fields["ticks"]), basis=basis)

    @property
    def is_begun(self) -> bool:
        return bool(self.by)

    def agrees(self, other: "HandMark") -> bool:
        ours, theirs = (
            (set(m.ticks), m.adjustment, m.number, m.comment.strip(), m.flag, m.basis.answer)
            for m in (self, other)
        )
        return ours == theirs


class FormgraderRow(NamedTuple):
    """One cell of a submission, as Formgrader shows and changes it."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    waits: bool = False  # nbgrader's needs_manual_grade, or for the notes its flag


@dataclass(frozen=True)
class Slot:
    """All that is kept for one cell of one student."""

    mark: HandMark = HandMark()
    rivals: dict[str, HandMark] = field(default_factory=dict)  # from pages that had not seen it
    revision: str = ""  # names this version of `mark`
    heard: dict[str, float] = field(default_factory=dict)  # the last entry from each page
    lent: str = ""  # to this marker, in a shared file
    earlier: str = ""  # the answer that was marked, once another has replaced it
    row: FormgraderRow = FormgraderRow()  # as we left it, so that a change made in Formgrader shows
    stale: bool = False  # of the notes: the submission must be graded again

    @property
    def disputes(self) -> list[HandMark]:
        return [rival for rival in self.rivals.values() if not rival.agrees(self.mark)]

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Slot":
        fields = json.loads(text)
        fields["rivals"] = {page: HandMark.of(mark) for page, mark in fields["rivals"].items()}
        fields |= {"mark": HandMark.of(fields["mark"]), "row": FormgraderRow(*fields["row"])}
        return cls(**fields)


def flags(record: Record) -> list[str]:
    """The record's flags, but for those that only say why a cell waits."""
    held = {result.held for result in record.results.values()}
    return [
        flag
        for flag in dict.fromkeys(record.flags)
        if not (flag in held or flag.endswith(_OF_A_CELL))
    ]


def notes(record: Record) -> list[str]:
    return ([f"Not gradable: {record.cause}"] if record.cause else []) + flags(record)


def basis_of(task: Task, record: Record) -> Basis:
    items = tuple(item.words for item in task.rubric.items)
    if task.kind == "notes":
        return Basis(digest(notes(record)))
    failed = (name for name in items if name in record.results and not record.results[name].passed)
    answer = answer_digest(record, task.subject)
    return Basis(answer, tuple(failed) if task.kind == "check" else (), items, task.points)


def answer_digest(record: Record, name: str) -> str:
    return record.evidence.get(name) or digest([record.answers.get(name), record.files.get(name)])


def adopted(slot: Slot, row: FormgraderRow, basis: Basis) -> Slot:
    """The slot with what has been typed in Formgrader since we wrote its row."""
    mark, rivals = slot.mark, slot.rivals
    resolved = slot.row.waits and not row.waits
    if row.score is None and slot.row.score is not None:
        mark = HandMark(comment=mark.comment)
    elif row.score is not None and (row.score != slot.row.score or resolved):
        # Ticks go on explaining the mark to the student, unless they were for something else.
        kept = mark.done and mark.basis.answer == basis.answer
        basis = basis._replace(items=mark.basis.items if kept else ())
        if row.waits and not slot.revision:  # the grader had asked for a new look
            basis = basis._replace(answer="")
        typed = HandMark(number=row.score, done=True, by=FORMGRADER, basis=basis)
        mark, rivals = replace(typed, ticks=mark.ticks if kept else (), comment=mark.comment), {}
    if row.comment != slot.row.comment:
        mark = replace(mark, comment=row.comment)
    revision = slot.revision if mark == slot.mark else f"{FORMGRADER} {digest(row[:3])}"
    return replace(slot, mark=mark, rivals=rivals, revision=revision, row=row)


def adopted_flag(slot: Slot, flagged: bool, basis: Basis) -> Slot:
    """The notes' slot, once Formgrader's flag has been raised or lowered."""
    mark = HandMark(flag=flagged, done=not flagged, by=FORMGRADER, basis=basis)
    row = FormgraderRow(waits=flagged)
    return replace(slot, mark=mark, revision=f"{FORMGRADER} {flagged}", row=row)
