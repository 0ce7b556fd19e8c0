"""Labs and classes to mark, for the tests and the benchmark."""

import json
import random
import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from kmeans_course.authoring import generated_work
from kmeans_course.course.folder import CONFIG_FILE, Course
from kmeans_course.course.template import TEMPLATE
from kmeans_course.gradebook.ledger import Ledger
from kmeans_course.gradebook.staleness import basis_of, graded_file
from kmeans_course.grading.record import Record, Result
from kmeans_course.pages.graded_notebook import graded_notebook
from kmeans_course.submission.folder import fingerprint, read_folder
from kmeans_course.submission.work import rebuild
from tests.conftest import ROOT
from tests.course.mini import graded_cell

LAB = "quiz"
REAL_ANSWERS = ROOT.parent / "shared" / "data" / "exam-answers.json"
FALLS, WHY, SETTLES = "Says that the cost never rises.", "Explains each half-step.", "Concludes."
MUDDLE = "Confuses the cost with the number of steps."
RUBRIC = f"""**Model answer.** Each half-step minimises $\\sum_i d_i^2$.

**Rubric**

- [1] {FALLS}
- [2] {WHY}
  - STAFF ONLY: not if it is only asserted.
- [1] {SETTLES}
- [-1] {MUDDLE}"""
SOLUTION = """def double(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### BEGIN MARK SCHEME
    # **Rubric**
    # - [1] Is one line.
    ### END MARK SCHEME
    ### END SOLUTION"""
CHECK = 'with check("double", "a small number") as c:\n    c.call(2).gives(4)'
WORDS = "the a mean cost point cluster falls nearest start step $\\sum_i~d_i^2$ because"
CODE = "def double(x):\n    return x + x"


def make_course(root, cells):
    (root / "source" / LAB).mkdir(parents=True)
    shutil.copy(TEMPLATE / CONFIG_FILE, root)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [new_markdown_cell("# A quiz"), *cells]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel, "kmeans": {}})
    nbformat.write(notebook, root / "source" / LAB / f"{LAB}.ipynb")
    return Course.open(root)


def question(name, prompt, scheme, points):
    answer = graded_cell(new_markdown_cell, name, scheme, points, solution=True)
    return [new_markdown_cell(prompt), answer]


def quiz():
    """A check worth 3, code worth 1 by hand, a rubric worth 4 and a prose scheme worth 5."""
    return [
        new_code_cell("from kmeans_lib.checks import check"),
        new_markdown_cell("Write a function that doubles a number."),
        graded_cell(new_code_cell, "double", SOLUTION, 1, solution=True),
        graded_cell(new_code_cell, "double-small", CHECK, 3),
        new_code_cell("print('a table')", id="table"),
        *question("why", "### Why it falls\n\nWhy does the cost never rise?", RUBRIC, 4),
        *question("which", "### Which K\n\nWhich $K$ would you choose?", "- 5 marks: any K.", 5),
    ]


def edit_cell(course, name, old="", new="", points=None):
    """With neither a change of text nor points, delete the cell. Returns the master as it was."""
    path = course.source(LAB) / f"{LAB}.ipynb"
    before, notebook = path.read_bytes(), nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if cell.id == name)
    assert old in cell.source
    if points is not None:
        cell.metadata.nbgrader.points = points
    elif old:
        cell.source = cell.source.replace(old, new)
    else:
        notebook.cells.remove(cell)
    nbformat.write(notebook, path)
    return before


def hand_in(course, student, files):
    folder = course.submitted(LAB, student)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def enter_class(course, answers, result=None, files=None):
    """Hand in and store each student's answers as `grade` does, but with this result for every
    check, so that no sandbox has to start."""
    master = course.master(LAB)
    whole, basis = master.whole, basis_of(course, master)
    concerns = [concern.id for exercise in whole.exercises for concern in exercise.concerns]
    results = dict.fromkeys(concerns, result or Result(True, "a small number"))
    with course.gradebook() as gradebook:
        ledger = Ledger(gradebook, master)
        for student, own in answers.items():
            hand_in(course, student, generated_work.submission(whole, own) | (files or {}))
            handed_in = read_folder(course.submitted(LAB, student))
            work = rebuild(whole, handed_in)
            record = Record.of(student, fingerprint(basis, handed_in), work, results)
            path = graded_file(course, LAB, student)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(graded_notebook(whole, work, record))
            ledger.store(record, None)


def exam():
    """17 questions with 39 answers each, marked 0 to 2: the real ones where they are at hand."""
    if REAL_ANSWERS.is_file():
        return json.loads(REAL_ANSWERS.read_bytes())
    rng = random.Random(0)

    def answer(number):
        mark = rng.choices([0, 1, 2], [13, 35, 52])[0]
        blank = mark == 0 and rng.random() < 0.45
        return {"student": f"s{number:02}", "text": "" if blank else prose(rng), "mark": mark}

    return [
        {"question": f"**Question {n}**", "out_of": 2, "answers": list(map(answer, range(1, 40)))}
        for n in range(1, 18)
    ]


def prose(rng):
    return " ".join(rng.choices(WORDS.split(), k=rng.randint(15, 110)))


def exam_course(root, questions, scheme):
    """The exam as a lab, and each student's answers by question id."""
    cells, answers = [], {}
    for n, asked in enumerate(questions, 1):
        cells += question(f"q{n}", asked["question"], scheme(n), asked["out_of"])
        for each in asked["answers"]:
            answers.setdefault(each["student"], {})[f"q{n}"] = each["text"]
    return make_course(root, cells), answers
