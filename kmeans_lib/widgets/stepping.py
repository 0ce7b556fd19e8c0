"""The stepper: Lloyd's algorithm, half a step at a time, with centres and points to move."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from traitlets import List

from kmeans_lib import data, engine, plots
from kmeans_lib.errors import InputError
from kmeans_lib.widgets import drawing as drawings
from kmeans_lib.widgets import narration
from kmeans_lib.widgets.drawing import DRAWING
from kmeans_lib.widgets.half_steps import Run
from kmeans_lib.widgets.panel import Panel, figure, script
from kmeans_lib.widgets.plane import STARTS, Plane, Points, clusters_up_to
from kmeans_lib.widgets.student_code import Function

BY_HAND = "by hand"


class Stepper(Panel):
    """Step through k-means on X: an (n, d) array, a data set's name, a path, or None to draw.

    init: "sample" (Forgy), "range", "kmeans++" or a (k, d) array.
    step: your own `iteration_one(data, means, distance)`, to run and to check.
    drawing: a file in which to keep what you paint on the blank page.

    The widget's `points`, `centres` and `labels` are arrays of what it shows at the moment.
    """

    _esm = script("stepper")
    frames: Any = List().tag(sync=True)  # the browser steps through these without the kernel

    def __init__(
        self,
        X: Points | None = None,
        k: int = 3,
        init: str | ArrayLike = "sample",
        metric: str = "L2",
        seed: int = 0,
        step: Function = None,
        *,
        drawing: str | Path | None = None,
    ) -> None:
        super().__init__(iteration_one=step)
        self._file = Path(drawing).absolute() if drawing else None
        page = drawings.load(self._file)
        plane = page if X is None else Plane.of(X)
        self._planes = {plane.name: plane, DRAWING: page}
        ks = clusters_up_to(k)
        engine.starts.require_whole("seed", seed, 0)
        # This refuses bad arguments. A page may have too few points so far, so K others stand in.
        points = np.arange(2 * k).reshape(k, 2) if X is None else plane.X
        start = engine.start(points, k, init, metric, seed)
        rules = [words for words, name in STARTS.items() if isinstance(init, str) and name == init]
        self.options = {
            "Data": list(dict.fromkeys([*self._planes, *data.NAMES])),
            "K": ks,
            "Start": list(dict.fromkeys([*list(STARTS)[:3], *rules, BY_HAND])),
            "Metric": engine.METRICS,
            "Seed": range(max(int(seed) + 1, 10_000)),
        }
        chosen = (plane.name, int(k), [*rules, "Forgy"][0], metric, int(seed))
        self.settings = dict(zip(self.options, chosen, strict=True))
        self._runs: deque[Run] = deque(maxlen=100)  # the last is on show, and Undo drops it
        self._begin(plane, None if rules else start)
        self.publish()

    @property
    def run(self) -> Run:
        return self._runs[-1]

    @property
    def step(self) -> int:
        return min(self.run.wanted, len(self.run.states) - 1)

    @property
    def points(self) -> np.ndarray:
        return self.run.X.copy()

    @property
    def centres(self) -> np.ndarray:
        return self.run.states[self.step].centres.copy()

    @property
    def labels(self) -> np.ndarray | None:
        labels = self.run.states[self.step].labels
        return None if labels is None else labels.astype(int)

    def restart(self) -> None:
        """Centres that were placed by hand outlast a change of metric, but no other."""
        old, new = self.run.settings, self.settings
        keep = new["Start"] == BY_HAND and all(old[n] == new[n] for n in ("Data", "K", "Seed"))
        plane = self._planes.get(new["Data"]) or Plane.of(new["Data"])
        self._begin(plane, self.run.states[0].centres if keep else None)

    def on_go(self, step: int) -> None:
        self.run.wanted, self.work = step, None if self.run.over else self.run.look_ahead()

    def on_step(self, by: int) -> None:
        self.run.reach(step := max(self.step + by, 0))
        self.on_go(step)

    def on_place(self, centre: int, to: list[float]) -> None:
        """Move a centre within the plane. The run keeps its past, and goes on from there."""
        if centre < len(centres := self.centres):
            plane = self.run.plane
            centres[centre] += plane.basis @ (to - plane.project(centres[centre]))
            self._begin(plane, centres, self.step | 1)

    def on_paint(self, points: list[list[float]], group: int) -> None:
        groups = np.append(self.run.plane.groups, [group] * len(points))
        self._edit(np.vstack([self._flat(), points]), groups)

    def on_erase(self, path: list[list[float]], radius: float) -> None:
        kept = ~self._under(path, radius)
        self._edit(self.run.X[kept], self.run.plane.groups[kept])

    def on_shift(self, at: list[float], radius: float, by: list[float]) -> None:
        self._edit(self._flat() + np.outer(self._under([at], radius), by), self.run.plane.groups)

    def on_clear(self) -> None:
        self._edit(self._flat()[:0], self.run.plane.groups[:0])

    def on_undo(self) -> None:
        if len(self._runs) > 1:
            self._runs.pop()
            self._show(self.step)

    def _flat(self) -> np.ndarray:
        if self.run.plane.d != 2:
            raise InputError("Only points in two dimensions can be changed by hand.")
        return self.run.X

    def _under(self, path: list[list[float]], radius: float) -> np.ndarray:
        X = self._flat()
        return engine.nearest(X, path)[1] <= radius if len(X) else np.zeros(0, bool)

    def _edit(self, X: np.ndarray, groups: np.ndarray) -> None:
        """Change the points. Centres that were placed or have moved stay where they are."""
        if not np.array_equal(X, (old := self.run.plane).X):
            plane = Plane(X, old.name, old.axes, old.summary)
            plane.groups[:] = groups
            begun = self.step > 0 or self.settings["Start"] == BY_HAND
            stay = begun and len(X) > 0 and len(self.centres) == self.settings["K"]
            self._begin(plane, self.centres if stay else None, int(stay))

    def _begin(self, plane: Plane, centres: np.ndarray | None, step: int = 0) -> None:
        """A new run: from centres placed by hand, or else by the last rule that was chosen."""
        chosen = self.settings
        if chosen["Start"] != BY_HAND:
            chosen["rule"] = chosen["Start"]
        if step < 2:
            chosen["Start"] = chosen["rule"] if centres is None else BY_HAND
        if centres is None:
            X, k, init = plane.X, min(chosen["K"], plane.distinct), STARTS[chosen["rule"]]
            centres = engine.start(X, k, init, chosen["Metric"], chosen["Seed"]) if k else X
        run = Run(plane, chosen, centres, self.student)
        if step > 1:
            run.states = self.run.states[:step]
        run.reach(len(run.states))
        self._runs.append(run)
        self._show(step)

    def _show(self, step: int) -> None:
        """Take up the last run's settings and points, and save a drawing that this changes."""
        plane, page = self.run.plane, self._planes[DRAWING]
        self.settings, self._planes[plane.name] = dict(self.run.settings), plane
        self.on_go(step)
        if self._file and self._planes[DRAWING] is not page:
            drawings.save(plane, self._file)

    def describe(self) -> dict[str, Any]:
        run, k = self.run, self.settings["K"]
        run.frames += [narration.frame(run, n) for n in range(len(run.frames), len(run.states))]
        self.scene, self.frames = run.plane.scene, list(run.frames)
        news = narration.code_news(run)
        if 0 < len(self.centres) < k:
            news.append(("", f"K is {k}, but there are only {len(self.centres)} different points."))
        shown = {"step": self.step, "over": run.over, "metric": run.metric}
        return shown | {"news": news, "undo": len(self._runs) > 1}

    def draw_still(self, ax: Axes) -> None:
        plane, state = self.run.plane, self.run.states[self.step]
        title = f"Step {self.step}" + ("" if state.sse is None else f": SSE {figure(state.sse)}")
        if plane.are_images:
            plots.images(state.centres, columns=5, title=title, ax=ax)
        elif len(plane.X):
            some = slice(None, None, 1 + len(plane.X) // 5000)
            X, centres = plane.project(plane.X[some]), plane.project(state.centres)
            labels = None if state.labels is None else state.labels[some]
            plots.clusters(X, labels, centres, title=title, ax=ax)
        else:
            ax.set(title="A blank page", xlim=(0, 10), ylim=(0, 7))
