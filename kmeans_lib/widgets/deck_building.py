"""The deck builder: the nearest archetype and the recommendations follow a deck as it grows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kmeans_lib import engine
from kmeans_lib.errors import InputError
from kmeans_lib.widgets.deck_list import SIZE, DeckList, letters, limit
from kmeans_lib.widgets.panel import Panel, script
from kmeans_lib.widgets.student_code import Function, News, Trouble


class DeckBuilder(Panel):
    """Build a deck with your own four functions. `decks` holds lists of card names.

    Until those functions are written, it suggests cards from the one deck that is most like yours.
    kmeans: your own function, to find the archetypes in place of the built-in engine.
    """

    _esm = script("deck_builder")

    def __init__(
        self,
        decks: Sequence[Sequence[str]],
        prepare_data: Function = None,
        deck_distance: Function = None,
        recommend_cards: Function = None,
        complete_deck: Function = None,
        *,
        kmeans: Function = None,
    ) -> None:
        super().__init__(
            prepare_data=prepare_data,
            deck_distance=deck_distance,
            recommend_cards=recommend_cards,
            complete_deck=complete_deck,
            kmeans=kmeans,
        )
        lists = isinstance(decks, Sequence) and all(isinstance(d, list | tuple) for d in decks)
        if not lists or {isinstance(card, str) for deck in decks for card in deck} != {True}:
            raise InputError("decks must be lists of card names, such as data.decks().")
        self.decks = [Counter(deck) for deck in decks]
        self.popularity = Counter(card for deck in self.decks for card in deck)
        self.cards, self.query = sorted(self.popularity), ""
        self.list = DeckList(self.cards)
        self.options = {"K": range(1, 33), "Metric": engine.METRICS}
        self.settings = {"K": 8, "Metric": "L2"}
        shape = (len(decks), len(self.cards))
        self.X = self.student.attempt("prepare_data", decks, shape=shape, item=0)
        self.centres, self.archetypes = np.empty((0, len(self.cards))), list[str]()
        self.on_type, self.on_undo, self.on_clear = self.list.type, self.list.undo, self.list.clear
        self.restart()
        self.publish()

    def restart(self) -> None:
        k = min(self.settings["K"], len({row.tobytes() for row in self.X}))
        if k != len(self.centres):  # both are 0 until prepare_data works
            self.centres = self.student.centres(self.X, k, "greedy", 0)
            # An archetype is named after the cards that it plays most beyond the usual.
            beyond = self.centres - self.X.mean(axis=0) * (k > 1)
            beyond[:, [limit(card) == SIZE for card in self.cards]] = 0
            special = np.argsort(-beyond, axis=1)[:, :3]
            self.archetypes = [", ".join(self.cards[card] for card in top) for top in special]

    def on_search(self, query: str) -> None:
        self.query = query

    def on_add(self, card: str, copies: int) -> None:
        if card := card or next(iter(self._found()), ""):
            self.list.add(card, copies)

    def on_complete(self) -> None:
        deck = self.list.read(self.list.text)
        if not (known := sum(deck[card] for card in self.cards)):
            raise InputError("Add at least one card that these decks play first.")
        if deck.total() >= SIZE:
            raise InputError("The deck is full already.")
        size = [SIZE - deck.total() + known] * (known < deck.total())  # other cards take up room
        copies = self._ask("complete_deck", deck, *size, shape=(len(self.cards),), below=1000)
        grown = Counter(dict(zip(self.cards, copies.tolist(), strict=True)))
        faults = [
            f"turns {deck[card]} copies of {card} into {count}"
            for card, count in grown.items()
            if not deck[card] <= count <= max(limit(card), deck[card])
        ]
        if (total := (grown | deck).total()) > SIZE or total == deck.total():
            faults.append(f"makes {total} cards" if total > SIZE else "found no card to add")
        if faults:
            raise InputError(f"Your complete_deck {faults[0]}, so the deck is left as it was.")
        self.list.change(grown - deck)

    def _found(self) -> list[str]:
        words, cards = [letters(word) for word in self.query.split()], self.popularity.most_common()
        return [card for card, _ in cards if all(word in letters(card) for word in words)]

    def _ask(self, name: str, deck: Counter[str], *more: int, **expected: Any) -> np.ndarray:
        if not len(self.X):
            raise Trouble(f"Your {name} can run once prepare_data does.", unwritten=True)
        given = np.array([deck[card] for card in self.cards]), self.centres, self.settings["Metric"]
        return self.student.call(name, *given, *more, **expected)

    def describe(self) -> dict[str, Any]:
        try:
            faults = self.list.faults(deck := self.list.read(self.list.text))
            count = f"{deck.total()} of {SIZE}" + ", legal" * (deck.total() == SIZE and not faults)
        except InputError as error:
            deck, faults, count = Counter(), [str(error)], "cannot be read"
        view = {"text": self.list.text, "presses": len(self.list.presses), "count": count}
        view |= {"have": dict(deck), "query": self.query, "found": self._found()}
        advice, news = self._advice(deck)
        view["news"] = [("wrong", fault) for fault in faults] + [news]
        return view | advice | {"faulty": bool(faults)}

    def _advice(self, deck: Counter[str]) -> tuple[dict[str, Any], News]:
        advice: dict[str, Any] = {"title": "Recommended", "recommended": []}
        advice["archetypes"] = [(name, None) for name in self.archetypes]
        if not deck.keys() & self.popularity.keys():
            return advice, ("", "The advice needs a card or two that these decks play.")
        try:
            distances = self._ask("deck_distance", deck, shape=(len(self.centres),))
            order = distances.argsort(kind="stable")
            advice["archetypes"] = [(self.archetypes[j], float(distances[j])) for j in order]
            order = self._ask("recommend_cards", deck, shape=None, below=len(self.cards))
        except Trouble as trouble:
            similar = max(self.decks, key=lambda other: (deck & other).total())
            cards = [card for card, _ in similar.most_common()]
            return advice | {"title": "The most similar deck", "recommended": cards}, trouble.news
        tied = np.isclose(distances, distances.min()).sum()
        words = f"{tied} archetypes are equally near. Another card may decide. " * bool(tied > 1)
        advice["recommended"] = [self.cards[card] for card in order]
        return advice, ("", f"{words}The advice comes from your own functions.")

    def draw_still(self, ax: Axes) -> None:
        cards = Counter(self.view["have"] or self.popularity).most_common(20)[::-1]
        ax.barh([card[:40].replace("$", "") for card, _ in cards], [count for _, count in cards])
        ax.set_title("Your deck" if self.view["have"] else "Decks that play each card")
