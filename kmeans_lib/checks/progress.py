"""Where the student stands: every exercise, written answer and answer file of a lab."""

import io
import json
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np

from kmeans_lib.checks.lab import NOT_TRIED, run
from kmeans_lib.checks.observe import OUT_OF_TIME
from kmeans_lib.checks.verdict import Verdict, collecting, hung, without_hung
from kmeans_lib.files.notebooks import CHECK, Notebook, choose, labs_among, manifest

CHECKING = "KMEANS_CHECKING"  # set in a process that runs a notebook's cells to check them


def progress(lab: str = "", namespace: dict[str, Any] | None = None) -> None:
    """Run the lab's checks again on the functions now defined, and print what is left to do."""
    if CHECKING in os.environ:
        return
    namespace = namespace or sys._getframe(1).f_globals
    lab = lab or manifest(Path()).get("lab", "")
    if saved := open_notebook(lab, namespace):
        notebook = saved
    else:  # The cells that have been run will do for the exercises.
        history = [f"progress({lab!r})", *dict.fromkeys(namespace.get("In", ()))]
        cells = [{"cell_type": "code", "source": source} for source in history]
        notebook = Notebook(Path(lab), json.dumps({"cells": cells}))
    verdicts = {name: judge(notebook, name, namespace) for name in notebook.exercises}
    print(Standing(notebook, verdicts, whole=bool(saved)))
    if not any(name in namespace for name in verdicts):
        print("None of your functions is defined yet. Run all the cells above, then this one.")
    advice = "so save first" if saved else "which is not in this folder"
    print(f"Written answers are read from the saved notebook, {advice}.")


def open_notebook(lab: str, namespace: dict[str, Any]) -> Notebook | None:
    """The notebook in which this code runs, as far as Colab, VS Code or Jupyter will say."""
    if "google.colab" in sys.modules:
        with suppress(Exception):  # Colab does not document this request.
            reply = sys.modules["google.colab._message"].blocking_request("get_ipynb", "", 60)
            return Notebook(Path(f"{lab}.ipynb"), json.dumps(reply["ipynb"], indent=1))
        return None
    session = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    for paths in [Path(Path(session).name)], Path().glob("*.ipynb"):
        for name, copies in labs_among(paths)[0].items():
            if lab in (name, ""):
                return choose(copies)[0]
    return None


def judge(notebook: Notebook, exercise: str, namespace: dict[str, Any]) -> list[Verdict]:
    """An exercise's verdicts, from its inline check cells or else from checks.py, in silence."""
    inline = [cell.source for cell in notebook.cells if cell.is_inline_check]
    inline = [source for source in inline if exercise in CHECK.findall(source)]
    # The names of the checks' tools may have been put to other uses.
    package, answer = sys.modules["kmeans_lib.checks"], namespace.get(exercise)
    tools = {name: getattr(package, name) for name in package.__all__} | {"np": np}
    with collecting() as verdicts, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        try:
            if not inline:
                return [check.verdict for check in run(exercise, namespace).values()]
            for source in inline:
                if exercise in hung and hung[exercise] is answer:
                    return verdicts or [Verdict(exercise, "finishing", "waiting", NOT_TRIED)]
                with without_hung(namespace):
                    exec(source, namespace | tools)
                if any(OUT_OF_TIME in verdict.diagnosis for verdict in verdicts):
                    hung[exercise] = answer
        except Exception as error:
            verdicts.append(Verdict(exercise, "", "waiting", f"its checks could not run: {error}"))
    return verdicts


class Standing:
    def __init__(self, notebook: Notebook, verdicts: dict[str, list[Verdict]], whole: bool = True):
        self.notebook, self.verdicts = notebook, verdicts
        unpassed = ([v for v in group if v.state != "passed"] for group in verdicts.values())
        # For each unfinished exercise, one check that it did not pass: a named mistake if any.
        self.failures = [max(group, key=lambda v: v.named) for group in unpassed if group]
        self.questions = [prompt for prompt, answered in notebook.written if not answered]
        self.files = [name for name in notebook.files if not (notebook.folder / name).is_file()]
        self.complete = whole and not (self.failures or self.questions or self.files)

    def __str__(self) -> str:
        width = max(map(len, self.verdicts), default=0)
        lines = [f"Where you stand in {self.notebook.path.name}", ""]
        for exercise, verdicts in self.verdicts.items():
            mark, state = _summary(verdicts)
            lines.append(f"{mark} {exercise:{width}}  {state}")
        prompts = (re.sub(r"[#*`$>]", "", question) for question in self.questions)
        lines += [f"○ No written answer: {shorten(p, 70, placeholder='...')}" for p in prompts]
        unchecked = [name for name in self.files if Path(name).stem not in self.verdicts]
        lines += [f"○ No file beside the notebook: {name}" for name in unchecked]
        counts = [
            ("Exercises passed", len(self.verdicts), len(self.failures)),
            ("Written answers", len(self.notebook.written), len(self.questions)),
            ("Files saved", len(self.notebook.files), len(self.files)),
        ]
        lines += ["", " ".join(f"{what}: {n - left} of {n}." for what, n, left in counts if n)]
        if self.complete:
            lines.append("Nothing is missing. Marking tries more cases, under the same rules.")
        return "\n".join(lines)


def _summary(verdicts: list[Verdict]) -> tuple[str, str]:
    if any(verdict.state == "delegated" for verdict in verdicts):
        return "✗", "hands its work to a library, so it earns nothing"
    if failed := [verdict.concern for verdict in verdicts if verdict.state == "failed"]:
        return "✗", f"not yet: {'; '.join(failed)}"
    if pending := next((verdict for verdict in verdicts if verdict.state != "passed"), None):
        return "○", pending.diagnosis.partition(". ")[0].rstrip(".")  # Its check gives the advice.
    return "✓", "passed"
