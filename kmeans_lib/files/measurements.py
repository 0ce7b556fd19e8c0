"""Choose the measurements in a table, and say what was left out."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kmeans_lib.errors import InputError, suggestion
from kmeans_lib.files.sheets import GAP, Sheet, is_number

# What a column of whole numbers is, to judge by its name.
NAMED = {
    "an identifier": r"(?i:(.*[ _.])?id(entifier)?|id[ _.].*)|.*[a-z]I[Dd]",
    "counts the rows": r"(?i)unnamed: 0|index|row.?(names?)?|#|no\.?|nr\.?|obs",
    "a date": r"(?i)(.*[ _.])?(date|timestamp)",
    "a class": r"(?i)(.*[ _.])?(class|label|target|cluster|category|group|species|type)(es|s)?",
}
TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum):?")


class Table(NamedTuple):
    X: np.ndarray  # (n, d)
    names: list[str]  # of the d columns
    summary: str
    sheet: Sheet
    used: np.ndarray  # whether each row of the sheet is among the points
    middle: np.ndarray  # what standardising took from each column
    spread: np.ndarray  # and divided it by

    def in_units(self, centres: np.ndarray) -> np.ndarray:
        return centres * self.spread + self.middle

    def save(self, labels: np.ndarray, path: Path) -> None:
        """Write every row and column as CSV, and a cluster for each row that was used."""
        _, header, rows, numbers, _, separator = self.sheet
        cluster = dict(zip(np.flatnonzero(self.used), labels, strict=True))
        title = "new " * sum(name.endswith("cluster") for name in header) + "cluster"
        with open(path, "w", encoding="utf-8-sig", newline="") as file:
            out = csv.writer(file, delimiter=separator if separator in ";\t" else ",")
            out.writerow([*map(_inert, _names(self.sheet)), title])
            for at, (_, cells) in enumerate(rows):
                out.writerow([*([*map(_inert, cells)] or numbers[at]), cluster.get(at)])


def choose(sheet: Sheet, columns: Sequence[str | int] = (), standardise: bool = False) -> Table:
    """The columns asked for, or else those that are measurements, in the rows that have no gap."""
    width = len(names := _names(sheet))
    asked = [at for column in columns for at in _find(str(column), names)]
    reasons = {at: "not chosen" if asked else _flaw(sheet, at) for at in range(width)}
    used = [*dict.fromkeys(asked)] or [at for at in reasons if not reasons[at]]
    unused = _listed([f"{names[at]} ({reasons[at]})" for at in sorted(reasons.keys() - used)])
    if not used:
        raise InputError(f"{sheet.name}: no column is a measurement. Choose from: {unused}.")
    gaps = np.isnan(sheet.numbers[:, used])
    totals = [bool(TOTAL.fullmatch(next(filter(None, row.cells), ""))) for row in sheet.rows]
    notes = np.isnan(sheet.numbers).all(axis=1) | totals
    whole = ~(gaps.any(axis=1) | notes)
    for row, at in np.argwhere(gaps & ~notes[:, None]):
        if not GAP.fullmatch(sheet.rows[row].cells[used[at]]):
            raise InputError(f"{sheet.fault(row, used[at])} Mend it, or choose other columns.")
    if not whole.any():
        raise InputError(f"{sheet.name}: every row has a gap. Choose fewer columns.")
    X = sheet.numbers[np.ix_(whole, used)]
    middle, spread = np.zeros(len(used)), np.ones(len(used))
    if standardise:
        middle, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        X = (X - middle) / spread
    names, lines = [names[at] for at in used], np.array([row.line for row in sheet.rows])
    shown = _listed(names, 40 if sheet.header else 5)
    dropped = _listed([*map(str, lines[~whole])], 5)
    summary = [
        f"Used {len(used)} of {width} columns{', standardised' * standardise}: {shown}",
        unused and f"Left out: {unused}",
        f"Used {len(X)} of {len(lines)} rows" + (f", from line {lines[0]}" if lines[0] > 1 else ""),
        dropped and f"Left out for gaps or as totals: {len(lines) - len(X)} (line {dropped})",
    ]
    return Table(X, names, "\n".join(filter(None, summary)), sheet, whole, middle, spread)


def _names(sheet: Sheet) -> list[str]:
    header = sheet.header or [""] * sheet.numbers.shape[1]
    return [
        " ".join(title.strip("'").split()) or f"column {at}" for at, title in enumerate(header, 1)
    ]


def _inert(cell: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if re.match(r"[-+=@].", cell) and not is_number(cell) else cell


def _flaw(sheet: Sheet, column: int) -> str:
    """Why a column is no measurement, or nothing if it is one."""
    missing = np.isnan(sheet.numbers[:, column])
    values = sheet.numbers[~missing, column]
    cells = (sheet.rows[row].cells[column] for row in np.flatnonzero(missing))
    unread = [cell for cell in cells if not GAP.fullmatch(cell)]
    words = [cell for cell in unread if not is_number(cell)]  # not those with another decimal mark
    if len(words) > len(values) or len({*words}) > max(10, len(values) / 100):
        return "text"
    if column in sheet.classes:
        return "a class"
    if len(values) + len(unread) < len(missing) / 2:
        return "mostly gaps"
    if (values % 1).any() or sheet.numbers.shape[1] == 1:
        return ""
    if len(values) >= 10 and np.mean(np.diff(values) == 1) > 0.9:
        return "counts the rows"
    title = sheet.header[column] if sheet.header else "?"
    kinds = (kind for kind, names in NAMED.items() if re.fullmatch(names, title))
    return next(kinds, "" if title or column else "counts the rows")


def _find(column: str, names: list[str]) -> list[int]:
    """The places of a name, a number from 1, a range such as 2-5, or a list of them with commas."""
    lower = [name.lower() for name in names]
    if (column := column.strip()) in names or column.lower() in lower:
        return [names.index(column) if column in names else lower.index(column.lower())]
    if "," in column:
        return [at for part in column.split(",") if part for at in _find(part, names)]
    if span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", column):
        if 1 <= (low := int(span[1])) <= (high := int(span[2] or low)) <= len(names):
            return [*range(low - 1, high)]
        raise InputError(f"There is no column {column}: they are numbered 1 to {len(names)}.")
    raise InputError(f"There is no column {column!r}. {suggestion(column, lower)}")


def _listed(items: list[str], most: int = 40) -> str:
    return ", ".join(items if len(items) <= most else [*items[:3], "...", items[-1]])
