"""Make the same work get the same marks, even if it asks the system for a fresh seed."""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

_source = random.Random()
_seed = random.Random.seed


@contextmanager
def repeatable(seed: int | str = 0) -> Iterator[None]:
    """Inside, every draw follows from the last `rewind`."""
    with ExitStack() as undo:
        for owner, name, seeded in (
            (random.Random, "seed", _seed_from_source),
            (random, "seed", _seed_from_source.__get__(vars(random)["_inst"])),
            (random, "_urandom", _source.randbytes),  # NumPy's default_rng() ends here
            (os, "urandom", _source.randbytes),
        ):
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, seeded)
        rewind(seed)
        yield


def rewind(seed: int | str = 0) -> None:
    _source.seed(seed)
    random.seed(1)
    np.random.seed(2)


def _seed_from_source(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, _source.getrandbits(64) if a is None else a, version)
