"""What the pages share: the templates, and a lab as a list of titled parts."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import jinja2
from markupsafe import Markup

from kmeans_course.course.checks import CheckCell
from kmeans_course.course.master import Master
from kmeans_course.course.summary import counted
from kmeans_course.gradebook.timestamps import local
from kmeans_course.gradebook.totals import Mark, figure
from kmeans_course.pages.text import code_to_html, comment_to_html, to_html

_HEADING = re.compile(r"^#+ +(.+)\n*", re.MULTILINE)
_INNERMOST_HINT = re.compile(r"<details(?:(?!<details).)*?</details>", re.DOTALL)


@dataclass(frozen=True)
class Part:
    """An exercise or a written question, with nothing in it that is for staff only."""

    name: str
    title: str
    cells: tuple[str, ...]  # the ids that carry its marks
    prompt: str = ""  # of a written question
    checks: tuple[CheckCell, ...] = ()

    @cached_property
    def heading(self) -> str:
        """A function's name is set as code, and may break between its words."""
        name = Markup("_<wbr>").join(self.title.split("_"))
        return self.title if self.prompt else Markup("<code>{}</code>").format(name)

    def maximum(self, mark: Mark) -> float:
        return sum(mark.maxima[cell] for cell in self.cells)

    def score(self, mark: Mark) -> float | None:
        """None while some of it awaits a marker."""
        scores = [mark.scores[cell] for cell in self.cells if cell in mark.scores]
        return sum(scores) if len(scores) == len(self.cells) else None


def parts(master: Master, automatic_only: bool = False) -> list[Part]:
    found = []
    for exercise in master.exercises:
        cells = [check.id for check in exercise.checks]
        cells += [exercise.name] if exercise.hand_points and not automatic_only else []
        file = next((name for name in master.files if name.startswith(f"{exercise.name}.")), "")
        found.append(
            Part(exercise.name, file or exercise.name, tuple(cells), checks=exercise.checks)
        )
    for number, question in enumerate(() if automatic_only else master.questions, 1):
        prompt = without_hints(question.prompt)
        untitled = f"Question {number}: {question.id.replace('_', ' ')}"
        title = _plain([untitled, *_HEADING.findall(prompt)][-1])
        found.append(Part(question.id, title, (question.id,), _HEADING.sub("", prompt) or title))
    return found


def title(master: Master) -> str:
    texts = (cell["source"] for cell in master.notebook["cells"] if cell["cell_type"] == "markdown")
    heading = _HEADING.search(next(texts, ""))
    return _plain(heading[1]) if heading else master.name


def without_hints(prompt: str) -> str:
    while _INNERMOST_HINT.search(prompt):
        prompt = _INNERMOST_HINT.sub("", prompt)
    return prompt.strip()


def _plain(heading: str) -> str:
    return re.sub(r"[`*$]|\s*[(\[][\d.]+ (marks?|points?)[)\]]", "", heading).strip()


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("kmeans_course.pages"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "figure": figure,
    "counted": counted,
    "local": local,
    "markdown": lru_cache(512)(lambda text: Markup(to_html(text))),  # prompts recur
    "comment": lru_cache(512)(lambda text: Markup(comment_to_html(text))),
    "code": lru_cache(512)(lambda source: Markup(code_to_html(source))),
}
