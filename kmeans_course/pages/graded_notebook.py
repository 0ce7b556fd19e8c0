"""The notebook that markers read in Formgrader: the master, holding one student's work."""

import html
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from kmeans_course.course.cells import grade_id, grading, is_answer, is_check
from kmeans_course.course.digest import digest
from kmeans_course.course.master import Master
from kmeans_course.grading.record import Exhibit, Record, Result
from kmeans_course.pages.text import file_to_html, picture_to_html, to_html
from kmeans_course.submission.cells import Cell
from kmeans_course.submission.work import Work
from kmeans_lib.files.notebooks import PLACEHOLDER

NEARBY = 3  # the student's own figures are kept this many code cells before a question
PRINTED_LIMIT = 5_000
STAMP = "kmeans_shown"  # first in the file, so that it can be checked without parsing the rest

Json = dict[str, Any]


def graded_notebook(master: Master, work: Work, record: Record) -> bytes:
    return in_line(master.notebook | {"cells": list(_cells(master, work, record))}, master, False)


def cells_near(cells: list[Json], question: str) -> list[Json]:
    """The lesson's code cells that a question is likely to be about, nearest first."""
    place = next((n for n, cell in enumerate(cells) if grade_id(cell) == question), 0)
    before, after = (
        [c for c in side if c["cell_type"] == "code" and not (is_answer(c) or is_check(c))]
        for side in (cells[:place][::-1], cells[place : place + NEARBY + 1])
    )
    return before[:NEARBY] + after


def _cells(master: Master, work: Work, record: Record) -> Iterator[Json]:
    if notes := list(dict.fromkeys(record.flags + record.repairs)):
        items = "".join(f"<li>{html.escape(note)}</li>" for note in notes)
        yield _note("repairs", _box("warning", "Repairs and flags", f"<ul>{items}</ul>"))
    lesson = master.notebook["cells"]
    starters = {exercise.name: exercise.starter for exercise in master.exercises}
    checks = {cell.id: cell for exercise in master.exercises for cell in exercise.checks}
    near = {id(cell) for name in master.hand_points for cell in cells_near(lesson, name)}
    theirs = dict(zip(work.origins, work.cells, strict=True))
    for position, cell in enumerate(lesson):
        name = grade_id(cell)
        if is_check(cell):
            outputs = [_verdict(record.results[each.id]) for each in checks[name].concerns]
            yield cell | {"source": f"# Check {name}", "outputs": outputs}
        elif is_answer(cell):
            if name in starters:
                yield cell | {"source": record.answers.get(name, starters[name])}
            else:
                yield cell | {"source": _written(record.answers.get(name, PLACEHOLDER), work, name)}
            if shown := [
                _exhibit(each, work) for each in record.exhibits if name in each.questions
            ]:
                yield _note(f"exhibits-{position}", "".join(shown))
        elif id(cell) in near:
            yield cell | {"outputs": list(_outputs(theirs.get(position)))}
        else:
            yield cell


def in_line(notebook: Json, master: Master, stale: bool) -> bytes:
    """A graded notebook with what can change without grading: marks, schemes and tailoring."""
    boxes, schemes = _boxes(master), _schemes(master)
    cells = [_note("stale", _stale(master.name))] if stale else []
    for cell in notebook["cells"]:
        name = grade_id(cell)
        if re.fullmatch(r"stale|scheme-\d+", cell.get("id", "")):
            continue
        if name:
            about = boxes.get(name) or grading(cell) | {"grade": False, "solution": False}
            cell = cell | {"metadata": cell["metadata"] | {"nbgrader": about}}
        cells.append(cell)
        if schemes.get(name):
            cells.append(_note(f"scheme-{len(cells)}", _scheme(schemes[name])))
    others = {key: value for key, value in notebook["metadata"].items() if key != STAMP}
    first = {"metadata": {STAMP: stamp(master, stale)} | others}
    return json.dumps(first | notebook | first | {"cells": cells}).encode()


def stamp(master: Master, stale: bool) -> str:
    return digest([_boxes(master), _schemes(master), stale])


def _boxes(master: Master) -> dict[str, Json]:
    return {grade_id(cell): grading(cell) for cell in master.notebook["cells"] if grade_id(cell)}


def _schemes(master: Master) -> dict[str, str]:
    schemes = {exercise.name: exercise.scheme for exercise in master.exercises}
    return schemes | {question.id: question.scheme for question in master.questions}


def _stale(lab: str) -> str:
    advice = f"The work or the lab has changed since. Run <code>kmeans-course grade {lab}</code>."
    return _box("danger", "This is out of date", f"<p>{advice}</p>")


def _written(answer: str, work: Work, name: str) -> str:
    pasted = (picture_to_html(*picture) for picture in work.writing.images.get(name, ()))
    return _one_block(to_html(answer) + "".join(pasted))


def _exhibit(exhibit: Exhibit, work: Work) -> str:
    picture = file_to_html(exhibit.file, lambda: work.files[exhibit.file])
    return _box("warning", html.escape(exhibit.title), to_html(exhibit.text) + picture)


@lru_cache(maxsize=64)
def _scheme(scheme: str) -> str:
    return _box("info", "Marking scheme, for staff only", to_html(scheme))


def _box(style: str, title: str, body: str) -> str:
    return _one_block(f'<div class="alert alert-{style} tex2jax_ignore"><b>{title}</b>{body}</div>')


def _one_block(markup: str) -> str:
    """Formgrader reads a cell as Markdown, which leaves HTML alone only up to a blank line."""
    return re.sub(r"[\r\n]", "&#10;", markup)


def _note(cell_id: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": source}


def _verdict(result: Result) -> Json:
    if result.passed:
        return _stream("stdout", f"✓ {result.concern}\n")
    lines = f"✗ {result.concern}", result.held, result.detail, result.diagnosis
    return _stream("stderr", "".join(f"{line}\n" for line in lines if line))


def _stream(name: str, text: str) -> Json:
    return {"output_type": "stream", "name": name, "text": text}


def _outputs(cell: Cell | None) -> Iterator[Json]:
    """What the student saw when they answered: text and pictures, never HTML."""
    if cell and cell.printed:
        yield _stream("stdout", cell.printed[:PRINTED_LIMIT])
    for kind, data in cell.images if cell else ():
        if kind in ("image/png", "image/jpeg") and picture_to_html(kind, data):
            yield {"output_type": "display_data", "metadata": {}, "data": {kind: data}}
