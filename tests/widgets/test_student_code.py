import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmeans_lib import engine
from kmeans_lib.widgets import student_code
from kmeans_lib.widgets.student_code import StudentCode, Trouble


@pytest.mark.parametrize(
    "function, words",
    [
        (lambda: None, "returned None"),
        (lambda: "text", "did not return what"),
        (lambda: [[1], [2, 3]], "did not return what"),
        (lambda: [[1, 2]], r"shape \(1, 2\), where \(2,\)"),
        (lambda: [1, np.nan], "NaN"),
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (None, "Waiting for f"),
    ],
)
def test_trouble_is_put_in_words(function, words):
    with pytest.raises(Trouble, match=words):
        StudentCode({"f": function}).call("f", shape=(2,))


def test_an_endless_loop_is_stopped(monkeypatch):
    def endless():
        while True:
            pass

    monkeypatch.setattr(student_code, "SECONDS", 0.05)
    with pytest.raises(Trouble, match="was stopped after"):
        StudentCode({"f": endless}).call("f", shape=())


def test_the_function_cannot_change_the_widget_s_data():
    mine, code = np.ones(2), StudentCode({"f": lambda x: np.add(x, 1, out=x)})
    assert code.call("f", mine, shape=None).tolist() == [2, 2] and mine.tolist() == [1, 1]


def test_their_kmeans_clusters_and_the_engine_stands_in_for_a_broken_one(answers):
    X = np.array([[0.0], [1], [10], [11]])
    theirs = StudentCode({"kmeans": answers["kmeans"]})
    assert sorted(theirs.centres(X, 2, "greedy", 0).ravel()) == [0.5, 10.5]
    assert [*theirs.news.values()] == [("", "Your own kmeans does the clustering.")]
    broken = StudentCode({"kmeans": lambda *_: 1 / 0})
    assert (broken.centres(X, 2, "sample", 3) == engine.kmeans(X, 2, "sample", rng=3)[1]).all()
    assert "ZeroDivisionError" in str(broken.news) and "engine clusters instead" in str(broken.news)


ATOMS = st.none() | st.text(max_size=2) | st.floats() | st.integers() | st.just(10**400)


@given(st.recursive(ATOMS, lambda x: st.lists(x) | st.dictionaries(st.booleans(), x)))
def test_any_result_is_usable_or_explained(result):
    try:
        indices = StudentCode({"f": lambda: result}).call("f", shape=None, below=3)
    except Trouble as trouble:
        assert str(trouble).startswith("Your f ")
    else:
        assert indices.ndim == 1 and set(indices) <= {0, 1, 2}
