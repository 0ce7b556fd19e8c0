"""Several markers at once, with access and without."""

import base64
import json
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.gradebook.hand_marks import HandMark, Slot
from kmeans_course.gradebook.staleness import stale
from kmeans_course.marking import orders
from kmeans_course.marking.command import mark
from kmeans_course.marking.entries import Entry, _merged
from kmeans_course.pages.text import comment_to_html
from kmeans_lib.errors import InputError
from tests.marking.classes import FALLS, LAB, SETTLES, WHY, enter_class
from tests.marking.helpers import ANSWERS, SAME, mark_of


def shared_with(course, name):
    page = (course.root / "marking" / f"{LAB}-{name}.html").read_text(encoding="utf-8")
    return json.loads(re.search('id="boot">(.*?)</script>', page)[1])["shared"]


def returned(course, *entries):
    path = course.root / "marks.json"
    path.write_text(json.dumps({"format": 1, "lab": LAB, "entries": entries}), encoding="utf-8")
    return path


def test_identical_answers_are_marked_once_and_a_late_twin_is_offered_the_mark(small, ann):
    cards = ann.ask("question", name="why")["cards"]
    assert [(card["text"], len(card["students"])) for card in cards][0] == (SAME, 2)
    ann.send(ann.entry(cards[0], ticks=[WHY]))
    assert mark_of(small, "ben").scores["why"] == mark_of(small, "cam").scores["why"] == 2
    enter_class(small, {"dee": {"why": SAME}})
    twin, _ = (c for c in ann.ask("question", name="why")["cards"] if c["state"] == "unmarked")
    assert twin["mark"]["ticks"] == [WHY] and "why" in mark_of(small, "dee").waiting


def test_markers_are_kept_apart_and_their_means_are_shown(small, ann, markers):
    enter_class(small, {f"s{n}": {"which": f"K is {n}."} for n in range(8)})
    bob, cards = markers("Bob"), ann.ask("question", name="which")["cards"]
    keys = [card["key"] for card in cards]
    assert ann.send(wanted=keys)["taken"] == {}
    assert bob.send(wanted=keys)["taken"] == dict.fromkeys(keys[:5], "Ann")
    assert ann.send(wanted=keys)["taken"] == dict.fromkeys(keys[5:], "Bob")
    ann.send(ann.entry(cards[0], number=5), ann.entry(cards[1], number=4))
    heard = bob.send(bob.entry(cards[5], number=1), wanted=keys[6:])["states"]
    assert heard[keys[1]]["mark"]["by"] == "Ann"
    row = next(row for row in ann.ask("overview")["progress"] if row["cell"] == "which")
    assert row["markers"] == [["Ann", 2, 4.5], ["Bob", 1, 1]] and row["blank"] == 1


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.integers(0, 2)), min_size=1), st.randoms())
def test_in_any_order_of_arrival_each_markers_last_word_is_kept(words, rng):
    entries = [
        Entry("why", [], HandMark(number=number, done=True, by=page), page, at, base="")
        for at, (page, number) in enumerate(words, 1)
    ]
    last = {entry.page: entry.mark.number for entry in entries}
    slot = Slot()
    for entry in rng.sample(entries * 2, 2 * len(entries)):
        slot, _ = _merged(slot, entry)
    slot = Slot.from_json(slot.to_json())
    assert {kept.number for kept in (slot.mark, *slot.rivals.values())} == set(last.values())


def test_a_rubric_edited_on_the_page_is_written_in_the_master_and_re_marks(small, ann):
    ann.give("ada", "why", ticks=[FALLS, WHY])
    unaware = ann.card("ben", "why")
    for cell, rows in {
        "why": [(WHY, "3", "Quite other words."), (FALLS, "1", FALLS), ("", "-0,5", "Too long.")],
        "double": [("", "1", "Has a docstring.")],
    }.items():
        items = dict(ann.ask("overview")["tasks"])[cell]["items"]
        rows = [dict(zip(("was", "marks", "words"), row, strict=True), note="") for row in rows]
        ann.ask("rubric", cell=cell, rows=rows, items=items)
    master = small.master(LAB)
    assert "- [-0.5] Too long." in master.questions[0].scheme and not stale(small, LAB)
    assert SETTLES not in master.questions[0].scheme and "docstring" in master.exercises[0].scheme
    ann.send(ann.entry(unaware, ticks=[WHY]))
    assert [mark_of(small, who).scores["why"] for who in ("ada", "ben")] == [4, 3]
    with pytest.raises(InputError, match="just changed"):
        ann.ask("rubric", cell="double", rows=[], items=items)


