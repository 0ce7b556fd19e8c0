"""Lab 3's solutions against outside values, and the figures that its lesson quotes."""

import re
from functools import cache, partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from kmeans_course.grading.cases import Cases
from kmeans_lib import data, digit_files, engine, kmeans
from kmeans_lib.checks import check, collecting
from tests.labs import lessons

MNIST = lessons.lab("lab3_mnist")
LAB, FORECAST = MNIST.own, MNIST.module("prototypes.py")
MARKING = MNIST.module("hidden/checks_heldback.py")
IMAGES, (PRACTICE, PRACTICE_DIGITS) = data.mnist(), data.mnist_practice()
TRUE_DIGITS, TEN = MARKING.held("pool_digits"), np.arange(10)
accuracy, held_back_score = FORECAST.accuracy, MARKING.score


@cache
def run(k, seed):
    return kmeans(IMAGES, k, "kmeans++", rng=seed)


def majority_names(found):
    clusters = range(len(found.centroids))
    return np.array([np.bincount(TRUE_DIGITS[found.labels == j]).argmax() for j in clusters])


def averages(images, groups):
    return np.array([images[groups == group].mean(axis=0) for group in np.unique(groups)])


def named(k, seed):
    return run(k, seed).centroids, majority_names(run(k, seed))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """The states of the two files' concerns, in marking."""
    folder = tmp_path_factory.mktemp("files")
    cases = Cases(MNIST.master, folder)

    def mark(means=None, prototypes=None):
        files = {}
        if means is not None:
            digit_files.save_means(means, path := folder / digit_files.MEANS)
            files[path.name] = path.read_bytes()
        if prototypes is not None:
            digit_files.save_prototypes(*prototypes, path := folder / digit_files.PROTOTYPES)
            files[path.name] = path.read_bytes()
        concerns = [c for name in files for c in MNIST.concerns(name.partition(".")[0])]
        with cases.beside(files):
            return {cases.run(concern).state for concern in concerns}

    return mark


def test_classify_agrees_with_scikit_learn_on_mnist():
    practice, digits = data.mnist_practice()
    expected = KNeighborsClassifier(1).fit(practice, digits).predict(MARKING.held("images"))
    assert (LAB.classify(MARKING.held("images"), practice, digits) == expected).all()


@settings(max_examples=40)
@given(arrays(np.uint8, (5, 3)), arrays(np.uint8, (4, 3)))
def test_classify_finds_a_nearest_prototype_of_raw_pixels(X, prototypes):
    distances = cdist(X, prototypes)
    chosen = LAB.classify(X, prototypes, np.arange(4))
    assert distances[range(5), chosen] == pytest.approx(distances.min(axis=1))


@settings(max_examples=30)
@given(arrays(np.uint8, st.tuples(st.just(2), st.integers(1, 400)), elements=st.integers(0, 9)))
def test_confusion_matrix_agrees_with_scikit_learn(digits):
    expected = metrics.confusion_matrix(*digits, labels=range(10))
    assert (LAB.confusion_matrix(*digits) == expected).all()


def test_the_examples_worked_by_hand():
    prototypes, digits = np.array([[0, 1], [4, 7], [6, 6]]), np.array([7, 1, 7])
    assert LAB.classify(np.array([[4, 4], [3, 6]]), prototypes, digits).tolist() == [7, 1]
    matrix = LAB.confusion_matrix(np.array([0, 1, 1, 1, 2, 2]), np.array([0, 1, 2, 2, 2, 2]))
    assert matrix[:3, :3].tolist() == [[1, 0, 0], [0, 1, 2], [0, 0, 2]]


def test_the_table_of_accuracy_against_labels():
    rows = [line for line in MNIST.text("budget-after").splitlines() if line.count("%") >= 3]
    clustered, single, averaged = (list(map(int, re.findall(r"(\d+)%", row))) for row in rows[:3])
    rng = np.random.default_rng(0)
    for column, k in enumerate([10, 50, 200, 4000]):
        draws = [rng.choice(4000, k, replace=False) for _ in range(20 if k < 4000 else 1)]
        bought = [(IMAGES[rows], TRUE_DIGITS[rows]) for rows in draws]
        ways = [(single, bought), (averaged, [(averages(*b), np.unique(b[1])) for b in bought])]
        if k < 4000:
            ways.append((clustered, [named(k, seed) for seed in range(3)]))
        for quoted, tries in ways:
            scores = [100 * held_back_score(*each) for each in tries]
            assert np.mean(scores) == pytest.approx(quoted[column], abs=2.5)


