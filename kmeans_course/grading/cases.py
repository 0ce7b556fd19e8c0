"""Run a concern's cases, visible and hidden, on whatever stands in for an answer."""

import io
import re
import shutil
import traceback
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from inspect import isfunction, signature
from pathlib import Path
from typing import Any

from kmeans_course import hidden
from kmeans_course.course.cells import without_hidden_tests
from kmeans_course.course.checks import Concern
from kmeans_course.course.master import Master
from kmeans_course.grading.kinds import kind_of_case
from kmeans_course.grading.precedents import Precedents, Witness
from kmeans_course.sandbox.standin import StandIn
from kmeans_lib.checks import Verdict, collecting, lab
from kmeans_lib.errors import InputError

# Cases that time an answer know more of it than its replies, so they can have no precedents.
_CLOCK = re.compile(rb"^[ \t]*(import|from) .*\b(time|timeit|datetime)\b", re.MULTILINE)


class Cases:
    """The cases of one lab. They run in a copy of its folder, which is made in `scratch`."""

    def __init__(self, master: Master, scratch: Path) -> None:
        self._master = master
        self._precedents = Precedents()
        left_out = shutil.ignore_patterns("catalogue", f"{master.name}.ipynb", *master.files)
        self._folder = Path(shutil.copytree(master.folder, scratch / "lab", ignore=left_out))
        self._timed = any(_CLOCK.search(path.read_bytes()) for path in self._folder.rglob("*.py"))
        with self._running("the lab"):
            self.solutions: dict[str, Any] = vars(hidden.solutions())
            self.hidden = hidden.cases()
            named = any(cell.called for exercise in master.exercises for cell in exercise.checks)
            groups = lab.concerns(master.folder).values() if named else ()
            self.visible = {each.cases.__name__: each for group in groups for each in group}

    def unused(self) -> list[str]:
        """The hidden functions that take a check, as cases do, but continue no concern."""
        own = (f for f in self.hidden.values() if getattr(f, "__module__", "") == "lab_cases")
        like_cases = (f for f in own if isfunction(f) and list(signature(f).parameters) == ["c"])
        called = {
            name for f in self.hidden.values() if isfunction(f) for name in f.__code__.co_names
        }
        return sorted({f.__name__ for f in like_cases} - self.visible.keys() - called)

    @contextmanager
    def beside(self, files: Mapping[str, bytes]) -> Iterator[None]:
        """Put a student's answer files where the cases look for them."""
        try:
            for name, content in files.items():
                (self._folder / name).write_bytes(content)
            yield
        finally:
            for name in files:
                (self._folder / name).unlink(missing_ok=True)

    def judge(self, concern: Concern, answer: StandIn, visible_only: bool) -> Verdict:
        """As `run`, for an answer in a guest."""

        def cases(witness: Witness) -> Verdict:
            witness.__signature__ = signature(self.solutions[concern.exercise])
            return self.run(concern, witness, visible_only)

        # An inline cell can use anything of the lesson's, so it may read a clock unseen.
        known = self._precedents if concern.function and not self._timed else Precedents()
        return known.verdict(f"{concern.id} {visible_only}", cases, answer)

    def run(self, concern: Concern, answer: Any = None, visible_only: bool = False) -> Verdict:
        """The concern's first verdict that is not a pass. A file's concern needs no answer."""
        exercise = concern.exercise
        with self._running(f"the test {concern.id}"), collecting() as verdicts:
            try:
                if concern.function:
                    return self._declared(concern, answer, visible_only)
                answers = {exercise: answer} if answer else {}
                source = without_hidden_tests(concern.source) if visible_only else concern.source
                exec(hidden.compiled(source, concern.id), self.solutions | answers)
            except Exception as error:
                direct = getattr(answer, "called_directly", False)
                if not (direct or isinstance(error, AssertionError)):
                    raise
                cause = f"{type(error).__name__}: {error}"
                failed = Verdict(exercise, concern.title, "failed", "A test failed.", detail=cause)
                verdicts.append(failed)
        verdicts.sort(key=lambda verdict: verdict.state == "passed")
        return verdicts[0] if verdicts else Verdict(exercise, "", "passed")

    def _declared(self, concern: Concern, answer: Any, visible_only: bool) -> Verdict:
        more = None if visible_only else self.hidden.get(concern.function)
        c = self.visible[concern.function].run(answer, *filter(None, [more]))
        if c.verdict.state != "failed" or c.verdict.named or not c.failed_case:
            return c.verdict
        told = f"{c.verdict.diagnosis}\n{kind_of_case(*c.failed_case)}"
        return replace(c.verdict, diagnosis=told)

    @contextmanager
    def _running(self, what: str) -> Iterator[None]:
        silence = io.StringIO()
        with hidden.inside(self._master.folder), chdir(self._folder):
            try:
                with redirect_stdout(silence), redirect_stderr(silence):
                    yield
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [f for f in frames if Path(f.filename).is_relative_to(self._master.folder)]
                where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
                cause = f"{type(error).__name__}: {error}{where}"
                raise InputError(f"{self._master.name}: {what} raised {cause}") from error
