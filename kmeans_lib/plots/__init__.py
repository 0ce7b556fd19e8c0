"""Matplotlib figures for the lessons, with labelled axes and colour-blind-safe colours."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations_with_replacement

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from kmeans_lib.errors import InputError
from kmeans_lib.plots.style import COLOURS

_INCHES = 0.8  # across one image and its margin
_MARGIN, _CAPTION = 0.12, 0.4  # as shares of an image's side
_BEST = {"AIC": "lowest", "BIC": "lowest", "F1": "highest"}


def panels(count: int = 1, height: float = 3.6) -> list[Axes]:
    """A new figure with `count` axes side by side, no wider than a notebook."""
    size = (min(4.8 * count, 11), height)
    _, axes = plt.subplots(1, count, figsize=size, layout="constrained", squeeze=False)
    return list(axes[0])


def clusters(
    X: ArrayLike,
    labels: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    *,
    paths: ArrayLike | None = None,
    regions: Callable[[np.ndarray], ArrayLike] | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> None:
    """Draw the first two coordinates of the (n, d) points X, coloured by their (n,) labels.

    centres: (k, d), drawn as crosses.
    paths: (steps, k, d), where the centres have been; each starts at a hollow circle.
    regions: a function from (m, 2) points to (m,) labels, which shades the background.
    """
    ax = ax or panels()[0]
    X = np.asarray(X)
    shades = "#777777" if labels is None else _colours(labels)
    ax.scatter(X[:, 0], X[:, 1], c=shades, s=np.clip(5000 / len(X), 4, 70), linewidths=0)
    if paths is not None:
        x, y, *_ = np.asarray(paths, float).transpose(2, 0, 1)
        ax.plot(x, y, ".-", color="black", linewidth=1, markersize=3)
        ax.scatter(x[0], y[0], s=36, c="white", edgecolors="black", zorder=3)
    if centres is not None:
        x, y, *_ = np.asarray(centres, float).T
        ax.scatter(x, y, 110, _colours(range(len(x))), marker="X", edgecolors="black", zorder=4)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", title=title)
    ax.set_aspect("equal", adjustable="datalim" if regions is None else "box")
    if regions is not None:
        across, up = ax.get_xlim(), ax.get_ylim()
        places = np.dstack(np.meshgrid(np.linspace(*across, 120), np.linspace(*up, 120)))
        image = _colours(regions(places.reshape(-1, 2))).reshape(120, 120, 4)
        box = (*across, *up)
        ax.imshow(image, extent=box, origin="lower", alpha=0.25, zorder=0, interpolation="bilinear")


def images(
    rows: ArrayLike,
    titles: Iterable[object] | None = None,
    *,
    columns: int = 10,
    title: str = "",
    ax: Axes | None = None,
) -> None:
    """Draw each row of an (n, side * side) array as a picture, under its title if it has one.

    All share one scale, from white at 0 to black at the largest value.
    """
    pixels = np.atleast_2d(np.asarray(rows, dtype=float))
    side = math.isqrt(pixels.shape[1])
    if pixels.ndim != 2 or pixels.size == 0 or side**2 != pixels.shape[1]:
        raise InputError(f"An array of shape {pixels.shape} does not hold one square image a row.")
    columns = min(columns, len(pixels))
    lines = math.ceil(len(pixels) / columns)
    across, down = 1 + _MARGIN, 1 + (_MARGIN if titles is None else _CAPTION)
    if ax is None:
        size = (_INCHES * columns, _INCHES * lines * down / across)
        ax = plt.figure(figsize=size).add_axes((0, 0, 1, 1))
    corners = [(i % columns * across, (i // columns + 1) * down - 1) for i in range(len(pixels))]
    darkest = np.nanmax(pixels, initial=0) or 1
    for (x, y), picture in zip(corners, pixels.reshape(-1, side, side), strict=True):
        box = (x, x + 1, y + 1, y)
        ax.imshow(picture, "gray_r", vmin=0, vmax=darkest, extent=box, interpolation="nearest")
        ax.add_patch(plt.Rectangle((x, y), 1, 1, fill=False, edgecolor="0.8", linewidth=0.6))
    for (x, y), caption in zip(corners, () if titles is None else titles, strict=False):
        ax.text(x + 0.5, y - 0.04, str(caption), ha="center", va="bottom", size=9, parse_math=False)
    ax.set(xlim=(-_MARGIN, columns * across), ylim=(lines * down + _MARGIN, 0), title=title)
    ax.set_axis_off()


def curves(k_range: Sequence[int], title: str = "", **measures: ArrayLike) -> None:
    """One panel for each named curve. AIC, BIC and F1 have their best K ringed."""
    for ax, (name, curve) in zip(panels(len(measures), 2.9), measures.items(), strict=True):
        values = np.asarray(curve, float)
        ax.plot(k_range, values, "o-", color=COLOURS[0], markersize=4)
        if name in _BEST:
            best = int(values.argmin() if _BEST[name] == "lowest" else values.argmax())
            ax.plot(k_range[best], values[best], "o", color=COLOURS[5], fillstyle="none", ms=13)
            value = f"{values[best]:,.{2 if values[best] < 100 else 0}f}"
            ax.set_title(f"{_BEST[name]} at K = {k_range[best]}: {value}", size=10)
        ax.set(xlabel="number of clusters, K", ylabel=f"mean {name}", ymargin=0.1)
        ax.locator_params("x", nbins=10, integer=True, steps=range(1, 11))
        ax.grid(alpha=0.3)
    plt.suptitle(title)


def pairs(X: ArrayLike, digits: ArrayLike, name: str, jitter: float = 0) -> None:
    """Draw every column of the (n, d) points against every other, coloured by digit.

    The axes are called `name` 0, `name` 1... Each point is moved by up to `jitter` at random,
    so that equal points do not hide each other.
    """
    X, digits = np.asarray(X, float), np.asarray(digits)
    X = X + np.random.default_rng(0).uniform(-jitter, jitter, X.shape)
    side = X.shape[1] - 1
    size = 1 + 7 / side
    limits = X.min() - 0.05 * np.ptp(X), X.max() + 0.05 * np.ptp(X)
    figure = plt.figure(figsize=(5 + 0.4 * side,) * 2)
    grid = figure.add_gridspec(side, side, wspace=0.08, hspace=0.08, top=0.98, right=0.98)
    for column, row in combinations_with_replacement(range(side), 2):
        ax = figure.add_subplot(grid[row, column], xlim=limits, ylim=limits)
        for digit, colour, marker in zip(np.unique(digits), COLOURS, "o^sDvP*X<>", strict=False):
            x, y = X[digits == digit][:, [column, row + 1]].T
            ax.plot(x, y, marker, color=colour, ms=size, mew=0, alpha=0.7, label=str(digit))
        ax.set(xlabel=f"{name} {column}", ylabel=f"{name} {row + 1}")
        ax.locator_params(nbins=3, integer=True)
        ax.label_outer(remove_inner_ticks=True)
    figure.legend(handles=ax.lines, title="digit", markerscale=7 / size, borderaxespad=4)


def shares(**matrices: ArrayLike) -> None:
    """Draw each named clusters-by-digits matrix of numbers in 0..1 as a shaded table."""
    for ax, (name, matrix) in zip(panels(len(matrices), 3.2), matrices.items(), strict=True):
        _table(ax, np.asarray(matrix, float), 1, "{:.2f}".format)
        ax.set(xlabel="digit", ylabel="cluster", title=name, aspect="auto")


def confusion(matrix: ArrayLike, ax: Axes | None = None, title: str = "") -> None:
    """A confusion matrix with the true digit by row, each non-zero count written in its square."""
    counts, ax = np.asarray(matrix), ax or panels(height=4.2)[0]
    _table(ax, counts, counts.max(), lambda count: f"{count:g}" if count else "")
    ax.set(xlabel="predicted digit", ylabel="true digit", title=title)


def archetypes(centroids: ArrayLike, cards: Sequence[str], labels: ArrayLike, top: int = 6) -> None:
    """A panel for each centroid: its `top` heaviest cards. `labels` gives each deck's cluster."""
    weights = np.asarray(centroids)
    sizes = np.bincount(np.asarray(labels), minlength=len(weights))
    rows = (len(weights) + 1) // 2
    figure = plt.figure(figsize=(10, rows * (0.6 + 0.19 * top)), layout="constrained")
    for index, centroid in enumerate(weights):
        shown = np.argsort(centroid)[-top:]
        ax = figure.add_subplot(rows, 2, index + 1)
        ax.barh([cards[card] for card in shown], centroid[shown], color=COLOURS[0])
        ax.set_title(f"Archetype {index}: {sizes[index]} decks", fontsize=10)
        ax.set(xlim=(0, weights.max() * 1.03))
        ax.tick_params(labelsize=9)
    figure.supxlabel("average copies in a deck", fontsize=10)


