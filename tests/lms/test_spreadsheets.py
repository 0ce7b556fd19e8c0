import csv

from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.lms.spreadsheets import read_rows

CELL = st.text('a1 ,;\t|"\n', max_size=9)


@settings(max_examples=200)
@given(st.sampled_from(",;\t"), st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4))
def test_a_worksheets_cells_come_back_as_they_were(tmp_path_factory, separator, free_text):
    rows = [["Identifier", "Full name", *"ABCDEF", "Online text", "Comments"]]
    rows += [["Participant 1", "Lee, Ann", *[""] * 6, *cells] for cells in free_text]
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert [cells for _, cells in read_rows(path)] == rows


def test_a_row_knows_its_first_line_and_a_cell_may_be_long(tmp_path):
    essay, path = "word " * 40_000, tmp_path / "long.csv"
    path.write_bytes(f'a,b\n\n"two\nlines",\nc,{essay}'.encode())
    assert read_rows(path) == [(1, ["a", "b"]), (3, ["two\nlines", ""]), (5, ["c", essay])]
