"""The two packages stay apart, and the wheel works away from the checkout."""

import ast
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

from kmeans_course.course.template import TEMPLATE

# What environment.yml names, and what comes with that.
STUDENT_IMPORTS = {
    "IPython",
    "PIL",
    "anywidget",
    "bs4",
    "ipywidgets",
    "kmeans_lib",
    "matplotlib",
    "numpy",
}
STUDENT_IMPORTS |= {"contourpy", "jupyter_client", "nbclient", "nbformat", "traitlets"}


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (name.name.partition(".")[0] for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


def test_the_students_library_imports_nothing_of_the_instructors():
    used = {name for path in TEMPLATE.glob("kmeans_lib/**/*.py") for name in imported(path)}
    assert "numpy" in used
    assert used - sys.stdlib_module_names <= STUDENT_IMPORTS


def test_the_student_environment_agrees_with_the_project():
    project = tomllib.loads((TEMPLATE / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (TEMPLATE / "environment.yml").read_text("utf-8").splitlines()
    pinned = {line.strip(" -").replace("-base", "") for line in lines if ">=" in line}
    assert pinned - set(project["dependencies"]) == {f"python{project['requires-python']}"}


def test_the_wheel_runs_the_demo_and_hides_its_masters(tmp_path):
    """The new environment borrows this one's dependencies, but not its link to the checkout."""
    home = tmp_path / "mon dossier d'été"
    venv.create(home / "env")
    python = home / "env" / "bin" / "python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": home / "env"}))

    def run(*command, cwd=home):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home, cwd=TEMPLATE)
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *home.glob("*.whl")
    )
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    (home / "env" / "bin" / "alembic").symlink_to(Path(sysconfig.get_path("scripts"), "alembic"))

    said = run(home / "env" / "bin" / "kmeans-course", "demo", "--students", "10")
    assert all(lab in said for lab in ("lab1_lloyd", "lab2_metrics", "lab3_mnist", "lab4_mtg"))
    assert len(list(home.glob("demo/feedback/*/*/*.html"))) >= 36
    assert list(home.glob("demo/export/lab3_mnist/*.csv"))

    master = packages / "kmeans_course" / "course_files" / "source/lab4_mtg/lab4_mtg.ipynb"
    peek = f"""
from pathlib import Path
from kmeans_course.course.folder import Course
from kmeans_course.authoring import audit
from kmeans_course.authoring import generated_work
from kmeans_course.grading import marker
from kmeans_course.submission import work
master = Course.open(Path()).master("lab4_mtg")
answer = '''def prepare_data(decks): open({ascii(str(master))})'''
work = work.rebuild(master, generated_work.submission(master, dict(prepare_data=answer)))
with marker.Marker(audit.own_job(Path(), master)) as m:
    print(m.mark(work))"""
    assert master.exists()
    assert "PermissionError" in run(python, "-c", peek, cwd=home / "demo")
