"""A student's sheet: their record, our hand marks and nbgrader's rows, read and written as one."""

import math
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import Select, bindparam, insert, select, update

from kmeans_course.course.master import Master
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.hand_marks import FormgraderRow, Slot, adopted, adopted_flag, basis_of
from kmeans_course.gradebook.standing import Standing, standing
from kmeans_course.gradebook.tables import HAND_MARKS, RECORDS
from kmeans_course.gradebook.tasks import NOTES, Task
from kmeans_course.grading.record import Record

_EMPTY = Slot()
_GRADE = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")
_COMMENT = ("auto_comment", "manual_comment")


@dataclass
class Sheet:
    record: Record
    submission: str = ""  # nbgrader's id for it, which says nothing of whose it is
    flagged: bool = False
    slots: dict[str, Slot] = field(default_factory=dict)  # by cell
    # As they were read, by cell:
    stored: dict[str, Slot] = field(default_factory=dict)
    grades: dict[str, Any] = field(default_factory=dict)
    comments: dict[str, Any] = field(default_factory=dict)

    def slot(self, task: Task) -> Slot:
        """With anything that was typed in Formgrader, which is taken to be for this record."""
        if task.cell not in self.slots:
            self.slots[task.cell] = self._adopted(task)
        return self.slots[task.cell]

    def standing(self, task: Task) -> Standing:
        return standing(task, self.record, self.slot(task))

    def _adopted(self, task: Task) -> Slot:
        slot = self.stored.get(task.cell, _EMPTY)
        if task is NOTES:
            if slot is _EMPTY:  # then the flag was raised for the record's own
                slot = Slot(row=FormgraderRow(waits=bool(self.record.flags or self.record.cause)))
            if self.submission and self.flagged != slot.row.waits:
                return adopted_flag(slot, self.flagged, basis_of(task, self.record))
            return slot
        row, points = slot.row, task.points
        if grade := self.grades.get(task.cell):
            score = row.score if _same(grade.manual_score, row.score) else grade.manual_score
            row = FormgraderRow(score, grade.extra_credit, row.comment, grade.needs_manual_grade)
            points = grade.max_score
        if comment := self.comments.get(task.cell):
            row = row._replace(comment=comment.manual_comment or "")
        if row == slot.row or (slot is _EMPTY and row[:3] == slot.row[:3]):
            return slot
        return adopted(slot, row, basis_of(task, self.record)._replace(points=points))


def read_sheets(
    gradebook: Gradebook,
    master: Master,
    students: Collection[str] | None = None,
    cells: Collection[str] | None = None,
) -> dict[str, Sheet]:
    """By student, for all who have been graded, or only for some students or cells."""

    def rows(query: Select, student: Any, cell: Any = None) -> Iterable[Any]:
        query = query if students is None else query.where(student.in_(students))
        query = query if cells is None or cell is None else query.where(cell.in_(cells))
        return gradebook.db.connection().execute(query)

    if not tables.exists(gradebook, RECORDS):
        return {}
    lab = master.name
    sheets = {
        row.student: Sheet(as_set(master, Record.from_json(row.record)))
        for row in rows(RECORDS.select().filter_by(lab=lab), RECORDS.c.student)
    }
    who, by_id = SubmittedAssignment.student_id, {}
    for student, submission, flagged in rows(submissions(lab), who):
        by_id[submission] = sheet = sheets.setdefault(student, Sheet(Record(student, "")))
        sheet.submission, sheet.flagged = submission, bool(flagged)
    theirs = select(SubmittedNotebook.id).where(SubmittedNotebook.id.in_(by_id))
    if students is None:
        theirs = submissions(lab).with_only_columns(SubmittedNotebook.id)
    maximum = GradeCell.__table__.c.max_score
    for table, columns in (Grade, _GRADE), (Comment, _COMMENT):
        query = select(BaseCell.name, table.id, table.notebook_id, maximum)
        query = query.add_columns(*(getattr(table, name) for name in columns))
        query = query.join_from(table, BaseCell, BaseCell.id == table.cell_id)
        query = query.outerjoin(GradeCell.__table__, GradeCell.__table__.c.id == table.cell_id)
        query = query if cells is None else query.where(BaseCell.name.in_(cells))
        for row in gradebook.db.connection().execute(query.where(table.notebook_id.in_(theirs))):
            if found := by_id.get(row.notebook_id):
                (found.grades if table is Grade else found.comments)[row.name] = row
    if tables.exists(gradebook, HAND_MARKS):
        ours = HAND_MARKS.select().filter_by(lab=lab)
        for row in rows(ours, HAND_MARKS.c.student, HAND_MARKS.c.cell):
            if row.student in sheets:
                sheets[row.student].stored[row.cell] = Slot.from_json(row.slot)
    return sheets


def as_set(master: Master, record: Record) -> Record:
    """The record without the flags that name only what this course gives or omits."""
    if master is master.whole or not record.flags:
        return record
    whole, kept = (
        {e.name for e in lab.exercises} | {q.id for q in lab.questions}
        for lab in (master.whole, master)
    )
    named = {flag: whole.intersection(re.findall(r"\w+", flag)) for flag in record.flags}
    return replace(
        record, flags=[flag for flag, names in named.items() if names & kept or not names]
    )


