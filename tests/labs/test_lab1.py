"""Lab 1's solutions against outside values, and the fairness of its checks."""

from collections import Counter
from functools import wraps

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus

from kmeans_course import hidden
from kmeans_course.authoring import catalogue
from kmeans_course.course.master import Master
from kmeans_course.grading.cases import Cases
from kmeans_lib import data
from kmeans_lib.checks import Check, chance, euclidean, points
from tests.conftest import ROOT
from tests.labs.lessons import known

MASTER = Master.read(ROOT / "source/lab1_lloyd/lab1_lloyd.ipynb")
EXERCISES = {exercise.name: exercise for exercise in MASTER.exercises}
with hidden.inside(MASTER.folder):
    LAB, inputs = hidden.solutions(), hidden.inputs
SCIPY = {"L1": "cityblock", "L2": "euclidean", "LInf": "chebyshev"}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # from wrong answers
quick = settings(max_examples=40)


@quick
@given(arrays(np.uint8, (4, 5)), arrays(np.uint8, (3, 5)), st.sampled_from(list(SCIPY)))
def test_distances_agree_with_scipy(X, centroids, metric):
    table = cdist(X, centroids, SCIPY[metric])
    assert LAB.distance_to_centroids(X, centroids, metric) == pytest.approx(table)
    assert LAB.compute_distance(X[0], centroids[0], metric) == pytest.approx(table[0, 0])
    if plain := {"L1": LAB.distance_manhattan, "L2": LAB.distance_euclidean}.get(metric):
        assert LAB.performance_SSE(X, centroids, plain) == pytest.approx(sum(table.min(1) ** 2))


@pytest.mark.parametrize(("name", "k"), [("gmm4", 4), ("3lines", 3), ("100", 2)])
def test_both_parts_agree_with_scikit_learn_from_the_same_start(name, k):
    X = data.points(name)
    fit = KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    history = LAB.iteration_many(X, X[:k], LAB.distance_euclidean, 100, epsilon=0)
    labels, centroids, _, _ = LAB.kmeans(X, k, X[:k])
    assert history[-1] == pytest.approx(fit.cluster_centers_)
    assert centroids == pytest.approx(fit.cluster_centers_)
    assert labels.tolist() == fit.labels_.tolist()
    assert LAB.performance_SSE(X, centroids, LAB.distance_euclidean) == pytest.approx(fit.inertia_)


def test_the_published_sse_from_both_starts(outside_data):
    X = np.loadtxt(outside_data / "points-100.csv", delimiter=",")
    for seed in range(5):
        for start in (
            LAB.initialization_forgy(X, 2, seed),
            LAB.initialization_kmeansplusplus(X, LAB.distance_euclidean, 2, seed),
        ):
            means = LAB.iteration_many(X, start, LAB.distance_euclidean, 100, 0.01)[-1]
            sse = LAB.performance_SSE(X, means, LAB.distance_euclidean)
            assert sse == pytest.approx(8472.633, abs=1e-3)


def test_the_exact_seeding_chances_describe_scikit_learn():
    X, distance, k = inputs.SEEDINGS[1]
    state = np.random.RandomState(0)
    draws = (kmeans_plusplus(X, k, random_state=state, n_local_trials=1)[0] for _ in range(400))
    counts = Counter(inputs.unordered(centres.tolist()) for centres in draws)
    assert chance.fits(counts, inputs.seeding_chances(X, distance, k))


def test_the_far_point_is_chosen_seven_times_in_ten():
    chances = inputs.seeding_chances(inputs.one_far_point(), euclidean, 2)
    assert sum(p for centres, p in chances.items() if np.min(centres) < 0) == pytest.approx(0.7)


def test_a_range_start_fails_often_enough_to_be_seen_and_seldom_enough_for_ten_restarts():
    X, rng = inputs.NARROW_BOX, np.random.default_rng(0)
    starts = (LAB.kmeans_init(X, 2, "range", rng) for _ in range(1000))
    assert 0.05 < np.mean([len(set(cdist(X, start).argmin(1))) < 2 for start in starts]) < 0.2


@quick
@given(arrays(int, (8, 3), elements=st.integers(0, 2)))
def test_every_label_is_a_nearest_cluster(distances):
    labels = LAB.assign_clusters(distances)
    assert distances[np.arange(8), labels].tolist() == distances.min(axis=1).tolist()


@pytest.mark.parametrize(
    ("exercise", "slip", "concern"),
    [
        ("iteration_one", "a crash on an empty cluster", "empty"),
        ("iteration_one", "a tied point joins both", "ties"),
        ("iteration_one", "integer means are truncated", "inputs"),
        ("iteration_one", "always Euclidean", "distance"),
        ("iteration_one", "uint8 sums wrap", "inputs"),
        ("distance_to_centroids", "slow: plain loops", "speed"),
        ("assign_clusters", "slow: two passes over lists", "speed"),
        ("kmeans", "slow: a helper on lists that counts from 0, with 20 restarts", "speed"),
        ("iteration_many", "maxiter ignored", "maxiter"),
        ("iteration_many", "epsilon not passed on", "epsilon"),
        ("performance_SSE", "always Euclidean", "distance"),
        ("initialization_kmeansplusplus", "not squared", "chances"),
        ("kmeans_init", "with replacement", "sample"),
        ("compute_distance", "LInf keeps its signs", "linf"),
        ("assign_clusters", "ties go to the first", "ties"),
        ("check_convergence", "the counter survives a move", "counter"),
        ("kmeans", "empty clusters missed after the first step", "restart"),
        ("kmeans", "the metric is ignored", "metric"),
    ],
)
def test_a_slip_costs_only_its_own_concern(cases, exercise, slip, concern):
    entry = known(MASTER, exercise, slip)
    concerns = EXERCISES[exercise].concerns
    failed = [c.id for c in concerns if cases.run(c, answer(entry)).state != "passed"]
    assert failed == [f"{exercise}-{concern}"]


