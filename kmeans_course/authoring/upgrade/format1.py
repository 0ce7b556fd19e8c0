"""From format 1, in which a lab's hidden cases and catalogue lay in the installed kit.

format1.zip is part of that kit, as `git archive b2eecf7` gives it. Nothing in it is run from
here: some files are copied into the labs, and the rest tell whose marks were up to date.
"""

import json
import re
import zipfile
from functools import cache
from pathlib import Path

from kmeans_course.authoring.release import was_run
from kmeans_course.authoring.upgrade.records1 import migrate_records
from kmeans_course.course.atomic import replacing
from kmeans_course.course.cells import blank, is_answer, joined, without_hidden_tests
from kmeans_course.course.folder import CONFIG_FILE, FORMAT, Course
from kmeans_course.course.issued import Issued
from kmeans_course.course.master import HIDDEN, files_in
from kmeans_course.course.summary import Summary
from kmeans_course.course.template import TEMPLATE
from kmeans_lib.errors import InputError

MOVED = {
    "kmeans_course.course import": "kmeans_course.course.folder import",
    "kmeans_course.late.": "kmeans_course.gradebook.lateness.",
    "kmeans_course.lms.sample import zipped": "kmeans_course.lms.archives import zipped",
    "kmeans_course.lms.sample import": "kmeans_course.lms.sample_download import",
    "kmeans_course.plugins.generate.SaveCellsAgain": "nbgrader.preprocessors.SaveCells",
    "kmeans_course.samples import": "kmeans_course.authoring.generated_work import",
    "kmeans_lib.checks.averages import": "averages import",
    "kmeans_lib.checks.parts import": "parts import",
    "kmeans_lib.checks.prototypes import": "prototypes import",
    "kmeans_lib.decks import": "kmeans_lib.files.decks import",
    "kmeans_lib.digit_files import": "kmeans_lib.files.digit_files import",
    "hidden import heldback, solutions\n": "hidden import solutions\n",
}
HELD_BACK = """

@functools.cache
def heldback():
    with np.load(Path(__file__).with_name("mnist.npz")) as file:
        return file["images"] / 255, file["digits"]
"""
WIRING = f"""
# Added by `kmeans-course upgrade`. docs/authoring.md has the new settings under c.Labs.
c.ExchangeFactory.release_feedback = "kmeans_course.lms.exchange.ReleaseFeedback"
c.GenerateAssignment.exporter_class = "kmeans_course.plugins.generate.Builder"
c.CourseDirectory.ignore.append("hidden")
c.Labs.format = {FORMAT}
"""


def require_whole_labs(course: Course) -> None:
    """A master may be damaged, or use a module that its instructor added to the old kit."""
    for path in _masters(course.source("")):
        try:
            json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path} is not a notebook: {error}") from None
        for name in _helpers(path.read_text("utf-8")):
            own = path.parent / HIDDEN / f"{name}.py"
            if not (own.exists() or f"kmeans_course/hidden/{name}.py" in _kit()):
                raise InputError(
                    f"{path.stem} uses kmeans_course/hidden/{name}.py, which you added to the old "
                    f"kit. Copy it to {own}, and upgrade again. Nothing has been changed."
                )


def migrate(course: Course, backup: Path) -> Summary:
    summary = Summary()
    labs = [path.stem for path in _masters(course.source(""))]
    for lab in labs:
        path, before = (
            top / lab / f"{lab}.ipynb" for top in (course.source(""), backup / "source")
        )
        before = before if before.exists() else path
        _remember_releases(course, lab, before)
        _equip(course, path, before.read_text("utf-8"), labs)
        _write(path, declared := _declared(path, labs))
        untouched = declared == _declared(before, labs)  # since a first attempt that was killed
        old = json.loads(before.read_bytes()) if untouched else None
        summary.lines.append(f"{lab}: {migrate_records(course, lab, old, _kit())}")
    for path in course.root.glob("notebooks/*.ipynb"):
        _write(path, _moved(path.read_text("utf-8")))
    if (ignored := course.root / ".gitignore").exists():
        known = ignored.read_text("utf-8").splitlines()
        ours = (TEMPLATE / ".gitignore").read_text("utf-8").splitlines()
        _write(ignored, "\n".join([*known, *(n for n in ours if n not in known), ""]))
    config = course.root / CONFIG_FILE
    _write(config, _moved(config.read_text("utf-8")) + WIRING)  # last, as it says that all is done
    return summary


def _masters(source: Path) -> list[Path]:
    """Format 1 took a notebook for a lab if it named the library."""
    named = (path for path in sorted(source.glob("*/*.ipynb")) if path.stem == path.parent.name)
    return [path for path in named if b"kmeans_lib" in path.read_bytes()]