def grown_deck(start: ArrayLike, finished: ArrayLike, cards: Sequence[str]) -> None:
    """The copies of each card in a finished deck, marking those that it started with."""
    before, after = np.asarray(start), np.asarray(finished)
    shown = np.flatnonzero(after).tolist()
    names = [cards[card] for card in shown]
    _, ax = plt.subplots(figsize=(7, 1 + 0.22 * len(shown)), layout="constrained")
    ax.barh(names, after[shown], color=COLOURS[0], label="added")
    ax.barh(names, before[shown], color=COLOURS[1], label="chosen by you")
    ax.invert_yaxis()
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="copies", title=f"A deck of {after.sum():g} cards")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _colours(labels: ArrayLike) -> np.ndarray:
    """The colour of each label's cluster. Beyond ten, they repeat."""
    return to_rgba_array(COLOURS)[np.asarray(labels, int) % len(COLOURS)]


def _table(ax: Axes, table: np.ndarray, darkest: float, written: Callable[[float], str]) -> None:
    ax.imshow(table, "Blues", vmin=0, vmax=darkest)
    for (row, column), value in np.ndenumerate(table):
        ink = "white" if value > 0.6 * darkest else "black"
        ax.text(column, row, written(value), color=ink, size=8, ha="center", va="center")
    ax.set(xticks=range(table.shape[1]), yticks=range(len(table)))