def test_the_baseline_that_costs_200_labels():
    means = averages(PRACTICE, PRACTICE_DIGITS)
    assert (held_back_score(means, TEN), accuracy(means, TEN)) == (0.761, 0.895)


@pytest.mark.parametrize("seed", range(3))
def test_on_the_small_digits_clustering_leads_and_averaging_stalls(seed):
    rng = np.random.default_rng(seed)
    few, many = (
        np.mean([list(LAB.demo_spend(m, rng).values()) for _ in range(5)], axis=0)
        for m in (20, 200)
    )
    assert few[0] > max(few[1:]) + 0.1 and many[2] < min(many[:2]) - 0.03


@pytest.mark.parametrize("first", [0, 5])
def test_five_runs_show_what_question_1_expects(first):
    runs, total = [run(10, seed) for seed in range(first, first + 5)], 0
    for found in runs:
        clusters = LAB.classify(PRACTICE, found.centroids, TEN)
        names = LAB.confusion_matrix(PRACTICE_DIGITS, clusters).argmax(axis=0)
        total += LAB.confusion_matrix(PRACTICE_DIGITS, names[clusters])
    assert max(found.sse for found in runs) < 1.01 * min(found.sse for found in runs)
    assert 5 not in majority_names(min(runs, key=lambda found: found.sse))
    assert total[9, [4, 7]].sum() > 40 and total[[5, 8], 3].sum() > 40
    if first == 0:
        assert not total[:, 5].any()
        assert total[[9, 9, 5, 8], [7, 4, 3, 3]] == pytest.approx([48, 32, 49, 22], abs=3)


def test_the_moved_one_is_the_farthest_and_the_blank_page_the_nearest():
    gaps = re.findall(r"distance ([\d.]+)", lessons.lesson("lab3_mnist").shown["moved"])
    assert np.argsort(np.array(gaps, float)).tolist() == [1, 2, 0]


@pytest.mark.parametrize("seed", range(3))
def test_the_labellers_steps_clear_every_bar(seed, marked):
    """Each centre is named after the six images beside it, and a digit's first is its best."""
    centres = np.vstack([run(10, seed).centroids, run(50, seed).centroids])
    beside = engine.distances(centres, IMAGES, "L2").argsort(axis=1)[:, :6]
    names = np.array([np.bincount(TRUE_DIGITS[rows]).argmax() for rows in beside])
    fifty = centres[10:], names[10:]
    assert 5 not in majority_names(run(10, seed)) and np.sum(fifty[1] == 5) >= 2
    assert accuracy(*fifty) >= 0.8
    assert marked(centres[np.unique(names, return_index=True)[1]], fifty) == {"passed"}
    assert marked(averages(*fifty), fifty) == {"passed"}  # hint 3


def test_choosing_among_centres_by_their_practice_accuracy_is_allowed(marked):
    runs = [named(10, seed) for seed in range(5)] + [named(20, 0), named(20, 1), named(50, 0)]
    centres, names = (np.concatenate(part) for part in zip(*runs, strict=True))
    gaps, picks = cdist(PRACTICE, centres), np.unique(names, return_index=True)[1]

    def practice_score(digit, pick):
        tried = np.where(digit == TEN, pick, picks)
        return np.mean(gaps[:, tried].argmin(axis=1) == PRACTICE_DIGITS)

    for digit in [*TEN, *TEN]:
        picks[digit] = max(np.flatnonzero(names == digit), key=partial(practice_score, digit))
    assert accuracy(centres[picks], TEN) > 0.7
    assert marked(centres[picks]) == {"passed"}