def _declared(path: Path, labs: list[str]) -> str:
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            source = _own_solutions(_moved(joined(cell["source"])), path.stem, labs)
            cell["source"] = source.splitlines(keepends=True)
    about = notebook["metadata"].setdefault("kmeans", {})
    if "decks()" in json.dumps(notebook):
        about["data"] = ["real_decks"]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _equip(course: Course, path: Path, master: str, labs: list[str]) -> None:
    """Copy into a lab what it used of the old kit. A file that is there stays."""
    kit, lab = _kit(), path.stem
    code = {
        f"{HIDDEN}/{n}.py": kit.get(f"kmeans_course/hidden/{n}.py", b"") for n in _helpers(master)
    }
    for name in ("averages", "parts", "prototypes"):  # in the order in which they need each other
        if f"kmeans_lib.checks.{name}".encode() in b"".join([master.encode(), *code.values()]):
            code[f"{name}.py"] = kit[f"kmeans_lib/checks/{name}.py"]
    files = {}
    for name, content in code.items():
        text = _own_solutions(_moved(content.decode()), lab, labs)
        if "heldback()" in text:
            text = text.replace("import tempfile", "import functools\nimport tempfile") + HELD_BACK
            held = (top / "mnist.npz" for top in _held_back_folders(course))
            files[f"{HIDDEN}/mnist.npz"] = next(filter(Path.exists, held)).read_bytes()
        files[name] = text.encode()
    for helper in _helpers(master):
        own = path.parent / HIDDEN / f"{helper}.py"
        if b"def answer_files" in (
            own.read_bytes() if own.exists() else code[f"{HIDDEN}/{own.name}"]
        ):
            files[f"{HIDDEN}/cases.py"] = f"from {helper} import answer_files\n".encode()
    for name, content in kit.items():
        if name.startswith(f"kmeans_course/catalogue/{lab}/"):
            files[f"{HIDDEN}/catalogue/{Path(name).name}"] = content
    for name, content in files.items():
        if not (path.parent / name).exists():
            with replacing(path.parent / name) as partial:
                partial.write_bytes(content)


def _held_back_folders(course: Course) -> list[Path]:
    """Format 1 fell back on the kit's own copy."""
    return [course.root / "datasets" / "heldback", *TEMPLATE.glob(f"source/*/{HIDDEN}")]


def _remember_releases(course: Course, lab: str, master: Path) -> None:
    """Students hold the old release, whose imports have moved. It is not their work."""
    cells = [c for c in json.loads(master.read_bytes())["cells"] if c["cell_type"] == "code"]
    given = ((cell, joined(cell["source"])) for cell in cells)
    sources = [blank(text) if is_answer(c) else without_hidden_tests(text) for c, text in given]
    files = [path.read_bytes() for path in files_in(course.release(lab))]
    if (released := course.release(lab) / f"{lab}.ipynb").exists():
        content = released.read_bytes()
        if not was_run(content):
            sources += [joined(cell["source"]) for cell in json.loads(content)["cells"]]
    if zipfile.is_zipfile(bundle := course.root / "bundles" / f"{lab}.zip"):
        with zipfile.ZipFile(bundle) as archive:
            files += [archive.read(name) for name in archive.namelist() if name.count("/") == 1]
    Issued.read(course.issued(lab)).plus(sources, files).write(course.issued(lab))


def _helpers(master: str) -> list[str]:
    """The modules of `kmeans_course.hidden` that a master imports."""
    listed = re.findall(r"from kmeans_course\.hidden import ([\w, ]+)", master)
    names = {name.split()[0] for names in listed for name in names.split(",") if name.strip()}
    return sorted(names - {"solutions", "heldback"})


def _own_solutions(code: str, lab: str, labs: list[str]) -> str:
    """Format 1 used the kit's solutions for a lab that the course lacked. Now it is this lab's."""
    absent = re.compile(r"""(solutions\(|^LAB = )(["'])([\w-]+)\2""", re.MULTILINE)
    return absent.sub(lambda m: m[0] if m[3] in labs else f"{m[1]}{m[2]}{lab}{m[2]}", code)


def _moved(code: str) -> str:
    for old, new in MOVED.items():
        code = code.replace(old, new)
    return code


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(text.encode())


@cache
def _kit() -> dict[str, bytes]:
    with zipfile.ZipFile(Path(__file__).with_name("format1.zip")) as archive:
        return {n: archive.read(n) for n in sorted(archive.namelist()) if not n.endswith("/")}
