"""What every widget shares: gestures come in, state goes out, and a still picture stays behind."""

import base64
import io
import re
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import display, update_display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from traitlets import Dict, HasTraits, Unicode

from kmeans_lib.errors import InputError
from kmeans_lib.widgets.student_code import StudentCode

try:
    from anywidget import AnyWidget
except ImportError:
    AnyWidget = HasTraits  # type: ignore[assignment, misc]

LIVE = AnyWidget is not HasTraits
INSTALL = "To use this widget, run <code>%pip install anywidget</code> and start Jupyter again."
RERUN = "A still picture: run this cell to use the widget."
FRONT = Path(__file__).parent / "front"
UNPROMPTED = ("look", "more", "rest")  # what the browser asks by itself leaves a refusal on show
INSTALMENT = 0.15  # seconds of work between two looks at what the person has done
HEAD_START = 2  # seconds of work in the widget's own cell, once the widget is on show


def script(name: str, included: set[str] | None = None) -> str:
    """A module of the front end with its imports written out, since anywidget sends one file."""
    if name in (included := included or set()):
        return ""
    included.add(name)
    source = (FRONT / f"{name}.js").read_text(encoding="utf-8")
    return re.sub(r'import .* "./(\w+).js";', lambda found: script(found[1], included), source)


class Panel(AnyWidget):
    """A gesture ["name", *arguments] calls `on_name`. Then `describe` says what is to be drawn."""

    _css = (FRONT / "style.css").read_text(encoding="utf-8")
    scene = Dict().tag(sync=True)  # the large part of the state, which seldom changes
    view = Dict().tag(sync=True)  # the rest
    done = Unicode().tag(sync=True)  # the id of the last gesture that the state takes in

    def __init__(self, **functions: Any) -> None:
        self.student = StudentCode(functions)
        self.options: dict[str, Sequence[Any]] = {}  # a range is a number box, and a list a menu
        self.settings: dict[str, Any] = {}
        self.work: Iterator[object] | None = None  # slow work, which yields wherever it can pause
        self._still_id = f"km-{uuid.uuid4().hex}"
        self._lock = threading.RLock()  # JupyterLab may deliver gestures while a cell runs
        super().__init__()
        if LIVE:
            self.on_msg(lambda _, message, buffers: self.act(*message["gesture"], id=message["id"]))

    def describe(self) -> dict[str, Any]:
        raise NotImplementedError

    def draw_still(self, ax: Axes) -> None:
        raise NotImplementedError

    def restart(self) -> None:
        """Take up a change of settings."""

    def act(self, gesture: str, *arguments: Any, id: str = "") -> None:
        with self._lock, self.hold_sync():
            self.done, earlier = id, self.view["refusal"] if gesture in UNPROMPTED else ""
            self.publish(refusal_of(getattr(self, f"on_{gesture}"), *arguments) or earlier)

    def publish(self, refusal: str = "") -> None:
        controls = [
            {"name": name, "value": self.settings[name]}
            | ({"min": of[0], "max": of[-1]} if isinstance(of, range) else {"options": list(of)})
            for name, of in self.options.items()
        ]
        view = self.describe()
        view["news"] += self.student.news.values()
        view |= {"controls": controls, "refusal": refusal, "still": self._still_id}
        self.view = view | {"working": bool(self.work), "printed": self.student.printed}

    def on_choose(self, name: str, value: Any) -> None:
        if value not in (options := self.options[name]):
            raise InputError(f"{name} must be a whole number from {options[0]} to {options[-1]}.")
        self.settings[name] = value
        self.restart()

    def on_more(self) -> None:
        deadline = time.perf_counter() + INSTALMENT
        for _ in self.work or ():
            if time.perf_counter() > deadline:
                return
        self.work = None

    def on_rest(self) -> None:
        update_display(self._still(), raw=True, display_id=self._still_id)

    def catch_up(self, seconds: float = np.inf) -> None:
        """Go on with the slow work, which the browser otherwise asks for a little at a time."""
        deadline = time.perf_counter() + seconds
        while self.work and time.perf_counter() < deadline:
            with self._lock:
                self.on_more()
                self.publish()

    def _ipython_display_(self, **_: Any) -> None:
        if LIVE:
            bundle, metadata = self._repr_mimebundle_()  # type: ignore[misc]
            display(bundle | {"text/plain": ""}, raw=True, metadata=metadata)
        self.catch_up(HEAD_START)
        display(self._still(), raw=True, display_id=self._still_id)

    def _still(self) -> dict[str, str]:
        """An output for a notebook with no kernel. The live widget hides it, and it a dead one."""
        figure, png = Figure(figsize=(6, 3.8), layout="constrained"), io.BytesIO()
        with self._lock:
            self.draw_still(figure.add_subplot())
        figure.savefig(png, format="png", dpi=80)
        picture = base64.b64encode(png.getvalue()).decode()
        html = (FRONT / "still.html").read_text(encoding="utf-8")
        html = html.format(id=self._still_id, picture=picture, words=RERUN if LIVE else INSTALL)
        return {"text/html": html, "image/png": picture, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: a widget for a Jupyter notebook>"


def refusal_of(action: Callable[..., None], *arguments: Any) -> str:
    """Do what a person asked, or else return the line that says why not."""
    try:
        action(*arguments)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"Your work could not be saved: {error}"
    return ""


def ink(images: np.ndarray, darkest: float = 1) -> bytes:
    """Images for the browser: a byte a pixel, from 0 for white to 255 for black."""
    return (images * (255 / darkest)).clip(0, 255).astype(np.uint8).tobytes()


def figure(value: float) -> str:
    """A number to about five figures, without an exponent where it is of everyday size."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:,.5g}"
