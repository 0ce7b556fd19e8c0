"""What grading found out about one submission, beyond its marks."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from kmeans_course.submission import folder
from kmeans_course.submission.cells import without_pictures
from kmeans_course.submission.exhibits import Exhibit
from kmeans_course.submission.work import BLANK, UNASKED, Work

__all__ = ["Exhibit", "Record", "Result", "Status"]
Status = Literal["graded", "graded with repairs", "not gradable"]
_NOTES = BLANK, UNASKED, "*(Blank in the notebook.", "*(No answer follows the question."


@dataclass(frozen=True)
class Result:
    """How one concern went."""

    passed: bool
    concern: str = ""  # what the cell tests, in the master's words
    diagnosis: str = ""  # safe for the student: it holds nothing that their code produced
    mistake: str = ""  # the diagnosis again, when it names a known mistake
    detail: str = ""  # for staff only: it may hold hidden inputs and the student's output
    held: str = ""  # why this failure waits for a person, who has the last word


@dataclass
class Record:
    student: str
    fingerprint: str  # of the submission, the master and the limits
    cause: str = ""  # why it could not be graded; empty when it could
    repairs: list[str] = field(default_factory=list)  # told to staff and the student
    flags: list[str] = field(default_factory=list)  # what staff should look at
    answers: dict[str, str] = field(default_factory=dict)  # by exercise or question; no blanks
    files: dict[str, str] = field(default_factory=dict)  # each answer file's digest, by exercise
    results: dict[str, Result] = field(default_factory=dict)  # by concern
    exhibits: list[Exhibit] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)  # see `Work.evidence`

    @classmethod
    def of(cls, student: str, fingerprint: str, work: Work, results: dict[str, Result]) -> "Record":
        holds = dict.fromkeys(result.held for result in results.values() if result.held)
        files = work.answer_files.items()
        return cls(
            student,
            fingerprint,
            repairs=work.repairs,
            flags=[*work.flags, *holds],
            answers=work.answers,
            files={Path(n).stem: folder.fingerprint(n, {n: raw}) for n, raw in files},
            results=results,
            exhibits=work.exhibits,
            evidence=work.evidence,
        )

    @property
    def status(self) -> Status:
        if self.cause:
            return "not gradable"
        return "graded with repairs" if self.repairs else "graded"

    def differs(self, before: "Record", name: str) -> bool:
        """Whether what a hand mark for a question or an exercise was given for has changed."""
        if before.evidence or not (before.answers or before.files):
            return before.evidence.get(name) != self.evidence.get(name)
        # A record of version 0.1 has no digests, so only its text and answer files can be compared.
        old, new = without_pictures(before.answers.get(name, "")), self.answers.get(name, "")
        if before.files.get(name) != self.files.get(name):
            return True
        if f"def {name}(" in old:  # it kept only the last of several definitions
            kept = all(paragraph in new for paragraph in old.split("\n\n"))
            return not (kept and new.endswith(old.rpartition(f"def {name}(")[2]))
        was_blank, is_blank = (text.startswith(_NOTES) or not text for text in (old, new))
        return not (was_blank and is_blank) and old != new

    def to_json(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = json.loads(text)
        results = {cell: Result(**result) for cell, result in fields.pop("results").items()}
        exhibits = [
            Exhibit(**each | {"questions": tuple(each["questions"])})
            for each in fields.pop("exhibits", [])
        ]
        return cls(**fields, results=results, exhibits=exhibits)
