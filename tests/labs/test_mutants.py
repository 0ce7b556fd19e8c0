"""Every slip in a solution loses marks, unless the catalogue says why it is still right."""

import pytest

from kmeans_course.authoring.mutants import _Trial, mutation_test
from kmeans_course.course.master import Master
from kmeans_course.grading.cases import Cases
from tests.conftest import ROOT

MASTERS = [Master.read(path) for path in sorted(ROOT.glob("source/*/*.ipynb"))]


@pytest.mark.parametrize(
    ("master", "exercise"),
    [pytest.param(m, e, id=e.name) for m in MASTERS for e in m.exercises if e.source],
)
def test_every_survivor_is_listed_as_equivalent(master, exercise):
    report = mutation_test(master, exercise)
    assert (report.unlisted, report.stale) == ([], [])
    assert report.killed > 0


SWALLOWS = """
import contextlib, time
def {name}(*args, right={name}, **kwargs):
    with contextlib.suppress(BaseException):
        while time.process_time() < end: pass
    while time.process_time() < end: pass
    return right(*args, **kwargs)
end = time.process_time() + 5
"""


def test_a_hang_is_ended_even_if_the_first_interruption_is_lost(tmp_path):
    exercise = next(e for e in MASTERS[0].exercises if e.source)
    cases = Cases(MASTERS[0], tmp_path)
    assert not _Trial(cases, exercise, SWALLOWS.format(name=exercise.name), 0.5).passes()
