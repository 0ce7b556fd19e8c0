"""Deadlines, extensions and the penalty for handing in late. Times are naive UTC, as nbgrader's."""

import json
import math
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from nbgrader.api import (
    Assignment,
    Grade,
    Gradebook,
    MissingEntry,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)
from nbgrader.plugins import LateSubmissionPlugin
from sqlalchemy import func
from traitlets import Dict, Float, Unicode

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.course.summary import counted
from kmeans_course.gradebook.roster import Roster, read_roster
from kmeans_course.gradebook.timestamps import local, read_timestamp, to_utc
from kmeans_lib.errors import InputError

LATE_NOTE = "late-penalty"  # the id of a cell in the graded notebook


@dataclass(frozen=True)
class Lateness:
    handed_in: datetime | None = None
    deadline: datetime | None = None  # this student's own
    extended: bool = False
    days: int = 0  # begun
    share: float = 0.0  # of the lab's marks
    doubt: str = ""  # why the work that is here may not be the student's latest

    @property
    def is_unknown(self) -> bool:
        return self.deadline is not None and self.handed_in is None

    def penalty(self, earned: float, maximum: float) -> float:
        return max(0.0, min(earned, self.share * maximum))


class LatePolicy(LateSubmissionPlugin):
    """A share of the lab's marks for each day begun."""

    timezone = Unicode("UTC", help="Of the dates here and in the LMS's files.").tag(config=True)
    due = Dict(help='By lab: {"LAB": "2027-03-01 23:59"}.').tag(config=True)
    extensions = Dict(
        value_trait=Dict(), help="By lab, then by student id or email: the new deadline."
    ).tag(config=True)
    share_per_day = Float(1 / 6, min=0, max=1, help="Lost for each day begun.").tag(config=True)
    grace_minutes = Float(60, min=0, help="Before the first day starts.").tag(config=True)

    @classmethod
    def of(cls, course: Course) -> "LatePolicy":
        policy = course.settings(cls)
        for lab in {*policy.due, *policy.extensions} - set(course.labs):
            raise InputError(
                f"{CONFIG_FILE} gives a date for {lab!r}, but the labs are "
                f"{', '.join(course.labs)}."
            )
        return policy

    @property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"{CONFIG_FILE}: {self.timezone!r} is not a time zone such as 'Europe/Zurich'."
            ) from None

    def due_date(self, lab: str) -> datetime | None:
        return self._time(self.due[lab]) if lab in self.due else None

    def extension(self, lab: str, names: Iterable[str | None]) -> datetime | None:
        wanted = {name.casefold() for name in names if name}
        granted = self.extensions.get(lab, {}).items()
        times = (self._time(time) for name, time in granted if str(name).casefold() in wanted)
        return max(times, default=None)

    def judge(
        self,
        handed_in: datetime | None,
        due: datetime | None,
        extensions: Iterable[datetime | None] = (),
    ) -> Lateness:
        """The latest of the dates counts. Without a due date nothing is late."""
        if due is None:
            return Lateness(handed_in)
        deadline = max(filter(None, [due, *extensions]))
        late_by = (handed_in or deadline) - deadline - timedelta(minutes=self.grace_minutes)
        days = max(0, math.ceil(late_by / timedelta(days=1)))
        share = min(1.0, days * self.share_per_day)
        return Lateness(handed_in, deadline, deadline > due, days, share)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        """Called by nbgrader's AssignLatePenalties, which is this plug-in's parent."""
        step = self.parent
        submission = step.gradebook.find_submission(step.assignment_id, student_id)
        due = self.due_date(step.assignment_id) or submission.assignment.duedate
        granted = self.extension(step.assignment_id, [student_id, submission.student.email])
        later = [due and due + (submission.extension or timedelta()), granted]
        lateness = self.judge(submission.timestamp, due, later)
        return lateness.penalty(score, submission.max_score)

    def _time(self, written: object) -> datetime:
        text = str(written)
        try:
            if len(text) > len(date.min.isoformat()):  # a bare date would mean its first second
                return to_utc(datetime.fromisoformat(text), self.zone)
        except InputError:
            raise
        except ValueError:
            pass
        raise InputError(f"{CONFIG_FILE}: write {text!r} as a date and time: '2027-03-01 23:59'.")


def terms(course: Course, lab: str) -> str:
    """A lab's deadline and late rule, for students to read. Empty when it has no due date."""
    policy = LatePolicy.of(course)
    if not (due := policy.due_date(lab)):
        return ""
    sentences = [f"This lab is due on {local(due, policy.zone)}."]
    if policy.share_per_day:
        share = f"{100 * policy.share_per_day:.3g}%"
        sentences.append(f"Each day that it is late, or part of one, costs {share} of its marks.")
        if policy.grace_minutes:
            minutes = counted(math.ceil(policy.grace_minutes), "minute")
            sentences.append(f"The first day starts {minutes} after the deadline.")
    return " ".join(sentences)


