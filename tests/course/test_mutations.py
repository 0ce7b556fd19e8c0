import ast

import pytest

from kmeans_course.authoring import catalogue
from kmeans_course.authoring.mutants import mutation_test
from kmeans_course.authoring.slips import mutants
from kmeans_course.course.checks import CheckCell, Concern
from kmeans_course.course.master import Exercise
from kmeans_lib.errors import InputError

SOURCE = '''
def spread(X, limit=5):
    """Left alone, like the default."""
    gaps = np.abs(X - X.min(axis=0))
    if gaps.max() > limit:
        raise ValueError("left alone " + str(1))
    return gaps, 0.5
'''
COUNT = """
def count(n):
    i = 0
    while i < n:
        i += 1
    return i
"""


@pytest.mark.parametrize(
    "name",
    [
        "gaps = np.abs(X {- => +} X.min(axis=0))",
        "gaps = np.abs(X - X.{min => max}(axis=0))",
        "gaps = np.abs(X - X.min(axis={0 => 1}))",
        "gaps = np.abs(X - X.min({axis=0 => }))",
        "gaps = np.abs({X => limit} - X.min(axis=0))",
        "if gaps.max() {> => >=} limit:",
        "if {gaps.max() > limit => False}:",
        "{raise ValueError('left alone ' + str(1)) => pass}",
        "return ({gaps, 0.5 => 0.5, gaps})",
        "return (gaps, {0.5 => 0.05})",
    ],
)
def test_each_kind_of_slip_is_made(name):
    assert name in [mutant.name for mutant in mutants(SOURCE)]


def test_each_mutant_is_valid_and_differs_in_one_line_of_the_body():
    original = ast.unparse(ast.parse(SOURCE)).splitlines()
    sources = [mutant.source for mutant in mutants(SOURCE)]
    assert len(set(sources)) == len(sources)
    for source in sources:
        compile(source, "mutant", "exec")
        [line] = [i for i, text in enumerate(source.splitlines()) if text != original[i]]
        assert line >= 2


@pytest.fixture
def report_on(master):
    def report_on(*numbers, source=COUNT):
        cell = f"with check('gap', '') as c:\n for n in {numbers}: c.call(n).gives(max(n, 0))"
        check = CheckCell("gap-c", 1, cell, (Concern("gap-c", "", 1, source=cell),))
        return mutation_test(master, Exercise("gap", source.replace("count", "gap"), 0, (check,)))

    return report_on


def test_a_weak_check_leaves_survivors_and_hangs_are_killed(report_on):
    weak, strong = report_on(2), report_on(-1, 0, 3)
    assert "return {i => n}" in weak.unlisted
    assert "return {i => n}" not in strong.unlisted
    assert "{i += 1 => pass}" not in weak.unlisted


def test_the_catalogue_excuses_survivors_only(report_on, monkeypatch):
    entry = {"reason": "Why not.", "mutants": ["i = {0 => -1}", "i += {1 => 0}"]}
    monkeypatch.setattr(catalogue, "read", lambda *_: {"equivalent": [entry]})
    report = report_on(2)
    assert (report.equivalent, report.stale) == (1, ["i += {1 => 0}"])


def test_an_excuse_needs_a_reason(report_on, monkeypatch):
    monkeypatch.setattr(
        catalogue, "read", lambda *_: {"equivalent": [{"mutants": ["i = {0 => -1}"]}]}
    )
    assert "i = {0 => -1}" in report_on(2).unlisted


def test_a_failing_solution_is_not_mistaken_for_strong_checks(report_on):
    with pytest.raises(InputError, match="fails its own checks"):
        report_on(2, source="def count(n):\n    return 7")
