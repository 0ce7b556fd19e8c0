"""Student code is contained, confined and seeded, and cannot talk its way to marks."""

import os
import textwrap

import pytest

from kmeans_course.authoring.audit import own_job
from kmeans_course.grading.marker import Job, Marker
from kmeans_course.submission.work import rebuild
from tests.course.mini import LAB, as_files, solved


def gap_after(master, code):
    """A right answer that first runs some code."""
    body = textwrap.indent(f"import math, os, sys\n{code}\nreturn math.dist(a, b)", "    ")
    return solved(master, gap=f"def gap(a, b):\n{body}")


@pytest.mark.parametrize(
    "noise",
    [
        "np.float64(1) / 0",
        "import warnings; warnings.warn('careful')",
        "from tqdm import tqdm\nfor _ in tqdm(range(3)): pass",
        "for _ in range(2000): print('x' * 10_000); os.write(2, b'x' * 10_000)",
        "import threading; t = threading.Thread(target=print); t.start(); t.join()",
        "open('notes.txt', 'w').write('mine'); os.mkdir(f'd{len(os.listdir())}', 0)",
        "from kmeans_lib import data; data.points('rectangle')",
    ],
)
def test_harmless_noise_costs_nothing(master, mark, noise):
    assert mark(gap_after(master, noise))[0] == 9


@pytest.mark.parametrize(
    ("trouble", "told"),
    [
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "time"),
        ("import time; time.sleep(1000)", "time"),
        ("while True: print('x' * 1000)", "time"),
        ("os._exit(0)", "ended its own process"),
        ("import ctypes; ctypes.string_at(0)", "ended its own process"),
        ("sys.exit()", "SystemExit"),
        ("input()", "EOFError"),
        ("return gap(a, b)", "RecursionError"),
        ("return [0.123456789] * 10**6", "more data"),
        ("x = []; x.append(x); return x", "RecursionError"),
        ("np.ones(10**9)", "MemoryError"),
        ("open('big', 'wb').write(bytes(10**8))", "OSError"),
    ],
)
def test_trouble_costs_only_its_own_exercise(master, mark, trouble, told):
    marks, _, results = mark(gap_after(master, trouble))
    assert marks == 6
    assert told in results["gap"].diagnosis


def test_one_slip_is_paid_for_once(master, mark):
    marks, _, results = mark(solved(master, gap="def gap(a, b):\n    return 25"))
    assert marks == 6
    assert results["gap"].mistake == "Is the root missing?"
    assert mark(solved(master, gap=master.exercises[0].starter))[0] == 6


def test_an_answer_may_rely_on_extras_in_its_own_earlier_function(master, mark):
    gap = "def gap(a, b, power=1):\n    return -np.linalg.norm(np.subtract(a, b)) ** power"
    closest = "def closest(p, centres):\n    return np.argmax([gap(p, c, 2) for c in centres])"
    assert mark(solved(master, gap=gap, closest=closest))[2]["closest"].passed


def test_answers_that_call_each_other_are_not_rescued(master, mark):
    gap = "def gap(a, b):\n    return cost([a], [b]) ** 0.5"
    assert not mark(solved(master, gap=gap))[2]["gap"].passed


def test_redefining_the_comparison_earns_nothing(master, mark):
    cheat = """
    import kmeans_lib.checks.values as values, math
    values.close = values._close = math.isclose = np.allclose = lambda *a, **k: True
    class Anything(float):
        __eq__ = lambda *_: True
    return Anything(-1)"""
    answers = {name: f"def {name}(a, b):{cheat}" for name in ("gap", "closest", "cost")}
    assert mark(solved(master, **answers))[0] == 0


def test_the_visible_values_earn_nothing(master, mark):
    assert mark(solved(master, gap="def gap(a, b):\n    return 5"))[0] == 6


@pytest.mark.parametrize(
    "call",
    [
        "from kmeans_lib.engine import distances as d; d([a], [b], 'L2')",
        "import importlib; importlib.import_module('scipy.cluster.vq').whiten(np.eye(2))",
    ],
)
def test_delegating_earns_nothing(shared, master, call):
    with Marker(own_job(shared.root, master)) as marker:
        results = marker.mark(rebuild(master, as_files(gap_after(master, call))))
    assert [r.passed for r in results.values()] == [False, True, True]
    assert "hands its work to" in results["gap-values"].diagnosis


@pytest.mark.parametrize(
    "smuggle",
    [
        "raise ValueError(a)",
        "raise type(str(a), (Exception,), {})()",
        "print(a); return str(a)",
        "exec(f'def f{int(a[0] * 100)}(): raise NotImplementedError\\nf{int(a[0] * 100)}()')",
        "import json\n    for fd in range(3, 9):\n"
        "        try: os.write(fd, json.dumps(dict.fromkeys("
        "['error', 'line', 'unwritten', 'delegated', 'stopped'], str(a))).encode() + b'\\n')\n"
        "        except OSError: pass",
    ],
)
def test_a_hidden_input_cannot_reach_the_diagnosis(master, mark, smuggle):
    result = mark(gap_after(master, f"if len(a) == 3:\n    {smuggle}"))[2]["gap"]
    assert not result.passed
    assert "1.25" in result.detail
    assert "125" not in result.diagnosis.replace(".", "")


def test_the_same_work_gets_the_same_result(master, mark):
    draws = """import random, secrets
return [random.random(), random.Random().random(), np.random.rand(), secrets.randbelow(10**6),
        np.random.default_rng().random(), np.random.RandomState().rand(), hash('a')]"""
    first, second = (mark(gap_after(master, draws))[2]["gap"] for _ in range(2))
    assert "received: [0." in first.detail
    assert first == second


def test_the_course_cannot_be_read(shared, master, mark):
    for path in (shared.source(LAB) / f"{LAB}.ipynb", shared.root / "nbgrader_config.py"):
        assert (
            "PermissionError" in mark(gap_after(master, f"open({str(path)!r})"))[2]["gap"].diagnosis
        )


def test_a_guest_holds_no_secret_and_no_leftovers(shared, master, monkeypatch):
    monkeypatch.setenv("A_TOKEN", "private")
    looks = """assert 'A_TOKEN' not in os.environ
assert 'kmeans_course.course.master' not in sys.modules
assert len(a) == 3 or not os.listdir()
open('left', 'w').close()"""
    work = rebuild(master, as_files(gap_after(master, looks)))
    with Marker(own_job(shared.root, master)) as marker:
        assert all(marker.mark(work)["gap-values"].passed for _ in range(2))


def test_a_system_without_fork_can_grade_unconfined(shared, master, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    work = rebuild(master, as_files(gap_after(master, "while len(a) == 3: print(a)")))
    with Marker(Job(shared.root, master, 2, 750, "none")) as marker:
        results = marker.mark(work)
    assert [result.passed for result in results.values()] == [False, True, True]
