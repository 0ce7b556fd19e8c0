"""A lab as two pages that print well and need no network: a handout, and solutions for staff."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup, escape

from kmeans_course.course.atomic import replacing
from kmeans_course.course.cells import Cell, grade_id, is_answer, is_check, joined
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.pages.render import TEMPLATES, title
from kmeans_course.pages.text import code_to_html, lesson_to_html, media_type, picture_to_html

_PICTURE = re.compile(r'(?<=<img )([^>]*?)src="(?!data:|https?:)([^"]+)"')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
MACHINERY = ("find-library", "hand-in", "progress")  # cells that mean nothing on paper


def write_handouts(course: Course, master: Master, blank: list[Cell], solved: list[Cell]) -> None:
    """The cells come from runs of the release, so each page has the figures that its reader saw."""
    page = TEMPLATES.get_template("lesson.html")
    (course.root / "solutions").mkdir(mode=0o700, exist_ok=True)
    for folder, cells, staff in (("handouts", blank, False), ("solutions", solved, True)):
        shown = (c for c in cells if not (is_check(c) or c.get("id") in MACHINERY))
        blocks = [block for cell in shown for block in _blocks(master, cell, staff)]
        text = page.render(title=title(master), staff=staff, blocks=blocks)
        with replacing(course.root / folder / f"{master.name}.html") as partial:
            partial.write_text(text, "utf-8")


def _blocks(master: Master, cell: Cell, staff: bool) -> Iterator[tuple[str, Markup]]:
    """Each piece of a cell, with its style."""
    name = grade_id(cell)
    if cell["cell_type"] == "code":
        yield "answer" if is_answer(cell) else "code", Markup(code_to_html(cell["source"]))
        yield from (("output", shown) for shown in map(_output, cell["outputs"]) if shown)
        schemes = (e.scheme for e in master.exercises if staff and e.name == name and e.scheme)
        yield from (("scheme", _text(master, {"source": scheme})) for scheme in schemes)
    elif not is_answer(cell):
        yield "text", _text(master, cell) if cell["cell_type"] == "markdown" else Markup()
    elif staff:
        yield "scheme", _text(master, master.notebook["cells"][master.cell_ids[name]])
    else:
        yield "space", Markup()


def _text(master: Master, cell: Cell) -> Markup:
    def embedded(picture: re.Match[str]) -> str:
        name = unquote(picture[2])
        pasted = cell.get("attachments", {}).get(name.removeprefix("attachment:"), {})
        kind, data = next(iter(pasted.items()), (media_type(name), ""))
        if not data and (path := Path(master.folder, name)).is_file():
            data = base64.b64encode(path.read_bytes()).decode()
        return f'{picture[1]}src="data:{kind};base64,{escape(joined(data))}"'

    page = _PICTURE.sub(embedded, lesson_to_html(cell["source"]))
    return Markup(page.replace("<details>", "<details open>"))


def _output(output: Cell) -> Markup:
    if picture := output.get("data", {}).get("image/png"):
        return Markup(picture_to_html("image/png", picture))
    text = _COLOUR.sub("", output.get("text", "")).strip("\n")
    return Markup("<pre>{}</pre>").format(text) if text and text[0] != "○" else Markup()
