"""Time every step around grading, on notebooks that hold saved figures, with its peak memory.

python -m benchmarks.term [--students 30 300] [--lab lab2_metrics] [--grade] [--keep DIR]

Each step is the real command in a process of its own. Without --grade, only the
first twenty students are graded; the others hand in the same work with answers of their own
wording, and their results are copied.
"""

import argparse
import base64
import json
import os
import random
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

from kmeans_course.authoring.generated_work import Files, sample_class
from kmeans_course.authoring.init import init
from kmeans_course.commands.batch import grade
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.course.master import Master
from kmeans_course.gradebook.ledger import Ledger, records
from kmeans_course.gradebook.staleness import basis_of, graded_file
from kmeans_course.gradebook.timestamps import read_timestamp
from kmeans_course.lms.sample_download import CYCLE, write_moodle_download
from kmeans_course.marking import sharing
from kmeans_course.submission.folder import fingerprint, read_folder

DUE = datetime(2027, 3, 1, 23, 59)
COMMAND = Path(sysconfig.get_path("scripts"), "kmeans-course")
FIGURES, FIGURE_BYTES = 10, 30_000  # in each notebook


def run(course: Course, *arguments: str | Path) -> str:
    began, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
    with TemporaryFile() as output:
        command = [COMMAND, *arguments]
        process = psutil.Popen(command, cwd=course.root, stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        output.seek(0)
        # The download holds damaged uploads on purpose, so the exit code may be 1.
        said = output.read().decode()
        if any(fault in said for fault in ("Traceback", "kmeans-course:", "needs grading")):
            raise SystemExit(said)
    seconds, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
    return f"{seconds:.1f} s ({used:.1f}), {peak / 2**20:.0f} MB"


def with_figures(master: Master, students: int) -> Iterator[Files]:
    """Random bytes stand for the pictures: a PNG does not compress either."""
    samples, rng, name = list(sample_class(master, CYCLE)), random.Random(0), f"{master.name}.ipynb"
    for number in range(students):
        files = samples[number % CYCLE]
        notebook = json.loads(files[name])
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        for cell in code[-FIGURES:]:
            picture = {"image/png": base64.b64encode(rng.randbytes(FIGURE_BYTES)).decode()}
            cell["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": picture}]
        yield files | {name: json.dumps(notebook).encode()}


def grade_by_copying(course: Course, lab: str) -> None:
    students = sorted(course.students(lab), key=lambda student: (len(student), student))
    grade(course, lab, students[:CYCLE])
    master, rng = course.master(lab), random.Random(0)
    basis, words = basis_of(course, master), " ".join(q.prompt for q in master.questions).split()
    questions = {question.id for question in master.questions}
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, master)
        graded = {record.student: record for record in records(gradebook, lab)}
        for number, student in enumerate(students[CYCLE:]):
            record, folder = graded[students[number % CYCLE]], course.submitted(lab, student)
            answers = {
                name: " ".join(rng.choices(words, k=60))
                if name in questions
                else f"{text}  # {number}"
                for name, text in record.answers.items()
            }
            digest = "" if record.cause else fingerprint(basis, read_folder(folder))
            own = replace(record, student=student, fingerprint=digest, answers=answers)
            own.evidence = {name: f"{number} {text}" for name, text in record.evidence.items()}
            ledger.store(own, read_timestamp(folder))
            if not record.cause:
                graded_file(course, lab, student).parent.mkdir(parents=True)
                shutil.copy(
                    graded_file(course, lab, record.student), course.autograded(lab, student)
                )


def returned_marks(page: Path, lab: str) -> Path:
    """What a marker sends back who gives 1 to every answer on their page."""
    text = page.read_text("utf-8")
    cards = json.JSONDecoder().raw_decode(text, text.index('{"lab": '))[0]["shared"]["cards"]
    entries = [
        {"cell": card["cell"], "students": card["students"], "base": card["revision"]}
        | {"mark": card["mark"] | {"number": 1, "done": True, "basis": card["basis"]}}
        | {"page": page.stem, "at": 1, "settles": False}
        for card in cards
    ]
    marks = json.dumps({"format": sharing.FORMAT, "lab": lab, "entries": entries})
    page.with_suffix(".json").write_text(marks, "utf-8")
    return page.with_suffix(".json")


def measure(folder: Path, lab: str, students: int, grade_all: bool) -> Iterator[tuple[str, str]]:
    course = init(folder / "course")
    with (course.root / CONFIG_FILE).open("a", encoding="utf-8") as config:
        config.write(f"c.LatePolicy.due = {{{lab!r}: '{DUE}'}}\nc.Term.weights = {{{lab!r}: 1}}\n")
    course.gradebook().close()  # as `build` would have made it
    work = with_figures(course.master(lab), students)
    archive, worksheet = write_moodle_download(folder, lab, work, DUE)
    yield "collect", run(course, "collect", lab, archive, "--worksheet", worksheet)
    if grade_all:
        yield "grade", run(course, "grade", lab)
    else:
        grade_by_copying(course, lab)
    first = course.students(lab)[0]
    (course.submitted(lab, first) / "new.txt").touch()
    yield "grade, one changed", run(course, "grade", lab)
    yield "grade --student", run(course, "grade", lab, "--force", "--student", first)
    yield "collect again", run(course, "collect", lab, archive, "--worksheet", worksheet)
    run(course, "grade", lab)
    yield "mark --share", run(course, "mark", lab, "--share", "TA1", "TA2", "TA3")
    returned = [returned_marks(page, lab) for page in course.root.glob("marking/*.html")]
    yield "mark --import", run(course, "mark", lab, "--import", *returned)
    for step in ("feedback", "report", "export"):
        yield step, run(course, step, lab)
    yield "export, the term", run(course, "export")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--lab", default="lab2_metrics")
    parser.add_argument("--grade", action="store_true", help="grade everyone, and copy nothing")
    parser.add_argument("--keep", type=Path, help="leave the courses in this folder")
    arguments = parser.parse_args()
    print("Time on the clock (processor time), and peak memory of all its processes.")
    for students in arguments.students:
        print(f"\n| Command | {students:,} students |\n|---|--:|")
        with TemporaryDirectory() as scratch:
            folder = arguments.keep / str(students) if arguments.keep else Path(scratch)
            for step, cost in measure(folder.resolve(), arguments.lab, students, arguments.grade):
                print(f"| {step} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
