import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.pages.feedback import write_feedback
from kmeans_course.pages.render import without_hints
from kmeans_course.pages.report import Spread, write_report
from kmeans_course.pages.text import code_to_html, picture_to_html, to_html
from tests.lms.helpers import (
    HIDDEN_INPUT,
    HIDDEN_VALUE,
    LAB,
    NOTEBOOK,
    SCHEME,
    contents,
    words,
    work,
)


def assert_inert(markup):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "img", "iframe", "link", "svg", "object", "form", "base")
            for name, value in attributes:
                assert not name.startswith("on") and "src" not in name
                assert "href" not in name or value.startswith("#")
                assert name != "style" or "url" not in value

    Inspector().feed(markup)


@pytest.fixture
def pages(graded):
    write_feedback(graded, LAB)
    found = (graded.root / "feedback").glob(f"*/{LAB}/{LAB}.html")
    return {path.parts[-3].split("@")[0]: path.read_text("utf-8") for path in found}


def test_a_page_has_marks_answers_and_the_markers_comment(pages):
    text = words(pages["right"])
    for expected in ["11 / 12", "double 6 / 6", "return x + x", "twice a whole", "Say why"]:
        assert expected in text
    assert "<math" in pages["right"]


def test_a_page_has_the_diagnosis_repairs_and_lateness(pages):
    assert "Is the number squared?" in words(pages["squares"])
    assert "Untitled.ipynb" in words(pages["squares"])
    text = words(pages["late"])
    for expected in ["4 / 12", "3 March 2027, 09:00 CET", "2 days late", "penalty−4"]:
        assert expected in text


def test_no_total_is_shown_before_there_is_one(pages):
    assert "waiting for a marker" in pages["script"]
    assert "work.zip could not be unpacked" in words(pages["broken"]).lower()
    assert "/ 12" not in words(pages["script"]) + words(pages["broken"])


def test_nothing_hidden_is_shown_even_when_the_student_prints_and_raises_it(pages):
    assert "ValueError" in words(pages["leaky"])
    for page in pages.values():
        assert not any(secret in page for secret in [HIDDEN_INPUT, HIDDEN_VALUE, SCHEME])
        assert "x * 2.0" not in words(page)


def test_pages_run_nothing_and_load_nothing(pages):
    assert "<script>document.title" in words(pages["script"])
    for page in pages.values():
        assert_inert(page)
        assert "http://" not in page and "https://" not in page


def test_a_page_goes_when_the_work_changes(graded, pages):
    student = "right@example.org"
    (graded.submitted(LAB, student) / NOTEBOOK).write_bytes(work(graded))
    assert not write_feedback(graded, LAB).ok
    assert f"{LAB}.html" not in contents(graded.feedback(LAB, student))


def test_the_files_that_release_feedback_needs_are_beside_the_page(graded):
    student = "right@example.org"
    (graded.submitted(LAB, student) / "submission_secret.txt").write_bytes(b"abc")
    write_feedback(graded, LAB, [student])
    names = [f"{LAB}.html", "submission_secret.txt", "timestamp.txt"]
    assert list(contents(graded.root / "feedback")) == [f"{student}/{LAB}/{n}" for n in names]


def test_the_report(graded):
    write_report(graded, LAB)
    page = (graded.root / "reports" / f"{LAB}.html").read_text("utf-8")
    assert_inert(page)
    for expected in [
        "6handed in 1handed in nothing 4have a final mark 1await a marker",
        "broken@example.org Not gradable: work.zip",
        "Sample Absent absent@example.orgno submission",
        "5 submissions; mean 3.6, median 2",
        "2 (40%) double Is the number squared?",
        "Question 1: evenness1 answerLi [Sample]",
    ]:
        assert expected in words(page)


def test_full_marks_are_in_the_last_bin():
    assert Spread([0, 0.6, 5.9, 6, 7], 6).bins == [1, 1, 0, 0, 0, 0, 0, 0, 0, 3]


def test_formulas_become_mathml_and_bad_ones_stay_readable():
    assert "<msup><mi>x</mi><mn>2</mn></msup><mo>&lt;</mo>" in to_html("$x^2 < 1$")
    assert "<code>\\frac{a}{</code>" in to_html(r"$\frac{a}{$")
    assert "<math" not in to_html(r"$\newcommand{\a}{\a\a}\a$")


PIECES = [
    *("$", "$$", "\n\n", "{", "}", "`", "```", '"', "|", "\\begin{align}", "\\end{align}"),
    *("<script>x</script>", "<img src=x onerror=y>", "&lt;img src=x&gt;", "&#60;svg onload=y&#62;"),
    *("[a](javascript:x)", "![a](//example.org/a)", "<javascript:x>", "[a]: javascript:x", "[a]"),
    *("\\text{", "\\href{javascript:x}{y}", "\\style{background:url(x)}{y}", '\\color{" onx="}'),
    "\\includegraphics{x}",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_inert(text):
    for markup in [to_html(text), to_html(f"${text}$"), to_html(rf"$\text{{{text}}}$")]:
        assert_inert(markup)
    assert_inert(code_to_html(text))
    assert html.unescape(re.sub(r"<[^>]*>", "", code_to_html(text))) == text


@pytest.mark.parametrize(
    "hints",
    [
        "<details>One</details>Why?<details>Two</details>",
        "Why?<details>One<details>Two</details>Three</details>",
    ],
)
def test_a_question_is_shown_whole_but_for_its_hints(hints):
    assert without_hints(f"Look. {hints} Be brief.") == "Look. Why? Be brief."


@given(
    st.sampled_from(["image/png", "text/html", 'image/png" onerror="x', "image/png;base64,AA"]),
    st.text('Az9+/= \n"<é\ud800', max_size=6),
)
def test_a_picture_is_shown_only_if_it_is_an_image_in_base64(kind, data):
    packed = "".join(data.split())
    sound = kind == "image/png" and re.fullmatch("[Az9+/=]+", packed)
    shown = f'<img alt="picture" src="data:image/png;base64,{packed}">'
    assert picture_to_html(kind, data) == (shown if sound else "")
