"""A shipped lab, as its tests need it: its lesson's cells, its modules and its checks."""

import io
from contextlib import chdir, redirect_stdout
from functools import cache
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import matplotlib.pyplot as plt

from kmeans_course import hidden
from kmeans_course.authoring import catalogue
from kmeans_course.course.cells import is_check
from kmeans_course.course.master import Master
from kmeans_course.grading.cases import Cases
from kmeans_lib.checks.lab import importing_from, load
from tests.conftest import ROOT


class Lab:
    def __init__(self, name):
        self.folder = ROOT / "source" / name
        self.master = Master.read(self.folder / f"{name}.ipynb")
        self.cells = {cell["id"]: cell for cell in self.master.notebook["cells"]}
        with hidden.inside(self.folder):
            self.own = hidden.solutions()

    def text(self, cell):
        return self.cells[cell]["source"]

    def module(self, path):
        return load(self.folder / path, self.folder)

    def run(self, edits=(), until="hand-in"):
        """Run the lesson here, without its checks. `edits` replace text in its cells."""
        names, shown = {}, {}
        plt.switch_backend("agg")
        with importing_from(self.folder):
            for name, cell in self.cells.items():
                if name == until:
                    return SimpleNamespace(names=names, shown=shown)
                if cell["cell_type"] == "code" and not is_check(cell):
                    source = cell["source"]
                    for old, new in dict(edits).items():
                        source = source.replace(old, new)
                    with redirect_stdout(printed := io.StringIO()):
                        exec(source, names)
                    axes = (ax for n in plt.get_fignums() for ax in plt.figure(n).axes)
                    shown[name] = printed.getvalue() + "\n".join(ax.get_title() for ax in axes)
                    plt.close("all")

    def lost(self, exercise, answer, scratch):
        """The last word of each concern that an answer does not pass."""
        cases = Cases(self.master, scratch)
        failed = (c for c in self.concerns(exercise) if cases.run(c, answer).state != "passed")
        return [concern.id.partition("-")[2] for concern in failed]

    def concerns(self, exercise):
        return next(e.concerns for e in self.master.exercises if e.name == exercise)


lab = cache(Lab)


def known(master, exercise, name):
    """The catalogue's answer of that name."""
    (entry,) = (e for e in catalogue.entries(master, exercise) if e.name == name)
    return entry


@cache
def lesson(name):
    with TemporaryDirectory() as folder, chdir(folder):
        return lab(name).run()
