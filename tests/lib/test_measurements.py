import csv
import io
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from kmeans_lib import data
from kmeans_lib.errors import InputError

TREES = "kind,len,wid,class\noak,1.5,2,0\nelm,5,6.5,1\nelm,4,7,1\n"
POINTS = [[1.5, 2], [5, 6.5], [4, 7]]
quick = settings(max_examples=200)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("measurements") / "trees.csv"

    def table(text, *options):
        path.write_text(text, encoding="utf-8")
        return data.table(path, *options)

    return table


@pytest.mark.parametrize(
    "text, names, said",
    [
        (TREES, "len wid", "Left out: kind (text), class (a class)"),
        (TREES + "oak,,,\nash,NA,1,0\nash,2\n", "len wid", ": 3 (line 5, 6, 7)"),
        (TREES + "Total,10.5,15.5,2\n\nSource: a survey", "len wid", ": 2 (line 5, 7)"),
        ("Trees,,\n,,\nkind,a,b\n,cm,cm\noak,1.5,2\nelm,5,6.5\nelm,4,7", "a b", "from line 5"),
        ("day;a;b\n1 May 2020;1,5;2\n2 May 2020;5;6,5\n3 May 2020;4;7", "a b", "day (text)"),
        ('a b\n"old oak" 1.5 2\n"elm" 5 6.5\n"ash" 4 7', "a b", "column 1 (text)"),
        ("   a  b\n0  1.5  2\n1  5  6.5\n2  4  7", "a b", "column 1 (counts the rows)"),
        ('"k","a","b"\n"a \\"B\\", c",1.5,2\n"elm",5,6.5\n"ash",4,7', "a b", "k (text)"),
        ("#,a,b,TreeID\n1,1.5,2,70\n2,5,6.5,9\n4,4,7,8", "a b", "TreeID (an identifier)"),
        (",a,b\n7,1.5,2\n0,5,6.5\n3,4,7", "a b", "column 1 (counts the rows)"),
        ("a,b,c\n1.5,2,\n5,6.5,1\n4,7,?", "a b", "c (mostly gaps)"),
        ("0,1\n1.5,2.0\n5.0,6.5\n4.0,7.0", "0 1", "from line 2"),
        ("0,1,2\n1.5,2,oak\n5,6.5,elm\n4,7,elm", "0 1", "2 (text)"),
        ("tree,2019,2020\noak,1.5,2\nelm,5,6.5\nash,4,7", "2019 2020", "tree (text)"),
        ("| a | b |\n|---|--:|\n| 1.5 | 2 |\n| 5 | 6.5 |\n| 4 | 7 |", "a b", "3 of 3 rows"),
        (
            "% It's made up\n@relation t\n@ATTRIBUTE 'a' REAL\n@attribute b numeric\n"
            "@attribute c {0,9}\n@attribute d string\n@data\n"
            "1.5,2,0,'x, y'\n5,6.5,9,z\n?,1,0,z\n4,7,9, 'it\\'s'",
            "a b",
            "c (a class), d (text)",
        ),
    ],
)
def test_the_measurements_are_found_and_the_rest_is_reported(read, text, names, said):
    table = read(text)
    assert (table.X.tolist(), table.names) == (POINTS, names.split())
    assert said in table.summary


@pytest.mark.parametrize(
    "file, load",
    [("iris", load_iris), ("wine_data", load_wine), ("breast_cancer", load_breast_cancer)],
)
def test_scikit_learns_files_give_what_it_loads_from_them(read, file, load):
    path = files("sklearn.datasets.data") / f"{file}.csv"
    assert (data.points(path) == load().data).all()
    from_a_spreadsheet = "Measurements,,\n,,\n" + path.read_text().replace("\n", ",\n")
    assert np.array_equal(read(from_a_spreadsheet).X, load().data)


@pytest.mark.parametrize(
    "text", ["0,1\n2,3", "1,2\n1.5,1.8", "1990,1995\n1991,1999", "2,2,a\n1,1,b\n3,4,a"]
)
def test_a_first_point_is_not_taken_for_a_header(read, text):
    assert len(read(text).X) == len(text.split())


def test_a_counter_needs_no_name_and_can_be_asked_for(read):
    text = "\n".join(f"{row + 1},{row * row}" for row in range(12))
    assert read(text).names == ["column 2"]
    assert read(text, [1]).X.ravel().tolist() == list(range(1, 13))


@pytest.mark.parametrize("columns", [["WID", "class"], [3, 4], ["3-4"], ["wid, 4", "3"]])
def test_columns_are_chosen_by_name_or_number_and_only_their_gaps_count(read, columns):
    assert read(TREES + "oak,,1,0", columns).X.tolist() == [[2, 0], [6.5, 1], [7, 1], [1, 0]]


def test_standardising_leaves_a_constant_column_at_zero(read):
    table = read("a,b\n1,0.1\n5,0.1\n3,0.1", (), True)
    assert pytest.approx(np.array([[-1, 0], [1, 0], [0, 0]]) * 1.5**0.5) == table.X


def test_points_prints_the_summary_of_a_file_only(tmp_path, capsys):
    (tmp_path / "trees.csv").write_text(TREES)
    data.points("flower"), data.points(tmp_path / "trees.csv")
    assert capsys.readouterr().out.startswith("Used 2 of 4 columns: len, wid\n")


@pytest.mark.parametrize(
    "text, columns, message",
    [
        (TREES + "oak,about 3,1,0", (), "line 5, column 2: 'about 3' is not a number"),
        (TREES + "oak,1,2,0,9", (), "line 5: this row has length 5"),
        ("a;b\n1,5;2.5\n3,5;4.5\n5,5;6.5", (), "line 2, column 2: '2.5' is not a number like"),
        (TREES, ["kind"], "line 2, column 1: 'oak'"),
        (TREES, ["lenght"], "Did you mean len"),
        ("id,kind\n1,oak\n2,elm", (), "no column is a measurement"),
        ("a,b\n1,\n,2", (), "every row has a gap"),
        ('"kind","home"\n"oak","Flat 3 High St"', (), "no numbers"),
        ('[\n  {"a": 1,\n "b": 2}]', (), "JSON"),
        ("<table><tr><td>1", (), "HTML"),
        ("1 1:0.5 3:2\n0 1:0.1 2:7", (), "LIBSVM"),
        ("@attribute a real\n@data\n{0 1.5}", (), "sparse"),
        ("PK\3\4\0", (), "workbook"),
    ],
)
def test_a_refusal_names_its_cause(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns)


@quick
@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=2), min_size=2, max_size=8),
    st.text('ab ,;"', max_size=6),
    st.integers(0, 2),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("|", ".")]),
)
def test_a_text_column_anywhere_changes_nothing(read, numbers, word, at, style):
    rows = [["x", "y"], *([repr(x).replace(".", style[1]) for x in row] for row in numbers)]
    text = io.StringIO()
    csv.writer(text, delimiter=style[0]).writerows([*r[:at], f"w{word}", *r[at:]] for r in rows)
    assert read(text.getvalue()).X.tolist() == numbers


@quick
@given(
    st.lists(st.sampled_from([*'012.,;\t "#\n\n\nx?', "2019", "id", "@attribute a\n"]), max_size=30)
)
def test_any_text_gives_named_finite_columns_or_one_line(read, pieces):
    try:
        table = read("".join(pieces))
    except InputError as error:
        assert str(error).startswith("trees.csv") and "\n" not in str(error)
    else:
        assert table.X.size and np.isfinite(table.X).all() and len(table.names) == table.X.shape[1]
