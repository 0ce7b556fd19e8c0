"""How a check ends, and how the student is told."""

import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from kmeans_lib.checks.observe import CappedOutput, Observation, describe

State = Literal["passed", "failed", "unwritten", "waiting", "delegated", "held"]

WAITING, STOPPED = "○ Waiting for", "✗ This cell stopped with"


@dataclass(frozen=True)
class Verdict:
    exercise: str
    concern: str
    state: State
    diagnosis: str = ""  # goes into feedback, so it holds nothing that the answer produced
    named: bool = False  # whether the diagnosis names a known mistake
    detail: str = ""  # the input, what was expected and what came back

    def __str__(self) -> str:
        title = f"{self.exercise}, {self.concern}"
        if self.state == "passed":
            return f"✓ {title}: passed."
        if self.state in ("unwritten", "waiting", "held"):
            return f"○ {title}: {self.diagnosis}"
        # JupyterLab would break a long line in the middle of a word.
        diagnosis = "\n".join(textwrap.fill(line, 90) for line in self.diagnosis.splitlines())
        return "\n\n".join(filter(None, [f"✗ {title}: not yet.", self.detail, diagnosis]))


collected: ContextVar[list[Verdict] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list[Verdict]]:
    """Gather the verdicts of the checks in the block instead of showing them."""
    verdicts: list[Verdict] = []
    token = collected.set(verdicts)
    try:
        yield verdicts
    finally:
        collected.reset(token)


hung: dict[str, Any] = {}  # the answers that ran out of time in their checks, by name


@contextmanager
def without_hung(namespace: dict[str, Any]) -> Iterator[None]:
    """Let an answer that is known to hang look unwritten, so that nothing else waits for it."""
    held = {name: answer for name, answer in hung.items() if namespace.get(name) is answer}
    stubs: dict[str, Any] = {}
    for name in held:
        exec(f"def {name}(*_, **__): raise NotImplementedError", stubs)
        namespace[name] = stubs[name]
    try:
        yield
    finally:
        namespace.update({n: held[n] for n in held if namespace.get(n) is stubs[n]})


@contextmanager
def waiting() -> Iterator[None]:
    """Let a lesson cell say what it is waiting for, so that Run All goes on without a traceback."""
    capped: Any = CappedOutput(sys.stdout, 10_000)  # one print in a distance would give megabytes
    try:
        with redirect_stdout(capped), without_hung(vars(sys.modules["__main__"])):
            yield
    except Exception as error:
        describe(error, outcome := Observation())
        if outcome.unwritten:
            print(f"{WAITING} {outcome.unwritten}. Once its check passes, run this cell again.")
        else:
            print(
                f"{STOPPED} {outcome.error}: {outcome.message}\n    {outcome.line}\n"
                "Have the cells above been run, and do their checks pass?",
                file=sys.stderr,
            )
