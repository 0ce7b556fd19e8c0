"""A marking scheme, read as a model answer, a list of items with marks, and advice for staff."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz.fuzz import ratio

from kmeans_lib.errors import InputError

ALIKE = 80  # of 100: two wordings this close are one item, if no other comes near

_HEADING = re.compile(r"^[#*_ ]*rubric[*_:. ]*$", re.IGNORECASE | re.MULTILINE)
_BULLET = r"(?:[-*+]|\d+[.)])[ \t]+"
_LIST = re.compile(
    rf"^ ?{_BULLET}.*(?:\n(?!#).*\S.*|\n\s*\n(?:[ \t]+\S| ?{_BULLET}).*)*", re.MULTILINE
)
_ITEM = re.compile(r"\[ *([-+−]?) *(\d{1,6}(?:[.,]\d+)?|\.\d+) *\]:?\s+(\S.*)", re.DOTALL)
_FIGURE = re.compile(r"\d+")
_NOTE = re.compile(rf"\n\s*(?:>[ \t]*|{_BULLET})")
_END = re.compile(r"^([ \t]*).*END SOLUTION", re.MULTILINE)
_BLOCK = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    words: str  # for students
    weight: float  # as typed
    signed: bool = False  # written [+1] or [-1]: no part of a full answer
    note: str = ""  # for staff

    def __str__(self) -> str:
        line = f"- [{self.weight:{'+' if self.signed else ''}g}] {self.words}"
        return "\n  - ".join([line, *self.note.splitlines()])

    @property
    def is_expected(self) -> bool:
        """Whether a full answer has it."""
        return not self.signed and self.weight > 0


@dataclass(frozen=True)
class Rubric:
    """A scheme in plain prose is all `answer`, and has no items."""

    points: float
    answer: str
    items: tuple[Item, ...] = ()
    advice: str = ""

    @classmethod
    def parse(cls, scheme: str, points: float) -> "Rubric":
        heading = _HEADING.search(scheme)
        listed = heading and _LIST.search(scheme, heading.end())
        entries = re.split(rf"(?m)^ ?{_BULLET}", listed[0])[1:] if listed else []
        if not (heading and listed and any(_ITEM.match(entry) for entry in entries)):
            return cls(points, scheme.strip())
        items = tuple(map(_item, entries))
        for n, item in enumerate(items):
            if item.words in (earlier.words for earlier in items[:n]):
                raise InputError(f"The rubric has the item {item.words!r} twice.")
        around = scheme[heading.end() : listed.start()], scheme[listed.end() :]
        advice = "\n\n".join(filter(None, map(str.strip, around)))
        return cls(points, scheme[: heading.start()].strip(), items, advice)

    def __str__(self) -> str:
        listed = ["**Rubric**", "\n".join(map(str, self.items))] if self.items else []
        return "\n\n".join(filter(None, [self.answer, *listed, self.advice]))

    @cached_property
    def start(self) -> float:
        """The mark with nothing ticked. A list of deductions starts from full marks."""
        weights = [item.weight for item in self.items] or [0]
        return self.points if max(weights) <= 0 > min(weights) else 0.0

    def marks(self, item: Item) -> float:
        """What an item is worth, once the expected items are scaled to the cell's points."""
        return item.weight * self.points / self._expected if self._expected else item.weight

    @cached_property
    def _expected(self) -> float:
        return sum(item.weight for item in self.items if item.is_expected)

    def score(self, ticked: Collection[str]) -> float:
        earned = sum(self.marks(item) for item in self.items if item.words in ticked)
        return round(min(max(self.start + earned, 0.0), self.points), 6)


def scheme_in(code: str) -> str:
    """The Markdown in the comments of a code cell's MARK SCHEME block."""
    block = _BLOCK.search(code)
    return textwrap.dedent(re.sub(r"(?m)^[ \t]*#", "", block[1])).strip() if block else ""


def without_scheme(code: str) -> str:
    return _BLOCK.sub("", code).rstrip() if _BLOCK.search(code) else code


def with_scheme(code: str, scheme: str) -> str:
    """The block goes at the end of the solution, where nbgrader removes it from the release."""
    code = without_scheme(code) + "\n"
    *_, (place, indent) = (len(code), ""), *((e.start(), e[1]) for e in _END.finditer(code))
    comments = (f"# {line}".rstrip() for line in scheme.splitlines())
    block = ["### BEGIN MARK SCHEME", *comments, "### END MARK SCHEME"]
    return (code[:place] + "".join(f"{indent}{line}\n" for line in block) + code[place:]).rstrip()


@lru_cache(maxsize=256)
def successors(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """What each old wording has become, where that is certain: it is unchanged, or it and one
    new wording are alike and neither is like any other."""
    gone, come = [w for w in old if w not in new], [w for w in new if w not in old]
    found = {words: words for words in old if words in new}
    for words in gone:
        alike = _alike(words, come)
        if len(alike) == 1 and _alike(alike[0], gone) == [words]:
            found[words] = alike[0]
    return found


def _alike(words: str, others: Iterable[str]) -> list[str]:
    """Another figure makes another claim, however alike the words are."""
    close = (other for other in others if ratio(words, other, processor=str.casefold) >= ALIKE)
    return [other for other in close if _FIGURE.findall(other) == _FIGURE.findall(words)]


def _item(entry: str) -> Item:
    words, *notes = (" ".join(part.split()) for part in _NOTE.split(entry))
    if not (found := _ITEM.match(words)):
        raise InputError(f"The rubric item {words!r} needs marks and words, as in: - [2] Says why.")
    sign, number, words = found.groups()
    weight = float(number.replace(",", ".")) * (-1 if sign in ("-", "−") else 1)
    return Item(words, weight, bool(sign), "\n".join(filter(None, notes)))