def test_shared_files_divide_what_is_left_and_name_nobody(small, ann):
    with small.gradebook() as gradebook:
        gradebook.update_or_create_student("ada", first_name="Sample", last_name="Person")
    picture = base64.b64decode("R0lGODlhAQABAAAAACw=")
    signed = ANSWERS["ada"] | {"which": "Three. PERSON, Sample </script>"}
    enter_class(small, {"ada": signed}, files={"sample_person.gif": picture})
    ann.give("ben", "which", number=1)
    mark(small, LAB, share=["Bob", "Cy"])
    files = [shared_with(small, name) for name in ("Bob", "Cy")]
    cells = [[card["cell"] for card in file["cards"]] for file in files]
    assert sorted(sum(cells, [])) == ["double"] * (len(sum(cells, [])) - 3) + [
        "which",
        "why",
        "why",
    ]
    assert abs(len(cells[0]) - len(cells[1])) <= 1
    text = json.dumps(files)
    assert not re.search(r"(?i)person|\b(ada|ben|cam)\b", text) and "data:image/gif" in text


def test_import_reports_conflicts_and_changed_answers_and_can_be_repeated(small, ann, markers):
    mark(small, LAB, share=["Bob"])
    bob, cards = markers("Bob"), {card["text"]: card for card in shared_with(small, "Bob")["cards"]}
    path = returned(
        small,
        bob.entry(cards[SAME], ticks=[WHY]),
        bob.entry(cards["Three."], number=5),
        bob.entry(cards["Four, at the elbow."], number=2),
    )
    ann.give("ada", "which", number=1)
    enter_class(small, {"ben": ANSWERS["ben"] | {"which": "Five."}})
    summary = mark(small, LAB, imports=[path])
    said = "\n".join(summary.lines)
    assert "Ann and Bob marked this differently" in said and "answer has changed" in said
    assert not summary.ok and mark_of(small, "cam").scores["why"] == 2
    assert all("which" in mark_of(small, who).waiting for who in ("ada", "ben"))

    ann.give("ada", "which", number=3, settles=True)
    assert mark(small, LAB, imports=[path]).ok
    assert mark_of(small, "ada").scores["which"] == 3


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"<!doctype html>", "this is the page"),
        (b'{"format": 1, "lab": "quiz", "entr', "damaged"),
        (b'{"format": 1, "lab": "other", "entries": []}', "for 'other'"),
        (None, "No such file"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(small, ann, content, cause):
    sound, wrong = returned(small, ann.entry(ann.card("ada", "which"), number=1)), small.root / "x"
    if content:
        wrong.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        mark(small, LAB, imports=[sound, wrong])
    assert "which" in mark_of(small, "ada").waiting


def test_a_damaged_entry_is_refused_or_leaves_a_mark_within_the_points(small, ann):
    card = ann.card("ada", "why")
    scalars = st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=3)

    @settings(max_examples=60)
    @given(st.sampled_from(list(card["mark"])), scalars | st.lists(scalars, max_size=4))
    def check(field, value):
        entry = json.loads(json.dumps(ann.entry(card, **{field: value})), parse_constant=str)
        try:
            state = ann.send(entry)["states"][card["key"]]
        except InputError:
            return
        assert state["state"] != "final" or 0 <= (state["mark"]["number"] or 0) <= 4

    check()


@settings(max_examples=50)
@given(st.lists(st.text(max_size=8), max_size=12))
def test_an_order_holds_each_answer_once(texts):
    assert sorted(orders.by_wording(texts)) == list(range(len(texts)))


def test_similar_answers_are_neighbours():
    texts = [
        "the mean moves",
        "a bad first guess",
        "the mean is moved on",
        "a very bad first guess",
    ]
    assert orders.by_wording(texts) in ([0, 2, 1, 3], [0, 2, 3, 1])


def test_a_comment_keeps_its_lines_and_links_and_runs_nothing():
    html = comment_to_html("See https://example.org/a_b?c=1&d.\n<script> [x](javascript:alert(1))")
    assert '<a href="https://example.org/a_b?c=1&amp;d">' in html and "<br>" in html
    assert "<script" not in html and 'href="javascript' not in html


def test_work_that_was_removed_is_not_asked_about_and_keeps_its_marks(small, ann, tmp_path):
    ann.give("ada", "which", number=2)
    shutil.move(small.submitted(LAB, "ada"), tmp_path / "aside")
    assert set(ann.ask("overview")["students"]) == {"ben", "cam"}
    assert [card["text"] for card in ann.ask("question", name="why")["cards"]] == [SAME]
    assert "5 answers to mark" in mark(small, LAB, share=["Bo"]).lines[-1]
    assert "Neither half-step" not in json.dumps(shared_with(small, "Bo"))
    shutil.move(tmp_path / "aside", small.submitted(LAB, "ada"))
    assert mark_of(small, "ada").scores["which"] == 2
