"""Lab 2's solutions against scikit-learn, and its lesson against what the cells show."""

import re
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import precision_recall_fscore_support

from kmeans_lib import data, engine, pca, widgets
from tests.labs import lessons

LAB = lessons.lab("lab2_metrics")
lab, averages = LAB.own, LAB.module("averages.py")
X, DIGITS = data.digits()
KS = np.arange(1, 11)
seeds = pytest.mark.parametrize("seed", [lab.SWEEP_SEED, 0, 1, 3])


@cache
def sweep(seed, projected=False):
    """The RSS and F1 of 30 runs for each K, a row for each K."""
    points, rng = pca.project(X, 4) if projected else X, np.random.default_rng(seed)
    runs = [[lab.kmeans(points, k, rng=rng) for _ in range(30)] for k in KS]
    f1 = [[lab.f1measure(run.labels, DIGITS)[0] for run in row] for row in runs]
    return np.array([[run.sse for run in row] for row in runs]), np.array(f1)


def choice(rss, price):
    return KS[np.argmin(rss.mean(axis=1) + price * KS)]


def overall_f1_by_scikit_learn(clusters, classes):
    def best(members):
        return max(scores(members, clusters == label)[2] for label in np.unique(clusters))

    return sum(best(classes == label) * np.mean(classes == label) for label in np.unique(classes))


def scores(in_class, in_cluster):
    return precision_recall_fscore_support(in_class, in_cluster, average="binary")[:3]


def test_the_images_are_scikit_learns():
    images, digits = load_digits(n_class=4, return_X_y=True)
    assert np.array_equal(X * 16, images) and np.array_equal(DIGITS, digits)


@pytest.mark.parametrize("k", [2, 6])
def test_the_curves_agree_with_scikit_learn_from_the_same_start(k):
    start = X[::31][:k]
    model = KMeans(k, init=start, n_init=1, tol=0).fit(X)
    expected = model.inertia_ + np.array([0, 2, np.log(720)]) * k * 64
    assert lab.compute_metrics(X, model.labels_, model.cluster_centers_) == pytest.approx(expected)
    assert np.ravel(lab.kmeans_eval(X, [k], 2, start, "L2", 300)) == pytest.approx(expected)
    f1 = overall_f1_by_scikit_learn(model.labels_, DIGITS)
    assert lab.f1measure_eval(X, [k], 2, start, "L2", 300, DIGITS) == pytest.approx([f1])


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(-1, 2), st.sampled_from([3, 8, 20])), min_size=1))
def test_f1measure_agrees_with_scikit_learn(pairs):
    clusters, classes = np.transpose(pairs)
    overall, *matrices = lab.f1measure(clusters, classes)
    table = [
        [scores(classes == b, clusters == a) for b in np.unique(classes)]
        for a in np.unique(clusters)
    ]
    np.testing.assert_allclose(np.stack(matrices, axis=-1), table)
    assert overall == pytest.approx(overall_f1_by_scikit_learn(clusters, classes))


def test_the_cells_show_what_the_model_answers_quote():
    shown = lessons.lesson("lab2_metrics").shown
    picks = [re.findall(r"at K = (\d+)", shown[c]) for c in ("curves", "projection", "other-units")]
    assert picks == [["5", "3", "5"], ["10", "8", picks[1][2]], ["10", "10", "5"]]
    assert picks[1][2] in "45" and "K = 5: 0.84" in shown["curves"]
    savings = -np.diff(sweep(lab.SWEEP_SEED)[0].mean(axis=1))
    assert savings[:5].round(-1).tolist() == [600, 430, 280, 180, 120]
    assert "about 600, 430, 280, 180 and 120" in LAB.text("why_measures_disagree")


@seeds
def test_each_criterion_buys_clusters_until_one_saves_less_than_its_price(seed):
    rss, _ = sweep(seed)
    savings = -np.diff(rss.mean(axis=1))
    for price, quoted in (128, (5, 6)), (421.07, (2, 3)):
        assert choice(rss, price) == KS[np.argmax(savings < price)] in quoted
        assert choice(256 * rss, price) == 10


@seeds
def test_the_projection_cuts_the_price_but_hardly_the_savings_or_f1(seed):
    (rss, f1), (small_rss, small_f1) = sweep(seed), sweep(seed, projected=True)
    assert choice(small_rss, 8) in (9, 10) and choice(small_rss, 26.32) in (7, 8, 9)
    assert np.ptp(small_rss.mean(axis=1)) > 0.85 * np.ptp(rss.mean(axis=1))
    for curve, quoted in (f1.mean(axis=1), 0.84), (small_f1.mean(axis=1), 0.83):
        assert KS[curve.argmax()] in (4, 5, 6) and curve.max() == pytest.approx(quoted, abs=0.025)


@seeds
def test_the_best_fitting_run_scores_highest_at_four_where_poor_starts_drag_the_mean(seed):
    rss, f1 = sweep(seed)
    best, mean = f1[KS - 1, rss.argmin(axis=1)], f1.mean(axis=1)
    assert KS[best.argmax()] == 4 and best.max().round(2) == 0.88
    assert mean[3] < best[3] - 0.03 and mean[4] - mean[3] > best[4] - best[3] - 0.001
    assert mean[9] < mean[4] - 0.1


def test_a_fifth_of_the_starts_are_poor_at_four_and_fewer_at_five():
    f1 = np.hstack([sweep(seed)[1] for seed in range(4)])
    poor = np.mean(f1 < 0.75, axis=1)
    assert poor[3] == pytest.approx(0.2, abs=0.06) and poor[4] < poor[3]
    assert f1[4].mean() > f1[3].mean()


