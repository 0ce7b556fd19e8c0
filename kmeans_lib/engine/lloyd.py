"""Lloyd's algorithm, with the repeats of one K advancing together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from math import sqrt
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kmeans_lib.engine.space import BLOCK, Space, blocks
from kmeans_lib.engine.starts import Seed, draw, generator, require_whole
from kmeans_lib.errors import InputError

TOGETHER = 16  # The most runs that advance at once, which bounds the memory in use.
MUCH, CALM = 800_000, 0.02  # It pays to skip points when a step is this much work, and so few move.


@dataclass(eq=False)
class Clustering:
    """One finished run. It also unpacks as `labels, centroids, initial_centroids, n_iter`."""

    labels: np.ndarray  # (n,): the nearest centroid of each point
    centroids: np.ndarray  # (k, d)
    initial_centroids: np.ndarray  # (k, d)
    n_iter: int  # steps taken, counting the one that converged
    sse: float  # the sum of squared distances, under the metric, to the nearest centroid
    converged: bool

    def __iter__(self) -> Iterator[Any]:
        return iter((self.labels, self.centroids, self.initial_centroids, self.n_iter))

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(iter(self))[index]

    def __len__(self) -> int:
        return 4


@dataclass(eq=False)
class Sweep:
    """`runs[i][r]` is repeat r of the i-th K; `sse` and `n_iter` are arrays of that shape."""

    runs: list[list[Clustering]]

    @property
    def sse(self) -> np.ndarray:
        return np.array([[run.sse for run in repeats] for repeats in self.runs])

    @property
    def n_iter(self) -> np.ndarray:
        return np.array([[run.n_iter for run in repeats] for repeats in self.runs])


def kmeans(
    X: ArrayLike,
    k: int,
    init: str | ArrayLike = "greedy",
    metric: str = "L2",
    max_iter: int = 100,
    rng: Seed = None,
    *,
    epsilon: float = 0.0,
) -> Clustering:
    """Cluster the rows of X, shape (n, d), into k groups. An empty cluster keeps its centre.

    init: "sample" (k distinct points), "range" (uniform in the bounding box), "kmeans++",
        "greedy" (k-means++ that keeps the best of a few draws for each centre), or a (k, d) array.
    metric: "L1", "L2" or "LInf". It decides which centre is nearest; a centre is always a mean.
    rng: a NumPy Generator, a seed, or None for a fresh one.
    epsilon: stop once no centre has moved a Euclidean distance of more than this.
    """
    return sweep(X, [k], 1, init, metric, max_iter, rng, epsilon=epsilon).runs[0][0]


def sweep(
    X: ArrayLike,
    k_range: Iterable[int],
    repeats: int = 10,
    init: str | ArrayLike = "greedy",
    metric: str = "L2",
    max_iter: int = 100,
    rng: Seed = None,
    *,
    epsilon: float = 0.0,
) -> Sweep:
    """Run `kmeans` from `repeats` independent starts for each K, much faster than a loop would."""
    require_whole("repeats", repeats, 1)
    require_whole("max_iter", max_iter, 0)
    if not (isinstance(epsilon, Real) and float(epsilon) >= 0):
        raise InputError(f"epsilon must be a number of at least 0, not {epsilon!r}.")
    if not (ks := list(k_range) if isinstance(k_range, Iterable) else []):
        raise InputError(f"k_range must list some values of K, like range(1, 11), not {k_range!r}.")
    space, rng = Space(X, metric), generator(rng)
    results: list[list[Clustering]] = [[] for _ in ks]
    for k, finished in zip(ks, results, strict=True):
        while left := min(repeats - len(finished), TOGETHER):
            finished += _together(space, draw(space, k, init, left, rng), max_iter, epsilon)
    return Sweep(results)


def step(X: ArrayLike, centres: ArrayLike, metric: str = "L2") -> np.ndarray:
    """The centres after one assign-and-average step, shape (k, d)."""
    space = Space(X, metric)
    centres = space.centres(centres)[None]
    return _means(*space.totals(space.assign(centres), centres.shape[1]), centres)[0]


def _together(space: Space, starts: np.ndarray, max_iter: int, epsilon: float) -> list[Clustering]:
    """Run from each of the (runs, k, d) starts, sharing every pass over the data."""
    k = starts.shape[1]
    space, rows = space.merged()
    is_large = space.n * (100 + space.d + k) >= MUCH  # A point costs about 100 in overheads.
    labels = space.assign(starts)
    active = runs = list(map(partial(_Run, space), starts, labels, *space.totals(labels, k)))
    while active := [run for run in active if run.average(max_iter, epsilon)]:
        centres = np.array([run.centres for run in active])
        calm = is_large and all(run.moved < CALM * space.n for run in active)
        if calm and space.can_estimate(centres, space.n):
            for run in active:
                run.revisit()
        else:
            for run, nearest in zip(active, space.assign(centres), strict=True):
                moved = (nearest != run.labels).nonzero()[0]
                run.move(moved, nearest[moved])
    # Adding up afresh sheds the rounding that the running sums have gathered.
    return list(map(_Run.finish, runs, (own[rows] for own in labels), *space.totals(labels, k)))


@dataclass
class _Run:
    """A run in progress. It keeps each cluster's sum, so that only points that move cost time."""

    space: Space
    start: np.ndarray
    labels: np.ndarray
    sums: np.ndarray
    sizes: np.ndarray

    def __post_init__(self) -> None:
        self.centres, self.n_iter, self.converged = self.start.copy(), 0, False
        self.moved = self.space.n  # how many points changed cluster in the last step
        self.drift = 0.0  # the most that any centre can have gained on another, over all steps
        self.safe_until = np.zeros(self.space.n, np.float32)  # the drift that each label survives

    def average(self, max_iter: int, epsilon: float) -> bool:
        """Take the next step, if one is due, and say whether the points need assigning again."""
        if self.converged or self.n_iter == max_iter:
            return False
        self.n_iter += 1
        previous, self.centres = self.centres, _means(self.sums, self.sizes, self.centres)
        shift = self.centres - previous
        furthest = sorted(np.vecdot(shift, shift).tolist())[-2:]
        self.drift += sum(map(sqrt, furthest)) if self.n_iter > 1 else 0  # A start may be remote.
        self.converged = bool(furthest[-1] <= epsilon * epsilon)
        return self.moved > 0

    def revisit(self) -> None:
        """Assign only the points whose lead the drift may have used up (Hamerly's bound)."""
        due = (self.safe_until <= np.float32(self.drift * (1 + 1e-6))).nonzero()[0]
        leads = self.space.leads(self.centres, due, self.labels)
        self.safe_until[due] = leads + np.float32(self.drift)
        close = due[leads <= 0]
        nearest = self.space.assign(self.centres[None], close)[0]
        changed = nearest != self.labels[close]
        self.move(close[changed], nearest[changed])

    def move(self, rows: np.ndarray, labels: np.ndarray) -> None:
        self.moved, clusters = len(rows), np.arange(len(self.sums))[:, None]
        for part in blocks(len(rows), 4 * BLOCK // sum(self.sums.shape)):
            joined, left = labels[part] == clusters, self.labels[rows[part]] == clusters
            change = np.subtract(joined, left, dtype=float)
            self.sums += change @ self.space.weighted.take(rows[part], axis=0)
            self.sizes += (change @ self.space.copies.take(rows[part]))[:, None]
        self.labels[rows] = labels

    def finish(self, labels: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> Clustering:
        space = self.space
        centres = self.centres if self.moved else _means(sums, sizes, self.centres)
        sse = space.total_square - np.vdot(centres, 2 * sums - sizes * centres)
        if space.metric != "L2" or sse < 1e-4 * space.total_square:  # Too many digits cancelled.
            sse = space.errors(centres, self.labels) @ space.copies
        return Clustering(labels, centres, self.start, self.n_iter, float(sse), self.converged)


def _means(sums: np.ndarray, sizes: np.ndarray, old_centres: np.ndarray) -> np.ndarray:
    return np.divide(sums, sizes, out=old_centres.copy(), where=sizes > 0)
