"""One submission's results, in the form that Gradescope reads.

What is visible at once comes only from a run that never saw a hidden case.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape
from typing import Any

from kmeans_course.course.master import Concern, Exercise, Master
from kmeans_course.course.summary import counted
from kmeans_course.gradebook.lateness import Lateness, LatePolicy
from kmeans_course.gradebook.timestamps import to_utc
from kmeans_course.grading.record import Result
from kmeans_course.pages.text import code_to_html, lesson_to_html, picture_to_html, to_html
from kmeans_course.submission.work import Work

Json = dict[str, Any]
WAITS = "waits for a marker"
NOT_REACHED = Result(False, held="The autograder's time ran out before this check.")
WELCOME = (
    "These are the checks that your notebook has too. Your marks also depend on hidden cases, "
    "and appear when grades are published."
)


def lateness(policy: LatePolicy, lab: str, metadata: Json) -> Lateness:
    """The latest date counts: the course's, Gradescope's, or an extension given in either."""
    users = metadata["users"]
    written = [(each.get("assignment") or {}).get("due_date") for each in (metadata, *users)]
    due, *extensions = (_utc(text) if text else None for text in written)
    granted = policy.extension(lab, [user.get("email") for user in users])
    return policy.judge(
        _utc(metadata["created_at"]), policy.due_date(lab) or due, [due, *extensions, granted]
    )


def not_graded(cause: str) -> Json:
    """Gradescope has no way to say "no mark", so this says what its zero means."""
    output = f"This could not be graded, and the 0 is not a mark: {cause}"
    return {"score": 0, "output": output, "output_format": "text", "visibility": "visible"}


@dataclass
class Results:
    master: Master  # as the course sets it
    work: Work
    late: Lateness
    visible: dict[str, Result] = field(default_factory=dict)  # by concern, as far as they are known
    final: dict[str, Result] = field(default_factory=dict)

    def to_json(self) -> Json:
        exercises = [exercise for exercise in self.master.exercises if exercise.checks]
        marks = [self._marks(exercise) for exercise in exercises]
        tests = [*map(self._visible, exercises), *self._by_hand(), *marks]
        tests += [*self._penalty(sum(test["score"] for test in marks)), self._for_staff()]
        late = [f"This is {counted(self.late.days, 'day')} late."] * bool(self.late.share)
        return {
            "output": "\n".join([WELCOME, *self.work.repairs, *late]),
            "output_format": "text",
            "visibility": "visible",
            "stdout_visibility": "hidden",
            "tests": tests,
        }

    def _visible(self, exercise: Exercise) -> Json:
        results = {c: self.visible.get(c.id, NOT_REACHED) for c in exercise.concerns}
        lines = (_told(concern, result, result.detail) for concern, result in results.items())
        test = _test(f"{exercise.name}: visible checks", "visible", "\n".join(lines))
        return test | {"status": "passed" if all(r.passed for r in results.values()) else "failed"}

    def _marks(self, exercise: Exercise) -> Json:
        results = {c: self.final.get(c.id, NOT_REACHED) for c in exercise.concerns}
        earned = self.master.earned({concern.id: result for concern, result in results.items()})
        waits = f" ({WAITS})" * any(result.held for result in results.values())
        lines = (_told(concern, result) for concern, result in results.items())
        return _test(f"{exercise.name}: marks{waits}", "after_published", "\n".join(lines)) | {
            "score": sum(earned[cell.id] for cell in exercise.checks),
            "max_score": sum(cell.points for cell in exercise.checks),
        }

    def _by_hand(self) -> Iterator[Json]:
        """Each answer under its question, since Gradescope's markers otherwise get a raw file."""
        prompts = {question.id: question.prompt for question in self.master.questions}
        for name, points in self.master.hand_points.items():
            answer = self.work.answers.get(name, "")
            shown = (to_html if name in prompts else code_to_html)(answer) if answer else ""
            parts = [lesson_to_html(prompts.get(name, "")), "<hr>", shown or "<p>No answer.</p>"]
            parts += (picture_to_html(*each) for each in self.work.writing.images.get(name, ()))
            for exhibit in self.work.exhibits:
                if name in exhibit.questions:
                    parts += [f"<p><b>{escape(exhibit.title)}</b></p>", to_html(exhibit.text)]
            title = f"{name}: marked by hand, out of {points:g}"
            yield _test(title, "visible", "".join(parts)) | {"output_format": "html"}

    def _penalty(self, earned: float) -> Iterator[Json]:
        if self.late.share:
            maximum = sum((self.master.automatic_points | self.master.hand_points).values())
            words = f"{counted(self.late.days, 'day')} late: {self.late.share:.1%} of {maximum:g}."
            lost = round(self.late.penalty(earned, maximum), 9)
            yield _test("Late penalty", "after_published", words) | {"score": -lost}

    def _for_staff(self) -> Json:
        concerns = (c for exercise in self.master.exercises for c in exercise.concerns)
        results = {concern.id: self.final.get(concern.id, NOT_REACHED) for concern in concerns}
        holds = dict.fromkeys(result.held for result in results.values() if result.held)
        schemes = {e.name: e.scheme for e in self.master.exercises if e.scheme}
        schemes |= {question.id: question.scheme for question in self.master.questions}
        notes = [*holds, *self.work.flags]
        notes += (f"Scheme for {name}:\n{scheme}" for name, scheme in schemes.items())
        notes += (f"{name}:\n{r.detail}" for name, r in results.items() if r.detail)
        return _test("For staff" + f" ({WAITS})" * bool(holds), "hidden", "\n\n".join(notes))


def _test(name: str, visibility: str, output: str) -> Json:
    shown = {"name": name, "visibility": visibility, "output": output, "output_format": "text"}
    return shown | {"score": 0, "max_score": 0}


def _told(concern: Concern, result: Result, detail: str = "") -> str:
    """The reason for a hold may quote what student code raised, so only staff read it."""
    title = concern.title or result.concern or concern.id
    if result.passed:
        return f"✓ {title}"
    state = f"○ {title}: {WAITS}." if result.held else f"✗ {title}"
    return "\n".join(filter(None, [state, detail, result.diagnosis])) + "\n"


def _utc(text: str) -> datetime:
    return to_utc(datetime.fromisoformat(text), UTC)
