import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_lib.errors import InputError
from kmeans_lib.files import sheets, tables

POINTS = [[1.5, -2], [1250.25, 4], [0.5, 6]]
quick = settings(max_examples=200)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "points.csv"

    def save(content, encoding="utf-8"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\r\n1250.25,4\r\n0.5,6",
        "1.5, -2\r1250.25, 4\r.5, +6e0\r",
        "1.5,\t-2\n1250.25,\t4\n0.5,\t6\n",
        "1,5;-2\n1.250,25;4\n0,5;6\n",
        "1,5\t\u22122\n1\u00a0250,25\t4\n0,5\t6\n",
        "    1.5  -2 \n1250.25   4\n    0.5   6\n",
        "1.5 \t-2\n1250.25 4\n0.5\t6\n",
        "x y\n1,5 -2\n1250,25 4\n0,5 6\n",
        '"1,5","-2"\n"1250,25","4"\n"0,5","6"\n',
        '1.5,-2\n"1,250.25",4\n0.5,6\n',
        "Survey; part 2\n\nx,y\n1.5,-2\n\n,\n1250.25,4\n0.5,6\n\n",
        "sep=;\nPoints, 2027, final;\nx;y\n1,5;-2;\n1250,25;4;\n0,5;6;\n",
        'Marks for "lab 1\n# saved by NumPy\n1.5,-2\n1250.25,4\n0.5,6\n# end',
        ",0,1\n0,1.5,-2\n1,1250.25,4\n2,0.5,6\n",
        '"","x","y"\n"1",1.5,-2\n"2",1250.25,4\n"3",0.5,6\n',
        ",x,y\n,1.5,-2\n,1250.25,4\n,0.5,6\n",
        "[[1.5, -2],\n [1250.25, 4],\n [0.5, 6]]",
        "[[   1.5  -2.  ]\n [1250.25  4.  ]\n [   0.5   6.  ]]",
    ],
)
def test_the_same_points_however_they_are_written(saved, text):
    assert sheets.read_numbers(saved(text))[0].tolist() == POINTS
    one_column = io.StringIO()
    csv.writer(one_column, quoting=csv.QUOTE_ALL).writerows([line] for line in text.splitlines())
    assert sheets.read_numbers(saved(one_column.getvalue()))[0].tolist() == POINTS


@pytest.mark.parametrize(
    "text, numbers",
    [
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("x\n1\n2.5", [[1], [2.5]]),
        ("x;\n1,5;\n2,5;", [[1.5], [2.5]]),
        ("7", [[7]]),
        ('Points\n"1,2"\n"3,4"', [[1, 2], [3, 4]]),
        ('"1,5"\n2', [[1.5], [2]]),
        ("1 250\n2 500", [[1, 250], [2, 500]]),
        ("1,234;5,678", [[1.234, 5.678]]),
        ("id,x\n0,5\n1,6", [[0, 5], [1, 6]]),
    ],
)
def test_small_tables(saved, text, numbers):
    assert sheets.read_numbers(saved(text))[0].tolist() == numbers


@pytest.mark.parametrize(
    "text, message",
    [
        ("", ": there are no numbers"),
        ("x,y\n\n", ": there are no numbers"),
        ("1,2\n\n3\n4,5", ", line 3: this row has length 1, others 2"),
        ("1,2,3\n4,5\n6,7", ", line 1: this row has length 3"),
        ("x,y\n1,2\n3,abc", ", line 3, column 2: 'abc' is not a number"),
        ("abc,2\n3,4", ", line 1, column 1: 'abc'"),
        ("NA,NA\n3,4", ", line 1, column 1: 'NA'"),
        ("1,2\n#N/A,4", ", line 2, column 1: '#N/A'"),
        ("1,(2)\n3,4", ", line 1, column 2"),
        ("1,2\nNaN,4", ", line 2, column 1: 'NaN' is not a number"),
        ("1,2\n1e999,4", ", line 2, column 1"),
        ("1,,3\n4,5,6", ", line 1, column 2: the value is missing"),
        ("1\t2\n1,234\t5", ", line 2, column 1: '1,234' may be thousands or a decimal"),
        ("1,5;2,5\n3.5;4", ", line 2, column 1: '3.5' is not a number like the others"),
        ('1,2\n"3,4\n5,6', ", line 2: a quote"),
        (b"PK\x03\x04\x00\x00", ": this is not a text file"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=f"^points.csv{message}"):
        sheets.read_numbers(saved(text))


def test_a_file_over_the_limit_is_refused(saved):
    with pytest.raises(InputError, match="limit of 1 MB"):
        sheets.read_numbers(saved("1\n" * 2**20), limit=2**20)
    with pytest.raises(InputError, match="limit of 32,768 lines"):
        sheets.read_numbers(saved("1\n" * 2**16), limit=2**20)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert tables.read_text(saved("Voilà Zoë’s coût", encoding)) == "Voilà Zoë’s coût"


@quick
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert tables.decode(text.encode()) == text


@quick
@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", "."), ("|", ".")]),
    st.sampled_from(["", "My points, as measured\n\n", "Run 7 of 9; final\n"]),
)
def test_any_numbers_survive(saved, numbers, style, title):
    separator, mark = style
    text = "\n".join(separator.join(repr(x).replace(".", mark) for x in row) for row in numbers)
    assert sheets.read_numbers(saved(title + text))[0].tolist() == numbers


@quick
@given(st.text('019.,;\t -+e"#[]\r\nx', max_size=30) | st.binary(max_size=30))
def test_any_bytes_give_finite_numbers_or_one_line(saved, content):
    try:
        numbers, _ = sheets.read_numbers(saved(content))
    except InputError as error:
        assert str(error).startswith("points.csv") and "\n" not in str(error)
    else:
        assert numbers.ndim == 2 and numbers.size and np.isfinite(numbers).all()
