"""What hidden tests use and students never get: the solutions, and a lab's hidden/ folder.

`from kmeans_course.hidden import name` gives the lab's own hidden/name.py. Hidden tests also run
in a master and under a plain nbgrader, where the lab is the one that the current folder is named
after.
"""

import linecache
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from kmeans_course.course.magics import python
from kmeans_course.course.master import Master
from kmeans_lib.checks import checklist, lab
from kmeans_lib.checks.check import Check
from kmeans_lib.errors import InputError

_current: ContextVar[Path] = ContextVar("lab")


def solutions(name: str = "") -> SimpleNamespace:
    """The solutions of this lab, or of another in the course, and what its lesson provides."""
    path = folder(name) / f"{folder(name).name}.ipynb"
    if not path.is_file():
        raise InputError(f"The course has no lab {name!r}. For this lab's own, write solutions().")
    return _solutions(path, path.stat().st_mtime_ns)


def folder(name: str = "") -> Path:
    """The source folder of this lab, or of another in the course."""
    if current := _current.get(None):
        return current.with_name(name) if name else current
    here = Path.cwd()
    for source in (here.parent, *(parent / "source" for parent in (here, *here.parents))):
        found = source / (name or here.name)
        if source.name == "source" and found.is_dir():
            return found
    raise InputError(f"There is no source/{name or here.name} in {here} or above it.")


@contextmanager
def inside(source: Path) -> Iterator[None]:
    """Make this the lab that hidden tests belong to, whatever the current folder."""
    token = _current.set(source)
    try:
        yield
    finally:
        _current.reset(token)


def check(
    exercise: str, concern: str | None = None, *, picture: bool = False, may_use: Any = None
) -> Any:
    """The students' `check`, with the hidden cases too. The cell's value is its part marks."""
    answer = sys._getframe(1).f_globals.get(exercise)
    if concern is not None:
        return Check(exercise, concern, answer, picture, may_use)
    master = Master.read(folder() / f"{folder().name}.ipynb")
    cell = next(c for e in master.exercises for c in e.checks if c.called == exercise)
    more = cases()
    done = [
        each.run(answer, *filter(None, [more.get(each.cases.__name__)]))
        for each in lab.concerns(folder())[exercise]
    ]
    return checklist.show(done, [each.points for each in cell.concerns], cell.points)


def cases() -> dict[str, Any]:
    """What hidden/cases.py defines."""
    path = folder() / "hidden" / "cases.py"
    return vars(lab.load(path, folder())) if path.is_file() else {}


@cache
def compiled(source: str, title: str) -> CodeType:
    """A cell's code. Its text is kept where the sandbox looks for the functions that it sends."""
    text = python(source)
    name = f"<{title} {zlib.crc32(text.encode()):x}>"
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    return compile(text, name, "exec")


def __getattr__(name: str) -> ModuleType:
    if not name.startswith("_") and (path := _module(name)):
        return _loaded(path, path.stat().st_mtime_ns)
    raise AttributeError(f"The lab has no hidden/{name}.py")


def _module(name: str) -> Path | None:
    try:
        path = folder() / "hidden" / f"{name}.py"
    except InputError:
        return None
    return path if path.is_file() else None


@cache
def _loaded(path: Path, modified: int) -> ModuleType:
    return lab.load(path, path.parent.parent)


@cache
def _solutions(path: Path, modified: int) -> SimpleNamespace:
    master = Master.read(path)
    namespace: dict[str, object] = {"__name__": master.name}
    with lab.importing_from(path.parent):
        exec(compiled(master.provided, master.name), namespace)
        for exercise in master.exercises:
            exec(compiled(exercise.source, exercise.name), namespace)
    return SimpleNamespace(**namespace)
