"""The K sweep: how many clusters? Five measures for each K, and the chosen K's clusters."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from kmeans_lib import data, engine, pca
from kmeans_lib.errors import InputError
from kmeans_lib.widgets import measures
from kmeans_lib.widgets.panel import Panel, figure, ink, script
from kmeans_lib.widgets.plane import MOST_CLUSTERS, STARTS, Plane, Points, clusters_up_to
from kmeans_lib.widgets.student_code import Function

SAMPLE = 2000  # the most points whose silhouettes are taken
RULES = {"RSS": "elbow", "AIC": "lowest", "BIC": "lowest"}  # for any other, the highest is best
DIGITS: dict[str, Sequence[Any]] = {
    "Classes": list(range(1, 11)),
    "Space": ["raw pixels", "PCA, 4-D"],
    "Pixels": ["0 to 1", "0 to 16"],
}


class KSweep(Panel):
    """Sweep K over the digits, or over X: an (n, d) array, a data set's name or a file's path.

    compute_metrics, f1measure, kmeans: your own functions, if you have them.
    k_range: the values of K to try. labels: the true classes of X, shape (n,), which F1 needs.
    """

    _esm = script("k_sweep")

    def __init__(
        self,
        compute_metrics: Function = None,
        f1measure: Function = None,
        *,
        X: Points | None = None,
        k_range: Iterable[int] = range(1, 11),
        labels: ArrayLike | None = None,
        kmeans: Function = None,
    ) -> None:
        if not (compute_metrics is None or callable(compute_metrics)):
            raise InputError('Give the data by name: k_sweep(X="flower", k_range=range(1, 16)).')
        super().__init__(compute_metrics=compute_metrics, f1measure=f1measure, kmeans=kmeans)
        if not isinstance(k_range, Iterable) or not (ks := list(islice(k_range, 1000))):
            raise InputError(f"k_range must list values of K, like range(1, 11), not {k_range!r}.")
        for k in ks:
            clusters_up_to(k)
        self._asked = sorted(set(map(int, ks)))
        self._given = None if X is None else Plane.of(X)
        self.truth = None if labels is None else np.unique(labels, return_inverse=True)[1]
        if labels is not None and not (self._given and np.shape(labels) == self._given.X.shape[:1]):
            raise InputError("labels must hold one class for each row of X.")
        self._needs = {}  # the measures on show that a student's function gives
        if compute_metrics or X is None:
            self._needs = {"AIC": "compute_metrics", "BIC": "compute_metrics"}
        if (f1measure and labels is not None) or X is None:
            self._needs["F1"] = "f1measure"
        self.options = {"Up to K": range(self._asked[0], MOST_CLUSTERS + 1)}
        self.options |= ({} if self._given else DIGITS) | {"Repeats": [1, 3, 10, 30]}
        self.options["Start"] = ["Forgy", "k-means++"]
        self.settings = {name: options[0] for name, options in self.options.items()}
        self.settings |= {"Up to K": self._asked[-1], "Classes": 4, "Repeats": 10}
        self.k = 4
        self.restart()
        if not self.ks:
            raise InputError(f"There are fewer than {self._asked[0]} different points to cluster.")
        self.publish()

    def restart(self) -> None:
        if self._given:
            self.plane, self.images = self._given, self._given.X if self._given.are_images else None
        else:
            chosen = self.settings
            self.images, self.truth = data.digits(chosen["Classes"], chosen["Pixels"] == "0 to 1")
            X = self.images if chosen["Space"] == "raw pixels" else pca.project(self.images, 4)
            self.plane = Plane(X, str([chosen[name] for name in DIGITS]))
        last = min(self.settings["Up to K"], self.plane.distinct)
        self.ks = [k for k in (*self._asked, *range(self._asked[-1] + 1, last + 1)) if k <= last]
        self._sample = np.sort(np.random.default_rng(0).permutation(len(self.plane.X))[:SAMPLE])
        self._between = measures.between(self.plane.X[self._sample])
        self.scores: dict[str, dict[int, list[float]]] = defaultdict(dict)  # by measure, then K
        self.best: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # labels and centres, by K
        self.student.failed, self.student.news = set(), {}
        self.work = self._sweep()

    def on_k(self, k: int) -> None:
        self.k = k

    def _sweep(self) -> Iterator[None]:
        X, init = self.plane.X, STARTS[self.settings["Start"]]
        for k, repeat in product(self.ks, range(self.settings["Repeats"])):
            centres = self.student.centres(X, k, init, [k, repeat])
            labels, distances = engine.nearest(X, centres)
            if (sse := distances @ distances) < min(self.scores["SSE"].get(k, [np.inf])):
                self.best[k] = labels.astype(np.uint8), centres
            for name, score in [("SSE", sse), *self._score(labels, centres)]:
                self.scores[name].setdefault(k, []).append(float(score))
            yield

    def _score(self, labels: np.ndarray, centres: np.ndarray) -> Iterator[tuple[str, float]]:
        if (widths := measures.silhouettes(self._between, labels[self._sample])) is not None:
            yield "silhouette", widths.mean()
        if "AIC" in self._needs:
            got = self.student.attempt("compute_metrics", self.plane.X, labels, centres, shape=(3,))
            yield from zip(("RSS", "AIC", "BIC"), got, strict=False)
        if "F1" in self._needs:
            got = self.student.attempt("f1measure", labels, self.truth, shape=(), item=0)
            yield from zip(["F1"], got.flat, strict=False)

    def describe(self) -> dict[str, Any]:
        self.scene, news = self.plane.scene, []
        k = min(self.best or self.ks, key=lambda other: abs(other - self.k))
        if self.best and (theirs := sorted(set(self._needs.values()) - self.student.failed)):
            news.append(("", f"Scored by your own {' and '.join(theirs)}."))
        if len(self.plane.X) > SAMPLE:
            news.append(("", f"Silhouettes are those of {SAMPLE:,} points chosen at random."))
        if self.ks[-1] < self.settings["Up to K"] and not self.work:
            news.append(("", f"The sweep ends at K = {self.ks[-1]}."))
        curves = [self._curve(name, k) for name in ("RSS", "silhouette", *self._needs)]
        shown = {"k": k, "ks": self.ks, "swept": len(self.best), "curves": curves, "news": news}
        return shown | {"chosen": self._clusters(k) if self.best else None}

    def _curve(self, name: str, k: int) -> dict[str, Any]:
        """For each K, the lowest, mean and highest score; and the K that the measure picks."""
        if self._needs.get(name) in self.student.failed:
            return {"name": name, "needs": self._needs[name]}
        ours = name == "RSS" and ("compute_metrics" in self.student.failed or not self.scores[name])
        scores = self.scores["SSE" if ours else name]
        rows = [[at, min(runs), fmean(runs), max(runs)] for at, runs in scores.items()]
        if not rows:
            return {"name": name, "rows": rows, "here": name, "picks": ""}
        pick = measures.pick(rule := RULES.get(name, "highest"), *np.transpose(rows)[[0, 2]])
        value = figure(round(fmean(scores[k]), 3)) if k in scores else "undefined"
        here, picks = f"{name} at K = {k}: {value}", f"{rule} at K = {pick}" if pick else ""
        return {"name": name, "rows": rows, "here": here, "pick": pick, "picks": picks}

    def _clusters(self, k: int) -> dict[str, Any]:
        """The run with the lowest SSE: its labels, and each cluster's silhouettes and image."""
        labels, centres = self.best[k]
        widths = measures.silhouettes(self._between, sampled := labels[self._sample])
        clusters = []
        for j in np.unique(labels).tolist():
            members = labels == j
            cluster: dict[str, Any] = {"label": j, "size": int(members.sum())}
            if widths is not None and len(own := widths[sampled == j]):
                outline = np.quantile(own, np.linspace(1, 0, min(len(own), 50)))
                cluster |= {"mean": float(own.mean()), "widths": outline.tolist()}
            if self.images is not None:
                cluster["image"] = ink(self.images[members].mean(axis=0), self.images.max())
            if not self._given and self.truth is not None:
                counts = np.bincount(self.truth[members])
                cluster["caption"] = f"{counts.max()} of {counts.sum()}\nare {counts.argmax()}s"
            clusters.append(cluster)
        drawn = {"labels": labels.tobytes(), "centres": self.plane.project(centres).tolist()}
        mean = None if widths is None else float(widths.mean())
        return drawn | {"clusters": clusters, "mean": mean}

    def draw_still(self, ax: Axes) -> None:
        curve = self._curve("RSS", self.k)
        ks, low, mean, high = np.reshape(curve["rows"], (-1, 4)).T
        ax.fill_between(ks, low, high, alpha=0.2)
        ax.plot(ks, mean, "o-")
        ax.set(xlabel="K", ylabel="RSS", title=curve["picks"])
