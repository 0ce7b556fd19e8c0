"""Deck lists as people write them: a line such as `4 Lightning Bolt` for each card."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize

from kmeans_lib.errors import InputError

BASIC_LANDS = ("Plains", "Island", "Swamp", "Mountain", "Forest")
MAX_CARDS = 1000
MAX_LINE = 200  # characters

_COUNT_FIRST = re.compile(r'"?(?P<count>[0-9]+)"? ?[x×]?[ ,;|]+(?P<name>.+)', re.IGNORECASE)
_COUNT_LAST = re.compile(r'(?P<name>.+?)[ ,;|]+[x×]? ?"?(?P<count>[0-9]+)"?', re.IGNORECASE)
_PRINTING = re.compile(r" \(\w{2,6}\)( \S+)?( \*\w\*)?$| ?\[\w*\] ?|(?<=[a-z])\|\d*[A-Z].*")
_HEADING = re.compile(
    r"(?!\d+$)((main|deck|board|list|other|non|land|creature|spell|instant|sorcer(y|ie)|sorc|artifact"
    r"|enchantment|planeswalker|card|name|count|qty|quantity|total|and|about)s?|[\W\d])*",
    re.IGNORECASE,
)
_SECTION = re.compile(  # A heading that switches the reading of cards off, or on again.
    r"(?i)[\W\d]*((?P<off>(side|maybe)board\b.*|companion|metadata|tokens?)"
    r"|deck|main ?(deck|board)?|commander)[\W\d]*"
)
_MARKUP = re.compile(r'\W{0,9}(<[?\w]|\{\s*")')
_WIDE_HEADER = re.compile(r"(?i)(?=.*\b(count|quantity|qty)\b)(?=.*\bname\b)(.*?[,;\t]+\"?\w){2}")
_COMMENTS = ("#", "//", "SB:", "Name ")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u2013\u2014", "''--", "\ufeff\\")


def parse(text: str) -> list[str]:
    """The main deck in a list, one name for each copy. A name with no count is one copy.

    Headings, comments, set codes and the sideboard are left out.
    """
    if _MARKUP.match(text):
        raise InputError("This deck list is XML or JSON, as a .dek file is. Export it as text.")
    names: list[str] = []
    skipping = ""  # the heading of a section that is not part of the main deck
    gaps: list[int] = []  # how many cards come before each blank line
    for number, raw in enumerate(text.splitlines(), 1):
        line = " ".join(normalize("NFKC", raw).translate(_TYPOGRAPHY).split()).strip(" ,;|")
        if _WIDE_HEADER.match(raw[:MAX_LINE]):
            raise InputError(f"Line {number} heads a table. Keep only its counts and names.")
        if len(line) > MAX_LINE:
            raise InputError(f"Line {number} of the deck list is over {MAX_LINE} characters long.")
        if section := _SECTION.fullmatch(line):
            skipping = (section["off"] or "").lower()
            gaps = gaps if skipping else []
        elif not line:
            gaps.append(len(names))
            skipping = skipping if "board" in skipping else ""
        elif not (skipping or line.startswith(_COMMENTS) or _HEADING.fullmatch(line)):
            count, name = _entry(line, number)
            if len(names) + count > MAX_CARDS:
                raise InputError(f"Line {number} takes the deck list past {MAX_CARDS} cards.")
            names += [name] * count
    # Some sites mark the sideboard only by a blank line after a full deck.
    return names[: next((gap for gap in gaps if 60 <= gap >= len(names) - 15), len(names))]


def _entry(line: str, number: int) -> tuple[int, str]:
    if re.match(r"-\d|\d+[.,]\d", line):
        raise InputError(f"Line {number} of the deck list, {line!r}, needs a whole count.")
    line = _PRINTING.sub(" ", line).strip(" -*\u2022")
    match = _COUNT_FIRST.fullmatch(line) or _COUNT_LAST.fullmatch(line)
    count, name = (int(match["count"]), match["name"]) if match else (1, line)
    if not re.search(r"[^\W\d]", name):
        raise InputError(f"Line {number} of the deck list names no card.")
    return count, name.strip(' "')


def to_text(names: Iterable[str]) -> str:
    """The deck list for these cards, one name a copy, in the order in which they first appear."""
    return "\n".join(f"{count} {name}" for name, count in Counter(names).items())
