from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from datasets import make
from kmeans_course.authoring.real_decks import save_decks
from kmeans_lib import data, sweep
from kmeans_lib.errors import InputError
from kmeans_lib.files.decks import BASIC_LANDS

HELD_BACK = data.folder().parent / "source/lab3_mnist/hidden/mnist.npz"


@pytest.fixture(autouse=True)
def away_from_any_course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_shapes():
    assert [data.points(name).shape for name in (*data.POINT_SETS, "digits", "mnist")] == [
        *[(1000, 2), (2250, 2), (999, 2), (2000, 2), (4, 2), (400, 2)],
        *[(100, 10), (1000, 50), (10000, 100), (1797, 64), (4000, 784)],
    ]
    assert data.points("rectangle").tolist() == [[0, 0], [0, 1], [10, 0], [10, 1]]


def test_the_script_makes_the_bundled_points():
    with np.load(data.folder() / "points.npz") as bundled:
        for name, points in make.point_sets().items():
            assert_array_equal(points, bundled[name])


@pytest.mark.parametrize("name, k, runs", [("100", 2, 100), ("1000", 5, 25), ("10000", 20, 10)])
def test_kmeansplusplus_visibly_wins(name, k, runs):
    X = data.points(name)
    forgy, spread = (sweep(X, [k], runs, init, rng=0) for init in ("sample", "kmeans++"))
    assert spread.sse.mean() < 0.9 * forgy.sse.mean()
    assert spread.n_iter.mean() < 0.9 * forgy.n_iter.mean()


@pytest.mark.parametrize(
    "name, seen",
    [
        ("3lines", lambda x, y: np.round(y / 9)),
        ("mouse", lambda x, y: np.sign(x) * (np.hypot(x, y) > 20.5)),
    ],
)
def test_even_the_best_run_misses_the_three_groups_that_a_person_sees(name, seen):
    X = data.points(name)
    best = min(sweep(X, [3], rng=0).runs[0], key=lambda run: run.sse)
    assert len(set(seen(*X.T))) == 3
    assert adjusted_rand_score(seen(*X.T), best.labels) < 0.3


def test_digits_are_scikit_learns():
    for ours, theirs in zip(data.digits(10, False), load_digits(return_X_y=True), strict=True):
        assert_array_equal(ours, theirs)
    X, labels = data.digits()
    assert (X.shape, X.max(), set(labels)) == ((720, 64), 1, {0, 1, 2, 3})


def test_practice_images_are_public_and_held_back_ones_are_not():
    public, (practice, digits) = data.mnist(), data.mnist_practice()
    assert_array_equal(practice, public[:200])
    assert np.bincount(digits).tolist() == [20] * 10
    with np.load(HELD_BACK) as held:
        assert np.bincount(held["digits"]).tolist() == [100] * 10
        assert_array_equal(held["pool_digits"][:200], digits)
        assert not set(map(bytes, held["images"] / 255)) & set(map(bytes, public))


def test_synthetic_decks_are_legal_repeat_and_come_from_the_script(monkeypatch):
    monkeypatch.setattr(data, "REAL_DECKS", "never fetched")
    decks = data.decks()
    assert decks == make.synthetic_decks() and "synthetic" in data.decks_origin()
    assert (len(decks), len(set(map(tuple, decks))), set(map(len, decks))) == (777, 195, {60})
    over_four = {card for deck in decks for card, count in Counter(deck).items() if count > 4}
    assert over_four <= set(BASIC_LANDS)


def test_real_decks_in_the_course_take_over(tmp_path, monkeypatch):
    for folder in ("datasets", "source/lab"):
        (tmp_path / folder).mkdir(parents=True)
    path = tmp_path / "datasets" / data.REAL_DECKS
    save_decks([["Jötun Grunt", "Thalia, Heretic Cathar"]], path)
    monkeypatch.chdir("source/lab")
    assert data.decks() == [["Jötun Grunt", "Thalia, Heretic Cathar"]]
    assert "real" in data.decks_origin()
    path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(InputError, match="cannot be read"):
        data.decks()


def test_mistakes_are_named():
    with pytest.raises(InputError, match="Did you mean flower"):
        data.points("Flowr")
    with pytest.raises(InputError, match="mine.csv: No such file"):
        data.points("mine.csv")
    with pytest.raises(InputError, match="from 1 to 10"):
        data.digits(11)
