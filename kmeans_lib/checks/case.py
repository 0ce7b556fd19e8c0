"""What an answer did with one input, held against what it should have done."""

import builtins
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, Self

from kmeans_lib.checks import chance
from kmeans_lib.checks.observe import Observation, Request
from kmeans_lib.checks.values import close, has_nan, plain, shape, show

# From a question for the student to its sign: a wrong value, a predicate on the value, an
# exception type, an exception whose text is part of the message, or FIRST_FAILURE.
Mistakes = Mapping[str, Any] | None
# The sign of any failure, if all the cases before it passed: the same numbers as uint8, say.
FIRST_FAILURE = object()
# Receives a diagnosis, whether it names a mistake, the detail, and what a picture would show.
Report = Callable[[str, bool, str, tuple[Any, ...]], None]

PRINTED_LINES = 12
# What beginners' errors mean, by a part of their message.
ADVICE = {
    "truth value of an array": "An array is many truths. Combine them with .all(), .any(), & or |.",
    "could not be broadcast": "Two shapes do not fit. Print each array's .shape before that line.",
    "'NoneType' object": "Something is None. So is what .sort() or .append() returns.",
    "Cannot interpret '": "A shape goes in brackets of its own, as in np.zeros((3, 4)).",
    "bitwise_xor": "A power is written **, not ^.",
    "for ^": "A power is written **, not ^.",
    "has no attribute 'ln'": "NumPy calls the natural logarithm np.log.",
}


