"""The `kmeans-course` command. It imports late, so that `--help` is instant."""

import argparse
import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from kmeans_course.course.summary import Summary
from kmeans_lib.commands.parsing import Parser, at_least, exit_code
from kmeans_lib.errors import InputError, suggestion


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)

    def run() -> int:
        if arguments.command == "grade":
            from kmeans_course.commands.markers import Markers

            arguments.markers = Markers(arguments.jobs).warm_up()
        # Two things would each nearly double the time that nbgrader takes to load: collecting, and
        # an optional extra of jsonschema's, which builds parsers for a format that nothing uses.
        gc.disable()
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        from kmeans_course.course.folder import database_errors

        gc.freeze()
        gc.set_threshold(100_000)  # or it takes half of each reading of a large class
        gc.enable()
        with database_errors():
            summary = _run(arguments)
        print(*summary.lines, sep="\n")
        return 0 if summary.ok else 1

    return exit_code("kmeans-course", run)


def _parser() -> Parser:
    purpose = "run the k-means course. All but demo and init act on the current folder"
    parser = Parser("kmeans-course", purpose, "demo")
    command = parser.commands()

    def on_a_lab(name: str, purpose: str, example: str = "") -> Parser:
        own = command(name, purpose, f"LAB {example}".strip())
        own.add_argument("lab", metavar="LAB")
        return own

    add = command("demo", "run the whole cycle on a generated sample class", "trial").add_argument
    add("folder", nargs="?", type=Path, default="demo", metavar="DIR", help="(default: demo)")
    add("--students", type=at_least(1), default=20, metavar="N", help="(default: 20)")

    add = command("init", "make a fresh course folder", "spring-term").add_argument
    add("folder", type=Path, metavar="DIR")

    command("upgrade", "bring a course folder from an earlier release up to date", "")

    add = on_a_lab("new", "start a small lab, or a copy", "--from OTHER").add_argument
    add("--from", dest="original", metavar="LAB", help="the lab to copy")

    add = command("build", "write and verify release/ and the bundles", "LAB").add_argument
    add("labs", nargs="*", metavar="LAB", help="(default: every lab)")

    for name, purpose in (
        ("audit", "try a lab's checks on its catalogue of right and wrong answers"),
        ("mutants", "try a lab's checks on slips in its solutions"),
    ):
        on_a_lab(name, purpose).add_argument("exercises", nargs="*", metavar="EXERCISE")

    sheet = "Moodle's grading worksheet, or Canvas's gradebook"
    add = on_a_lab("collect", "unpack an LMS download", "all.zip --worksheet in.csv").add_argument
    add("archive", type=Path, metavar="ARCHIVE", help="the download, or a folder")
    add("--worksheet", type=Path, metavar="CSV", help=sheet)
    fresh = "take these files as the latest, for all in doubt or for those named"
    add("--fresh", nargs="*", metavar="STUDENT", help=fresh)

    add = on_a_lab("grade", "grade whatever has changed", "--jobs 4").add_argument
    add("--jobs", type=at_least(1), metavar="N", help="(default: one for each core)")
    add("--student", dest="students", nargs="+", metavar="ID", help="(default: everyone)")
    add("--force", action="store_true", help="grade unchanged work too")
    add("--sandbox", choices=["landlock", "wasm"], help="(default: Landlock, if there is one)")
    add("--unconfined", action="store_true", help="let student code do all that you can")

    add = on_a_lab("mark", "mark by hand, alone or as a team", "--share TA1 TA2").add_argument
    add("--share", nargs="+", default=[], metavar="NAME", help="write an offline page for each")
    merge = "merge the marks that they send back"
    add("--import", dest="imports", nargs="+", default=[], type=Path, metavar="FILE", help=merge)
    add("--port", type=at_least(0), metavar="N", help="(default: Jupyter's)")
    add("--no-browser", action="store_true", help="only print the address")

    on_a_lab("feedback", "write a page for each student")
    on_a_lab("report", "write one page on the whole class, for staff")

    add = command("export", "write marks for the LMS", "LAB --worksheet in.csv").add_argument
    add("lab", nargs="?", metavar="LAB", help="(default: the term's weighted totals)")
    add("--worksheet", type=Path, metavar="CSV", help=sheet)
    add("--automatic-only", action="store_true", help="leave out everything marked by hand")

    on_a_lab("gradescope", "write Gradescope's autograder, which holds the solutions")
    command("fetch-decks", "download the real tournament decks", "")
    return parser


def _run(arguments: argparse.Namespace) -> Summary:
    if arguments.command == "demo":
        from kmeans_course.commands.demo import demo

        return demo(arguments.folder, arguments.students)
    if arguments.command == "init":
        from kmeans_course.authoring.init import init

        init(arguments.folder)
        return Summary([f"Made {arguments.folder}. In it, run: kmeans-course build"])
    if arguments.command == "upgrade":
        from kmeans_course.authoring.upgrade import upgrade

        return upgrade(Path())

    from kmeans_course.course.folder import Course

    course = Course.open(Path())
    match arguments.command:
        case "new":
            from kmeans_course.authoring.new import new

            return new(course, arguments.lab, arguments.original)
        case "build":
            from kmeans_course.authoring.build import build

            return build(course, arguments.labs)
        case "audit" | "mutants":
            from kmeans_course.authoring import audit, mutants

            master = course.master(arguments.lab).whole
            known = [exercise.name for exercise in master.exercises]
            for name in set(arguments.exercises) - set(known):
                raise InputError(f"There is no exercise {name!r}. {suggestion(name, known)}")
            if arguments.command == "audit":
                return audit.report(course.root, master, arguments.exercises)
            return mutants.report(master, arguments.exercises)
        case "collect":
            from kmeans_course.lms.collect import collect

            download = arguments.archive, arguments.worksheet, arguments.fresh
            return collect(course, arguments.lab, *download)
        case "grade":
            from kmeans_course.commands.batch import grade

            how = arguments.force, not arguments.unconfined, arguments.sandbox, arguments.markers
            return grade(course, arguments.lab, arguments.students, *how)
        case "mark":
            from kmeans_course.marking.command import mark

            files = arguments.share, arguments.imports
            return mark(course, arguments.lab, *files, arguments.port, not arguments.no_browser)
        case "feedback":
            from kmeans_course.pages.feedback import write_feedback

            return write_feedback(course, arguments.lab)
        case "report":
            from kmeans_course.pages.report import write_report

            return write_report(course, arguments.lab)
        case "export" if arguments.lab is None:
            from kmeans_course.lms.term import export_term

            if arguments.worksheet:
                raise InputError("A worksheet is for one lab. Name it: export LAB --worksheet CSV")
            return export_term(course, arguments.automatic_only)
        case "export":
            from kmeans_course.lms.export import export

            return export(course, arguments.lab, arguments.worksheet, arguments.automatic_only)
        case "gradescope":
            from kmeans_course.authoring.gradescope import write_autograder

            return write_autograder(course, arguments.lab)
        case _:
            from kmeans_course.authoring.real_decks import fetch

            saved = fetch(course.root).relative_to(course.root)
            return Summary([f"Saved {saved}. To hand them out, run: kmeans-course build"])
