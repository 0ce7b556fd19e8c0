"""`kmeans-course mark`: open the marking page, share it as files, or import what comes back."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from kmeans_course.course.folder import Course
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.ledger import records
from kmeans_course.gradebook.tasks import read_tasks
from kmeans_course.marking import cards, sharing
from kmeans_course.marking.entries import read_class
from kmeans_course.pages.formgrader import align
from kmeans_lib.errors import InputError


def mark(
    course: Course,
    lab: str,
    share: Sequence[str] = (),
    imports: Sequence[Path] = (),
    port: int | None = None,
    browser: bool = True,
) -> Summary:
    master = course.master(lab)
    with course.gradebook() as gradebook:
        if not next(records(gradebook, lab), None):
            raise InputError(f"There is nothing to mark yet. Run: kmeans-course grade {lab}")
    stale = align(course, lab)
    summary = Summary()
    if imports:
        summary = sharing.take_back(course, master, imports)
    if share:
        summary.lines += sharing.share(course, master, share).lines
    if not (imports or share):
        _serve(course, lab, port, browser)
    summary.lines.append(_what_is_left(course, lab))
    if stale:
        waiting = counted(len(stale), "submission")
        summary.lines.append(f"{waiting} must be graded first: kmeans-course grade {lab}")
    return summary


def _serve(course: Course, lab: str, port: int | None, browser: bool) -> None:
    """Until Ctrl-C. Jupyter's own settings, such as its password and address, apply."""
    from jupyter_server.serverapp import ServerApp

    from kmeans_course.marking.server import ADDRESS

    os.chdir(course.root)
    options = [
        f"--ServerApp.default_url={ADDRESS}/{quote(lab)}",
        "--ServerApp.jpserver_extensions=kmeans_course.marking=True",
        f"--ServerApp.open_browser={browser}",
        "--ServerApp.answer_yes=True",  # nothing is unsaved, so Ctrl-C needs no second thought
        "--ServerApp.log_level=WARN",
        "--LabApp.log_level=WARN",
        "--allow-root",
    ]
    server = ServerApp.instance()
    server.initialize(options + ([] if port is None else [f"--port={port}"]))
    print(f"The page is at {server.display_url.splitlines()[0]}\nCtrl-C stops it.", flush=True)
    server.start()


def _what_is_left(course: Course, lab: str) -> str:
    master = course.master(lab)
    with course.gradebook() as gradebook:
        tasks = read_tasks(gradebook, master)
        found = cards.overview(tasks.values(), read_class(course, gradebook, master))
    unmarked = sum(row["unmarked"] for row in found["progress"] if tasks[row["cell"]].is_by_hand)
    decisions = found["decisions"].total()
    if not (unmarked or decisions):
        return f"{lab}: everything is marked."
    to_mark, to_make = counted(unmarked, "answer"), counted(decisions, "decision")
    return f"{lab}: {to_mark} to mark, and {to_make} to make."
