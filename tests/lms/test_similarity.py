import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.similarity import independent, planted_class, renamed
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Exercise, Master, Question
from kmeans_course.pages.similarity import compare
from tests.conftest import ROOT

LONG = """def f(rows):
    seen, best = {}, None
    for at, row in enumerate(rows):
        key = tuple(sorted(abs(value) % 7 for value in row))
        seen.setdefault(key, []).append(at)
        if best is None or len(seen[key]) > len(seen[best]):
            best = key
    return [rows[at] for at in seen[best]]"""
SHORT = "def f(rows):\n    return [row for row in rows if sum(row) > 0]"
PROMPT = "Explain in your own words why it is that the cost of the clustering can never go up."
ESSAY = (
    "My picture is a ball rolling down a staircase: either half of an iteration nudges it onto a "
    "lower step or leaves it resting, and as the stairs are finitely many it has to stop somewhere."
)


def listed(shared, sharers=2, starter="def f(rows):\n    pass"):
    """The pairs in a class of 30, of whom the first few have these answers."""
    master = Master(
        "lab", ROOT, {}, (Exercise("f", starter, 0, ()),), (Question("q", 1, PROMPT, ""),), ()
    )
    answers = {f"s{n}": {"f": f"def f(rows):\n    return {n}"} for n in range(30)}
    answers |= {f"s{n}": shared[n % len(shared)] for n in range(sharers)}
    return {pair.students: list(pair.shares) for pair in compare(master, answers).pairs}


def test_new_names_and_comments_do_not_hide_a_copy():
    assert listed([{"f": LONG}, {"f": renamed(LONG)}]) == {("s0", "s1"): ["f"]}


def test_a_copied_written_answer():
    assert listed([{"q": ESSAY}, {"q": f"Well. {ESSAY.upper()}"}]) == {("s0", "s1"): ["q"]}


@pytest.mark.parametrize(
    "case",
    [
        {"shared": [{"f": LONG}], "sharers": 10},
        {"shared": [{"f": LONG}], "starter": LONG},
        {"shared": [{"f": SHORT}]},
        {"shared": [{"q": PROMPT * 3}]},
    ],
    ids=["many wrote it", "it was handed out", "it is short", "it repeats the question"],
)
def test_innocent_likeness_is_not_listed(case):
    assert listed(**case) == {}


WAYS = 4  # Two who drew the same rare entry of a long catalogue would truly be alike.


def test_planted_copies_among_generated_answers():
    master = Course.open(ROOT).master("lab2_metrics")
    answers, planted = planted_class(master, 120, seed=0, ways=WAYS)
    found = {frozenset(pair.students) for pair in compare(master, answers).pairs}
    assert {pair for pair, kind in planted.items() if kind in ("Verbatim", "Renamed")} <= found
    assert len(found - planted.keys()) < len(planted)


@pytest.mark.parametrize("lab", Course.open(ROOT).labs)
def test_copies_of_the_master_are_listed_however_many_there_are(lab):
    master = Course.open(ROOT).master(lab)
    code = {e.name: e.solution for e in master.exercises if e.source}
    answers = independent(master, 30, random.Random(0), WAYS)
    copies = {f"copy{n}": code for n in range(20)}
    copies["renamed"] = {name: renamed(text) for name, text in code.items()}
    copies["prose"] = {question.id: question.scheme for question in master.questions}
    assert compare(master, answers | copies).copies.keys() == copies.keys()


@settings(max_examples=60)
@given(st.text() | st.sampled_from(["(" * 500, "1+" * 5000 + "1", "0x" + "f" * 9000, "'\\d'"]))
def test_any_text_can_be_compared(text):
    assert set(listed([{"f": text, "q": text}])) <= {("s0", "s1")}
