"""Try one answer in each fair way, until it passes or no other way could differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kmeans_course.course.master import Concern, Exercise
from kmeans_course.grading.cases import Cases
from kmeans_course.grading.rerun import Fault, Rerun, Way
from kmeans_lib.checks import Verdict
from kmeans_lib.checks.observe import OUT_OF_TIME, Observation

FIRST_SHARE, LATER_SHARE = 3 / 4, 3 / 16  # of a concern's time: before and after it has hung
UNDEFINED = "Running your cells does not define this function."


@dataclass(frozen=True)
class Attempt:
    """How one concern went, in one way."""

    verdict: Verdict
    way: Way
    replaced: tuple[str, ...]
    errors: tuple[Observation, ...]  # what the answer raised
    lacks: str  # what the sandbox could not give it
    defined: bool

    @property
    def passed(self) -> bool:
        return self.verdict.state == "passed"


class Trial:
    def __init__(
        self, exercise: Exercise, cases: Cases, rerun: Rerun, seconds: float, visible_only: bool
    ) -> None:
        self.best: dict[Concern, Attempt] = {}
        self.faults: list[Fault] = []  # in the kernel's readings, or else in the lifted one
        self.unfinished = False  # the notebook's cells were too slow to try every way
        self._name, self._concerns = exercise.name, exercise.concerns
        self._cases, self._rerun = cases, rerun
        self._readings = rerun.work.code.readings
        self._seconds = seconds / len(exercise.concerns)
        self._visible_only = visible_only
        self._hung: set[Concern] = set()
        self._faults: dict[bool, list[Fault]] = {}  # by whether the way was lifted
        self._cut_short = False
        self._wrong: tuple[str, ...] = ()  # the earlier functions that it uses and that failed

    @property
    def failed(self) -> list[Concern]:
        return [c for c in self._concerns if c not in self.best or not self.best[c].passed]

    def run(self, earlier: Mapping[str, bool]) -> None:
        """`earlier` says of each earlier function whether it is right by itself."""
        used = tuple(filter(self._rerun.work.code.uses(self._name).__contains__, earlier))
        self._wrong = tuple(name for name in used if not earlier[name])
        tried = set()
        for way in self._ways():
            reading = self._rerun.reading(self._name, way)
            texts = tuple(self._readings.placed[place].statement.text for place in reading)
            if (texts, way.lenient) in tried:
                continue
            tried.add((texts, way.lenient))
            if not way.lifted and self._rerun.exhausted:
                self.unfinished = True
                break
            # The master's functions come first, since they are seldom the slower.
            first = used if way.lifted else self._wrong
            self._consider(way, list(dict.fromkeys([first, self._wrong, ()])))
            if not self.failed:
                break
        self.faults = self._faults.get(False, self._faults.get(True, []))

    def fails_visibly(self, concern: Concern) -> bool:
        """Whether it is a case that the student had that fails here."""
        best = self.best[concern]
        with (
            self._rerun.loaded(self._name, best.way, best.replaced) as loaded,
            loaded.stand_in.limited(self._seconds * FIRST_SHARE),
        ):
            return self._cases.judge(concern, loaded.stand_in, True).state != "passed"

    def _ways(self) -> Iterator[Way]:
        ends = self._readings.ends(self._name)
        yield from (Way(end, lifted=True) for end in ends)
        yield from map(Way, ends)
        if any(each.turn for each in self._readings.placed):
            yield Way(ends[-1], in_turn=True)
        salvaged = any(each.origin == "salvaged" for each in self._readings.placed)
        if self._cut_short or salvaged:
            yield from (Way(end, lenient=True) for end in ends)
        if self._lacks_the_lesson():
            yield from (Way(end, lenient=True, lesson=True) for end in ends)

    def _lacks_the_lesson(self) -> bool:
        """Whether the answer, or what sets it up, stopped at a name that a lesson cell binds."""
        raised = [(e.error, e.message) for c in self.failed for e in self.best[c].errors]
        faults = (fault for found in self._faults.values() for fault in found)
        raised += (f[1:] for f in faults if self._readings.concerns(f.place, self._name))
        names = {
            text.split("'")[1] for error, text in raised if error == "NameError" and "'" in text
        }
        return any(map(self._readings.is_the_lessons, names))

    def _consider(self, way: Way, variants: Sequence[tuple[str, ...]]) -> None:
        """One reading counts for the whole exercise, so two half-right answers earn half."""
        failed = self.failed
        found = self._attempts(way, variants, failed)
        if any(attempt.passed for attempt in found.values()) or not self.best:
            found |= self._attempts(way, variants, [c for c in self._concerns if c not in failed])
            if not self.best or _earned(found) > _earned(self.best):
                self.best = {concern: found[concern] for concern in self._concerns}
        elif not way.lifted:
            self.best |= {c: new for c, new in found.items() if _tells_more(new, self.best[c])}

    def _attempts(
        self, way: Way, variants: Sequence[tuple[str, ...]], concerns: list[Concern]
    ) -> dict[Concern, Attempt]:
        """A concern passes if it does with the student's earlier functions, or with right ones."""
        found: dict[Concern, Attempt] = {}
        for replaced in variants:
            if left := [c for c in concerns if c not in found or not found[c].passed]:
                for concern, new in self._attempt(way, replaced, left).items():
                    old = found.setdefault(concern, new)
                    # The answer may rely on an extra that its own, right, earlier function has.
                    if new.passed or (replaced == self._wrong and _tells_more(new, old)):
                        found[concern] = new
        return found

    def _attempt(
        self, way: Way, replaced: tuple[str, ...], concerns: list[Concern]
    ) -> dict[Concern, Attempt]:
        found = {}
        with self._rerun.loaded(self._name, way, replaced) as loaded:
            self._faults.setdefault(way.lifted, []).extend(loaded.faults)
            self._cut_short |= loaded.cut_short
            stand_in = loaded.stand_in
            for concern in concerns:
                before = len(stand_in.seen)
                share = LATER_SHARE if concern in self._hung else FIRST_SHARE
                with stand_in.limited(self._seconds * share):
                    verdict = self._cases.judge(concern, stand_in, self._visible_only)
                if OUT_OF_TIME in verdict.diagnosis:
                    self._hung.add(concern)
                if verdict.state == "passed" and not loaded.defined:  # it was meant to raise
                    verdict = replace(verdict, state="failed", diagnosis=UNDEFINED)
                errors, lacks = tuple(stand_in.seen[before:]), stand_in.lacks
                found[concern] = Attempt(verdict, way, replaced, errors, lacks, loaded.defined)
            loaded.passed = all(attempt.passed for attempt in found.values())
        delegated = next((a for a in found.values() if a.verdict.state == "delegated"), None)
        if not delegated:
            return found
        return {
            concern: replace(each, verdict=replace(delegated.verdict, concern=each.verdict.concern))
            for concern, each in found.items()
        }


def _earned(attempts: Mapping[Concern, Attempt]) -> tuple[float, int]:
    passed = [concern.points for concern, attempt in attempts.items() if attempt.passed]
    return sum(passed), len(passed)


def _tells_more(new: Attempt, old: Attempt) -> bool:
    """An attempt may crash for want of something that the student's kernel had."""
    stopped = any(each.error in ("NameError", "NotImplementedError") for each in new.errors)
    hung = OUT_OF_TIME in new.verdict.diagnosis
    return bool(old.errors) and new.defined and not (stopped or hung)
