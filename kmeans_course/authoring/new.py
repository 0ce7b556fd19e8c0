"""Start a lab: a small one that works, or a copy that stands alone."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from kmeans_course.course.atomic import write_files
from kmeans_course.course.folder import Course
from kmeans_course.course.master import files_in
from kmeans_course.course.summary import Summary
from kmeans_lib.errors import InputError

STARTER = Path(__file__).parent / "starter"
LONGEST = 60


def new(course: Course, lab: str, original: str | None = None) -> Summary:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", lab) or len(lab) > LONGEST:
        raise InputError(f"A lab's name is up to {LONGEST} letters, digits, _ and -, not {lab!r}.")
    target = course.source(lab)
    if any(other.name.lower() == lab.lower() for other in target.parent.glob("*")):
        raise InputError(f"{target} is there already. Choose another name.")
    copy_lab(course.master(original).folder if original else STARTER, target)
    where = target.relative_to(course.root) / f"{lab}.ipynb"
    return Summary(
        [f"Made {where}. Edit it and the files beside it, then: kmeans-course build {lab}"]
    )


def copy_lab(source: Path, target: Path) -> None:
    """Copy a lab, all at once. Wherever the copy named the original, it names itself."""
    notebook = source / f"{source.name}.ipynb"
    tried = json.loads(notebook.read_bytes())["metadata"]["kmeans"].get("files", [])
    # In quotes, as in solutions("lab"), or as a command's argument. A name can be a plain word.
    own_name = re.compile(
        rb'((?:solutions|progress)\(\\?["\']|pack )%s(?![\w-])' % re.escape(source.name).encode()
    )
    files = {}
    for path in files_in(source):
        name = f"{target.name}.ipynb" if path == notebook else path.relative_to(source).as_posix()
        content = path.read_bytes()
        if path.suffix in (".ipynb", ".py"):
            content = own_name.sub(rb"\g<1>" + target.name.encode(), content)
        if name not in tried:
            files[name] = content
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as staging:
        write_files(Path(staging, "lab"), files)
        shutil.move(Path(staging, "lab"), target)
