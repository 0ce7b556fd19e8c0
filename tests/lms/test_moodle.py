"""Statuses, overrides and extensions, in the words of Moodle's language packs."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_course.lms.export import export
from kmeans_course.lms.sample_download import HEADER
from kmeans_course.lms.systems import read_worksheet
from kmeans_lib.errors import InputError
from tests.lms.conftest import ROWS
from tests.lms.helpers import (
    LAB,
    configured,
    exported,
    gather,
    handed_in,
    lateness,
    moodle,
    row,
    said,
    table,
)

ONE = "one@example.org"
FOREIGN = "Tunniste|Koko nimi|Posti|Tila|Arvosana|Enintään|Muutettava|Palautettu|Arvioitu|Palaute"
WORDS = {  # submitted, draft, reopened, an extension
    "en": ("Submitted for grading", "Draft (not submitted)", "Reopened", "Extension granted until"),
    "de": ("Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)", "Erneut geöffnet", "Bis"),
    "es": ("Enviado para calificar", "Borrador (no enviado)", "Reabierto", "Prórroga hasta"),
    "id": ("Terkirim dan siap dinilai", "Draf (belum dikirim)", "Dibuka kembali", "Hingga"),
    "lt": ("Pateikta vertinimui", "Juodraštis (nepateiktas)", "Vėl atidarytas", "Pratęsta iki"),
}


def march(day):
    return f"{day} March 2027, 10:00"


def take(course, content, day, status="Submitted for grading"):
    rows = [row(1, "Sample One", ONE, march(day), status=status)]
    return gather(course, {moodle("Sample One", 1): content}, rows)


@pytest.fixture
def due(tiny):
    return configured(tiny, due={LAB: "2027-03-01 23:59"})


@pytest.mark.parametrize("language", WORDS)
def test_every_status_in_any_language(tmp_path, language):
    sent, draft, reopened, until = WORDS[language]
    statuses = [sent, f"{sent} - 2 h 5 min - {until}: {march(9)}", draft, f"{reopened} - x"]
    rows = [
        row(n, f"Sample {n}", f"{n}@example.org", march(n), status=status)
        for n, status in enumerate(statuses, 1)
    ]
    header = HEADER if language == "en" else FOREIGN.split("|")
    sheet = read_worksheet(table(tmp_path / "w.csv", rows, header), UTC)
    found = [sheet.status(each) for each in sheet.rows]
    assert [one.handed_in and one.handed_in.day for one in found] == [1, 2, None, None]
    assert [one.changed and one.changed.day for one in found] == [1, 2, 3, None]
    assert [one.due and one.due.day for one in found] == [None, 9, None, None]
    assert [one.note for one in found] == [
        "",
        "",
        *(f"Moodle says “{s}”" for s in (draft, reopened)),
    ]


@pytest.mark.parametrize("status", ["Reopened", "Draft (not submitted)"])
def test_a_reopened_attempt_leaves_the_work_on_time(due, status):
    take(due, b"work", 1)
    outcome = take(due, b"work", 20, status)
    assert outcome.ok and f"{ONE}: Moodle says “{status}”" in said(outcome)
    assert (lateness(due)[ONE].handed_in.day, lateness(due)[ONE].days) == (1, 0)


def test_a_reopened_attempt_does_not_hold_the_export_back(graded, tmp_path):
    again = row(11, "Sample Right", "right@example.org", march(20), status="Reopened")
    assert export(graded, LAB, table(tmp_path / "fresh.csv", [again, *ROWS[1:]])).ok
    line = exported(graded)["right@example.org"]
    assert (line["grade"], line["note"]) == ("11", "Moodle says “Reopened”")


@pytest.mark.parametrize("order", [1, -1])
def test_a_draft_never_replaces_a_hand_in(due, order):
    for step in [(b"sent", 1), (b"draft", 5, "Draft (not submitted)")][::order]:
        take(due, *step)
    assert handed_in(due) == {ONE: b"sent"} and not lateness(due)[ONE].doubt


def test_a_draft_counts_until_it_is_submitted(due):
    assert "Draft (not submitted)" in said(take(due, b"work", 1, "Draft (not submitted)"))
    assert "Draft" not in said(outcome := take(due, b"work", 3)) and outcome.ok
    assert lateness(due)[ONE].days == 2


@pytest.mark.parametrize(
    ("header", "titles", "cells"),
    [
        (HEADER, ["Due date"], lambda day: [march(day)]),
        (FOREIGN.split("|"), ["Eräpäivä"], lambda day: [march(day)]),
        (FOREIGN.split("|"), ["A", "B", "C"], lambda day: [march(1), march(day), march(28)]),
        (FOREIGN.split("|"), ["A", "B", "C"], lambda day: ["", march(day), march(28)]),
        (FOREIGN.split("|"), ["A", "B", "C"], lambda day: [march(1), march(day), ""]),
    ],
)
def test_an_override_of_the_due_date(due, header, titles, cells):
    rows = [row(n, f"Sample {n}", f"{n}@example.org", march(4)) for n in (1, 2)]
    rows = [[*r[:4], *cells(day), *r[4:]] for r, day in zip(rows, (5, 1), strict=True)]
    files = {moodle(f"Sample {n}", n): b"work" for n in (1, 2)}
    outcome = gather(due, files, rows, header=[*header[:4], *titles, *header[4:]])
    assert [(late.days, late.extended) for late in lateness(due).values()] == [
        (0, True),
        (3, False),
    ]
    assert "and counts (1):\n  1@example.org: 2027-03-05" in said(outcome)


def test_an_extension_granted_after_collecting_reaches_the_export(graded, tmp_path):
    rows = [list(cells) for cells in ROWS]
    rows[1][3] += " - Extension granted until: Thursday, 4 March 2027, 9:00 AM"
    export(graded, LAB, table(tmp_path / "fresh.csv", rows))
    assert exported(graded)["late@example.org"]["grade"] == "8"
    assert lateness(graded)["late@example.org"].deadline == datetime(2027, 3, 4, 8)
    gather(graded, {"other.ipynb": b"emailed"})
    assert lateness(graded)["late@example.org"].extended


def test_split_names_are_filled_and_a_missing_column_is_named(graded, tmp_path):
    header = ["Identifier", "First name", "Last name", "Email address", "Grade (Lab)"]
    rows = [[cells[0], *cells[1].partition(" ")[::2], cells[2], "", "100"] for cells in ROWS]
    export(graded, LAB, table(tmp_path / "w.csv", rows, [*header, "Maximum grade"]))
    filled = exported(graded, "moodle_worksheet.csv", "Identifier")
    assert filled["Participant 11"]["Grade (Lab)"] == "91.67"
    with pytest.raises(InputError, match="no column Maximum grade"):
        export(graded, LAB, table(tmp_path / "w.csv", [cells[:5] for cells in rows], header))


PIECES = [" - ", ": ", "(", "Reopened", "Submitted", "1", "2027", "March", " ", "10:00", "："]


@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=3))
def test_any_status_is_a_hand_in_or_has_a_note(tmp_path_factory, statuses):
    rows = [row(n, f"Sample {n}", status=status) for n, status in enumerate(statuses)]
    sheet = read_worksheet(table(tmp_path_factory.getbasetemp() / "fuzz.csv", rows), UTC)
    for found in map(sheet.status, sheet.rows):
        assert bool(found.handed_in) != bool(found.note)
