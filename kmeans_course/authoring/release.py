"""Make a lab's release with nbgrader's own generator, in a staging folder."""

import copy
import json
import logging
import re
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import SourceCell
from nbgrader.converters import GenerateAssignment
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from kmeans_course.authoring import bundle, first_cell
from kmeans_course.authoring.leaks import is_shown
from kmeans_course.course.atomic import write_files
from kmeans_course.course.cells import Cell, grade_id, is_answer, locked
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.course.rubric import Rubric
from kmeans_course.course.tailoring import Labs
from kmeans_course.gradebook import lateness
from kmeans_course.gradebook.ledger import register
from kmeans_lib.errors import InputError

_BELOW_SOLUTION = re.compile(r"\A(.*END SOLUTION[^\n]*\n)(.*)", re.DOTALL)


def lesson(course: Course, master: Master) -> dict[str, Any]:
    """The master with the course's terms, and with nothing that a run or a paste left in it."""
    cells = [_tidy(cell) for cell in master.notebook["cells"]]
    settings = course.settings(Labs)
    name = _literal(settings.course or course.directory.course_id)
    terms = f"**Course:** {name}. {_literal(lateness.terms(course, master.name))}".strip()
    after_title = 1 if cells and cells[0]["cell_type"] == "markdown" else 0
    cells.insert(after_title, first_cell.cell(master.name, settings.address))
    cells.insert(0, locked("markdown", "course-terms", terms))
    metadata = {k: v for k, v in master.notebook["metadata"].items() if k != "widgets"}
    return master.notebook | {"cells": cells, "metadata": metadata, "nbformat_minor": 5}


def generate(course: Course, master: Master, staging: Path, save: bool) -> Path:
    """Run `nbgrader generate_assignment`, which writes to the gradebook only if `save`."""
    notebook = lesson(course, master)
    source = staging / "source" / master.name
    source.mkdir(parents=True, exist_ok=True)
    cells = [cell | {"id": cell.get("id", f"cell-{n}")} for n, cell in enumerate(notebook["cells"])]
    nbformat.write(nbformat.from_dict(notebook | {"cells": cells}), source / f"{master.name}.ipynb")
    if save:
        _make_room(course, master, cells)
    config = copy.deepcopy(course.config)
    config.merge(
        Config(
            SaveCells={"enabled": save},
            CourseDirectory={"root": str(staging)},
            GenerateAssignment={"exporter_class": "nbconvert.exporters.NotebookExporter"},
        )
    )
    for template in (config.IncludeHeaderFooter.get(end) for end in ("header", "footer")):
        if template:
            (staging / template).parent.mkdir(parents=True, exist_ok=True)
            if not Path(template).is_absolute():
                shutil.copyfile(course.root / template, staging / template)
    directory = CourseDirectory(config=config, db_url=course.directory.db_url)
    directory.assignment_id = master.name
    directory.source_directory, directory.release_directory = "source", "release"
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(errors := _Errors())
    app = GenerateAssignment(directory, config=config, log=log, force=True, no_database=not save)
    try:
        app.start()
    except NbGraderException as error:
        raise InputError(f"nbgrader cannot generate it: {errors.cause or error}") from error
    release = staging / "release" / master.name
    write_files(release, master.public_files | {"lab.json": _about(course, master)})
    bundle.equip(release, master.notebook["metadata"]["kmeans"].get("data"), course.root)
    return release


def was_run(released: bytes) -> bool:
    """Whether someone has worked in a released notebook."""
    return bool(re.search(rb'"execution_count": \d', released))


def _about(course: Course, master: Master) -> bytes:
    marks = {c.called: c.points for e in master.exercises for c in e.checks if c.called}
    address = course.settings(Labs).address
    about = {"lab": master.name, "files": master.files, "marks": marks, "address": address}
    return json.dumps(about, indent=1).encode() + b"\n"


def _tidy(cell: Cell) -> Cell:
    linked = cell["source"].replace(" ", "%20")
    kept = {
        name: data
        for name, data in cell.get("attachments", {}).items()
        if not is_answer(cell) and is_shown(f"attachment:{name}".replace(" ", "%20"), linked)
    }
    tidy = {key: value for key, value in cell.items() if key != "attachments"}
    tidy["metadata"] = {k: v for k, v in cell["metadata"].items() if k != "execution"}
    if is_answer(cell) and cell["cell_type"] == "markdown":
        tidy["source"] = _BELOW_SOLUTION.sub(_without_rubric, cell["source"])
    return tidy | ({"attachments": kept} if kept else {})


def _without_rubric(text: re.Match[str]) -> str:
    """nbgrader hands out whatever stands outside the solution's markers."""
    return f"{text[1]}\n{Rubric.parse(text[2], 0).answer}"


def _literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>&$|#~]", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split()))


def _make_room(course: Course, master: Master, cells: list[Cell]) -> None:
    """nbgrader refuses to add or remove a cell once there are submissions, so do that first."""
    with course.gradebook() as gradebook:
        notebook = register(gradebook, master)
        for stored in notebook.source_cells:
            gradebook.db.delete(stored)
        gradebook.db.flush()
        gradebook.db.add_all(
            SourceCell(name=grade_id(cell), cell_type=cell["cell_type"], notebook=notebook)
            for cell in cells
            if grade_id(cell)
        )
        gradebook.db.commit()


class _Errors(logging.Handler):
    """nbgrader logs the cause of a failure, and raises something else."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback"):
            self.cause = record.getMessage().strip().splitlines()[-1]
