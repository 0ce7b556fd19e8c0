"""Hold a lab's checks against slips in its solutions.

A mutant that passes every check must be listed in its exercise's catalogue file, with the reason
that it is still a right answer:

    [[equivalent]]
    reason = "An answer need not draw from rng."
    mutants = ["result = kmeans(X, k{, rng=rng => })"]

The code is our own, so it runs in this process, which is much faster than a grader's sandbox.
"""

import gc
import inspect
import json
import signal
import sys
import time
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from kmeans_course.authoring import catalogue
from kmeans_course.authoring.slips import mutants
from kmeans_course.course.master import Exercise, Master
from kmeans_course.course.summary import Summary
from kmeans_course.grading.cases import Cases
from kmeans_course.sandbox import entropy
from kmeans_lib.checks.observe import Observation, Request, observe
from kmeans_lib.errors import InputError


@dataclass(frozen=True)
class Report:
    killed: int
    equivalent: int
    unlisted: list[str]  # survivors that the catalogue does not explain
    stale: list[str]  # listed as equivalent, but killed or gone


def mutation_test(master: Master, exercise: Exercise) -> Report:
    with TemporaryDirectory() as scratch:
        cases = Cases(master, Path(scratch))
        solution = _Trial(cases, exercise, exercise.solution, seconds=60)
        if not solution.passes():
            raise InputError(f"The solution of {exercise.name} fails its own checks.")
        seconds = 0.05 + 5 * solution.slowest
        tried = mutants(exercise.solution)
        survivors = [m.name for m in tried if _Trial(cases, exercise, m.source, seconds).passes()]
    entries = catalogue.read(master, exercise.name).get("equivalent", [])
    listed = [name for entry in entries if entry.get("reason") for name in entry.get("mutants", ())]
    unlisted = [name for name in survivors if name not in listed]
    stale = [name for name in listed if name not in survivors]
    return Report(len(tried) - len(survivors), len(survivors) - len(unlisted), unlisted, stale)


class _Killed(BaseException):
    """A case has failed or hung. Not an Exception, so that nothing on the way catches it."""


class _Trial:
    """One answer among correct ones, tested until its first failure."""

    called_directly = False

    def __init__(self, cases: Cases, exercise: Exercise, source: str, seconds: float) -> None:
        self._cases, self._exercise, self._source = cases, exercise, source
        self._seconds = seconds  # of CPU for one case, so a busy machine changes nothing
        self.__signature__ = inspect.signature(cases.solutions[exercise.name])
        self.slowest = 0.0

    def passes(self) -> bool:
        handler = signal.signal(signal.SIGPROF, _hung)
        try:
            with warnings.catch_warnings(action="ignore"), entropy.repeatable():
                exec(self._source, scope := dict(self._cases.solutions))
                self._function = scope[self._exercise.name]
                verdicts = (self._cases.run(each, self) for each in self._exercise.concerns)
                return all(verdict.state == "passed" for verdict in verdicts)
        except _Killed:
            return False
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)  # in case it rang as it was being stopped
            signal.signal(signal.SIGPROF, handler)

    def observe(self, request: Request) -> Observation:
        if sys._getframe(1).f_locals["self"].verdict.state != "passed":
            raise _Killed  # The check that calls would go on, in search of a name for the mistake.
        began = time.process_time()
        gc.disable()  # A collection in a large process would look like a hang.
        # It repeats, since an exception from a signal's handler can be swallowed on its way.
        signal.setitimer(signal.ITIMER_PROF, self._seconds, self._seconds)
        try:
            return observe(self._function, request)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            gc.enable()
            self.slowest = max(self.slowest, time.process_time() - began)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """For test cells that use a plain `assert`."""
        self.called_directly = True
        return self._function(*args, **kwargs)


def _hung(*_: object) -> NoReturn:
    raise _Killed


def report(master: Master, names: Collection[str] = ()) -> Summary:
    if not hasattr(signal, "SIGPROF"):
        raise InputError("Mutants can be tried only on Linux and macOS.")
    summary, killed, equivalent = Summary(), 0, 0
    for exercise in master.whole.exercises:
        if exercise.source and exercise.checks and (not names or exercise.name in names):
            found = mutation_test(master.whole, exercise)
            killed, equivalent = killed + found.killed, equivalent + found.equivalent
            tally = f"{found.killed} killed, {found.equivalent} equivalent"
            summary.lines.append(f"{exercise.name}: {tally}")
            for title, listed in ("Survive", found.unlisted), ("Listed in vain", found.stale):
                summary.section(title, (f"{json.dumps(name)}," for name in listed), failure=True)
    summary.lines.append(f"In all, {killed} killed and {equivalent} equivalent.")
    return summary
