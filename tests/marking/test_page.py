"""The page in Chromium, key by key."""

import shutil
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from kmeans_course.course.folder import Course
from kmeans_course.gradebook.totals import read_marks
from kmeans_course.grading.record import Result
from kmeans_course.marking.command import mark
from tests.browser import LAPTOP
from tests.marking.classes import CODE, LAB, edit_cell, enter_class
from tests.marking.helpers import mark_of
from tests.marking.served import Served, go, new_page, on_screen, press, saved, settled

HOSTILE = """<img src=x onerror="document.title='ran'"> </script> $x^2$ and $\\frac{$

| K | cost |
|---|---|
| 3 | 12 |

![plot](data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7)"""


@pytest.fixture(scope="module")
def server(_quiz, tmp_path_factory):
    course = Course.open(shutil.copytree(_quiz.root, tmp_path_factory.mktemp("page") / "course"))
    answers = {f"s{n:02}": {"why": "word " * (n + 9), "which": f"K is {n}."} for n in range(12)}
    enter_class(course, answers | {"eve": {"why": HOSTILE}})
    enter_class(course, {"held": {"double": CODE}}, Result(False, "small", held="It passed."))
    with Served(course) as served:
        yield served


@pytest.fixture
def sit(server, browser):
    pages = []

    def open_page(name, place=""):
        pages.append(server.open(browser, name, place))
        return pages[-1]

    yield open_page
    for page in pages:
        assert not page.errors
        page.context.close()


def write(page, key, words):
    press(page, key)
    page.keyboard.type(words)


def decision(page, cell):
    go(page, "decisions")
    while on_screen(page)[0] != cell:
        press(page, "ArrowRight")
    return page


def scores(server, cell):
    return {m.student: m.scores[cell] for m in read_marks(server.course, LAB) if cell in m.scores}


@pytest.mark.parametrize("path, body", [("overview", b"{}"), ("file?student=a&number=0", None)])
def test_nothing_is_served_without_jupyters_login(server, path, body):
    try:
        with urllib.request.urlopen(f"{server.url}/mark/{LAB}/{path}", body) as reply:
            assert "/login" in reply.url
    except urllib.error.HTTPError as error:
        assert error.code == 403


def test_an_answer_is_drawn_with_its_formula_table_and_picture_and_runs_nothing(sit):
    page = sit("Ann", "question/why")
    write(page, "/", "ONERROR")
    answer = page.locator("#answer")
    expect(answer).to_contain_text("<img src=x onerror")
    assert [answer.locator(tag).count() for tag in ("math", "table", "img")] == [1, 1, 1]
    assert "ran" not in page.title() and "eve" not in page.locator("body").inner_text().split()
    press(page, "Escape", "c")
    expect(page.locator("#work")).to_contain_text("no output near")


def test_ticks_comments_undo_flags_and_a_rubric_edit(server, sit):
    page = sit("Ann", "question/why")
    first = on_screen(page)
    press(page, "Enter")
    assert on_screen(page) == first, "Enter alone must never give a zero"
    expect(page.locator("#place")).to_contain_text("2 identical")
    press(page, "1", "2")
    write(page, "d", "-0,5")
    write(page, "Shift+S", "ay why.")
    press(page, "Enter")
    second = on_screen(page)
    press(page, "a", "q")
    expect(page.locator("#score")).to_have_text("3.5 / 4")
    press(page, "Enter", "+", "u", "u")
    assert on_screen(page) == second
    saved(page)
    assert scores(server, "why") == {"ben": 2.5, "cam": 2.5, "held": 0}

    press(page, "Enter", "2")
    write(page, "f", "Is this enough?")
    press(page, "Enter", "i")
    page.get_by_label("Marks").nth(1).fill("6")
    press(page, "Enter")
    expect(page.locator("#items")).to_contain_text("0.5")
    assert scores(server, "why") == {"ada": 3.5, "ben": 3, "cam": 3, "held": 0}
    assert mark_of(server.course, "ada").comments == {"why": "Say why."}

    other = sit("Bob", "decisions")
    expect(other.locator("#banner")).to_have_text("It passed.")
    press(other, "+")
    expect(other.locator("#banner")).to_have_text("Flagged by Ann: Is this enough?")
    on_screen(other)
    press(other, "1", "Enter")
    saved(other)
    assert scores(server, "why")["s00"] == 3.5 and scores(server, "double-small")["held"] == 3


