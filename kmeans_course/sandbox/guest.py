"""The process that holds student code. Every back end speaks this protocol.

The marker sends pickles, and the guest answers with lines of JSON:

    (program, steps to pass over)  ->  each step's number as it begins, then an Observation
    Request                        ->  Observation, of the last program's answer
    None                           ->  nothing: the guest ends

`python -m kmeans_course.sandbox.guest` serves once on its standard streams, for systems with no
fork. It first sends its process id.
"""

import importlib
import json
import os
import pickle
from typing import Any, BinaryIO

from kmeans_course.sandbox import cells, entropy, substitutes
from kmeans_lib.checks.observe import Request, observe

PRELOADED = "numpy.linalg numpy.ma numpy.random kmeans_lib.engine kmeans_course.sandbox.pickling"


def prepare() -> None:
    """What is the same for every guest, and so is done before a guest is copied."""
    for module in PRELOADED.split():
        importlib.import_module(module)
    substitutes.install()


@entropy.repeatable()
def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    def begin(step: int) -> bool:
        if step not in passed_over:
            send(step, replies)
        return step not in passed_over

    while message := pickle.load(requests):
        if not isinstance(message, Request):
            program, passed_over = message
            entropy.rewind()
            answer, report = cells.load(program, begin)
            send(vars(report), replies)
        else:
            outcome = report if answer is None else observe(answer, message, program.watched)
            send(vars(outcome), replies)


def send(value: Any, replies: BinaryIO) -> None:
    replies.write(json.dumps(value).encode() + b"\n")
    replies.flush()


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the standard streams for the protocol."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence()
    return streams


def silence() -> None:
    """Send the standard streams nowhere, so that no amount of output costs anything."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)


if __name__ == "__main__":
    prepare()
    requests, replies = take_streams()
    send(os.getpid(), replies)
    serve(requests, replies)
