"""An answer gets the marks that the student's kernel would, and scratch work costs it nothing."""

import copy

import pytest
from nbformat.v4 import new_code_cell

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import own_job
from kmeans_course.grading import rerun
from kmeans_course.grading.marker import Marker
from kmeans_course.sandbox.standin import StandIn
from kmeans_course.submission.work import rebuild
from tests.course.mini import as_files, cell, edit_master, inserted, make_course, solved, stripped

SCRATCH = [
    "np = 5\nsum = 0\nX = None\nzip = []",
    "import math as np\ndef sum(x):\n    return 0",
    "np.sqrt = None",
    "gap = gap([0], [1])",
    "from math import pi as cost",
    "del np",
    "while True:\n    pass",
    "import os\nos._exit(1)",
    "x = bytearray(10**11)",
    "!pip install nothing\n%matplotlib inline",
    "%%bash\nrm -rf .",
    "def broken(:",
    "assert gap([0], [1]]) == 1",
    "raise SystemExit",
    "import not_installed",
    "input()",
    "if False:\n    def gap(a, b):\n        return 0",
]


@pytest.mark.parametrize("scratch", SCRATCH)
@pytest.mark.parametrize("after", ["setup", "gap", "end"])
def test_scratch_cells_cost_nothing(master, mark, scratch, after):
    assert mark(inserted(solved(master), after, scratch))[0] == 9


@pytest.mark.parametrize("scratch", [s for s in SCRATCH if not s.startswith("%%")])
def test_scratch_lines_in_an_answer_cell_cost_nothing(master, mark, scratch):
    answer = f"{master.exercises[0].solution}\n{scratch}"
    assert mark(solved(master, gap=answer))[0] == 9


HELPED = "def gap(a, b):\n    return root(np.sum(np.subtract(a, b) ** POWER['L2']))"
ROOT = "def root(x):\n    return math.sqrt(x)"


@pytest.mark.parametrize(
    "helpers",
    [
        [f"import math\nPOWER = {{'L2': 2}}\n{ROOT}"],
        [ROOT, "POWER = {}", "POWER['L2'] = 2", "import math"],
        ["from math import *\nroot = sqrt\nPOWER = {}\nfor m in ['L2']:\n    POWER[m] = 2"],
        [
            "try:\n    from missing import root\nexcept ImportError:\n    root = np.sqrt",
            "POWER = dict(L2=2)",
        ],
        ["%%time\nfrom numpy import sqrt as root\nPOWER = dict(L2=1)", "POWER.update(L2=2)"],
        ["from mine import POWER, root"],
        ["%run mine.py"],
        ["%%writefile made.py\nfrom mine import *", "from made import POWER, root"],
        ["root = np.sqrt\nPOWER = {}\ndef enter(k, v):\n    POWER[k] = v", "enter('L2', 2)"],
        ["root = np.sqrt\ndef set_up():\n    global POWER\n    POWER = {'L2': 2}", "set_up()"],
    ],
)
@pytest.mark.parametrize("after", ["setup", "end"])
def test_helpers_come_along(master, mark, helpers, after):
    notebook = inserted(solved(master, gap=HELPED), after, *helpers)
    module = b"from math import sqrt as root\nPOWER = {'L2': 2}"
    assert mark({"mini.ipynb": notebook, "mine.py": module})[0] == 9


def test_a_constant_may_be_read_where_it_was_written_or_as_run_all_leaves_it(master, mark):
    answer = "def gap(a, b):\n    return np.linalg.norm(np.subtract(a, b), ORDER)"
    for above, below in ((2, 1), (1, 2)):
        notebook = inserted(solved(master, gap=answer), "setup", f"ORDER = {above}")
        assert mark(inserted(notebook, "end", f"ORDER = {below}"))[0] == 9


@pytest.mark.parametrize(
    "answer",
    [
        "gap = lambda a, b: np.linalg.norm(np.subtract(a, b))",
        "from math import dist as gap",
        "import math\ndef mine(a, b):\n    return math.dist(a, b)\ngap = mine",
        "def square(f):\n    return lambda a, b: f(a, b) ** 0.5\n@square\ndef gap(a, b):\n"
        "    return np.sum(np.subtract(a, b) ** 2)",
        "def gap(a: Missing, b):\n    !ls\n    display(a)\n"
        "    return np.hypot.reduce(np.subtract(a, b))",
    ],
)
def test_other_ways_to_define_an_answer(master, mark, answer):
    notebook = solved(master, gap=answer)
    assert mark(copy.deepcopy(notebook))[0] == mark(stripped(notebook))[0] == 9


