"""Grading's records in format 1. Marks that were up to date stay so, and none is changed."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import select

from kmeans_course.course.cells import joined
from kmeans_course.course.folder import Course
from kmeans_course.course.settings import Grading
from kmeans_course.course.summary import counted
from kmeans_course.gradebook.staleness import basis_of
from kmeans_course.gradebook.tables import RECORDS, exists
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_lib.errors import InputError

HASHED = ("kmeans_course/grading", "kmeans_course/sandbox", "kmeans_lib/checks")
SKIPPED = {"__MACOSX", "__pycache__", ".git", "kmeans_lib"}
HELD = "It needs a package that the grader lacks."


def migrate_records(
    course: Course, lab: str, old_master: dict[str, Any] | None, kit: Mapping[str, bytes]
) -> str:
    """Without the master as it was when they were graded, no marks are up to date."""
    old_basis = _basis(course, lab, old_master, kit) if old_master else ""
    try:
        basis, note = basis_of(course, course.master(lab)), ""
    except InputError as error:  # One broken master must not hold up the other labs.
        basis, old_basis, note = "", "", f" Mend it, then grade again: {error}"
    with course.gradebook() as gradebook:
        db, ours = gradebook.db, RECORDS.c.lab == lab
        graded = exists(gradebook, RECORDS)
        rows = db.scalars(select(RECORDS.c.record).where(ours)).all() if graded else []
        for record in map(json.loads, rows):
            folder = course.submitted(lab, record["student"])
            try:
                if record["fingerprint"] == _fingerprint(old_basis, _files(folder)):
                    record["fingerprint"] = fingerprint(basis, read_folder(folder))
            except (OSError, InputError):
                pass  # Grading will say what is wrong with it.
            for result in record["results"].values():
                result |= {"held": HELD} if result.pop("undecided", False) else {}
            row = RECORDS.update().where(ours, RECORDS.c.student == record["student"])
            db.execute(row.values(record=json.dumps(record)))
        db.commit()
    return f"{counted(len(rows), 'graded submission')} kept.{note}"


def _basis(course: Course, lab: str, notebook: dict[str, Any], kit: Mapping[str, bytes]) -> str:
    files = {
        f"{path.parent.name}/{path.name}": kit[str(path)]
        for folder in HASHED
        for path in map(PurePosixPath, kit)
        if str(path.parent) == folder and path.suffix == ".py"
    }
    helper = f"hidden/{lab.partition('_')[0]}.py"
    if f"kmeans_course/{helper}" in kit:
        files[helper] = kit[f"kmeans_course/{helper}"]
    elif (course.source(lab) / helper).exists():
        files[helper] = (course.source(lab) / helper).read_bytes()
    if notebook["metadata"].get("kmeans", {}).get("files"):
        held = sorted(course.root.glob("datasets/heldback/*.npz"))
        files |= {f"heldback/{path.name}": path.read_bytes() for path in held}
    settings = course.settings(Grading)
    cells = [(joined(c["source"]), c["metadata"].get("nbgrader")) for c in notebook["cells"]]
    described = json.dumps([cells, settings.seconds, settings.memory_mb], sort_keys=True)
    return _fingerprint(described, files)


def _files(folder: Path) -> dict[str, bytes]:
    files = {}
    for parent, folders, names in os.walk(folder):
        own = (name for name in folders if not Path(parent, name, "pyvenv.cfg").exists())
        folders[:] = sorted(set(own) - SKIPPED)
        for path in (Path(parent, name) for name in sorted(names)):
            name = path.relative_to(folder).as_posix()
            plain = path.is_file() and not path.is_symlink()
            if plain and name not in ("timestamp.txt", "submission_secret.txt"):
                files[name.encode(errors="replace").decode()] = path.read_bytes()
    return files


def _fingerprint(basis: str, files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(basis.encode())
    for name, content in files.items():
        digest.update(f"{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()
