import tracemalloc
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image

from kmeans_lib import data, engine, kmeans, sweep
from kmeans_lib.engine.space import Space
from kmeans_lib.engine.starts import STARTS
from kmeans_lib.errors import InputError

SCIPY = {"L1": "cityblock", "L2": "euclidean", "LInf": "chebyshev"}
LINE = [[0], [2], [3], [10]]


def cloud(n=600, d=5, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def test_a_run_that_can_be_followed_by_hand():
    run = kmeans(LINE, 2, [[0], [2]])  # to (0, 5), (1, 6.5), (5/3, 10), and no further
    assert_allclose(run.centroids, [[5 / 3], [10]])
    assert (run.labels.tolist(), run.n_iter, run.converged) == ([0, 0, 0, 1], 4, True)
    assert run.sse == pytest.approx(14 / 3)


@pytest.mark.parametrize(
    "limits, centres, n_iter, converged",
    [
        ({"max_iter": 0}, [0, 2], 0, False),
        ({"max_iter": 1}, [0, 5], 1, False),
        ({"epsilon": 3}, [0, 5], 1, True),
        ({"epsilon": 1.5}, [1, 6.5], 2, True),
    ],
)
def test_limits_stop_a_run_and_the_labels_fit_its_last_centres(limits, centres, n_iter, converged):
    run = kmeans(LINE, 2, [[0], [2]], **limits)
    assert (run.centroids.ravel().tolist(), run.n_iter, run.converged) == (
        centres,
        n_iter,
        converged,
    )
    distances = cdist(LINE, run.centroids)
    assert_array_equal(run.labels, distances.argmin(axis=1))
    assert run.sse == pytest.approx((distances.min(axis=1) ** 2).sum())


def test_a_result_behaves_like_the_tuple_of_lab_1():
    run = kmeans(LINE, 2, [[0], [2]])
    labels, centroids, initial, n_iter = run
    assert labels is run[0] and centroids is run[:2][1] and n_iter == run[-1] and len(run) == 4
    assert initial.tolist() == [[0], [2]]


def test_an_empty_cluster_keeps_its_centre_and_a_tie_goes_to_the_first():
    assert engine.step([[1]], [[0], [2], [9]]).tolist() == [[1], [2], [9]]


@pytest.mark.parametrize("name, k", [("garden", 12), ("digits", 10), ("1000", 5), ("mnist", 10)])
def test_it_agrees_with_scikit_learn_from_the_same_start(name, k):
    X = data.points(name)[:2000]
    X += cloud(*X.shape) / 1e6  # The libraries may break exact ties differently.
    ours = kmeans(X, k, "kmeans++", max_iter=300, rng=1)
    theirs = KMeans(k, init=ours.initial_centroids, n_init=1, tol=0).fit(X)
    assert_array_equal(ours.labels, theirs.labels_)
    assert_allclose(ours.centroids, theirs.cluster_centers_, atol=1e-9)
    assert (ours.sse, ours.n_iter) == (pytest.approx(theirs.inertia_), theirs.n_iter_)


@pytest.mark.parametrize("init", ["sample", "kmeans++"])
def test_the_sse_that_students_of_another_course_report(outside_data, init):
    X = data.points(outside_data / "points-100.csv")
    result = sweep(X, [2], 100, init, rng=0, epsilon=0.01)
    assert result.sse.mean() == pytest.approx(8472.633, abs=0.001)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 99),
    shape=st.sampled_from([(7, 1), (900, 1), (500, 2), (300, 9), (120, 70)]),
    k=st.integers(1, 7),
    metric=st.sampled_from(engine.METRICS),
    scale=st.sampled_from([1e-30, 1e-20, 1e-3, 1, 1e15, 1e25]),
    offset=st.sampled_from([0, 1e4, 1e9]),
    gap=st.sampled_from([0, 5, 1e7]),
)
def test_distances_labels_and_sse_are_scipys_at_any_scale(
    seed, shape, k, metric, scale, offset, gap
):
    X = cloud(*shape, seed) + offset
    X[::3] += gap
    X *= scale
    run = kmeans(X, k, metric=metric, max_iter=8, rng=seed)
    expected = cdist(X, run.centroids, SCIPY[metric])
    labels, nearest = engine.nearest(X, run.centroids, metric)
    assert_allclose(engine.distances(X, run.centroids, metric), expected, rtol=1e-12)
    assert_allclose(nearest, expected.min(axis=1), rtol=1e-12)
    assert_array_equal(labels, expected.argmin(axis=1))
    assert_array_equal(run.labels, labels)
    assert_allclose(run.sse, (nearest**2).sum(), rtol=1e-9)


