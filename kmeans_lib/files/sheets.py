"""Find a table in a file: its separator, its header, its rows and the numbers in them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import compress, zip_longest
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import numpy as np

from kmeans_lib.errors import InputError
from kmeans_lib.files.tables import MAX_BYTES, Line, read_text, reader, split

BYTES_A_LINE = 32  # Short lines cost the most memory, so a size limit also bounds their number.
SEPARATORS = {",": 2, "\t": 5, ";": 4, "|": 3, " ": 1}  # and how rare each is inside a cell
FOREIGN = {
    "JSON": r'\A[\s\[]*\{\s*"',
    "XML or HTML": r"\A\s*<[?!a-z]",
    "a sparse format (ARFF or LIBSVM)": r"^\{ *\d+ |\A[-+.\d]+( \d+:[-+.\de]+){2}",
}
COMMENT = r"^ *(```.*|[|:+]*[-=]{3}[-=|:+ ]*$|#(?![A-Z/0]+[!?]|N/A|[,;]).*)"  # not Excel's #DIV/0!
ATTRIBUTE = r"""^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(real|numeric|integer)?"""
AMBIGUOUS = "may be thousands or a decimal. Remove the comma, or make it a dot"
YEAR = re.compile(r"(18|19|20)\d\d")
GAP = re.compile(r"\W*|nan|#?n[./]?a\.?|null|none|missing|[-+]?inf|#[a-z/0]+[!?]", re.I)
# How a number is written with each decimal mark. The other mark, or a space, may group thousands.
FORM = r"[-+−–]?(?=[%s]?\d)([1-9]\d{0,2}([%s '’]\d{3})+|\d*)([%s]\d*)?(?<!,)([eE][-+−]?\d+)?"
NUMBER = {mark: re.compile(FORM % (mark, other, mark)) for mark, other in (".,", ",.")}


class Sheet(NamedTuple):
    name: str
    header: list[str]  # empty if the file has none
    rows: list[Line]
    numbers: np.ndarray  # (rows, columns), with NaN for a gap or text
    classes: Sequence[int] = ()  # the columns that the file declares to be no measurements
    separator: str = ","

    def fault(self, row: int, column: int, cause: str = "is not a number like the others") -> str:
        line, cells = self.rows[row]
        what = f"{cells[column][:30]!r} {cause}" if cells[column] else "the value is missing"
        return f"{self.name}, line {line}, column {column + 1}: {what}."


def read_numbers(path: str | Path, limit: int = MAX_BYTES) -> tuple[np.ndarray, list[int]]:
    """A finite number from every cell but pandas' or R's row numbers, and each row's line."""
    sheet = read(path, limit)
    for row, column in np.argwhere(np.isnan(sheet.numbers)):
        raise InputError(sheet.fault(row, column))
    counted = sheet.header[:1] == [""] and (np.diff(sheet.numbers[:, 0]) == 1).all()
    return sheet.numbers[:, int(counted) :], [row.line for row in sheet.rows]


