"""A run of Lloyd's algorithm as the stepper shows it: assign and update, one at a time."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kmeans_lib import engine
from kmeans_lib.engine.pairs import chebyshev, euclidean, manhattan
from kmeans_lib.engine.space import Space
from kmeans_lib.widgets.plane import Plane
from kmeans_lib.widgets.student_code import StudentCode, Trouble

DISTANCES = {"L1": manhattan, "L2": euclidean, "LInf": chebyshev}
MAX_ITERATIONS = 300
SECONDS, LOOK_AHEAD = 3, 6  # a run that takes longer is worked out only a few steps ahead
Wrong = tuple[int, np.ndarray] | None  # the worst-placed centre, and where it belongs


@dataclass(eq=False)
class State:
    """State 0 is the start. Odd ones follow an assignment, and even ones an update."""

    centres: np.ndarray
    labels: np.ndarray | None = None
    sse: float | None = None
    converged: bool = False
    wrong: Wrong = None


class Run:
    """The states so far, and the points and settings that they came from."""

    def __init__(
        self, plane: Plane, settings: dict[str, Any], centres: np.ndarray, student: StudentCode
    ) -> None:
        self.plane, self.X, self.settings, self.student = plane, plane.X, dict(settings), student
        self.metric, self.states = settings["Metric"], [State(centres)]
        self.frames: list[dict[str, Any]] = []  # the states, as the browser draws them
        self.wanted = 0  # the step to show, which may not have been reached yet
        self.over, self.seconds = not len(self.X), 0.0
        self.trouble: Trouble | None = None
        self._coming = self._half_steps(centres)

    def reach(self, step: int) -> None:
        while len(self.states) <= step and not self.over:
            started = time.perf_counter()
            if state := next(self._coming, None):
                self.states.append(state)
            self.seconds += time.perf_counter() - started
            self.over = not state or state.converged

    def look_ahead(self) -> Iterator[None]:
        states = self.states
        while not self.over and (self.seconds < SECONDS or len(states) < self.wanted + LOOK_AHEAD):
            self.reach(len(states))
            yield

    def _half_steps(self, centres: np.ndarray) -> Iterator[State]:
        space, before = Space(self.X, self.metric), None
        while len(self.states) < 2 * MAX_ITERATIONS:
            labels = space.assign(centres[None])[0].astype(np.uint8)
            settled = before is not None and np.array_equal(labels, before)
            yield State(centres, labels, float(space.errors(centres, labels).sum()), settled)
            moved = correct = engine.step(self.X, centres, self.metric)
            given = (self.X, centres, DISTANCES[self.metric])
            try:
                moved = self.student.call("iteration_one", *given, shape=centres.shape)
            except Trouble as trouble:
                self.trouble = trouble
                if not trouble.unwritten:
                    return
            centres, before, wrong = moved, labels, self._worst(centres, moved, correct)
            yield State(centres, labels, float(space.errors(centres, labels).sum()), wrong=wrong)

    def _worst(self, centres: np.ndarray, moved: np.ndarray, correct: np.ndarray) -> Wrong:
        slack = 1e-5 * np.ptp(self.X, axis=0).max() + 1e-9 * abs(correct)
        for j in np.argsort(-np.linalg.norm(moved - correct, axis=1)).tolist():
            off = (abs(moved[j] - correct[j]) > slack[j]).any()
            if off and (abs(moved[j].clip(*self._ties(centres, j)) - moved[j]) > slack[j]).any():
                return j, correct[j]
        return None

    def _ties(self, centres: np.ndarray, j: int) -> tuple[np.ndarray, np.ndarray]:
        """The least and most that each coordinate of centre j can become, as ties go either way."""
        distances = engine.distances(self.X, centres, self.metric)
        nearest = distances <= distances.min(axis=1, keepdims=True) * (1 + 1e-9)
        shared = nearest.sum(axis=1) > 1
        own, tied = self.X[nearest[:, j] & ~shared], np.sort(self.X[nearest[:, j] & shared], axis=0)
        sizes = len(own) + np.arange(1, len(tied) + 1)[:, None]
        extremes = [(own.sum(axis=0) + t.cumsum(axis=0)) / sizes for t in (tied, tied[::-1])]
        possible = np.vstack([*extremes, own.mean(axis=0) if len(own) else centres[j]])
        return possible.min(axis=0), possible.max(axis=0)
