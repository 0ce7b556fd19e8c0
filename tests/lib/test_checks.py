import sys
import time
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import binom

from kmeans_lib.checks import FIRST_FAILURE, chance, close, collecting, euclidean, points, waiting
from kmeans_lib.checks.check import Check


def verdict(answer, cases):
    with collecting() as verdicts, Check("answer", "a concern", answer, False, "") as c:
        cases(c)
    return verdicts[0]


@settings(max_examples=50)
@given(arrays(float, array_shapes(max_dims=3, max_side=3), elements=st.floats(-1e6, 1e6)))
def test_close_forgives_container_and_rounding_but_not_shape(array):
    assert close(tuple(array.astype(np.float32)), array.tolist())
    assert not close(array[None], array)
    assert not close(array + 1e-3 * (1 + abs(array)), array)


def test_a_failure_shows_input_expected_received_and_the_mistake():
    found = verdict(lambda x: x + 1, lambda c: c.call(2).gives(4, mistakes={"One short?": 3}))
    assert (found.state, found.diagnosis, found.named) == ("failed", "One short?", True)
    assert found.detail.split() == ["x:", "2", "expected:", "4", "received:", "3"]


def test_a_later_named_failure_beats_an_earlier_unnamed_one():
    def cases(c):
        c.call(1).gives(0, mistakes={"Not this.": 7})
        c.call(2).gives(0, mistakes={"Nor this.": FIRST_FAILURE, "This.": lambda got: got == 2})

    assert verdict(lambda x: x, cases).diagnosis == "This."


def test_only_keeps_arguments_minds_a_changed_argument():
    def answer(X):
        X += 1
        return X

    assert verdict(answer, lambda c: c.call(points(1)).gives([[2]])).state == "passed"
    assert "X was changed" in verdict(answer, lambda c: c.call(points(1)).keeps_arguments()).detail


def test_the_engine_may_be_reached_only_through_an_argument():
    def cases(c):
        c.call(euclidean).gives(5)

    assert verdict(lambda distance: distance([0, 0], [3, 4]), cases).state == "passed"
    assert verdict(lambda distance: direct(), lambda c: c.call(None).gives(5)).state == "delegated"


def direct():
    return euclidean([0, 0], [3, 4])


def test_a_hang_is_named_and_is_not_the_error_that_was_asked_for(monkeypatch):
    def answer():
        while True:
            pass

    monkeypatch.setattr(sys.modules[Check.__module__], "SECONDS", 0.05)
    found = verdict(answer, lambda c: c.call().raises("an error", {"No limit?": TimeoutError}))
    assert found.diagnosis.startswith("No limit?\nYour code ran out of time")


def test_a_hang_is_ended_even_if_the_first_interruption_is_lost(monkeypatch):
    def answer(end):
        with suppress(TimeoutError):
            while time.monotonic() < end:
                pass
        while time.monotonic() < end:
            pass

    monkeypatch.setattr(sys.modules[Check.__module__], "SECONDS", 0.05)
    found = verdict(answer, lambda c: c.call(time.monotonic() + 30).gives(None))
    assert "ran out of time" in found.diagnosis


def test_only_a_failure_reaches_stderr_where_nbgrader_looks(capsys):
    def answer(x):
        print("noise", file=sys.stderr)
        return x

    for expected, quiet in ((1, True), (2, False)):
        with Check("answer", "a concern", answer, False, "") as c:
            c.call(1).gives(expected)
        assert (capsys.readouterr().err == "") == quiet


def test_unwritten_work_is_one_line(capsys):
    namespace = {}
    exec("def first(): raise NotImplementedError\ndef answer(): first()", namespace)
    with waiting():
        namespace["answer"]()
    assert "Waiting for first" in capsys.readouterr().out
    assert str(verdict(namespace["answer"], lambda c: c.call().gives(1))).count("\n") == 0


def test_a_lesson_cell_that_a_wrong_answer_breaks_lets_run_all_go_on(capsys):
    with waiting():
        np.zeros(2).reshape(3)
    assert "ValueError: cannot reshape" in capsys.readouterr().err


def test_a_lesson_cell_cannot_flood_the_notebook(capsys):
    with waiting():
        for _ in range(10**5):
            print("debugging")
    printed = capsys.readouterr().out
    assert printed.startswith("debugging") and len(printed) < 11_000


@pytest.mark.parametrize(("n", "p"), [(50, 0.5), (400, 0.0074), (2000, 0.3)])
def test_the_exact_chance_of_rejecting_a_right_answer_is_within_the_bound(n, p):
    rejected = [
        k for k in range(n + 1) if not chance.fits(Counter(a=k, b=n - k), {"a": p, "b": 1 - p})
    ]
    assert 0 < binom.pmf(rejected, n, p).sum() < chance.FALSE_ALARM


def test_an_impossible_outcome_never_fits():
    assert not chance.fits(Counter(a=10**6, b=1), {"a": 1})


def test_a_beginners_error_is_explained():
    found = verdict(lambda x: x ^ 2, lambda c: c.call(np.ones(2)).gives([1, 1]))
    assert found.diagnosis.endswith("A power is written **, not ^.") and not found.named
