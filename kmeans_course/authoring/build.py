"""Verify each lab as students will get it, and publish it only if it is sound."""

import json
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import misjudged_extremes, own_job
from kmeans_course.authoring.bundle import bundle_files, write_bundle
from kmeans_course.authoring.handouts import write_handouts
from kmeans_course.authoring.leaks import leaks
from kmeans_course.authoring.lessons import Run, run_lesson
from kmeans_course.authoring.release import generate, was_run
from kmeans_course.course.cells import grade_id, joined
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.course.rubric import Rubric
from kmeans_course.course.summary import Summary
from kmeans_course.grading.cases import Cases
from kmeans_course.grading.marker import Marker
from kmeans_course.pages.formgrader import align
from kmeans_course.submission.folder import read_folder
from kmeans_lib.errors import InputError


def build(course: Course, labs: Sequence[str] = ()) -> Summary:
    summary = Summary()
    for unknown in set(labs) - set(course.labs):
        course.master(unknown)  # which says why it is no lab
    with course.locked():
        for lab in tqdm(labs or course.labs, "Building", unit="lab", disable=None, leave=False):
            _keep_work(course, lab, summary)
            try:
                problems = _build(course, course.master(lab))
            except InputError as error:
                problems = [str(error)]
            heading = f"{lab} was not released; the previous release stays"
            summary.section(heading, problems, failure=True, most=12)
            if not problems:
                summary.lines.append(f"{lab}: verified. Hand out bundles/{lab}.zip")
    if not labs:
        plain = {path.parent.name for path in course.source("").glob("*/*.ipynb")} - {*course.labs}
        heading = 'Left to nbgrader, as their notebook metadata has no "kmeans": {}'
        summary.section(heading, sorted(name for name in plain if not name.startswith(".")))
    return summary


def _build(course: Course, master: Master) -> list[str]:
    lab = master.name
    for scheme in [q.scheme for q in master.questions] + [e.scheme for e in master.exercises]:
        Rubric.parse(scheme, 1)  # which refuses a slip
    with TemporaryDirectory() as folder:
        staging = Path(folder).resolve()
        release = generate(course, master, staging, save=False)
        files = bundle_files(lab, release, course.root)
        unused = Cases(master.whole, staging).unused()
        with Marker(own_job(course.root, master.whole)) as marker:
            problems = [
                *misjudged_extremes(marker, master, read_folder(release)),
                *leaks(master, files),
                *(f"{name} of hidden/cases.py is no concern of checks.py" for name in unused),
            ]
        if problems:
            return problems
        solved, blank = _run_both(master, files)
        if problems := solved.problems or blank.problems:
            return problems
        released = json.loads(files[f"{lab}.ipynb"])["cells"]
        sources = (joined(cell["source"]) for cell in released)
        beside = (content for name, content in files.items() if not name.startswith("kmeans_lib/"))
        master.issued.plus(sources, beside).write(course.issued(lab))
        _publish(generate(course, master, staging, save=True), course.release(lab))
    write_bundle(lab, files, course.root / "bundles" / f"{lab}.zip")
    write_handouts(course, master, blank.cells, solved.cells)
    if course.students(lab):
        align(course, lab)
    return []


def _run_both(master: Master, files: dict[str, bytes]) -> tuple[Run, Run]:
    """The bundle with the master's answers typed in, and as it is."""
    name = f"{master.name}.ipynb"
    notebook, answers = json.loads(files[name]), generated_work.solutions(master)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    worked = files | generated_work.answer_files(master) | {name: json.dumps(notebook).encode()}
    with ThreadPoolExecutor() as pool:
        solved, blank = pool.map(run_lesson, (name, name), (worked, files), (True, False))
    return solved, blank


def _publish(staged: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        new = Path(shutil.copytree(staged, Path(folder, "new")))
        if target.exists():
            target.rename(Path(folder, "old"))
        new.rename(target)


def _keep_work(course: Course, lab: str, summary: Summary) -> None:
    """Someone may have tried the lab in release/ itself, which is about to be replaced."""
    notebook = course.release(lab) / f"{lab}.ipynb"
    if notebook.exists() and was_run(notebook.read_bytes()):
        kept = Path("kept", f"{lab}-{datetime.now():%Y%m%d-%H%M%S}")
        shutil.copytree(course.release(lab), course.root / kept, dirs_exist_ok=True)
        summary.lines.append(f"{lab}: the old release had been worked in. A copy is in {kept}.")
