"""Which of a student's attempts counts, whatever the order in which they were collected.

A download's own times and serial numbers belong to its files. A worksheet's times may not, since
the two can be from different days: so an attempt keeps every time that it was ever given with.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from kmeans_course.gradebook.roster import Attempt, Origin
from kmeans_course.gradebook.timestamps import to_utc

NEWER = "the worksheet shows a newer hand-in than the files that were collected"
RIVALS = "two versions were collected, and nothing shows which is the later"
Rank = tuple[bool, int, str, bool, bool]


def current(origin: Origin) -> Attempt | None:
    """The attempt in submitted/."""
    return next((attempt for attempt in origin.attempts if not attempt.folder), None)


def find(origin: Origin, digest: str) -> Attempt | None:
    return next((attempt for attempt in origin.attempts if attempt.digest == digest), None)


def record(origin: Origin, seen: Attempt, by_hand: bool = False) -> Attempt:
    """Add what a collection shows of some files, and return the attempt that should count.

    `by_hand`: the instructor chose these very files.
    """
    here, known = current(origin), find(origin, seen.digest)
    if known:
        _merge(known, seen)
    else:
        origin.attempts.append(seen)
    ranks = _ranks(origin)
    # Of equals, the one that is here stays.
    best = max(ranks, key=lambda attempt: (ranks[attempt], attempt is here), default=None)
    if here is None:
        return known or seen
    if known or (best and seen in ranks and ranks[seen] < ranks[best]):
        return best if best and here in ranks else here
    if by_hand or (seen not in ranks and (here not in ranks or here.broken)):
        return _overrule(origin, seen)
    if here not in ranks:
        here.passed = True
        return seen
    return best or here


def hear_of(origin: Origin, handed_in: datetime | None) -> None:
    """A worksheet shows a hand-in, whose files may not have been collected."""
    origin.latest = max(origin.latest, handed_in.isoformat() if handed_in else "")


def vouch(origin: Origin, attempt: Attempt, time: datetime | None, draft: bool) -> None:
    """Make an attempt the last, whatever has been or will be seen of earlier times."""
    attempt.times, attempt.certain = [time.isoformat()] if time else [], bool(time)
    attempt.serial = max(other.serial for other in origin.attempts)
    attempt.draft = draft and all(other.draft for other in origin.attempts)
    origin.latest = max(attempt.times, default="")
    for other in origin.attempts:
        if other is not attempt and time:
            other.times = [each for each in other.times if each <= origin.latest]
            other.certain = False
    _overrule(origin, attempt)


def time_of(origin: Origin, attempt: Attempt) -> datetime | None:
    time = min(_possible_times(origin)[attempt], default="")
    return datetime.fromisoformat(time) if time else None


def doubt(origin: Origin) -> str:
    """Why the attempt in submitted/ may not be the student's latest."""
    here, ranks = current(origin), _ranks(origin)
    starts = [min(times) for times in _possible_times(origin).values() if times]
    if starts and origin.latest > max(starts):
        return NEWER
    for other in origin.attempts:
        is_before = here in ranks and other in ranks and ranks[other] < ranks[here]
        if here and other is not here and not (other.passed or is_before):
            return RIVALS
    return ""


def rezone(origin: Origin, zone: ZoneInfo) -> None:
    """Read the LMS's times again if the course's time zone has been corrected."""

    def moved(time: str) -> str:
        written = datetime.fromisoformat(time).replace(tzinfo=UTC).astimezone(ZoneInfo(origin.zone))
        return to_utc(written.replace(tzinfo=None), zone).isoformat()

    if origin.zone not in ("", zone.key):
        origin.latest = origin.latest and moved(origin.latest)
        for attempt in origin.attempts:
            attempt.times = list(map(moved, attempt.times))
    origin.zone = zone.key


def _merge(known: Attempt, seen: Attempt) -> None:
    """A certain time outweighs a worksheet's, and a hand-in's outweighs a draft's."""
    known.serial = max(known.serial, seen.serial)
    ours, theirs = ((bool(a.times), not a.draft, a.certain) for a in (known, seen))
    if theirs > ours:
        known.times, known.draft, known.certain = seen.times, seen.draft, seen.certain
    elif theirs == ours:
        times = sorted({*known.times, *seen.times})
        known.times = times[-1:] if known.certain else times


def _overrule(origin: Origin, winner: Attempt) -> Attempt:
    for attempt in origin.attempts:
        attempt.passed = attempt is not winner
    return winner


def _ranks(origin: Origin) -> dict[Attempt, Rank]:
    """Of those whose place is shown at all. A draft never replaces what was handed in."""
    return {
        a: (not a.draft, a.serial, min(times, default=""), a.certain, not a.broken)
        for a, times in _possible_times(origin).items()
        if times or a.serial
    }


def _possible_times(origin: Origin) -> dict[Attempt, set[str]]:
    """A hand-in has one time, so the only time of one attempt is not that of another."""
    times = {attempt: set(attempt.times) for attempt in origin.attempts}
    for _ in origin.attempts:
        taken = {time for each in times.values() if len(each) == 1 for time in each}
        times = {attempt: each - taken or each for attempt, each in times.items()}
    return times
