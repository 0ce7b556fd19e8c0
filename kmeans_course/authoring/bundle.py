"""What a student gets for one lab, as a zip or through the exchange, and nothing of the staff's."""

import hashlib
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

import nbformat

import kmeans_lib
from kmeans_course.authoring.first_cell import PACKAGES
from kmeans_course.course.atomic import replacing, write_files
from kmeans_course.course.template import TEMPLATE
from kmeans_lib import data
from kmeans_lib.files.notebooks import Notebook, digest, manifest

README = """\
# {lab}
1. Once: `pip install jupyterlab anywidget {packages}` (or, with conda, use environment.yml).
2. In this folder, run `jupyter lab {lab}.ipynb` and work from top to bottom. No network is needed.
3. The last cell shows where you stand, and makes the file to hand in. So do
   `python -m kmeans_lib check` and `python -m kmeans_lib pack {lab} --id YOUR_ID`.

Have you begun an earlier release of this lab? To correct it and keep your work, run this here:
`python -m kmeans_lib update . YOUR_OLD_FOLDER`
"""
PACKED = "kmeans_lib/packed/"
# A student's nbgrader has none of our settings. By default, `fetch` and `submit` skip __pycache__.
LOADER = '''\
"""Load the library, after moving it to where `nbgrader submit` does not copy it."""

import shutil
from importlib.util import find_spec
from pathlib import Path

_packed = Path(__file__).resolve().with_name("packed")
_home = _packed.with_name("__pycache__") / "kmeans_lib"
if _kit := find_spec("kmeans_course"):  # An instructor's release must stay whole.
    _home = Path(_kit.origin).parent.with_name("kmeans_lib")
elif _packed.exists():
    shutil.rmtree(_home, ignore_errors=True)
    _home.parent.mkdir(exist_ok=True)
    _packed.rename(_home)
elif not _home.exists():
    raise ImportError("The library is gone. Run `nbgrader fetch_assignment --replace` on this lab.")
__path__[:], __file__ = [str(_home)], str(_home / "__init__.py")
exec(Path(__file__).read_bytes())
'''


def equip(release: Path, wanted: Sequence[str] | None, root: Path) -> None:
    """Add the library to a generated release, and record what `pack` and `update` ask of it.

    `wanted` names the files of the course's datasets/ that the lab needs, without their endings.
    """
    about = manifest(release)
    notebook = Notebook(release / f"{about['lab']}.ipynb")
    released = {cell.id: digest(cell.source) for cell in notebook.cells}
    notebook.content["metadata"].setdefault("kmeans", {})["released"] = released
    nbformat.write(nbformat.from_dict(notebook.content), notebook.path)
    about["public"] = sorted(set(_tree(release)) - {notebook.path.name})
    about["exercises"] = notebook.exercises
    about["questions"] = [cell.id for cell in notebook.cells if cell.is_answer and not cell.is_code]
    files = {"lab.json": f"{json.dumps(about, indent=1)}\n".encode()}
    files |= {"kmeans_lib/__init__.py": LOADER.encode()}
    files |= {
        PACKED + name: path.read_bytes() for name, path in _library(wanted or (), root).items()
    }
    write_files(release, files)


def bundle_files(lab: str, release: Path, root: Path) -> dict[str, bytes]:
    """An equipped release, with the library in its usual place and the means to start."""
    environment = (folder / "environment.yml" for folder in (root, TEMPLATE))
    paths = {"environment.yml": next(filter(Path.exists, environment))} | _tree(release)
    paths |= {name.replace(PACKED, "kmeans_lib/"): paths[name] for name in paths if PACKED in name}
    files = {name: path.read_bytes() for name, path in sorted(paths.items()) if PACKED not in name}
    return {"README.md": README.format(lab=lab, packages=" ".join(PACKAGES)).encode()} | files


def write_bundle(lab: str, files: dict[str, bytes], target: Path) -> None:
    """The folder inside is named by its content, so a new bundle never lands on work in an old."""
    edition = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:6]
    with (
        replacing(target) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, content in files.items():
            archive.writestr(f"{lab}-{edition}/{name}", content)


def _library(wanted: Sequence[str], root: Path) -> dict[str, Path]:
    shipped = (p for p in data.folder().iterdir() if p.suffix in (".npz", ".gz", ".md"))
    sets = [path for path in shipped if path.name != data.REAL_DECKS]
    sets += [path for stem in wanted for path in (root / "datasets").glob(f"{stem}.*")]
    code = _tree(Path(*kmeans_lib.__path__))
    return code | {f"datasets/{path.name}": path for path in sets}


def _tree(folder: Path) -> dict[str, Path]:
    paths = (p for p in folder.rglob("*") if p.is_file() and p.parent.name != "__pycache__")
    return {path.relative_to(folder).as_posix(): path for path in paths}
