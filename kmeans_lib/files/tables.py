"""Text, and the rows of cells in it, however a person or a spreadsheet saved them."""

import csv
import io
import logging
from pathlib import Path
from typing import Any, NamedTuple

from kmeans_lib.errors import InputError

MAX_BYTES = 32 * 2**20
BINARY = {b"PK": "a workbook or a zip", b"\xd0\xcf": "a workbook", b"\x1f\x8b": "a gzip archive"}

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of every empty file.


class Line(NamedTuple):
    line: int  # where the row starts in the file, counting from 1
    cells: list[str]


def decode(raw: bytes) -> str:
    """Text in the encoding that a byte-order mark names, else UTF-8, else Windows' Western one."""
    from bs4.dammit import UnicodeDammit  # Slow to import, and most processes decode nothing.

    return UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_text(path: str | Path, limit: int = MAX_BYTES) -> str:
    name = Path(path).name or path
    try:
        with open(path, "rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.") from None
    if len(raw) > limit:
        raise InputError(f"{name}: the file is larger than the limit of {limit // 2**20} MB.")
    if "\0" in (text := decode(raw)):
        kind = BINARY.get(raw[:2], f"a binary {Path(path).suffix or 'data'} file")
        raise InputError(f"{name}: this is not a text file but {kind}. Save it as CSV or text.")
    return text


def split(text: str, separator: str, name: str, **dialect: Any) -> list[Line]:
    rows, line, source = [], 1, reader(text, separator, strict=True, **dialect)
    try:
        for cells in source:
            if any(map(str.strip, cells)):
                rows.append(Line(line, cells))
            line = source.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote is misplaced or open ({error}).") from None
    return rows


def reader(text: str, separator: str, **dialect: Any) -> Any:
    csv.field_size_limit(MAX_BYTES)  # A worksheet's cell can hold a whole essay.
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text, newline="")
    return csv.reader(lines, delimiter=separator, **dialect)
