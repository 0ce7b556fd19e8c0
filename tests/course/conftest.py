import pytest

from kmeans_course.authoring.audit import own_job
from kmeans_course.grading.marker import Marker
from kmeans_course.grading.record import Record
from kmeans_course.submission.work import rebuild
from tests.course import mini


@pytest.fixture
def small(tmp_path):
    """A course that holds only the small lab, in a folder whose name is not a safe pattern."""
    return mini.make_course(tmp_path / "cours d'été [2027]")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return mini.make_course(tmp_path_factory.mktemp("mini"))


@pytest.fixture(scope="module")
def master(shared):
    return shared.master(mini.LAB)


@pytest.fixture(scope="module")
def mark(shared, master):
    """From a notebook or files to (automatic marks, the rebuilt work, results by exercise)."""
    with Marker(own_job(shared.root, master, seconds=1.5)) as marker:

        def mark(files):
            work = rebuild(master, mini.as_files(files))
            marks = marker.mark(work)
            work.flags = Record.of("", "", work, marks).flags
            results = {cell.partition("-")[0]: result for cell, result in marks.items()}
            return 3 * sum(result.passed for result in results.values()), work, results

        yield mark