class Case:
    """Each method states something that must hold, and reports it if it does not."""

    def __init__(
        self, names: list[str], request: Request, outcome: Observation, first: bool, report: Report
    ) -> None:
        self._names = names  # of the answer's parameters
        self._first = first  # whether nothing has failed yet
        self._report = report
        self._request = request
        self._outcome = outcome
        self.steps = outcome.steps

    @property
    def value(self) -> Any:
        """The first result, or None if there was none."""
        return self._outcome.values[0] if self._outcome.values else None

    def gives(self, *acceptable: Any, mistakes: Mistakes = None) -> Self:
        """The result is close to one of the acceptable values."""
        wanted = [plain(value) for value in acceptable]
        return self._expect(
            lambda got: any(close(got, value) for value in wanted),
            lambda: " or ".join(map(show, wanted)),
            mistakes,
            example=wanted[0],
        )

    def satisfies(self, test: Callable[[Any], Any], words: str, mistakes: Mistakes = None) -> Self:
        """Every result passes a test, which the words describe."""
        return self._expect(test, lambda: words, mistakes)

    each = satisfies

    def raises(self, words: str, mistakes: Mistakes = None) -> Self:
        """The answer raises an exception, other than those that are signs of a mistake."""
        known = any(map(self._raised, (mistakes or {}).values()))
        raised = self._outcome.error and not (self._outcome.stopped or known)
        return self if raised else self.satisfies(lambda _: False, words, mistakes)

    def keeps_arguments(self) -> Self:
        if self._outcome.changed:
            name = list(self._arguments())[self._outcome.changed - 1]
            question = (
                "Your function changes an argument in place. Does it write to the caller's array, "
                "or to a view of it, instead of a copy?"
            )
            self._fail(question, True, f"{name} left as it was", f"{name} was changed")
        return self

    def follows(
        self,
        probabilities: Mapping[Any, float],
        key: Callable[[Any], Hashable] = lambda value: value,
        mistakes: Mistakes = None,
    ) -> Self:
        """The results, turned into outcomes by `key`, come up as often as they should."""
        counts: Counter[Hashable] = Counter()
        try:
            counts.update(map(key, self._outcome.values))
        except Exception:
            counts.clear()
        if self._outcome.error or not counts:
            words = f"one of {', '.join(map(str, probabilities))}"
            signs = (mistakes or {}).items()
            crashes = {text: s for text, s in signs if _is_crash(s) or s is FIRST_FAILURE}
            return self.satisfies(lambda got: key(got) in probabilities, words, crashes)
        if not chance.fits(counts, probabilities):
            named = self._name(
                mistakes,
                lambda sign: chance.fits(counts, sign) if isinstance(sign, dict) else sign(counts),
            )
            seen = {outcome: count / counts.total() for outcome, count in counts.items()}
            diagnosis = (
                named or "Each result may be possible, but they do not come up as they should."
            )
            self._fail(diagnosis, bool(named), _shares(probabilities), _shares(seen))
        return self

    def _expect(
        self,
        test: Callable[[Any], Any],
        words: Callable[[], str],
        mistakes: Mistakes,
        example: Any = None,
    ) -> Self:
        outcome = self._outcome
        if outcome.error:
            named = self._name(mistakes, lambda _: False)
            where = f" at this line of yours:\n    {outcome.line}" if outcome.line else "."
            where += f"\nYour code got there from:\n    {outcome.caller}" if outcome.caller else ""
            cause = outcome.stopped or f"Your code raised {outcome.error}{where}"
            received = "nothing" if outcome.stopped else f"{outcome.error}: {outcome.message}"
            advice = next((ADVICE[part] for part in ADVICE if part in outcome.message), "")
            diagnosis = f"{named}\n{cause}" if named else f"{cause}\n{advice}".strip()
            self._fail(diagnosis, bool(named or outcome.stopped), words(), received)
            return self
        for got in outcome.values:
            if not _holds(test, got):
                named = self._name(mistakes, partial(_shows, got))
                diagnosis = named or _general_diagnosis(got, example)
                self._fail(diagnosis, bool(named), words(), show(got), example, got)
                break
        return self

    def _name(self, mistakes: Mistakes, shows: Callable[[Any], Any]) -> str:
        """The first mistake whose sign is there."""
        for question, sign in (mistakes or {}).items():
            if sign is FIRST_FAILURE:
                found = self._first
            else:
                found = self._raised(sign) if _is_crash(sign) else _holds(shows, sign)
            if found:
                return question
        return ""

    def _raised(self, sign: Any) -> bool:
        if isinstance(sign, BaseException):
            return self._raised(type(sign)) and str(sign) in self._outcome.message
        error = getattr(builtins, self._outcome.error, object)
        return isinstance(sign, type) and issubclass(error, sign)

    def _arguments(self) -> dict[str, Any]:
        """The arguments under the names that the answer gives them."""
        args = self._request.args
        names = self._names + [f"argument {n + 1}" for n in range(len(self._names), len(args))]
        return dict(zip(names, args, strict=False)) | self._request.kwargs

    def _fail(self, diagnosis: str, named: bool, expected: str, received: str, *drawn: Any) -> None:
        arguments = self._arguments()
        rows = [(name, show(value)) for name, value in arguments.items()]
        if self._request.times > 1:
            rows.append(("calls", str(self._request.times)))
        rows += [("expected", expected), ("received", received)]
        if printed := self._outcome.printed.strip().splitlines():
            more = ["..."] * (len(printed) > PRINTED_LINES)
            rows.append(("you printed", "\n".join(printed[:PRINTED_LINES] + more)))
        width = max(len(name) for name, _ in rows) + 2
        below = "\n" + " " * (width + 2)
        detail = "\n".join(f"{name:>{width}}: " + text.replace("\n", below) for name, text in rows)
        self._report(diagnosis, named, detail, (arguments, *drawn))


def _holds(test: Callable[[Any], Any], value: Any) -> bool:
    """A test that cannot cope with a malformed value does not hold of it."""
    try:
        return bool(test(value))
    except Exception:
        return False


def _shows(got: Any, sign: Any) -> bool:
    return sign(got) if callable(sign) else close(got, sign)


def _is_crash(sign: Any) -> bool:
    return isinstance(sign, type | BaseException)


def _general_diagnosis(got: Any, example: Any) -> str:
    if got is None:
        return "Your function returned None. Does every path through it end in a return?"
    if has_nan(got):
        return "The result holds NaN. Is there a 0/0, or a mean of nothing?"
    if example is not None and shape(got) != shape(example):
        return "The result does not have the shape that the exercise asks for."
    return "The result is not what the rules give."


def _shares(shares: Mapping[Any, float]) -> str:
    outcomes = sorted(shares, key=str)[:12]
    return (
        ", ".join(f"{show(outcome)} in {shares[outcome]:.1%}" for outcome in outcomes)
        + " of the calls"
    )
