"""Call a student's function and write down, as plain data, what happened."""

import copy
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cache, partial
from types import FrameType
from typing import Any, TextIO

import numpy as np

from kmeans_lib.checks.values import plain

LIBRARIES = {
    "kmeans_lib.engine": "the course's engine",
    "sklearn": "scikit-learn",
    "scipy.cluster": "scipy.cluster",
}
PRINT_LIMIT = 1000
OUT_OF_TIME = "Your code ran out of time. Is there a loop that may never end?"


@dataclass
class Request:
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    times: int = 1
    may_use: str = ""  # the name of a provided function that may call the engine
    through: Callable[..., Any] | None = None  # called as through(answer, *args), if given
    count_steps: int = 0  # count the first call's lines of Python, and end it after this many


@dataclass
class Observation:
    values: list[Any] = field(default_factory=list)  # one for each call that returned
    error: str = ""  # the type of the exception that ended the calls
    message: str = ""
    line: str = ""  # the student's own line that raised it
    caller: str = ""  # their line that led there, if another did
    unwritten: str = ""  # the function that still raises NotImplementedError
    changed: int = 0  # the first argument that was changed, counting from 1
    delegated: str = ""  # a value of LIBRARIES
    printed: str = ""
    stopped: str = ""  # why the answer never came back, in words for the student
    steps: int = 0  # more than `count_steps` if the call was ended for that


class _TooManySteps(BaseException):
    """Not an Exception, so that the answer's own `except Exception` lets it pass."""


def observe(function: Callable[..., Any], request: Request, watched: bool = True) -> Observation:
    """Only a `watched` call is seen to use a library. That takes it about twice as long."""
    outcome = Observation()
    function = partial(request.through, function) if request.through else function
    given = [*request.args, *request.kwargs.values()]
    mine = copy.deepcopy(given)
    capped: Any = CappedOutput(printed := io.StringIO(), PRINT_LIMIT)
    with redirect_stdout(capped), redirect_stderr(capped):
        try:
            with _watching(request, outcome) if watched or request.count_steps else nullcontext():
                result = _call(function, request, mine)
            outcome.values.append(None if request.count_steps else plain(result))
            for _ in range(request.times - 1):
                mine = [
                    used if isinstance(used, np.random.Generator) else copy.deepcopy(original)
                    for original, used in zip(given, mine, strict=True)
                ]
                outcome.values.append(plain(_call(function, request, mine)))
        except (Exception, SystemExit) as error:
            describe(error, outcome)
        except _TooManySteps:
            describe(RuntimeError(f"more than {request.count_steps:,} lines were run"), outcome)
    pairs = enumerate(zip(given, mine, strict=True), 1)
    outcome.changed = next((n for n, (old, new) in pairs if _differ(old, new)), 0)
    outcome.printed = printed.getvalue()
    return outcome


def describe(error: BaseException, outcome: Observation) -> None:
    """Note an exception, and the innermost lines of the notebook that it passed through."""
    kind = next(cls for cls in type(error).__mro__ if cls.__module__ == "builtins")
    outcome.error, outcome.message = kind.__name__, str(error)[:PRINT_LIMIT]
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__" or not frame.f_globals.get("__spec__"):
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            if line not in ("", outcome.line):
                outcome.caller, outcome.line = outcome.line, line
            if isinstance(error, NotImplementedError):
                outcome.unwritten = frame.f_code.co_name


def _call(function: Callable[..., Any], request: Request, arguments: list[Any]) -> Any:
    split = len(request.args)
    keywords = dict(zip(request.kwargs, arguments[split:], strict=True))
    return function(*arguments[:split], **keywords)


def _differ(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) and not old.dtype.hasobject:
        return old.shape != new.shape or old.tobytes() != new.tobytes()
    return isinstance(old, np.ndarray | list) and plain(old) != plain(new)


class CappedOutput(io.TextIOBase):
    """Passes on the beginning of what is printed, and drops the rest."""

    def __init__(self, target: TextIO, limit: int) -> None:
        self._target, self._room = target, limit

    def write(self, text: str) -> int:
        if self._room > 0:
            cut = "\n... and more.\n" * (len(text) >= self._room)
            self._target.write(text[: self._room] + cut)
            self._room -= len(text)
        return len(text)


@cache
def _library(module: str) -> str:
    return next((name for start, name in LIBRARIES.items() if module.startswith(start)), "")


@contextmanager
def _watching(request: Request, outcome: Observation) -> Iterator[None]:
    """Notice calls into k-means libraries, however they were imported or renamed; count steps."""
    given = (*request.args, *request.kwargs.values())
    passed = {argument.__code__ for argument in given if hasattr(argument, "__code__")}

    def allowed(frame: FrameType | None) -> bool:
        while frame and frame.f_code is not _call.__code__:
            code = frame.f_code
            if code in passed or code.co_name in (request.may_use, "_find_and_load"):
                return True  # an argument, a provided function, or a mere import
            if request.may_use and code.co_qualname.startswith("Clustering."):
                return True  # unpacking what the provided function returned
            frame = frame.f_back
        return False

    def on_call(frame: FrameType, event: str, arg: Any) -> Any:
        library = _library(frame.f_globals.get("__name__") or "")
        if library and not allowed(frame):
            outcome.delegated = library
        if request.count_steps and frame.f_back:
            caller = frame.f_back
            counted = caller.f_trace is on_line or caller.f_code is _call.__code__
            if counted and frame.f_code.co_name != "_find_and_load":  # imports are free
                return on_line
        return None

    def on_line(frame: FrameType, event: str, arg: Any) -> Any:
        outcome.steps += event == "line"
        if outcome.steps > request.count_steps:
            raise _TooManySteps
        return on_line

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        if request.count_steps and sys.gettrace() is not on_call:  # the count was switched off
            outcome.steps = request.count_steps + 1
        sys.settrace(previous)
