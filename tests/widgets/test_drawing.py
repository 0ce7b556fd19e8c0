"""Points that are painted, moved and erased in the stepper."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from kmeans_lib import widgets
from kmeans_lib.errors import InputError
from tests.widgets.reading import finish, shown

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_paint_move_erase_and_undo():
    sketch = widgets.stepper(k=2)
    assert sketch.points.shape == (0, 2)
    sketch.act("paint", SQUARE, 1)
    sketch.act("shift", [1, 0.5], 0.6, [4, 0])
    sketch.act("erase", [[0, -1], [0, 0.1]], 0.2)
    assert sketch.points.tolist() == [[0, 1], [5, 0], [5, 1]]
    sketch.act("clear")
    for _ in range(3):
        sketch.act("undo")
    assert sketch.points.tolist() == SQUARE


def test_centres_stay_put_once_the_run_has_begun():
    stepper = finish(widgets.stepper("rectangle", 2))
    centres = stepper.centres
    stepper.act("paint", [[50, 50]], 1)
    assert (stepper.centres == centres).all() and len(stepper.labels) == 5
    stepper.act("choose", "Data", "flower")
    stepper.act("choose", "Data", "rectangle")
    assert len(stepper.points) == 5


def test_a_drawing_outlives_its_widget(folder):
    sketch = widgets.stepper(k=2, drawing="mine.csv")
    assert not list(folder.iterdir())
    sketch.act("paint", [[0.1, 1 / 3]], 1)
    sketch.act("paint", SQUARE, 3)
    sketch.act("clear")
    sketch.act("undo")
    assert widgets.stepper(k=2, drawing="mine.csv").scene == sketch.scene
    assert (widgets.stepper("mine.csv", 2).points == sketch.points).all()


def test_a_drawing_that_cannot_be_saved_says_so_and_stays_on_show(folder):
    sketch = widgets.stepper(k=2, drawing="no such folder/mine.csv")
    sketch.act("paint", SQUARE, 1)
    assert "could not be saved" in sketch.view["refusal"] and len(sketch.points) == 4


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["x,y,group\n", "1,2,A\n", "1", ",", "\n", "nan", '"', "\0", "AB"]))
)
def test_any_file_is_a_drawing_or_is_refused_and_left_alone(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "drawing.csv"
    path.write_text(text := "".join(pieces), encoding="utf-8")
    with suppress(InputError):
        points = widgets.stepper(drawing=path).points
        assert np.isfinite(points).all() and "x,y,group" in text
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    "width, height, start, words",
    [
        (1, 10, [[0, 0], [0, 10]], "found your groups: 100%"),
        (1, 10, [[0, 5], [1, 5]], "SSE 1 against its 100, so this run is stuck"),
        (10, 1, [[0, 0], [10, 0]], "SSE 100 against its 1, so the SSE itself prefers"),
    ],
)
def test_the_verdict_tells_a_bad_start_from_a_bad_objective(width, height, start, words):
    sketch = widgets.stepper(k=2, init=start)
    for group, y in ((1, 0), (4, height)):
        sketch.act("paint", [[0, y], [width, y]], group)
    assert words in shown(finish(sketch))["verdict"]
    sketch.act("choose", "K", 3)
    assert "Set K to 2" in shown(finish(sketch))["verdict"]


def test_a_wrong_function_earns_no_verdict():
    sketch = widgets.stepper(k=2, step=lambda X, centres, _: centres + 9)
    sketch.act("paint", SQUARE[:2], 1)
    sketch.act("paint", SQUARE[2:], 2)
    assert "converged" in shown(finish(sketch))["words"] and "verdict" not in shown(sketch)


SPOT = st.lists(st.integers(0, 3), min_size=2, max_size=2)
GESTURES = st.one_of(
    st.tuples(st.just("paint"), st.lists(SPOT, min_size=1, max_size=4), st.integers(1, 4)),
    st.tuples(st.just("erase"), st.lists(SPOT, min_size=1, max_size=2), st.integers(0, 2)),
    st.tuples(st.just("shift"), SPOT, st.integers(0, 2), SPOT),
    st.tuples(st.just("place"), st.integers(0, 3), SPOT),
    st.tuples(st.just("step"), st.sampled_from([-1, 1])),
    st.tuples(st.just("go"), st.integers(0, 9)),
    st.tuples(st.just("choose"), st.sampled_from(["K", "Seed"]), st.integers(0, 4)),
    st.tuples(st.just("choose"), st.just("Start"), st.sampled_from(["range", "by hand"])),
    st.tuples(st.just("choose"), st.just("Data"), st.sampled_from(["rectangle", "your drawing"])),
    st.tuples(st.sampled_from(["undo", "clear", "more"])),
)


@settings(max_examples=150)
@given(st.lists(GESTURES, min_size=8, max_size=25))
@example([("choose", "K", 0), ("more",), ("undo",)])
def test_after_any_gestures_the_browser_is_sent_a_true_picture(gestures):
    stepper, refused = widgets.stepper(k=2), False
    for gesture in gestures:
        stepper.act(*gesture)
        refused = refused if gesture == ("more",) else gesture == ("choose", "K", 0)
        assert bool(stepper.view["refusal"]) == refused
        json.dumps([stepper.view, stepper.frames], allow_nan=False, default=len)
        X = np.frombuffer(stepper.scene["points"]).reshape(-1, 2)
        labels = np.zeros(len(X), int)
        for frame in stepper.frames[: stepper.step + 1]:
            changed = np.frombuffer(frame.get("changed", b""), np.uint32)
            labels[changed] = list(frame.get("labels", b""))
        if stepper.step:
            squares = cdist(X, frame["centres"], "sqeuclidean")
            own = squares[range(len(X)), labels]
            assert frame["sse"] == pytest.approx(own.sum())
            assert stepper.step % 2 == 0 or own == pytest.approx(squares.min(axis=1))
    stepper.close()
