"""`kmeans-lab check` and `kmeans-lab pack`: try the work as it would be handed in, and pack it."""

import io
import os
import re
import shutil
import tarfile
import time
from argparse import Namespace
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZipFile

from kmeans_lib.checks.progress import Standing
from kmeans_lib.commands.kernel import Trial
from kmeans_lib.errors import InputError, suggestion
from kmeans_lib.files.notebooks import BACKUPS, Notebook, choose, is_clutter, labs_among

MOST_FILES, MOST_BYTES = 2_000, 20 * 2**20  # that code can open without naming them


def check(options: Namespace) -> int:
    standing, _ = _examine(find(options.target, sure=False), options.timeout)
    return 1 if standing.failures else 0


def pack(options: Namespace) -> int:
    write_archive(find(options.target), options.id, options.format, options.timeout)
    return 0


def write_archive(notebook: Notebook, id: str, format: str = "zip", timeout: int = 30) -> str:
    if not re.fullmatch(r"\w[\w.@+-]{0,79}", id):
        raise InputError(f"The id {id!r} must be letters and digits, perhaps with _ . @ + or -.")
    if id == "YOUR_ID":
        raise InputError("Put your own student id in place of YOUR_ID.")
    standing, needed = _examine(notebook, timeout)
    archive, proper = f"{notebook.lab}_{id}.{format}", f"{notebook.lab}.ipynb"
    files = {proper: notebook.text.encode()}
    files |= {n: (notebook.folder / n).read_bytes() for n in needed if n not in (proper, archive)}
    if format == "zip":
        with ZipFile(archive, "w", ZIP_DEFLATED) as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
    else:
        with tarfile.open(archive, "w:gz") as tar:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size, entry.mtime = len(content), int(time.time())
                tar.addfile(entry, io.BytesIO(content))
    renamed = "" if notebook.path.name == proper else f"{notebook.path.name} as "
    print(f"\nWrote {archive}, which holds {renamed}{', '.join(files)}. Hand in that file.")
    if not standing.complete:
        print("Warning: the work is not complete (see above). You can pack it again at any time.")
    return archive


def find(target: str | None, sure: bool = True) -> Notebook:
    """The notebook at a path, or that of a lab in this folder or one below it."""
    place = Path(target or ".")
    if place.is_file() or place.suffix == ".ipynb":
        if not ((notebook := Notebook(place)).exercises or notebook.about):
            raise InputError(f"{place.name} is not a lab: it has no check cells.")
        return notebook
    labs, errors = labs_among(here := [*Path().glob("*.ipynb")])
    if target and target not in labs:
        labs, errors = labs_among([*here, *Path().glob("*/*.ipynb")])
    if target and target not in labs and place.is_dir():
        labs, errors = labs_among(place.glob("*.ipynb"))
    if not labs:
        nothing = "There is no lab notebook here. Change to the lab's folder."
        raise errors[0] if errors else InputError(nothing)
    if target and target not in labs and not place.is_dir():
        raise InputError(f"There is no lab called {target!r}. {suggestion(target, sorted(labs))}")
    if target not in labs and len(labs) > 1:
        raise InputError(f"There are several labs here. Name one of {', '.join(sorted(labs))}.")
    notebook, rivals = choose(labs.get(target or "") or labs.popitem()[1])
    doubt = f"{notebook.path} and {', '.join(rivals)} hold different answers."
    if rivals and sure:
        raise InputError(f"{doubt} Which is your work? Give that file in place of the lab's name.")
    for warning in [*errors, doubt] if rivals else errors:
        print(f"Warning: {warning}")
    return notebook


def _examine(notebook: Notebook, timeout: int) -> tuple[Standing, list[str]]:
    """Report on the work, and list the files that it needs. No cell can overwrite the originals."""
    print(f"Running {notebook.path} in a fresh kernel...", flush=True)
    sizes = _sizes(notebook.folder)
    public = set(notebook.about.get("public", ())) - set(notebook.files)
    named = _named(notebook, set(sizes) - public)
    totals = zip(sizes, accumulate(sizes.values()), strict=True)
    small = [name for name, total in totals if total <= MOST_BYTES]
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (copy := Path(folder, "copy").resolve()).mkdir()
        copy_files({*small, *named, *public} & sizes.keys(), notebook.folder, copy)
        (trial := Trial(notebook, copy, timeout)).finish(notebook)
    standing = Standing(notebook, trial.verdicts)
    failed = [verdict for verdict in standing.failures if verdict.state in ("failed", "delegated")]
    for paragraph in (*trial.notes.values(), *failed, standing):
        print(f"\n{paragraph}")
    opened = {name for name in sizes if str(copy / name) in trial.opened}
    return standing, sorted(named | opened - public)


def copy_files(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def _sizes(folder: Path) -> dict[str, int]:
    """The files around a notebook, smallest first. A mounted drive is not searched."""
    sizes: dict[str, int] = {}
    for parent, folders, names in os.walk(folder):
        own = (name for name in folders if name not in BACKUPS and not is_clutter([name, ""]))
        folders[:] = [name for name in own if not os.path.ismount(Path(parent, name))]
        for path in (Path(parent, name) for name in names if not is_clutter([name])):
            if path.is_file() and os.access(path, os.R_OK):
                sizes[path.relative_to(folder).as_posix()] = path.stat().st_size
        if len(sizes) > MOST_FILES:
            break
    return dict(sorted(sizes.items(), key=lambda file: file[1]))


def _named(notebook: Notebook, files: set[str]) -> set[str]:
    """The answer files, and those that the notebook or its helpers import, open or link to."""
    found, files = files & set(notebook.files), files - {notebook.path.name}
    text = unquote("\n".join(cell.source for cell in notebook.cells))
    while new := {name for name in files - found if _mentions(text, Path(name))}:
        found |= new
        helpers = (notebook.folder / name for name in new if name.endswith((".py", ".ipynb")))
        text = "\n".join(path.read_text("utf-8", "replace") for path in helpers)
    return found


def _mentions(text: str, path: Path) -> bool:
    module, name = re.escape(path.parts[0].removesuffix(".py")), re.escape(path.name)
    imported = path.suffix == ".py" and re.search(rf"(import|from|%run) +(.*, *)?{module}\b", text)
    return bool(imported or path.suffix and re.search(rf"{name}(?<![\w-]{name})\b", text))
