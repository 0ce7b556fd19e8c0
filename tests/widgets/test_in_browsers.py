"""The widgets in use. Each browser and front end gets one tour, and one pair gets the rest."""

import base64
import io
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from scipy.spatial.distance import cdist

from kmeans_lib.files import digit_files
from kmeans_lib.widgets.panel import script
from kmeans_lib.widgets.pool import STORE
from tests.browser import KERNEL_IS_READY, LAPTOP, chromium, command, firefox, jupyterlab
from tests.widgets.conftest import LABS
from tests.widgets.person import InChromium, InFirefox

ROOT = Path(__file__).parents[2]
SETUP = f"""
import pathlib, time
from kmeans_course import hidden
from kmeans_lib import data, widgets
with hidden.inside(pathlib.Path({str(ROOT / "source" / LABS[0])!r})):
    one, two, three, four = map(hidden.solutions, {LABS})
"""
LABELLER = "labeller(three.classify, three.confusion_matrix)"
DECK_BUILDER = """deck_builder(
    data.decks(), four.prepare_data, four.deck_distance, four.recommend_cards, four.complete_deck
)"""
SCIPY = {"L1": "cityblock", "L2": "euclidean", "LInf": "chebyshev"}
PICTURE = "() => document.querySelector('.km-plot canvas').toDataURL()"
CURVE_SIZE = "() => document.querySelector('.km-curve').offsetHeight"
# What lies outside the notebook's part of the window, or is cut off by its own box.
OUT_OF_SIGHT = """() => {
    const panel = document.querySelector(".km");
    panel.scrollIntoView();
    const frame = panel.closest(".jp-WindowedPanel-outer").getBoundingClientRect();
    const right = panel.getBoundingClientRect().right + 1;
    const parts = panel.querySelectorAll("button, input, select, textarea, .km-news, li, table");
    return [...parts].filter(part => {
        const box = part.getBoundingClientRect();
        const low = box.bottom > frame.bottom + 1 && !part.closest(".km-runs");
        const cut = part.matches("li, .km-row > button") && part.scrollWidth > part.clientWidth + 1;
        return box.width && (box.right > right || low || cut);
    }).map(part => part.outerHTML.slice(0, 80));
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("notebooks")) as server:
        server.write("widgets.ipynb", "", "")
        yield server


@pytest.fixture(scope="module")
def people(server):
    """Gives the person at a browser and front end. All of them share one notebook's kernel."""
    with ExitStack() as stack:
        made, at = {}, [None]

        def person(browser, path):
            if browser not in made:
                kind, launch = (
                    (InFirefox, firefox) if browser == "Firefox" else (InChromium, chromium)
                )
                made[browser] = kind(stack.enter_context(launch()))
            if at[0] != (browser, path):
                for other in made.values():
                    other.goto("about:blank")
                made[browser].open(server, path)
                made[browser].run(1, SETUP)
                at[0] = browser, path
            return made[browser]

        yield person


@pytest.fixture
def person(people):
    person = people("Chromium", "lab/tree/widgets.ipynb?reset")
    person.errors.clear()
    yield person
    person.page.set_viewport_size(LAPTOP)
    assert not [error for error in person.errors if "blob:" in error]  # that is, in our module


@contextmanager
def busy(person, server):
    """The kernel runs a cell until the block ends."""
    flag = server.folder / "busy"
    person.start(
        1, "flag = pathlib.Path('busy')\nflag.touch()\nwhile flag.exists(): time.sleep(0.05)"
    )
    person.until(f"() => fetch('/files/busy?token={server.token}').then(reply => reply.ok)")
    try:
        yield
    finally:
        flag.unlink()
    person.settle()


def pixels(person):
    return imread(io.BytesIO(base64.b64decode(person.js(PICTURE).partition(",")[2])))


