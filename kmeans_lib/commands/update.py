"""`kmeans-lab update`: move half-done work into a corrected release, and keep the old files."""

import json
import shutil
import time
import uuid
from argparse import Namespace
from filecmp import cmpfiles
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from zipfile import BadZipFile, ZipFile

from kmeans_lib.commands.handin import copy_files, find
from kmeans_lib.errors import InputError
from kmeans_lib.files.notebooks import Cell, Notebook, digest, manifest


def update(options: Namespace) -> int:
    with TemporaryDirectory() as unzipped:
        new = _release(options.bundle, Path(unzipped))
        old = find(options.target or new.lab)
        if old.lab != new.lab or old.folder.samefile(new.folder):
            raise InputError(f"{options.bundle} is not another release of {old.path}.")
        content = new.content | {"cells": _merged(old, new)}
        fresh = set(new.about["public"]) - {n for n in new.files if (old.folder / n).exists()}
        same, _, _ = cmpfiles(old.folder, new.folder, fresh, shallow=False)
        replaced = [name for name in fresh - set(same) if (old.folder / name).exists()]
        (backups := old.folder / "before-update").mkdir(exist_ok=True)
        kept = Path(mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M-"), dir=backups))
        copy_files([old.path.name, *replaced], old.folder, kept)
        copy_files(fresh, new.folder, old.folder)
        old.path.write_text(json.dumps(content, indent=1), "utf-8")
        shutil.rmtree(old.folder / "kmeans_lib", ignore_errors=True)
        shutil.copytree(new.folder / "kmeans_lib", old.folder / "kmeans_lib", dirs_exist_ok=True)
    print(f"{old.path} now holds your work in the new release. The old files are in {kept}.")
    print("If it is open, choose File > Reload Notebook from Disk, and restart the kernel.")
    return 0


def _release(bundle: Path, scratch: Path) -> Notebook:
    try:
        if not bundle.is_dir():
            ZipFile(bundle).extractall(scratch)
    except BadZipFile:
        raise InputError(f"{bundle} is not a whole zip file. Download it again.") from None
    top = bundle if bundle.is_dir() else scratch
    for folder in (top, *top.glob("*")):
        if "public" in (about := manifest(folder)) and (folder / "kmeans_lib").is_dir():
            return Notebook(folder / f"{about['lab']}.ipynb")
    raise InputError(f"{bundle} is not a lab's bundle: it needs a lab.json and a kmeans_lib.")


def _merged(old: Notebook, new: Notebook) -> list[dict[str, Any]]:
    """The new cells, with the student's in their places or after the cell that they followed."""
    places: list[list[dict[str, Any]]] = [[], *([cell.stored] for cell in new.cells)]
    free, at = dict(enumerate(new.cells, 1)), 0
    present = {cell.id for cell in old.cells}
    for cell in old.cells:
        same = [n for n in free if free[n].id == cell.id]
        lost = [n for n in free if free[n].id not in present and _alike(cell, free[n], n - at)]
        twin = free.pop(at := (same or lost)[0]) if same or lost else None
        if not old.is_changed(cell) or twin and twin.source == cell.source:
            continue
        corrected = twin and old.released.get(twin.id) != digest(twin.source)
        if twin and (twin.is_answer or not corrected or twin.source in cell.source):
            names = {key: twin.stored[key] for key in ("id", "metadata") if key in twin.stored}
            places[at][0] = cell.stored | names
            if twin.is_answer and twin.is_code and corrected and twin.id in old.released:
                print(f"Compare your {twin.id} with its corrected start:\n\n{twin.source}\n")
        # With no record of its release, a lesson's cell that differs is taken to be outdated.
        elif old.released or not (cell.is_locked or twin and not cell.is_code):
            places[at].append(cell.stored | {"id": uuid.uuid4().hex[:8], "metadata": {}})
    return [stored for place in places for stored in place]


def _alike(cell: Cell, new: Cell, distance: int) -> bool:
    """Whether a cell that has lost its id is this new one, which is `distance` cells further on."""
    fits = cell.defines(new.id) if new.is_code else distance == 1 and not cell.is_code
    unchanged = distance > 0 and cell.source == new.source and not cell.is_blank
    return unchanged or new.is_answer and fits
