"""Keep the attempt that counts in submitted/, and every other in attempts/."""

import hashlib
import shutil
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from kmeans_course.course.atomic import write_files
from kmeans_course.course.folder import Course
from kmeans_course.course.reserved import COLLECT_ERROR, SECRET, STAND_IN, TIMESTAMP
from kmeans_course.gradebook.ledger import rename
from kmeans_course.gradebook.roster import Attempt, Origin, attempts_folder
from kmeans_course.gradebook.timestamps import read_timestamp, write_timestamp
from kmeans_course.lms import history
from kmeans_course.lms.archives import Parts
from kmeans_lib.files.notebooks import is_clutter

Files = dict[Parts, bytes]
_EMPTY_NOTEBOOK = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


def digest(files: Files) -> str:
    listing = sorted((parts, hashlib.sha256(content).digest()) for parts, content in files.items())
    return hashlib.sha256(ascii(listing).encode()).hexdigest()


class Shelf:
    """One student's attempts at a lab. Files are written once, so repairs to them survive."""

    def __init__(self, course: Course, lab: str, student: str, origin: Origin) -> None:
        self.origin = origin
        self.submitted = course.submitted(lab, student)
        self._attempts = attempts_folder(course, lab, student)
        self._incoming = course.root / "attempts" / ".incoming"
        self._take_stock()

    def add(self, files: Files, seen: Attempt, by_hand: bool) -> Attempt:
        """Shelve these files, put the right attempt in submitted/, and return theirs."""
        origin, here = self.origin, history.current(self.origin)
        is_new = not history.find(origin, seen.digest)
        if here and is_new and not here.broken and _files(self.submitted) == files:
            here.digest = seen.digest  # they differed only in clutter, or by a repair
        best = history.record(origin, seen, by_hand)
        attempt = history.find(origin, seen.digest) or seen
        if best is not here and (best is attempt or self._holds(best)):
            self._make_current(best, here, files)
        if attempt not in (best, here) and not self._holds(attempt):
            self._put_away(self._unpack(files, attempt), attempt)
        origin.digest = (history.current(origin) or best).digest
        return attempt

    def vouch(self, attempt: Attempt, files: Files, time: datetime | None, draft: bool) -> None:
        """Take the instructor's word that these are the student's latest files."""
        if attempt is not (here := history.current(self.origin)):
            self._make_current(attempt, here, files)
        history.vouch(self.origin, attempt, time, draft)
        self.origin.digest = attempt.digest

    def _make_current(self, attempt: Attempt, here: Attempt | None, files: Files) -> None:
        is_held = self._holds(attempt)
        source = self._attempts / attempt.folder if is_held else self._unpack(files, attempt)
        if here:
            self._put_away(self.submitted, here)
        _move(source, self.submitted)
        attempt.folder, attempt.passed = "", False

    def _holds(self, attempt: Attempt) -> bool:
        return bool(attempt.folder) and (self._attempts / attempt.folder).is_dir()

    def _unpack(self, files: Files, attempt: Attempt) -> Path:
        """Aside first, so that a kill never leaves half an attempt."""
        draft = self._incoming
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        write_files(draft, {"/".join(parts): content for parts, content in files.items()})
        if attempt.broken and not any(draft.glob("*.ipynb")):
            (draft / STAND_IN).write_bytes(_EMPTY_NOTEBOOK)
        if time := history.time_of(self.origin, attempt):
            write_timestamp(draft, time)
        return draft

    def _put_away(self, source: Path, attempt: Attempt) -> None:
        free = next(str(n) for n in count(1) if not (self._attempts / str(n)).exists())
        _move(source, self._attempts / free)
        attempt.folder = free

    def _take_stock(self) -> None:
        """Bring the roster in line with the folders, which are the ones to be believed."""
        origin = self.origin
        if origin.digest and not origin.attempts:
            serial = int(origin.attachment or 0)
            broken = (self.submitted / COLLECT_ERROR).exists()
            times = _times(origin.listed_time)
            origin.attempts = [Attempt(origin.digest, times, serial=serial, broken=broken)]
            origin.latest = origin.time
        listed = {attempt.folder for attempt in origin.attempts}
        for folder in sorted(self._attempts.glob("*/")):
            if folder.name not in listed:
                self._adopt_replaced(folder)
        here = history.current(origin)
        if here and not self.submitted.is_dir():
            origin.attempts.remove(here)
        elif not here and self.submitted.is_dir():
            self._adopt(self.submitted).folder = ""

    def _adopt_replaced(self, folder: Path) -> None:
        here, attempt = history.current(self.origin), self._adopt(folder)
        if attempt is here and digest(_files(self.submitted)) == attempt.digest:
            return  # a second copy
        attempt.passed, attempt.folder = True, folder.name
        if self.origin.time:  # a later one was written by hand
            attempt.times = [time for time in attempt.times if time <= self.origin.time]

    def _adopt(self, folder: Path) -> Attempt:
        found = digest(_files(folder))
        if not (attempt := history.find(self.origin, found)):
            broken = (folder / COLLECT_ERROR).exists()
            attempt = Attempt(found, _times(read_timestamp(folder)), broken=broken)
            self.origin.attempts.append(attempt)
        return attempt


def hand_over(course: Course, gradebook: Gradebook, lab: str, old: str, new: str) -> None:
    """Move a submission and its marks to the id that its owner turns out to have."""
    try:
        gradebook.find_submission(lab, old).student_id = new
        gradebook.db.flush()
    except MissingEntry:
        pass
    rename(gradebook, lab, old, new)
    for step in (course.submitted, course.autograded, partial(attempts_folder, course)):
        source, target = step(lab, old), step(lab, new)
        if source.is_dir() and not target.exists():
            _move(source, target)
            if not any(source.parent.iterdir()):
                source.parent.rmdir()
    shutil.rmtree(course.feedback(lab, old), ignore_errors=True)


def _times(time: datetime | None) -> list[str]:
    return [time.isoformat()] if time else []


def _files(folder: Path) -> Files:
    """The student's own."""
    paths = {path.relative_to(folder).parts: path for path in folder.rglob("*") if path.is_file()}
    return {
        parts: path.read_bytes()
        for parts, path in paths.items()
        if parts not in ((TIMESTAMP,), (SECRET,), (STAND_IN,)) and not is_clutter(parts)
    }


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
