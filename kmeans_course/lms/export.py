"""`kmeans-course export LAB`: marks and feedback in the forms that go back, under export/<lab>/."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.lateness import LatePolicy
from kmeans_course.gradebook.people import class_list
from kmeans_course.gradebook.roster import Roster, read_roster, write_roster
from kmeans_course.gradebook.totals import (
    AWAITS_MARKER,
    MAX_LISTED,
    Mark,
    attention,
    figure,
    read_marks,
    require_submissions,
)
from kmeans_course.lms import statuses
from kmeans_course.lms.plain import Line, as_table, plain_lines
from kmeans_course.lms.spreadsheets import write_csv
from kmeans_course.lms.system import Results, Return
from kmeans_course.lms.systems import SYSTEMS
from kmeans_course.lms.worksheet import Row, Worksheet
from kmeans_course.pages.feedback import FeedbackPages
from kmeans_course.pages.formgrader import align
from kmeans_course.pages.render import parts
from kmeans_lib.errors import InputError

PLAIN = "grades.csv"


def export(
    course: Course, lab: str, worksheet: Path | None = None, automatic_only: bool = False
) -> Summary:
    pages = FeedbackPages(course, lab, automatic_only)
    given = statuses.open_worksheet(course, worksheet) if worksheet else None
    require_submissions(lab, course.students(lab))
    with course.locked():
        newest = statuses.newest(course, lab, given)
        if given and given is newest:
            _take_deadlines(course, lab, given)
        sheet = given or newest
        tally = Tally.read(course, lab, sheet, automatic_only)
        align(course, lab)
        results = Results(lab, tally.marks, tally.roster, sheet, tally.by_row, pages.render)
        returns = [back for system in SYSTEMS.values() for back in system.send_back(results)]
        plain = Return(
            PLAIN, "everyone, with a status and marks by exercise", as_table(tally.lines)
        )
        _write(course.root / "export" / lab, [plain, *returns])
        if given and given is newest:
            statuses.save(course, lab, given)

    marks = tally.marks
    final = [mark for mark in marks if mark.total is not None]
    kind = "automatic marks alone" if automatic_only else "a grade"
    summary = attention(course, lab, marks)
    summary.lines[:0] = [
        f"{lab}: {len(final):,} of {counted(len(marks), 'submission')} exported with {kind}.",
        *(f"  export/{lab}/{back.name}: {back.use}" for back in [plain, *returns]),
    ]
    late = [f"{m.student}: {figure(m.earned)} less {figure(m.penalty)}" for m in final if m.penalty]
    summary.section("Late, so lower than in Formgrader", late, most=MAX_LISTED)
    if any(back.table for back in returns):
        above = [m for m in final if (m.total or 0) > m.maximum + 1e-9]
        capped = [f"{m.student}: {figure(m.total or 0)} of {figure(m.maximum)}" for m in above]
        summary.section(f"Extra credit is capped at the maximum, except in {PLAIN}", capped)
    if sheet:
        placed = {mark.student for mark in tally.by_row.values()}
        unplaced = [mark.student for mark in marks if mark.student not in placed]
        heading = f"No row of their own in the worksheet, so only {PLAIN} has their mark"
        summary.section(heading, unplaced, failure=True)
        missing = [f"{row.name or row.number} ({sheet.where(row)})" for row in tally.uncollected]
        summary.section("No mark: handed in, but not collected", missing, failure=True)
    summary.lines += results.summary.lines
    summary.ok &= results.summary.ok
    if any(mark.status == AWAITS_MARKER for mark in marks) and not automatic_only:
        summary.lines.append("--automatic-only exports the automatic marks without waiting.")
    return summary


@dataclass
class Tally:
    """A lab's marks, set against a worksheet."""

    marks: list[Mark]
    roster: Roster
    by_row: dict[Row, Mark]  # none for a row that two submissions claim
    uncollected: list[Row]
    lines: list[Line]

    @classmethod
    def read(
        cls, course: Course, lab: str, sheet: Worksheet | None, automatic_only: bool = False
    ) -> "Tally":
        marks, roster = read_marks(course, lab, automatic_only), read_roster(course, lab)
        by_row, uncollected = {}, []
        if sheet:
            claims = _claims(course, sheet, roster, marks)
            by_row = {row: found[0] for row, found in claims.items() if len(found) == 1}
            uncollected = [r for r in sheet.rows if r not in claims and sheet.shows_handin(r)]
            _hold_back_superseded(sheet, by_row, roster, LatePolicy.of(course))
        columns = parts(course.master(lab), automatic_only)
        lines = list(plain_lines(course, lab, marks, roster, columns, uncollected))
        return cls(marks, roster, by_row, uncollected, lines)