def test_a_stray_module_shadows_nothing(master, mark):
    answer = "import statistics\n" + master.exercises[0].solution.replace(
        "sum(", "statistics.fsum("
    )
    stray = dict.fromkeys(["numpy.py", "statistics.py", "kmeans_lib.py"], b"raise SystemExit")
    assert mark({"mini.ipynb": solved(master, gap=answer)} | stray)[0] == 9


def test_a_helper_may_shadow_a_provided_name_that_scratch_work_binds_again(master, mark):
    notebook = solved(master, gap="def gap(a, b):\n    return check(np.subtract(a, b))")
    inserted(notebook, "setup", "def check(v):\n    return np.linalg.norm(v)")
    assert mark(inserted(notebook, "end", "check = 3"))[0] == 9


def with_power(*cells):
    """An answer that is right only if these cells have left POWER as {"L2": 2}."""
    return "def gap(a, b):\n    return np.linalg.norm(np.subtract(a, b), POWER['L2'])", *cells


ADD = "POWER = {}\ndef add(table, key, value):\n    table[key] = value"
RIGHT = "def gap(a, b):\n    return np.linalg.norm(np.subtract(a, b))"
WRONG = "def gap(a, b):\n    return 25"
MODULE = f"import numpy as np\n{RIGHT}".encode()
HELPER = {"cells": [{"cell_type": "code", "source": RIGHT}]}


def written_as(master, *cells):
    """The first cell is the answer's own, and the others follow it."""
    return inserted(solved(master, gap=cells[0]), "gap", *cells[1:])


@pytest.mark.parametrize(
    "cells",
    [
        with_power(ADD, "add(POWER, 'L2', 2)"),
        with_power(ADD, "add(POWER, 'L2', 2)\n1 / 0\nPOWER.clear()"),
        with_power(ADD, "import only_at_home\nadd(POWER, 'L2', 2)"),
        with_power(ADD, "while True:\n    pass\nadd(POWER, 'L2', 2)"),
        with_power(ADD, "import os\nos._exit(0)", "add(POWER, 'L2', 2)"),
        with_power(ADD, "add(POWER, 'L2', 2)\nprint(]"),
        with_power(
            "POWER = {}", "%env ORDER=2", "import os\nPOWER['L2'] = int(os.getenv('ORDER'))"
        ),
        (
            "np.seterr(all='raise')",
            "def gap(a, b):\n    try:\n        np.float64(1) / 0\n    except FloatingPointError:\n"
            "        return np.linalg.norm(np.subtract(a, b))",
        ),
        (WRONG, "from mine import gap"),
        (WRONG, "from mine import *"),
        (WRONG, "%run ./mine.py"),
        ("", "%run helper.ipynb"),
        (WRONG, "import functools, math\ngap = functools.partial(math.dist)"),
        (RIGHT, "slow = gap", "def gap(a, b):\n    return slow(a, b)"),
        (RIGHT, f"raise RuntimeError('an old draft')\n{WRONG}"),
        (RIGHT, f"%%script false\n{WRONG}"),
    ],
)
def test_what_the_kernel_would_pass_gets_its_marks(master, mark, cells):
    files = {"mini.ipynb": written_as(master, *cells), "mine.py": MODULE, "helper.ipynb": HELPER}
    marks, work, _ = mark(files)
    assert (marks, str(work.path), "gap" in work.answers) == (9, "mini.ipynb", True)


def test_a_disabled_answer_cell_hides_nothing(master, mark):
    notebook = inserted(solved(master, gap=WRONG), "setup", RIGHT)
    cell(notebook, "gap").cell_type = "raw"
    assert mark(notebook)[0] == 9


def test_cells_count_in_the_order_in_which_they_were_run(master, mark):
    notebook = written_as(master, *with_power("POWER['L2'] = 2", "POWER = {}"))
    assert mark(notebook)[0] == 6
    for each, turn in zip(notebook.cells[2:5], (1, 3, 2), strict=True):
        each.execution_count = turn
    assert mark(notebook)[0] == 9


@pytest.mark.parametrize(
    "cells",
    [
        (RIGHT, WRONG),
        (RIGHT, "def other(a, b):\n    return 25\ngap = other"),
        with_power(ADD, "add(POWER, 'L2', 1)"),
        (WRONG, "while True:\n    pass", "import absent", "input()", "gap([0], [1])"),
    ],
)
def test_a_wrong_answer_stays_wrong_and_costs_once(master, mark, cells):
    marks, _, results = mark(written_as(master, *cells))
    assert (marks, results["gap"].held) == (6, "")
    assert "Error" not in results["gap"].diagnosis