def read(path: str | Path, limit: int = MAX_BYTES) -> Sheet:
    name = Path(path).name
    text = re.sub("[\u00a0\u202f\x1a]", " ", re.sub("\r\n?", "\n", read_text(path, limit)))
    if text.count("\n") > (most := limit // BYTES_A_LINE):
        raise InputError(f"{name}: the file is longer than the limit of {most:,} lines.")
    for kind in (kind for kind, sign in FOREIGN.items() if re.search(sign, text, re.M)):
        raise InputError(f"{name}: this is {kind}, which is not read. Save it as CSV.")
    if not re.search(r"^[-+]?\.?\d", text, re.M):  # Excel may have had it in one column.
        text = re.sub(r'(?m)^"((?:[^"\n]|"")*)" *$', lambda line: line[1].replace('""', '"'), text)
    if re.search(r"^ *\[[\[ ]*[-+.\d]", text, re.M):  # a printed list or array
        text = re.sub(r"[\[\]]", " ", text)
    if arff := re.findall(ATTRIBUTE, text, re.M | re.I):
        text = re.sub(r"(?m)^[ \t]*[@%].*", "", text).replace("\\'", "’").replace("'", '"')
    text = re.sub(COMMENT, "", text, flags=re.M)
    sample = _sample(re.findall(r"(?m)^[^\d\n]*\d.*", text))
    separator = max(SEPARATORS, key=partial(_numbers_found, sample))
    try:
        rows = split(text, separator, name, skipinitialspace=True)
    except InputError:  # R and databases write a quote inside quotes as \"
        rows = split(text, separator, name, skipinitialspace=True, escapechar="\\")
    for _, cells in rows:
        cells[:] = [cell.strip(' \t"') for cell in cells]
    if not any(is_number(cell) for _, cells in rows for cell in cells):
        raise InputError(f"{name}: there are no numbers in the file.")
    header = [title.strip("'\"") for title, _ in arff]
    classes = [column for column, (_, numeric) in enumerate(arff) if not numeric]
    last = [*filter(None, rows[-1].cells)]
    for at, (_, top) in enumerate(rows[:9], 1):  # scikit-learn's "rows, columns, class names"
        counts = top[:2] == [str(len(rows) - at), str(len(last) - 1)]
        if counts and any(map(is_text, top)) and not any(map(is_text, last)):
            rows, classes = rows[at:], [len(last) - 1]
            break
    if not (arff or classes):
        header, rows = _under_header(rows)
    sheet = Sheet(name, header, rows, np.empty(0), classes, separator)
    _square(sheet)
    numbers = _numbers(sheet)
    return sheet._replace(numbers=np.where(np.isfinite(numbers), numbers, np.nan))


@lru_cache(maxsize=4096)
def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_text(cell: str) -> bool:
    return not (is_number(cell) or GAP.fullmatch(cell))


def _sample(rows: list) -> list:
    return rows[:: -1 - len(rows) // 30]


def _numbers_found(lines: list[str], separator: str) -> list[int]:
    """How many lines a separator makes: several numbers, only numbers, some numbers."""
    scores = [(False, False, 0)]
    for line in lines:
        raw: list[str] = next(reader(line[:4000], separator, skipinitialspace=True), [])
        cells = [cell.strip(' \t"') for cell in raw[:50]]
        found = [is_number(cell) for cell in cells if not GAP.fullmatch(cell)]
        only = any(found) and all(found)
        weight = 0 if separator == " " and "," in line else SEPARATORS[separator]
        scores.append((only and len(found) > 1, only, weight * any(found)))
    return np.sum(scores, axis=0).tolist()


def _under_header(rows: list[Line]) -> tuple[list[str], list[Line]]:
    """The header, if there is one, and the rows of data, without the titles above them."""
    sample = _sample([cells for _, cells in rows if any(map(is_number, cells))])
    width, columns = median_high(map(len, sample)), list(zip_longest(*sample, fillvalue=""))
    numeric = [sum(map(is_number, column)) >= sum(map(is_text, column)) for column in columns]
    top = Line(0, [])
    for first, row in enumerate(rows):
        cells = [*compress(row.cells, numeric)]
        words, numbers = sum(map(is_text, cells)), sum(map(is_number, cells))
        if _is_numbered_header(row.cells, rows[first + 1 : first + 30]):
            return row.cells, rows[first + 1 :]
        if numbers >= max(words, 1) and (len(row.cells) == width or not is_text(row.cells[0])):
            break
        is_wide = len(row.cells) >= width - 1 and (width == 1 or any(row.cells[1:]))
        if words and is_wide and _variety(row, width) >= _variety(top, width):
            top = row
    gaps = [row for row in rows[:first] if not any(map(is_text, compress(row.cells, numeric)))]
    return top.cells, [row for row in gaps if row.line > top.line] + rows[first:]


def _variety(row: Line, width: int) -> int:
    """A header has many different names, as a title or a row of units does not, and none spare."""
    return len({*row.cells[:width]} - {""}) - sum(map(bool, row.cells[width:]))


def _is_numbered_header(cells: list[str], below: list[Line]) -> bool:
    """Whether a row holds years, or the 0, 1, 2 that pandas writes, and not a point."""
    if len(names := [*filter(is_number, cells)]) < 2 or not below:
        return False
    rest = [cell for row in below for cell in row.cells[1:]]
    if names == [str(count) for count in range(len(names))]:
        return len(names) > 2 or not cells[0] or not any(map(str.isdecimal, rest))
    years = [name for name in names if YEAR.fullmatch(name)]
    return names == sorted({*years}) and not any(map(YEAR.fullmatch, rest[: len(names) - 1]))


def _square(sheet: Sheet) -> None:
    """Give every row the same length, without empty columns. A note in words is cut to fit."""
    name, header, rows, *_ = sheet
    if not (full := [row for row in rows if any(map(is_number, row.cells))]):
        raise InputError(f"{name}: there are no numbers under the header.")
    width, first = median_high(len(row.cells) for row in full), full[0].cells
    if 0 < len(header) == width - 1 and first[-1] and (first[0] in ("0", "1") or is_text(first[0])):
        header.insert(0, "")  # R and pandas give their row names no title.
    used = [any(cells) for cells in zip_longest(header, *(row.cells for row in full))]
    may_end_early = bool(header) and sheet.separator != " "
    width = max(width, len(header) * may_end_early)
    for line, cells in full:
        if any(cells[width:]) or (any(used[len(cells) : width]) and not may_end_early):
            lengths = f"length {len(cells)}, others {width}"
            raise InputError(f"{name}, line {line}: this row has {lengths}.")
    for cells in filter(None, [header, *(row.cells for row in rows)]):
        cells[:] = compress(cells + [""] * width, used[:width])


def _numbers(sheet: Sheet) -> np.ndarray:
    """Decimal commas and grouped thousands are read too, in one style for the whole file."""
    with suppress(ValueError):
        return np.array([row.cells for row in sheet.rows], dtype=float)
    cells = {cell for row in sheet.rows for cell in row.cells}
    fits = {mark: set(filter(form.fullmatch, cells)) for mark, form in NUMBER.items()}
    mark = max(",." if sheet.separator == ";" else ".,", key=lambda mark: len(fits[mark]))
    if fits["."] == fits[","] and sheet.separator != ";":
        for row, (_, own) in enumerate(sheet.rows):
            for column in (at for at, cell in enumerate(own) if "," in cell and cell in fits[mark]):
                raise InputError(sheet.fault(row, column, AMBIGUOUS))
    plain = str.maketrans(dict.fromkeys(".,'’ ") | {mark: ".", "−": "-", "–": "-"})
    values = {cell: float(cell.translate(plain)) for cell in fits[mark]}
    return np.array([[values.get(cell, np.nan) for cell in row.cells] for row in sheet.rows])