def submissions(lab: str) -> Select:
    """Each submission's student, id and flag."""
    assignment = select(Assignment.id).where(Assignment.name == lab).scalar_subquery()
    columns = SubmittedAssignment.student_id, SubmittedNotebook.id, SubmittedNotebook.flagged
    query = select(*columns).join_from(SubmittedAssignment, SubmittedNotebook)
    return query.where(SubmittedAssignment.assignment_id == assignment)


def write_sheets(
    gradebook: Gradebook, lab: str, tasks: Collection[Task], sheets: Iterable[Sheet]
) -> None:
    """Save what has changed in whole sheets, and make nbgrader's rows agree with them.

    The caller has held the lock since reading them, and commits.
    """
    writer = _Writer(gradebook, lab)
    for sheet in sheets:
        if sheet.submission:
            notes = sheet.slot(NOTES)
            waiting = [writer.show(sheet, task, notes.stale) for task in tasks]
            flagged = any(waiting) or sheet.standing(NOTES).needs_decision
            writer.flag(sheet, flagged)
        writer.keep(sheet)
    writer.flush()


def _same(one: float | None, other: float | None) -> bool:
    """MySQL keeps nbgrader's scores to six figures."""
    return one is other if one is None or other is None else math.isclose(one, other, rel_tol=1e-5)


class _Writer:
    """Gathers changes, so that a whole class takes a few statements."""

    def __init__(self, gradebook: Gradebook, lab: str) -> None:
        self._connection, self._lab = gradebook.db.connection(), lab
        cells = select(BaseCell.type, BaseCell.name, BaseCell.id).join(Notebook).join(Assignment)
        found = self._connection.execute(cells.where(Assignment.name == lab))
        self._cells = {(kind, name): cell for kind, name, cell in found}
        self._new: dict[Any, list[dict[str, Any]]] = {Grade: [], Comment: []}
        self._changed: dict[Any, list[dict]] = {Grade: [], Comment: [], SubmittedNotebook: []}
        self._slots: list[dict[str, Any]] = []

    def show(self, sheet: Sheet, task: Task, stale: bool) -> bool:
        """Put a cell in nbgrader's rows, and say whether it needs a decision."""
        slot, now = sheet.slot(task), sheet.standing(task)
        row = slot.row
        if task.is_graded and (cell := self._cells.get(("GradeCell", task.cell))):
            out_of_date = stale or bool(sheet.record.cause)
            row = row._replace(score=now.by_hand, waits=out_of_date or now.state != "final")
            values = None if out_of_date else now.automatic, row.score, row.extra, row.waits
            self._put(Grade, _GRADE, values, sheet.grades.get(task.cell), cell, sheet)
        if cell := self._cells.get(("SolutionCell", task.cell)):
            row = row._replace(comment=slot.mark.comment)
            blank = None if task.subject in sheet.record.answers else "No response."
            said = blank, row.comment or None
            self._put(Comment, _COMMENT, said, sheet.comments.get(task.cell), cell, sheet)
        if slot is not _EMPTY:
            sheet.slots[task.cell] = replace(slot, row=row)
        return now.needs_decision

    def flag(self, sheet: Sheet, flagged: bool) -> None:
        sheet.slots[NOTES.cell] = replace(sheet.slot(NOTES), row=FormgraderRow(waits=flagged))
        if flagged != sheet.flagged:
            self._changed[SubmittedNotebook].append({"key": sheet.submission, "flagged": flagged})

    def keep(self, sheet: Sheet) -> None:
        for cell, slot in sheet.slots.items():
            if slot != sheet.stored.get(cell, _EMPTY) or (
                cell == NOTES.cell and cell not in sheet.stored
            ):
                key = {"lab": self._lab, "student": sheet.record.student, "cell": cell}
                self._slots.append(key | {"slot": slot.to_json(), "saved": time.time()})

    def flush(self) -> None:
        run = self._connection.execute
        for table, rows in self._new.items():
            if rows:
                run(insert(table), rows)
        for table, rows in self._changed.items():
            if rows:
                run(update(table).where(table.id == bindparam("key")), rows)
        if self._slots:
            same = (HAND_MARKS.c[name] == bindparam(name) for name in ("lab", "student", "cell"))
            run(HAND_MARKS.delete().where(*same), self._slots)
            run(HAND_MARKS.insert(), self._slots)

    def _put(
        self, table: Any, names: tuple[str, ...], values: tuple, old: Any, cell: str, sheet: Sheet
    ) -> None:
        if old and tuple(old[-len(names) :]) == values:
            return
        columns = dict(zip(names, values, strict=True))
        if old:
            self._changed[table].append(columns | {"key": old.id})
        else:
            place = {"id": new_uuid(), "cell_id": cell, "notebook_id": sheet.submission}
            self._new[table].append(columns | place)
