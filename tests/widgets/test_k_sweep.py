import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import silhouette_samples

from kmeans_lib import data, widgets
from kmeans_lib.errors import InputError
from kmeans_lib.widgets import measures, panel
from tests.widgets.reading import news


def curves(sweep, **settings):
    for name, value in settings.items():
        sweep.act("choose", name.replace("_", " "), value)
    sweep.catch_up()
    json.dumps(sweep.view, allow_nan=False, default=len)
    return {curve["name"]: curve for curve in sweep.view["curves"]}


def test_the_curves_match_the_reference_figures(answers):
    sweep = widgets.k_sweep(answers["compute_metrics"], answers["f1measure"])
    found = curves(sweep)
    assert found["AIC"]["pick"] in (5, 6) and found["BIC"]["pick"] in (2, 3)
    assert max(row[2] for row in found["F1"]["rows"]) == pytest.approx(0.82, abs=0.03)
    assert found["RSS"]["rows"][0][2] == pytest.approx(data.digits()[0].var(axis=0).sum() * 720)
    assert curves(sweep, Pixels="0 to 16", Repeats=3)["BIC"]["picks"] == "lowest at K = 10"


def test_the_numbers_are_the_student_s_own_and_each_names_its_k():
    sweep = widgets.k_sweep(lambda X, _, c: (X.shape[1], len(X), len(c)), lambda *_: [0.25])
    sweep.act("k", 6.8)
    found = curves(sweep, Repeats=1, Space="PCA, 4-D", Classes=1)
    assert [found[name]["here"] for name in ("RSS", "AIC", "BIC", "F1")] == [
        "RSS at K = 7: 4",
        "AIC at K = 7: 178",
        "BIC at K = 7: 7",
        "F1 at K = 7: 0.25",
    ]
    assert str(sweep.view["chosen"]).count("are 0s") == 7


def test_one_missing_or_broken_function_leaves_the_other_curves(unwritten):
    sweep = widgets.k_sweep(unwritten, lambda labels, _: [1 / int(3 - labels.max())])
    sweep.act("k", 1)
    found = curves(sweep, Repeats=1)
    assert len(found["RSS"]["rows"]) == 10 and found["F1"]["needs"] == "f1measure"
    assert found["silhouette"]["here"].endswith("undefined")
    assert "Waiting for" in news(sweep) and "f1measure raised ZeroDivisionError" in news(sweep)


def test_a_function_that_failed_is_tried_again_with_new_settings():
    sweep = widgets.k_sweep(lambda X, *_: [1 / (X.shape[1] - 64)] * 3, k_range=[2, 3])
    found = curves(sweep, Repeats=1)
    assert found["AIC"]["needs"] == "compute_metrics" and found["RSS"]["rows"][0][2] > 0
    sweep.act("choose", "Space", "PCA, 4-D")
    assert "Scored by" not in news(sweep)  # nothing has been scored yet
    assert curves(sweep)["RSS"]["here"].endswith("-0.017") and "raised" not in news(sweep)


def test_any_data_and_any_range():
    sweep = widgets.k_sweep(X="flower", k_range=range(14, 1, -2))
    sweep.act("k", 8)
    found = curves(sweep, Start="k-means++", Up_to_K=16)
    assert [row[0] for row in found["RSS"]["rows"]] == [2, 4, 6, 8, 10, 12, 14, 15, 16]
    assert list(found) == ["RSS", "silhouette"] and found["silhouette"]["pick"] == 8
    labels = np.frombuffer(sweep.view["chosen"]["labels"], np.uint8)
    theirs = silhouette_samples(data.points("flower"), labels)
    for cluster in sweep.view["chosen"]["clusters"]:
        own = theirs[labels == cluster["label"]]
        assert (cluster["mean"], cluster["widths"][-1]) == pytest.approx((own.mean(), own.min()))


def test_the_elbow_and_f1_find_four_blobs(answers):
    truth = np.repeat(list("abcd"), 5)
    X = np.repeat(10 * np.eye(4), 5, axis=0) + np.random.default_rng(0).normal(0, 0.1, (20, 4))
    sweep = widgets.k_sweep(None, answers["f1measure"], X=X, labels=truth, k_range=range(1, 30))
    found = curves(sweep, Start="k-means++", Repeats=3)
    assert (found["RSS"]["picks"], found["F1"]["picks"]) == ("elbow at K = 4", "highest at K = 4")
    assert "ends at K = 20" in news(sweep)


def test_it_fills_in_as_it_goes(monkeypatch):
    monkeypatch.setattr(panel, "INSTALMENT", -1)
    sweep, swept = widgets.k_sweep(X="gmm4", k_range=[2, 3, 4]), []
    sweep.act("choose", "Repeats", 1)
    while sweep.view["working"]:
        swept.append(len(sweep.view["curves"][0]["rows"]))
        sweep.act("more")
    assert swept == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "given, cause",
    [
        ({"compute_metrics": "flower"}, "X="),
        ({"k_range": 5}, "k_range must"),
        ({"k_range": range(10**9)}, "from 1 to 100"),
        ({"X": "rectangle", "k_range": [5]}, "fewer than 5"),
        ({"X": "rectangle", "labels": [1, 2]}, "one class for each"),
    ],
)
def test_bad_arguments_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        widgets.k_sweep(**given)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 4), min_size=6, max_size=20).filter(lambda x: len(set(x)) > 1))
def test_silhouettes_match_scikit_learn_far_from_the_origin(labels):
    X = np.random.default_rng(len(labels)).normal(size=(len(labels), 2))
    ours = measures.silhouettes(measures.between(X + 1e6), np.array(labels))
    assert ours == pytest.approx(silhouette_samples(X, labels), abs=1e-6)


def test_a_straight_line_has_no_elbow():
    assert measures.pick("elbow", np.arange(1, 6), np.array([5.0, 4, 3, 2, 1])) is None
