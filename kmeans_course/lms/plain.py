"""The plain CSV of a lab's marks, in which a blank grade always comes with its reason."""

from collections.abc import Iterator

from kmeans_course.course.folder import Course
from kmeans_course.gradebook.names import comparable
from kmeans_course.gradebook.people import absent, class_list
from kmeans_course.gradebook.roster import Roster
from kmeans_course.gradebook.totals import Mark, figure
from kmeans_course.lms.spreadsheets import Table, as_text
from kmeans_course.lms.worksheet import Row
from kmeans_course.pages.render import Part

HEADER = [
    "lab",
    "student",
    "name",
    "email",
    "team",
    "status",
    "grade",
    "out_of",
    "late_penalty",
    "handed_in_utc",
    "note",
]
NO_SUBMISSION, UNCOLLECTED = "no submission", "not collected"
Line = dict[str, str]  # by column; one that is absent is blank


def plain_lines(
    course: Course,
    lab: str,
    marks: list[Mark],
    roster: Roster,
    parts: list[Part],
    uncollected: list[Row],
) -> Iterator[Line]:
    """A line for each person: a team's members have the team's mark.

    `uncollected` are the rows of those whose hand-in was in no download.
    """
    people, seen = class_list(course), set()

    def who(student: str) -> Line:
        name, email = people.get(student, ("", ""))
        return {"lab": lab, "student": student, "name": name, "email": email}

    for mark in marks:
        origin = roster.get(mark.student)
        members = origin.members if origin else []
        line = _figures(mark, origin.note if origin else "") | _by_part(mark, parts)
        for student in members or [mark.student]:
            yield who(student) | {"team": mark.student if members else ""} | line
        seen.update([mark.student, *members])
    awaited = {row.email or comparable(row.name) for row in uncollected} - {""}
    for student in absent(course, people, seen):
        name, email = people[student]
        if awaited & {email, comparable(name)}:
            note = "the worksheet shows a hand-in that was in no download"
            yield who(student) | {"status": UNCOLLECTED, "note": note}
        else:
            yield who(student) | {"status": NO_SUBMISSION}


def as_table(lines: list[Line], first: list[str] = HEADER) -> Table:
    header = list(dict.fromkeys([*first, *(column for line in lines for column in line)]))
    return [header, *([as_text(line.get(column, "")) for column in header] for line in lines)]


def _figures(mark: Mark, remark: str) -> Line:
    line, notes = {"status": mark.status, "out_of": figure(mark.maximum)}, [mark.reason, remark]
    if mark.total is not None:
        line |= {"grade": figure(mark.total), "late_penalty": figure(mark.penalty)}
        notes.append("time of hand-in unknown" * mark.lateness.is_unknown)
    if time := mark.lateness.handed_in:
        line["handed_in_utc"] = f"{time:%Y-%m-%d %H:%M:%S}"
    return line | {"note": "; ".join(filter(None, notes))}


def _by_part(mark: Mark, parts: list[Part]) -> Line:
    """Before any late penalty."""
    scores = {part.name: part.score(mark) if mark.is_graded else None for part in parts}
    return {
        name + "_marks" * (name in HEADER): "" if score is None else figure(score)
        for name, score in scores.items()
    }