@pytest.mark.parametrize("metric", engine.METRICS)
def test_runs_that_advance_together_end_as_plain_steps_would(metric):
    X = cloud(300)
    result = sweep(X, [4, 2], repeats=18, metric=metric, max_iter=12, rng=0)
    assert result.sse.shape == result.n_iter.shape == (2, 18)
    assert len({run.initial_centroids.tobytes() for run in result.runs[0]}) == 18
    for run in result.runs[0]:
        centres = run.initial_centroids
        for _ in range(run.n_iter):
            labels = cdist(X, centres, SCIPY[metric]).argmin(axis=1)
            centres = np.array([X[labels == cluster].mean(axis=0) for cluster in range(4)])
        assert_allclose(run.centroids, centres)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 99),
    d=st.sampled_from([1, 3, 40]),
    k=st.integers(1, 12),
    scale=st.sampled_from([2.0**-70, 1, 2.0**40]),
    gap=st.sampled_from([0, 2**20]),
)
def test_skipping_points_that_cannot_move_changes_nothing(seed, d, k, scale, gap):
    X = np.round(8 * cloud(1500, d, seed))  # Whole numbers tie, as a photograph's colours do.
    X[::3] += gap
    runs = []
    for much, calm in ((np.inf, 0), (0, 0.02), (0, 1)):
        with patch.multiple(engine.lloyd, MUCH=much, CALM=calm):
            runs.append(sweep(X * scale, [k], 2, "sample", rng=seed).runs[0])
    for plain, *others in zip(*runs, strict=True):
        for run in others:
            assert_equal(tuple(run), tuple(plain))


def test_late_steps_on_a_photograph_look_at_few_pixels():
    X = load_sample_image("flower.jpg")[::3, ::3].reshape(-1, 3)
    with patch.object(Space, "leads", autospec=True, side_effect=Space.leads) as leads:
        run = kmeans(X, 16, max_iter=300, rng=0)
    assert_array_equal(run.labels, cdist(X, run.centroids).argmin(axis=1))
    assert len(leads.call_args.args[2]) < len(np.unique(X, axis=0)) / 20


@pytest.mark.parametrize("metric", engine.METRICS)
@pytest.mark.parametrize("channels, scale", [(3, 1), (3, 1 / 255), (1, 1 / 255)])
def test_a_colour_is_clustered_once_and_counts_for_all_its_pixels(metric, channels, scale):
    X = load_sample_image("china.jpg")[::4, ::4, :channels].reshape(-1, channels) * scale
    assert Space(X, metric).merged()[0].n == len(np.unique(X, axis=0)) < len(X)
    start = X[::2000] + scale * cloud(9, channels)
    run = kmeans(X, 9, start, metric, 300)
    with patch.object(Space, "merged", lambda space: (space, slice(None))):
        plain = kmeans(X, 9, start, metric, 300)
    assert_array_equal(run.labels, plain.labels)
    assert_allclose(run.centroids, plain.centroids)
    assert (run.n_iter, run.sse) == (plain.n_iter, pytest.approx(plain.sse))


def test_points_that_differ_only_in_a_tiny_column_are_not_merged():
    X = np.tile([[1e9, 0], [1e9, 1e-9]], (6000, 1))
    assert sweep(X, [2], 10, X[:2]).runs[0][0].labels.tolist() == [0, 1] * 6000


def test_moving_the_data_far_away_changes_nothing():
    X = data.points("1000")
    near, far = kmeans(X, 9, rng=0), kmeans(X + 1e10, 9, rng=0)
    assert_array_equal(near.labels, far.labels)
    assert far.sse == pytest.approx(near.sse)


