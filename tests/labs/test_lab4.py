"""Lab 4's solutions against outside values, and its lesson on both collections of decks."""

import csv
import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer

from kmeans_course.authoring import real_decks
from kmeans_lib import data, kmeans
from tests.labs import lessons

MTG = lessons.lab("lab4_mtg")
LAB = MTG.own
SCIPY = {"L1": "cityblock", "L2": "euclidean", "LInf": "chebyshev"}
quick = settings(max_examples=40)
queries = given(
    deck=arrays(np.uint8, 6, elements=st.integers(0, 6)).filter(np.any),
    centroids=arrays(float, (3, 6), elements=st.sampled_from([0, 0.25, 1, 2.5, 4])),
    metric=st.sampled_from(list(SCIPY)),
)


@quick
@given(st.lists(st.lists(st.text("ab, 'É", min_size=1, max_size=3), min_size=1), min_size=1))
def test_prepare_data_agrees_with_scikit_learn(decks):
    counter = CountVectorizer(analyzer=list)
    X, cards = LAB.prepare_data(decks)
    assert X.tolist() == counter.fit_transform(decks).toarray().tolist()
    assert cards == counter.get_feature_names_out().tolist()


def test_prepare_data_gives_the_known_values_of_the_real_decks(outside_data):
    with gzip.open(outside_data / "decks-one-per-row.csv.gz", "rt", encoding="utf-8") as file:
        X, _ = LAB.prepare_data(list(csv.reader(file)))
    assert X.shape == (777, 642)
    assert len(np.unique(X, axis=0)) == 195
    assert (X.sum(axis=1) == 60).all()


@quick
@queries
def test_deck_distance_agrees_with_scipy(deck, centroids, metric):
    expected = cdist([deck], centroids, SCIPY[metric], w=deck > 0)[0]
    assert LAB.deck_distance(deck, centroids, metric) == pytest.approx(expected)


@quick
@queries
def test_a_completed_deck_is_full_or_has_nothing_left_to_take(deck, centroids, metric):
    grown = LAB.complete_deck(deck, centroids, metric, size=20, max_copies=4)
    assert (deck <= grown).all() and (grown <= np.maximum(deck, 4)).all()
    assert grown.sum() <= max(20, deck.sum())
    assert grown.sum() >= 20 or (grown[LAB.recommend_cards(grown, centroids, metric)] >= 4).all()


def test_the_example_worked_by_hand():
    case = np.array([4, 0, 2, 0, 0]), np.array([[3.5, 4, 1, 0, 3], [1, 0.5, 0, 1, 0]])
    table = [LAB.deck_distance(*case, metric).round(2).tolist() for metric in SCIPY]
    assert table == [[1.5, 5], [1.12, 3.61], [1, 3]]
    assert cdist([case[0]], case[1], "cityblock").tolist() == [[8.5, 6.5]]
    for metric in SCIPY:
        assert LAB.recommend_cards(*case, metric).tolist() == [1, 0, 4, 2]
        assert LAB.complete_deck(*case, metric, size=12).tolist() == [4, 4, 2, 0, 2]
        assert LAB.complete_deck(*case, metric).tolist() == [4, 4, 4, 0, 4]


