"""`nbgrader generate_assignment`, and Formgrader's button for it."""

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbgrader.converters.base import BaseConverter

from kmeans_course.authoring.build import build
from kmeans_course.course.folder import Course
from kmeans_course.course.summary import Summary
from kmeans_course.plugins.takeover import TakesOver


class Builder(TakesOver, NotebookExporter):
    def run(self, course: Course, lab: str, students: list[str], app: BaseConverter) -> Summary:
        return build(course, [lab])


class SaveCellsAgain(Preprocessor):
    """The settings of a format 1 folder load this step first. `Builder` says to upgrade."""

    def __init__(self, parent: NotebookExporter) -> None:
        Builder(parent=parent.parent)
