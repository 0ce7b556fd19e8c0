"""An LMS's class list, which is also where marks go back. Each system has its own kind."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kmeans_course.gradebook.names import comparable
from kmeans_course.gradebook.people import Person
from kmeans_course.gradebook.roster import Owner
from kmeans_course.lms.spreadsheets import Lines
from kmeans_lib.errors import InputError

EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
NUMBERED = re.compile(r"(\D*)(\d+)")
MAX_TITLE_ROWS = 10


@dataclass(eq=False)
class Row:
    """One student's row."""

    line: int
    cells: list[str]
    number: str
    name: str
    email: str

    def cell(self, column: int | None) -> str:
        return _cell(self.cells, column)


@dataclass(frozen=True)
class Status:
    """What a row says of a student's work."""

    changed: datetime | None = None  # when the files last changed
    draft: bool = False
    due: datetime | None = None  # their own deadline
    note: str = ""  # for staff, unless it is a plain hand-in
    unclear: str = ""  # why a time could not be read

    @property
    def handed_in(self) -> datetime | None:
        return None if self.draft else self.changed


class Worksheet:
    lms: str
    is_kept = False  # whether collect saves it for export, and for what it says of the work

    def __init__(self, path: Path, lines: Lines, number: int, names: list[int], end: int) -> None:
        """`lines` start at the header. The columns before `end` say who a student is."""
        self.path = path
        self.table = _rectangular(path, lines)  # the header and every row, to be handed back
        self.header = self.table[0]
        self.rows = self._students(lines[1:], number, names)
        self._others = sorted(set(range(end)) - {number, *names})
        self._by_number = {row.number: row for row in self.rows}
        self._by_name: dict[str, list[Row]] = defaultdict(list)
        self._by_detail: dict[str, list[Row]] = defaultdict(list)  # teams, emails, usernames...
        for row in self.rows:
            self._by_name[comparable(row.name)].append(row)
            for detail in set(map(comparable, self._details(row))):
                self._by_detail[detail].append(row)

    def where(self, row: Row) -> str:
        return f"{self.path.name}, line {row.line}"

    def status(self, row: Row) -> Status:
        return Status()

    def shows_handin(self, row: Row) -> bool:
        return False

    def is_older_than(self, other: "Worksheet") -> bool:
        return False

    def person(self, row: Row) -> Person:
        alone = bool(row.name) and len(self._by_name[comparable(row.name)]) == 1
        return Person(row.name, row.email, number=row.number, name_is_enough=alone)

    def find(self, owner: Owner) -> tuple[list[Row], str]:
        """The rows that an upload belongs to, and the team's name if it is a team's."""
        if owner.lms != self.lms:
            return self.known_as(owner.name, name=owner.name), ""
        row = self._by_number.get(owner.number)
        return [row] if row else [], ""

    def match(self, owners: Iterable[Owner]) -> dict[Owner, tuple[list[Row], str]]:
        """`find` for a whole download, which may show that this is the wrong worksheet."""
        return {owner: self.find(owner) for owner in owners}

    def known_as(self, *labels: str | None, name: str) -> list[Row]:
        """The row of work that came another way: by email, username or id, else by a lone name."""
        for label in filter(None, labels):
            near = self._by_detail.get(comparable(label), [])
            rows = [row for row in near if label.lower() in map(str.lower, self._details(row))]
            if len(rows) == 1:
                return rows
        rows = self._by_name.get(comparable(name), []) if comparable(name) else []
        return rows if len(rows) == 1 else []

    def _details(self, row: Row) -> list[str]:
        return [row.cell(at) for at in self._others if any(map(str.isalnum, row.cells[at]))]

    def _students(self, lines: Lines, number: int, names: list[int]) -> list[Row]:
        rows: dict[str, Row] = {}
        email = email_column([cells for _, cells in lines])
        for line, cells in lines:
            cells[number] = re.sub(r"\.0+$", "", cells[number])  # a column of ids became decimals
            identifier = _cell(cells, number)
            name = " ".join(word for at in names for word in cells[at].split())
            match = NUMBERED.fullmatch(identifier)
            if not match:
                if not (identifier and name):  # the points possible, a note or a total
                    continue
                raise InputError(f"{self.path}, line {line}: {identifier!r} has no student number.")
            if earlier := rows.get(match[2]):
                raise InputError(
                    f"{self.path}, line {line}: {identifier} is already on line {earlier.line}."
                )
            rows[match[2]] = Row(line, cells, match[2], name, _cell(cells, email).lower())
        if not rows:
            raise InputError(f"{self.path} lists no students.")
        uses = Counter(row.email for row in rows.values())
        for row in rows.values():
            if uses[row.email] > 1 or not EMAIL.fullmatch(row.email):  # it identifies nobody
                row.email = ""
        return list(rows.values())


def positions(header: list[str]) -> dict[str, int]:
    """The first column with each title, however that is cased, spaced or punctuated."""
    return {comparable(cell): at for at, cell in reversed(list(enumerate(header))) if cell}


def maximum_in(cell: str, where: str) -> float:
    try:
        if 0 < (maximum := float(cell.replace(",", "."))) < math.inf:
            return maximum
    except ValueError:
        pass
    raise InputError(f"{where}: the maximum grade {cell!r} is not a plain positive number.")


def email_column(rows: list[list[str]]) -> int | None:
    for at, column in enumerate(zip(*rows, strict=False)):
        filled = [cell.strip() for cell in column if cell.strip()]
        if 2 * sum(bool(EMAIL.fullmatch(cell)) for cell in filled) > len(filled):
            return at
    return None


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else cells[column].strip()


def _rectangular(path: Path, lines: Lines) -> list[list[str]]:
    """Spreadsheets drop or add empty cells at the end of a row; an LMS wants full rows."""
    width = max(at for at, cell in enumerate(lines[0][1]) if cell.strip()) + 1
    for line, cells in lines:
        if any(map(str.strip, cells[width:])):
            raise InputError(
                f"{path}, line {line}: this row has {len(cells)} cells and the header has {width}."
            )
        cells[:] = (cells + [""] * width)[:width]
    return [cells for _, cells in lines]
