"""The labeller: name the centres of MNIST clusterings, try them, and save the answer files."""

from collections.abc import Callable
from functools import cache, partialmethod
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kmeans_lib import data, plots
from kmeans_lib.errors import InputError
from kmeans_lib.widgets.panel import Panel, ink, refusal_of, script
from kmeans_lib.widgets.pool import FILES, UNNAMED, Pool
from kmeans_lib.widgets.student_code import Function, Trouble

_mnist = cache(data.mnist)  # a kernel keeps every widget that it has made, so they share the images


class Labeller(Panel):
    """Label centres, scored by your own `classify` and `confusion_matrix`.

    Names are kept as you give them. An answer file is written only when you press its button.
    kmeans: your own function, to make the centres in place of the built-in engine.
    """

    _esm = script("labeller")

    def __init__(
        self,
        classify: Function = None,
        confusion_matrix: Function = None,
        *,
        kmeans: Function = None,
    ) -> None:
        super().__init__(classify=classify, confusion_matrix=confusion_matrix, kmeans=kmeans)
        self.X, self.practice, self.pool = _mnist(), data.mnist_practice(), Pool(Path.cwd())
        self.options = {"K": [10, 20, 30, 40, 50], "Seed": range(10_000)}
        self.options["Confusion of"] = ["best centres", "kept centres"]
        self.settings = {name: options[0] for name, options in self.options.items()}
        self._scores: dict[str, dict[str, Any]] = {}  # by the digest of the centres scored
        problems = [refusal_of(self.pool.recall)]
        for tick in FILES:
            if self.pool.status(tick) == "foreign" and not self.pool.centres[tick].any():
                problems.append(refusal_of(self.pool.load, tick))
        if not len(self.pool.centres):
            self._cluster(self.pool)
        self._next_seed()
        self.publish(" ".join(filter(None, problems)))

    def on_look(self) -> None:
        self.pool.recall()

    def on_add(self) -> None:
        self._change(self._cluster)
        self._next_seed()

    def _change(self, change: Callable[..., None], *arguments: Any) -> None:
        """Make a change to the newest state of the pool, and store the result."""
        self.pool.recall()
        change(self.pool, *arguments)
        self.pool.store()

    on_name, on_tick = partialmethod(_change, Pool.name), partialmethod(_change, Pool.tick)
    on_save, on_load = partialmethod(_change, Pool.save), partialmethod(_change, Pool.load)

    def _origin(self) -> str:
        return f"K {self.settings['K']}, seed {self.settings['Seed']}"

    def _cluster(self, pool: Pool) -> None:
        if self._origin() in pool.centres["origin"]:
            raise InputError(f"The run with {self._origin()} is here already. Try another seed.")
        k, seed = self.settings["K"], self.settings["Seed"]
        pool.add(self.student.centres(self.X, k, "kmeans++", seed), self._origin())

    def _next_seed(self) -> None:
        while self._origin() in self.pool.centres["origin"]:
            self.settings["Seed"] += 1

    def describe(self) -> dict[str, Any]:
        centres = self.pool.centres
        if self.scene.get("centres") != (images := ink(centres["image"])):
            remoteness = np.vecdot(self.X, self.X) - 2 * centres["image"] @ self.X.T
            nearest = ink(self.X[remoteness.argsort(axis=1)[:, :6]])
            origins = centres["origin"].tolist()
            self.scene = {"centres": images, "nearest": nearest, "origins": origins}
        files = {tick: self._file(tick) for tick in FILES}
        news = sorted({file["trouble"] for file in files.values() if "trouble" in file})
        shown = {name: centres[name].tolist() for name in ("digit", *FILES)}
        return shown | {"files": files, "missing": self.pool.missing(), "news": news}

    def _file(self, tick: str) -> dict[str, Any]:
        chosen, key = self.pool.chosen(tick), self.pool.digests(tick)[1]
        if len(chosen) and key not in self._scores:
            self._scores[key] = self._score(chosen)
        facts = {"name": FILES[tick], "status": self.pool.status(tick), "count": len(chosen)}
        return facts | self._scores.get(key, {})

    def _score(self, chosen: np.ndarray) -> dict[str, Any]:
        """The accuracy and confusion matrix of some centres, and any trouble on the way."""
        (images, truth), call, scores = self.practice, self.student.call, dict[str, Any]()
        given = images, chosen["image"].astype(float), chosen["digit"].astype(int)
        try:
            guess = call("classify", *given, shape=truth.shape, below=10)
            scores["accuracy"] = f"{np.mean(guess == truth):.1%}"
            counts = call("confusion_matrix", truth, guess, shape=(10, 10), below=10_000)
            return scores | {"matrix": counts.tolist()}
        except Trouble as trouble:
            return scores | {"trouble": trouble.news}

    def draw_still(self, ax: Axes) -> None:
        centres = self.pool.centres
        centres = (centres[centres["keep"]] if centres["keep"].any() else centres)[:20]
        names = ["?" if digit == UNNAMED else digit for digit in centres["digit"]]
        plots.images(centres["image"], names, columns=5, ax=ax)
