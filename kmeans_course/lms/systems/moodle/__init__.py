"""Moodle: “Download all submissions”, the grading worksheet and the zip of feedback files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from kmeans_course.gradebook.names import comparable, safe_file_name
from kmeans_course.gradebook.people import Person
from kmeans_course.gradebook.roster import Owner
from kmeans_course.gradebook.totals import Mark
from kmeans_course.lms.archives import Member
from kmeans_course.lms.spreadsheets import Lines, Table, as_text
from kmeans_course.lms.system import Claim, Download, Results, Return, Source, System
from kmeans_course.lms.systems.moodle.columns import find_columns
from kmeans_course.lms.systems.moodle.worksheet import GradingWorksheet
from kmeans_course.lms.worksheet import Worksheet, maximum_in
from kmeans_course.pages.feedback import is_ready
from kmeans_lib.errors import InputError

GRADES, FEEDBACK = "moodle_worksheet.csv", "moodle_feedback.zip"
_ENTRY = re.compile(r"(?P<name>.*?)(_(?P<number>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?")
_ANONYMOUS = {"participant", "participante", "partecipante", "teilnehmerin", "deelnemer"}


class Moodle(System):
    name = title = GradingWorksheet.lms
    file_names = (GRADES, FEEDBACK, "moodle_team_feedback.zip")

    def download(self, source: Source) -> Download | None:
        claims = list(map(_claim, source.entries))
        return Download.of(self, source.entries, claims) if any(claims) else None

    def person(self, owner: Owner, alone: bool) -> Person:
        return Person(owner.name, number=owner.number, name_is_enough=alone)

    def may_be(self, owner: Owner, earlier: Owner) -> bool:
        """Teams and participants are numbered apart. Anonymity may have been lifted."""
        return len({comparable(owner.name), comparable(earlier.name)} - {""}) < 2

    def worksheet(self, path: Path, lines: Lines, zone: tzinfo) -> Worksheet | None:
        found = find_columns(path, lines)
        return GradingWorksheet(path, found[1], found[0], zone) if found else None

    def send_back(self, results: Results) -> Iterator[Return]:
        sheet = results.sheet if isinstance(results.sheet, GradingWorksheet) else None
        if sheet:
            use = "first, for “Upload grading worksheet”"
            yield Return(GRADES, use, _filled(sheet, results))
        ready = {to: mark for to, mark in _addressees(sheet, results).items() if is_ready(mark)}
        if ready:
            use = "after the grades, for “Upload multiple feedback files in a zip”"
            pages = ((_entry(*to), results.page(mark)) for to, mark in ready.items())
            yield Return(FEEDBACK, use, entries=pages)
            results.summary.lines.append(
                "Moodle skips a grade if its row has changed since the worksheet was downloaded, "
                "as feedback files do. For a second upload, tick “Allow updating records that "
                "have been modified more recently”."
                if sheet
                else "To return the grades to Moodle, give its worksheet (--worksheet)."
            )


def _claim(entry: Member) -> Claim | None:
    for at, part in enumerate(entry.parts):
        if match := _ENTRY.fullmatch(part):
            name = "" if comparable(match["name"]) in _ANONYMOUS else match["name"]
            parts = tuple(filter(None, (match["file"], *entry.parts[at + 1 :]))) or ("unnamed",)
            return Claim(
                Owner(Moodle.name, name, match["number"] or ""), replace(entry, parts=parts)
            )
    return None


def _filled(sheet: GradingWorksheet, results: Results) -> Table:
    """Moodle reads the comments back, so they stay as they are: a blank would erase one."""
    grade, maximum, comment = sheet.columns.grade, sheet.columns.maximum, sheet.columns.comment
    if grade is None or maximum is None:
        raise InputError(
            f"{sheet.path} has no column {'Grade' if grade is None else 'Maximum grade'}. In "
            "Moodle, the assignment's grade type must be Point."
        )
    for row, mark in results.by_row.items():
        row.cells[grade] = results.scaled(mark, maximum_in(row.cell(maximum), sheet.where(row)))
    return [
        [cell if at in (grade, comment) else as_text(cell) for at, cell in enumerate(cells)]
        for cells in sheet.table
    ]


def _addressees(sheet: GradingWorksheet | None, results: Results) -> dict[tuple[str, str], Mark]:
    """By name and number. A Moodle that numbers its download by group reads every number so."""
    roster = results.roster
    owners = [(roster[m.student].owner, m) for m in results.marks if m.student in roster]
    owners = [(owner, mark) for owner, mark in owners if owner.lms == Moodle.name]
    if sheet:
        owners = [(o, mark) for o, mark in owners if sheet.find(o)[1] == o.name != ""]
        if not owners:
            return {(row.name, row.number): mark for row, mark in results.by_row.items()}
    return {(owner.name, owner.number): mark for owner, mark in owners if owner.number}


def _entry(name: str, number: str) -> str:
    """Moodle splits this at underscores and reads only the number."""
    name = safe_file_name(name.replace("_", " ") or "Participant")
    return f"{name}_{number}_assignsubmission_file_/feedback.html"
