"""A master's test cells, and the concerns that each one stands for."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kmeans_course.course import cells
from kmeans_course.course.magics import python
from kmeans_lib.errors import InputError


@dataclass(frozen=True)
class Concern:
    """One thing that an exercise must get right. It earns all its marks or none."""

    id: str
    title: str
    points: float
    function: str = ""  # its name in checks.py and hidden/cases.py
    source: str = ""  # or the inline test cell

    @property
    def exercise(self) -> str:
        return self.id.partition("-")[0]


@dataclass(frozen=True)
class CheckCell:
    """A test cell, which is one mark in the gradebook."""

    id: str
    points: float
    source: str
    concerns: tuple[Concern, ...]
    called: str = ""  # the exercise, if the cell is `check("exercise")`


def read_check(cell: cells.Cell, folder: Path) -> CheckCell:
    name, points, source = cells.grade_id(cell), cells.points(cell), cell["source"]
    try:
        statements = ast.parse(python(source)).body
    except SyntaxError as error:
        raise InputError(f"the test cell {name} has a syntax error: {error}") from None
    called = next(filter(None, map(_called, statements)), "")
    if not called:
        return CheckCell(name, points, source, (Concern(name, "", points, source=source),))
    others = [s for s in statements[:-1] if not isinstance(s, ast.Import | ast.ImportFrom)]
    if others or name.partition("-")[0] != called:
        raise InputError(
            f"the test cell {name} must end with check({name.partition('-')[0]!r}), and hold "
            "nothing else but imports. Put its cases in checks.py and hidden/cases.py."
        )
    files = tuple((path, path.read_bytes()) for path in sorted(folder.glob("*.py")))
    found = _declared(folder, files).get(called)
    if not found:
        raise InputError(f"checks.py has no @concern({called!r}, ...) for the test cell {name}")
    total = sum(weight for _, _, weight in found)
    concerns = tuple(
        Concern(f"{called}-{own.removeprefix(f'{called}_')}", title, points * weight / total, own)
        for own, title, weight in found
    )
    return CheckCell(name, points, source, concerns, called)


def _called(statement: ast.stmt) -> str:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(exercise))], [])):
            return exercise
    return ""


@lru_cache(maxsize=16)
def _declared(folder: Path, files: object) -> dict[str, list[tuple[str, str, float]]]:
    """The name, title and weight of each exercise's concerns."""
    from kmeans_lib.checks import lab  # Only labs with a checks.py need NumPy here.

    try:
        found = lab.concerns(folder)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"checks.py raised {type(error).__name__}: {error}") from error
    functions = ast.parse((folder / "checks.py").read_bytes()).body
    names = [node.name for node in functions if isinstance(node, ast.FunctionDef)]
    for each in (each for group in found.values() for each in group):
        if names.count(each.cases.__name__) > 1:
            raise InputError(f"checks.py defines {each.cases.__name__} twice")
        if not (isinstance(each.weight, int | float) and each.weight > 0):
            raise InputError(f"checks.py: the weight of {each.cases.__name__} must be above 0")
    return {
        exercise: [(each.cases.__name__, each.title, each.weight) for each in group]
        for exercise, group in found.items()
    }
