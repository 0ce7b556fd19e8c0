"""A marking process: takes a submission's folder, and returns its record and graded notebook."""

import gc
import multiprocessing
import multiprocessing.util
import os
import signal
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kmeans_course.authoring import generated_work
from kmeans_course.course.master import Master
from kmeans_course.grading.marker import Job, Marker
from kmeans_course.grading.record import Record
from kmeans_course.pages.graded_notebook import graded_notebook
from kmeans_course.sandbox.launch import SandboxError
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_course.submission.work import rebuild
from kmeans_lib.errors import InputError

_job: Job


@dataclass(frozen=True)
class Graded:
    record: Record
    notebook: bytes = b""


def start(job: Job) -> None:
    global _job
    _job = job
    gc.freeze()  # the collector need never look at what is loaded
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader decides when to stop
    threading.Thread(target=_die_with_parent, daemon=True).start()


def test_the_master() -> None:
    self_test(_marker(), _job.master)


def self_test(marker: Marker, master: Master) -> None:
    """If the master's own answers lose marks here, so would everyone's."""
    solutions = generated_work.solutions(master)
    work = rebuild(master, generated_work.submission(master, solutions))
    for cell, result in marker.mark(work, only=solutions).results.items():
        if not result.passed:
            raise InputError(
                f"Nothing was graded, because the master's own answer fails {cell}: "
                f"{result.diagnosis}\n{result.detail}\n{result.held}".strip()
            )


def grade(student: str, folder: Path, basis: str) -> Graded:
    """Whatever goes wrong in a sound sandbox is this student's cause, and the batch goes on."""
    record = Record(student, fingerprint="")  # a failure has none, so it is always tried again
    try:
        files = read_folder(folder)
        work = rebuild(_job.master, files)
        marks = _marker().mark(work)
        graded = Record.of(student, fingerprint(basis, files), work, marks.results)
        return Graded(graded, graded_notebook(_job.master, work, graded))
    except SandboxError:
        raise
    except InputError as error:
        record.cause = str(error)
    except Exception as error:
        record.cause = f"the grader failed ({type(error).__name__}: {error})"
        _close_marker()
    return Graded(record)


@cache
def _marker() -> Marker:
    marker = Marker(_job)
    multiprocessing.util.Finalize(marker, marker.close, exitpriority=0)
    return marker


def _close_marker() -> None:
    if _marker.cache_info().currsize:
        _marker().close()
        _marker.cache_clear()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    try:
        _close_marker()
    finally:
        os._exit(1)
