"""The four labs as they ship."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import own_job
from kmeans_course.authoring.bundle import bundle_files
from kmeans_course.authoring.init import init
from kmeans_course.authoring.release import generate
from kmeans_course.course.folder import Course
from kmeans_course.course.master import is_check
from kmeans_course.course.template import TEMPLATE
from kmeans_course.grading.marker import Marker
from kmeans_course.submission.work import rebuild
from kmeans_lib.data import REAL_DECKS
from kmeans_lib.errors import InputError
from kmeans_lib.files.notebooks import PLACEHOLDER
from tests.course.mini import graded_cell

LABS = Course.open(TEMPLATE).labs


def run(notebook, folder):
    notebook = nbformat.from_dict(notebook)
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}})
    return client.execute()


def test_there_are_four_labs():
    assert LABS == ["lab1_lloyd", "lab2_metrics", "lab3_mnist", "lab4_mtg"]


@pytest.mark.parametrize("lab", LABS)
def test_the_committed_release_is_fresh(built_course, lab):
    name = f"release/{lab}/{lab}.ipynb"
    fresh, committed = (nbformat.read(root / name, 4) for root in (built_course.root, TEMPLATE))
    assert fresh == committed, "run `make release` and commit release/"


@pytest.mark.parametrize(
    "path",
    [*TEMPLATE.glob("source/*/*.ipynb"), *TEMPLATE.glob("notebooks/*.ipynb")],
    ids=lambda path: path.name,
)
def test_notebooks_are_committed_clean(path):
    notebook = json.loads(path.read_bytes())
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])
    assert set(notebook["metadata"]) <= {"kernelspec", "language_info", "kmeans"}
    assert "version" not in notebook["metadata"].get("language_info", {})


def test_a_blank_bundle_needs_nothing_of_the_kit(built_course, tmp_path):
    """`build` runs every lesson, blank and solved, but where the kit is installed."""
    lab = "lab4_mtg"
    with zipfile.ZipFile(built_course.root / "bundles" / f"{lab}.zip") as bundle:
        bundle.extractall(tmp_path / "année 2")
    folder = next((tmp_path / "année 2").glob(f"{lab}*"))
    notebook = nbformat.read(folder / f"{lab}.ipynb", 4)
    guard = "import sys; sys.modules.update(kmeans_course=None, scipy=None, sklearn=None)"
    where = "import kmeans_lib.data; print(kmeans_lib.data.folder().parent.parent.name)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"{guard}\n{where}"))
    cells = run(notebook, folder).cells
    assert cells[0].outputs[0].text == f"{folder.name}\n"
    assert {determine_grade(cell)[0] for cell in filter(is_check, cells)} == {0}


def test_nbgraders_own_commands_run_a_term(course, tmp_path):
    lab = "lab4_mtg"
    environment = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path / "jupyter")}

    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        done = subprocess.run(command, cwd=course.root, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    shutil.rmtree(course.release(lab))
    nbgrader("generate_assignment", lab)
    nbgrader("release_assignment", lab)
    nbgrader("fetch_assignment", lab)
    fetched = course.root / lab / f"{lab}.ipynb"
    notebook = nbformat.read(fetched, 4)
    master = course.master(lab)
    for cell in notebook.cells:
        cell.source = generated_work.solutions(master).get(
            cell.id, cell.source.replace(PLACEHOLDER, "Because.")
        )
    nbformat.write(notebook, fetched)
    assert "Success" in nbgrader("validate", str(fetched))
    nbgrader("submit", lab, "--student", "sample")
    nbgrader("collect", lab, "--ExchangeCollect.check_owner=False")
    nbgrader("autograde", lab)
    nbgrader("generate_feedback", lab)
    nbgrader("release_feedback", lab)
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission(lab, "sample")
        assert submission.code_score == submission.max_code_score > 0
    page = (course.feedback(lab, "sample") / f"{lab}.html").read_text("utf-8")
    assert "complete_deck" in page
    assert "HIDDEN" not in page


def test_the_exercise_in_the_authoring_guide_works(tmp_path):
    course, lab = init(tmp_path / "course"), "lab4_mtg"
    guide = (TEMPLATE / "docs" / "authoring.md").read_text("utf-8")
    answer, test, visible, hidden, *_ = re.findall(r"```python\n(.*?)\n```", guide, re.DOTALL)
    notebook = nbformat.read(path := course.source(lab) / f"{lab}.ipynb", 4)
    notebook.cells[-1:-1] = [
        graded_cell(nbformat.v4.new_code_cell, "diameter", answer, solution=True),
        graded_cell(nbformat.v4.new_code_cell, "diameter-check", test, points=2),
    ]
    nbformat.write(notebook, path)
    tools = "from kmeans_course.hidden import solutions"  # as in a lab that `new` makes
    for name, code in ("checks.py", visible), ("hidden/cases.py", f"{tools}\n{hidden}"):
        with open(course.source(lab) / name, "a", encoding="utf-8") as file:
            file.write(f"\n\n{code}\n")
    master = course.master(lab)
    right = generated_work.solutions(master)["diameter"]
    with Marker(own_job(course.root, master)) as marker:
        results = [
            marker.mark(rebuild(master, generated_work.submission(master, {"diameter": code})))
            for code in (right, f"{right} ** 2")
        ]
    assert results[0]["diameter-values"].passed
    assert results[1]["diameter-values"].mistake == "Is the root missing?"


@pytest.mark.parametrize("lab", LABS)
@pytest.mark.parametrize("answered", [True, False])
def test_a_lab_without_metadata_yields_the_same_answers(lab, answered):
    master = Course.open(TEMPLATE).master(lab)
    written = {
        q.id: f"My own answer to {q.id}, in rather more than eight words." for q in master.questions
    }
    answers = generated_work.solutions(master) | written if answered else {}
    cells = generated_work.notebook(master, answers)["cells"]
    bare = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]
    files = {"Untitled.ipynb": json.dumps({"cells": bare}).encode()}
    assert rebuild(master, files).answers == answers
    for other in set(LABS) - {lab}:
        for mistaken in files, generated_work.submission(master, answers):
            with pytest.raises(InputError, match="no notebook of"):
                rebuild(Course.open(TEMPLATE).master(other), mistaken)


def test_answer_files_are_found_under_other_names():
    master = Course.open(TEMPLATE).master("lab3_mnist")
    files = generated_work.submission(master, {}) | {"mnistmeans.png": b"picture"}
    files |= {"out/MNIST_means (1).TXT": b"means", "prototypes.csv.txt": b"prototypes"}
    files |= dict.fromkeys(["mnistmeans.xlsx", "z/~$mnistprototypes.csv"], b"PK\0")
    work = rebuild(master, files)
    assert work.answer_files == {"mnistmeans.txt": b"means", "mnistprototypes.csv": b"prototypes"}
    assert sum("was found as" in repair for repair in work.repairs) == 2
    assert [exhibit.file for exhibit in work.exhibits] == ["mnistmeans.png"]


def test_fetched_decks_go_into_lab_4s_bundle_and_no_other(tmp_path):
    course = init(tmp_path / "course")
    (course.root / "datasets").mkdir(exist_ok=True)
    (course.root / "datasets" / REAL_DECKS).write_bytes(gzip.compress(b"Forest,Island\n"))
    for lab, expected in ("lab3_mnist", 0), ("lab4_mtg", 1):
        (staging := tmp_path / lab).mkdir()
        release = generate(course, course.master(lab), staging, save=False)
        names = bundle_files(lab, release, course.root)
        assert sum(name.endswith(REAL_DECKS) for name in names) == expected


@pytest.mark.parametrize("lab", LABS)
def test_a_release_holds_nothing_that_looks_like_a_students_work(built_course, lab):
    with zipfile.ZipFile(built_course.root / "bundles" / f"{lab}.zip") as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    name = next(name for name in files if name.endswith(f"{lab}.ipynb"))
    cells = json.loads(files[name])["cells"]
    bare = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]
    for each in files, files | {name: json.dumps({"cells": bare}).encode()}:
        work = rebuild(built_course.master(lab).whole, each)
        assert (work.answers, work.exhibits, work.doubts, work.flags) == ({}, [], {}, [])
