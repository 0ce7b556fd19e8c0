"""Five widgets to experiment with. Make one the last line of a cell."""

import os
from collections.abc import Callable
from functools import wraps
from pkgutil import resolve_name
from typing import Any

import numpy as np

from kmeans_lib.errors import InputError

_HOMES = {
    "stepper": "stepping:Stepper",
    "two_starts": "starting:TwoStarts",
    "k_sweep": "sweeping:KSweep",
    "labeller": "labelling:Labeller",
    "deck_builder": "deck_building:DeckBuilder",
}
__all__ = list(_HOMES)


class _SwitchedOff:
    points = np.empty((0, 2))

    def __repr__(self) -> str:
        return "Widgets are switched off during grading."


def __getattr__(name: str) -> Callable[..., Any]:
    """Load a widget on first use, so that importing this package needs nothing of Jupyter's."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if os.environ.get("NBGRADER_EXECUTION"):
        return lambda *args, **kwargs: _SwitchedOff()
    make = resolve_name(f"{__name__}.{_HOMES[name]}")

    @wraps(make, updated=())
    def widget(*args: Any, **kwargs: Any) -> Any:
        try:
            return make(*args, **kwargs)
        except InputError as error:
            line = f"widgets.{name}: {error}"
            vars(error)["_render_traceback_"] = lambda: [line]  # what IPython shows of it
            raise

    return widget


def __dir__() -> list[str]:
    return __all__