def test_two_markers_get_different_answers_and_a_clash_is_kept_for_a_decision(server, sit):
    ann, bob = sit("Ann", "question/which"), sit("Bob", "question/which")
    assert on_screen(ann) != on_screen(bob)
    press(ann, "7", "Enter")
    expect(ann.locator("#said")).to_have_text("Type a mark from 0 to 5.")
    while on_screen(bob) != on_screen(ann):
        press(bob, "ArrowLeft")
    press(ann, "Backspace", "4", "Enter")
    saved(ann)
    press(bob, "1", ",", "5", "Enter")
    saved(bob)
    assert mark_of(server.course, "ada").reasons["which"] == "Ann and Bob marked this differently."
    decision(ann, "which").get_by_text("Use this").last.click()
    press(ann, "Enter")
    saved(ann)
    assert scores(server, "which")["ada"] == 1.5

    go(ann, "question/which")
    for _ in range(2):
        on_screen(ann)
        press(ann, "2", "Enter")
    saved(ann)
    edit_cell(server.course, "which", points=10)
    decision(ann, "which").get_by_text("Accept all 3").click()
    saved(ann)
    assert sorted(filter(None, scores(server, "which").values())) == [3, 4, 4]


def test_an_override_in_one_students_work_needs_a_note(server, sit):
    page = sit("Ann")
    page.get_by_label("Student").fill("BEN")
    press(page, "Enter")
    expect(page.locator("#title")).to_contain_text("ben")
    settled(page).locator("#contents").get_by_text("double: small").click()
    on_screen(page)
    press(page, "1", "1")
    saved(page)
    assert scores(server, "double-small")["ben"] == 3, "a slip of the hand holds nothing back"
    press(page, "0")
    expect(page.locator("#said")).to_contain_text("Say why")
    page.keyboard.type("Copied from the lesson.")
    press(page, "Enter")
    saved(page)
    assert scores(server, "double-small")["ben"] == 0 and scores(server, "double-small")["cam"] == 3
    press(page, "ArrowLeft", "x")
    saved(page)
    assert scores(server, "double-small")["ben"] == 3


def test_a_shared_page_shows_each_students_own_code(small, browser):
    work = {f"s{n}": {"which": f"K is {n}.", "double": f"{CODE}  # way {n % 2}"} for n in range(4)}
    enter_class(small, work)
    mark(small, LAB, share=["Bo"])
    with browser.new_context(viewport=LAPTOP) as context:
        page = new_page(context)
        page.goto(f"{(small.root / 'marking' / f'{LAB}-Bo.html').as_uri()}#question/which")
        on_screen(settled(page))
        press(page, "c")
        for n in range(4):
            write(page, "/", f"K is {n}.")
            expect(page.locator("#work")).to_contain_text(f"way {n % 2}")
            press(page, "Escape")


def test_tab_completes_a_comment_from_another_question_without_its_adjustment(server, sit):
    page = sit("Ann", "question/why")
    on_screen(page)
    press(page, "1")
    write(page, "d", "-0.5")
    write(page, "Shift+G", "ive <b>units</b>.")
    press(page, "Enter")
    saved(page)
    page.reload()
    settled(page)
    on_screen(go(page, "question/double"))
    press(page, "1")
    write(page, "m", "UNITS")
    expect(page.locator("#bank")).to_contain_text("Give <b>units</b>.")
    press(page, "Tab")
    expect(page.locator("#comment")).to_have_value("Give <b>units</b>.")
    expect(page.locator("#score")).to_have_text("1 / 1")
