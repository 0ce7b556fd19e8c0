"""Canvas: “Download Submissions”, the gradebook's CSV and “Re-Upload Submissions”."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from kmeans_course.gradebook.names import comparable
from kmeans_course.gradebook.people import Person
from kmeans_course.gradebook.roster import Origin, Owner
from kmeans_course.gradebook.totals import MAX_LISTED, Mark, figure
from kmeans_course.lms.archives import Member, tarred, zipped
from kmeans_course.lms.spreadsheets import Lines, Table, as_text
from kmeans_course.lms.system import Claim, Download, Results, Return, Source, System
from kmeans_course.lms.worksheet import MAX_TITLE_ROWS, Row, Worksheet, maximum_in, positions
from kmeans_course.pages.feedback import is_ready
from kmeans_lib.errors import InputError

GRADES, FEEDBACK = "canvas_gradebook.csv", "canvas_feedback.zip"
_ENTRY = re.compile(
    r"((?P<name>.*?)_)??(?P<late>LATE_)?(?P<number>anon_[A-Za-z0-9]+|[1-9]\d*)_"
    r"((?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<page>(text|link)\.html))"
)
_DATE = re.compile(r"(20\d\d_\d\d?_\d\d?|\d\d?_\d\d?_20\d\d|20\d\d[01]\d[0-3]\d_\d{4,6})(?!\d)")
_ASSIGNMENT_ID = re.compile(r"\(\d+\)\s*$")
_EXCUSED, _NOT_SET = "EX", "N/A"
_ANONYMOUS = (
    "No grade for Canvas, whose import needs names: once it shows them, download and collect "
    "again, and the marks will follow"
)
_NO_FEEDBACK = "No feedback file for Canvas: no notebook or archive of theirs is known there"


def _as_notebook(page: bytes) -> bytes:
    body = page.decode().partition("<main>")[2].rpartition("</main>")[0]
    source = f"<div>{body}</div>".replace("\n", "&#10;")  # Markdown would resume at a blank line
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}).encode()


# Canvas shows a returned file under the name of the student's own, so it must be of that type.
# The best carriers come first.
_CARRIERS: dict[str, Callable[[bytes], bytes]] = {
    ".zip": lambda page: zipped({"feedback.html": page}),
    ".html": bytes,
    ".gz": lambda page: tarred({"feedback.html": page}),
    ".tgz": lambda page: tarred({"feedback.html": page}),
    ".bz2": lambda page: tarred({"feedback.html": page}, "w:bz2"),
    ".xz": lambda page: tarred({"feedback.html": page}, "w:xz"),
    ".tar": lambda page: tarred({"feedback.html": page}, "w"),
    ".ipynb": _as_notebook,
}


class CanvasGradebook(Worksheet):
    lms = "Canvas"

    def person(self, row: Row) -> Person:
        return replace(super().person(row), lms_id=row.number)


class Canvas(System):
    name = title = CanvasGradebook.lms
    file_names = (GRADES, FEEDBACK)

    def download(self, source: Source) -> Download | None:
        claims = [_claim(entry, source.lab) for entry in source.entries]
        found = list(filter(None, claims))
        if 2 * len(found) <= sum(e.is_work for e in source.entries) or not _is_plausible(found):
            return None
        download = Download.of(self, source.entries, claims)
        carriers = [c for c in found if c.serial and _suffix(c.entry.parts[0]) in _CARRIERS]
        carriers.sort(key=lambda claim: list(_CARRIERS).index(_suffix(claim.entry.parts[0])))
        download.attachments = {c.owner: (str(c.serial), c.entry.parts[0]) for c in carriers[::-1]}
        return download

    def person(self, owner: Owner, alone: bool) -> Person:
        if _is_anonymous(owner):
            return Person(number=owner.number)
        return Person(owner.name, lms_id=owner.number)

    def worksheet(self, path: Path, lines: Lines, zone: tzinfo) -> Worksheet | None:
        for start, (_, header) in enumerate(lines[:MAX_TITLE_ROWS]):
            at = positions(header)
            split = "lastname" in at and "section" in at
            if "id" in at and (split or "student" in at or "sisuserid" in at):
                names = [at[title] for title in ("student", "firstname", "lastname") if title in at]
                return CanvasGradebook(path, lines[start:], at["id"], names, at.get("section", 2))
        return None

    def send_back(self, results: Results) -> Iterator[Return]:
        origins = ((mark, results.roster.get(mark.student)) for mark in results.marks)
        ours = [(mark, o) for mark, o in origins if o and o.owner.lms == self.name]
        named = [(mark, o.owner) for mark, o in ours if not _is_anonymous(o.owner)]
        anonymous = [mark.student for mark, o in ours if _is_anonymous(o.owner)]
        results.summary.section(_ANONYMOUS, anonymous, failure=True, most=MAX_LISTED)
        sheet = results.sheet if isinstance(results.sheet, CanvasGradebook) else None
        if named or (sheet and not anonymous):
            table = _filled(sheet, results) if sheet else _new_table(named, results)
            use = f"for the gradebook's Import button; it fills {table[0][-1]!r}"
            yield Return(GRADES, use, table)

        ready = [(mark, origin) for mark, origin in ours if is_ready(mark)]
        lost = [mark.student for mark, origin in ready if not origin.attachment_name]
        results.summary.section(_NO_FEEDBACK, lost, most=MAX_LISTED)
        if len(lost) < len(ready):
            files = (_feedback(o, results.page(mark)) for mark, o in ready if o.attachment_name)
            yield Return(FEEDBACK, "for “Re-Upload Submissions”", entries=files)


def _claim(entry: Member, lab: str) -> Claim | None:
    match = _ENTRY.fullmatch(entry.parts[-1])
    if not match or len(entry.parts) > 2 or lab in (match["name"] or ""):
        return None
    if _DATE.match(match.string, match.start("number")):
        return None
    owner = Owner(Canvas.name, match["name"] or "", match["number"], bool(match["late"]))
    own = replace(entry, parts=(match["file"] or match["page"],))
    return Claim(owner, own, serial=int(match["attachment"] or 0))


def _is_plausible(claims: list[Claim]) -> bool:
    """Canvas gives an id to one person and an attachment to one id; other numbers are not so."""
    people = {(claim.owner.number, claim.owner.name) for claim in claims}
    attachments = {(str(claim.serial), claim.owner.number) for claim in claims if claim.serial}
    named = any(name or not number.isdigit() for number, name in people)  # not student numbers
    return named and all(len(dict(pairs)) == len(pairs) for pairs in (people, attachments))


def _is_anonymous(owner: Owner) -> bool:
    return not owner.number.isdigit()


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()


def _feedback(origin: Origin, page: bytes) -> tuple[str, bytes]:
    """Canvas reads the student, then a file of theirs to comment on, from the start of the name."""
    owner, suffix = origin.owner, _suffix(origin.attachment_name)
    name = "" if _is_anonymous(owner) else (re.sub(r"[\W\d_]", "", owner.name) or "student") + "_"
    return f"{name}{owner.number}_{origin.attachment}_feedback{suffix}", _CARRIERS[suffix](page)


def _filled(sheet: CanvasGradebook, results: Results) -> Table:
    """Who the students are, and last the lab's column. An excused student stays excused.

    Canvas takes a blank for "erase", so other assignments and rows with no grade are left out.
    """
    lab, header, maximum = results.lab, sheet.header, results.marks[0].maximum
    column = _column(sheet, lab)
    assignments = (
        at for at, cell in enumerate(header) if at == column or _ASSIGNMENT_ID.search(cell)
    )
    details = next(assignments, len(header))
    table = [[*header[:details], lab if column is None else header[column]]]
    possible = next((row for row in sheet.table if comparable(row[0]) == "pointspossible"), None)
    if possible:
        points = ("" if column is None else possible[column].strip()) or figure(maximum)
        maximum = maximum_in(points, f"{sheet.path.name}, Points Possible")
        table.append([*possible[:details], points])
    for row in sheet.rows:
        mark = results.by_row.get(row)
        if mark and mark.total is not None and row.cell(column).upper() != _EXCUSED:
            table.append([*map(as_text, row.cells[:details]), results.scaled(mark, maximum)])
    return table


def _new_table(named: list[tuple[Mark, Owner]], results: Results) -> Table:
    """With no gradebook to fill, the least that Canvas imports."""
    maximum = results.marks[0].maximum
    return [
        ["Student", "ID", "Section", results.lab],
        ["Points Possible", "", "", figure(maximum)],
        *(
            [as_text(mark.name), owner.number, "", results.scaled(mark, maximum)]
            for mark, owner in named
            if mark.total is not None
        ),
    ]


def _column(sheet: CanvasGradebook, lab: str) -> int | None:
    """The lab's name as a title, or else the only one that starts alike, if it has no marks."""
    titles = {at: _ASSIGNMENT_ID.sub("", cell) for at, cell in enumerate(sheet.header)}
    exact = [at for at, title in titles.items() if comparable(title) == comparable(lab)]
    words = re.findall(r"\d+|\D+", lab.partition("_")[0])
    start = re.compile(r"\W*".join(map(re.escape, words)) + r"(\b|_)", re.IGNORECASE)
    found = exact or [at for at, title in titles.items() if start.match(title)]
    found = [at for at in found if exact or titles[at] != sheet.header[at]]  # not a computed total
    marks = {row.cell(at).upper() for at in found for row in sheet.rows} - {"", _EXCUSED, _NOT_SET}
    if len(found) > 1 or (marks and not exact):
        choices = " or ".join(repr(sheet.header[at]) for at in found)
        raise InputError(
            f"{sheet.path}: is {lab} in {choices}? A guess could overwrite other marks. In that "
            f"file, call one column {lab}, keeping its (number), or add an empty one of that name."
        )
    return found[0] if found else None
