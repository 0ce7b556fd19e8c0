"""Moodle's offline grading worksheet: who is in which team, and where each one's work stands."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path

from kmeans_course.gradebook.names import comparable, share_a_word
from kmeans_course.gradebook.roster import Owner
from kmeans_course.lms.spreadsheets import Lines
from kmeans_course.lms.systems.moodle.columns import Columns
from kmeans_course.lms.times import TimeColumn
from kmeans_course.lms.worksheet import Row, Status, Worksheet
from kmeans_lib.errors import InputError

# A status reads `Submitted for grading - 2 hours late - Extension granted until: <date>`.
_DRAFT = re.compile(r"[(（]|^draft", re.IGNORECASE)  # languages keep the `(not submitted)`
_REOPENED = re.compile(r"reopen|geöffnet|r[é]?ouvert|re-?abi?ert|riapert|heropend|öppnad", re.I)
_SUBMITTED = re.compile(r"^(submitted|zur bewertung abgegeben|remis|enviado para)", re.IGNORECASE)
_EXTENSION = re.compile(r" - (?:(?! - )[^:：\d])*(?:[:：] ?|(?= \d\d?\D.*\d{4}.*\d:\d\d))(.+)")


class GradingWorksheet(Worksheet):
    lms = "Moodle"
    is_kept = True

    def __init__(self, path: Path, lines: Lines, columns: Columns, zone: tzinfo) -> None:
        super().__init__(path, lines, columns.number, columns.names, columns.grade or 2)
        self.columns = columns
        cells = (row.cell(at) for row in self.rows for at in (columns.time, columns.due))
        self._times = TimeColumn(cells, zone)

    def status(self, row: Row) -> Status:
        """Reopening an attempt stamps a time too, which says nothing of any files."""
        state, problems = self._state(row), []

        def read(cell: str) -> datetime | None:
            try:
                return self._times.read(cell)
            except InputError as error:
                problems.append(f"{self.where(row)}: {error}")
                return None

        extension = _EXTENSION.search(row.cell(self.columns.status))
        dates = [read(row.cell(self.columns.due)), read(extension[1] if extension else "")]
        draft = bool(_DRAFT.search(state))
        plain = self.shows_handin(row) or not self._has_time(row)
        changed = read(row.cell(self.columns.time)) if plain or draft else None
        due = max(filter(None, dates), default=None)
        note = "" if plain and not draft else f"Moodle says “{state}”"
        return Status(changed, draft, due, note, next(iter(problems), ""))

    def shows_handin(self, row: Row) -> bool:
        return self._has_time(row) and self._state(row).startswith(self._submitted)

    def is_older_than(self, other: Worksheet) -> bool:
        """Whether the other shows a later change for anyone who is in both."""
        if not isinstance(other, GradingWorksheet):
            return False
        both = ((row, other._by_number.get(row.number)) for row in self.rows)
        return any(theirs and self._stamp(ours) < other._stamp(theirs) for ours, theirs in both)

    def find(self, owner: Owner) -> tuple[list[Row], str]:
        rows, name = super().find(owner)[0], comparable(owner.name)
        if owner.lms != self.lms or not name or (rows and comparable(rows[0].name) == name):
            return rows, ""
        if name in self._by_detail:  # a newer team download, in which the number is the group's
            return self._team(owner.name), owner.name
        if not rows:
            return [], ""
        (row,) = rows
        for team in self._details(row):  # an older one has each member as Team-Name_number
            if owner.name.startswith(f"{team}-") or name == comparable(f"{team}-{row.name}"):
                return self._team(team), team
        anonymous = name + row.number == comparable(row.cell(self.columns.number))
        agrees = anonymous or not row.name or share_a_word(owner.name, row.name)
        return rows if agrees else [], ""

    def match(self, owners: Iterable[Owner]) -> dict[Owner, tuple[list[Row], str]]:
        found = super().match(owners)
        teams = Counter(owner.name for owner in found)
        for owner, (_, team) in found.items():
            if team == owner.name != "" and teams[team] > 1:  # two teams of one name
                found[owner] = [], ""
        numbered = [rows for owner, (rows, _) in found.items() if owner.lms == self.lms]
        if numbered and not any(numbered):
            raise InputError(
                f"{self.path} lists nobody from this lab's download. Moodle numbers the students "
                "afresh for each assignment: is it another assignment's worksheet?"
            )
        return found

    @cached_property
    def _submitted(self) -> tuple[str, ...]:
        """How a hand-in's status starts. In an unknown language, as most do, or the earliest."""
        by_state = defaultdict(list)
        for row in filter(self._has_time, self.rows):
            by_state[self._state(row)].append(row)
        states = [s for s in by_state if not (_DRAFT.search(s) or _REOPENED.search(s))]
        if known := [state for state in states if _SUBMITTED.search(state)]:
            return tuple(known)
        states.sort(
            key=lambda state: (-len(by_state[state]), min(map(self._stamp, by_state[state])))
        )
        return tuple(states[:1])

    def _state(self, row: Row) -> str:
        return row.cell(self.columns.status).split(" - ")[0].strip(" -")

    def _has_time(self, row: Row) -> bool:
        return any(map(str.isdigit, row.cell(self.columns.time)))

    def _stamp(self, row: Row) -> datetime:
        with suppress(InputError):
            return self._times.read(row.cell(self.columns.time)) or datetime.min
        return datetime.min

    def _team(self, name: str) -> list[Row]:
        """Its column follows those of usernames and the like. `Team 1.1` is not `Team 11`."""
        key, spellings = comparable(name), defaultdict(list)
        rows = self._by_detail[key]
        column = max(at for r in rows for at in self._others if comparable(r.cell(at)) == key)
        for row in rows:
            if comparable(row.cell(column)) == key:
                spellings[row.cell(column).replace("_", " ")].append(row)
        return spellings.popitem()[1] if len(spellings) == 1 else spellings[name]
