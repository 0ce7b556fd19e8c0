"""`upgrade`, on a course folder that b2eecf7 made (see make_format1.py)."""

import csv
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from kmeans_course.authoring import catalogue
from kmeans_course.authoring.build import build
from kmeans_course.authoring.upgrade import upgrade
from kmeans_course.commands.cli import main
from kmeans_course.course.folder import Course
from kmeans_course.gradebook.staleness import stale
from kmeans_lib.errors import InputError

LABS = ["lab1_lloyd", "lab2_metrics", "lab3_mnist", "lab4_mtg"]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    top = tmp_path_factory.mktemp("format1")
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        archive.extractall(top, filter="data")
    return top


@pytest.fixture
def root(old, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(old / "course", tmp_path / "course"))
    return Path.cwd()


def exported(folder, lab):
    with open(folder / lab / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row["grade"] for row in csv.DictReader(file)}


def rows(root, query):
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return sorted(db.execute(query), key=str)


def stored(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.name != ".course.lock")
    found = {path.relative_to(root): path.read_bytes() for path in files if path.suffix != ".db"}
    return found, rows(root, "select * from kmeans_record")


def test_every_total_hand_mark_and_comment_is_kept(old, root):
    by_hand = "select id, manual_score from grade", "select id, manual_comment from comment"
    before = [rows(root, query) for query in by_hand]
    assert main(["upgrade"]) == 0
    for lab in LABS:
        main(["export", lab])
        assert exported(root / "export", lab) == exported(old / "exported", lab)
        assert any(exported(root / "export", lab).values())
    assert [rows(root, query) for query in by_hand] == before
    course = Course.open(root)
    assert course.labs == LABS
    assert course.master("lab4_mtg").automatic_points["prepare_data-rows"] == 10
    assert catalogue.entries(course.master("lab4_mtg"), "deck_distance")
    assert "student03@example.org" in stale(course, "lab4_mtg")  # as it was before


@pytest.mark.parametrize("lab", LABS)
def test_a_late_hand_in_is_graded_as_before(old, root, lab):
    upgrade(root)
    assert main(["collect", lab, str(old / "late" / f"{lab}_late@example.org.zip")]) == 0
    main(["grade", lab])
    main(["export", lab, "--automatic-only"])
    assert exported(root / "export", lab) == exported(old / "exported_later", lab)
    assert float(exported(root / "export", lab)["late@example.org"]) > 0


def test_an_upgraded_lab_builds_without_making_its_marks_stale(root):
    upgrade(root)
    course = Course.open(root)
    summary = build(course, ["lab3_mnist"])
    assert summary.ok, summary.lines
    assert stale(course, "lab3_mnist") == []


def test_a_kill_at_any_write_loses_nothing(old, root, tmp_path, monkeypatch):
    class Killed(BaseException):
        pass

    def dying(source, target):
        nonlocal writes
        if not (writes := writes - 1):
            raise Killed
        replace(source, target)

    clean = shutil.copytree(root, tmp_path / "clean")
    upgrade(clean)
    replace = os.replace
    for writes in (1, 2, 12, 7, 12, 12, 10):  # noqa: B007 (each attempt goes on from the last)
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(os, "replace", dying)
            upgrade(root)
        with pytest.raises(InputError, match="upgrade"):
            Course.open(root)
    upgrade(root)
    assert stored(root) == stored(clean)
    assert upgrade(root).lines == ["This course folder is up to date."]
    backup, master = root / "backups" / "format-1", "source/lab4_mtg/lab4_mtg.ipynb"
    assert (backup / master).read_bytes() == (old / "course" / master).read_bytes()
    assert rows(backup, "select * from kmeans_record") == stored(old / "course")[1]


@pytest.mark.parametrize("command", ["build", "grade lab4_mtg", "export lab4_mtg", "new extra"])
def test_other_commands_name_the_upgrade_and_change_nothing(old, root, capsys, command):
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "kmeans-course upgrade" in line and str(root) in line
    assert stored(root) == stored(old / "course")


def test_a_module_that_was_added_to_the_old_kit_is_asked_for(old, root):
    master = root / "source" / "lab4_mtg" / "lab4_mtg.ipynb"
    master.write_bytes(master.read_bytes().replace(b"import lab4", b"import ours"))
    with pytest.raises(InputError, match=r"hidden/ours\.py"):
        upgrade(root)
    assert not (root / "backups").exists()


def test_a_later_format_is_refused(root):
    with open(root / "nbgrader_config.py", "a", encoding="utf-8") as config:
        config.write("c.Labs.format = 99\n")
    with pytest.raises(InputError, match="a later release"):
        upgrade(root)


def test_nbgrader_says_to_upgrade_first(root):
    arguments = [sys.executable, "-m", "nbgrader", "generate_assignment", LABS[0], "--force"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 1
    assert "kmeans-course upgrade" in done.stderr and "Traceback" not in done.stderr
