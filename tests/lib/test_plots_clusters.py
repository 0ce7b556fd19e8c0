import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgba

from kmeans_lib import plots
from kmeans_lib.plots.style import COLOURS

X = np.array([[0, 0], [1, 2], [9, 0], [10, 2]])


@pytest.fixture
def ax():
    yield plots.panels()[0]
    plt.close("all")


def test_a_centre_has_the_colour_of_its_points(ax):
    plots.clusters(X, [1.0, 1.0, 0.0, 0.0], [[9.5, 1], [0.5, 1]], ax=ax)
    dots, crosses = (marks.get_facecolors().tolist() for marks in ax.collections)
    assert dots == [crosses[1], crosses[1], crosses[0], crosses[0]]
    assert ax.get_xlabel() and ax.get_ylabel()


def test_each_centre_gets_a_path(ax):
    plots.clusters(X, paths=[X[:2], X[2:]], ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines] == [X[::2].tolist(), X[1::2].tolist()]


def test_regions_are_shaded_where_their_points_lie(ax):
    plots.clusters(X, regions=lambda places: (places > [5, 1]).all(axis=1), ax=ax)
    (image,) = ax.images
    assert image.origin == "lower"
    assert tuple(image.get_array()[-1, -1]) == to_rgba(COLOURS[1])
    assert tuple(image.get_array()[0, -1]) == to_rgba(COLOURS[0])


def test_colours_differ_until_they_run_out(ax):
    plots.clusters(np.zeros((12, 2)), range(12), ax=ax)
    colours = list(map(tuple, ax.collections[0].get_facecolors()))
    assert len(set(colours[:10])) == 10 and colours[10:] == colours[:2]
