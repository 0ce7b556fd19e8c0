import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_lib import data
from kmeans_lib.errors import InputError
from kmeans_lib.files.decks import MAX_CARDS, parse, to_text

DECK = ["Urza's Mine"] * 2 + ["Karn, the Great Creator"]


@pytest.mark.parametrize(
    "text",
    [
        "2 Urza's Mine\n1 Karn, the Great Creator",
        "\ufeff 2x\u00a0Urza\u2019s  Mine \r\n\r\n1 X Karn, the Great Creator\r\n",
        "Urza's Mine x2\nKarn, the Great Creator",
        "Urza's Mine\nUrza's Mine\nKarn, the Great Creator",
        "2 LANDS\n2 Urza\\'s Mine\n1 INSTANTS and SORC.\n1 Karn, the Great Creator",
        "Lands (2)\n- 2 Urza's Mine\n\nPlaneswalkers:\n- 1 Karn, the Great Creator\nTotal: 3",
        "About\nName Tron\n\nDeck\n2 Urza's Mine (2XM) 329\n1 Karn, the Great Creator (WAR) 1 *F*",
        "// Tron\n2 [9ED] Urza's Mine\n1 [] Karn, the Great Creator\nSB: 3 Thragtusk",
        "2 Urza's Mine\n1 Karn, the Great Creator\n// Sideboard\n3 Thragtusk",
        "2 Urza's Mine\n1 Karn, the Great Creator\n3 SIDEBOARD\n3 Thragtusk",
        'Count,Name\n2,Urza\'s Mine\n1,"Karn, the Great Creator"\n,',
        "Commander\n1 Karn, the Great Creator\n\nDeck\n2 Urza's Mine",
        "Companion\n1 Yorion, Sky Nomad\n\nDeck\n2 Urza's Mine\n1 Karn, the Great Creator",
        "Sideboard\n1 Opt\n\nLands\n1 Forest\nMain\n2 Urza's Mine\n1 Karn, the Great Creator",
        "[metadata]\nName=Tron\n[main]\n2 Urza's Mine|2XM|1\n1 Karn, the Great Creator|WAR\n"
        "[sideboard]\n2 Negate",
        "Card;Qty\nUrza's Mine;2\nKarn, the Great Creator;1",
        "2\tUrza's Mine\n1\tKarn, the Great Creator\n0\tForest",
    ],
)
def test_the_same_deck_as_sites_and_people_write_it(text):
    assert sorted(parse(text)) == sorted(DECK)


def test_a_blank_line_starts_the_sideboard_only_after_a_full_deck():
    assert len(parse("40 Forest\n\n20 Island\n\n15 Swamp")) == 60
    assert len(parse("60 Forest\n\n40 Island")) == 100
    assert len(parse("99 Island\n\nCommander\n1 Talrand, Sky Summoner")) == 100


@pytest.mark.parametrize(
    "text, cause",
    [
        ('<?xml version="1.0"?>\n<Deck>\n<Cards Quantity="4" Name="Opt" />\n</Deck>', "XML"),
        ('\ufeff{"main": []}', "JSON"),
        ("Count,Tradelist Count,Name,Edition\n4,0,Opt,Invasion", "Line 1 heads a table"),
        ('Mine\n"Name"\t"Set"\t"Quantity"\nOpt\tINV\t4', "Line 2 heads a table"),
    ],
)
def test_a_format_that_is_not_read_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_names_that_look_like_something_else():
    names = ["Xenagos, the Reveler", "Land Tax", "Fire // Ice", "Borrowing 100,000 Arrows"]
    assert parse(to_text(names)) == parse("\n".join(names)) == names


def test_every_bundled_deck_survives_being_written_out():
    for deck in set(map(tuple, data.decks())):
        assert sorted(parse(to_text(deck))) == sorted(deck)


@pytest.mark.parametrize("line", ["99999999999 Forest", "-1 Opt", "2.5 Opt", "4", "a" * 999])
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match="^Line 2 "):
        parse(f"4 Forest\n{line}")


@settings(max_examples=300)
@given(st.text('049x ,;"()[]\n-Opt²', max_size=30) | st.text())
def test_any_text_gives_names_or_one_line(text):
    try:
        names = parse(text)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(names) <= MAX_CARDS and all(names)
