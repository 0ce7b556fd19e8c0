"""A lab's folder and master notebook, read as exercises, written questions and answer files."""

import ast
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from kmeans_course.course.cells import (
    Cell,
    blank,
    grade_id,
    grading,
    is_answer,
    is_check,
    joined,
    points,
    solved,
)
from kmeans_course.course.checks import CheckCell, Concern, read_check
from kmeans_course.course.issued import Issued
from kmeans_course.course.magics import python
from kmeans_course.course.rubric import scheme_in, without_scheme
from kmeans_lib.errors import InputError

HIDDEN = "hidden"


@dataclass(frozen=True)
class Exercise:
    """A function or class to write, or a file to make, with the cells that test it."""

    name: str
    source: str  # the solution cell; empty when the answer is a file
    hand_points: float  # given by a marker, on top of the checks
    checks: tuple[CheckCell, ...]
    scheme: str = ""  # for the hand marks

    @property
    def concerns(self) -> tuple[Concern, ...]:
        return tuple(concern for cell in self.checks for concern in cell.concerns)

    @property
    def solution(self) -> str:
        return solved(self.source)

    @property
    def starter(self) -> str:
        return blank(self.source)


@dataclass(frozen=True)
class Question:
    """A written question. Its prompt is the text cell above the answer."""

    id: str
    points: float
    prompt: str
    scheme: str  # for staff only


class _Result(Protocol):
    @property
    def passed(self) -> bool: ...


@dataclass(frozen=True)
class Master:
    name: str
    folder: Path
    notebook: dict[str, Any]  # nbformat 4, each cell's source joined into one string
    exercises: tuple[Exercise, ...]
    questions: tuple[Question, ...]
    files: tuple[str, ...]  # answers that travel beside the notebook
    issued: Issued = field(default_factory=Issued)  # what any release of it has held
    untailored: "Master | None" = None

    @property
    def whole(self) -> "Master":
        """The lab with nothing given or omitted. Grading reads this, so tailoring is reversible."""
        return self.untailored or self

    @cached_property
    def provided(self) -> str:
        """The lesson's imports, helpers and constants, without anything that it only shows."""
        code = (cell for cell in self.notebook["cells"] if cell["cell_type"] == "code")
        lesson = (cell for cell in code if not (is_answer(cell) or is_check(cell)))
        nodes = (node for cell in lesson for node in self._parsed(cell))
        return "\n".join(ast.unparse(node) for node in nodes if _is_definition(node))

    @cached_property
    def public_files(self) -> dict[str, bytes]:
        """What students get beside the notebook: checks.py, data, pictures."""
        private = {HIDDEN, f"{self.name}.ipynb", *self.files}
        names = (path.relative_to(self.folder) for path in files_in(self.folder))
        return {
            name.as_posix(): (self.folder / name).read_bytes()
            for name in names
            if name.parts[0] not in private
        }

    @property
    def automatic_points(self) -> dict[str, float]:
        return {cell.id: cell.points for exercise in self.exercises for cell in exercise.checks}

    @property
    def hand_points(self) -> dict[str, float]:
        by_hand = {e.name: e.hand_points for e in self.exercises if e.hand_points}
        return by_hand | {question.id: question.points for question in self.questions}

    def earned(self, results: Mapping[str, _Result]) -> dict[str, float]:
        """The marks of each test cell whose concerns all have a result."""
        return {
            cell.id: round(sum(c.points for c in cell.concerns if results[c.id].passed), 9)
            for exercise in self.exercises
            for cell in exercise.checks
            if all(concern.id in results for concern in cell.concerns)
        }

    @cached_property
    def cell_ids(self) -> dict[str, int]:
        """The position of each cell, by its nbgrader id and by its notebook id."""
        cells = enumerate(self.notebook["cells"])
        return {name: n for n, cell in cells for name in (cell.get("id"), grade_id(cell)) if name}

    @classmethod
    def read(cls, path: Path) -> "Master":
        try:
            notebook = json.loads(path.read_bytes())
            for cell in notebook["cells"]:
                cell["source"] = joined(cell["source"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a notebook: {error}") from error
        return cls.of(path.resolve().parent, notebook)

    @classmethod
    def of(cls, folder: Path, notebook: dict[str, Any]) -> "Master":
        files = tuple(notebook["metadata"].get("kmeans", {}).get("files", ()))
        try:
            exercises = _exercises(folder, notebook["cells"], files)
        except InputError as error:
            raise InputError(f"{folder.name}: {error}") from error
        return cls(folder.name, folder, notebook, exercises, _questions(notebook["cells"]), files)

    def _parsed(self, cell: Cell) -> list[ast.stmt]:
        try:
            return ast.parse(python(cell["source"])).body
        except SyntaxError as error:
            line = (error.text or "").strip()
            raise InputError(f"{self.name}: a lesson cell has a syntax error: {line}") from None


def is_master(path: Path) -> bool:
    """Whether a source notebook declares a lab. A course may hold plain assignments too."""
    try:
        return "kmeans" in json.loads(path.read_bytes())["metadata"]
    except (ValueError, KeyError, TypeError):
        return path.stem == path.parent.name  # so that reading it says what is wrong


def files_in(folder: Path) -> list[Path]:
    """Every file in a folder and below it, but for what editors and Python leave there."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    litter = (".", "__pycache__")
    return [
        path
        for path in paths
        if not any(part.startswith(litter) for part in path.relative_to(folder).parts)
        and not path.name.endswith("~")
    ]


def _questions(cells: list[Cell]) -> tuple[Question, ...]:
    found, prompt = [], ""
    for cell in (cell for cell in cells if cell["cell_type"] == "markdown"):
        if is_answer(cell):
            found.append(Question(grade_id(cell), points(cell), prompt, cell["source"]))
        else:
            prompt = cell["source"]
    return tuple(found)


def _exercises(folder: Path, cells: list[Cell], files: tuple[str, ...]) -> tuple[Exercise, ...]:
    if task := next((cell for cell in cells if grading(cell).get("task")), None):
        raise InputError(f"{grade_id(task)!r} is a task cell. Make it a manually graded answer.")
    answers = {grade_id(c): c for c in cells if is_answer(c) and c["cell_type"] == "code"}
    checks: dict[str, list[CheckCell]] = {name: [] for name in answers}
    checks |= {Path(file).stem: [] for file in files}
    for cell in filter(is_check, cells):
        owner = grade_id(cell).partition("-")[0]
        if owner not in checks:
            raise InputError(
                f"the id of test cell {grade_id(cell)!r} must start with an exercise's "
                f"name and a hyphen. The exercises are {', '.join(checks)}."
            )
        checks[owner].append(read_check(cell, folder))
        ids = [concern.id for check in checks[owner] for concern in check.concerns]
        if twice := next((name for name in ids if ids.count(name) > 1), None):
            raise InputError(f"two tests are called {twice}")
    return tuple(_exercise(name, answers.get(name), tuple(own)) for name, own in checks.items())


def _exercise(name: str, cell: Cell | None, checks: tuple[CheckCell, ...]) -> Exercise:
    if not cell:
        return Exercise(name, "", 0.0, checks)
    source = cell["source"]
    return Exercise(name, without_scheme(source), points(cell), checks, scheme_in(source))


def _is_definition(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):  # a constant such as `MAX_RESTARTS = 100`
        return not any(isinstance(part, ast.Name) for part in ast.walk(node.value))
    return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
