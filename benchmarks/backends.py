"""Mark the catalogue on Landlock and on WebAssembly, and list every difference.

python -m benchmarks.backends [--every N] [LAB...]
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from kmeans_course.authoring import catalogue, generated_work
from kmeans_course.authoring.catalogue import KnownAnswer
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.course.settings import Grading
from kmeans_course.grading.marker import Job, Marker
from kmeans_course.grading.record import Result
from kmeans_course.submission.work import rebuild

SECONDS = 6  # for an exercise, as in the audit


def classes(master: Master, every: int) -> Iterator[list[KnownAnswer]]:
    """Several exercises' answers to a notebook, since each notebook costs a start of Deno."""
    columns = [catalogue.entries(master, e.name)[::every] for e in master.exercises if e.source]
    for row in range(max(map(len, columns), default=0)):
        yield [column[row] for column in columns if row < len(column)]


def compare(root: Path, master: Master, every: int = 1) -> Iterator[tuple[str, KnownAnswer, str]]:
    """For each answer: "same", "held" (WebAssembly leaves it to a person) or "different"."""
    with ExitStack() as stack:
        jobs = (Job(root, master, SECONDS, Grading().memory_mb, b) for b in ("landlock", "wasm"))
        markers = [stack.enter_context(Marker(job)) for job in jobs]
        for entries in classes(master, every):
            work = rebuild(master, generated_work.solved(master, entries))
            names = [entry.exercise for entry in entries]
            native, wasm = (marker.mark(work, names) for marker in markers)
            for entry in entries:
                own = [name for name in native if name.partition("-")[0] == entry.exercise]
                yield _judge(entry, {name: (native[name], wasm[name]) for name in own})


def _judge(
    entry: KnownAnswer, pairs: dict[str, tuple[Result, Result]]
) -> tuple[str, KnownAnswer, str]:
    for name, (native, wasm) in pairs.items():
        if native.passed != wasm.passed and not wasm.held:
            failed = wasm if native.passed else native
            where = "WebAssembly" if native.passed else "Landlock"
            words = f"{name} fails on {where}: {failed.diagnosis}\n{failed.detail}"
            return "different", entry, words
    held = (wasm.held for native, wasm in pairs.values() if wasm.held and not native.held)
    reason = next(held, "")
    return "held" if reason else "same", entry, reason


def main() -> int:
    course = Course.open(Path())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=course.labs)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth answer")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for lab in arguments.labs:
        for kind, entry, words in compare(course.root, course.master(lab).whole, arguments.every):
            counts[kind] += 1
            if kind != "same":
                print(f"{kind}: {entry.exercise}, {entry.name!r}: {words}", flush=True)
    print(", ".join(f"{counts[kind]} {kind}" for kind in ("same", "held", "different")))
    return bool(counts["different"])


if __name__ == "__main__":
    sys.exit(main())
