"""Run a student's cells inside a guest, as IPython would. A guest may have no IPython."""

import __future__

import ast
import inspect
import linecache
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, NamedTuple

from kmeans_course.sandbox.shell import Shell
from kmeans_lib.checks.observe import Observation, describe

# Errors that the student's own machine may not have raised, or that follow from one.
LOCAL_ERRORS = (ImportError, OSError, EOFError, NameError, MemoryError)
SLOW = 0.1  # seconds of processor time
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Step(NamedTuple):
    """One top-level statement."""

    source: str
    cell: int  # an error ends the steps that share this number
    seconds: float  # how long it may take; with none, it counts as interrupted


@dataclass(frozen=True)
class Program:
    """All that a guest is given."""

    name: str  # of the answer
    steps: tuple[Step, ...]
    exercises: tuple[str, ...] = ()  # these names keep their function if scratch work reuses them
    replaced: tuple[str, ...] = ()  # earlier exercises, whose functions come from the reference
    reference: tuple[str, ...] = ()  # the master's statements that define those, and no others
    lenient: bool = False  # whether a cell goes on after an interruption or one of LOCAL_ERRORS
    watched: bool = True  # whether its calls may reach a library, and so have to be traced
    files: Mapping[str, bytes] = field(default_factory=dict, compare=False)

    @property
    def lines(self) -> set[str]:
        """What feedback may quote. The reference is no part of it."""
        return {line.strip() for step in self.steps for line in step.source.splitlines()}


def load(program: Program, begin: Callable[[int], bool]) -> tuple[Any, Observation]:
    """The answer and a report. If there is no answer, the report holds the first error.

    Step n is run only if `begin(n)`. The report's values have a row for each step that failed
    or was slow: its number, the error's type and message, and its seconds.
    """
    os.environ["KMEANS_CHECKING"] = "1"  # `progress` and `hand_in` then do nothing
    correct = _correct_functions(program)
    _find_own_modules()
    module = sys.modules["__main__"] = ModuleType("__main__")
    shell = Shell(module)
    namespace = vars(module)
    namespace |= {"get_ipython": lambda: shell, "display": lambda *args, **kwargs: None} | correct
    functions: dict[str, Any] = {}
    rows, failures, ended = [], [], None
    for number, step in enumerate(program.steps):
        if step.cell == ended:
            continue
        if not (step.seconds and begin(number)):
            ended = None if program.lenient else step.cell
            continue
        began, outcome = time.process_time(), Observation()
        try:
            _execute(step.source, f"<cell {number}>", namespace)
        except BaseException as error:
            describe(error, outcome)
            failures.append(outcome)
            ended = None if program.lenient and isinstance(error, LOCAL_ERRORS) else step.cell
        if (seconds := time.process_time() - began) > SLOW or outcome.error:
            rows.append([number, outcome.error, outcome.message, seconds])
        _rebind(correct, namespace)
        functions |= {n: namespace[n] for n in program.exercises if callable(namespace.get(n))}
    namespace |= functions
    if callable(answer := namespace.get(program.name)):
        return answer, Observation(values=rows)
    return None, replace(failures[0] if failures else Observation(error="NameError"), values=rows)


def _find_own_modules() -> None:
    """As in a kernel, the notebook's folder comes between Python's modules and installed ones."""
    here, *below = (folder for folder, _, _ in sorted(os.walk(os.getcwd())))
    installed = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), here)
    sys.path += below


def _execute(source: str, filename: str, namespace: dict[str, Any]) -> None:
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    code = compile(source, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if code.co_flags & inspect.CO_COROUTINE:
        import asyncio

        return asyncio.run(eval(code, namespace))
    try:
        exec(code, namespace)
    except (NameError, AttributeError):
        if not source.startswith(("def ", "class ", "@")):
            raise
        # From Python 3.14 on, a mistake in an annotation goes unnoticed.
        exec(compile(source, filename, "exec", _LAZY_ANNOTATIONS), namespace)


def _correct_functions(program: Program) -> dict[str, Any]:
    """They have globals of their own, which scratch work cannot spoil, and no lines to quote."""
    namespace: dict[str, Any] = {"__name__": "reference"}
    for source in program.reference:
        exec(compile(source, "<reference>", "exec"), namespace)
    return {name: namespace[name] for name in program.replaced}


def _rebind(correct: dict[str, Any], namespace: dict[str, Any]) -> None:
    """Put the correct functions back, also in a module that the student's came from."""
    for name, function in correct.items():
        home = getattr(namespace.get(name), "__globals__", {})
        if name in home and not home.get("__package__"):
            home[name] = function
        namespace[name] = function