def test_a_start_beyond_the_range_of_float32():
    run = kmeans(cloud(), 2, [[0] * 5, [1e60] * 5])
    assert not run.labels.any() and run.centroids[1, 0] == 1e60


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, bool])
@pytest.mark.parametrize("metric", engine.METRICS)
@pytest.mark.parametrize("init", STARTS)
def test_other_dtypes_give_the_same_result_and_stay_unchanged(dtype, metric, init):
    X = (85 * np.random.default_rng(0).integers(4, size=(200, 12))).astype(dtype)
    X.flags.writeable = False
    ours, floats = (kmeans(points, 3, init, metric, 9, 0) for points in (X, X.astype(float)))
    assert_allclose(ours.centroids, floats.centroids)
    assert ours.sse == pytest.approx(floats.sse)


def test_a_pixel_that_is_blank_in_a_whole_cluster_is_exactly_zero_in_its_mean():
    X = data.mnist()[:500]
    labels, centroids, _, _ = kmeans(X, 10, "sample", rng=0)
    assert_array_equal(centroids != 0, [X[labels == cluster].any(axis=0) for cluster in range(10)])


def test_kmeansplusplus_draws_by_squared_distance():
    runs = sweep([[0], [1], [10]], [2], 3000, "kmeans++", max_iter=0, rng=0).runs[0]
    pairs = Counter(run.initial_centroids.sum() for run in runs)
    assert_allclose(
        [pairs[total] / 3000 for total in (1, 10, 11)], [0.0074, 0.5142, 0.4784], atol=0.025
    )


def test_greedy_starts_beat_plain_ones():
    X = data.points("flower")
    plain, greedy = (sweep(X, [8], 30, init, max_iter=0, rng=0).sse for init in STARTS[2:])
    assert greedy.mean() < 0.8 * plain.mean()


@pytest.mark.parametrize("init", ["sample", "kmeans++", "greedy"])
@pytest.mark.parametrize("scale", [1, 1e-20])
def test_repeated_points_are_never_drawn_twice(init, scale):
    X = np.repeat(scale * cloud(6, 40), 100, axis=0)
    assert_allclose(sweep(X, [6], 20, init, rng=0).sse / scale**2, 0, atol=1e-20)


def test_a_range_start_fills_the_bounding_box():
    X = cloud(400, 2) * [1, 100]
    share = (engine.start(X, 400, "range", rng=0) - X.min(axis=0)) / np.ptp(X, axis=0)
    assert share.min() > 0 and share.max() < 1
    assert_allclose(np.cov(share.T), np.eye(2) / 12, atol=0.015)


@pytest.mark.parametrize("init", STARTS)
def test_a_seed_fixes_the_start_and_a_generator_moves_on(init):
    X, rng = cloud(), np.random.default_rng(3)
    first, second = (kmeans(X, 3, init, rng=rng).initial_centroids for _ in range(2))
    assert_array_equal(first, engine.start(X, 3, init, rng=3))
    assert not np.array_equal(first, second)


def test_bytes_are_never_copied_whole_into_doubles():
    X = np.random.default_rng(0).integers(256, size=(10_000, 784), dtype=np.uint8)
    tracemalloc.start()
    sweep(X, [10], repeats=3, max_iter=1, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * X.nbytes


@pytest.mark.parametrize(
    "change, message",
    [
        ({"X": [1, 2, 3]}, "2-D"),
        ({"X": np.empty((0, 2))}, "2-D"),
        ({"X": [[1], [2, 3]]}, "equal length"),
        ({"X": [["a"], ["b"]]}, "real numbers"),
        ({"X": [[1], [None]]}, "row 1 holds NaN"),
        ({"X": [[1], [2], [-np.inf]]}, "row 2"),
        ({"X": [[1e200], [2]]}, "too large"),
        ({"X": [[0.0], [-0.0]]}, "distinct points is only 1"),
        ({"k_range": [5], "init": "range"}, "distinct points is only 4"),
        ({"k_range": [0]}, "k must be"),
        ({"k_range": [2.5]}, "k must be"),
        ({"k_range": 2}, "k_range must"),
        ({"repeats": 0}, "repeats must"),
        ({"init": "forgy"}, "init must"),
        ({"init": [[0]]}, "holds 1 centres"),
        ({"init": [[0, 0], [1, 1]]}, "columns"),
        ({"metric": "L3"}, "metric must"),
        ({"max_iter": -1}, "max_iter must"),
        ({"epsilon": np.nan}, "epsilon must"),
        ({"rng": -1}, "rng must"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        sweep(**{"X": LINE, "k_range": [2]} | change)
