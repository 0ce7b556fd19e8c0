"""Mark one student's work: run the master's cases on stand-ins for their functions."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from kmeans_course.course.master import Concern, Exercise, Master
from kmeans_course.grading import holds, receipts
from kmeans_course.grading.cases import Cases
from kmeans_course.grading.record import Result
from kmeans_course.grading.rerun import Rerun
from kmeans_course.grading.trial import Trial
from kmeans_course.sandbox.backends import Backend, Sandbox
from kmeans_course.submission.work import Work
from kmeans_lib.checks import Verdict
from kmeans_lib.checks.observe import Observation, Request

NO_ANSWER = "No answer was handed in."
RIVALS = 3  # other copies of a notebook or an answer file that are tried

Results = dict[str, Result]  # by concern


@dataclass(frozen=True)
class Job:
    """What a marking process needs to know."""

    root: Path
    master: Master
    seconds: float
    memory_mb: int
    backend: Backend


class Marker:
    """Marks one submission after another. Use it as a context manager."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._visible_only = False
        with ExitStack() as stack:
            sandbox = Sandbox(job.backend, job.root, job.memory_mb)  # it starts as the cases load
            self._sandbox = stack.enter_context(closing(sandbox))
            folder = stack.enter_context(TemporaryDirectory(prefix="kmeans-"))
            self._cases = Cases(job.master, Path(folder))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def mark(
        self, work: Work, only: Collection[str] | None = None, visible_only: bool = False
    ) -> Results:
        """Mark every exercise or `only` these, on every case or on those that students have."""
        parts = self.each(work, only, visible_only)
        return {concern: result for part in parts for concern, result in part.items()}

    def each(
        self, work: Work, only: Collection[str] | None = None, visible_only: bool = False
    ) -> Iterator[Results]:
        """As `mark`, one exercise at a time."""
        self._visible_only = visible_only
        earlier: dict[str, bool] = {}  # whether each function so far is right by itself
        job = self.job
        reruns = [Rerun(self._sandbox, job.master, w, job.seconds) for w in (work, *work.rivals)]
        with self._sandbox.student():
            for exercise in job.master.exercises:
                results = {}
                if exercise.checks and (only is None or exercise.name in only):
                    results = self._mark(exercise, reruns[: RIVALS + 1], earlier)
                    yield results
                if exercise.source:
                    earlier[exercise.name] = all(result.passed for result in results.values())

    def _mark(
        self, exercise: Exercise, reruns: list[Rerun], earlier: Mapping[str, bool]
    ) -> Results:
        work = reruns[0].work
        if exercise.source:
            results, trial = self._mark_function(exercise, reruns[0], earlier)
        else:
            results, trial = self._mark_files(exercise, work.answer_files), None
        failed = [c for c in exercise.concerns if not (results[c.id].passed or results[c.id].held)]
        if not failed:
            return results
        rivals = self._rivals(exercise, reruns, earlier)
        better = [(n, r) for n, r in rivals if _earned(exercise, r) > _earned(exercise, results)]
        general = next(holds.for_the_exercise(exercise, work, trial), "")
        for concern in failed:
            if reason := general or next(self._doubts(exercise, concern, work, trial, better), ""):
                held = f"{exercise.name} waits for a marker: {reason}"
                results[concern.id] = replace(results[concern.id], held=held)
        return results

    def _doubts(
        self,
        exercise: Exercise,
        concern: Concern,
        work: Work,
        trial: Trial | None,
        better: list[tuple[str, Results]],
    ) -> Iterator[str]:
        yield from holds.for_the_concern(concern, trial) if trial else ()
        for name, results in better:
            if results[concern.id].passed:
                yield f"another copy, {name}, scores higher."
        if exercise.source:
            versions = receipts.passed_under(concern, exercise.name, work, self._cases)
            if versions and (not trial or trial.fails_visibly(concern)):
                yield f"the same code passed this check in the student's kernel ({versions})."

    def _rivals(
        self, exercise: Exercise, reruns: list[Rerun], earlier: Mapping[str, bool]
    ) -> Iterator[tuple[str, Results]]:
        """How each other copy that was handed in would fare."""
        work = reruns[0].work
        for rerun in reruns[1:]:
            if exercise.name in rerun.work.code.answers:
                yield str(rerun.work.path), self._mark_function(exercise, rerun, earlier)[0]
        for name, versions in work.other_versions.items():
            for version in versions[-RIVALS:] if Path(name).stem == exercise.name else ():
                files = work.answer_files | {name: work.files[version]}
                yield version, self._mark_files(exercise, files)

    def _mark_files(self, exercise: Exercise, files: Mapping[str, bytes]) -> Results:
        with self._cases.beside(files):
            verdicts = {c: self._cases.run(c, None, self._visible_only) for c in exercise.concerns}
        return {concern.id: _result(verdict) for concern, verdict in verdicts.items()}

    def _mark_function(
        self, exercise: Exercise, rerun: Rerun, earlier: Mapping[str, bool]
    ) -> tuple[Results, Trial | None]:
        code, trial = rerun.work.code, None
        if code.may_be_bound(exercise.name):
            trial = Trial(exercise, self._cases, rerun, self.job.seconds, self._visible_only)
            trial.run(earlier)
            written = exercise.name in code.answers and exercise.name not in code.errors
            if written or len(trial.failed) < len(exercise.concerns):
                return {c.id: _result(attempt.verdict) for c, attempt in trial.best.items()}, trial
        cause = code.errors.get(exercise.name, NO_ANSWER)
        absent = {c.id: self._cases.run(c, _Absent()) for c in exercise.concerns}
        return {c: Result(v.state == "passed", v.concern, cause) for c, v in absent.items()}, trial


class _Absent:
    """Stands in for an answer that is not there."""

    called_directly = True

    def observe(self, request: Request) -> Observation:
        return Observation(error="NameError", stopped=NO_ANSWER)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise AssertionError(NO_ANSWER)


def _earned(exercise: Exercise, results: Results) -> float:
    return sum(concern.points for concern in exercise.concerns if results[concern.id].passed)


def _result(verdict: Verdict) -> Result:
    diagnosis = verdict.diagnosis
    if verdict.state in ("unwritten", "waiting"):
        diagnosis = f"{verdict.exercise}: {diagnosis}"
    mistake = diagnosis.partition("\n")[0] if verdict.named else ""
    held = f"{verdict.exercise} waits for a marker: {diagnosis}" if verdict.state == "held" else ""
    passed = verdict.state == "passed"
    return Result(passed, verdict.concern, diagnosis, mistake, verdict.detail, held)
