"""Write to nbgrader's gradebook: one transaction a submission, and no hand mark ever lost."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    MissingEntry,
    Notebook,
    SolutionCell,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy import delete, select

from kmeans_course.course.master import Master
from kmeans_course.course.rubric import Rubric
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.hand_marks import Slot, answer_digest
from kmeans_course.gradebook.sheets import Sheet, as_set, read_sheets, write_sheets
from kmeans_course.gradebook.tables import HAND_MARKS, RECORDS
from kmeans_course.gradebook.tasks import NOTES, Task, read_tasks
from kmeans_course.grading.record import Record


def records(
    gradebook: Gradebook, lab: str, students: Collection[str] | None = None
) -> Iterator[Record]:
    """What grading found for each student, or for some, in order of id."""
    if tables.exists(gradebook, RECORDS):
        query = select(RECORDS.c.record).filter_by(lab=lab).order_by(RECORDS.c.student)
        query = query if students is None else query.where(RECORDS.c.student.in_(students))
        yield from map(Record.from_json, gradebook.db.scalars(query).all())


def rename(gradebook: Gradebook, lab: str, old: str, new: str) -> None:
    """Move a record and its hand marks to another student id. The caller commits."""
    tables.create(gradebook)
    if record := _record(gradebook, lab, old):
        run = gradebook.db.execute
        run(RECORDS.delete().filter_by(lab=lab, student=old))
        _save(gradebook, lab, replace(record, student=new))
        run(HAND_MARKS.delete().filter_by(lab=lab, student=new))
        run(HAND_MARKS.update().filter_by(lab=lab, student=old).values(student=new))


def register(
    gradebook: Gradebook,
    master: Master,
    stale: Collection[str] | None = None,
    students: Collection[str] | None = None,
) -> Notebook:
    """Bring nbgrader's cells and marks into line with the master, even after marking has begun.

    Formgrader shows no automatic marks for the `stale` students until they are graded again.
    If only some `students` matter, the others are left alone unless a cell has changed.
    """
    tables.create(gradebook)
    try:
        notebook = gradebook.find_notebook(master.name, master.name)
    except MissingEntry:
        gradebook.update_or_create_assignment(master.name)
        notebook = gradebook.add_notebook(master.name, master.name)
    tables.lock(gradebook, master.name)
    tasks = read_tasks(gradebook, master)
    sheets = read_sheets(gradebook, master, students if _has(notebook, tasks.values()) else None)
    known = read_tasks(gradebook, master.whole)
    for student, sheet in sheets.items():
        for cell in sheet.grades.keys() | sheet.comments.keys():  # before any row is deleted
            sheet.slot(tasks.get(cell) or known.get(cell) or _departed(cell, sheet.record))
        if stale is not None:
            sheet.slots[NOTES.cell] = replace(sheet.slot(NOTES), stale=student in stale)
    _set_cells(gradebook, notebook, tasks.values())
    write_sheets(gradebook, master.name, tasks.values(), sheets.values())
    gradebook.db.commit()
    return notebook


class Ledger:
    """Stores one lab's results."""

    def __init__(
        self,
        gradebook: Gradebook,
        master: Master,
        stale: Collection[str] | None = None,
        students: Collection[str] | None = None,
    ) -> None:
        self._gradebook, self._master, self._lab = gradebook, master, master.name
        notebook = register(gradebook, master, stale, students)
        self._notebook_id, self._assignment_id = notebook.id, notebook.assignment_id
        self._tasks = read_tasks(gradebook, master)

    def store(self, record: Record, timestamp: datetime | None) -> None:
        db, student = self._gradebook.db, record.student
        tables.lock(self._gradebook, self._lab)
        sheet = read_sheets(self._gradebook, self._master, [student]).get(student) or Sheet(record)
        before = sheet.record
        for task in self._tasks.values():  # what was typed in Formgrader was for the old work
            sheet.slot(task)
        notes = replace(sheet.slot(NOTES), stale=False)
        if not db.get(Student, student):
            db.add(Student(id=student))
        if record.cause:
            # Keep what the hand marks were given for, to compare with the next attempt.
            record.answers, record.files = before.answers, before.files
            record.evidence = before.evidence
        else:
            sheet.submission = self._submission(sheet, timestamp)
        slots = (sheet.stored | sheet.slots).items()
        sheet.slots = {cell: _following(cell, slot, before, record) for cell, slot in slots}
        sheet.record, sheet.slots[NOTES.cell] = as_set(self._master, record), notes
        write_sheets(self._gradebook, self._lab, self._tasks.values(), [sheet])
        _save(self._gradebook, self._lab, record)
        db.commit()

    def _submission(self, sheet: Sheet, timestamp: datetime | None) -> str:
        """As `Gradebook.add_submission` does, but without committing half a submission."""
        db = self._gradebook.db
        submission = db.get(SubmittedNotebook, sheet.submission)
        if not submission:
            whole = SubmittedAssignment(
                assignment_id=self._assignment_id, student_id=sheet.record.student
            )
            submission = SubmittedNotebook(notebook_id=self._notebook_id, assignment=whole)
            db.add(submission)
        submission.assignment.timestamp = timestamp
        db.flush()
        return submission.id


