"""From whatever was handed in to the work that it holds: answers, answer files and the rest."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from kmeans_course.course.master import Master
from kmeans_course.submission import exhibits, other_files
from kmeans_course.submission.cells import Cell, read_cells
from kmeans_course.submission.code import Code
from kmeans_course.submission.exhibits import Exhibit, digest
from kmeans_course.submission.lesson import Lesson
from kmeans_course.submission.other_files import Files
from kmeans_course.submission.writing import Writing, find_writing, lesson_origins
from kmeans_lib.errors import InputError
from kmeans_lib.files.notebooks import BACKUPS, CHECK, is_clutter, which_counts
from kmeans_lib.files.tables import decode

BLANK = "*(Blank. The student added what is shown with it, which may be the answer.)*"
UNASKED = "*(The notebook lacks this question. It may come from an earlier release.)*"
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|nbformat\w*|metadata)"')


@dataclass
class Work:
    path: PurePosixPath  # of the notebook
    cells: list[Cell]
    origins: list[int | None]  # for each cell, its position in the master
    code: Code
    writing: Writing
    files: Files  # all that was handed in and did not come with the lab
    own_files: Files  # as the student's code sees them
    answer_files: Files = field(default_factory=dict)  # under their proper names
    other_versions: dict[str, list[str]] = field(default_factory=dict)  # of each answer file
    rivals: list["Work"] = field(default_factory=list)  # copies with other answers
    doubts: dict[str, str] = field(default_factory=dict)  # why an exercise's zero is not certain
    exhibits: list[Exhibit] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def answers(self) -> dict[str, str]:
        return self.code.answers | self.writing.answers

    @property
    def evidence(self) -> dict[str, str]:
        """A digest of all that a hand mark is given for, by question or exercise."""
        parts: dict[str, list[str | bytes]] = {name: [text] for name, text in self.answers.items()}
        for name in self.code.answers:
            parts[name] += self.code.support(name)
        for name, raw in self.answer_files.items():
            parts[PurePosixPath(name).stem] = [raw]
        for name, pictures in self.writing.images.items():
            parts.setdefault(name, []).extend(data for _, data in pictures)
        for exhibit in self.exhibits:
            for name in exhibit.questions:
                parts.setdefault(name, []).append(exhibit.digest or exhibit.text)
        return {name: digest(*found) for name, found in parts.items() if found}


def rebuild(master: Master, files: Files) -> Work:
    """The work in a submission. If there is none that can be graded, InputError says why."""
    files = {name: raw for name, raw in files.items() if not is_clutter(name.split("/"))}
    work, others = _find_notebook(master, files)
    if str(work.path) != f"{master.name}.ipynb":
        work.repairs.append(f"The notebook was found as {work.path}.")
    if not any(cell.id for cell in work.cells):
        work.repairs.append("The cells had lost their ids. Answers were found by their content.")
    elif not _has_older_checks(work):
        present = {cell.id for cell in work.cells}
        issued = {cell.id for cell in work.cells if Lesson.of(master).holds(cell)}
        given = issued & work.code.answers.keys()  # handed out solved, and so with no check
        asked = (exercise for exercise in master.exercises if exercise.name not in given)
        if lost := [c.id for e in asked for c in e.checks if c.id not in present]:
            work.repairs.append(
                f"Test cells that the notebook lacked were added: {', '.join(lost)}."
            )
    versions = _add_answer_files(master, work)
    accounted = {*versions, *(str(each.path) for each in (work, *others))}
    _add_exhibits(master, work, others, accounted)
    _add_doubts(master, work)
    work.repairs += work.code.repairs + work.writing.repairs
    work.flags += work.code.flags + work.writing.flags
    return work


def _has_older_checks(work: Work) -> bool:
    """A release from before its lab had a checks.py has test cells that the master lacks."""
    return any(not cell.id and cell.source.count("with check(") for cell in work.cells)


def _add_answer_files(master: Master, work: Work) -> list[str]:
    """Returns every file that may be meant as one."""
    folder, meant = work.path.parent, []
    for name in master.files:
        if versions := other_files.answer_file_versions(name, work.files, folder):
            meant += versions
            work.answer_files[name] = content = work.files[chosen := versions[-1]]
            if chosen != str(folder / name):
                work.repairs.append(f"{name} was found as {chosen}.")
            if others := [version for version in versions if work.files[version] != content]:
                work.other_versions[name] = others
                work.flags.append(f"{name} is there in several versions. {chosen} was marked.")
    return meant


def _add_exhibits(master: Master, work: Work, others: list[Work], accounted: set[str]) -> None:
    """Show the marker whatever could be an answer. A blank question then waits for them."""
    questions, writing = [question.id for question in master.questions], work.writing
    strays = other_files.unaccounted(work.files, work.cells)
    strays = {name: raw for name, raw in strays.items() if name not in accounted}
    for name, answer in writing.answers.items():
        linked = exhibits.linked_pictures(answer, work.files)
        writing.images[name] += linked.values()
        strays = {file: raw for file, raw in strays.items() if file not in linked}
    work.exhibits += [*writing.exhibits, *exhibits.of_files(strays, questions)]
    for other in others:
        work.exhibits += _only_in(other, work)
    code = "\n".join(cell.source for cell in work.cells if cell.kind == "code")
    scripts = (name for name in work.files if name.endswith(".py") and name not in strays)
    modules = {n: work.files[n] for n in scripts if other_files.is_run(PurePosixPath(n), code)}
    work.exhibits += exhibits.of_files(modules, work.code.answers)

    shown = {name for exhibit in work.exhibits for name in exhibit.questions}
    for name in questions:
        if name in writing.unasked and _is_whole(master, work):
            writing.answers[name] = UNASKED
        elif name in shown and name not in writing.answers:
            writing.answers[name] = BLANK
            work.repairs.append(f"{name}: it is blank, so the marker sees all else that was added.")
    if strays and BLANK in writing.answers.values():
        work.flags.append(f"Written answers may be in {', '.join(list(strays)[:5])}.")


def _only_in(other: Work, work: Work) -> list[Exhibit]:
    """The writing of another copy that the marked one lacks."""
    title, theirs, ours = f"In the other copy, {other.path}", other.writing, work.writing
    found = [Exhibit(title, (name,), text) for name, text in theirs.answers.items()]
    found += (replace(exhibit, title=title) for exhibit in theirs.exhibits)
    known = {*ours.answers.values(), *(exhibit.text for exhibit in ours.exhibits)}
    for name, pictures in theirs.images.items():
        if new := [each for each in pictures if each not in ours.images.get(name, ())]:
            ours.images.setdefault(name, []).extend(new)
            found.append(Exhibit(title, (name,), "*(A picture, shown with the answer.)*"))
    return [exhibit for exhibit in found if exhibit.text not in known]


def _add_doubts(master: Master, work: Work) -> None:
    for name in (exercise.name for exercise in master.exercises):
        if name in work.code.misnamed:
            work.doubts[name] = "its cell holds a function of another name."
        elif name in work.code.answers:
            continue
        elif scripts := other_files.scripts_defining(name, work.files):
            note = f"answers that the notebook lacks are in {', '.join(scripts[:5])}"
            if not work.code.answers:
                raise InputError(note)
            work.doubts[name] = f"{note}, which it does not run."
            work.exhibits += exhibits.of_files({n: work.files[n] for n in scripts}, [name])
        elif not work.code.has_trace_of(name) and _is_whole(master, work):
            work.doubts[name] = "the notebook lacks it, and may come from an earlier release."


def _find_notebook(master: Master, files: Files) -> tuple[Work, list[Work]]:
    """The copy that counts, and the other copies."""
    names = [name for name, raw in files.items() if _is_notebook(PurePosixPath(name), raw)]
    backups = [name for name in names if not BACKUPS.isdisjoint(name.split("/"))]
    added = other_files.added(master, files)
    read, unreadable = _read_all(master, files, added, [n for n in names if n not in backups])
    if not (unreadable or any(work.answers for work in read if _is_this_lab(master, work))):
        read += _read_all(master, files, added, backups)[0]
    helpers = {PurePosixPath(name).name for work in read for name in work.own_files}
    copies = (w for w in read if w.path.name not in helpers or _is_whole(master, w))
    ours = {str(work.path): work for work in copies if _is_this_lab(master, work)}
    if not ours and not unreadable:
        handed_in = ", ".join(list(files)[:5]) or "nothing"
        raise InputError(f"there is no notebook of {master.name} among the files: {handed_in}")
    if unreadable and not any(work.answers for work in ours.values()):
        raise InputError("; ".join(unreadable))
    name, rivals = which_counts(master.name, {path: work.answers for path, work in ours.items()})
    best = ours[name]
    best.rivals = [ours[rival] for rival in rivals]
    best.flags += [f"{cause}. {best.path} was marked." for cause in unreadable]
    for rival in rivals:
        best.repairs.append(f"{best.path} was marked, but {rival} holds other answers.")
        best.flags.append(best.repairs[-1])
    for work in read:
        if str(work.path) not in ours and _is_another_lab(master, work):
            best.files.pop(str(work.path), None)
    return best, [work for work in ours.values() if work is not best]


def _is_notebook(path: PurePosixPath, raw: bytes) -> bool:
    if path.suffix.lower() == ".ipynb":
        return True
    return bool(_NOTEBOOK_START.match(decode(raw[:100]))) and '"cell_type"' in decode(raw)


def _read_all(
    master: Master, files: Files, added: Files, names: list[str]
) -> tuple[list[Work], list[str]]:
    """The notebooks, and why any could not be read."""
    found, unreadable = [], []
    for name in names:
        try:
            found.append(_read(master, PurePosixPath(name), added | {name: files[name]}))
        except InputError as error:
            unreadable.append(f"{name} is unreadable: {error}")
    return found, unreadable


def _read(master: Master, path: PurePosixPath, files: Files) -> Work:
    cells = read_cells(files[str(path)], master.cell_ids)
    origins = lesson_origins(master, cells)
    own = other_files.own_files(path, files, cells)
    code, writing = Code(master, cells, own), find_writing(master, cells, origins)
    return Work(path, cells, origins, code, writing, files, own)


def _is_whole(master: Master, work: Work) -> bool:
    """Whether the notebook grew from a release, and is not one that the student began."""
    return len(set(work.origins) - {None}) > len(master.notebook["cells"]) / 3


def _is_another_lab(master: Master, work: Work) -> bool:
    checked = {name for cell in work.cells for name in CHECK.findall(cell.source)}
    return bool(checked) and checked.isdisjoint(exercise.name for exercise in master.exercises)


def _is_this_lab(master: Master, work: Work) -> bool:
    """Labs share a few cells and names, so one match does not outweigh another lab's checks."""
    if _is_whole(master, work):
        return True
    code = work.code
    answered = (
        code.answers if work.path.stem == master.name else filter(code.is_defined, code.answers)
    )
    return bool(code.errors or list(answered)) and not _is_another_lab(master, work)
