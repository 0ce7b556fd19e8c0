import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from kmeans_lib import data, widgets
from kmeans_lib.errors import InputError
from kmeans_lib.widgets import panel
from tests.widgets.reading import finish, news, shown

LINE = np.array([[0.0, 0], [2, 0], [3, 0], [10, 0]])  # from its first two: 3 iterations by hand
SCIPY = {"L1": "cityblock", "L2": "euclidean", "LInf": "chebyshev"}


def on_line(**options):
    return widgets.stepper(LINE, 2, init=LINE[:2], **options)


def test_half_steps_of_a_run_worked_by_hand():
    frames = finish(on_line()).frames
    assert [frame["line"] for frame in frames] == [0, 1, 2, 1, 2, 1, 2, 3]
    sse = [frame["sse"] for frame in frames[1:]]
    assert sse == pytest.approx([65, 38, 33, 26.5, 18.25, 14 / 3, 14 / 3])
    assert frames[3]["words"] == "1 point changed cluster."
    assert np.frombuffer(frames[3]["changed"], np.uint32).tolist() == [1]
    assert "converged in 4 iterations" in frames[-1]["words"]


def test_it_ends_where_scikit_learn_does():
    stepper = widgets.stepper("flower", 8, seed=3)
    theirs = KMeans(8, init=stepper.centres, n_init=1, tol=0).fit(data.points("flower"))
    assert finish(stepper).centres == pytest.approx(theirs.cluster_centers_)
    assert shown(stepper)["sse"] == pytest.approx(theirs.inertia_)
    assert (stepper.labels == theirs.labels_).all()


def test_every_press_counts_although_its_step_is_not_ready():
    stepper = on_line()
    assert len(stepper.frames) == 2
    for by in [1] * 5 + [-1] * 2:
        stepper.act("step", by)
    assert stepper.step == 3
    for by in [1] * 9 + [-1]:
        stepper.act("step", by)
    assert stepper.step == 6


def test_a_slow_run_comes_in_instalments(monkeypatch):
    monkeypatch.setattr(panel, "INSTALMENT", -1)
    stepper = on_line()
    stepper.act("more")
    assert len(stepper.frames) == 3 and stepper.view["working"] and not stepper.view["over"]
    monkeypatch.setattr("kmeans_lib.widgets.half_steps.SECONDS", 0)
    stepper.catch_up()
    assert len(stepper.frames) == 6 and not stepper.view["working"] and not stepper.view["over"]
    assert len(finish(stepper).frames) == 8 and not stepper.view["working"]


@pytest.mark.parametrize(
    "name, value", [("Data", "mouse"), ("K", 3), ("Start", "range"), ("Metric", "L1"), ("Seed", 1)]
)
def test_each_setting_starts_a_new_run_and_can_be_undone(name, value):
    stepper = finish(widgets.stepper("gmm4", 4))
    before = stepper.frames
    stepper.act("choose", name, value)
    assert stepper.step == 0 and stepper.frames[1] != before[1]
    stepper.act("undo")
    assert stepper.frames == before and stepper.step == len(before) - 1


@pytest.mark.parametrize("value", [0, 31, 2.5, None])
def test_a_bad_setting_gets_one_line_and_changes_nothing(value):
    stepper = widgets.stepper("gmm4", 4)
    stepper.act("choose", "K", value)
    assert stepper.view["refusal"] == "K must be a whole number from 1 to 30."
    assert len(stepper.centres) == 4 and not stepper.view["undo"]


def test_a_dragged_centre_keeps_the_past_and_the_run_goes_on():
    stepper = finish(on_line())
    past = stepper.frames[:3]
    stepper.act("go", 2)
    for to in ([7, 0], [10, 1]):
        stepper.act("place", 1, to)
    assert stepper.frames[:3] == past and stepper.step == 3
    assert shown(stepper)["sse"] == 14 and "You moved a centre" in shown(stepper)["words"]
    assert finish(stepper).centres.tolist() == [[5 / 3, 0], [10, 0]]


def test_a_nudge_that_changes_no_cluster_is_not_convergence():
    stepper = finish(on_line())
    stepper.act("place", 1, [10, 1])
    assert "converged" not in shown(stepper)["words"]
    assert finish(stepper).centres[1].tolist() == [10, 0]


def test_placed_centres_survive_a_new_metric_and_give_way_to_a_new_seed():
    stepper = widgets.stepper("rectangle", 2, "kmeans++")
    stepper.act("place", 0, [5, 0])
    stepper.act("place", 1, [5, 1])
    stepper.act("choose", "Metric", "L1")
    assert stepper.settings["Start"] == "by hand" and shown(finish(stepper))["sse"] == 100
    stepper.act("choose", "Seed", 1)
    assert (stepper.centres == widgets.stepper("rectangle", 2, "kmeans++", "L1", 1).centres).all()


def test_k_comes_back_after_a_small_data_set():
    stepper = widgets.stepper("flower", 8)
    stepper.act("choose", "Data", "rectangle")
    assert len(stepper.centres) == 4 and "only 4 different points" in news(stepper)
    stepper.act("choose", "Data", "flower")
    assert len(stepper.centres) == 8


