"""Make a fresh course folder."""

import shutil
from pathlib import Path

from kmeans_course.authoring.new import copy_lab
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.course.master import is_master
from kmeans_course.course.template import TEMPLATE
from kmeans_lib.errors import InputError

FILES = (CONFIG_FILE, "environment.yml", ".gitignore")


def init(path: Path) -> Course:
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise InputError(f"{path} already holds something. Name a new or empty folder.")
    (path / "notebooks").mkdir(parents=True)
    (path / "exchange").mkdir()
    (path / "source").mkdir()
    for private in (path, path / "source"):  # from other users of a shared machine
        private.chmod(0o700)
    for master in TEMPLATE.glob("source/*/*.ipynb"):
        if master.stem == master.parent.name and is_master(master):  # a checkout may hold others
            copy_lab(master.parent, path / "source" / master.stem)
    for file in (*FILES, *(f"notebooks/{p.name}" for p in TEMPLATE.glob("notebooks/*.ipynb"))):
        shutil.copyfile(TEMPLATE / file, path / file)
    return Course.open(path)
