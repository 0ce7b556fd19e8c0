"""Start and end native guests, each in a fresh folder and with no secrets in its environment."""

import os
import site
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from kmeans_course.course.atomic import write_files
from kmeans_course.course.environment import ONE_THREAD
from kmeans_lib.errors import InputError

KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONPATH")
GUEST_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "NBGRADER_EXECUTION": "autograde",
}


class SandboxError(InputError):
    """The sandbox is not fit for use, which is no student's doing."""


@dataclass(frozen=True)
class Guest:
    process: psutil.Process
    requests: Any  # unbuffered, so that nothing is left to flush into a dead guest
    replies: IO[bytes]

    def send(self, message: bytes) -> None:
        unsent = memoryview(message)
        while unsent:
            unsent = unsent[self.requests.write(unsent) :]

    def kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()


class Launcher:
    """Gives one guest at a time. With a `course`, guests are confined and kept out of it."""

    slowness = 1.0  # how much longer than native code a guest takes

    def __init__(self, folder: Path, memory_bytes: int, course: Path | None) -> None:
        self.most_memory = 2 * memory_bytes  # for the watchdog, where a guest has no limit
        self._work = folder / "scratch"
        self._work.mkdir()
        self._fork_server = None
        if hasattr(os, "fork"):
            self._control, theirs = socket.socketpair()
            arguments = [memory_bytes, *filter(None, [course])]
            with theirs:
                self._fork_server = subprocess.Popen(
                    _module("fork_server") + list(map(str, arguments)),
                    stdin=theirs.fileno(),
                    cwd=self._work,
                    env=environment(self._work),
                    process_group=0,  # Ctrl+C must reach it only as a closed socket
                )

    @contextmanager
    def guest(self, files: Mapping[str, bytes]) -> Iterator[Guest]:
        """A guest whose current folder holds copies of the files."""
        try:
            write_files(self._work, files)
            start = self._forked() if self._fork_server else spawned(_module("guest"), self._work)
            with start as guest:
                yield guest
        finally:
            self._empty_scratch()

    def forget(self) -> None:
        """Nothing outlives a native guest."""

    def close(self) -> None:
        if self._fork_server:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)
            self._fork_server.wait()
            self._control.close()

    def _empty_scratch(self) -> None:
        """Leave nothing for the next guest. TemporaryDirectory copes with any permissions."""
        for entry in list(self._work.iterdir()):
            try:
                entry.unlink()
            except OSError:
                with TemporaryDirectory(dir=self._work.parent) as bin:
                    if not entry.is_symlink():
                        entry.chmod(0o700)
                    entry.rename(Path(bin, entry.name))

    @contextmanager
    def _forked(self) -> Iterator[Guest]:
        ours, theirs = socket.socketpair()
        pid = 0
        with theirs, suppress(ConnectionError):
            socket.send_fds(self._control, [b"+"], [theirs.fileno()])
            pid = int.from_bytes(self._control.recv(4, socket.MSG_WAITALL))
        if not pid:
            ours.close()
            raise SandboxError("The sandbox did not start. Try grading with --sandbox wasm.")
        try:
            with ours, ours.makefile("wb", 0) as requests, ours.makefile("rb") as replies:
                yield Guest(psutil.Process(pid), requests, replies)
        finally:
            self._control.sendall(b"-")
            self._control.recv(1)


@contextmanager
def spawned(command: list[str], home: Path, **variables: str) -> Iterator[Guest]:
    """A guest that tells its own process id: on Windows the command may be a mere launcher."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        cwd=home,
        env=environment(home) | variables,
        process_group=0,
    ) as child:
        assert child.stdin and child.stdout and child.stderr
        family = [psutil.Process(child.pid)]
        try:
            if not (pid := child.stdout.readline().strip()).isdigit():
                child.kill()
                raise SandboxError(f"The sandbox did not start: {last_words(child.stderr.read())}")
            child.stderr.close()
            family.append(psutil.Process(int(pid)))
            yield Guest(family[-1], child.stdin.raw, child.stdout)  # type: ignore[attr-defined]
        finally:
            with suppress(psutil.Error):
                family += family[-1].children(recursive=True)
            for member in reversed(family):
                with suppress(psutil.Error):
                    member.kill()
            if psutil.WINDOWS:  # which deletes no folder that a dying process is in
                psutil.wait_procs(family, 10)


def last_words(stderr: bytes) -> str:
    """The last line that names an error, or else the last line."""
    lines = stderr.decode(errors="replace").strip().splitlines() or ["it gave no reason"]
    return next((line for line in reversed(lines) if "error:" in line.lower()), lines[-1]).strip()


def environment(home: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    folders = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home))
    paths = {"PATH": os.defpath, "PYTHONUSERBASE": site.getuserbase()}  # for pip install --user
    return kept | folders | paths | GUEST_VARIABLES | ONE_THREAD


def _module(name: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"kmeans_course.sandbox.{name}"]
