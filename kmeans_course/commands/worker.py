"""A marking process: takes a submission's folder, and returns its record and graded notebook."""

import multiprocessing
import multiprocessing.util
import os
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path

from kmeans_course.authoring import generated_work
from kmeans_course.grading.marker import Marker
from kmeans_course.grading.record import Record
from kmeans_course.pages.graded_notebook import graded_notebook
from kmeans_course.sandbox.launch import SandboxError
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_course.submission.work import rebuild
from kmeans_lib.errors import InputError

_markers: dict[bytes, Marker] = {}  # by their pickled job; a batch has only one


@dataclass(frozen=True)
class Graded:
    record: Record
    notebook: bytes = b""


def test_the_master(job: bytes) -> None:
    self_test(_marker(job))


def self_test(marker: Marker) -> None:
    """If the master's own answers lose marks here, so would everyone's."""
    master = marker.job.master
    solutions = generated_work.solutions(master)
    work = rebuild(master, generated_work.submission(master, solutions))
    for cell, result in marker.mark(work, only=solutions).items():
        if not result.passed:
            raise InputError(
                f"Nothing was graded, because the master's own answer fails {cell}: "
                f"{result.diagnosis}\n{result.detail}\n{result.held}".strip()
            )


def grade(job: bytes, student: str, folder: Path, basis: str) -> Graded:
    """Whatever goes wrong in a sound sandbox is this student's cause, and the batch goes on."""
    record = Record(student, fingerprint="")  # a failure has none, so it is always tried again
    try:
        marker, files = _marker(job), read_folder(folder)
        work = rebuild(marker.job.master, files)
        graded = Record.of(student, fingerprint(basis, files), work, marker.mark(work))
        return Graded(graded, graded_notebook(marker.job.master, work, graded))
    except SandboxError:
        raise
    except InputError as error:
        record.cause = str(error)
    except Exception as error:
        record.cause = f"the grader failed ({type(error).__name__}: {error})"
        _close_markers()
    return Graded(record)


def die_with_parent() -> None:
    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        try:
            _close_markers()
        finally:
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
    multiprocessing.util.Finalize(None, _close_markers, exitpriority=0)


def _marker(job: bytes) -> Marker:
    if job not in _markers:
        _markers[job] = Marker(pickle.loads(job))
    return _markers[job]


def _close_markers() -> None:
    while _markers:
        _markers.popitem()[1].close()
