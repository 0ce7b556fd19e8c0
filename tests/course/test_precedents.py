"""Remembered verdicts change no verdict, and no call that an answer gets."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmeans_course.authoring import generated_work
from kmeans_course.authoring.audit import own_job
from kmeans_course.grading import precedents
from kmeans_course.grading.marker import Marker
from kmeans_course.grading.precedents import Precedents
from kmeans_course.submission.work import rebuild
from kmeans_lib.checks import Check, collecting
from kmeans_lib.checks.observe import observe
from tests.course import weather
from tests.course.mini import solved


class Answer:
    """Stands in for a guest."""

    def __init__(self, function):
        self.function, self.asked = function, []

    def reply(self, call):
        self.asked.append(call.request.args)
        return observe(self.function, call.request)


def replying(*values):
    """An answer with state: its replies come in turn, whatever it is asked."""
    replies = itertools.cycle(values)
    return Answer(lambda x: 1 / 0 if (value := next(replies)) == "raise" else value)


def cases(answer):
    with collecting(), Check("f", "values", answer) as c:
        first = c.call(1).gives(1, mistakes={"Zero?": 0}).value
        c.call(first).satisfies(lambda got: type(got) is not bool, "no truth value")
        c.call(3).gives(2)
    return c.verdict


REPLIES = st.sampled_from([0, 1, 1.0, True, 2, [2], "raise"])


@given(st.lists(st.lists(REPLIES, min_size=1, max_size=3), max_size=25))
def test_a_class_is_judged_as_each_student_would_be_alone(students):
    shared = Precedents()
    for values in students:
        among_others, alone = replying(*values), replying(*values)
        assert shared.verdict("f", cases, among_others) == Precedents().verdict("f", cases, alone)
        assert repr(among_others.asked) == repr(alone.asked)


@pytest.mark.parametrize(("room", "runs"), [(precedents.MOST_BYTES, 2), (1, 3)])
def test_replies_are_judged_once_while_there_is_room(monkeypatch, room, runs):
    monkeypatch.setattr(precedents, "MOST_BYTES", room)
    known, judged = Precedents(), []
    for values in [(1, 2, 2), (1, 2, 0)] * 2:
        known.verdict("f", lambda answer: judged.append(1) or cases(answer), replying(*values))
    assert len(judged) == runs


def test_cases_that_draw_fresh_inputs_never_judge_a_reply_to_another_input():
    inputs, known = itertools.count(3), Precedents()

    def fresh(answer):
        with collecting(), Check("f", "values", answer) as c:
            c.call(x := next(inputs)).gives(2 * x)
        return c.verdict

    functions = [lambda x: x, lambda x: 2 * x, lambda x: 8, lambda x: 2 * x, lambda x: x]
    states = [known.verdict("f", fresh, Answer(each)).state for each in functions]
    assert states == ["failed", "passed", "failed", "passed", "failed"]


@pytest.mark.parametrize(
    "way",
    [
        "from kmeans_lib import engine",
        "import math, kmeans_lib.engine as engine",
        "import math; from kmeans_lib import engine",
        "import importlib; engine = importlib.import_module('kmeans_lib.engine')",
        "import sys; engine = sys.modules['kmeans_lib.engine']",
        "engine = eval('__imp' + 'ort__')('kmeans_lib').engine",
        "engine = check.__globals__['sys'].modules['kmeans_lib.engine']",
    ],
)
@pytest.mark.parametrize("layout", ["{}\ndef gap(a, b):\n    {}", "def gap(a, b):\n    {}\n    {}"])
def test_the_right_replies_earn_nothing_if_they_came_from_the_engine(master, mark, way, layout):
    assert mark(solved(master))[0] == 9
    code = layout.format(way, "return engine.distances([a], [b], 'L2')[0, 0]")
    assert "hands its work to" in mark(solved(master, gap=code))[2]["gap"].diagnosis


def test_a_case_that_times_an_answer_has_no_precedent(small):
    weather.write(small)
    with open(small.source(weather.LAB) / "hidden" / "cases.py", "a", encoding="utf-8") as file:
        file.write("""
import time

def wettest_month(c):
    began = time.monotonic()
    c.call("rain.csv")
    c.require(time.monotonic() - began < 0.2, "Too slow.")
""")
    master = small.master(weather.LAB)
    right = generated_work.solutions(master)
    sleeps = right["wettest"].replace("    return", "    __import__('time').sleep(0.2)\n    return")
    with Marker(own_job(small.root, master)) as marker:
        for answers in right, right | {"wettest": sleeps}:
            marks = marker.mark(rebuild(master, generated_work.submission(master, answers)))
    assert marks["wettest-month"].diagnosis == "Too slow."
