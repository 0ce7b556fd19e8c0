"""Load readings of one notebook into guests, and remember what its statements cost."""

import builtins
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from kmeans_course.course.master import Master
from kmeans_course.sandbox.backends import Sandbox
from kmeans_course.sandbox.cells import LOCAL_ERRORS, SLOW, Program, Step
from kmeans_course.sandbox.standin import StandIn
from kmeans_course.submission.lesson import Lesson
from kmeans_course.submission.readings import Placed, Reading, Readings
from kmeans_course.submission.statements import statements
from kmeans_course.submission.work import Work

INTERRUPTED = "TimeoutError"
# Of the time for one exercise: for a statement that an answer needs, for any other, and for all.
NEEDED_SHARE, SCRATCH_SHARE, TOTAL_SHARE = 1 / 2, 1 / 30, 4
LEAST_SECONDS = 0.3


class Way(NamedTuple):
    """How to read a notebook for one answer."""

    end: int
    lifted: bool = False
    in_turn: bool = False  # the cells that were run, in the order in which they last were
    lenient: bool = False  # see `Program.lenient`; what is whole in a broken cell runs too
    lesson: bool = False  # with the lesson's cells


class Fault(NamedTuple):
    """A statement that failed here. The guest's words are for staff only."""

    place: int
    error: str
    message: str


@dataclass
class Loaded:
    stand_in: StandIn
    faults: list[Fault] = field(default_factory=list)
    defined: bool = True  # whether the answer is there to be called
    cut_short: bool = False  # a cell ended early, for a cause that the student may not have had
    passed: bool = False  # whether it turned out to be right


class Rerun:
    def __init__(self, sandbox: Sandbox, master: Master, work: Work, seconds: float) -> None:
        self.work = work
        self._sandbox = sandbox
        self._lesson = Lesson.of(master)
        self._exercises = tuple(e.name for e in master.exercises if e.source)
        self._readings = work.code.readings
        self._seconds = seconds
        self._spent = 0.0
        self._slow: set[int] = set()
        self._stopped: dict[int, float] = {}  # statements that did not end, and the time they had

    @property
    def exhausted(self) -> bool:
        return self._spent > TOTAL_SHARE * self._seconds

    def reading(self, name: str, way: Way, replaced: Sequence[str] = ()) -> Reading:
        if way.lifted:
            return self._readings.lifted(name, way.end, replaced)
        reading = self._readings.kernel(name, way.end, way.lenient, way.lesson)
        return self._readings.in_turn(reading) if way.in_turn else reading

    @contextmanager
    def loaded(self, name: str, way: Way, replaced: tuple[str, ...]) -> Iterator[Loaded]:
        limits = {p: self._limit(p, name, way) for p in self.reading(name, way, replaced)}
        places = [place for place, limit in limits.items() if limit is not None]
        placed = self._readings.placed
        steps = tuple(
            Step(placed[p].statement.text, p if way.lifted else placed[p].cell, limits[p] or 0)
            for p in places
        )
        reference = _reference(self._lesson, replaced)
        files = self._files(steps)
        watched = not all(placed[place].statement.self_contained for place in places)
        program = Program(
            name, steps, self._exercises, replaced, reference, way.lenient, watched, files
        )
        with closing(StandIn(self._sandbox, program)) as stand_in:
            loaded = Loaded(stand_in)
            self._note(loaded, places, steps)
            yield loaded
            # Later answers then follow this one as in a kernel, but never follow a slip.
            stand_in.close(keep_guest=loaded.passed and way.lifted and not watched)

    def _limit(self, place: int, name: str, way: Way) -> float | None:
        """None leaves a statement out. Slow scratch work is run once, and a hang is met once."""
        statement = self._readings.placed[place].statement
        needed = way.lifted or way.lesson or statement.opaque
        needed = needed or self._readings.concerns(place, name)
        if place in self._slow and not needed:
            return None
        seconds = max(self._seconds * (NEEDED_SHARE if needed else SCRATCH_SHARE), LEAST_SECONDS)
        return seconds if seconds > self._stopped.get(place, 0) else 0

    def _files(self, steps: tuple[Step, ...]) -> dict[str, bytes]:
        """The lab's own modules are copied only if they may be used. Most guests get no file."""
        public = self._lesson.master.public_files
        modules = {name: name.removesuffix(".py") for name in public if name.endswith(".py")}
        named = any(module in step.source for module in modules.values() for step in steps)
        if named or self.work.own_files:
            return public | self.work.own_files
        return {name: raw for name, raw in public.items() if name not in modules}

    def _note(self, loaded: Loaded, places: list[int], steps: tuple[Step, ...]) -> None:
        report = loaded.stand_in.load()
        loaded.defined = not report.error
        failed = {n: (INTERRUPTED, "") for n, step in enumerate(steps) if not step.seconds}
        for number in loaded.stand_in.passed_over:
            self._stopped[places[number]] = steps[number].seconds
            self._spent += steps[number].seconds
            failed[number] = INTERRUPTED, ""
        if report.stopped:  # the whole of it took too long
            self._spent += TOTAL_SHARE * self._seconds + 1
        for number, error, message, seconds in _rows(report.values, len(steps)):
            self._spent += min(seconds, steps[number].seconds)
            if seconds > SLOW:
                self._slow.add(places[number])
            if error:
                failed[number] = error, message
        for number, (error, message) in sorted(failed.items()):
            loaded.faults.append(Fault(places[number], error, message))
            goes_on = number + 1 < len(steps) and steps[number + 1].cell == steps[number].cell
            loaded.cut_short |= goes_on and _is_local(error)


def _rows(values: list[Any], steps: int) -> Iterator[tuple[int, str, str, float]]:
    """A guest can forge its report, so rows of any other shape are dropped."""
    for row in values:
        match row:
            case [int(number), str(error), str(message), float(seconds)] if 0 <= number < steps:
                yield number, error, message, seconds if seconds > 0 else 0


def _is_local(error: str) -> bool:
    kind = getattr(builtins, error, None)
    return isinstance(kind, type) and issubclass(kind, LOCAL_ERRORS)


@lru_cache(maxsize=256)
def _reference(lesson: Lesson, replaced: tuple[str, ...]) -> tuple[str, ...]:
    """The master's code for these exercises. It holds no later one, so none can be passed off."""
    exercises = [exercise for exercise in lesson.master.exercises if exercise.source]
    names = [exercise.name for exercise in exercises]
    placed = [Placed(each, -1 - n, "provided") for n, each in enumerate(lesson.provided)]
    for number in range(max(map(names.index, replaced), default=-1) + 1):
        placed += (
            Placed(each, number, "own") for each in statements(exercises[number].solution)[0]
        )
    readings = Readings(placed, names)
    needed = {place for name in replaced for place in readings.kernel(name, len(placed))}
    return tuple(placed[place].statement.text for place in sorted(needed))
