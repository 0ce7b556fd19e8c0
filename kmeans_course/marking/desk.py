"""One lab's marking, as the served page sees it. Each public method answers one request."""

import json
import time
from pathlib import Path
from urllib.parse import urlencode

from nbgrader.api import Gradebook
from sqlalchemy import select

from kmeans_course.course.digest import digest
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.ledger import register
from kmeans_course.gradebook.sheets import Sheet, read_sheets
from kmeans_course.gradebook.tables import CLAIMS, HAND_MARKS
from kmeans_course.gradebook.tasks import NOTES, Task, read_tasks
from kmeans_course.marking import cards, rubrics
from kmeans_course.marking.anonymity import Names
from kmeans_course.marking.cards import Json
from kmeans_course.marking.entries import Entry, alias, enter, read_aliased, read_class
from kmeans_course.marking.views import Reader, described
from kmeans_course.pages.render import title
from kmeans_lib.errors import InputError

AHEAD = 5  # answers that are kept for a marker, so that the next one shows without asking
CLAIM_SECONDS = 60


class Desk:
    def __init__(self, course: Course, lab: str) -> None:
        self._course, self._lab = course, lab
        self._files: list[tuple[Path, int]] = []
        self._master = course.master(lab)
        self.gradebook: Gradebook = course.gradebook()

    def refresh(self) -> None:
        """Follow the master and the settings, which may be edited at any time."""
        paths = [self._course.root / CONFIG_FILE, *sorted(self._master.folder.glob("*.*"))]
        files = [(path, path.stat().st_mtime_ns) for path in paths]
        if files != self._files:
            self._master = Course.open(self._course.root).master(self._lab)
            register(self.gradebook, self._master)
            self._tasks = read_tasks(self.gradebook, self._master)
            self._described = described(self._master, [*self._tasks.values(), NOTES])
            self._version = digest([self._described])
            self._names = Names(self.gradebook)
            self._files = files

    def overview(self) -> Json:
        sheets, names = self._class(), self._fresh_names()
        current = sum(not sheet.slot(NOTES).stale for sheet in sheets)
        return self._about() | {
            **cards.overview(self._tasks.values(), sheets),
            "students": {names.of(sheet.record.student): alias(sheet) for sheet in sheets},
            "stale": len(self._course.students(self._lab)) - current,
        }

    def question(self, name: str) -> Json:
        task, sheets = self._task(name), self._class([name])
        return self._about() | {"cards": cards.across_class(task, sheets, self._fresh_names())}

    def decisions(self, name: str = "") -> Json:
        sheets, names = self._class(), self._fresh_names()
        return self._about() | {"cards": cards.decisions(self._tasks.values(), sheets, names)}

    def student(self, name: str) -> Json:
        sheet, names = self._sheet(name), self._fresh_names()
        found = cards.whole_work(self._tasks.values(), sheet, names)
        return self._about() | {"cards": found, "student": names.of(sheet.record.student)}

    def answers(self, keys: list[str]) -> Json:
        return {key: self._reader().answer(*found) for key, found in self._find(keys).items()}

    def work(self, keys: list[str]) -> Json:
        return {key: self._reader().work(*found) for key, found in self._find(keys).items()}

    def file(self, student: str, number: int) -> Path | None:
        record = self._sheet(student).record
        return next((self._reader().file(record, e) for e in record.exhibits[number:][:1]), None)

    def sync(
        self, entries: list[Json], page: str, marker: str, wanted: list[str], since: float
    ) -> Json:
        """Save a page's entries, keep it the first free cards that it wants, and tell it what
        others have done."""
        now = time.time()
        typed = [Entry.of(entry) for entry in entries]
        if typed:
            enter(self.gradebook, self._master, self._tasks, typed)
        taken = self._claim(page, marker, wanted)
        keys = [key for key in wanted if key not in taken][:AHEAD]
        keys += [cards.key(entry.cell, name) for entry in typed for name in entry.students[:1]]
        states = {key: cards.state(*found) for key, found in self._find(keys).items()}
        news = self._saved_since(since, {key.rpartition("/")[0] for key in wanted})
        return {"states": news | states, "taken": taken, "now": now, "version": self._version}

    def rubric(self, cell: str, rows: list[Json], items: list[Json]) -> Json:
        """`items` are those that the marker began from."""
        task = self._task(cell)
        if items != self._described[cell]["items"]:
            raise InputError("Someone has just changed this rubric. Cancel, and start from theirs.")
        rubrics.rewrite(self.gradebook, self._master, task, rows)
        self._files = []
        return {}

    def _about(self) -> Json:
        return {
            "title": title(self._master),
            "tasks": list(self._described.items()),
            "version": self._version,
            "now": time.time() - 5,
        }

    def _class(self, cells: list[str] | None = None) -> list[Sheet]:
        return read_class(self._course, self.gradebook, self._master, cells)

    def _fresh_names(self) -> Names:
        self._names = Names(self.gradebook)
        return self._names

    def _reader(self) -> Reader:
        def link(sheet: Sheet, path: Path, number: int) -> str:
            return f"{self._lab}/file?" + urlencode({"student": alias(sheet), "number": number})

        return Reader(self._course, self._master, self._names, link)

    def _task(self, cell: str) -> Task:
        if cell not in self._tasks:
            raise InputError(f"{self._lab} has no cell called {cell!r}.")
        return self._tasks[cell]

    def _sheet(self, student: str) -> Sheet:
        if sheet := read_aliased(self.gradebook, self._master, {student}).get(student):
            return sheet
        raise InputError(f"{self._lab} has no such submission.")

    def _find(self, keys: list[str]) -> dict[str, tuple[Task, Sheet]]:
        pairs = {key: key.rpartition("/")[::2] for key in keys}
        students, cells = ({pair[n] for pair in pairs.values()} for n in (1, 0))
        sheets = read_aliased(self.gradebook, self._master, students, cells) if keys else {}
        tasks = self._tasks | {NOTES.cell: NOTES}
        return {
            key: (tasks[cell], sheets[student])
            for key, (cell, student) in pairs.items()
            if cell in tasks and student in sheets
        }

    def _saved_since(self, since: float, cells: set[str]) -> Json:
        cells &= self._tasks.keys()
        recent = select(HAND_MARKS.c.student).filter_by(lab=self._lab).distinct()
        recent = recent.where(HAND_MARKS.c.saved >= since, HAND_MARKS.c.cell.in_(cells))
        students = self.gradebook.db.scalars(recent).all()
        sheets = read_sheets(self.gradebook, self._master, students, cells) if students else {}
        return {
            cards.key(cell, alias(sheet)): cards.state(self._tasks[cell], sheet)
            for sheet in sheets.values()
            for cell in cells
        }

    def _claim(self, page: str, marker: str, wanted: list[str]) -> dict[str, str]:
        """The cards that other pages hold, with their markers. Claims are in the gradebook, since
        under JupyterHub each marker has a server of their own."""
        run, now = self.gradebook.db.execute, time.time()
        tables.lock(self.gradebook, self._lab)
        ours = CLAIMS.delete().filter_by(lab=self._lab)
        run(ours.where((CLAIMS.c.page == page[:128]) | (CLAIMS.c.until < now)))
        others = run(CLAIMS.select().filter_by(lab=self._lab))
        taken = {key: row.marker for row in others for key in json.loads(row.cards)}
        held = json.dumps([key for key in wanted if key not in taken][:AHEAD])
        claim = {"page": page[:128], "marker": marker, "cards": held, "until": now + CLAIM_SECONDS}
        run(CLAIMS.insert().values(lab=self._lab, **claim))
        self.gradebook.db.commit()
        return taken