@pytest.fixture(params=["synthetic", "real"])
def origin(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "real":
        archive = request.getfixturevalue("outside_data") / "mtgproject-decks.tar.gz"
        real_decks.fetch(tmp_path, archive.as_uri())
    else:
        monkeypatch.setattr(data, "REAL_DECKS", "none.csv.gz")  # even if they have been fetched
    return request.param


def distinct_decks():
    return [list(deck) for deck in sorted({tuple(sorted(deck)) for deck in data.decks()})]


def assert_the_points_of_both_questions(yours, rival, leaky):
    assert yours[1] + 15 < yours[8] < yours[32] - 5 and yours[128] < yours[64] + 4
    assert rival[64] > yours[64] + 5 and rival[128] < rival[64] + 4
    gaps = {k: leaky[k] - rival[k] for k in leaky}
    assert max(abs(gaps[k]) for k in (1, 2, 4, 8)) < 10 and gaps[128] > 15


def test_the_cells_show_what_the_model_answers_quote(origin):
    shown = MTG.run().shown
    assert "777" in shown["decks"] and "Only 195" in shown["decks"]
    assert int(shown["leak"][:2]) > 90
    rows = [re.findall(r"(\d+)%", line) for line in (shown["exam"] + shown["leak"]).splitlines()]
    curves = (dict(zip(LAB.EXAM_KS, map(int, row), strict=True)) for row in rows if len(row) == 8)
    yours, rival, _, leaky = curves
    assert_the_points_of_both_questions(yours, rival, leaky)
    knee, quoted = (
        (16, [12, 44, 66, 74, 95]) if origin == "synthetic" else (64, [16, 40, 58, 71, 95])
    )
    assert [yours[1], yours[8], yours[knee], rival[128], leaky[128]] == pytest.approx(quoted, abs=2)
    if origin == "real":
        reference = [13, 38, 50, 59]  # measured independently, on other splits
        assert [yours[1], yours[8], yours[32], rival[32]] == pytest.approx(reference, abs=5)


def test_the_exams_make_the_same_points_with_other_decks_put_aside(origin):
    def hedged(deck, centroids, metric):
        squares = LAB.deck_distance(deck, centroids, metric) ** 2
        blend = np.average(centroids, axis=0, weights=np.exp(squares.min() - squares))
        return LAB.fill_to_average(deck, blend[None], metric)

    rules = LAB.complete_deck, LAB.fill_to_average, hedged
    yours, rival, soft = (LAB.demo_exam(distinct_decks(), rule, seed=1) for rule in rules)
    leaky = LAB.demo_exam(data.decks(), LAB.fill_to_average, seed=1)
    assert_the_points_of_both_questions(yours, rival, leaky)
    assert soft[128] - rival[128] == pytest.approx(2, abs=1.9) and abs(soft[8] - rival[8]) < 1


def test_what_the_text_says_of_single_cards_holds_from_any_start(origin):
    X, cards = LAB.prepare_data(distinct_decks())

    def gaps(copies, metric="L2"):
        return LAB.deck_distance(LAB.demo_deck(copies, cards), centres, metric)

    for seed in range(4):
        labels, centres, _, _ = kmeans(X, 8, rng=seed)
        played = [X[labels == j].any(axis=0) for j in range(8)]
        assert ((centres != 0) == played).all()  # no rounding error passes for a weight
        advice = LAB.recommend_cards(LAB.demo_deck({"Tarmogoyf": 4}, cards), centres, "L2")
        assert cards.index("Tarmogoyf") in advice and len(advice) > 40
        start = LAB.demo_deck({"Karn Liberated": 4, "Expedition Map": 4}, cards)
        assert set(LAB.complete_deck(start, centres, "L2")) == {0, 4}

        centres = kmeans(X, 16, rng=seed).centroids
        home = centres[:, cards.index("Karn Liberated")].argmax()
        assert gaps({"Karn Liberated": 4}).argmin() == home == gaps({"Karn Liberated": 1}).argmax()
        assert np.sum(gaps({"Lightning Bolt": 4}) < 2) >= 3
        assert np.sum(gaps({"Lightning Bolt": 4, "Goblin Guide": 4}) < 2) == 1
        assert gaps({"Karn Liberated": 4, "Tarmogoyf": 4}, "LInf") == pytest.approx(4, abs=0.1)


def test_a_missing_metric_costs_only_the_marks_for_the_metrics(tmp_path):
    def without_linf(deck, centroids, metric):
        return None if metric == "LInf" else LAB.deck_distance(deck, centroids, metric)

    assert MTG.lost("deck_distance", without_linf, tmp_path) == ["metrics"]
