"""`kmeans-course report`: one page that tells staff how a lab went and what is left to do."""

import statistics
from collections import Counter
from dataclasses import dataclass, field, replace

from kmeans_course.course.folder import Course
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.lateness import unknown_extensions
from kmeans_course.gradebook.people import absent, class_list
from kmeans_course.gradebook.roster import Roster, read_roster
from kmeans_course.gradebook.totals import AWAITS_MARKER, Mark, read_marks, require_submissions
from kmeans_course.pages.render import TEMPLATES, Part, parts, title
from kmeans_course.pages.similarity import compare

BINS = 10
MAX_MISTAKES = 20
MAX_PAIRS = 30
STRUGGLING = 0.4  # of the automatic marks


@dataclass(frozen=True)
class Spread:
    """The marks that a class got for something."""

    scores: list[float]
    maximum: float

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def bins(self) -> list[int]:
        tenths = (int(round(BINS * score / (self.maximum or 1), 6)) for score in self.scores)
        counts = Counter(min(BINS - 1, max(0, tenth)) for tenth in tenths)
        return [counts[at] for at in range(BINS)]

    @property
    def full_some_none(self) -> tuple[int, int, int]:
        full = sum(score >= self.maximum - 1e-9 for score in self.scores)
        some = sum(0 < score < self.maximum - 1e-9 for score in self.scores)
        return full, some, len(self.scores) - full - some


@dataclass
class Mistake:
    words: str
    parts: dict[str, Part] = field(default_factory=dict)
    students: set[str] = field(default_factory=set)


def write_report(course: Course, lab: str) -> Summary:
    master = course.master(lab)
    require_submissions(lab, course.students(lab))
    marks = read_marks(course, lab)
    graded = [mark for mark in marks if mark.is_graded]
    checks = master.automatic_points
    automatic = {mark.student: replace(mark, maxima=checks).earned for mark in graded}
    lab_parts = parts(master)
    mistakes = _mistakes(lab_parts, graded)
    similar = compare(master, {mark.student: mark.record.answers for mark in graded})
    roster, people = read_roster(course, lab), class_list(course)
    concerns = _concerns(marks, roster)
    members = {member for origin in roster.values() for member in origin.members}
    missing = absent(course, people, members | {mark.student for mark in marks})
    page = TEMPLATES.get_template("report.html").render(
        title=title(master),
        lab=lab,
        marks={mark.student: mark for mark in marks},
        names={s: name or s for s, (name, _) in people.items()},
        absent=missing,
        graded=len(graded),
        automatic=automatic,
        automatic_spread=Spread(list(automatic.values()), sum(checks.values())),
        totals=Spread([mark.total for mark in graded if mark.total is not None], marks[0].maximum),
        parts={part.name: part for part in lab_parts},
        spreads=[(part, _spread(part, graded)) for part in lab_parts if graded],
        mistakes=mistakes,
        common=MAX_MISTAKES,
        concerns=concerns,
        struggling=[s for s, got in automatic.items() if got < STRUGGLING * sum(checks.values())],
        threshold=STRUGGLING,
        extensions=unknown_extensions(course, lab),
        waiting=_waiting(lab_parts, graded),
        unfinished=sum(mark.status == AWAITS_MARKER for mark in marks),
        pairs=similar.pairs,
        copies=similar.copies,
        shown=MAX_PAIRS,
    )
    path = course.root / "reports" / f"{lab}.html"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(page.encode(errors="replace"))
    return Summary(
        [
            f"{lab}: wrote {path.relative_to(course.root)}: {counted(len(mistakes), 'mistake')} "
            f"named, {counted(len(concerns), 'submission')} to look at, "
            f"{counted(len(similar.pairs), 'similar pair')}, "
            f"{len(similar.copies):,} close to the master."
        ]
    )


def _spread(part: Part, marks: list[Mark]) -> Spread:
    scores = [score for mark in marks if (score := part.score(mark)) is not None]
    return Spread(scores, part.maximum(marks[0]))


def _mistakes(lab_parts: list[Part], marks: list[Mark]) -> list[Mistake]:
    """The most common first. One slip can fail several checks, so an answer counts by its first."""
    found: dict[str, Mistake] = {}
    for part in lab_parts:
        concerns = [concern.id for cell in part.checks for concern in cell.concerns]
        for mark in marks:
            results = filter(None, map(mark.record.results.get, concerns))
            if told := next((result.mistake for result in results if result.mistake), ""):
                words = "".join(told.rpartition("?")[:2]) or told  # the rest is about one check
                mistake = found.setdefault(words, Mistake(words))
                mistake.parts[part.name] = part
                mistake.students.add(mark.student)
    return sorted(found.values(), key=lambda mistake: -len(mistake.students))


def _concerns(marks: list[Mark], roster: Roster) -> dict[str, list[str]]:
    """What staff should look at, by student; those with no mark first."""
    found = {}
    for mark in sorted(marks, key=lambda mark: mark.is_graded):
        notes = list(mark.flags) if mark.is_graded else [mark.reason]
        notes += ["The time of hand-in is unknown."] if mark.lateness.is_unknown else []
        if (origin := roster.get(mark.student)) and origin.note:
            notes.append(f"{origin.note}.")
        if notes:
            found[mark.student] = notes
    return found


def _waiting(lab_parts: list[Part], marks: list[Mark]) -> list[tuple[Part, list[str]]]:
    queues = [(part, [m.student for m in marks if part.score(m) is None]) for part in lab_parts]
    return [(part, students) for part, students in queues if students]
