"""Forgy against k-means++: one seed side by side, and the SSE that many seeds end with."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kmeans_lib import data, engine
from kmeans_lib.widgets.panel import Panel, figure, script
from kmeans_lib.widgets.plane import STARTS, Plane, Points, clusters_up_to

RIVALS = ("Forgy", "k-means++")
BINS = 24


class TwoStarts(Panel):
    """Compare the two starts on X: an (n, d) array, a data set's name or a file's path."""

    _esm = script("two_starts")

    def __init__(self, X: Points, k: int) -> None:
        super().__init__()
        self.plane = self._given = Plane.of(X)
        names = list(dict.fromkeys([self.plane.name, *data.POINT_SETS]))
        self.options = {"Data": names, "K": clusters_up_to(k), "Seeds": [10, 30, 100, 300]}
        engine.start(self.plane.X, k, "sample")  # refuses an impossible k
        self.settings = {"Data": names[0], "K": int(k), "Seeds": 30}
        self.seed = 0
        self.restart()
        self.publish()

    def restart(self) -> None:
        name = self.settings["Data"]
        self.plane = self._given if name == self._given.name else Plane.of(name)
        self.k = min(self.settings["K"], self.plane.distinct)
        self.runs: list[list[engine.Clustering]] = []  # a pair for each seed
        self.work = self._compare()
        next(self.work)

    def _compare(self) -> Iterator[None]:
        X = self.plane.X
        for seed in range(self.settings["Seeds"]):
            pair = [engine.kmeans(X, self.k, STARTS[n], max_iter=300, rng=seed) for n in RIVALS]
            for run in pair:
                run.labels = run.labels.astype(np.uint8)
            self.runs.append(pair)
            yield

    def on_seed(self, seed: int) -> None:
        self.seed = seed

    def on_worst(self, side: int) -> None:
        self.seed = int(np.argmax([pair[side].sse for pair in self.runs]))

    def describe(self) -> dict[str, Any]:
        self.scene, seed = self.plane.scene, min(self.seed, len(self.runs) - 1)
        sse = np.array([[run.sse for run in pair] for pair in self.runs]).T
        edges = np.histogram_bin_edges([0.99 * sse.min(), 1.01 * sse.max()], BINS)
        sides, news = [], []
        for name, runs, ends in zip(RIVALS, zip(*self.runs, strict=True), sse, strict=True):
            run, iterations = runs[seed], np.mean([run.n_iter for run in runs])
            path = self.plane.project(np.array([run.initial_centroids, run.centroids]))
            title = f"{name}: SSE {figure(run.sse)} at iteration {run.n_iter}"
            drawn = {"title": title, "labels": run.labels.tobytes(), "path": path.tolist()}
            sides.append(drawn | {"sse": run.sse, "bars": np.histogram(ends, edges)[0].tolist()})
            words = (
                f"{name}: average SSE {figure(ends.mean())} after {iterations:.1f} iterations; "
                f"{(ends <= 1.01 * sse.min()).sum()} of {len(ends)} end within 1% of the best."
            )
            news.append(("", words))
        if self.k < self.settings["K"]:
            news.append(("", f"There are only {self.k} different points, so K is {self.k} here."))
        shown = {"seed": seed, "seeds": len(self.runs), "edges": edges.tolist()}
        return shown | {"sides": sides, "news": news}

    def draw_still(self, ax: Axes) -> None:
        ax.hist(np.array([[run.sse for run in pair] for pair in self.runs]), BINS, label=RIVALS)
        ax.set(xlabel="final SSE", ylabel="seeds", title=f"Two starts, with K = {self.k}")
        ax.legend()