@seeds
def test_the_worst_fitted_images_are_mostly_ones(seed):
    labels, centres, _, _ = lab.kmeans(X, 4, rng=np.random.default_rng(seed))
    worst = ((X - centres[labels]) ** 2).sum(axis=1).argsort()[-10:]
    assert np.mean(DIGITS[worst] == 1) > 0.5


@seeds
def test_the_blobs_have_an_elbow_and_their_gap_leaps_at_four(seed):
    blobs, rng = data.points("gmm4"), np.random.default_rng(seed)
    uniform = rng.uniform(blobs.min(axis=0), blobs.max(axis=0), blobs.shape)
    (rss, _, bic), (flat, _, _) = (
        lab.kmeans_eval(points, KS, 10, "kmeans++", "L2", 100, rng) for points in (blobs, uniform)
    )
    climbs = np.diff(np.log(flat / rss))
    assert climbs[2] > 0.4 and climbs[3:].max() < 0.15 and KS[bic.argmin()] > 6
    assert rss[2] - rss[3] > 5 * (rss[3] - rss[4])


def test_the_answers_to_the_widgets_questions():
    def picks(**settings):
        widget = widgets.k_sweep(lab.compute_metrics, lab.f1measure)
        for name, value in settings.items():
            widget.act("choose", name, value)
        widget.catch_up()
        return widget, {curve["name"]: curve["pick"] for curve in widget.view["curves"]}

    def clusters(k):
        """Each cluster's commonest digit and purity, the highest silhouettes first."""
        widget.act("k", k)
        shown = sorted(widget.view["chosen"]["clusters"], key=lambda cluster: -cluster["mean"])
        numbers = [map(int, re.findall(r"\d+", cluster["caption"])) for cluster in shown]
        return [(digit, count / size) for count, size, digit in numbers]

    widget, usual = picks()
    assert [digit for digit, purity in clusters(2) if purity > 0.9] == [0] == [clusters(4)[0][0]]
    assert sorted(digit for digit, _ in clusters(5)) == [0, 1, 1, 2, 3]
    assert usual["silhouette"] == usual["AIC"] == 5
    assert abs(picks(Repeats=1)[1]["silhouette"] - usual["silhouette"]) > 1
    zeros, ten = picks(Classes=1)[1], picks(**{"Classes": 10, "Up to K": 20})[1]
    assert zeros["AIC"] == zeros["BIC"] == 1 < zeros["silhouette"]
    assert (ten["BIC"], ten["AIC"]) == (3, 12) and min(ten["F1"], ten["silhouette"]) > 10


def test_the_examples_by_hand():
    line = np.array([[0], [1], [9], [10]])
    three = lab.compute_metrics(line, np.array([0, 1, 2, 2]), np.array([[0], [1], [9.5]]))
    assert three == pytest.approx((0.5, 6.5, 4.66), abs=0.005)
    clusters, classes = np.repeat([0, 1, 2], [3, 4, 3]), np.repeat([3, 8], [6, 4])
    overall, _, _, f1 = lab.f1measure(clusters, classes)
    assert (round(overall, 2), f1.round(2).tolist()) == (0.74, [[0.67, 0], [0.6, 0.25], [0, 0.86]])


def test_the_provided_kmeans_has_the_defaults_of_lab_1():
    assert lab.kmeans.__defaults__ == lessons.lab("lab1_lloyd").own.kmeans.__defaults__


def test_a_right_mean_is_almost_never_rejected():
    corners = np.array([[0, 0], [0, 3], [4, 0], [4, 3]])
    ends = [engine.kmeans(corners, 2, np.array(start)).sse for start in combinations(corners, 2)]
    assert sorted(ends) == pytest.approx([9, 9, 9, 9, 16, 16])
    assert averages.POOR**averages.RUNS + (1 - averages.POOR) ** averages.RUNS < 1e-9


def test_the_cases_that_are_called_certain_end_alike_from_every_start():
    for points, k_range, *_ in LAB.module("hidden/inputs.py").certain_sweeps(labelled=False):
        for k in k_range:
            starts = [np.array(s)[::way] for s in combinations(points, k) for way in (1, -1)]
            ends = [engine.kmeans(points, k, start, "L2", 50).sse for start in starts]
            assert np.ptp(ends) < 1e-9


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "slip", "cost"),
    [
        ("kmeans_eval", "stored at position K - 1", ["curves"]),
        ("kmeans_eval", "one run too few", ["mean"]),
        ("f1measure_eval", "stored at position K - 1", ["curve"]),
        ("f1measure_eval", "the mean of one run too few", ["mean"]),
    ],
)
def test_a_slip_in_a_sweep_costs_only_its_own_concern(name, slip, cost, tmp_path):
    code = lessons.known(LAB.master, name, slip).code
    exec(code, scope := dict(vars(lab)))
    assert LAB.lost(name, scope[name], tmp_path) == cost


def test_the_checks_lend_the_engine_and_then_give_a_students_kmeans_back(tmp_path):
    def theirs(*_):
        raise ValueError("unknown init")

    scope = vars(lab) | {"kmeans": theirs}
    for name in "kmeans_eval", "f1measure_eval":
        exec(LAB.text(name), scope)
        assert LAB.lost(name, scope[name], tmp_path / name) == []
    assert scope["kmeans"] is theirs
