"""A run as the browser draws it, with words for each step and for the student's function."""

from typing import Any

import numpy as np

from kmeans_lib.widgets import drawing
from kmeans_lib.widgets.half_steps import MAX_ITERATIONS, Run
from kmeans_lib.widgets.panel import ink
from kmeans_lib.widgets.student_code import News

CHOOSE, ASSIGN, UPDATE, REPEAT = range(4)  # the lines of the algorithm


def frame(run: Run, step: int) -> dict[str, Any]:
    """One state. Of the labels, it holds only those that have just changed."""
    plane, state, before = run.plane, run.states[step], run.states[max(step - 1, 0)]
    labels = np.empty(0, np.uint8) if state.labels is None else state.labels
    changed = np.flatnonzero(labels != before.labels).astype(np.uint32)
    line, words = _narrate(run, step, len(changed))
    drawn = {"line": line, "words": words, "sse": state.sse}
    drawn["centres"] = plane.project(state.centres).tolist()
    if len(changed):
        drawn |= {"changed": changed.tobytes(), "labels": labels[changed].tobytes()}
    if plane.are_images:
        drawn["images"] = ink(state.centres, plane.X.max())
    if state.wrong:
        drawn["wrong"] = [state.wrong[0], plane.project(state.wrong[1]).tolist()]
        drawn["words"] = f"{words} Your function has misplaced centre {state.wrong[0]}."
    if state.converged and state.sse is not None and not any(each.wrong for each in run.states):
        drawn["verdict"] = drawing.verdict(plane, labels, len(state.centres), state.sse, run.metric)
    return drawn


def _narrate(run: Run, step: int, changed: int) -> tuple[int, str]:
    """The line of the algorithm that has just run, and what it did."""
    if step == 0:
        return CHOOSE, "No point has a cluster yet."
    if step == 1:
        return ASSIGN, "Every point has joined its nearest centre."
    if step == 2 * MAX_ITERATIONS:
        return UPDATE, f"Still not converged: the stepper stops at {MAX_ITERATIONS} iterations."
    state, before = run.states[step], run.states[step - 1]
    moved = np.linalg.norm(state.centres - before.centres, axis=1)
    if state.converged:
        return REPEAT, f"No point changed cluster: converged in {step // 2 + 1} iterations."
    if step % 2:
        words = f"{changed:,} point{'s' * (changed != 1)} changed cluster."
        return ASSIGN, "You moved a centre. " * bool(moved.any()) + words
    words = f"Centre {moved.argmax()} moved furthest, by {moved.max():.3g}."
    rose = (state.sse or 0) > (before.sse or 0) * (1 + 1e-9)
    return UPDATE, (words if moved.any() else "No centre moved.") + " The SSE rose." * rose


def code_news(run: Run) -> list[News]:
    """Whose code is running, and where it first goes wrong."""
    if not run.student.functions["iteration_one"]:
        return [("", "The built-in engine is running.")]
    if run.trouble and run.trouble.unwritten:
        return [("", f"The built-in engine is running, not your code. {run.trouble}")]
    faults = [
        f"Your iteration_one first goes wrong at half-step {step}. Furthest out is centre "
        f"{wrong[0]}: at {_point(state.centres[wrong[0]])}, not {_point(wrong[1])}."
        for step, state in enumerate(run.states)
        if (wrong := state.wrong)
    ][:1]
    if run.trouble:
        faults.append(f"Half-step {len(run.states)} could not be taken. {run.trouble}")
    if faults:
        return [("wrong", fault) for fault in faults]
    if (taken := len(run.states) - 1) < 2:
        return [("", "Your iteration_one is running.")]
    extent = f"all {taken} half-steps" if run.over else f"the {taken} half-steps so far"
    return [("right", f"Your iteration_one is running, and is right in {extent}.")]


def _point(point: np.ndarray) -> str:
    return f"({', '.join(f'{x:.5g}' for x in point[:3])}{', …' * (len(point) > 3)})"
