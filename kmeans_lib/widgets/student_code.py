"""Call a student's functions, and put whatever goes wrong into plain words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kmeans_lib import engine
from kmeans_lib.checks.observe import Observation, Request
from kmeans_lib.checks.time_limit import observe_within
from kmeans_lib.errors import InputError

Function = Callable[..., Any] | None
Shape = tuple[int, ...] | None  # None stands for a list of any length
News = tuple[str, str]  # a tone ("wrong", "right" or ""), and a sentence
SECONDS = 10


class Trouble(InputError):
    """A student's function gave nothing that a widget can use. The message says why."""

    def __init__(self, words: str, unwritten: bool = False) -> None:
        super().__init__(words)
        self.unwritten, self.news = unwritten, ("" if unwritten else "wrong", words)


class StudentCode:
    def __init__(self, functions: dict[str, Function]) -> None:
        for name, function in functions.items():
            if not (function is None or callable(function)):
                raise InputError(f"{name} must be a function, not a {type(function).__name__}.")
        self.functions = functions
        self.printed = ""  # the beginning of what the last talkative call printed
        self.failed: set[str] = set()  # the functions that `attempt` has given up on
        self.news: dict[str, News] = {}  # the last word on each function

    def call(self, name: str, *args: Any, shape: Shape, item: Any = None, below: int = 0) -> Any:
        """The function's result, or one item of it, as an array of finite numbers.

        Counts and indices must be `below` a limit. The function gets copies of the arguments.
        """
        result = self._result(name, args)
        try:
            numbers = np.array(result if item is None else result[item], dtype=float)
        except (TypeError, ValueError, LookupError, OverflowError):
            raise Trouble(f"Your {name} did not return what its exercise asks for.") from None
        if numbers.shape != (needed := (numbers.size,) if shape is None else shape):
            raise Trouble(f"Your {name} returned shape {numbers.shape}, where {needed} is needed.")
        if not (abs(numbers) < 1e100).all():
            raise Trouble(f"Your {name} returned NaN or infinity. Is there a mean of nothing?")
        if below and not np.isin(numbers, range(below)).all():
            raise Trouble(f"Your {name} must return whole numbers from 0 to {below - 1}.")
        return numbers.astype(int) if below else numbers

    def attempt(self, name: str, *args: Any, **expected: Any) -> np.ndarray:
        """Like `call`, but once a function has failed it gives nothing, and the news says why."""
        try:
            if name not in self.failed:
                return self.call(name, *args, **expected)
        except Trouble as trouble:
            self.failed.add(name)
            self.news[name] = trouble.news
        return np.empty(0)

    def centres(self, X: np.ndarray, k: int, init: str, seed: Any) -> np.ndarray:
        """Where a run of their `kmeans` ends. If they have none that works, the engine runs."""
        start = engine.start(X, k, init, rng=seed)
        if self.functions["kmeans"]:
            given = (X, k, start, "L2", 100, np.random.default_rng(seed))
            if len(theirs := self.attempt("kmeans", *given, shape=start.shape, item=1)):
                self.news["engine"] = "", "Your own kmeans does the clustering."
                return theirs
            self.news["engine"] = "", "The built-in engine clusters instead."
        return engine.kmeans(X, k, start).centroids

    def _result(self, name: str, args: tuple[Any, ...]) -> Any:
        function, seen = self.functions[name], Observation()
        if function:
            seen = observe_within(SECONDS, function, Request(args, {}), watched=False)
        self.printed = seen.printed or self.printed
        if not function or seen.error == "NotImplementedError":
            words = f"Waiting for {seen.unwritten or name}: write it, then run this cell again."
            raise Trouble(words, unwritten=True)
        if seen.error:
            what = f"raised {seen.error} ({seen.message[:200]})".removesuffix(" ()")
            what = f"was stopped after {SECONDS} seconds" if seen.stopped else what
            raise Trouble(f"Your {name} {what}{f' at the line: {seen.line}' if seen.line else '.'}")
        if seen.values[0] is None:
            raise Trouble(f"Your {name} returned None. Does it end in a return?")
        return seen.values[0]
