"""One concern: call an answer on some cases, and report the most telling failure."""

import inspect
import sys
from collections.abc import Callable
from types import TracebackType
from typing import Any, NoReturn, Self

from kmeans_lib.checks import receipt
from kmeans_lib.checks.case import Case
from kmeans_lib.checks.observe import Observation, Request
from kmeans_lib.checks.time_limit import observe_within
from kmeans_lib.checks.verdict import State, Verdict, collected
from kmeans_lib.errors import InputError

SECONDS = 10  # for one case in the student's own kernel
UNWRITTEN = "not written yet. Replace the NotImplementedError line, and return a result."
DELEGATED = "This answer hands its work to {}, so it earns no marks. Write it yourself, with NumPy."


class _Decided(Exception):
    """The verdict is in, so the remaining cases need not run."""


class Check:
    def __init__(
        self, exercise: str, concern: str, answer: Any, picture: bool = False, may_use: Any = None
    ) -> None:
        self.verdict = Verdict(exercise, concern, "passed")
        self.failed_case: tuple[Any, ...] = ()  # the arguments, what was expected and received
        self._answer = answer
        self._picture = picture
        self._may_use: str = getattr(may_use, "__name__", may_use or "")  # a function, or its name
        self._through: Callable[..., Any] | None = None

    def through(self, driver: Callable[..., Any]) -> Self:
        """From now on call `driver(answer, *args)`, beside the answer. So a class can be used."""
        self._through = driver
        return self

    def call(self, *args: Any, **kwargs: Any) -> Case:
        """Call the answer on copies of the arguments."""
        return self.repeat(1, *args, **kwargs)

    def repeat(self, times: int, /, *args: Any, **kwargs: Any) -> Case:
        """Call it many times. A Generator among the arguments goes on from call to call."""
        return self._try(Request(args, kwargs, times, self._may_use, self._through))

    def steps(self, most: int, /, *args: Any, **kwargs: Any) -> int:
        """How many lines of Python a call runs, or `most + 1`. A busy machine changes no count."""
        return self._try(Request(args, kwargs, 1, self._may_use, self._through, most)).steps

    def _try(self, request: Request) -> Case:
        if self.verdict.named:
            raise _Decided
        if not callable(self._answer):
            self.missing("not defined yet. Run the cell that holds it.")
        first = self.verdict.state == "passed"
        outcome = self._observe(request)
        if outcome.stopped:
            self._settle("failed", outcome.stopped, named=True)
        if outcome.delegated:
            self._end("delegated", DELEGATED.format(outcome.delegated), named=True)
        if outcome.unwritten == self.verdict.exercise:
            self.missing(UNWRITTEN)
        if outcome.unwritten:
            self._end("waiting", f"waiting for {outcome.unwritten}.")
        names = _parameters(self._through)[1:] if self._through else _parameters(self._answer)
        return Case(names, request, outcome, first, self._fail)

    def require(self, condition: Any, message: str) -> None:
        """End the check with this diagnosis unless the condition holds."""
        if not condition:
            self._end("failed", message, named=True)

    def missing(self, message: str) -> NoReturn:
        """End the check because there is nothing to check yet."""
        self._end("unwritten", message)

    def hold(self, reason: str) -> NoReturn:
        """End the check in doubt. In marking it waits for a person; the student reads why too."""
        self._end("held", reason)

    def _observe(self, request: Request) -> Observation:
        if hasattr(self._answer, "observe"):  # in grading, the answer is in another process
            return self._answer.observe(request)
        return observe_within(SECONDS, self._answer, request)

    def _fail(self, diagnosis: str, named: bool, detail: str, case: tuple[Any, ...]) -> None:
        """Keep the first failure, but go on looking for one whose mistake has a name."""
        if named or self.verdict.state == "passed":
            self._settle("failed", diagnosis, named, detail)
            self.failed_case = case
        if named:
            raise _Decided

    def _settle(self, state: State, diagnosis: str, named: bool = False, detail: str = "") -> None:
        exercise, concern = self.verdict.exercise, self.verdict.concern
        self.verdict = Verdict(exercise, concern, state, diagnosis, named, detail)
        self.failed_case = ()

    def _end(self, state: State, diagnosis: str, named: bool = False) -> NoReturn:
        self._settle(state, diagnosis, named)
        raise _Decided

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if isinstance(error, InputError):
            self._settle("failed", str(error), named=True)
        elif error and not isinstance(error, _Decided):
            return False
        if (verdicts := collected.get()) is not None:
            verdicts.append(self.verdict)
        elif self.verdict.state == "passed":
            print(self.verdict, flush=True)
            receipt.leave(self.verdict.exercise, self._answer, [self.verdict.concern])
        else:  # nbgrader fails a cell that writes to stderr, and yet Run All goes on
            print(self.verdict, file=sys.stderr, flush=True)
            self.draw()
        return True

    def draw(self) -> None:
        if self._picture and self.failed_case[1:]:  # a crash has only arguments to show
            from kmeans_lib.checks.picture import draw  # matplotlib is slow to load

            draw(*self.failed_case)


def _parameters(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # a built-in function
        return []
