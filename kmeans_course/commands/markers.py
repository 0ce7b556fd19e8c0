"""The marking processes of one batch. This file loads little, so they can start before nbgrader."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from types import ModuleType
from typing import Any, Self, TypeVar

from kmeans_course.course.environment import ONE_THREAD, variables

Result = TypeVar("Result")


class Markers:
    """Each starts when there is work for it. Use this as a context manager."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or _cores()
        self._pool = ProcessPoolExecutor(self.jobs, multiprocessing.get_context("spawn"), _start)

    def warm_up(self) -> Self:
        """Start one for the master and one for the first student."""
        for _ in range(2):
            self.submit(int)
        return self

    def submit(self, function: Callable[..., Result], *args: Any) -> Future[Result]:
        # A new process would import the main program again, and that may be nbgrader or Jupyter.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            with variables(**ONE_THREAD):
                return self._pool.submit(function, *args)
        finally:
            sys.modules["__main__"] = main

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader decides when to stop
    gc.disable()
    importlib.import_module("kmeans_course.commands.worker").die_with_parent()
    importlib.import_module("kmeans_lib.plots")  # lessons will; do it while nbgrader loads
    gc.freeze()  # the collector need never look at what is loaded
    gc.enable()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
