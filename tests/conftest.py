import shutil
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from nbgrader import api

from kmeans_course.authoring.build import build
from kmeans_course.authoring.init import init
from kmeans_course.course.folder import Course
from kmeans_course.sandbox import entropy

ROOT = Path(__file__).parent.parent

# Property tests try the same examples in every run, however busy the machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Tests and their fixtures draw as graded answers do: the same numbers in every run."""
    with entropy.repeatable(item.nodeid):  # With one seed for all, they would share UUIDs.
        return (yield)


@pytest.fixture(scope="session")
def outside_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data, which may not be redistributed, is not beside the checkout")
    return folder


@pytest.fixture(scope="session", autouse=True)
def one_alembic():
    """nbgrader starts a process to ask its own version whenever it makes a gradebook."""
    api.get_alembic_version = cache(api.get_alembic_version)


@pytest.fixture(scope="session")
def built_course(tmp_path_factory, worker_id):
    """Built once, whichever worker asks first."""
    base = tmp_path_factory.getbasetemp()
    root = (base if worker_id == "master" else base.parent) / "built"
    with FileLock(root.with_suffix(".lock")):
        if not root.exists():
            summary = build(init(root))
            (root / "said.txt").write_text("" if summary.ok else "\n".join(summary.lines), "utf-8")
    assert not (root / "said.txt").read_text("utf-8")
    return Course.open(root)


@pytest.fixture
def course(built_course, tmp_path):
    """A fresh course with the four labs built."""
    return Course.open(shutil.copytree(built_course.root, tmp_path / "course"))
