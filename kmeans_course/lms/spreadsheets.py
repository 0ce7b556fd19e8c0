"""Read tables as a spreadsheet saved them, and write ones that it opens safely."""

import csv
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from kmeans_lib.errors import InputError
from kmeans_lib.files.tables import read_text, reader, split

Table = list[list[str]]
Lines = list[tuple[int, list[str]]]  # each row with the number of its line


def read_rows(path: Path) -> Lines:
    """Every row that holds something, titles and headers included, with its cells as they are."""
    text = read_text(path)
    return list(split(text, max(",;\t|", key=partial(_tidiness, text)), path.name))


def as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a cell as a formula. A lone dash is none."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and cell.strip() != "-"
    return f"'{cell}" if is_formula else cell


def write_csv(path: Path, rows: Iterable[list[str]]) -> None:
    try:
        # Without the byte-order mark Excel garbles accents.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            csv.writer(file).writerows(rows)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _tidiness(text: str, separator: str) -> tuple[int, int]:
    """How well a separator cuts the first rows into the same, large number of cells."""
    widths = Counter(len(cells) for cells in islice(reader(text[: 2**20], separator), 12) if cells)
    scores = (((count - 1) * (width - 1) ** 2, width) for width, count in widths.items())
    return max(scores, default=(0, 0))
