"""Give up on code that runs too long."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kmeans_lib.checks.observe import OUT_OF_TIME, Observation, Request, observe

# Seconds to each further try. An `except` can swallow the error, and so can a closing generator.
RETRIES = (2,) * 5


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError inside the block once it has run this long.

    A signal would not do: Windows has no alarm, and widgets run outside the main thread.
    """
    thread, over = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def interrupt() -> None:
        for wait in seconds, *RETRIES:
            if not over.wait(wait):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TimeoutError))

    try:
        threading.Thread(target=interrupt, daemon=True).start()
        yield
    finally:
        over.set()


def observe_within(
    seconds: float, function: Callable[..., Any], request: Request, watched: bool = True
) -> Observation:
    outcome = Observation(error="TimeoutError")
    with suppress(TimeoutError), time_limit(seconds):
        outcome = observe(function, request, watched)
    outcome.stopped = OUT_OF_TIME if outcome.error == "TimeoutError" else ""
    return outcome
