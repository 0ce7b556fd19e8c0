from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.lms.sample_download import HEADER
from kmeans_course.lms.systems import read_worksheet
from kmeans_course.lms.times import TimeColumn
from kmeans_lib.errors import InputError
from tests.lms.helpers import row, table

TIME = datetime(2027, 2, 2, 23, 5)
WHEN = "Tuesday, 2 February 2027, 11:05 PM"
ROWS = [
    row(11, "Échantillon, Zoé", "zoe@example.org", WHEN, comment='Très "bien";\nmerci'),
    row(12, "Sample Müller", "m@example.org", "-"),
]
READ = [("11", "Échantillon, Zoé", "zoe@example.org", TIME), ("12", *ROWS[1][1:3], None)]


def read(path):
    sheet = read_worksheet(path, UTC)
    assert sheet.rows[0].cell(sheet.columns.maximum).startswith("100")
    assert sheet.rows[0].cell(sheet.columns.grade) == ""
    return [(r.number, r.name, r.email, sheet.status(r).changed) for r in sheet.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_as_spreadsheets_save_it(tmp_path, encoding, delimiter):
    rows = [[], HEADER + [""], ROWS[0], [""] * 10, ROWS[1][:-1], ["Total", "", "", "", "0"]]
    path = table(tmp_path / "w.csv", rows, ["Lab 1"], encoding, delimiter=delimiter)
    assert read(path) == READ
    assert read_worksheet(path, UTC).table[:3] == [HEADER, *ROWS]


def test_canvas_ids_that_a_spreadsheet_made_decimals(tmp_path):
    rows = [["Points Possible", "", ""], ["One,\xa0Sample", "412.0", "A"]]
    sheet = read_worksheet(table(tmp_path / "w.csv", rows, ["Student", "ID", "Section"]), UTC)
    assert [(r.name, r.number, r.cells[1]) for r in sheet.rows] == [("One, Sample", "412", "412")]


def test_columns_in_another_order(tmp_path):
    assert read(table(tmp_path / "w.csv", [cells[::-1] for cells in ROWS], HEADER[::-1])) == READ


@pytest.mark.parametrize(
    ("participant", "header"),
    [
        (
            "Teilnehmer/in",
            "ID|Vollständiger Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|Änderbar|"
            "Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
        ),
        ("Участник ", "Номер|Имя|Почта|Статус|Оценка|Максимум|Можно|Ответ|Оценено|Отзыв"),
    ],
)
def test_headers_in_a_known_and_an_unknown_language(tmp_path, participant, header):
    rows = [[c[0].replace("Participant ", participant), *c[1:5], "100,00", *c[6:]] for c in ROWS]
    assert read(table(tmp_path / "w.csv", [header.split("|"), *rows], ["Lab 1"])) == READ


@pytest.mark.parametrize(
    "cell",
    [
        WHEN,
        "Tuesday, February 2, 2027, 11:05\u202fPM",
        "Dienstag, 2. Februar 2027, 23:05",
        "mardi 2 février 2027, 23:05",
        "martes, 2 de febrero de 2027, 23:05",
        "вторник, 2 февраля 2027, 23:05",
        "2027年 02月 2日(火曜日) 23:05",
        "2027-02-02 23:05:00",
        "2027-02-03T00:05:00+01:00",
        "2/2/27 23:05",
    ],
)
def test_spellings_of_a_time(cell):
    assert TimeColumn([cell], UTC).read(cell) == TIME


@pytest.mark.parametrize(
    ("column", "month"),
    [
        (["01/03/2027 10:00", "28/02/2027 10:00"], 3),
        (["01/03/2027 10:00", "02/28/2027 10:00"], 1),
        (["01.03.2027 10:00"], 3),
        (["2027/03/01 10:00"], 3),
    ],
)
def test_the_column_settles_whether_the_day_comes_first(column, month):
    assert TimeColumn(column, UTC).read(column[0]).month == month


@pytest.mark.parametrize("cell", ["01/03/2027 10:00", "1 March 2027", "10:00", "46420.9", "today"])
def test_an_unclear_time_is_an_error(cell):
    with pytest.raises(InputError, match=cell):
        TimeColumn([cell], UTC).read(cell)


@settings(max_examples=40)
@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(
        ["%A, %d %B %Y, %I:%M %p", "%d.%m.%Y %H:%M", "%B %d %Y %I:%M%p", "%Y-%m-%dT%H:%MZ"]
    ),
)
def test_any_time_is_read_to_the_minute(time, spelling):
    cell = time.strftime(spelling)
    assert TimeColumn([cell], UTC).read(cell) == time.replace(second=0, microsecond=0)


def test_the_repeated_hour_is_read_in_the_students_favour():
    times = TimeColumn([], ZoneInfo("Europe/Zurich"))
    assert times.read("31 October 2027, 02:30") == datetime(2027, 10, 31, 0, 30)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER], "lists no students"),
        ([[]], "neither a Moodle"),
        ([["x", "y"], ["1", "2"]], "neither a Moodle"),
        (ROWS, "line 1: the header row is missing"),
        ([HEADER, ROWS[1], ROWS[1]], "line 3: Participant 12 is already on line 2"),
        ([HEADER, [*ROWS[1], "more"]], "line 2: this row has 11 cells"),
        ([HEADER, ["nobody", *ROWS[1][1:]]], "line 2: 'nobody' has no student number"),
    ],
)
def test_a_bad_worksheet_names_its_fault(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_worksheet(table(tmp_path / "w.csv", lines[1:], lines[0]), UTC)


CELL = st.sampled_from([*HEADER[:6], *ROWS[1], "", "Student", "ID", "7", "31/31/31 1:11"])


@settings(max_examples=150)
@given(st.sampled_from([HEADER, ["Student", "ID"], []]), st.lists(st.lists(CELL, max_size=10)))
def test_any_table_is_read_or_refused(tmp_path_factory, header, rows):
    path = table(tmp_path_factory.getbasetemp() / "fuzz.csv", rows, header)
    try:
        sheet = read_worksheet(path, UTC)
        list(map(sheet.status, sheet.rows))
    except InputError as error:
        assert "fuzz.csv" in str(error)
    else:
        assert len(set(map(len, sheet.table))) == 1