def test_beyond_two_dimensions_a_centre_moves_within_the_picture():
    stepper = widgets.stepper("1000", 5)
    before, seen = stepper.centres[2], np.array(shown(stepper)["centres"][2])
    stepper.act("place", 2, (seen + [3, 4]).tolist())
    assert shown(stepper)["centres"][2] == pytest.approx(seen + [3, 4])
    assert np.linalg.norm(stepper.centres[2] - before) == pytest.approx(5)
    stepper.act("paint", [[0, 0]], 1)
    assert "two dimensions" in news(stepper) and len(stepper.points) == 1000


def test_a_right_step_is_confirmed(answers):
    stepper = finish(widgets.stepper("gmm4", 4, metric="L1", step=answers["iteration_one"]))
    assert f"right in all {stepper.step} half-steps" in news(stepper)


def test_the_first_wrong_step_and_its_worst_centre_are_marked(answers):
    def slips_late(points, means, distance):
        moved = np.array(answers["iteration_one"](points, means, distance))
        return moved + np.array([[0.1, 0], [1, 0]]) * (means[1][0] > 4)

    stepper = finish(on_line(step=slips_late))
    assert "half-step 4. Furthest out is centre 1: at (7.5, 0), not (6.5, 0)" in news(stepper)
    assert stepper.frames[4]["wrong"] == [1, [6.5, 0]] and "wrong" not in stepper.frames[2]


@settings(max_examples=30)
@given(arrays(float, (12, 2), elements=st.integers(0, 3)), st.sampled_from([*SCIPY]), st.randoms())
def test_no_way_of_breaking_ties_is_called_wrong(X, metric, random):
    def any_tie(points, means, _):
        gaps = cdist(points, means, SCIPY[metric])
        labels = np.array([random.choice(np.flatnonzero(r == r.min()).tolist()) for r in gaps])
        return [points[labels == j].mean(0) if j in labels else m for j, m in enumerate(means)]

    stepper = widgets.stepper(X, 3, X[:3], metric, step=any_tie)
    for _ in range(8):
        stepper.act("step", 1)
    assert "is right in" in news(stepper)


def test_an_unwritten_step_falls_back_on_the_engine(unwritten):
    stepper = finish(on_line(step=unwritten))
    assert "not your code. Waiting for" in news(stepper) and "converged" in shown(stepper)["words"]


def test_a_crash_ends_the_run_with_its_cause():
    stepper = finish(on_line(step=lambda *_: [][0]))
    assert "Half-step 2 could not be taken. Your iteration_one raised IndexError" in news(stepper)


def test_what_a_function_prints_is_kept_short_and_out_of_the_cell(answers, capsys):
    def talkative(*given):
        print("point\n" * 2000)
        return answers["iteration_one"](*given)

    printed = finish(on_line(step=talkative)).view["printed"]
    assert printed.startswith("point\n") and len(printed) < 1100 and not capsys.readouterr().out


def test_images_show_their_centres_as_pictures():
    stepper = widgets.stepper("digits", 5)
    pixels = np.frombuffer(shown(stepper)["images"], np.uint8).reshape(5, 64)
    assert pixels / 255 == pytest.approx(stepper.centres, abs=0.01)


@settings(max_examples=25)
@given(
    st.integers(1, 9),
    st.integers(1, 4),
    st.sampled_from([0, 1e-9, 1, 1e12]),
    st.sampled_from([0, 1e9]),
)
def test_any_points_give_a_finite_picture(n, d, scale, offset):
    X = np.random.default_rng(n).normal(size=(n, d)) * scale + offset
    stepper = finish(widgets.stepper(X, min(2, len(np.unique(X, axis=0)))))
    assert "converged" in shown(stepper)["words"]
    assert np.isfinite(np.frombuffer(stepper.scene["points"])).all()
    json.dumps(stepper.frames, allow_nan=False, default=len)


def test_a_table_gives_its_measurements_and_their_names(tmp_path):
    path = tmp_path / "my points.csv"
    path.write_text("length;kind;width\n0,5;a;1\n2;b;3,5\n4;b;3\n", encoding="utf-16")
    stepper = widgets.stepper(path, 2)
    assert stepper.points.tolist() == [[0.5, 1], [2, 3.5], [4, 3]]
    assert stepper.scene["axes"] == ["length", "width"] and "kind" in stepper.scene["summary"]
    assert widgets.stepper(data.table(path, ["width"]), 2).scene["axes"] == ["width", ""]


@pytest.mark.parametrize(
    "given, cause",
    [
        (("flowr", 2), "flower"),
        (("missing.csv", 2), "missing.csv"),
        ((LINE, 5), "distinct"),
        ((LINE, 0), "k must"),
        (([[np.nan]], 1), "NaN"),
        ((LINE, 2, "best"), "init must"),
        ((None, 2, "sample", "L3"), "metric must"),
        ((LINE, 2, "sample", "L2", -1), "seed must"),
        ((LINE, 2, "sample", "L2", 0, LINE), "must be a function"),
        ((np.zeros((500_001, 1)), 1), "up to 500,000"),
    ],
)
def test_bad_arguments_get_one_line(given, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        widgets.stepper(*given)
    assert refusal.value._render_traceback_() == [f"widgets.stepper: {refusal.value}"]
