"""Hold the grader against a real kernel: whatever passes there must get full marks here.

python -m benchmarks.differential [NOTEBOOKS] [FIRST SEED]
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory

from jupyter_client.manager import start_new_kernel

from benchmarks.edits import HANG, Edited, edited
from kmeans_course.authoring.audit import own_job
from kmeans_course.course.folder import Course
from kmeans_course.course.template import TEMPLATE
from kmeans_course.grading.marker import Marker
from kmeans_course.grading.record import Result
from kmeans_course.submission.work import rebuild
from kmeans_lib.checks.receipt import MEDIA_TYPE
from kmeans_lib.errors import InputError

LABS = ("lab1_lloyd", "lab2_metrics", "lab4_mtg")
# Undoes all that an edit can do to a kernel, which is quicker than starting another.
RESET = """
import importlib, os, sys, numpy
sys.first = getattr(sys, "first", None) or (list(sys.path), dict(os.environ))
sys.path[:] = sys.first[0]
os.environ.clear(), os.environ.update(sys.first[1])
for name, module in list(sys.modules.items()):
    if name == "lib" or str(vars(module).get("__file__")).startswith({root!r}):
        del sys.modules[name]
sys.path_importer_cache.clear()
numpy.seterr(all="warn", under="ignore"), numpy.set_printoptions(precision=8)
os.chdir({folder!r})
import kmeans_lib.checks.picture
kmeans_lib.checks.picture.draw = lambda *case: None  # slow, and no part of a verdict
get_ipython().InteractiveTB.set_mode("Minimal")
get_ipython().user_ns.clear(), get_ipython().init_user_ns()
"""


@dataclass
class Comparison:
    seed: int
    notebook: Edited
    passed: list[str]  # the exercises that pass in the kernel, at their check or at the end
    lost: dict[str, Result]  # their concerns that fail in grading


class Kernel:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._manager, self._client = start_new_kernel(
            cwd=root, extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"]
        )

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def passing(self, notebook: Edited) -> list[str]:
        """Run each cell, going on after an error and interrupting a hang, as a student would."""
        with self._folder(notebook.master.public_files | notebook.submission()) as folder:
            assert "error" not in self._run(RESET.format(root=str(self._root), folder=folder))
            outputs = [self._run(cell.source) for cell in notebook.cells if cell.kind == "code"]
            for exercise in notebook.master.exercises:
                if exercise.name in notebook.exercises and not _passes(exercise, outputs):
                    last = f"from kmeans_lib.checks import check\ncheck({exercise.name!r})"
                    outputs.append(self._run(last))
        return [e.name for e in notebook.master.exercises if _passes(e, outputs)]

    @contextmanager
    def _folder(self, files: dict[str, bytes]) -> Iterator[str]:
        with TemporaryDirectory(dir=self._root) as folder:
            for name, content in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(content)
            yield folder
            self._run(f"__import__('os').chdir({str(self._root)!r})")

    def _run(self, source: str) -> dict[str, list[dict]]:
        """A cell's messages, by their type."""
        hangs = source == HANG
        asked = self._client.execute(
            f"print(flush=True)\n{source}" if hangs else source, stop_on_error=False
        )
        messages: dict[str, list[dict]] = {}
        while True:
            try:
                message = self._client.get_iopub_msg(timeout=120)
            except Empty:
                raise TimeoutError(source) from None
            if message["parent_header"].get("msg_id") != asked:
                continue
            if hangs and message["msg_type"] == "stream":
                self._manager.interrupt_kernel()
            if message["content"].get("execution_state") == "idle":
                self._client.get_shell_msg(timeout=120)
                return messages
            messages.setdefault(message["msg_type"], []).append(message["content"])


def _passes(exercise, outputs: list[dict[str, list[dict]]]) -> bool:
    shown = (each["data"] for output in outputs for each in output.get("display_data", ()))
    receipts = (data[MEDIA_TYPE] for data in shown if MEDIA_TYPE in data)
    wanted = exercise.name, len(exercise.concerns)
    return wanted in ((receipt["exercise"], len(receipt["passed"])) for receipt in receipts)


def compare(seeds: Iterable[int], labs: tuple[str, ...] = LABS) -> Iterator[Comparison]:
    """The grader is given no outputs, so no receipt can help it."""
    masters = [Course.open(TEMPLATE).master(lab).whole for lab in labs]
    with ExitStack() as stack:
        kernel = Kernel(Path(stack.enter_context(TemporaryDirectory())).resolve())
        stack.callback(kernel.close)
        seeds = list(seeds)
        for number, master in enumerate(masters):
            with Marker(own_job(TEMPLATE, master)) as marker:
                for seed in (seed for seed in seeds if seed % len(labs) == number):
                    notebook = edited(master, seed)
                    passed = kernel.passing(notebook)
                    yield Comparison(seed, notebook, passed, _lost(marker, notebook, passed))


def _lost(marker: Marker, notebook: Edited, passed: list[str]) -> dict[str, Result]:
    try:
        work = rebuild(notebook.master, notebook.submission())
    except InputError as error:
        return dict.fromkeys(passed, Result(False, diagnosis=str(error)))
    results = marker.mark(work, only=notebook.exercises)
    return {c: r for c, r in results.items() if c.partition("-")[0] in passed and not r.passed}


def main(count: int = 2000, first: int = 0) -> None:
    tally: Counter[str] = Counter()
    for each in compare(range(first, first + count)):
        tally.update(notebooks=1, passing=bool(each.passed), disagreeing=bool(each.lost))
        if each.lost:
            told = {
                concern: result.held or result.diagnosis for concern, result in each.lost.items()
            }
            print(each.seed, each.notebook.edits, json.dumps(told), flush=True)
    print(
        "{notebooks} notebooks; {passing} pass something in the kernel; "
        "{disagreeing} of those lose marks in grading.".format_map(tally)
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
