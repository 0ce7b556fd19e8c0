"""What nbgrader's metadata and markers say about a master's cell."""

import re
from typing import Any

Cell = dict[str, Any]

_SOLUTION = re.compile(r"^([ \t]*).*BEGIN SOLUTION.*\n(?s:.*?)END SOLUTION.*$", re.MULTILINE)
_HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS.*\n(?s:.*?)END HIDDEN TESTS.*\n?", re.MULTILINE)
_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def joined(text: str | list[str]) -> str:
    """A notebook stores text whole or in lines. Joining a whole one would go letter by letter."""
    return text if isinstance(text, str) else "".join(text)


def grading(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def grade_id(cell: Cell) -> str:
    return grading(cell).get("grade_id", "")


def points(cell: Cell) -> float:
    return float(grading(cell).get("points") or 0) if grading(cell).get("grade") else 0.0


def is_answer(cell: Cell) -> bool:
    return grading(cell).get("solution", False)


def is_check(cell: Cell) -> bool:
    return grading(cell).get("grade", False) and not is_answer(cell)


def locked(kind: str, name: str, source: str) -> Cell:
    """A cell that students read or run, but do not change."""
    about = {"grade_id": name, "locked": True, "schema_version": 3}
    about |= dict.fromkeys(("grade", "solution", "task"), False)
    cell = {"cell_type": kind, "id": name, "metadata": {"nbgrader": about}, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def without_hidden_tests(source: str) -> str:
    return _HIDDEN.sub("", source).rstrip("\n")


def solved(source: str) -> str:
    """A solution cell as a student might have written it."""
    return _MARKER.sub("", source).rstrip()


def blank(source: str) -> str:
    """A solution cell as students receive it."""
    stub = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"
    return _SOLUTION.sub(stub, source).rstrip("\n")
