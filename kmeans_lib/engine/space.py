"""Distances from points to centres: exact ones, and a faster way to the same nearest centres."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kmeans_lib.errors import InputError

METRICS = ("L1", "L2", "LInf")
BLOCK = 2**16  # Numbers in a temporary array: few enough to stay in the processor's cache.
SMALL = 2**12  # With fewer differences than this to take, a short cut costs more than it saves.


def distances(X: ArrayLike, centres: ArrayLike, metric: str = "L2") -> np.ndarray:
    """The distance from every point to every centre, shape (n, k)."""
    space = Space(X, metric)
    return np.sqrt(space.squared(space.centres(centres), space.X)).T


def nearest(X: ArrayLike, centres: ArrayLike, metric: str = "L2") -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre (the first, if tied) and the distance to it, both shape (n,)."""
    space = Space(X, metric)
    centres = space.centres(centres)
    labels = space.assign(centres[None])[0]
    return labels, np.sqrt(space.errors(centres, labels))


def blocks(count: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return map(slice, range(0, count, size), range(size, count + size, size))


class Space:
    """Points under a metric. They keep their dtype, and become floats only a block at a time."""

    def __init__(self, X: ArrayLike, metric: str) -> None:
        if metric not in METRICS:
            raise InputError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}.")
        self.X, self.total_square = _checked(X, "X")
        self.n, self.d = self.X.shape
        self.metric = metric
        # How many points each row stands for, and their sum. Only `merged` changes these.
        self.copies, self.weighted = np.ones(self.n), self.X
        # Two float32 estimates of a squared distance s from x are together off by at most
        # _rounding * (s + x.x).
        self._rounding = 10 * (self.d + 4) * 2.0**-24
        # NumPy is fast along the axis that is contiguous, so make that the longer one.
        self._order: Literal["C", "F"] = "F" if self.d < 32 else "C"

    def centres(self, centres: ArrayLike) -> np.ndarray:
        centres, _ = _checked(centres, "The centres")
        if centres.shape[1] != self.d:
            raise InputError(f"The points have {self.d} columns, the centres {centres.shape[1]}.")
        return centres.astype(float)

    def merged(self) -> tuple["Space", np.ndarray | slice]:
        """Each point once, if many repeat as a photograph's colours do, and the row of each."""
        mix = np.sqrt([2, 3, 5, 7])[: self.d]  # Different points seldom mix to the same number.
        sample = self.X[:: self.n // 2000 + 1]
        if self.n > 10_000 and self.d <= 4 and len(np.unique(sample @ mix)) < 0.99 * len(sample):
            _, rows, copies = np.unique(self.X @ mix, return_inverse=True, return_counts=True)
            examples = np.empty_like(copies)
            examples[rows] = np.arange(self.n)
            space = Space(self.X.take(examples, axis=0), self.metric)
            if np.array_equal(space.X.take(rows, axis=0), self.X):
                space.copies, space.total_square = copies.astype(float), self.total_square
                space.weighted = space.X * space.copies[:, None]
                return space, rows
        return self, slice(None)

    def squared(self, centres: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Exact squared distances from the centres to some points, shape (k, points)."""
        result = np.empty((len(centres), len(X)))
        for rows in blocks(len(X), BLOCK // self.d):
            points = np.asarray(X[rows], float, self._order).T
            for some in blocks(len(centres), BLOCK // points.size):
                result[some, rows] = self._squared_length(points - centres[some, :, None])
        return result

    def errors(self, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The squared distance from each point to its own centre, shape (n,)."""
        parts = blocks(self.n, BLOCK // self.d)
        gaps = (self.X[rows] - centres.take(labels[rows], axis=0) for rows in parts)
        return np.concatenate([self._squared_length(gap) for gap in gaps])

    def roughly_squared(self, centres: np.ndarray) -> np.ndarray:
        """Like `squared` for all points, good to 1% at worst, and exact for a point on a centre."""
        if not self.can_estimate(centres, self.n):
            return self.squared(centres, self.X)
        result = (self._lift(centres) @ self._lifted.T).astype(float)
        close = (result <= 100 * self._margin(self._lifted[:, -2])).ravel().nonzero()[0]
        for part in blocks(len(close), BLOCK // self.d):
            which, rows = np.divmod(close[part], self.n)
            result[which, rows] = self._squared_length(self.X[rows] - centres[which])
        return result

    def assign(self, centres: np.ndarray, which: np.ndarray | None = None) -> np.ndarray:
        """The nearest centre of all or some points in several runs: (runs, k, d) to (runs, points).

        One float32 matrix product serves every run. Wherever its rounding could have changed the
        winner, exact distances decide.
        """
        runs, k, _ = centres.shape
        labels = np.full((runs, self.n if which is None else len(which)), k)
        if self.can_estimate(centres, labels.shape[1]):
            codes = np.arange(k, 2 * k, dtype=np.float32)  # A sum of two or more is at least 2k.
            for part, estimate, margin in self._estimates(centres.reshape(-1, self.d), which):
                estimate = estimate.reshape(runs, k, -1)
                limit = estimate.min(axis=1) * (1 + self._rounding) + margin
                labels[:, part] = codes @ np.less_equal(estimate, limit[:, None], out=estimate) - k
        for run, unsure in enumerate(labels >= k):
            undecided = unsure.nonzero()[0]
            for part in blocks(len(undecided), 16 * BLOCK // (k + self.d)):
                at = undecided[part]
                points = self.X.take(at if which is None else which[at], axis=0)
                labels[run, at] = self.squared(centres[run], points).argmin(axis=0)
        return labels

    def leads(self, centres: np.ndarray, which: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """At least how much nearer some points are to their own centre than to any other."""
        leads = np.empty(len(which), np.float32)
        for part, estimate, margin in self._estimates(centres, which):
            at = labels.take(which[part]) * len(margin) + np.arange(len(margin))
            own = estimate.take(at) * (1 + self._rounding) + margin
            estimate.ravel()[at] = np.inf
            other = estimate.min(axis=0) * (1 - self._rounding) - margin
            leads[part] = np.sqrt(np.maximum(other, 0)) - np.sqrt(own)
        return leads

    def _estimates(self, centres: np.ndarray, which: np.ndarray | None) -> Iterator[tuple]:
        """By blocks: rough squared distances, (k, points), and each point's margin of error."""
        lifted = self._lift(centres)
        size = max(4 * BLOCK // max(len(lifted), self.d), 512)
        for part in blocks(self.n if which is None else len(which), size):
            if which is None:
                points = self._lifted[part].T
            elif self._order == "F":
                points = self._lifted.T.take(which[part], axis=1, mode="wrap")
            else:
                points = self._lifted[which[part]].T
            yield part, lifted @ points, self._margin(points[-2])

    def totals(self, labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each cluster's sum, (runs, k, d), and size, (runs, k, 1), from labels, (runs, n)."""
        clusters = np.arange(k)[:, None]
        sums = np.zeros((len(labels) * k, self.d))
        for rows in blocks(self.n, max(4 * BLOCK // sum(sums.shape), 256)):
            members = (labels[:, None, rows] == clusters).astype(float)
            sums += members.reshape(len(sums), -1) @ self.weighted[rows]
        sizes = np.array([np.bincount(row, self.copies, k) for row in labels])
        return sums.reshape(-1, k, self.d), sizes[..., None]

    def _squared_length(self, gaps: np.ndarray) -> np.ndarray:
        """Along axis 1. L1 and LInf overwrite `gaps`."""
        if self.metric == "L2":
            return np.einsum("ij...,ij...->i...", gaps, gaps)
        np.abs(gaps, out=gaps)
        return (gaps.sum(axis=1) if self.metric == "L1" else gaps.max(axis=1)) ** 2

    def can_estimate(self, centres: np.ndarray, points: int) -> bool:
        worthwhile = self.metric == "L2" and points * centres.size > SMALL
        return worthwhile and self.total_square + np.vdot(centres, centres) < 1e36  # float32's end

    @cached_property
    def _middle(self) -> np.ndarray:
        """Roughly the mean. Measuring from here keeps the digits of data far from the origin."""
        return self.X[:: self.n // 256 + 1].mean(axis=0, dtype=float)

    @cached_property
    def _lifted(self) -> np.ndarray:
        """Rows (x, x.x, 1), whose dot product with (-2c, 1, c.c) is the squared distance."""
        lifted = np.empty((self.n, self.d + 2), np.float32, self._order)
        points = np.subtract(self.X, self._middle, out=lifted[:, :-2])
        lifted[:, -2], lifted[:, -1] = self._squared_length(points), 1
        return lifted

    def _margin(self, squares: np.ndarray) -> np.ndarray:
        return self._rounding * squares + 1e-30

    def _lift(self, centres: np.ndarray) -> np.ndarray:
        lifted = np.empty((len(centres), self.d + 2), np.float32)
        centres = centres - self._middle
        lifted[:, :-2], lifted[:, -2], lifted[:, -1] = -2 * centres, 1, np.vecdot(centres, centres)
        return lifted


def _checked(values: ArrayLike, name: str) -> tuple[np.ndarray, float]:
    """The values as a 2-D array, and the sum of their squares."""
    try:
        array = np.asarray(values)
        array = array.astype(float) if array.dtype == object else array
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, in rows of equal length.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, not {array.dtype}.")
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{name} must be 2-D with one point a row, not of shape {array.shape}.")
    size = 4 * BLOCK // array.shape[1]
    parts = (np.asarray(array[rows], float) for rows in blocks(len(array), size))
    total = sum(float(np.vdot(part, part)) for part in parts)
    if not total < 1e290:
        row = np.abs(array).max(axis=1).argmax()
        raise InputError(f"{name}: row {row} holds NaN, infinity or a number too large to square.")
    return np.ascontiguousarray(array), total  # `take` would copy any other layout each time.