def _following(cell: str, slot: Slot, before: Record, record: Record) -> Slot:
    """A slot once its student has been graded again. An answer may be the same and yet have
    another digest, if an older grader made the first."""
    name, mark = _subject(cell, before), slot.mark
    if not mark.is_begun or mark.basis.answer != answer_digest(before, name):
        return slot
    if record.differs(before, name):
        return replace(slot, earlier=before.answers.get(name, ""))
    basis = mark.basis._replace(answer=answer_digest(record, name))
    return replace(slot, mark=replace(mark, basis=basis))


def _subject(cell: str, record: Record) -> str:
    exercise = cell.partition("-")[0]
    is_check = any(concern.startswith(f"{exercise}-") for concern in record.results)
    return exercise if is_check and cell not in record.answers else cell


def _departed(cell: str, record: Record) -> Task:
    """As much as can be known of a cell that was deleted from the master."""
    return Task(cell, "question", _subject(cell, record), Rubric(0, ""))


def _kinds(notebook: Notebook, tasks: Collection[Task]) -> list[tuple[Any, Any, Any, list[Task]]]:
    """Each kind of cell, its rows' table, the notebook's cells, and the tasks that need one."""
    return [
        (GradeCell, Grade, notebook.grade_cells, [t for t in tasks if t.is_graded]),
        (SolutionCell, Comment, notebook.solution_cells, [t for t in tasks if t.kind != "check"]),
    ]


def _has(notebook: Notebook, tasks: Collection[Task]) -> bool:
    """Whether `_set_cells` would add no cell, delete none, and change no points."""
    same_cells = all(
        {cell.name for cell in cells} == {task.cell for task in wanted}
        for _, _, cells, wanted in _kinds(notebook, tasks)
    )
    points = {task.cell: task.points for task in tasks}
    return same_cells and all(cell.max_score == points[cell.name] for cell in notebook.grade_cells)


def _set_cells(gradebook: Gradebook, notebook: Notebook, tasks: Collection[Task]) -> None:
    db = gradebook.db
    for kind, rows, cells, wanted in _kinds(notebook, tasks):
        present: dict[str, BaseCell] = {cell.name: cell for cell in cells}
        for task in wanted:
            cell = present.pop(task.cell, None) or kind(name=task.cell, notebook=notebook)
            if kind is GradeCell:
                cell.max_score = task.points
                cell.cell_type = "markdown" if task.kind == "question" else "code"
            db.add(cell)
        for cell in present.values():
            db.execute(delete(rows).where(rows.cell_id == cell.id))
            db.delete(cell)
    db.flush()


def _record(gradebook: Gradebook, lab: str, student: str) -> Record | None:
    stored = gradebook.db.scalar(select(RECORDS.c.record).filter_by(lab=lab, student=student))
    return Record.from_json(stored) if stored else None


def _save(gradebook: Gradebook, lab: str, record: Record) -> None:
    key = {"lab": lab, "student": record.student}
    gradebook.db.execute(RECORDS.delete().filter_by(**key))
    gradebook.db.execute(RECORDS.insert().values(**key, record=record.to_json()))
