"""The `kmeans-lab` command. It imports nothing heavy until it knows what to do."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from kmeans_lib.commands.parsing import Parser, at_least, exit_code

MODULES = {"check": "handin", "pack": "handin", "plot-means": "cluster"}  # else the command's name
STARTS = {"forgy": "sample", "range": "range", "kmeans++": "kmeans++"}
METRICS = {"euclidean": "L2", "manhattan": "L1", "chebyshev": "LInf"}


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ["MPLBACKEND"] = "agg"  # Pictures go to files.
    options = _parser().parse_args(arguments)

    def run() -> int:
        module = import_module(f".{MODULES.get(options.command, options.command)}", __package__)
        return getattr(module, options.command.replace("-", "_"))(options)

    return exit_code("kmeans-lab", run)


def _parser() -> Parser:
    parser = Parser("kmeans-lab", "check and pack your work, or run k-means on any points", "check")
    command = parser.commands()

    def number(flag: str, name: str, least: int, default: int, text: str) -> None:
        text = f"{text} (default: {default})"
        add(flag, metavar=name, type=at_least(least), default=default, help=text)

    add = command("check", "run the visible checks in a fresh kernel", "mylab.ipynb").add_argument
    add("target", metavar="NOTEBOOK", nargs="?", help="or a lab's name (default: the one here)")
    number("--timeout", "SECONDS", 1, 30, "the longest that a cell may run")

    example = "mylab.ipynb --id 123456"
    add = command("pack", "check the work and write the archive to hand in", example).add_argument
    add("target", metavar="LAB", help="the lab's name, or its notebook")
    add("--id", required=True, help="your student id, for the archive's name")
    add("--format", choices=["zip", "tar.gz"], default="zip", help="(default: zip)")
    number("--timeout", "SECONDS", 1, 30, "the longest that a cell may run")

    add = command("update", "move your work into a corrected release", "mylab.zip").add_argument
    add("bundle", type=Path, metavar="BUNDLE", help="the new release: a zip, or a folder")
    add("target", metavar="NOTEBOOK", nargs="?", help="or its folder (default: the one here)")

    example = "--input flower --k 8 --init kmeans++ --plot flower.png"
    add = command("cluster", "run k-means on a file or a bundled data set", example).add_argument
    points = "a table with one point a row, or a name such as flower, garden, mouse or digits"
    add("--input", metavar="POINTS", required=True, help=points)
    columns = "names, numbers or 2-5 (default: the measurements)"
    add("--columns", nargs="+", default=(), metavar="COLUMN", help=columns)
    scale = "give each column mean 0 and variance 1"
    add("--standardise", "--standardize", action="store_true", help=scale)
    number("--k", "K", 1, 5, "the number of clusters")
    add("--init", type=str.lower, choices=STARTS, default="forgy", help="(default: forgy)")
    add("--dist", type=str.lower, choices=METRICS, default="euclidean", help="(default: euclidean)")
    number("--iter", "N", 0, 10000, "the most iterations")
    stop = "stop once no centre moves further (default: 0.1, or 0 with --standardise)"
    add("--epsilon", type=float, metavar="E", help=stop)
    number("--seed", "S", 0, 0, "experiment e uses seed S + e")
    number("--numexperiments", "N", 1, 1, "the number of runs")
    add("--output", type=Path, metavar="FILE", help="save the best run's means, one a line")
    add("--save-table", type=Path, metavar="FILE", help="save it as CSV, with a cluster column")
    add("--plot", type=Path, metavar="FILE", help="draw the best run: SSE and, in 2-D, clusters")
    add("--verbose", action="store_true", help="print the SSE after every iteration")

    add = command("plot-means", "draw a file's lines as square images", "means.txt").add_argument
    add("file", type=Path, metavar="FILE", help="means, or labelled prototypes")
    add("--output", type=Path, metavar="PICTURE", help="(default: FILE, ending in .png)")
    return parser
