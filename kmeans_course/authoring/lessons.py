"""Run a lesson from top to bottom in a real kernel, as a student's Run All would."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from kmeans_course.course.atomic import write_files
from kmeans_course.course.cells import Cell, is_answer, is_check
from kmeans_course.course.environment import ONE_THREAD
from kmeans_lib.checks.verdict import STOPPED, WAITING

CELL_SECONDS = 300


@dataclass(frozen=True)
class Run:
    cells: list[Cell]  # with their outputs
    problems: list[str]


def run_lesson(name: str, files: Mapping[str, bytes], solved: bool, retries: int = 2) -> Run:
    """Run the notebook called `name` among these files, in a folder that holds nothing else."""
    notebook = nbformat.reads(files[name].decode(), 4)
    # With no folders to search, the kernel is this very Python.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        manager,
        timeout=CELL_SECONDS,
        allow_errors=True,
        shutdown_kernel="immediate",
        store_widget_state=False,
    )
    state = "solved" if solved else "blank"
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_files(Path(folder), files)
        environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | ONE_THREAD
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True, **quiet)
        except (CellTimeoutError, DeadKernelError) as error:
            late = isinstance(error, CellTimeoutError)
            cause = f"ran for over {CELL_SECONDS} s" if late else "killed the kernel"
            began = [cell for cell in notebook.cells if cell.metadata.get("execution")]
            return Run([], [f"in the {state} lesson, {_named(began[-1])} {cause}"])
        except RuntimeError as error:  # Another program can take a port before the kernel does.
            if retries:
                return run_lesson(name, files, solved, retries - 1)
            return Run([], [f"the kernel for the {state} lesson did not start: {error}"])
    problems = [
        f"in the {state} lesson, {_named(cell)} {problem}"
        for cell in notebook.cells
        for problem in _problems(cell, solved)
    ]
    return Run(notebook.cells, problems)


def _problems(cell: Any, solved: bool) -> Iterator[str]:
    expected_to_fail = not solved and (is_check(cell) or is_answer(cell))
    if expected_to_fail or "raises-exception" in cell.metadata.get("tags", ()):
        return
    for output in cell.get("outputs", ()):
        text = output.get("text", "")
        if output.output_type == "error":
            advice = " Wrap it in `with waiting():`." * (output.ename == "NotImplementedError")
            yield f"raised {output.ename}: {shorten(output.evalue, 200)}{advice}"
        elif STOPPED in text:
            yield f"stopped with {text.partition(STOPPED)[2].splitlines()[0].strip()}"
        elif solved and WAITING in text:
            yield f"still waits for {text.partition(WAITING)[2].split('.')[0].strip()}"
        elif is_check(cell) and "✗" in text:
            yield "fails"


def _named(cell: Any) -> str:
    lines = [line.strip() for line in cell.source.splitlines() if line.strip()]
    first = next((line for line in lines if line != "with waiting():"), "")
    return f"the cell that begins `{first[:50]}`"
