"""The points that a widget is given, and how they look in two dimensions."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kmeans_lib import data, pca
from kmeans_lib.engine.space import Space
from kmeans_lib.errors import InputError
from kmeans_lib.files.measurements import Table

Points = ArrayLike | str | Path | Table
AXES = ("first coordinate", "second coordinate")
MOST_POINTS, MOST_CLUSTERS = 500_000, 100
STARTS = {"Forgy": "sample", "range": "range", "k-means++": "kmeans++", "greedy": "greedy"}


class Plane:
    """Beyond two dimensions, the plane is that of the first two principal components."""

    def __init__(
        self, X: np.ndarray, name: str, axes: Sequence[str] = AXES, summary: str = ""
    ) -> None:
        if len(X) > MOST_POINTS:
            raise InputError(f"A widget takes up to {MOST_POINTS:,} points, not {len(X):,}.")
        self.X, self.name, self.summary = X, name, summary
        self.d = d = X.shape[1]
        self.are_images = d in (8 * 8, 28 * 28) and X.min() >= 0 < X.max()
        self.groups = np.zeros(len(X), np.uint8)  # the brush that painted each, counting from 1
        self.origin, self.basis = np.zeros(d), np.eye(d, 2)
        self.axes = [*axes[:d], ""][:2]
        if d > 2:
            self.origin = X.mean(axis=0)
            sample = X[:: 1 + len(X) // 2000] - self.origin
            self.basis = np.linalg.lstsq(sample, pca.project(sample, 2))[0]
            self.axes = ["PCA component 0", "PCA component 1"]

    @classmethod
    def of(cls, X: Points) -> "Plane":
        if isinstance(X, Table):
            return cls(X.X, "your table", X.names, X.summary)
        if not isinstance(X, str | Path):
            return cls(Space(X, "L2").X.astype(float), "your points")
        if X in data.NAMES:
            return cls(data.points(X), str(X))
        table = data.table(X)
        return cls(table.X, Path(X).name, table.names, table.summary)

    def project(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ self.basis

    @cached_property
    def distinct(self) -> int:
        """How many different points there are. Adding 0.0 turns -0.0 into 0.0."""
        return len({point.tobytes() for point in self.X + 0.0})

    @cached_property
    def scene(self) -> dict[str, Any]:
        arrays = {"points": self.project(self.X).tobytes(), "groups": self.groups.tobytes()}
        return arrays | {"name": self.name, "d": self.d, "axes": self.axes, "summary": self.summary}


def clusters_up_to(k: int) -> range:
    """The values of K on offer, which take in the one that was asked for."""
    if not isinstance(k, int | np.integer) or not 1 <= k <= MOST_CLUSTERS:
        raise InputError(f"k must be a whole number from 1 to {MOST_CLUSTERS}, not {k!r}.")
    return range(1, max(k, 30) + 1)