def current_lines(course: Course, lab: str, automatic_only: bool = False) -> list[Line]:
    return Tally.read(course, lab, statuses.newest(course, lab, None), automatic_only).lines


class PlainExport(ExportPlugin):
    """Makes `nbgrader export` write the plain CSV, where no mark is a blank and not 0.0."""

    def export(self, gradebook: Gradebook) -> None:
        path, wanted = Path(self.to or PLAIN), set(map(str, self.student))
        try:
            course = Course(Path(self.parent.coursedir.root), self.config)
            labs = list(map(str, self.assignment)) or course.labs
            lines = [line for lab in labs for line in current_lines(course, lab)]
            write_csv(path, as_table([x for x in lines if not wanted or x["student"] in wanted]))
        except InputError as error:
            self.parent.fail("%s", error)
        self.log.info("Exported grades to %s", path)


def _take_deadlines(course: Course, lab: str, sheet: Worksheet) -> None:
    """An extension may have been granted since the work was collected."""
    roster = read_roster(course, lab)
    matches = sheet.match(origin.owner for origin in roster.values())
    if roster and sheet.is_kept:
        for origin in roster.values():
            if rows := matches[origin.owner][0]:
                statuses.note_down(origin, statuses.status(sheet, rows))
        write_roster(course, lab, roster)


def _claims(
    course: Course, sheet: Worksheet, roster: Roster, marks: list[Mark]
) -> dict[Row, list[Mark]]:
    numbered = {s: origin.owner for s, origin in roster.items() if origin.owner.lms == sheet.lms}
    matches, people = sheet.match(numbered.values()), class_list(course)
    claims: dict[Row, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.student in numbered:
            rows, _ = matches[numbered[mark.student]]
        else:
            _, email = people.get(mark.student, ("", ""))
            rows = sheet.known_as(email, mark.student, mark.name, name="" if email else mark.name)
        for row in rows:
            claims[row].append(mark)
    return claims


def _hold_back_superseded(
    sheet: Worksheet, by_row: dict[Row, Mark], roster: Roster, policy: LatePolicy
) -> None:
    """The worksheet may know of a later hand-in, or of lateness that collect was never told."""
    for row, mark in by_row.items():
        time, known = sheet.status(row).handed_in, mark.lateness.handed_in
        if known and mark.student in roster:  # the instructor may have set an earlier time
            known = max(known, roster[mark.student].listed_time or known)
        if time and (time > known if known else policy.judge(time, mark.lateness.deadline).days):
            what = "a newer hand-in" if known else "that this was late"
            remedy = "download the work again, and collect it with this worksheet"
            mark.outdated = mark.lateness.doubt or f"{sheet.where(row)} shows {what}; {remedy}"


def _write(folder: Path, returns: list[Return]) -> None:
    """Pages are made afresh, so that they always agree with the grades beside them."""
    folder.mkdir(parents=True, exist_ok=True)
    for system in SYSTEMS.values():  # an old file must not be uploaded by mistake
        for name in set(system.file_names) - {back.name for back in returns if back.table}:
            (folder / name).unlink(missing_ok=True)
    for back in returns:
        if back.table:
            write_csv(folder / back.name, back.table)
            continue
        with (
            replacing(folder / back.name) as partial,
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, content in back.entries:
                archive.writestr(name, content)
