"""What a check cell shows: every concern with its marks, then the first failure in full."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kmeans_lib.checks import lab, receipt
from kmeans_lib.checks.check import Check
from kmeans_lib.checks.verdict import hung
from kmeans_lib.errors import InputError
from kmeans_lib.files.notebooks import manifest

GREEN, RED, PLAIN = "\x1b[32m", "\x1b[31m", "\x1b[0m"
_failing: dict[str, Any] = {}  # the answers that failed when they were last checked, by name


def check(
    exercise: str, concern: str | None = None, *, picture: bool = False, may_use: Any = None
) -> Any:
    """Run an exercise's checks from checks.py: `check("kmeans")`.

    With a concern, begin one whose cases follow: `with check("kmeans", "a restart") as c: ...`.
    `picture` then draws a failed case whose points are 2-D, and `may_use` is a provided function
    that the answer may call although it runs the engine.
    """
    namespace = sys._getframe(1).f_globals
    answer = namespace.get(exercise)
    if concern is not None:
        return Check(exercise, concern, answer, picture, may_use)
    hung.pop(exercise, None)  # its own check gives it another chance
    try:
        done, marks = lab.run(exercise, namespace), manifest(Path()).get("marks", {})
    except InputError as error:
        return print(error, file=sys.stderr)
    states = {each.cases: c.verdict.state for each, c in done.items()}
    receipt.leave(exercise, answer, [cases for cases in states if states[cases] == "passed"])
    _failing.pop(exercise, None)
    causes = []
    if "failed" in states.values():
        used = receipt.stamps(answer, {})
        causes = [n for n in used if n in _failing and _failing[n] is namespace.get(n)]
        _failing[exercise] = answer
    weights = [each.weight for each in done]
    total = marks.get(exercise, sum(weights))
    return show(list(done.values()), [total * w / sum(weights) for w in weights], total, causes)


@dataclass(frozen=True)
class Score:
    """A check cell's value. nbgrader reads its text as part marks."""

    earned: float
    total: float

    def __repr__(self) -> str:
        return str(self.earned)

    def _repr_html_(self) -> str:
        return f"<b>{self.earned:.3g} of {self.total:g}</b> so far. Marking tries more cases."


def show(done: list[Check], marks: list[float], total: float, causes: Sequence[str] = ()) -> Score:
    verdicts = [c.verdict for c in done]
    same = {(verdict.state, verdict.diagnosis) for verdict in verdicts}
    pending = len(same) == 1 and verdicts[0].state in ("unwritten", "waiting")
    print(f"{verdicts[0].exercise}: {verdicts[0].diagnosis if pending else ''}".rstrip())
    width = max(len(verdict.concern) for verdict in verdicts)
    earned = 0.0
    for verdict, worth in zip(verdicts, marks, strict=True):
        failed = verdict.state in ("failed", "delegated")
        mark = f"{GREEN}✓" if verdict.state == "passed" else f"{RED}✗" if failed else "○"
        note = "" if failed or pending else verdict.diagnosis
        counted = f"{round(worth, 2):>4g} mark{' s'[worth != 1]}"
        print(f"{mark} {verdict.concern:{width}} {counted}  {note}".rstrip() + PLAIN)
        earned += worth * (verdict.state == "passed")
    if causes:
        print(f"\nThis uses {causes[-1]}, which does not pass yet. Mend that first.")
    if failures := [c for c in done if c.verdict.state in ("failed", "delegated")]:
        first, named = failures[0], max(failures, key=lambda c: c.verdict.named)
        for shown in dict.fromkeys((first, named)):  # A later concern may know the mistake.
            print(f"\n{shown.verdict}", flush=True)
        first.draw()
    return Score(min(round(earned, 9), total), total)
