"""Whose marks are out of date: those whose work, cases, solutions, limits or grader changed."""

import ast
import json
from functools import lru_cache
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment

import kmeans_lib
from kmeans_course.course.folder import Course
from kmeans_course.course.magics import python
from kmeans_course.course.master import HIDDEN, Master, files_in
from kmeans_course.course.settings import Grading
from kmeans_course.gradebook.ledger import records
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_lib import data
from kmeans_lib.errors import InputError

GRADER_VERSION = 2  # raise it with any change to the kit that can change a mark
# The parts of the students' library that cases and answers compute with.
LIBRARY = (
    "engine/*.py",
    "files/[dst]*.py",
    "checks/chance.py",
    "checks/values.py",
    "data.py",
    "pca.py",
)
PROSE = (".md", ".html", ".pdf", ".svg", ".gif")


def stale(course: Course, lab: str, among: list[str] | None = None) -> list[str]:
    """The students whose marks are not for their present files and the present master."""
    with course.gradebook() as gradebook:
        students = course.students(lab) if among is None else among
        return changed(course, course.master(lab), gradebook, students)


def changed(course: Course, master: Master, gradebook: Gradebook, students: list[str]) -> list[str]:
    known = {r.student: r.fingerprint for r in records(gradebook, master.name, students)}
    rows = gradebook.db.query(SubmittedAssignment.student_id)
    entered = {row[0] for row in rows.filter(SubmittedAssignment.assignment.has(name=master.name))}
    basis = basis_of(course, master)

    def is_current(student: str) -> bool:
        if not (known.get(student) and student in entered):
            return False
        try:
            files = read_folder(course.submitted(master.name, student))
        except InputError:
            return False
        graded = graded_file(course, master.name, student).exists()
        return graded and known[student] == fingerprint(basis, files)

    return [student for student in students if not is_current(student)]


def basis_of(course: Course, master: Master) -> str:
    """A digest of all that a record depends on, the submission aside.

    Marks, weights and tailoring are left out, as they are applied when a record is read.
    """
    master, settings = master.whole, course.settings(Grading)
    described = [
        GRADER_VERSION,
        settings.seconds,
        settings.memory_mb,
        master.files,
        sorted(question.id for question in master.questions),
        _meaning(master.provided),
        [
            [e.name, _meaning(e.source), {c.id: _meaning(c.source) for c in e.concerns}]
            for e in master.exercises
        ],
    ]
    library = Path(*kmeans_lib.__path__)
    paths = {f"/{p.relative_to(library).as_posix()}": p for g in LIBRARY for p in library.glob(g)}
    paths |= {f"/{path.name}": path for path in data.folder().glob("*.npz")}
    paths |= {name: master.folder / name for name in master.public_files}
    for path in files_in(master.folder / HIDDEN):
        paths[path.relative_to(master.folder).as_posix()] = path
    illustrations = _illustrations(master)
    contents = {
        name: _meaning(path.read_bytes()).encode() if path.suffix == ".py" else path.read_bytes()
        for name, path in sorted(paths.items())
        if not (path.suffix in PROSE or path.parent.name == "catalogue" or name in illustrations)
    }
    return fingerprint(json.dumps(described, sort_keys=True), contents)


def graded_file(course: Course, lab: str, student: str) -> Path:
    return course.autograded(lab, student) / f"{lab}.ipynb"


def _illustrations(master: Master) -> set[str]:
    """The pictures that no code names."""
    code = [cell["source"] for cell in master.notebook["cells"] if cell["cell_type"] == "code"]
    files = files_in(master.folder)
    text = "".join(code + [path.read_text("utf-8") for path in files if path.suffix == ".py"])
    pictures = (path for path in files if path.suffix.lower() in (".png", ".jpg", ".jpeg"))
    return {p.relative_to(master.folder).as_posix() for p in pictures if p.stem not in text}


@lru_cache(maxsize=512)
def _meaning(source: str | bytes) -> str:
    """Code without its layout, comments, docstrings and weights, alike on every Python."""
    try:
        tree = ast.parse(python(source) if isinstance(source, str) else source)
    except SyntaxError:
        return repr(source)
    return repr(_plain(tree))


def _plain(node: object) -> object:
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_text(item)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "concern":
        node.keywords = [keyword for keyword in node.keywords if keyword.arg != "weight"]
    fields = (getattr(node, name, None) for name in node._fields)
    return [type(node).__name__, *(_plain(f) for f in fields if f is not None and f != [])]


def _is_text(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
