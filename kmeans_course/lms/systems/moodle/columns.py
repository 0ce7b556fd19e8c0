"""Find the columns of Moodle's grading worksheet, in any language."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from kmeans_course.gradebook.names import comparable
from kmeans_course.lms.spreadsheets import Lines
from kmeans_course.lms.times import CLOCK
from kmeans_course.lms.worksheet import MAX_TITLE_ROWS, NUMBERED, email_column, positions
from kmeans_lib.errors import InputError

_NUMBER = re.compile(r"\d+([.,]\d+)?")
_STATES = 4  # no submission, draft, submitted, reopened
_TITLES = {  # in English, German, French and Spanish
    "number": "Identifier|ID|Identifiant|Identificador",
    "full": "Full name|Vollständiger Name|Nom complet|Nombre completo",
    "first": "First name|Vorname|Prénom|Nombre",
    "last": "Last name|Surname|Nachname|Nom de famille|Nom|Apellidos",
    "status": "Status|Statut|Estado|Estatus",
    "due": "Due date|Fälligkeitsdatum|Date de remise|Date limite de remise|Fecha de entrega",
    "grade": "Grade|Bewertung|Note|Calificación",
    "maximum": "Maximum grade|Bestwertung|Note maximale|Calificación máxima",
    "time": "Last modified (submission)|Zuletzt geändert (Abgabe)|"
    "Dernière modification (travail remis)|Última modificación (entrega)",
    "comment": "Feedback comments|Feedback als Kommentar|Feedback par commentaires|"
    "Comentarios de retroalimentación",
}


@dataclass(frozen=True)
class Columns:
    number: int
    names: list[int]
    grade: int | None
    maximum: int | None
    time: int | None
    comment: int | None
    status: int | None = None
    due: int | None = None


def find_columns(path: Path, lines: Lines) -> tuple[Columns, Lines] | None:
    """With the lines from the header on."""
    rows = [cells for _, cells in lines]
    starts = range(min(len(lines), MAX_TITLE_ROWS))
    for at in starts:
        if columns := _by_title(rows[at]):
            return _with_status(columns, _padded(rows[at + 1 :], len(rows[at]))), lines[at:]
    for at in starts:
        body = _padded(rows[at + 1 :], len(rows[at]))
        if columns := _by_looks(body):
            if NUMBERED.fullmatch(rows[at][0]):
                raise InputError(f"{path}, line {lines[at][0]}: the header row is missing.")
            return _with_status(columns, body), lines[at:]
    return None


def _padded(rows: list[list[str]], width: int) -> list[list[str]]:
    return [[cell.strip() for cell in (cells + [""] * width)[:width]] for cells in rows]


def _by_title(header: list[str]) -> Columns | None:
    exact = positions(header)
    # `Grade (Lab 1)` is still the grade.
    position = positions([re.sub(r"\(.*\)\s*$", "", cell) for cell in header]) | exact
    at = {
        key: next((position[t] for t in map(comparable, titles.split("|")) if t in position), None)
        for key, titles in _TITLES.items()
    }
    names = [column for key in ("first", "last") if (column := at[key]) is not None]
    names = names if at["full"] is None else [at["full"]]
    others = [at[key] for key in ("grade", "maximum", "time", "comment", "status", "due")]
    if at["number"] is None or bool(names) + sum(column is not None for column in others[:3]) < 2:
        return None
    return Columns(at["number"], names, *others)


def _by_looks(rows: list[list[str]]) -> Columns | None:
    """Moodle keeps its columns in one order, and each has a typical look."""
    columns = [set(column) for column in zip(*rows, strict=True)]

    def where(looks_right: Callable[[str], object], start: int) -> list[int]:
        return [at for at in range(start, len(columns)) if all(map(looks_right, columns[at]))]

    if 0 not in where(NUMBERED.fullmatch, 0):
        return None
    grades = where(lambda cell: not cell or _NUMBER.fullmatch(cell), 2)
    maxima = [at for at in where(_NUMBER.fullmatch, 3) if at - 1 in grades and len(columns[at]) < 2]
    for maximum in maxima:
        # The first time is the submission's, the second the grade's.
        times = where(lambda cell: cell == "-" or CLOCK.search(cell), maximum + 1)
        if times:
            has_email = (email_column(rows) or maximum) < maximum
            has_names = maximum > 3 and (has_email or len(columns[1]) > 0.8 * len(rows))
            time = times[0] if len(times) > 1 else None
            return Columns(0, [1] * has_names, maximum - 1, maximum, time, times[-1] + 1)
    return None


def _with_status(known: Columns, rows: list[list[str]]) -> Columns:
    """Status follows who a student is. With overrides, three dates follow it: from, due, until."""
    rows = [cells for cells in rows if NUMBERED.fullmatch(cells[known.number])]
    start = 1 + max(known.number, *known.names, email_column(rows) or 0)
    between = {at: {cells[at] for cells in rows} for at in range(start, known.grade or 0)}

    def is_status(at: int) -> bool:
        states = {comparable(cell.split(" - ")[0]) for cell in between[at]}
        return len(states) <= _STATES and all(state and state.isalpha() for state in states)

    def is_dates(at: int) -> bool:
        filled = between[at] - {"", "-"}
        return bool(filled) and all(re.search(r"\d{4}", c) and CLOCK.search(c) for c in filled)

    status = known.status
    if status is None and (status := next(filter(is_status, between), None)) is None:
        return known
    dates = [at for at in between if at > status and is_dates(at)]
    alone = dates[0] if len(dates) == 1 and known.comment is not None else None
    due = status + 2 if status + 2 in dates else alone
    return replace(known, status=status, due=due if known.due is None else known.due)
