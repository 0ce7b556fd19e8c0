"""Hold the catalogue of known answers against the checks of a lab."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kmeans_course.authoring import catalogue, generated_work
from kmeans_course.authoring.catalogue import KnownAnswer
from kmeans_course.course.master import Exercise, Master
from kmeans_course.course.settings import Grading
from kmeans_course.course.summary import Summary
from kmeans_course.grading.marker import Job, Marker
from kmeans_course.grading.record import Result
from kmeans_course.sandbox.backends import for_trusted_code
from kmeans_course.submission.work import rebuild

CLASS_LIMIT = "Only plain values leave a student's process, so use a class with c.through(...)."


@dataclass
class Audit:
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def own_job(root: Path, master: Master, seconds: float = Grading().seconds) -> Job:
    """A job for marking the course's own code, which is confined only where that is possible."""
    return Job(root.resolve(), master, seconds, Grading().memory_mb, for_trusted_code())


def misjudged_extremes(
    marker: Marker, master: Master, blank: generated_work.Files
) -> Iterator[str]:
    """The master's answers must earn every mark, and the blank release none."""
    whole, names = master.whole, [exercise.name for exercise in master.exercises]
    classes = [e.name for e in master.exercises if re.search(rf"(?m)^class {e.name}\b", e.source)]
    solved = marker.mark(rebuild(whole, generated_work.solved(whole)), names)
    for concern, result in solved.items():
        if not result.passed:
            limit = CLASS_LIMIT if concern.partition("-")[0] in classes else ""
            yield f"the master fails {concern}: {result.diagnosis} {result.detail} {limit}".strip()
    for concern, result in marker.mark(rebuild(whole, blank), names).items():
        if result.passed:
            yield f"the blank notebook passes {concern}"


def audit(root: Path, master: Master, names: Collection[str] = ()) -> Audit:
    found = Audit()
    with Marker(own_job(root, master, seconds=6)) as marker:
        if not names:
            found.problems += misjudged_extremes(
                marker, master, generated_work.submission(master, {})
            )
        for exercise in master.exercises:
            if not names or exercise.name in names:
                for entry in catalogue.entries(master, exercise.name):
                    _judge(entry, _mark(marker, master, entry), exercise, found)
    return found


def _mark(marker: Marker, master: Master, entry: KnownAnswer) -> dict[str, Result]:
    """Mark the entry's exercise and those that build on it. The rest cannot be affected."""
    work = rebuild(master, generated_work.solved(master, [entry]))
    users = [name for name in work.code.answers if entry.exercise in work.code.uses(name)]
    return marker.mark(work, only=[entry.exercise, *users])


def _judge(
    entry: KnownAnswer, results: dict[str, Result], exercise: Exercise, found: Audit
) -> None:
    title = f"{entry.exercise}, {'right' if entry.right else 'wrong'} answer {entry.name!r}"
    failed = {cell: result for cell, result in results.items() if not result.passed}
    own = {cell.id: failed[cell.id] for cell in exercise.concerns if cell.id in failed}
    told = "".join(f"\n  {cell}: {r.diagnosis}\n{r.detail}" for cell, r in own.items())
    found.counts["right" if entry.right else "wrong"] += 1
    if others := failed.keys() - own.keys():
        found.problems.append(f"{title} costs marks elsewhere: {', '.join(sorted(others))}")
    if held := [result.held for result in results.values() if result.held]:
        found.problems.append(f"{title} is held: {held[0]}")
    if entry.right and own:
        found.problems.append(f"{title} loses marks:{told}")
    elif entry.right:
        found.counts["accepted"] += 1
    elif not own:
        found.problems.append(f"{title} gets full marks")
    else:
        found.counts["caught"] += 1
        if entry.diagnosis and any(entry.diagnosis in r.diagnosis for r in own.values()):
            found.counts["named"] += 1
        elif entry.diagnosis:
            found.problems.append(f"{title} is not told {entry.diagnosis!r}:{told}")


def report(root: Path, master: Master, names: Collection[str] = ()) -> Summary:
    found = audit(root, master.whole, names)
    counts = "{caught} of {wrong} wrong answers caught, {named} named; {accepted} of {right} right"
    lines = [f"{problem}\n" for problem in found.problems]
    return Summary([*lines, f"{counts.format_map(found.counts)} answers accepted."], not lines)