@pytest.mark.parametrize(
    "browser, path",
    [
        ("Firefox", "notebooks/widgets.ipynb"),
        ("Firefox", "lab/tree/widgets.ipynb?reset"),
        ("Chromium", "notebooks/widgets.ipynb"),
        ("Chromium", "lab/tree/widgets.ipynb?reset"),
    ],
)
def test_a_tour_with_mouse_finger_and_keys_loses_nothing_to_a_busy_kernel(
    people, server, browser, path
):
    person = people(browser, path)
    person.show('stepper("gmm4", 4, step=one.iteration_one)')
    assert "is right in all" in person.text() and "still picture" not in person.text()
    before, target = pixels(person), person.at(0.8, 0.3)
    with busy(person, server):
        person.focus(".km-step")
        person.keys("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "x", "ArrowRight")
        person.sees("Iteration 2: assign")
        sse, size = person.text(".km-sse"), person.js(CURVE_SIZE)
        assert "+" not in person.text(".km-count")
        person.press("Paint")
        person.trace(person.at(0.2, 0.1), person.at(0.3, 0.1), touch=True)
        person.press("Centres")
        person.trace(person.centre(2), person.at(0.5, 0.5), target, lift=False)
        person.until("sse => document.querySelector('.km-sse').textContent !== sse", sse)
        assert person.js(CURVE_SIZE) == size  # nothing jumps under the hand
        person.lift()
        person.sees("Waiting for the kernel")
        previewed = person.text(".km-sse")
        person.press("Forward")
        person.press("Forward")
    assert person.python("len(w.points)") > 420 and person.python("w.step") == 3
    person.keys("x")
    person.press("Back")
    person.press("Back")
    person.sees("Iteration 1: assign")
    assert person.text(".km-sse") == previewed and (pixels(person) != before).mean() > 0.1
    person.until("([x, y]) => document.elementFromPoint(x, y).textContent === '2'", list(target))
    assert person.js("() => jupyterapp.shell.currentWidget.content.widgets.length") == 2

    person.show('k_sweep(X="gmm4", k_range=range(1, 7))')
    person.focus(".km-k")
    person.keys("ArrowLeft")
    person.sees("The best run with K = 3")
    person.focus("input[type=number]")
    person.keys("End", "Backspace", "2", "Enter")
    person.sees("The best run with K = 2")
    person.show('deck_builder([["Axe", "<b>Bow</b>"]])')
    person.focus("textarea")
    person.keys(*"4 axe", "Enter", *"2 Forest")
    person.sees("Your deck: 6 of 60")
    assert "<b>Bow</b>" in person.text(".km-recommended")


def test_quick_clicks_place_every_centre_under_the_pointer(person):
    person.page.emulate_media(reduced_motion="reduce")
    person.show('stepper("1000", 5)')
    spots = [person.at(0.2 + 0.1 * j, 0.05) for j in range(5)]
    for spot in spots:
        person.trace(spot)
    person.settle()
    person.page.emulate_media(reduced_motion="no-preference")
    assert np.array([person.centre(j) for j in range(5)]) == pytest.approx(np.array(spots), abs=1.5)
    assert person.python("w.settings['Start']") == "by hand"


def test_a_drawing_by_keyboard_alone(person):
    person.show("stepper(k=2)")
    person.focus(".km-brush")
    person.keys("Home")
    person.focus(".km-plot canvas")
    person.keys(" ", *["ArrowRight"] * 4, " ", *["ArrowUp"] * 4, " ")
    person.focus("[data-tool=erase]")
    person.keys("Enter")
    person.focus(".km-plot canvas")
    person.keys(" ")
    person.settle()
    (left, low), (right, high) = points = person.python("w.points.tolist()")
    assert left == right and high > low
    person.focus(".km-centre")
    person.keys("Shift+ArrowLeft")
    person.focus("[data-tool=move]")
    person.keys("Enter")
    person.focus(".km-plot canvas")
    person.keys(*["ArrowRight"] * 4, "Shift+ArrowDown")
    person.settle()
    assert person.python("w.centres[0].tolist()")[0] == pytest.approx(left - 1.25 * (high - low))
    moved = np.array(person.python("w.points.tolist()")) - points
    assert moved == pytest.approx(np.array([[0, (low - high) / 4], [0, 0]]))


@pytest.mark.parametrize("motion, glides", [("no-preference", True), ("reduce", False)])
def test_centres_glide_unless_less_motion_is_asked_for(person, motion, glides):
    person.page.emulate_media(reduced_motion=motion)
    person.show('stepper("rectangle", 1)')
    script = """async () => {  // The clock is ours, so that the machine's speed does not matter.
        const [seen, real] = [new Set(), performance.now];
        let time = 0;
        performance.now = () => time;
        for (const _ of [1, 2]) document.querySelector(".km-forward").click();
        for (; time < 1000; time += 200) {
            seen.add(document.querySelector(".km-centre").style.translate);
            await new Promise(requestAnimationFrame);
        }
        performance.now = real;
        return seen.size;
    }"""
    assert (person.js(script) > 2) == glides
    person.page.emulate_media(reduced_motion="no-preference")
    person.press("Play")
    person.sees("converged")


@pytest.mark.parametrize("metric", SCIPY)
def test_the_regions_and_the_preview_are_those_of_the_metric(person, metric):
    rng = np.random.default_rng(0)
    centres, probes = rng.uniform(0, 500, (12, 2)), rng.uniform(0, 500, (3000, 2))
    ask = """async ([source, centres, probes, metric]) => {
        const url = URL.createObjectURL(new Blob([source], {type: "text/javascript"}));
        const {outline, preview} = await import(url);
        const pen = document.createElement("canvas").getContext("2d");
        const regions = centres.map((_, j) => new Path2D(`M${outline(centres, j, metric, 800)}Z`));
        const {labels, sse} = preview(probes.flat(), centres, metric);
        const inside = probe => regions.findIndex(region => pen.isPointInPath(region, ...probe));
        return [probes.map(inside), [...labels], sse];
    }"""
    given = [script("plane"), centres.tolist(), probes.tolist(), metric]
    regions, labels, sse = person.js(ask, given)
    distances = cdist(probes, centres, SCIPY[metric])
    assert labels == distances.argmin(axis=1).tolist() and np.equal(regions, labels).mean() > 0.995
    assert sse == pytest.approx((distances.min(axis=1) ** 2).sum())


def test_bad_input_is_one_line_and_a_student_s_error_stays_text(person):
    person.run(0, 'widgets.stepper("no such file.csv", 3)')
    person.sees("no such file.csv")
    assert len(person.text().strip().splitlines()) == 1
    person.run(1, 'def step(*_):\n    print("hello")\n    raise ValueError("<b>oops</b>")')
    person.show('stepper("gmm4", 4, step=step)')
    assert "raised ValueError (<b>oops</b>) at the line: raise ValueError" in person.text()
    assert "What your code printed" in person.text() and "hello" not in person.text()


def test_the_deck_builder_keeps_presses_and_typing_while_the_kernel_is_busy(person, server):
    person.show(DECK_BUILDER)
    with busy(person, server):
        person.focus(".km-search")
        person.keys(*"urzas tower")
        person.press("Add 4")
        person.focus("textarea")
        person.keys(*"2 Forest")
    assert person.python("w.view['have']") == {"Urza's Tower": 4, "Forest": 2}
    person.press("Complete to 60")
    person.sees("60 of 60, legal")


@pytest.mark.parametrize(
    "call",
    [
        'stepper("flower", 8, step=one.iteration_one)',
        'two_starts("rectangle", 2)',
        "k_sweep(two.compute_metrics, two.f1measure, k_range=[2, 3])",
        LABELLER,
        DECK_BUILDER,
    ],
    ids=lambda call: call.partition("(")[0],
)
def test_every_control_and_message_is_in_sight(person, call):
    person.show(call)
    for width, height, sidebar in [(700, 768, 0), (1024, 768, 1), (1366, 660, 1), (1920, 1080, 1)]:
        person.page.set_viewport_size({"width": width, "height": height})
        person.js(f"() => jupyterapp.shell.{'expandLeft' if sidebar else 'collapseLeft'}()")
        person.until("() => document.querySelector('.km').offsetWidth > 480")
        person.js(
            "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        assert person.js(OUT_OF_SIGHT) == [], (width, height)


def test_the_save_buttons_stay_put_as_names_arrive(person, server):
    person.show(LABELLER)
    height = "() => document.querySelector('.km-file').offsetHeight"
    before = person.js(height)
    person.focus(".km-card > input")
    person.keys("5")
    person.sees("none for 0, 1, 2, 3, 4, 6, 7, 8, 9")
    (server.folder / STORE).unlink()
    assert person.js(height) == before


def test_the_picture_follows_the_theme(person):
    person.show('stepper("rectangle", 1)')
    light = person.js(PICTURE)
    assert (labels := pixels(person)[:, :15])[labels[..., 3] > 0.5][:, :3].max() < 0.2
    command(person.page, "apputils:change-theme", theme="JupyterLab Dark")
    person.until(f"light => ({PICTURE})() !== light", light)
    assert (labels := pixels(person)[:, :15])[labels[..., 3] > 0.5][:, :3].min() > 0.8
    person.until(KERNEL_IS_READY)


def test_names_and_a_still_picture_outlast_a_restart(person, server):
    person.show(LABELLER)
    still = "() => document.querySelector('.km-still img').src"
    unnamed = person.js(still)
    with busy(person, server):
        person.press("Add run")
        person.focus(".km-card > input")
        person.keys(*[key for digit in "987654321" for key in (digit, "Tab")], "0", "k")
    assert person.python("w.view['digit']") == [*range(9, -1, -1)] + [-1] * 10
    person.press("Save means")
    person.sees("✓ saved")
    assert "not saved yet" in person.text() and "9 kept centres" in person.text()
    assert digit_files.load_means(server.folder / digit_files.MEANS).shape == (10, 784)
    person.until(f"unnamed => ({still})() !== unnamed", unnamed)
    scores = person.text(".km aside")

    command(person.page, "docmanager:save")
    assert len(nbformat.read(server.folder / "widgets.ipynb", 4).cells[0].outputs) == 2
    person.js("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel().then(() => {})")
    person.open(server, "lab/tree/widgets.ipynb?reset")
    person.until("() => document.querySelector('.jp-OutputArea').textContent.includes('not found')")
    assert person.text().strip() == "A still picture: run this cell to use the widget."
    assert person.page.locator(".km-still img").is_visible()
    person.run(1, SETUP)
    person.show(LABELLER)
    assert person.text(".km aside") == scores
