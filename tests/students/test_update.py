"""Corrected releases: `kmeans-lab update`, and a new bundle unzipped over an old one."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_lib.commands.cli import main
from tests.students.toy import NOTEBOOK, RIGHT, STUB, bundle, forget, release, work, write

CORRECTIONS = {
    "title": "# Doubling, corrected",
    "quadruple": STUB.format("quadruple") + "  # x > 0",
}
HALF = "def quadruple(x):\n    y = double(x)\n    raise NotImplementedError()"


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    return bundle(tmp_path_factory.mktemp("corrected"), **CORRECTIONS)


def cells(path=NOTEBOOK):
    nbformat.validate(notebook := json.loads(path.read_bytes()))
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    return {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}


def test_the_work_moves_and_the_old_files_are_kept(folder, corrected, capsys):
    release(folder, inline=True)
    write(**{"checks.py": "# edited", "mine.py": "", "kmeans_lib/gone.py": ""})
    edits = {"double": RIGHT, "quadruple": HALF, "why": "Because.", "picks": "picks = [3]"}
    work(**edits, title="# Doubling\nMy note.", after={"setup": ["a = 1", "b = 2"]})
    before = NOTEBOOK.read_bytes()
    assert main(["update", str(corrected)]) == 0
    assert "# x > 0" in capsys.readouterr().out  # the start of an answer that was begun changed

    now = cells()
    assert edits.items() <= now.items() and "double-check" in now and "double-two" not in now
    start = [CORRECTIONS["title"], "# Doubling\nMy note.", now["setup"], "a = 1", "b = 2", RIGHT]
    assert list(now.values())[1:7] == start
    (kept,) = Path("before-update").iterdir()
    assert (kept / NOTEBOOK).read_bytes() == before
    assert (kept / "checks.py").read_bytes() == b"# edited" != Path("checks.py").read_bytes()
    assert Path("mine.py").exists() and not Path("kmeans_lib/gone.py").exists()
    assert Path("kmeans_lib/commands/update.py").exists()

    assert main(["update", str(corrected)]) == 0
    assert list(cells().values()) == list(now.values())


@pytest.mark.parametrize("ids", [False, True])
def test_a_notebook_with_no_record_of_its_release(folder, corrected, ids):
    release(folder)
    work(double=RIGHT, why="Because.", after={"double": ["a = 1"]})
    forget(ids=ids)
    assert main(["update", str(corrected)]) == 0
    now = cells()
    assert (CORRECTIONS | {"double": RIGHT, "why": "Because."}).items() <= now.items()
    assert set(now.values()) - set(cells(corrected.parent / "release" / NOTEBOOK).values()) == {
        *(RIGHT, "Because.", "a = 1"),
        *["# Doubling"] * ids,  # which might be the student's
    }


IDS = st.sampled_from(["title", "setup", "double", "quadruple", "picks", "prompt", "why"])


@settings(max_examples=25)
@given(st.dictionaries(IDS, st.booleans()), st.sets(IDS), st.randoms())
def test_nothing_typed_is_lost_or_doubled(folder, corrected, edited, followed, random):
    if not Path("blank").exists():
        release(folder / "blank")
    shutil.copy("blank" / NOTEBOOK, NOTEBOOK)
    typed = {name: f"in_{name} = 1" if kept else None for name, kept in edited.items()}
    work(**typed, after={name: [f"after_{name} = 1"] for name in followed})
    random.shuffle((notebook := nbformat.read(NOTEBOOK, 4)).cells)
    nbformat.write(notebook, NOTEBOOK)
    own = sorted(source for source in cells().values() if source.endswith(" = 1"))
    assert main(["update", str(corrected.parent / "release"), "toy.ipynb"]) == 0
    assert sorted(source for source in cells().values() if source.endswith(" = 1")) == own
    assert cells().keys() >= cells(corrected.parent / "release" / NOTEBOOK).keys()


def test_unzipping_replaces_no_work_and_the_new_library_updates_the_old_folder(
    folder, corrected, tmp_path, students_python
):
    zipfile.ZipFile(bundle(tmp_path / "first")).extractall()
    (old,) = folder.iterdir()
    work(old / NOTEBOOK, double=RIGHT)
    (old / "kmeans_lib/commands/update.py").unlink()  # as in the oldest bundles
    zipfile.ZipFile(corrected).extractall()
    assert cells(old / NOTEBOOK)["double"] == RIGHT
    (new,) = set(folder.iterdir()) - {old}
    subprocess.run([students_python, "-m", "kmeans_lib", "update", ".", old], cwd=new, check=True)
    assert (CORRECTIONS | {"double": RIGHT}).items() <= cells(old / NOTEBOOK).items()
    assert (old / "kmeans_lib/commands/update.py").exists()
