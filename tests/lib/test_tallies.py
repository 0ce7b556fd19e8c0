import matplotlib.pyplot as plt
import numpy as np
import pytest

from kmeans_lib import plots


@pytest.fixture(autouse=True)
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def labels(ax):
    ax.figure.canvas.draw()
    return [label.get_text() for label in ax.get_yticklabels()]


def test_confusion_writes_each_count_at_its_row_and_column():
    plots.confusion([[3, 0], [1, 0]])
    ax = plt.gca()
    written = {text.get_position(): text.get_text() for text in ax.texts if text.get_text()}
    assert written == {(0, 0): "3", (0, 1): "1"}
    assert ax.get_ylabel() == "true digit"


def test_archetypes_show_the_heaviest_cards_on_top():
    plots.archetypes([[1, 4, 2], [3, 0, 1], [0, 1, 2]], ["a", "b", "c"], [0, 0, 1, 2], top=2)
    axes = plt.gcf().axes
    assert [labels(ax)[::-1] for ax in axes] == [["b", "c"], ["a", "c"], ["c", "b"]]
    assert axes[0].get_title() == "Archetype 0: 2 decks"


def test_a_grown_deck_shows_only_its_own_cards():
    plots.grown_deck(np.array([2, 0, 0]), [4, 0, 1], ["a", "b", "c"])
    ax = plt.gca()
    assert labels(ax) == ["a", "c"]
    assert [bar.get_width() for bar in ax.patches] == [4, 1, 2, 0]
