"""Spare the cases from judging the same replies twice.

Cases know nothing of an answer but its replies. So the same replies lead to the same next request,
and in the end to the same verdict. Every answer is still called just as the cases would call it.
"""

import hashlib
import marshal
from collections import deque
from collections.abc import Callable
from typing import Any

from kmeans_course.sandbox.standin import Call, StandIn
from kmeans_lib.checks import Verdict
from kmeans_lib.checks.observe import Observation, Request

MOST_BYTES = 2**25  # of what is remembered; beyond it, new replies are judged and forgotten
ENTRY_BYTES = 200


class Witness:
    """What the cases call. It gives them the replies that are already in, then asks for more."""

    def __init__(self, answer: StandIn, name: str) -> None:
        self.__signature__: Any = None
        self.called_directly = False
        self.key = name.encode()  # a digest of the replies so far
        self.calls: dict[bytes, Call] = {}  # what the cases asked, by the key at the time
        self.heard = deque[tuple[Call, Observation]]()
        self.as_before = True  # false if the cases draw other inputs each time
        self._answer = answer

    def observe(self, request: Request) -> Observation:
        self.calls[self.key] = call = Call.of(request)
        if self.heard and self.heard[0][0].pickled != call.pickled:
            self.as_before = False
            self.heard.clear()
        outcome = self.heard.popleft()[1] if self.heard else self._answer.reply(call)
        self.key = _after(self.key, outcome)
        return outcome

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """For test cells that use a plain `assert`. Arrays and tuples come back as lists."""
        self.called_directly = True
        outcome = self.observe(Request(args, kwargs))
        assert not outcome.delegated, f"the answer uses {outcome.delegated}"
        assert not outcome.error, outcome.stopped or f"{outcome.error}: {outcome.message}"
        return outcome.values[0]


class Precedents:
    def __init__(self) -> None:
        self._next: dict[bytes, Call | Verdict] = {}  # by a witness's key
        self._calls: dict[bytes, Call] = {}  # one copy of each
        self._room = MOST_BYTES

    def verdict(self, name: str, cases: Callable[[Witness], Verdict], answer: StandIn) -> Verdict:
        """What the cases make of an answer. The name stands for these cases, and no others."""
        witness = Witness(answer, name)
        key = witness.key
        while isinstance(step := self._next.get(key), Call):
            witness.heard.append((step, outcome := answer.reply(step)))
            key = _after(key, outcome)
        if step:
            return step
        verdict = cases(witness)
        if witness.as_before and self._room > 0:
            self._remember(witness, verdict)
        return verdict

    def _remember(self, witness: Witness, verdict: Verdict) -> None:
        for key, call in witness.calls.items():
            self._room -= ENTRY_BYTES * (key not in self._next)
            self._room -= 2 * len(call.pickled) * (call.pickled not in self._calls)
            self._next[key] = self._calls.setdefault(call.pickled, call)
        self._room -= ENTRY_BYTES + len(verdict.diagnosis) + len(verdict.detail)
        self._next[witness.key] = verdict


def _after(key: bytes, outcome: Observation) -> bytes:
    """Version 2 of marshal gives equal data equal bytes, and tells 1 from 1.0 and True."""
    return hashlib.sha256(key + marshal.dumps(vars(outcome), 2)).digest()
