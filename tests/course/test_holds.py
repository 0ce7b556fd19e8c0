"""A failure that may be the grader's waits for a person. An ordinary mistake does not."""

import copy
import json
import sys

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import own_job
from kmeans_course.course.folder import Course
from kmeans_course.course.template import TEMPLATE
from kmeans_course.grading import versions
from kmeans_course.grading.marker import Marker
from kmeans_course.submission.work import rebuild
from kmeans_lib.checks.receipt import MEDIA_TYPE
from tests.course.mini import as_files, cell, inserted, solved

WRONG = "def gap(a, b):\n    return 25"


def gap(first, above=""):
    return f"{above}\ndef gap(a, b):\n    {first}\n    return np.linalg.norm(np.subtract(a, b))"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (gap("np.Inf"), "uses numpy.Inf"),
        (gap("np.ones(2).ptp()"), "uses ndarray.ptp"),
        (gap("BIG", "BIG = np.infty"), "uses numpy.infty"),
        (gap("product", "from numpy import product"), "uses numpy.product"),
        (gap("import absent"), "No module named 'absent'"),
        (gap("absent.f()", "import absent"), "No module named 'absent'"),
        (gap("f()", "from absent import *"), "No module named 'absent'"),
        (gap("P", "P = int(input('Power? '))"), "typed input"),
        (gap("T[1]", "T = {}\nT.update(open('mine.txt'))"), "not handed in"),
        (gap("T[1]", "T = {}\nwhile True:\n    T[0] = 1"), "did not finish"),
        (gap("P", "%store -r P"), "cannot be run here"),
        (gap("pass").replace("gap", "gpa"), "another name"),
    ],
)
def test_the_marker_is_told_why_a_mark_waits(master, mark, answer, reason):
    marks, work, results = mark(solved(master, gap=answer))
    assert marks == 6
    assert reason in results["gap"].held
    assert work.flags == [results["gap"].held]


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python has both")
@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([gap('f"{"a"}"')], "newer Python"),
        ([gap("show()"), '%matplotlib inline\ndef show():\n    f"{"a"}"'], "newer Python"),
        ([WRONG, gap("pass").replace("gap", "gap[T]")], "newer Python"),
        ([gap("import math; math.sumprod(a, b)")], "math.sumprod"),
    ],
)
def test_a_newer_python(master, mark, cells, reason):
    notebook = inserted(solved(master, gap=cells[0]), "gap", *cells[1:])
    assert reason in mark(notebook)[2]["gap"].held


@pytest.mark.parametrize(
    "answer",
    [
        WRONG,
        gap("np.infinity"),
        gap("undefined"),
        gap("a b"),
        gap("from math import nothing"),
        gap("np.sum(a, axes=0)"),
        gap("while True: pass"),
        f"import absent\nnp.Inf\n{WRONG}",
        "def gap(a, b):\n    raise NotImplementedError()",
    ],
)
def test_an_ordinary_mistake_is_final(master, mark, answer):
    marks, work, _ = mark(inserted(solved(master, gap=answer), "end", 'print(f"{"a"}")'))
    assert (marks, work.flags) == (6, [])


def test_an_exercise_or_question_that_the_students_release_lacked(master, mark):
    notebook = solved(master)
    notebook.cells = [c for c in notebook.cells if c.id not in ("cost", "cost-values")]
    assert "earlier release" in mark(notebook)[2]["cost"].held
    notebook.cells = [c for c in notebook.cells if c.id not in ("prompt", "why")]
    assert "earlier release" in mark(notebook)[1].answers["why"]


def test_an_answer_in_a_script_that_is_never_run(master, mark):
    notebook = solved(master, gap=master.exercises[0].starter)
    _, work, results = mark({"mini.ipynb": notebook, "old.py": gap("pass").encode()})
    assert "old.py" in results["gap"].held
    assert any("gap" in each.questions and each.file == "old.py" for each in work.exhibits)


def test_a_backup_never_beats_the_notebook_but_a_better_copy_is_looked_at(master, mark):
    right, wrong = solved(master), solved(master, gap=WRONG)
    noted = inserted(copy.deepcopy(wrong), "end", nbformat.v4.new_markdown_cell("To do: mend it."))
    marks, _, results = mark({"mini.ipynb": right, "mini_backup_2027-03-01.ipynb": noted})
    assert (marks, results["gap"].held) == (9, "")
    marks, _, results = mark({"mini.ipynb": wrong, "mini-Copy1.ipynb": right})
    assert marks == 6
    assert "mini-Copy1.ipynb, scores higher" in results["gap"].held


