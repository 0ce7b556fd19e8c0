"""The lesson's drawings, and the reading of a photograph."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from kmeans_lib import engine, plots
from kmeans_lib.plots.style import COLOURS


def read_photo(path: str) -> np.ndarray:
    """A picture as (height, width, 3) integers from 0 to 255, at most 360 pixels a side."""
    with Image.open(path) as picture:
        picture.thumbnail((360, 360))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    paper = Image.new("RGBA", upright.size, "white")
    return np.array(Image.alpha_composite(paper, upright).convert("RGB"))


def photos(pictures: Mapping[str, ArrayLike]) -> None:
    """Pictures side by side, under their titles. Colours run from 0 to 255."""
    for ax, (title, picture) in zip(plots.panels(len(pictures), 3), pictures.items(), strict=True):
        ax.imshow(np.clip(np.divide(picture, 255), 0, 1))
        ax.set_title(title, size=10)
        ax.set_axis_off()


def palette(pixels: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> None:
    """Some pixels as points, each in its own colour, and the centres among them."""
    spread = slice(None, None, len(pixels) // 3000 + 1)
    shades = np.clip(centres / 255, 0, 1)
    cloud, bars = plots.panels(2, 3.2)
    cloud.scatter(*pixels[spread, :2].T, c=pixels[spread] / 255, s=8, linewidths=0)
    cloud.scatter(*centres[:, :2].T, c="cyan", s=70, marker="X", edgecolors="black")
    cloud.set(xlabel="red", ylabel="green", title="The pixels as points, and your centres")
    sizes = np.bincount(labels, minlength=len(centres))
    order = np.argsort(centres.sum(axis=1))
    bars.bar(range(len(order)), sizes[order], color=shades[order], edgecolor="black")
    bars.set(xlabel="centres, dark to light", ylabel="pixels", xticks=[], title="Your palette")


def rings(distances: Mapping[str, Callable[[np.ndarray, np.ndarray], float]]) -> None:
    """For each named distance, join up the points that are equally far from the origin."""
    ticks = np.linspace(-4, 4, 41)
    maps = [
        [[distance(np.zeros(2), np.array([x, y])) for x in ticks] for y in ticks]
        for distance in distances.values()
    ]
    for ax, name, heights in zip(plots.panels(len(maps)), distances, maps, strict=True):
        ax.contour(ticks, ticks, heights, [1, 2, 3], colors=COLOURS[0]).clabel()
        ax.plot([0, 2, 3], [0, 2, 0], "ko")
        ax.text(2.2, 2.2, "A")
        ax.text(3.2, 0.2, "B")
        ax.set(title=name, xlabel="$x_1$", ylabel="$x_2$", aspect="equal")


def runs(
    X: np.ndarray,
    histories: Mapping[str, Sequence[ArrayLike]],
    metrics: Sequence[str] = (),
    height: float = 3.6,
) -> None:
    """For each titled history, the clusters round its last centres and the paths that led there."""
    axes = plots.panels(len(histories), height)
    for n, (title, history) in enumerate(histories.items()):
        _run(X, history, title, axes[n], metrics[n] if metrics else "L2")


def descents(X: np.ndarray, history: Sequence[ArrayLike], curves: Mapping[int, ArrayLike]) -> None:
    """One run, beside the SSE along a run for each K."""
    left, right = plots.panels(2)
    _run(X, history, f"K = {np.shape(history)[1]}", left)
    for (k, curve), marker, colour in zip(curves.items(), "os^Dv*", COLOURS, strict=False):
        right.semilogy(curve, marker=marker, color=colour, label=f"K = {k}")
    right.set(xlabel="iteration", ylabel="SSE (logarithmic scale)", title="SSE along each run")
    right.legend()


def _run(
    X: np.ndarray, history: Sequence[ArrayLike], title: str, ax: Axes, metric: str = "L2"
) -> None:
    labels, _ = engine.nearest(X, history[-1], metric)
    plots.clusters(X, labels, history[-1], paths=history, title=title, ax=ax)
