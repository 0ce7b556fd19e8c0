"""Deal answers to markers who have no access, as one file each, and take their marks back."""

import base64
import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from nbgrader.api import Gradebook

from kmeans_course.course.atomic import replacing
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook import tables
from kmeans_course.gradebook.names import safe_id, unused
from kmeans_course.gradebook.sheets import Sheet, read_sheets, write_sheets
from kmeans_course.gradebook.tasks import Task, read_tasks
from kmeans_course.gradebook.totals import MAX_LISTED
from kmeans_course.marking.anonymity import Names
from kmeans_course.marking.cards import Json, across_class
from kmeans_course.marking.entries import Entry, Outcome, alias, enter, read_class
from kmeans_course.marking.shell import page
from kmeans_course.marking.views import Reader, described
from kmeans_course.pages.render import title
from kmeans_course.pages.text import media_type
from kmeans_lib.errors import InputError

FOLDER = "marking"
FORMAT = 1
MAX_BYTES = 100_000_000


def share(course: Course, master: Master, markers: Sequence[str]) -> Summary:
    """Equal shares, cut question by question, so that few markers split any one question."""
    markers = list(dict.fromkeys(" ".join(name.split()) for name in markers))
    if not all(markers):
        raise InputError("Give each marker a name: --share TA1 TA2")
    summary, taken, lent = Summary(), set[str](), list[Json]()
    with course.gradebook() as gradebook:
        tasks, names = read_tasks(gradebook, master), Names(gradebook)
        sheets = {alias(sheet): sheet for sheet in read_class(course, gradebook, master)}
        waiting = [
            card
            for task in tasks.values()
            if task.is_by_hand
            for card in across_class(task, sheets.values(), names)
            if card["state"] in ("unmarked", "changed")
        ]
        if not waiting:
            raise InputError(f"No answer in {master.name} is left to mark.")
        free = [card for card in waiting if card["lent"] in ("", *markers)]
        if others := ", ".join(sorted({card["lent"] for card in waiting} - {"", *markers})):
            done = "stay with them" if free else "were all that is left, and have been dealt again"
            summary.lines.append(f"The answers that were shared with {others} {done}.")
        dealt, reader = free or waiting, Reader(course, master, names, _embedded)
        for n, marker in enumerate(markers):
            cards = dealt[n * len(dealt) // len(markers) : (n + 1) * len(dealt) // len(markers)]
            if not cards:
                summary.lines.append(f"{marker}: no answer is left over.")
                continue
            taken.add((stem := unused(safe_id(marker), "", taken)).casefold())
            path = Path(FOLDER, f"{master.name}-{stem}.html")
            boot = _contents(master, tasks, sheets, reader, cards) | {"marker": marker}
            with replacing(course.root / path) as partial:
                partial.write_bytes(page(boot).encode())
            lent += (card | {"lent": marker} for card in cards)
            questions = counted(len({card["cell"] for card in cards}), "question")
            answers = counted(sum(len(card["students"]) for card in cards), "answer")
            summary.lines.append(f"{marker}: {answers} to {questions}, in {path}")
        _lend(gradebook, master, tasks, lent)
    summary.lines += [
        "These files hold model answers. Each marker opens theirs in a browser and saves their",
        f"marks from it. Then run: kmeans-course mark {master.name} --import FILE...",
    ]
    return summary


def take_back(course: Course, master: Master, paths: Sequence[Path]) -> Summary:
    returned = [(path, _entries(path, master.name)) for path in paths]  # all are sound, or none
    summary, outcomes = Summary(), list[Outcome]()
    with course.gradebook() as gradebook:
        tasks = read_tasks(gradebook, master)
        for path, entries in returned:
            found = enter(gradebook, master, tasks, entries)
            fates = Counter(outcome.fate for outcome in found)
            known = f", {fates['known']:,} already there" if fates["known"] else ""
            summary.lines.append(f"{path}: {counted(fates['saved'], 'mark')} entered{known}.")
            outcomes += found
    problems = defaultdict(list)
    for outcome in outcomes:
        if heading := _problem(outcome):
            reason = f": {outcome.standing.reason}" if outcome.standing else ""
            problems[heading].append(f"{outcome.entry.cell}, answer {outcome.alias[:5]}{reason}")
    for heading, listed in problems.items():
        summary.section(heading, listed, failure=True, most=MAX_LISTED)
    return summary


def _problem(outcome: Outcome) -> str:
    if outcome.fate == "unplaced":
        return "Not entered: this course has no such submission"
    if outcome.fate == "known":
        return ""
    if not outcome.standing:
        return "Kept until their question is back in the lab"
    return {
        "conflict": "In conflict; both marks are kept for you to choose between",
        "changed": "Changed since they were shared, so they need a new look",
        "flagged": "Flagged for a second opinion",
        "unmarked": "Begun but not confirmed" if outcome.entry.mark.is_begun else "",
    }.get(outcome.standing.state, "")


def _contents(
    master: Master,
    tasks: dict[str, Task],
    sheets: dict[str, Sheet],
    reader: Reader,
    cards: list[Json],
) -> Json:
    blocks: dict[str, int] = {}  # most students have the same figures, and each is stored once
    answers, work = {}, {}
    for card in cards:
        about = tasks[card["cell"]], sheets[card["students"][0]]
        answers[card["key"]] = reader.answer(*about)
        work[card["key"]] = [blocks.setdefault(block, len(blocks)) for block in reader.work(*about)]
    asked = [tasks[cell] for cell in dict.fromkeys(card["cell"] for card in cards)]
    return {
        "lab": master.name,
        "store": secrets.token_hex(8),
        "shared": {
            "title": title(master),
            "tasks": list(described(master, asked).items()),
            "cards": [card | {"lent": ""} for card in cards],
            "answers": answers,
            "work": work,
            "blocks": list(blocks),
        },
    }


def _embedded(sheet: Sheet, path: Path, number: int) -> str:
    return f"data:{media_type(path.name)};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _lend(gradebook: Gradebook, master: Master, tasks: dict[str, Task], cards: list[Json]) -> None:
    tables.lock(gradebook, master.name)
    sheets = {alias(sheet): sheet for sheet in read_sheets(gradebook, master).values()}
    for card in cards:
        for sheet in map(sheets.__getitem__, card["students"]):
            sheet.slots[card["cell"]] = replace(sheet.slot(tasks[card["cell"]]), lent=card["lent"])
    write_sheets(gradebook, master.name, tasks.values(), sheets.values())
    gradebook.db.commit()


def _entries(path: Path, lab: str) -> list[Entry]:
    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{path}: {cause}. Nothing was imported.") from None

    try:
        if path.stat().st_size > MAX_BYTES:
            refuse(f"it is larger than {MAX_BYTES // 10**6} MB, so it is no file of marks")
        raw = path.read_bytes()
    except OSError as error:
        refuse(str(error.strerror))
    if raw.lstrip().startswith(b"<"):
        refuse('this is the page, which holds no marks. Ask for the file that "Save marks" writes')
    try:
        found = json.loads(raw, parse_constant=str)
        version, theirs, entries = found["format"], found["lab"], list(found["entries"])
    except (ValueError, KeyError, TypeError, RecursionError):
        refuse('it is damaged, or is not a file that "Save marks" wrote')
    if version != FORMAT:
        refuse("another version of the kit wrote it")
    if theirs != lab:
        refuse(f"it holds marks for {theirs!r}, not for {lab}")
    try:
        return [Entry.of(entry) for entry in entries]
    except InputError as error:
        refuse(str(error))
