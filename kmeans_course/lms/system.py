"""What `collect` and `export` need of an LMS. Each one is a module in `systems`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

from kmeans_course.course.summary import Summary
from kmeans_course.gradebook.people import Person
from kmeans_course.gradebook.roster import Owner, Roster
from kmeans_course.gradebook.totals import Mark, figure
from kmeans_course.lms.archives import Member
from kmeans_course.lms.spreadsheets import Lines, Table
from kmeans_course.lms.worksheet import Row, Worksheet


class System:
    name: str  # as rosters store it
    title: str  # as people read it
    by_hand = False  # the instructor chose these very files, so they need no time to replace others
    file_names: tuple[str, ...] = ()  # of all that it may have left in export/<lab>/

    def download(self, source: "Source") -> "Download | None":
        """The files by owner, or None if this is not one of its downloads."""
        raise NotImplementedError

    def person(self, owner: Owner, alone: bool) -> Person:
        """What a download says of its owner. `alone`: nobody else in it has that name."""
        raise NotImplementedError

    def may_be(self, owner: Owner, earlier: Owner) -> bool:
        """Whether two owners with one number can be the same."""
        return True

    def worksheet(self, path: Path, lines: Lines, zone: tzinfo) -> Worksheet | None:
        """Its class list, or None if these lines are not one."""
        return None

    def send_back(self, results: "Results") -> Iterable["Return"]:
        """The files to upload, beyond the plain CSV that every export has."""
        return ()


@dataclass(frozen=True)
class Source:
    """The folder or archive that the instructor names."""

    path: Path
    entries: list[Member]
    lab: str
    answer_files: tuple[str, ...]
    zone: tzinfo


@dataclass(frozen=True)
class Claim:
    """Whose one file of a download is."""

    owner: Owner
    entry: Member  # with its path inside the student's upload
    time: datetime | None = None
    serial: int = 0  # grows with each file that the LMS receives


@dataclass
class Upload:
    """What a student handed in at one time."""

    entries: list[Member] = field(default_factory=list)
    time: datetime | None = None
    serial: int = 0


@dataclass
class Download:
    system: System
    uploads: dict[Owner, list[Upload]]  # the oldest first
    strays: list[Member]
    attachments: dict[Owner, tuple[str, str]] = field(default_factory=dict)  # an id and a file name

    @classmethod
    def of(cls, system: System, entries: list[Member], claims: list[Claim | None]) -> "Download":
        found: dict[Owner, dict[datetime | None, Upload]] = defaultdict(dict)
        for claim in sorted(filter(None, claims), key=lambda claim: claim.time or datetime.min):
            upload = found[claim.owner].setdefault(claim.time, Upload(time=claim.time))
            upload.entries.append(claim.entry)
            upload.serial = max(upload.serial, claim.serial)
        uploads = {owner: _completed(list(theirs.values())) for owner, theirs in found.items()}
        return cls(system, uploads, [e for e, c in zip(entries, claims, strict=True) if not c])


def _completed(uploads: list[Upload]) -> list[Upload]:
    """An upload with no notebook or archive is a forgotten file: it adds to the one before."""
    for before, upload in zip(uploads, uploads[1:], strict=False):
        if not any(entry.is_work for entry in upload.entries):
            again = {entry.parts for entry in upload.entries}
            upload.entries += [entry for entry in before.entries if entry.parts not in again]
    return uploads


@dataclass
class Results:
    """A lab's marks, ready to go back."""

    lab: str
    marks: list[Mark]
    roster: Roster
    sheet: Worksheet | None
    by_row: dict[Row, Mark]
    page: Callable[[Mark], bytes]
    summary: Summary = field(default_factory=Summary)  # what a system has to tell the instructor

    @staticmethod
    def scaled(mark: Mark, maximum: float) -> str:
        """Never above the maximum, for an LMS may skip that. Blank until the total is final."""
        if mark.total is None:
            return ""
        return figure(maximum * min(1, mark.total / (mark.maximum or 1)))


@dataclass(frozen=True)
class Return:
    """A file to upload: a table, or a zip whose entries are made as they are written."""

    name: str
    use: str
    table: Table = field(default_factory=list)
    entries: Iterable[tuple[str, bytes]] = ()
