import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from kmeans_lib import data, widgets
from kmeans_lib.files import digit_files
from kmeans_lib.files.digit_files import MEANS, PROTOTYPES
from kmeans_lib.widgets.pool import STORE
from tests.widgets.reading import news

pytestmark = pytest.mark.usefixtures("folder")
IMAGES = data.mnist()[:60]


@pytest.fixture
def saved(folder):
    """Ten centres, and twelve prototypes of which the first two are among the centres."""
    digit_files.save_means(IMAGES[:10])
    digit_files.save_prototypes([*IMAGES[:2], *IMAGES[10:20]], [0, 1, *range(10)])
    return answer_files(folder)


def answer_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("mnist*")}


def statuses(labeller):
    return [file["status"] for file in labeller.view["files"].values()]


def counts(labeller):
    return [file["count"] for file in labeller.view["files"].values()]


def test_name_score_and_save(answers, folder):
    labeller = widgets.labeller(answers["classify"], answers["confusion_matrix"])
    assert not list(folder.iterdir())
    centres = labeller.pool.centres["image"]
    closest = data.mnist()[cdist(centres[:1], data.mnist()).argmin()]
    assert list(labeller.scene["nearest"][:784]) == pytest.approx(255 * closest, abs=1)
    for index in range(9):
        labeller.act("name", index, 9 - index)
    labeller.act("save", "best")
    assert "no best centre for 0" in news(labeller) and not answer_files(folder)

    labeller.act("name", 9, 0)
    labeller.act("tick", [0], "keep", False)
    accuracy = KNeighborsClassifier(1).fit(centres[::-1], range(10)).score(*data.mnist_practice())
    assert labeller.view["files"]["best"]["accuracy"] == f"{accuracy:.1%}"
    labeller.act("save", "best")
    assert statuses(labeller) == ["saved", "absent"]
    assert digit_files.load_means() == pytest.approx(centres[::-1], abs=1e-5)
    labeller.act("save", "keep")
    assert digit_files.load_prototypes()[1].tolist() == list(range(9))


def test_a_half_named_run_comes_back_with_nothing_saved(saved, folder):
    first = widgets.labeller()
    first.act("add")
    first.act("name", 23, 7)
    first.act("tick", [23], "best", True)
    again = widgets.labeller()
    assert again.scene == first.scene and again.view["digit"][20:] == [-1] * 3 + [7] + [-1] * 6
    assert again.view["best"][23] and counts(again) == [10, 13] and again.settings["Seed"] == 1
    assert statuses(again) == ["behind", "behind"] and answer_files(folder) == saved
    again.act("choose", "Seed", 0)
    again.act("add")
    assert "here already" in news(again) and len(again.view["digit"]) == 30


def test_each_file_has_its_own_state(saved, folder):
    labeller = widgets.labeller()
    assert statuses(labeller) == ["saved", "saved"] and "Waiting for classify" in news(labeller)
    labeller.act("name", 0, -1)
    labeller.act("save", "keep")
    assert statuses(labeller) == ["behind", "saved"] and answer_files(folder)[MEANS] == saved[MEANS]
    labeller.act("load", "best")
    assert statuses(labeller) == ["saved", "saved"] and counts(labeller) == [10, 11]


def test_a_newer_file_is_replaced_only_on_purpose(saved):
    labeller = widgets.labeller()
    digit_files.save_prototypes(IMAGES[30:33], [4, 5, 6])
    labeller.act("look")
    assert statuses(labeller) == ["saved", "foreign"]
    labeller.act("save", "keep")
    assert "changed elsewhere" in news(labeller) and len(digit_files.load_prototypes()[1]) == 3
    again = widgets.labeller()
    assert statuses(again) == ["saved", "saved"] and counts(again) == [10, 3]
    labeller.act("save", "keep", True)
    assert len(digit_files.load_prototypes()[1]) == 12


def test_unsaved_ticks_and_a_newer_file_both_survive_a_rerun(saved):
    widgets.labeller().act("tick", [5], "keep", True)
    digit_files.save_prototypes(IMAGES[30:33], [4, 5, 6])
    again = widgets.labeller()
    assert statuses(again) == ["saved", "foreign"] and counts(again) == [10, 13]
    again.act("load", "keep")
    assert statuses(again) == ["saved", "saved"] and counts(again) == [10, 3]


def test_two_labellers_lose_none_of_each_other_s_names(saved):
    one, other = widgets.labeller(), widgets.labeller()
    one.act("name", 12, 9)
    other.act("name", 13, 8)
    assert widgets.labeller().view["digit"][12:14] == [9, 8]


@pytest.mark.parametrize("name", [PROTOTYPES, STORE])
def test_an_unreadable_file_is_reported(saved, folder, name):
    (folder / name).write_text("1,2,3", encoding="utf-8")
    labeller = widgets.labeller()
    assert name in labeller.view["refusal"] and counts(labeller)[0] == 10
    assert (folder / name).read_bytes() == b"1,2,3"


def test_a_file_that_cannot_be_written_gets_one_line_and_the_names_stay(saved, folder):
    labeller = widgets.labeller()
    labeller.act("name", 12, 9)
    (folder / PROTOTYPES).unlink()
    (folder / PROTOTYPES).mkdir()
    labeller.act("save", "keep")
    assert "could not be saved" in news(labeller) and PROTOTYPES in news(labeller)
    assert widgets.labeller().view["digit"][12] == 9


def test_a_store_needs_only_its_centres(saved):
    labeller = widgets.labeller()
    labeller.act("name", 12, 9)
    np.savez(STORE, centres=labeller.pool.centres)
    again = widgets.labeller()
    assert again.view["digit"][12] == 9 and statuses(again) == ["foreign", "foreign"]


def test_too_many_prototypes_are_not_saved(saved, folder):
    digit_files.save_prototypes(IMAGES[10:], np.arange(50) % 10)
    before, labeller = answer_files(folder), widgets.labeller()
    labeller.act("tick", [0], "keep", True)
    labeller.act("save", "keep")
    assert "not 51" in news(labeller) and answer_files(folder) == before


def test_the_scores_are_the_student_s_own(saved):
    best = widgets.labeller(lambda X, *_: [7] * len(X), lambda *_: np.eye(10) * 123).view["files"]
    assert best["best"]["accuracy"] == f"{np.mean(data.mnist_practice()[1] == 7):.1%}"
    assert np.trace(best["best"]["matrix"]) == 1230
    assert "from 0 to 9" in news(widgets.labeller(lambda X, *_: [10] * len(X)))
