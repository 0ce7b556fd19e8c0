"""`kmeans-course collect`: from a download to submitted/<student>/<lab>/."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from kmeans_course.course.folder import Course
from kmeans_course.course.reserved import COLLECT_ERROR, TIMESTAMP
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.lateness import LatePolicy
from kmeans_course.gradebook.people import Register, is_for_one_lab
from kmeans_course.gradebook.roster import Attempt, Origin, Roster, read_roster, write_roster
from kmeans_course.gradebook.timestamps import read_timestamp, write_timestamp
from kmeans_course.gradebook.totals import MAX_LISTED
from kmeans_course.lms import archives, history, statuses, store
from kmeans_course.lms.intake import Handin, assign
from kmeans_course.lms.layout import arrange
from kmeans_course.lms.refusals import refuse_another_lab, refuse_course_files
from kmeans_course.lms.system import Download, Source
from kmeans_course.lms.systems import SYSTEMS, read_download
from kmeans_course.lms.worksheet import Status, Worksheet
from kmeans_course.pages.formgrader import align

NEW, CHANGED, UNCHANGED, ASIDE = "new", "changed", "unchanged", "older than the one kept"
IN_DOUBT = "set aside"
_REMEDY = "download the work and its worksheet again, and collect them with --fresh"

_BROKEN = "Could not be unpacked: put the files in their folder, then delete COLLECT_ERROR.*"
_UNCLEAR_TIME = "Time unclear: collect again with the worksheet as it was downloaded"
_MISSING = "Handed in according to the worksheet, but not in the download"
_HELD = "No mark until it is clear which work is the latest"
_NO_NOTEBOOK = "Handed in no notebook"
_NOT_PLAIN = "Not a plain hand-in; what is here is graded all the same"
_UNLISTED = "Not in the worksheet, or not told apart there"
_ONE_LAB = "Cannot be followed from lab to lab until a worksheet gives their emails"
_ASIDE = "Kept in attempts/, as the work that is here stays; `--fresh STUDENT` would put it back"
_NO_TIME = "Time of hand-in unknown, so no late penalty applies"
_OWN_TIME = f"Your own time stays; to take the worksheet's, delete {TIMESTAMP} and collect again"
_OWN_TIME_GONE = f"New work, so your own {TIMESTAMP} went to attempts/ with the old"
_EXTENDED = "Their own deadline is in the worksheet, and counts"
_STRAYS = "Left out, as nobody's submission"
_NOT_HERE = "Named after --fresh, but no student id in this download"
_FAILURES = (_NOT_HERE, _BROKEN, _UNCLEAR_TIME, _MISSING, _HELD)
_TIMES = (_NO_TIME, _OWN_TIME, _OWN_TIME_GONE, _EXTENDED)
_ORDER = (*_FAILURES, _NO_NOTEBOOK, _NOT_PLAIN, _UNLISTED, _ONE_LAB, _ASIDE, *_TIMES, _STRAYS)


def collect(
    course: Course,
    lab: str,
    archive: Path,
    worksheet: Path | None = None,
    fresh: Collection[str] | None = None,
) -> Summary:
    """`fresh` vouches that these are the latest files: of those it names, or of all in doubt."""
    master, zone = course.master(lab), LatePolicy.of(course).zone
    sheet = statuses.open_worksheet(course, worksheet) if worksheet else None
    refuse_course_files(course, archive)
    with course.locked(), archives.download(archive) as entries:
        entries = [entry for entry in entries if not entry.is_clutter]
        download = read_download(Source(archive, entries, lab, tuple(master.files), zone))
        refuse_another_lab(course, lab, archive, download)
        summary = _Collection(course, lab, download, sheet, fresh).run()
        align(course, lab)
    return summary


class _Collection:
    def __init__(
        self,
        course: Course,
        lab: str,
        download: Download,
        sheet: Worksheet | None,
        fresh: Collection[str] | None,
    ) -> None:
        self.course, self.lab, self.download, self.sheet = course, lab, download, sheet
        self.fresh = fresh
        self.newest = sheet if sheet and fresh is not None else statuses.newest(course, lab, sheet)
        self.policy = LatePolicy.of(course)
        self.roster: Roster = read_roster(course, lab)
        self.notes: dict[str, list[str]] = defaultdict(list)  # by heading

    def run(self) -> Summary:
        handins, changes = self._identify(), Counter[str]()
        try:
            for student, origin in self.roster.items():
                shelf = store.Shelf(self.course, self.lab, student, origin)
                history.rezone(origin, self.policy.zone)
                if student in handins:
                    changes[self._place(student, handins[student], shelf)] += 1
                else:
                    self._settle(student, shelf, None)
        finally:
            write_roster(self.course, self.lab, self.roster)
        if self.sheet and self.sheet is self.newest:
            statuses.save(self.course, self.lab, self.sheet)
        if self.sheet:
            self._compare(self.sheet, handins)
        self.notes[_NOT_HERE] = [name for name in self.fresh or () if name not in handins]
        return self._summary(changes)

    def _identify(self) -> dict[str, Handin]:
        """Settle everyone's id, and record it before any file is written."""
        course, lab, roster = self.course, self.lab, self.roster
        with course.gradebook() as gradebook:
            register = Register(course, gradebook, lab)
            handins = assign(self.download, self.sheet, register, roster)
            for student, handin in handins.items():
                old = handin.earlier
                if old and old not in handins and not course.submitted(lab, student).exists():
                    store.hand_over(course, gradebook, lab, old, student)
                    roster[student] = roster.pop(old)
                    if not course.submitted(lab, old).parent.exists():
                        register.forget(old)
                roster.setdefault(student, Origin(handin.owner))
            gradebook.db.commit()
        write_roster(course, lab, roster)
        return handins

    def _place(self, student: str, handin: Handin, shelf: store.Shelf) -> str:
        origin, folder = shelf.origin, shelf.submitted
        said = statuses.status(self.sheet, handin.rows)
        history.hear_of(origin, said.handed_in)
        before, kept = history.current(origin), read_timestamp(folder)
        for upload in handin.uploads:
            files = arrange(archives.Unpacked.of(upload.entries), self.lab)
            time = upload.time or said.changed
            seen = Attempt(store.digest(files), [time.isoformat()] if time else [])
            seen.certain, seen.draft = bool(upload.time), said.draft and not upload.time
            seen.serial, seen.broken = upload.serial, (COLLECT_ERROR,) in files
            theirs = shelf.add(files, seen, self.download.system.by_hand)
        if self.fresh is not None and (
            student in self.fresh if self.fresh else history.doubt(origin)
        ):
            shelf.vouch(theirs, files, time, said.draft)
        here = history.current(origin)
        if here is not before:
            if kept and origin.time and kept != origin.listed_time:
                self.notes[_OWN_TIME_GONE].append(student)
            (folder / TIMESTAMP).unlink(missing_ok=True)
            origin.time = ""
        self._address(origin, handin)
        self._settle(student, shelf, said if handin.rows else None)

        self._inspect(student, handin, origin, said)
        if here is not before:
            return CHANGED if before else NEW
        if theirs is not here and not origin.doubt:
            self.notes[_ASIDE].append(student)
        return UNCHANGED if theirs is here else IN_DOUBT if origin.doubt else ASIDE

    def _inspect(self, student: str, handin: Handin, origin: Origin, said: Status) -> None:
        folder = self.course.submitted(self.lab, student)
        if said.unclear:
            self.notes[_UNCLEAR_TIME].append(f"{student}: {said.unclear}")
        if (folder / COLLECT_ERROR).exists():
            cause = (folder / COLLECT_ERROR).read_text("utf-8", "replace").strip()
            self.notes[_BROKEN].append(f"{student}: {cause}")
        elif not any(archives.is_notebook(path.parts) for path in folder.iterdir()):
            names = sorted(path.name for path in folder.iterdir() if path.name != TIMESTAMP)
            self.notes[_NO_NOTEBOOK].append(f"{student}: {', '.join(names[:5])}")
        if not read_timestamp(folder):
            late = f": late, {origin.owner.lms} says" * origin.owner.late
            self.notes[_NO_TIME].append(student + late)
        is_person = handin.owner.name and not handin.members and len(handin.rows) < 2
        if is_person and is_for_one_lab(student, [self.lab]):
            self.notes[_ONE_LAB].append(student)

    def _address(self, origin: Origin, handin: Handin) -> None:
        """Where marks go back. An email, an anonymous download or an older one knows less."""
        if self.download.system.by_hand and not SYSTEMS[origin.owner.lms].by_hand:
            return
        is_latest = handin.uploads[-1].serial >= max(attempt.serial for attempt in origin.attempts)
        was_named = bool(origin.owner.name) and origin.owner.lms == handin.owner.lms
        if (bool(handin.owner.name), is_latest) >= (was_named, True):
            origin.owner, origin.members = handin.owner, handin.members
            attachment = self.download.attachments.get(handin.owner, ("", ""))
            origin.attachment, origin.attachment_name = attachment

    def _settle(self, student: str, shelf: store.Shelf, said: Status | None) -> None:
        """Take in what the worksheets say, and give the attempt that counts its time."""
        origin, folder = shelf.origin, shelf.submitted
        last = said if self.newest is self.sheet else None
        if self.newest and not last and (rows := self.newest.find(origin.owner)[0]):
            last = statuses.status(self.newest, rows)
        if last:
            statuses.note_down(origin, last)
            history.hear_of(origin, last.handed_in)
        if not (here := history.current(origin)):
            return
        origin.doubt = (doubt := history.doubt(origin)) and f"{doubt}; {_REMEDY}"
        kept, time = read_timestamp(folder), history.time_of(origin, here)
        if time and kept not in (None, time, origin.listed_time):
            self.notes[_OWN_TIME].append(f"{student}: {kept} UTC, not {time}")
            origin.time = time.isoformat()
        elif time and not (doubt and kept):
            origin.time = time.isoformat()
            if kept != time:
                write_timestamp(folder, time)
        self.notes[_HELD] += [f"{student}: {doubt}"] if doubt else []
        self.notes[_NOT_PLAIN] += [f"{student}: {origin.note}"] if origin.note else []
        due = self.policy.due_date(self.lab)
        if due and last and last.due and last.due > due:
            self.notes[_EXTENDED].append(f"{student}: {last.due} UTC")

    def _compare(self, sheet: Worksheet, handins: dict[str, Handin]) -> None:
        self.notes[_UNLISTED] = [student for student, handin in handins.items() if not handin.rows]
        if self.download.system.name == sheet.lms:
            here = {row for origin in self.roster.values() for row in sheet.find(origin.owner)[0]}
            missing = [row for row in sheet.rows if row not in here and sheet.shows_handin(row)]
            self.notes[_MISSING] = [f"{r.name or r.number} ({sheet.where(r)})" for r in missing]

    def _summary(self, changes: Counter[str]) -> Summary:
        notes, sheet = self.notes, self.sheet
        strays = [entry.parts for entry in self.download.strays]
        notes[_STRAYS] = ["/".join(p) for p in strays if not sheet or p[-1] != sheet.path.name]
        tally = ", ".join(f"{number:,} {change}" for change, number in changes.most_common())
        found = f"{counted(changes.total(), 'submission')} from {self.download.system.title}"
        summary = Summary([f"{self.lab}: {found} ({tally})."])
        if len(notes[_NO_TIME]) == changes.total() and not any(": " in n for n in notes[_NO_TIME]):
            del notes[_NO_TIME]
            summary.lines.append(
                "No time of hand-in is known, so no late penalty applies. "
                "A grading worksheet may give the times (--worksheet)."
            )
        for heading in _ORDER:
            most = MAX_LISTED if heading in (_ASIDE, _EXTENDED) else None
            summary.section(heading, notes[heading], failure=heading in _FAILURES, most=most)
            if heading == _HELD and notes[heading]:
                summary.lines.append(f"  To settle it, {_REMEDY}.")
        return summary
