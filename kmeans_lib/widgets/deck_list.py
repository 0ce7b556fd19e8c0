"""The deck that is being built: a list that a person types, and that buttons keep legal."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from unicodedata import normalize

from kmeans_lib.errors import InputError
from kmeans_lib.files import decks

SIZE, COPIES = 60, 4
Edit = Callable[[str], str]  # from one text of the list to another


def limit(card: str) -> int:
    """The most copies that a deck may hold."""
    return SIZE if card.removeprefix("Snow-Covered ") in (*decks.BASIC_LANDS, "Wastes") else COPIES


def letters(name: str) -> str:
    """A name without its case, accents, spaces and punctuation, which people type as they like."""
    return "".join(filter(str.isalnum, normalize("NFKD", name).casefold()))


class DeckList:
    def __init__(self, cards: Iterable[str]) -> None:
        self.text, self.spellings = "", {letters(card): card for card in cards}
        self.presses: list[Edit] = []  # what each button did
        self._undos: list[Edit] = []  # and how to take it back, leaving what was typed since

    def read(self, text: str) -> Counter[str]:
        """The cards in a text, with known ones in their proper spelling."""
        names = decks.parse(text)
        spellings = {letters(name): name for name in reversed(names)} | self.spellings
        return Counter(spellings[letters(name)] for name in names)

    def type(self, text: str, presses_seen: int) -> None:
        """Take the typed list, and repeat any press whose effect had not yet reached it."""
        self.text = text
        with suppress(InputError):
            for edit in self.presses[presses_seen:]:
                self.text = edit(self.text)

    def add(self, card: str, copies: int) -> None:
        """Add as many of the copies as the rules allow, or take some away."""
        deck = self.read(self.text)
        if copies > 0 and deck[card] >= limit(card):
            raise InputError(f"A deck holds at most {limit(card)} copies of {card}.")
        if copies > 0 and deck.total() >= SIZE:
            raise InputError(f"The deck is full, at {SIZE} cards. Remove one first.")
        room = min(limit(card) - deck[card], SIZE - deck.total())
        if copies := min(copies, room) if copies > 0 else max(copies, -deck[card]):
            self.change(Counter({card: copies}))

    def change(self, by: Counter[str]) -> None:
        before = self.text
        after = self._press(lambda text: decks.to_text((self.read(text) + by).elements()))
        self._undos.append(
            lambda t: before if t == after else decks.to_text((self.read(t) - by).elements())
        )

    def clear(self) -> None:
        """The browser empties its box at once, so no earlier press is to be repeated on it."""
        if before := self.text:
            self._undos.append(lambda text: f"{before.rstrip()}\n{text}" if text else before)
        self.text, self.presses = "", [str] * len(self.presses)

    def undo(self) -> None:
        if self._undos:
            self._press(self._undos[-1])
            self._undos.pop()

    def _press(self, edit: Edit) -> str:
        self.text = edit(self.text)
        self.presses.append(edit)
        return self.text

    def faults(self, deck: Counter[str]) -> list[str]:
        """Why a deck is not legal, apart from being short."""
        extra, known = deck.total() - SIZE, list(self.spellings.values())
        faults = [f"{deck.total()} cards are {extra} too many."] if extra > 0 else []
        for card in [card for card in deck if deck[card] > limit(card) == COPIES][:3]:
            faults.append(f"{deck[card]} copies of {card} are over the limit of {COPIES}.")
        for card in [card for card in deck if card not in known][:3]:
            meant = "".join(f" Is it {name}?" for name in get_close_matches(card, known, 1))
            faults.append(f"No deck here plays “{card}”, so the advice ignores it.{meant}")
        return faults
