"""The three places where student code can run, behind one interface."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from kmeans_course.sandbox import canary
from kmeans_course.sandbox.confine import obstacle
from kmeans_course.sandbox.launch import Guest, Launcher
from kmeans_course.sandbox.wasm.launch import WasmLauncher
from kmeans_lib.errors import InputError

Backend = Literal["landlock", "wasm", "none"]


def choose(wanted: str = "auto") -> Backend:
    """A back end that confines: Landlock where there is one, since it is faster and has SciPy."""
    if wanted == "wasm":
        return "wasm"
    reason = obstacle()
    if reason and wanted == "landlock":
        raise InputError(f"Landlock cannot be used here: {reason}. Use --sandbox wasm.")
    return "wasm" if reason else "landlock"


def for_trusted_code() -> Backend:
    """For the course's own answers, which are worth no download."""
    return "none" if obstacle() else "landlock"


class Sandbox:
    """Where one marker's guests come from."""

    def __init__(self, backend: Backend, course: Path, memory_mb: int) -> None:
        self.backend = backend
        self._course = course
        self._unproven = backend != "none"
        self._running = ExitStack()
        self._present: tuple[Guest, Mapping[str, bytes]] | None = None
        self._folder = TemporaryDirectory(prefix="kmeans-")
        folder, memory = Path(self._folder.name).resolve(), memory_mb << 20
        self.launcher: Launcher | WasmLauncher = (
            WasmLauncher(folder, memory)
            if backend == "wasm"
            else Launcher(folder, memory, course if backend == "landlock" else None)
        )

    @contextmanager
    def student(self) -> Iterator[None]:
        """Whatever the guests in this block do, none after it can tell."""
        try:
            if self._unproven:
                with self.launcher.guest({}) as guest:
                    canary.prove(guest, self._course, self.backend == "wasm")
                self._unproven = False
            yield
        finally:
            self.end_guest()
            self.launcher.forget()

    def guest(self, files: Mapping[str, bytes]) -> Guest:
        """A guest with these files: the last one if it was not ended, and else a fresh one."""
        if not self._present or self._present[1] != files:
            self.end_guest()
            self._present = self._running.enter_context(self.launcher.guest(files)), files
        return self._present[0]

    def end_guest(self) -> None:
        self._present = None
        self._running.close()

    def close(self) -> None:
        self.end_guest()
        self.launcher.close()
        self._folder.cleanup()