DISGUISES = {
    "as it is": lambda pictures: pictures,
    "rounded": lambda pictures: pictures.round(1),
    "noise": lambda p: np.clip(p + np.random.default_rng(0).normal(0, 0.05, p.shape), 0, 1),
    "blurred": lambda p: gaussian_filter(p.reshape(-1, 28, 28), (0, 1, 1)).reshape(-1, 784),
    "darker": lambda pictures: pictures**0.8,
    "moved": lambda pictures: np.roll(pictures, 1, axis=1),
    "half a centre": lambda p: (p + (c := run(50, 0).centroids)[engine.nearest(p, c)[0]]) / 2,
    "one iteration": lambda pictures: engine.step(IMAGES, pictures),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_shortcut_earns_nothing_or_waits_for_a_person(disguise, marked):
    styles = [kmeans(PRACTICE[digit == PRACTICE_DIGITS], 5, rng=0).centroids for digit in TEN]
    ten, fifty = map(DISGUISES[disguise], (averages(PRACTICE, PRACTICE_DIGITS), np.vstack(styles)))
    states = marked(ten, (fifty, TEN.repeat(5))) | marked(ten, (ten, TEN))
    assert states <= {"failed", "held"}
    assert states == {"failed"} or disguise in ("blurred", "moved", "one iteration")


def test_spreading_the_practice_labels_over_all_the_images_waits_for_a_person(marked):
    spread = PRACTICE_DIGITS[engine.nearest(IMAGES, PRACTICE)[0]]
    ten, fifths = averages(IMAGES, spread), averages(IMAGES, 5 * spread + np.arange(4000) % 5)
    assert marked(ten, (ten, TEN)) == marked(ten, (fifths, TEN.repeat(5))) == {"held"}
    assert marked(ten, named(50, 0)) == {"held", "passed"}


@pytest.mark.parametrize("seed", range(3))
def test_moved_copies_gain_about_two_points(seed):
    centres, names = named(50, seed)
    moved = np.vstack([np.roll(centres, by, axis=1) for by in (0, 1, -1, 28, -28)])
    gain = held_back_score(moved, np.tile(names, 5)) - held_back_score(centres, names)
    assert gain == pytest.approx(0.02, abs=0.01)


def save_without_the_labeller(best, names):
    """Run the notebook's cell for that, with its two lists filled in."""
    filled = MNIST.text("lists").replace("# 50 to 59", str(names)[1:-1]).replace("[]", str(best))
    exec(filled, dict(lessons.lesson("lab3_mnist").names))
    plt.close("all")


def test_naming_the_lessons_pictures_clears_both_bars(tmp_path, monkeypatch, marked):
    """The picks and names are model-labelled, from the pictures alone."""
    monkeypatch.chdir(tmp_path)
    names = [*map(int, "73449668597075185468192651079995424168772082580339")]
    save_without_the_labeller([19, 31, 39, 24, 30, 74, 34, 22, 26, 35], names)
    assert marked(digit_files.load_means(), digit_files.load_prototypes()) == {"passed"}


def test_the_lists_can_be_corrected_and_a_miscount_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    by_lists, centres = MNIST.module("by_lists.py"), run(50, 0).centroids
    for names in [1] * 50, [2] * 50, [3] * 49:
        by_lists.save_prototypes(centres, names)
    plt.close("all")
    assert set(digit_files.load_prototypes()[1]) == {2}
    assert "has 49 entries. It needs 50" in capsys.readouterr().out


def test_the_lists_never_replace_a_file_that_was_made_otherwise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [tmp_path / "mnistmeans.txt", tmp_path / "mnistprototypes.csv"]
    for path in paths:
        path.write_bytes(b"mine")
    save_without_the_labeller([*range(10)], [1] * 50)
    assert [path.read_bytes() for path in paths] == [b"mine", b"mine"]


def test_sample_answer_files_differ_by_seed_and_earn_their_marks(tmp_path):
    samples, cases = (
        [MARKING.answer_files(seed) for seed in range(3)],
        Cases(MNIST.master, tmp_path),
    )
    assert len({files["mnistmeans.txt"] for files in samples}) == 3
    for files in samples:
        with cases.beside(files):
            concerns = *MNIST.concerns("mnistmeans"), *MNIST.concerns("mnistprototypes")
            assert {cases.run(concern).state for concern in concerns} == {"passed"}


@pytest.mark.parametrize(
    ("above_bar", "state"), [(0.1, "passed"), (0.07, "waiting"), (0, "waiting"), (-0.005, "failed")]
)
def test_the_forecast_ticks_only_a_file_that_is_safely_above_its_bar(above_bar, state):
    with collecting() as verdicts, check("mnistmeans", "a bar") as c:
        FORECAST.estimate(c, *named(10, 0), accuracy(*named(10, 0)) - above_bar)
    assert verdicts[0].state == state


@pytest.mark.parametrize("forecast_bar", [0.1, 0.55, 0.9])
def test_only_the_held_back_score_decides_the_marks(forecast_bar):
    score = held_back_score(*named(10, 0))
    with collecting() as verdicts:
        for bar in (score, score + 0.001):
            with check("mnistmeans", "a bar") as c:
                FORECAST.estimate(c, *named(10, 0), forecast_bar)
                MARKING.mark(c, *named(10, 0), bar)
    assert [verdict.state for verdict in verdicts] == ["passed", "failed"]
