"""A lab's checks.py: the concerns of each exercise, and how they are run."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from kmeans_lib.checks.check import Check
from kmeans_lib.checks.observe import OUT_OF_TIME
from kmeans_lib.checks.verdict import Verdict, collecting, hung, without_hung
from kmeans_lib.errors import InputError, suggestion

Cases = Callable[[Check], None]
NOT_TRIED = "not tried, because your code ran out of time."


@dataclass(frozen=True)
class Concern:
    """One thing that an exercise must get right, with the cases that try it."""

    cases: Cases
    exercise: str
    title: str
    weight: float = 1  # its share of the exercise's marks
    picture: bool = False
    may_use: str = ""

    def run(self, answer: Any, *more: Cases) -> Check:
        c = Check(self.exercise, self.title, answer, self.picture, self.may_use)
        with collecting(), c:
            for cases in (self.cases, *more):
                cases(c)
        return c


def concern(exercise: str, title: str, **options: Any) -> Callable[[Cases], Concern]:
    """Make a function of checks.py a concern. The options are weight, picture and may_use."""
    return lambda cases: Concern(cases, exercise, title, **options)


@contextmanager
def importing_from(*places: Path) -> Iterator[None]:
    """Let a lab's modules import one another. None stays loaded: every lab has a `checks`."""
    folders = [str(place.resolve()) for place in places]
    before = sys.path, sys.dont_write_bytecode, set(sys.modules)
    sys.path, sys.dont_write_bytecode = [*folders, *sys.path], True
    try:
        yield
    finally:
        sys.path, sys.dont_write_bytecode, known = before
        for name in sys.modules.keys() - known:
            if str(Path(getattr(sys.modules[name], "__file__", "") or "").parent) in folders:
                del sys.modules[name]


def load(path: Path, *also: Path) -> ModuleType:
    with importing_from(path.parent, *also):
        module = sys.modules[f"lab_{path.stem}"] = ModuleType(f"lab_{path.stem}")
        module.__file__ = str(path.resolve())
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    return module


def concerns(folder: Path = Path()) -> dict[str, list[Concern]]:
    """The concerns of each exercise, in the order of checks.py."""
    if not (folder / "checks.py").is_file():
        raise InputError(f"checks.py is not in {folder.resolve()}. Keep it beside the notebook.")
    found: dict[str, list[Concern]] = {}
    for value in vars(load(folder / "checks.py")).values():
        if isinstance(value, Concern):
            found.setdefault(value.exercise, []).append(value)
    return found


def run(exercise: str, namespace: dict[str, Any]) -> dict[Concern, Check]:
    """Try each concern on the answer in a namespace, until it is known to hang."""
    if exercise not in (known := concerns()):
        raise InputError(f"checks.py has no {exercise!r}. {suggestion(exercise, list(known))}")
    answer, done = namespace.get(exercise), {}
    with without_hung(namespace):
        for each in known[exercise]:
            if exercise in hung and hung[exercise] is answer:
                done[each] = Check(exercise, each.title, answer)
                done[each].verdict = Verdict(exercise, each.title, "waiting", NOT_TRIED)
            else:
                done[each] = each.run(answer)
                if OUT_OF_TIME in done[each].verdict.diagnosis:
                    hung[exercise] = answer
    return done
