"""The HTML of what a marker reads: a task, an answer, and the work around it."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path

from kmeans_course.course.cells import Cell, grade_id, joined
from kmeans_course.course.folder import Course
from kmeans_course.course.master import Master
from kmeans_course.gradebook.hand_marks import notes
from kmeans_course.gradebook.sheets import Sheet
from kmeans_course.gradebook.staleness import graded_file
from kmeans_course.gradebook.standing import NEW_ANSWER
from kmeans_course.gradebook.tasks import NOTES, Task
from kmeans_course.grading.record import Exhibit, Record
from kmeans_course.marking.anonymity import Names
from kmeans_course.marking.cards import Json
from kmeans_course.pages.graded_notebook import cells_near
from kmeans_course.pages.render import parts, without_hints
from kmeans_course.pages.text import PICTURE, code_to_html, file_to_html, picture_to_html, to_html

_TITLE = re.compile(r"\A#+ .*\n(?=\s*\S)")
_ATTACHED = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")


def described(master: Master, tasks: list[Task]) -> dict[str, Json]:
    """Each task with its question, model answer and rubric, by cell."""
    titles = {part.name: part.title for part in parts(master)}
    found = {}
    for task in tasks:
        rubric = task.rubric
        question, answer = ("", "") if task is NOTES else _question_and_answer(master, task)
        concern = task.cell.partition("-")[2]
        suffix = {"check": f": {concern}" * (concern != "check"), "code": ", by hand"}
        found[task.cell] = {
            "kind": task.kind,
            "title": titles.get(task.subject, "Notes") + suffix.get(task.kind, ""),
            "points": task.points,
            "start": rubric.start,
            "question": question,
            "answer": answer,
            "advice": _prose(rubric.advice),
            "items": [
                vars(item)
                | {"marks": rubric.marks(item), "expected": item.is_expected}
                | {"html": _prose(item.words), "noteHtml": _prose(item.note.replace("\n", "\n\n"))}
                for item in rubric.items
            ],
        }
    return found


class Reader:
    """Reads students' work from their records and graded notebooks, without their names."""

    def __init__(
        self, course: Course, master: Master, names: Names, link: Callable[[Sheet, Path, int], str]
    ) -> None:
        """`link` gives the address of a sheet's file, which is its nth exhibit."""
        self._course, self._master, self._names, self._link = course, master, names, link

    def answer(self, task: Task, sheet: Sheet) -> str:
        record = sheet.record
        text = self._anonymous(record.answers.get(task.subject, ""), record)
        show = to_html if task.kind == "question" else code_to_html
        blocks = [show(text) if text else '<p class="soft">Nothing was written here.</p>']
        if task.kind == "question":
            cell = next((c for c in self._cells(record) if grade_id(c) == task.cell), {})
            pasted = PICTURE.findall(joined(cell.get("source", "")).replace("&#10;", ""))
            blocks += [picture_to_html(*picture) for picture in pasted]
        elif task.kind == "check":
            blocks = [*self._failures(task, record), *(blocks if text else [])]
        elif task is NOTES:
            said = (self._anonymous(note, record) for note in notes(record) + record.repairs)
            listed = "".join(f"<li>{escape(note)}</li>" for note in dict.fromkeys(said))
            blocks = [f"<ul>{listed or '<li>The grader noted nothing.</li>'}</ul>"]
        for number, exhibit in enumerate(record.exhibits):
            if task is NOTES or task.subject in exhibit.questions:
                blocks.append(self._exhibit(sheet, exhibit, number))
        earlier = self._anonymous(sheet.slot(task).earlier, record)
        if earlier and earlier != text and sheet.standing(task).reason == NEW_ANSWER:
            blocks.append(_aside("The answer that was marked before", show(earlier)))
        return "".join(blocks)

    def work(self, task: Task, sheet: Sheet) -> list[str]:
        """What the student saw when they answered, then all their code."""
        record, cells = sheet.record, self._cells(sheet.record)
        blocks = [
            self._output(output, record)
            for cell in cells_near(cells, task.cell)
            for output in cell.get("outputs", ())
        ]
        blocks = blocks or ['<p class="soft">Their notebook has no output near this question.</p>']
        for exercise in self._master.exercises:
            if code := record.answers.get(exercise.name):
                blocks.append(code_to_html(self._anonymous(code, record)))
        return blocks

    def file(self, record: Record, exhibit: Exhibit) -> Path | None:
        folder = self._course.submitted(self._master.name, record.student).resolve()
        path = (folder / exhibit.file).resolve()
        return path if path.is_relative_to(folder) and path.is_file() else None

    def _anonymous(self, text: str, record: Record) -> str:
        return self._names.removed(text, record.student)

    def _cells(self, record: Record) -> list[Cell]:
        path = graded_file(self._course, self._master.name, record.student)
        return json.loads(path.read_bytes())["cells"] if path.is_file() else []

    def _output(self, output: Json, record: Record) -> str:
        if printed := joined(output.get("text", "")):
            return f"<pre>{escape(self._anonymous(printed, record))}</pre>"
        return _pictures(output.get("data", {}))

    def _failures(self, task: Task, record: Record) -> Iterator[str]:
        for item in task.rubric.items:
            if (result := record.results.get(item.words)) and not result.passed:
                said = "\n\n".join(filter(None, [result.detail, result.diagnosis]))
                body = f"<pre>{escape(self._anonymous(said, record))}</pre>"
                yield _aside(f"{'Held' if result.held else 'Failed'}: {result.concern}", body)

    def _exhibit(self, sheet: Sheet, exhibit: Exhibit, number: int) -> str:
        body = _prose(self._anonymous(exhibit.text, sheet.record))
        if path := self.file(sheet.record, exhibit):
            body += file_to_html(path.name, path.read_bytes)
            address = escape(self._link(sheet, path, number))
            name = escape(f"answer{path.suffix}")
            body += f'<p><a href="{address}" download="{name}">Open the file</a></p>'
        return _aside(self._anonymous(exhibit.title, sheet.record), body)


def _question_and_answer(master: Master, task: Task) -> tuple[str, str]:
    cells = master.notebook["cells"]
    place = master.cell_ids.get(task.subject, master.cell_ids[task.cell])
    above: Cell = next((c for c in reversed(cells[:place]) if c["cell_type"] == "markdown"), {})
    question = _prose(_TITLE.sub("", without_hints(above.get("source", "")))) + _attachments(above)
    answer = _prose(task.rubric.answer) + _attachments(cells[place])
    solutions = (e.solution for e in master.exercises if e.name == task.subject and e.source)
    code = "".join(f"<h3>Model answer</h3>{code_to_html(source)}" for source in solutions)
    return question, code + answer


def _prose(markdown: str) -> str:
    return to_html(_ATTACHED.sub("", markdown)) if markdown else ""


def _attachments(cell: Cell) -> str:
    return "".join(map(_pictures, cell.get("attachments", {}).values()))


def _pictures(bundle: Json) -> str:
    pictures = (kind for kind in bundle if kind.startswith("image/"))
    return "".join(picture_to_html(kind, joined(bundle[kind])) for kind in pictures)


def _aside(title: str, body: str) -> str:
    return f"<aside><h3>{escape(title)}</h3>{body}</aside>"