def read_lateness(
    course: Course, gradebook: Gradebook, lab: str, students: Collection[str] | None = None
) -> dict[str, Lateness]:
    """For everyone with a submission folder, or for some of them. It writes nothing."""
    policy, roster = LatePolicy.of(course), read_roster(course, lab)
    query = gradebook.db.query
    due = policy.due_date(lab) or query(Assignment.duedate).filter_by(name=lab).scalar()
    emails = dict(query(Student.id, Student.email).all())
    granted = query(SubmittedAssignment.student_id, SubmittedAssignment.extension)
    extensions = dict(granted.filter(SubmittedAssignment.assignment.has(name=lab)).all())
    found = {}
    for student in course.students(lab) if students is None else students:
        origin = roster.get(student)
        later = [
            datetime.fromisoformat(origin.due) if origin and origin.due else None,
            due and due + (extensions.get(student) or timedelta()),
            policy.extension(lab, _names(student, roster, emails)),
        ]
        lateness = policy.judge(read_timestamp(course.submitted(lab, student)), due, later)
        found[student] = replace(lateness, doubt=origin.doubt if origin else "")
    return found


def apply_penalties(
    course: Course, lab: str, stale: Container[str] = (), students: Collection[str] | None = None
) -> None:
    """Bring the gradebook's due date up to date, and the times and penalties of all or some.

    nbgrader caps a penalty at the score when it autogrades, before the hand marks are in. The
    `stale` keep their old time, by which Formgrader knows that they need grading.
    """
    with course.locked(), course.gradebook() as gradebook:
        found = read_lateness(course, gradebook, lab, students)
        try:
            assignment = gradebook.find_assignment(lab)
        except MissingEntry:
            return
        assignment.duedate = LatePolicy.of(course).due_date(lab) or assignment.duedate
        maximum = assignment.max_score
        for submission, notebook, earned in _scores(gradebook, assignment, students):
            lateness = found.get(submission.student_id, Lateness())
            if submission.student_id not in stale:
                submission.timestamp = lateness.handed_in
            if lateness.share or notebook.late_submission_penalty is not None:
                path = course.autograded(lab, submission.student_id) / f"{lab}.ipynb"
                _explain(path, lateness, maximum)
            penalty = lateness.penalty(earned, maximum) if lateness.share else None
            notebook.late_submission_penalty = penalty
        gradebook.db.commit()


def unknown_extensions(course: Course, lab: str) -> list[str]:
    """Names in the settings that match nobody: probably mistyped."""
    with course.gradebook() as gradebook:
        known = {name.casefold() for s in gradebook.students for name in (s.id, s.email) if name}
    granted = map(str, LatePolicy.of(course).extensions.get(lab, {}))
    return [name for name in granted if name.casefold() not in known]


def _explain(path: Path, lateness: Lateness, maximum: float) -> None:
    """Formgrader's total leaves a penalty out, so the notebook that it shows begins with why."""
    if not path.is_file():
        return
    notebook = json.loads(path.read_bytes())
    cells = [cell for cell in notebook["cells"] if cell.get("id") != LATE_NOTE]
    if lateness.share:
        note = (
            f'<div class="alert alert-warning"><b>{counted(lateness.days, "day")} late.</b> '
            "Formgrader's total is before the penalty. The export and the feedback take "
            f"{round(lateness.share * maximum, 2):g} marks off it, down to 0 at most.</div>"
        )
        cells.insert(0, {"cell_type": "markdown", "id": LATE_NOTE, "metadata": {}, "source": note})
    if cells != notebook["cells"]:
        with replacing(path) as partial:
            partial.write_bytes(json.dumps(notebook | {"cells": cells}).encode())


def _names(student: str, roster: Roster, emails: dict[str, str | None]) -> list[str | None]:
    """A member's extension is the whole team's."""
    ids = [student, *(roster[student].members if student in roster else [])]
    return [*ids, *map(emails.get, ids)]


def _scores(
    gradebook: Gradebook, assignment: Assignment, students: Collection[str] | None
) -> list[tuple[SubmittedAssignment, SubmittedNotebook, float]]:
    """In one query: nbgrader's own `score` scans every grade of the course for each student."""
    pairs = (
        gradebook.db.query(SubmittedAssignment, SubmittedNotebook)
        .join(SubmittedAssignment.notebooks)
        .filter(SubmittedAssignment.assignment_id == assignment.id)
    )
    if students is not None:
        pairs = pairs.filter(SubmittedAssignment.student_id.in_(students))
    theirs = Grade.notebook_id.in_(pairs.with_entities(SubmittedNotebook.id))
    earned = gradebook.db.query(Grade.notebook_id, func.sum(Grade.score)).filter(theirs)
    by_notebook = dict(earned.group_by(Grade.notebook_id).all())
    return [(whole, notebook, by_notebook.get(notebook.id, 0.0)) for whole, notebook in pairs]