# Only a real kernel has this variable, so the answer passes there and fails in grading.
AT_HOME = (
    "def home():\n    import os\n    return 'AT_HOME' in os.environ\n\n"
    "def gap(a, b):\n    # Straight.\n    return np.linalg.norm(np.subtract(a, b)) * home()"
)


def run_at_home(notebook, folder):
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import os\nos.environ['AT_HOME'] = '1'"))
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    del notebook.cells[0]
    return notebook


@pytest.fixture(scope="module")
def ran(master, tmp_path_factory):
    visible_only = "def cost(X, centres):\n    return 10"
    return run_at_home(solved(master, gap=AT_HOME, cost=visible_only), tmp_path_factory.mktemp("a"))


def test_a_receipt_holds_a_visible_failure_and_earns_nothing(ran, mark):
    marks, _, results = mark(ran)
    assert (marks, results["cost"].held) == (3, "")
    assert "passed this check in the student's kernel (Python 3." in results["gap"].held


@pytest.mark.parametrize(
    ("edit", "held"),
    [
        (lambda source: source.replace("Straight.", "A new comment."), True),
        (lambda source: source.partition("\n\n")[2], True),  # the helper was deleted
        (lambda source: source.replace("* home()", "* home() + 1"), False),
        (lambda source: source.replace("'AT_HOME' in", "'AWAY' in"), False),
    ],
)
def test_a_receipt_is_for_the_code_that_ran(ran, mark, edit, held):
    notebook = copy.deepcopy(ran)
    cell(notebook, "gap").source = edit(AT_HOME)
    assert bool(mark(notebook)[2]["gap"].held) == held


def test_a_receipt_is_for_the_case_that_ran(ran, mark):
    notebook = copy.deepcopy(ran)
    cell(notebook, "gap-values").source = 'with check("gap", "values") as c:\n    pass'
    assert not mark(notebook)[2]["gap"].held


def test_receipts_from_a_checks_py(tmp_path):
    master = Course.open(TEMPLATE).master("lab4_mtg").whole
    (tmp_path / "checks.py").write_bytes(master.public_files["checks.py"])
    answer = generated_work.solutions(master)["deck_distance"].replace("def deck_", "def real_")
    answer += (
        "\ndef deck_distance(*args):\n    os.environ['AT_HOME']\n    return real_distance(*args)"
    )
    sources = "import os\nimport numpy as np\nfrom kmeans_lib.checks import check", answer
    cells = map(nbformat.v4.new_code_cell, [*sources, 'check("deck_distance")'])
    notebook = run_at_home(nbformat.v4.new_notebook(cells=list(cells)), tmp_path)
    work = rebuild(master, {"lab4_mtg.ipynb": json.dumps(notebook).encode()})
    with Marker(own_job(TEMPLATE, master)) as marker:
        results = marker.mark(work, only=["deck_distance"]).values()
    assert results
    assert all("student's kernel" in result.held and not result.passed for result in results)


JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(["gap", "1:0", "9" * 50 + ":", "<b>"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(max_examples=25)
@given(st.fixed_dictionaries(dict.fromkeys(["passed", "code", "versions"], JUNK)))
def test_a_forged_receipt_earns_nothing(master, mark, receipt):
    notebook = solved(master, gap=WRONG)
    data = {MEDIA_TYPE: receipt | {"exercise": "gap"}}
    cell(notebook, "gap-values").outputs = [{"output_type": "display_data", "data": data}]
    marks, _, results = mark(as_files(notebook))
    assert marks == 6
    assert "<" not in results["gap"].held


@pytest.mark.parametrize(
    ("error", "message", "name"),
    [
        ("AttributeError", "'int' object has no attribute 'is_integer'", "int.is_integer"),
        ("AttributeError", "'numpy.ndarray' object has no attribute 'mT'", "ndarray.mT"),
        ("TypeError", "sort() got an unexpected keyword argument 'stable'", "sort(stable=)"),
        ("AttributeError", "'list' object has no attribute 'shape'", ""),
        ("ValueError", "module 'numpy' has no attribute 'Inf'", ""),
    ],
)
def test_names_that_depend_on_the_version(error, message, name):
    assert versions.missing_name(error, message) == name
