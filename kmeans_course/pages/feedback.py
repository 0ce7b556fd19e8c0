"""`kmeans-course feedback`: one page a student, made from the record and the gradebook."""

import secrets
from collections.abc import Collection
from pathlib import Path

from kmeans_course.course.folder import Course
from kmeans_course.course.reserved import SECRET, TIMESTAMP
from kmeans_course.course.summary import Summary, counted
from kmeans_course.gradebook.lateness import LatePolicy, apply_penalties
from kmeans_course.gradebook.roster import attempts_folder
from kmeans_course.gradebook.totals import (
    AWAITS_MARKER,
    NEEDS_GRADING,
    Mark,
    attention,
    read_marks,
    require_submissions,
)
from kmeans_course.pages.breakdown import breakdown
from kmeans_course.pages.render import TEMPLATES, parts, title


class FeedbackPages:
    def __init__(self, course: Course, lab: str, automatic_only: bool = False) -> None:
        master = course.master(lab)
        self._template = TEMPLATES.get_template("feedback.html")
        self._shared = {
            "title": title(master),
            "parts": parts(master, automatic_only),
            "breakdown": breakdown,
            "automatic_only": automatic_only,
            "zone": LatePolicy.of(course).zone,
        }

    def render(self, mark: Mark) -> bytes:
        return self._template.render(self._shared, mark=mark).encode(errors="replace")


def is_ready(mark: Mark) -> bool:
    """Whether a page may go to an LMS. Unfinished work gets none; ungradable work is told why."""
    return mark.status not in (AWAITS_MARKER, NEEDS_GRADING)


def write_feedback(course: Course, lab: str, students: Collection[str] | None = None) -> Summary:
    pages = FeedbackPages(course, lab)
    with course.locked():
        marks = read_marks(course, lab, students=students)
        apply_penalties(course, lab, {mark.student for mark in marks if mark.outdated}, students)
        require_submissions(lab, marks)
        handed_in = {mark.student: _through_exchange(course, lab, mark.student) for mark in marks}
        for mark in marks:
            folder = course.feedback(lab, mark.student)
            for old in folder.glob("*.html"):  # it would show an old total
                old.unlink()
            if mark.status != NEEDS_GRADING:
                _write(folder, lab, pages.render(mark), handed_in[mark.student])
    written = counted(sum(mark.status != NEEDS_GRADING for mark in marks), "feedback page")
    summary = attention(course, lab, marks)
    where = f"{course.directory.feedback_directory}/<student>/{lab}/{lab}.html"
    summary.lines.insert(0, f"{lab}: wrote {written} as {where}.")
    if any(handed_in.values()):
        others = [student for student, folder in handed_in.items() if not folder]
        summary.section("Did not submit through the exchange, so send them their page", others)
    return summary


def refresh_feedback(course: Course, lab: str, students: Collection[str] | None = None) -> None:
    """Write again the pages of those who have had one."""
    everyone = course.students(lab) if students is None else students
    if had_one := [student for student in everyone if course.feedback(lab, student).is_dir()]:
        write_feedback(course, lab, had_one)


def _through_exchange(course: Course, lab: str, student: str) -> Path | None:
    """Their last submission through nbgrader's exchange, even if an email has replaced it."""
    if (course.submitted(lab, student) / SECRET).is_file():
        return course.submitted(lab, student)
    replaced = attempts_folder(course, lab, student).glob(f"*/{SECRET}")
    return max((path.parent for path in replaced), key=lambda p: p.name.zfill(9), default=None)


def _write(folder: Path, lab: str, page: bytes, handed_in: Path | None) -> None:
    """The exchange finds a page by a submission's secret and the name of its notebook.

    Its release stops at a page without those two files, so work that came another way gets a
    secret that nobody holds.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for name in {lab, *(path.stem for path in (handed_in.glob("*.ipynb") if handed_in else ()))}:
        (folder / f"{name}.html").write_bytes(page)
    for name, filler in ((TIMESTAMP, ""), (SECRET, secrets.token_hex(64))):
        if handed_in and (handed_in / name).is_file():
            (folder / name).write_bytes((handed_in / name).read_bytes())
        elif not (folder / name).exists():
            (folder / name).write_bytes(filler.encode())
