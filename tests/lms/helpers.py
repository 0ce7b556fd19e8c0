"""A lab small enough to grade at once, and downloads as Moodle and Canvas write them."""

import csv
import html
import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from kmeans_course.authoring import generated_work
from kmeans_course.commands.batch import grade
from kmeans_course.commands.markers import Markers
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.gradebook.lateness import read_lateness
from kmeans_course.gradebook.ledger import Ledger, records
from kmeans_course.gradebook.staleness import basis_of, changed, graded_file
from kmeans_course.gradebook.timestamps import read_timestamp
from kmeans_course.grading.record import Record
from kmeans_course.lms.collect import collect
from kmeans_course.lms.sample_download import HEADER
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_lib.errors import InputError

LAB, NEXT_LAB = "lab1_tiny", "lab2_tiny"
NOTEBOOK = f"{LAB}.ipynb"
ON_TIME = "Monday, 1 March 2027, 11:00 PM"
SENT = "Submitted for grading"
RIGHT = "def double(x):\n    return x + x"
SQUARES = "def double(x):\n    return x * x"
HIDDEN_INPUT, HIDDEN_VALUE, SCHEME = "86753", "173506", "STAFF-ONLY SCHEME"

SOLUTION = """def double(x):
    ### BEGIN SOLUTION
    return x * 2.0
    ### END SOLUTION"""
CHECK = """with check("double", "{concern}") as c:
    c.call({visible}).gives(2 * {visible}, mistakes={{"Is the number squared?": {visible} ** 2}})
    ### BEGIN HIDDEN TESTS
    c.call({hidden}).gives(2 * {hidden})
    ### END HIDDEN TESTS"""


def write_master(root, lab):
    """Six automatic marks and six by hand."""

    def graded(cell, name, points=None, solution=False):
        cell.metadata["nbgrader"] = {
            "grade_id": name,
            "grade": points is not None,
            "solution": solution,
            "locked": not solution,
            "task": False,
            "schema_version": 3,
        } | ({} if points is None else {"points": points})
        return cell

    small = CHECK.format(concern="a small number", visible=2, hidden=0)
    large = CHECK.format(concern="a large number", visible=30, hidden=HIDDEN_INPUT)
    cells = [
        new_markdown_cell("# A tiny lab"),
        new_code_cell("from kmeans_lib.checks import check"),
        graded(new_code_cell(SOLUTION), "double", solution=True),
        graded(new_code_cell(small), "double-small", 2),
        graded(new_code_cell(large), "double-large", 4),
        new_markdown_cell("### Question 1: evenness\n\nWhy is $2x$ even?"),
        graded(new_markdown_cell(SCHEME), "why_even", 6, solution=True),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    (root / "source" / lab).mkdir(parents=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel, "kmeans": {}})
    nbformat.write(notebook, root / "source" / lab / f"{lab}.ipynb")


def work(course, code=RIGHT, written=""):
    answers = {"double": code} | ({"why_even": written} if written else {})
    return generated_work.submission(course.master(LAB), answers)[NOTEBOOK]


def configured(course, **settings):
    with (course.root / CONFIG_FILE).open("a", encoding="utf-8") as file:
        file.writelines(f"c.LatePolicy.{name} = {value!r}\n" for name, value in settings.items())
    return Course.open(course.root)


def moodle(name, number, file=NOTEBOOK):
    return f"{name}_{number}_assignsubmission_file/{file}"


def row(number, name, email="", time=ON_TIME, comment="", grade="", maximum="100.00", status=SENT):
    who = [f"Participant {number}", name, email]
    return [*who, status, grade, maximum, "Yes", time, "-", comment]


def table(path, rows, header=HEADER, encoding="utf-8-sig", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def gather(course, files, rows=None, lab=LAB, header=HEADER, fresh=None):
    """Collect a zip of these files, with a worksheet of these rows."""
    archive = course.root.parent / "download.zip"
    with zipfile.ZipFile(archive, "w") as download:
        for name, content in files.items():
            download.writestr(name, content)
    sheet = rows and table(course.root.parent / "worksheet.csv", rows, header)
    return collect(course, lab, archive, sheet, fresh)


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def exported(course, name="grades.csv", key="student", lab=LAB):
    text = (course.root / "export" / lab / name).read_bytes().decode("utf-8-sig")
    return {line[key]: line for line in csv.DictReader(io.StringIO(text, newline=""))}


_GRADED = {}  # a record and its graded notebook, by fingerprint


def run_grader(course, lab=LAB):
    """As `grade`, but work that was graded before is copied: a grader takes seconds to start."""
    master = course.master(lab)
    basis, folders = basis_of(course, master), partial(course.submitted, lab)
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, master)
        for student in changed(course, master, gradebook, course.students(lab)):
            with suppress(InputError, KeyError):
                record, notebook = _GRADED[fingerprint(basis, read_folder(folders(student)))]
                graded_file(course, lab, student).parent.mkdir(parents=True, exist_ok=True)
                graded_file(course, lab, student).write_bytes(notebook)
                record = replace(Record.from_json(record), student=student)
                ledger.store(record, read_timestamp(folders(student)))
    grade(course, lab, markers=Markers(1))
    with course.gradebook() as gradebook:
        for record in (each for each in records(gradebook, lab) if not each.cause):
            notebook = graded_file(course, lab, record.student).read_bytes()
            _GRADED.setdefault(record.fingerprint, (record.to_json(), notebook))


def lateness(course, lab=LAB):
    with course.gradebook() as gradebook:
        return read_lateness(course, gradebook, lab)


def handed_in(course, lab=LAB):
    """Each student's notebook."""
    return {s: (course.submitted(lab, s) / NOTEBOOK).read_bytes() for s in course.students(lab)}


def mark_by_hand(course, student, score, comment=None, cell="why_even"):
    """As Formgrader does."""
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, LAB, LAB, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, LAB, LAB, student).manual_comment = comment
        gradebook.db.commit()


def said(outcome):
    return "\n".join(outcome.lines)


def words(page):
    body = page.partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())
