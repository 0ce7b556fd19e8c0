"""Change a rubric from the page. It is written into the master, its one home."""

import json
from dataclasses import replace
from typing import Any

from nbgrader.api import Gradebook

from kmeans_course.course.atomic import replacing
from kmeans_course.course.cells import grade_id, joined
from kmeans_course.course.master import Master
from kmeans_course.course.rubric import Item, Rubric, scheme_in, with_scheme
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.tables import WORDINGS
from kmeans_course.gradebook.tasks import Task
from kmeans_lib.errors import InputError


def rewrite(gradebook: Gradebook, master: Master, task: Task, rows: list[dict[str, Any]]) -> None:
    """Each row has `marks`, `words` and `note` as typed, and the words that it `was`, if any."""
    if not task.is_by_hand:
        raise InputError("Only what is marked by hand has a rubric.")
    rows = [row for row in rows if row["words"].strip() or row["was"]]
    items = tuple(_item(row) for row in rows)
    path = master.folder / f"{master.name}.ipynb"
    tables.lock(gradebook, master.name)
    notebook = json.loads(path.read_bytes())
    cell = next(cell for cell in notebook["cells"] if grade_id(cell) == task.cell)
    source = joined(cell["source"])
    old = Rubric.parse(scheme_in(source) if task.kind == "code" else source, task.points)
    scheme = str(replace(old, items=items))
    Rubric.parse(scheme, task.points)  # refuses an item that is there twice
    source = with_scheme(source, scheme) if task.kind == "code" else scheme
    cell["source"] = source.splitlines(keepends=True)

    now = {row["was"]: item.words for row, item in zip(rows, items, strict=True) if row["was"]}
    renamed = {first: now.get(last, last) for first, last in task.renamed.items()} | now
    key = {"lab": master.name, "cell": task.cell}
    gradebook.db.execute(WORDINGS.delete().filter_by(**key))
    gradebook.db.execute(WORDINGS.insert().values(**key, renamed=json.dumps(renamed)))
    with replacing(path) as partial:
        text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.chmod(path.stat().st_mode)
    gradebook.db.commit()


def _item(row: dict[str, Any]) -> Item:
    words, marks = " ".join(row["words"].split()), row["marks"].strip()
    notes = [f"  - {line}" for line in row["note"].splitlines() if line.strip()]
    items = Rubric.parse("\n".join(["Rubric", f"- [{marks}] {words}", *notes]), 0).items
    if len(items) != 1:
        raise InputError(f"The item {words!r} needs words, and marks such as 2, +1 or -0.5.")
    return items[0]