def test_a_slip_in_a_module_costs_once(master, mark):
    answers = generated_work.solutions(master) | {"gap": WRONG}
    module = "\n".join(["import numpy as np", *answers.values()]).encode()
    notebook = solved(master, gap="from mine import *", closest="", cost="")
    assert mark({"mini.ipynb": notebook, "mine.py": module})[0] == 6


def test_a_guest_holds_no_solution_but_those_of_earlier_exercises(master, mark):
    answer = (
        "def closest(p, centres):\n    found = gap.__globals__\n"
        "    return found.get('closest', found.get('cost'))(p, centres)"
    )
    marks, _, results = mark(solved(master, gap=WRONG, closest=answer))
    assert marks == 3
    assert "NoneType" in results["closest"].detail


def test_a_diagnosis_comes_from_the_students_own_right_functions(master, mark):
    gap = "def gap(a, b, power=1):\n    return np.linalg.norm(np.subtract(a, b)) ** power"
    closest = "def closest(p, centres):\n    return gap(p, centres[0], 2)"
    results = mark(solved(master, gap=gap, closest=closest))[2]
    assert results["closest"].mistake == "Is the root missing?"


def test_an_error_inside_a_solution_does_not_quote_it(master, mark):
    answer = "def closest(p, centres):\n    return gap(None, None)"
    result = mark(solved(master, gap=WRONG, closest=answer))[2]["closest"]
    assert "return gap(None, None)" in result.diagnosis
    assert "zip" not in result.diagnosis + result.detail


@pytest.fixture
def programs(monkeypatch):
    """Each program that is loaded into a guest."""
    found = []

    def spy(sandbox, program):
        found.append(program)
        return StandIn(sandbox, program)

    monkeypatch.setattr(rerun, "StandIn", spy)
    return found


def test_a_notebook_is_run_again_only_if_that_could_differ(master, mark, programs):
    assert mark(inserted(solved(master), "setup", "while True:\n    pass"))[0] == 9
    assert mark(inserted(solved(master, gap=WRONG), "end", "import math\nK = 3"))[0] == 6
    assert [program.name for program in programs] == ["gap", "closest", "cost"] * 2


def test_a_hung_cell_is_waited_for_once(master, mark, programs):
    wrong = {name: f"def {name}(a, b):\n    return -1" for name in ("gap", "closest", "cost")}
    assert mark(inserted(solved(master, **wrong), "setup", "while True:\n    pass"))[0] == 0
    hangs = [step for program in programs for step in program.steps if "while" in step.source]
    assert [bool(step.seconds) for step in hangs] == [True, False, False]


def test_an_absent_answer_does_not_pass_by_raising(tmp_path):
    course = make_course(tmp_path)
    case = 'with check("gap", "values") as c:\n    c.call([1], None).raises("an error")'
    edit_master(course, lambda notebook: cell(notebook, "gap-values").update(source=case))
    master = course.master("mini")
    notebook = inserted(inserted(solved(master, gap="1 / 0"), "end", WRONG), "gap", "gap = 3")
    with Marker(own_job(course.root, master)) as marker:
        assert not marker.mark(rebuild(master, as_files(notebook)))["gap-values"].passed


def test_the_lesson_is_run_for_an_answer_that_needs_it(tmp_path):
    course = make_course(tmp_path)
    lesson = new_code_cell("orders = list()\norders.append(2)", id="orders")
    edit_master(course, lambda notebook: notebook.cells.insert(2, lesson))
    master = course.master("mini")
    notebook = written_as(master, *with_power("POWER = {}", "POWER['L2'] = orders[0]"))
    with Marker(own_job(course.root, master)) as marker:
        assert marker.mark(rebuild(master, as_files(notebook)))["gap-values"].passed


def test_a_crash_inside_a_helper_also_shows_the_line_that_called_it(master, mark):
    answer = "def root(x):\n    return x ** 0.5\n\ndef gap(a, b):\n    return root(a)"
    diagnosis = mark(solved(master, gap=answer))[2]["gap"].diagnosis
    assert "    return x ** 0.5\nYour code got there from:\n    return root(a)" in diagnosis


@pytest.mark.parametrize(
    ("result", "passed"),
    [("-1", {"closest", "cost"}), ("np.linalg.norm(np.subtract(a, b))", {"gap", "cost"})],
)
def test_what_an_answer_leaves_behind_stays_as_in_a_kernel_unless_it_failed(
    master, mark, result, passed
):
    spoils = f"def gap(a, b):\n    np.argmin = np.argmax\n    return {result}"
    results = mark(solved(master, gap=spoils))[2]
    assert {name for name in results if results[name].passed} == passed
    assert mark(solved(master))[0] == 9
