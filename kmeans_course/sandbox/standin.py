"""The marker's end of a student's function. Nothing that a guest says is trusted."""

import builtins
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Self

from kmeans_course.sandbox import pickling
from kmeans_course.sandbox.backends import Sandbox
from kmeans_course.sandbox.cells import Program
from kmeans_course.sandbox.launch import Guest
from kmeans_course.sandbox.wasm import gaps
from kmeans_course.sandbox.watchdog import Watchdog
from kmeans_lib.checks.observe import LIBRARIES, OUT_OF_TIME, PRINT_LIMIT, Observation, Request
from kmeans_lib.checks.values import plain

REPLY_BYTES = 2**23
LOAD_SECONDS = 120  # for all the steps of a program, in all of its guests
RESTART_SECONDS = 2  # what a step is charged for ending its guest
CRASHED = "Your code ended its own process, or broke it."
_FIELD_TYPES = list(map(type, vars(Observation()).values()))


class _Stopped(Exception):
    """The guest will answer no more."""


class Call(NamedTuple):
    """A request, ready to be sent to any number of guests."""

    request: Request
    pickled: bytes

    @classmethod
    def of(cls, request: Request) -> Self:
        return cls(request, pickling.dumps(request))


class StandIn:
    """Runs one answer in a guest, and starts another guest if a step or a check kills it."""

    def __init__(self, sandbox: Sandbox, program: Program) -> None:
        self.lacks = ""  # what WebAssembly lacks and the answer seemed to need
        self.passed_over: dict[int, str] = {}  # why each step that ended its guest did so
        self.seen: list[Observation] = []  # each reply that held an error
        self._sandbox = sandbox
        self._program = program
        self._lines = program.lines
        self._guest: Guest | None = None
        self._watchdog: Watchdog  # of the latest guest
        self._step = -1  # the one that the guest last began
        self._report = Observation()  # on loading
        self._load_seconds: float = LOAD_SECONDS
        self._seconds: float = LOAD_SECONDS
        self._stop: Observation | None = None  # how the present check ended its guest

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Serve one concern. Loading is not counted."""
        self._seconds, self._stop = seconds, None
        if self._guest:
            self._watchdog.allow(seconds)
            if self._watchdog.reason:  # its time ran out just as it answered
                self.close()
        yield

    def close(self, keep_guest: bool = False) -> None:
        """A guest that is kept runs the next program too, which saves starting one."""
        if self._guest:
            self._watchdog.close()
            if self._watchdog.reason or not keep_guest:
                self._sandbox.end_guest()
        self._guest = None

    def load(self) -> Observation:
        """Run the program's steps, passing over any that ends its guest, and report on them."""
        while not (self._guest or self._report.stopped):
            self._step = -1
            try:
                self._report = self._load()
                self._watchdog.allow(self._seconds)
            except _Stopped as stopped:
                stop = self._end(stopped)
                self._load_seconds -= self._watchdog.spent + RESTART_SECONDS
                if self._step < 0 or self._load_seconds <= 0:
                    self._report = stop if self._step < 0 else _stopped(OUT_OF_TIME)
                if self._step >= 0:
                    self.passed_over[self._step] = stop.stopped
        return self._report

    def reply(self, call: Call) -> Observation:
        request = call.request
        if self._stop or self.load().stopped:
            return replace(self._stop or self._report)
        try:
            outcome = self._trusted(self._exchange(call.pickled))
            if not (outcome.error or len(outcome.values) == request.times):
                raise _Stopped(CRASHED)
        except _Stopped as stopped:
            self._stop = self._end(stopped)
            return replace(self._stop)
        if outcome.error:
            self.seen.append(outcome)
        if self._sandbox.backend == "wasm":
            self.lacks = self.lacks or gaps.lacking(request, outcome, self._lines)
        outcome.changed = min(outcome.changed, len(request.args) + len(request.kwargs))
        return outcome

    def _load(self) -> Observation:
        launcher, steps = self._sandbox.launcher, self._program.steps
        guest = self._sandbox.guest(self._program.files)
        watchdog = Watchdog(guest.process, launcher.most_memory, launcher.slowness)
        self._guest, self._watchdog = guest, watchdog
        watchdog.allow(self._load_seconds)
        program = replace(self._program, files={})
        reply = self._exchange(pickling.dumps((program, set(self.passed_over))))
        while type(reply) is int:
            if not self._step < reply < len(steps) or reply in self.passed_over:
                raise _Stopped(CRASHED)
            self._step = reply
            watchdog.allow(min(steps[reply].seconds, self._load_seconds - watchdog.spent))
            reply = self._exchange()
        return self._trusted(reply)

    def _end(self, stopped: _Stopped) -> Observation:
        assert self._guest
        reason = self._watchdog.reason or str(stopped)
        self._guest.kill()
        self.close()
        return _stopped(reason)

    def _exchange(self, pickled: bytes = b"") -> Any:
        assert self._guest
        self._watchdog.awaited = object()
        try:
            self._guest.send(pickled)
            reply = self._guest.replies.readline(REPLY_BYTES)
            if len(reply) == REPLY_BYTES:
                raise _Stopped("Your function returned far more data than it was asked for.")
            return json.loads(reply)
        except (OSError, ValueError, RecursionError) as error:
            raise _Stopped(CRASHED) from error
        finally:
            self._watchdog.awaited = None

    def _trusted(self, reply: Any) -> Observation:
        """Student code can forge a reply, so whatever may reach feedback is checked here."""
        try:
            told = Observation(**reply)
            values = plain(told.values)
        except (TypeError, RecursionError) as error:
            raise _Stopped(CRASHED) from error
        if list(map(type, vars(told).values())) != _FIELD_TYPES:
            raise _Stopped(CRASHED)
        known_error = isinstance(getattr(builtins, told.error, None), type)
        definition = f"def {told.unwritten}("
        defined = told.unwritten and any(line.startswith(definition) for line in self._lines)
        return Observation(
            values=values,
            error=told.error and (told.error if known_error else "Exception"),
            message=told.message[:PRINT_LIMIT],
            line=told.line if told.line in self._lines else "",
            caller=told.caller if told.caller in self._lines else "",
            unwritten=told.unwritten if defined else "",
            changed=max(told.changed, 0),
            delegated=told.delegated if told.delegated in LIBRARIES.values() else "",
            printed=told.printed[:PRINT_LIMIT],
            steps=told.steps,
        )


def _stopped(reason: str) -> Observation:
    error = "TimeoutError" if reason == OUT_OF_TIME else "SystemExit"
    return Observation(error=error, stopped=reason)