@pytest.mark.parametrize(
    ("exercise", "slip", "concern"),
    [
        ("kmeans", "no restart: NaN", "start"),
        ("initialization_kmeansplusplus", "newest centre only", "inputs"),
    ],
)
def test_no_unlucky_draw_charges_a_slip_to_another_concern(cases, exercise, slip, concern):
    (other,) = (c for c in EXERCISES[exercise].concerns if c.id == f"{exercise}-{concern}")
    wrong = answer(known(MASTER, exercise, slip))

    @wraps(wrong)
    def draws_afresh(*args, **kwargs):
        return wrong(*(a for a in args if not isinstance(a, np.random.Generator)), **kwargs)

    states = {cases.run(other, draws_afresh).state for _ in range(60)}
    assert states == {"passed"}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return Cases(MASTER, tmp_path_factory.mktemp("cases"))


def answer(entry):
    exec(entry.code, scope := dict(vars(LAB)))
    return scope[entry.exercise]


@pytest.mark.parametrize(
    ("wrong", "state"),
    [
        (lambda p1, p2: np.sum(np.subtract(p1, p2, dtype=float) ** 2), "passed"),
        (lambda *_: 0, "failed"),
    ],
)
def test_care_is_earned_by_a_wrong_formula_but_not_by_a_constant(cases, wrong, state):
    assert cases.run(EXERCISES["distance_euclidean"].concerns[-1], wrong).state == state


def test_an_answer_that_ignores_its_start_is_told_nothing_else(cases):
    entry = known(MASTER, "kmeans", "the start is ignored")
    for seed in range(10):
        np.random.seed(seed)
        for concern in EXERCISES["kmeans"].concerns:
            assert "integer" not in cases.run(concern, answer(entry), True).diagnosis


@pytest.mark.parametrize("exercise", ["distance_to_centroids", "assign_clusters", "kmeans"])
def test_every_right_answer_has_three_times_the_lines_that_it_needs(cases, exercise, monkeypatch):
    counted, steps = [], Check.steps

    def note(c, most, *args):
        counted.append(steps(c, most, *args) / most)
        return 0

    monkeypatch.setattr(Check, "steps", note)
    (speed,) = (c for c in EXERCISES[exercise].concerns if c.id.endswith("-speed"))
    right = [answer(entry) for entry in catalogue.entries(MASTER, exercise) if entry.right]
    for function in getattr(LAB, exercise), *right:
        cases.run(speed, function, visible_only=True)
    assert len(counted) > len(right) and max(counted) < 1 / 3


def test_the_marks_add_up_to_100_and_go_to_the_core():
    marks = MASTER.automatic_points
    assert sum(marks.values()) + sum(MASTER.hand_points.values()) == 100
    assert set(sorted(marks, key=marks.get)[-2:]) == {"iteration_one-check", "kmeans-check"}
    concerns = [concern for exercise in MASTER.exercises for concern in exercise.concerns]
    assert 0 < sum(c.points for c in concerns if c.id.endswith(("-inputs", "-fresh"))) <= 5
    assert all(concern.points % 0.25 == 0 for concern in concerns)


def test_the_examples_by_hand():
    line, start = points(0, 2, 4, 11, 13), points(0, 3)
    history = np.squeeze(LAB.iteration_many(line, start, euclidean, 9))
    assert history.round(2).tolist() == [[0, 3], [0, 7.5], [1, 9.33], [2, 12], [2, 12]]
    assert len(LAB.iteration_many(line, start, euclidean, 9, epsilon=2)) == 3
    assert [LAB.performance_SSE(line, m, euclidean) for m in (start, points(2, 12))] == [166, 10]
    table = LAB.distance_to_centroids(
        points((1, 0), (3, 3), (2, 0.5)), points((0, 0), (4, 1)), "L1"
    )
    assert table.tolist() == [[1, 4], [6, 3], [2.5, 2.5]]
    labels = LAB.assign_clusters([[2, 2, 5], [1, 4, 4], [7, 3, 3], [6, 5, 1]])
    assert labels.tolist() == [1, 0, 1, 2]
    results = [(False, 0)]
    for step, change in enumerate([3, 0.05, 0.4, 0.1, 0, 0], 1):
        results.append(LAB.check_convergence([[change]], [[0]], step, results[-1][1], 99, 2, 0.1))
    assert results[1:] == [(False, 0), (False, 1), (False, 0), (False, 1), (False, 2), (True, 3)]
    assert LAB.distance_euclidean([2, 2], [0, 0]) == pytest.approx(2.83, abs=0.005)
    assert not LAB.hasconverged(points((0, 0), (5, 5)), points((0.6, 0.8), (5, 5)), 0.9)
    assert [LAB.compute_distance([1, 5], [4, 1], metric) for metric in SCIPY] == [7, 5, 4]
    moved = LAB.iteration_one(points(2, 3, 7, 8), points(0, 5, 10), euclidean)
    assert moved.ravel().tolist() == [2, 5, 8]
    assert cdist(points(2, 3, 7, 8), moved).argmin(axis=1).tolist() == [0, 0, 2, 2]
    oral = LAB.iteration_one(points(1, 2, 6, 11), points(0, 5, 100), euclidean)
    assert oral.ravel().tolist() == [1.5, 8.5, 100]


def test_the_rectangle_traps_kmeans_plus_plus_one_time_in_202():
    chances = inputs.seeding_chances(data.points("rectangle"), euclidean, 2)
    assert sum(p for (a, b), p in chances.items() if a[0] == b[0]) == pytest.approx(1 / 202)
