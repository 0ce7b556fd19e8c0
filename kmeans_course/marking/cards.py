"""What the page is told. A card is one answer to one task, standing for all identical to it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any

from kmeans_course.gradebook.hand_marks import basis_of
from kmeans_course.gradebook.sheets import Sheet
from kmeans_course.gradebook.standing import NEW_POINTS, NEW_RUBRIC, Standing, passed, standing
from kmeans_course.gradebook.tasks import NOTES, Task, label
from kmeans_course.marking.anonymity import Names
from kmeans_course.marking.entries import alias
from kmeans_course.marking.orders import by_length, by_wording

Json = dict[str, Any]
TWIN = "An identical answer has this mark."


def key(cell: str, student: str) -> str:
    return f"{cell}/{student}"


def state(task: Task, sheet: Sheet) -> Json:
    """The part of a card that changes as it is marked."""
    slot, now = sheet.slot(task), sheet.standing(task)
    mark = now.mark if now.mark.is_begun else replace(now.mark, ticks=passed(task, sheet.record))
    rivals = (standing(task, sheet.record, replace(slot, mark=m)) for m in slot.disputes)
    return {
        "state": now.state,
        "reason": now.reason,
        "routine": now.reason in (NEW_POINTS, NEW_RUBRIC),  # so all alike may be accepted at once
        "mark": vars(mark),
        "stored": vars(slot.mark) if mark.is_begun and mark != slot.mark else None,
        "rivals": [vars(rival.mark) for rival in rivals],
        "basis": basis_of(task, sheet.record),
        "revision": slot.revision,
        "lent": slot.lent,
        "automatic": now.automatic,
        "extra": now.extra,
    }


def card(task: Task, sheets: list[Sheet], names: Names) -> Json:
    first = sheets[0]
    shown = {
        "key": key(task.cell, alias(first)),
        "cell": task.cell,
        "students": [alias(sheet) for sheet in sheets],
        "text": names.removed(first.record.answers.get(task.subject, ""), first.record.student),
    }
    if task.kind == "check":
        shown["labels"] = [label(task, item, first.record) for item in task.rubric.items]
    return shown | state(task, first)


def across_class(task: Task, sheets: Iterable[Sheet], names: Names) -> list[Json]:
    """Every answer to a task but the blanks, shortest first."""
    groups = _identical(task, (sheet for sheet in sheets if _is_answered(task, sheet)))
    cards = [card(task, group, names) for group in groups]
    cards = [cards[n] for n in by_length([each["text"] for each in cards])]
    for place, n in enumerate(by_wording([each["text"] for each in cards])):
        cards[n]["wording"] = place
    marked = {c["basis"]: c["mark"] for c in cards if c["state"] == "final" and c["mark"]["done"]}
    for each in cards:
        if each["state"] == "unmarked" and not each["revision"] and each["basis"] in marked:
            each |= {"stored": each["mark"], "reason": TWIN}
            each["mark"] = marked[each["basis"]] | {"done": False}
    return cards


def decisions(tasks: Iterable[Task], sheets: Collection[Sheet], names: Names) -> list[Json]:
    """Whatever waits for more than a first marking."""
    return [
        card(task, group, names)
        for task in (*tasks, NOTES)
        for group in _undecided(task, ((sheet, sheet.standing(task)) for sheet in sheets))
    ]


def whole_work(tasks: Iterable[Task], sheet: Sheet, names: Names) -> list[Json]:
    shown = (t for t in tasks if sheet.submission and (t.is_graded or sheet.slot(t).mark.comment))
    return [card(task, [sheet], names) for task in (*shown, NOTES)]


def overview(tasks: Iterable[Task], sheets: Collection[Sheet]) -> Json:
    """How far each graded task is, and how many decisions of each kind wait."""
    progress, decisions = [], Counter[str]()
    for task in (*tasks, NOTES):
        standings = [(sheet, sheet.standing(task)) for sheet in sheets]
        decisions.update(first.standing(task).state for first, *_ in _undecided(task, standings))
        if task.is_graded:
            progress.append(_progress(task, standings))
    return {"progress": progress, "decisions": decisions}


def _undecided(task: Task, standings: Iterable[tuple[Sheet, Standing]]) -> list[list[Sheet]]:
    return _identical(task, (sheet for sheet, now in standings if now.needs_decision))


def _progress(task: Task, standings: list[tuple[Sheet, Standing]]) -> Json:
    """With how each marker marks the task. Means leave the blanks out."""
    answered = [(sheet.slot(task), now) for sheet, now in standings if _is_answered(task, sheet)]
    scores = [now.score for _, now in answered if now.score is not None]
    by_marker = defaultdict(list)
    for _, now in answered:
        if now.by_hand is not None and now.score is not None:
            by_marker[now.mark.by].append(now.by_hand)
    return {
        "cell": task.cell,
        "answers": len(answered),
        "blank": sum(bool(sheet.submission) for sheet, _ in standings) - len(answered),
        "final": len(scores),
        "unmarked": sum(now.state == "unmarked" for _, now in answered),
        "mean": fmean(scores) if scores else None,
        "markers": [[name, len(own), fmean(own)] for name, own in sorted(by_marker.items())],
        "lent": Counter(slot.lent for slot, now in answered if slot.lent and now.score is None),
    }


def _is_answered(task: Task, sheet: Sheet) -> bool:
    is_there = task.kind == "check" or task.subject in sheet.record.answers
    return bool(sheet.submission and (is_there or sheet.slot(task).revision))


def _identical(task: Task, sheets: Iterable[Sheet]) -> list[list[Sheet]]:
    """Answers that are the same, and have been marked the same so far."""
    groups: dict[object, list[Sheet]] = defaultdict(list)
    for sheet in sorted(sheets, key=alias):
        slot, now = sheet.slot(task), sheet.standing(task)
        # Without evidence, equal words may go with different pictures.
        alone = "" if task.subject in sheet.record.evidence else alias(sheet)
        same = basis_of(task, sheet.record), slot.revision, slot.mark, slot.lent
        groups[alone, *same, now.reason, now.extra].append(sheet)
    return list(groups.values())
