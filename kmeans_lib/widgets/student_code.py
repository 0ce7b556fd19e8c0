"""Call a student's functions, and put whatever goes wrong into plain words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kmeans_lib import engine
from kmeans_lib.checks.observe import Observation, Request, observe
from kmeans_lib.checks.time_limit import time_limit
from kmeans_lib.errors import InputError

Function = Callable[..., Any] | None
News = tuple[str, str]  # a tone ("wrong", "right" or ""), and a sentence
SECONDS = 10


class Trouble(Exception):
    """A student's function gave nothing that a widget can use. The message says why."""

    @property
    def news(self) -> News:
        return "" if isinstance(self, Unwritten) else "wrong", str(self)


class Unwritten(Trouble):
    def __init__(self, name: str) -> None:
        super().__init__(f"Waiting for {name}: write it, then run this cell again.")


class StudentCode:
    def __init__(self, functions: dict[str, Function]) -> None:
        for name, function in functions.items():
            if not (function is None or callable(function)):
                raise InputError(f"{name} must be a function, not a {type(function).__name__}.")
        self.functions = functions
        self.printed = ""  # the beginning of what the last talkative call printed
        self.kmeans_news: list[News] = []

    def call(
        self, name: str, *args: Any, shape: tuple[int, ...] | None, item: int | None = None
    ) -> np.ndarray:
        """The function's result, or one item of it, as finite numbers of the given shape.

        A shape of None stands for a list of any length. The function gets copies of the arguments.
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
        return numbers

    def whole(self, name: str, *args: Any, shape: tuple[int, ...] | None, below: int) -> np.ndarray:
        """A result that consists of counts or indices."""
        numbers = self.call(name, *args, shape=shape)
        if ((numbers < 0) | (numbers >= below) | (numbers % 1 != 0)).any():
            raise Trouble(f"Your {name} must return whole numbers from 0 to {below - 1}.")
        return numbers.astype(int)

    def centres(self, X: np.ndarray, k: int, init: str, seed: Any) -> np.ndarray:
        """Where a run of their `kmeans` ends. If they have none that works, the engine runs."""
        if self.functions.get("kmeans"):
            start = engine.start(X, k, init, rng=seed)
            given = (X, k, start, "L2", 100, np.random.default_rng(seed))
            try:
                centres = self.call("kmeans", *given, shape=(k, X.shape[1]), item=1)
                self.kmeans_news = [("", "Your own kmeans does the clustering.")]
                return centres
            except Trouble as trouble:
                self.functions["kmeans"] = None
                self.kmeans_news = [trouble.news, ("", "The built-in engine clusters instead.")]
        return engine.kmeans(X, k, init, rng=seed).centroids

    def _result(self, name: str, args: tuple[Any, ...]) -> Any:
        if (function := self.functions[name]) is None:
            raise Unwritten(name)
        try:
            with time_limit(SECONDS):
                seen = observe(function, Request(args, {}), watched=False)
        except TimeoutError:
            seen = Observation(error="TimeoutError")
        self.printed = seen.printed or self.printed
        if seen.error == "NotImplementedError":
            raise Unwritten(seen.unwritten or name)
        if seen.error:
            what = f"raised {seen.error} ({seen.message[:200]})".removesuffix(" ()")
            what = f"was stopped after {SECONDS} seconds" if seen.error == "TimeoutError" else what
            raise Trouble(f"Your {name} {what}{f' at the line: {seen.line}' if seen.line else '.'}")
        if seen.values[0] is None:
            raise Trouble(f"Your {name} returned None. Does it end in a return?")
        return seen.values[0]
