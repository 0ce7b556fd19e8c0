from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_lib import data, widgets
from kmeans_lib.errors import InputError
from kmeans_lib.files import decks
from tests.widgets.reading import news

NAMES = ("prepare_data", "deck_distance", "recommend_cards", "complete_deck")
TINY = [["Axe"] * 4 + ["Bow"] * 3 + ["Island"], ["Cat"] * 4 + ["Dog"] * 2 + ["Eel"]]


@pytest.fixture(scope="module")
def functions(answers):
    return [answers[name] for name in NAMES]


@pytest.fixture(scope="module")
def full(functions):
    return widgets.deck_builder(data.decks(), *functions)


@pytest.fixture
def tiny(functions):
    return widgets.deck_builder(TINY, *functions)


def enter(builder, text):
    builder.act("type", text, builder.view["presses"])


def test_search_add_complete_and_undo(full):
    enter(full, "")
    full.act("search", "urzas TOWER")
    assert full.view["found"] == ["Urza's Tower"]
    for copies in (4, -1, 4):
        full.act("add", "", copies)
    assert full.view["text"] == "4 Urza's Tower" and "Karn Liberated" in full.view["recommended"]
    full.act("add", "Urza's Tower", 1)
    assert "at most 4 copies" in news(full)
    full.act("complete")
    deck = Counter(decks.parse(full.view["text"]))
    assert deck.total() == 60 and max(deck.values()) == 4 and full.view["count"].endswith("legal")
    full.act("add", "Island", 1)
    assert "full" in news(full)
    full.act("undo")
    assert full.view["text"] == "4 Urza's Tower"


def test_unknown_cards_take_up_room(full):
    enter(full, "4 goblin guide\n4 Lightning Blot\n3 Homebrew")
    full.act("complete")
    assert full.view["count"] == "60 of 60" and "Is it Lightning Bolt?" in news(full)


@pytest.mark.parametrize(
    "text, why",
    [
        ("4 Cat\n1 cat\n55 Island", "5 copies of Cat are over the limit of 4"),
        ("4 Cat\n60 Island", "64 cards are 4 too many"),
        ("4 Cat\n-1 Dog", "Line 2"),
    ],
)
def test_a_typed_deck_is_told_why_it_is_not_legal(tiny, text, why):
    enter(tiny, text)
    assert why in news(tiny) and "legal" not in tiny.view["count"] and tiny.view["faulty"]


def test_a_bad_line_takes_the_old_advice_away_and_loses_nothing(tiny):
    enter(tiny, "4 Cat")
    enter(tiny, "4 Cat\n-1 Dog")
    tiny.act("add", "Eel", 1)
    assert tiny.view["text"] == "4 Cat\n-1 Dog" and not tiny.view["recommended"]
    assert [distance for _, distance in tiny.view["archetypes"]] == [None, None]


def test_undo_leaves_what_was_typed(tiny):
    tiny.act("add", "Cat", 4)
    enter(tiny, "4 Cat\n2 Dog")
    tiny.act("undo")
    assert tiny.view["text"] == "2 Dog"
    tiny.act("clear")
    enter(tiny, "1 Eel")
    tiny.act("undo")
    assert tiny.view["text"] == "2 Dog\n1 Eel"


def test_typing_does_not_undo_a_press_that_was_still_on_its_way(tiny):
    tiny.act("add", "Cat", 4)
    for text in ("1 Do", "1 Dog"):
        tiny.act("type", text, 0)
    assert tiny.view["text"] == "1 Dog\n4 Cat"
    tiny.act("undo")
    assert tiny.view["text"] == "1 Dog"


def test_presses_on_their_way_outlast_a_half_typed_line_but_not_a_clear(tiny):
    for press in [("add", "Cat", 4), ("add", "Eel", 1), ("undo",)]:
        tiny.act(*press)
    for text in ("1", "1 Dog"):
        tiny.act("type", text, 0)
    assert tiny.view["text"] == "1 Dog\n4 Cat"
    tiny.act("clear")
    tiny.act("type", "2 Axe", 0)
    assert tiny.view["text"] == "2 Axe"


def test_undo_brings_back_the_comments_that_a_button_dropped(tiny):
    enter(tiny, text := "# mine\n4 Cat")
    tiny.act("add", "Eel", 1)
    tiny.act("undo")
    assert tiny.view["text"] == text


def test_distances_are_the_student_s(tiny):
    enter(tiny, "1 Cat\n1 Dog")
    assert max(distance for _, distance in tiny.view["archetypes"][:1]) == pytest.approx(2**0.5)
    tiny.act("choose", "Metric", "L1")
    assert tiny.view["archetypes"][0][1] == 2


@pytest.mark.parametrize("written", range(3))
def test_it_is_useful_before_the_functions_are_written(written, functions):
    builder = widgets.deck_builder(TINY, *functions[:written])
    enter(builder, "Dog")
    assert f"Waiting for {NAMES[written]}" in news(builder)
    assert builder.view["recommended"] == ["Cat", "Dog", "Eel"]


@pytest.mark.parametrize(
    "complete, why",
    [
        (lambda *_: [][0], "raised IndexError"),
        (lambda deck, *_: deck * 2, "turns 4 copies of Cat into 8"),
        (lambda deck, *_: deck * 0, "turns 4 copies of Cat into 0"),
        (lambda deck, *_: [*deck[:-1], 58], "makes 62 cards"),
    ],
)
def test_a_wrong_completion_is_refused(functions, complete, why):
    builder = widgets.deck_builder(TINY, *functions[:3], complete)
    enter(builder, "4 Cat")
    builder.act("complete")
    assert why in news(builder) and builder.view["text"] == "4 Cat"


@pytest.mark.parametrize("given", [[], [[]], "decks.csv", None, [[1, 2]]])
def test_what_is_not_decks_is_refused(given):
    with pytest.raises(InputError, match="lists of card names"):
        widgets.deck_builder(given)


ADD = st.tuples(st.just("add"), st.sampled_from(["Cat", "Island"]), st.sampled_from([1, 4, 30, -1]))


@settings(max_examples=40)
@given(st.lists(ADD | st.tuples(st.sampled_from(["complete", "undo", "clear"])), min_size=6))
def test_buttons_alone_never_break_a_rule(functions, presses):
    builder = widgets.deck_builder(TINY, *functions)
    for press in presses:
        builder.act(*press)
        deck = Counter(builder.view["have"])
        assert deck.total() <= 60 and all(deck[card] <= 4 for card in deck if card != "Island")


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["4 ", "Cat", "\n", "0", "x", "999", " "]) | st.text(max_size=3)))
def test_anything_may_be_pasted(functions, pieces):
    builder = widgets.deck_builder(TINY, *functions)
    enter(builder, "".join(pieces))
    assert builder.view["text"] == "".join(pieces) and news(builder)
