"""`kmeans-lab check` and `kmeans-lab pack`, and the rule for which notebook counts."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kmeans_lib.commands.cli import main
from kmeans_lib.commands.handin import find
from kmeans_lib.files.notebooks import is_clutter, which_counts
from tests.students.toy import NOTEBOOK, RIGHT, SOLVED, WRONG, forget, release, work, write

ONE, OTHER, MORE = {"a": "1"}, {"a": "2"}, {"a": "1", "b": "1"}


def packed():
    with zipfile.ZipFile("toy_7.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    "winner, loser, rival",
    [
        (("toy", ONE), ("toy_backup_2027-03-01", OTHER), True),
        (("toy", ONE), ("toy-Copy1", OTHER), True),
        (("toy (2)", ONE), ("toy (1)", OTHER), True),
        (("toy final", ONE), ("toy", OTHER), True),
        (("mine", MORE), ("toy", ONE), False),
        (("mine", ONE), (".ipynb_checkpoints/toy", MORE), False),
        (("toy", ONE), ("before-update/1/toy", OTHER), False),
        ((".ipynb_checkpoints/toy", ONE), ("toy", {}), False),
    ],
)
def test_which_notebook_counts(winner, loser, rival):
    copies = {f"{name}.ipynb": answers for name, answers in (winner, loser)}
    assert which_counts("toy", copies) == (f"{winner[0]}.ipynb", [f"{loser[0]}.ipynb"] * rival)


NAMES = st.sampled_from(["toy", "toy (1)", "toy-2", "a/toy", "b/toy", "final", "copy"])
ANSWERS = st.dictionaries(st.sampled_from("abc"), st.sampled_from("12"))


@given(st.dictionaries(NAMES, ANSWERS, min_size=1))
def test_no_answer_is_passed_over_in_silence_whatever_the_order(copies):
    best, rivals = which_counts("toy", copies)
    assert which_counts("toy", dict(reversed(copies.items())))[0] == best
    told = {answer for name in (best, *rivals) for answer in copies[name].items()}
    assert told == {answer for answers in copies.values() for answer in answers.items()}


def test_clutter():
    clutter = ["a/._b.ipynb", "__MACOSX/b", "kmeans_lib/data.py", "~$a.docx", "a:Zone.Identifier"]
    own = ["README.md", "venv/toy.ipynb", ".ipynb_checkpoints/toy.ipynb", "venv", "a/b.py"]
    assert [name for name in clutter + own if is_clutter(name.split("/"))] == clutter


@pytest.mark.parametrize("inline", [False, True])
def test_check_follows_the_kernel_through_scratch_cells_and_magics(folder, capsys, inline):
    release(folder, inline)
    scratch = ["1 / 0", "%matplotlib inline\nT = {}", "T['two'] = 2\ninput()", "plots.unneeded()"]
    scratch += ["import os; os._exit(1)", "def check(x): pass\ncheck(\n    1\n)"] * (not inline)
    work(
        double="%%time\ndef double(x):\n    return T['two'] * x",
        quadruple=None,  # It is written only after its check, and `double` is spoilt by then.
        hand_in="from kmeans_lib import hand_in\nhand_in(student_id='7')",
        after={"setup": scratch, "picks": ["quadruple = lambda x: 4 * x", WRONG]},
    )
    assert main(["check"]) == 0
    report = capsys.readouterr().out
    assert "`1 / 0` raised ZeroDivisionError" in report and "SyntaxError" not in report
    assert inline or "killed the kernel" in report
    assert "unneeded" not in report and "matplotlib" not in report


def test_check_explains_a_failure_in_a_file_on_any_code_page(folder):
    release(folder)
    work(**SOLVED | {"double": WRONG})
    command = [sys.executable, "-m", "kmeans_lib", "check", "toy.ipynb"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(command, capture_output=True, env=environment)
    assert (result.returncode, result.stderr) == (1, b"")
    assert "Squared?" in result.stdout.decode() and "✗ double" in result.stdout.decode()


def test_check_waits_for_a_sleeping_answer_once_and_keeps_what_a_hung_cell_defined(folder, capsys):
    release(folder)
    log = f"open({str(folder / 'calls')!r}, 'a').write('.')"
    sleeper = f"def double(x):\n    {log}\n    import time; time.sleep(999)"
    spinner = f"{SOLVED['quadruple']}\nwhile True: pass"
    work(double=sleeper, quadruple=spinner, after={"picks": ["double(1)"]})
    assert main(["check", "--timeout", "3"]) == 1
    report = capsys.readouterr().out
    assert Path("calls").read_bytes() == b"."
    assert report.count("Your code was still running after 3 s") == 1
    assert "`def quadruple(x):` was still running" in report and "waiting for double" in report


def test_pack_takes_what_the_answers_open_or_run_and_changes_nothing(folder, capsys):
    release(folder, files=["notes.txt"])
    needed = {
        "notes.txt": "mine",
        "run me.py": "from tools.maths import two",
        "tools/maths.py": "two = int(open(f'tables/{1 + 1}.dat').read())",
        "tables/2.dat": "2",
        "late.py": "",
        "my sketch.png": "",
    }
    write(**needed, **{"unused.py": "", "tables/3.dat": "", "sketch.png.bak": "", "tes.txt": ""})
    work(save_as="helper.ipynb", find_library=None, double_check=None, quadruple_check=None)
    work(Path("helper.ipynb"), double='%run "./run me.py"', hand_in=None)
    answer = "%run helper.ipynb\ndef double(x):\n    if x < 0: import os, late as unused"
    answer += "\n    return two * x"
    work(**SOLVED | {"double": answer, "why": "![](my%20sketch.png)"})
    work(after={"picks": ["open('notes.txt', 'w').write('lost')"]})
    assert main(["pack", "toy", "--id", "7"]) == 0
    assert "Nothing is missing" in capsys.readouterr().out
    assert packed().keys() == {"toy.ipynb", "helper.ipynb", *needed}
    assert packed()["notes.txt"] == Path("notes.txt").read_bytes() == b"mine"


def test_pack_knows_the_answer_files_of_a_notebook_that_lost_its_metadata(folder, capsys):
    release(folder, files=["saved.txt", "unsaved.txt"])
    write(**{"saved.txt": ""})
    work(**SOLVED, find_library=None, after={"picks": ["open('unsaved.txt', 'w')"]})
    forget()
    NOTEBOOK.rename("mine.ipynb")
    assert main(["pack", "toy", "--id", "7", "--format", "tar.gz"]) == 0
    report = capsys.readouterr().out
    assert "mine.ipynb as toy.ipynb" in report and "the work is not complete" in report
    with tarfile.open("toy_7.tar.gz") as archive:
        assert archive.getnames() == ["toy.ipynb", "saved.txt"]


def test_pack_asks_when_copies_disagree(folder, capsys):
    release(folder)
    work(save_as="toy-Copy1.ipynb", double=WRONG)
    work(double=f"{RIGHT}\n    # raise NotImplementedError()")
    Path("toy-Copy1.ipynb").touch()  # autosaved
    assert main(["pack", "toy", "--id", "7"]) == 2
    assert "toy.ipynb and toy-Copy1.ipynb hold different answers" in capsys.readouterr().err
    assert find("toy", sure=False).path == NOTEBOOK
    assert find("toy-Copy1.ipynb").path.name == "toy-Copy1.ipynb"


def test_a_lab_is_found_in_the_folder_that_has_the_work(folder):
    release(folder / "toy")
    work(release(folder / "toy-1a2b3c") / NOTEBOOK, double=RIGHT)
    assert find("toy").folder.name == find("toy-1a2b3c").folder.name == "toy-1a2b3c"


@pytest.mark.parametrize(
    "command, message",
    [
        ("pack to --id 1", "Did you mean toy?"),
        ("pack toy --id ../1", "letters and digits"),
        ("check absent.ipynb", "No such file"),
        ("check cut.ipynb", "line 1: not a whole notebook"),
        ("check list.ipynb", "not a Jupyter notebook"),
        ("check empty.ipynb", "no check cells"),
        ("check ..", "no lab notebook"),
        ("check damaged", "lab.json is damaged"),
        ("update cut.ipynb", "not a whole zip"),
        ("update absent.zip", "No such file"),
        ("update kmeans_lib", "not a lab's bundle"),
        ("update . toy.ipynb", "not another release"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_code_2(folder, capsys, command, message):
    release(folder)
    write(**{"cut.ipynb": '{"cells', "list.ipynb": "[1]", "empty.ipynb": '{"cells": []}'})
    write(**{"damaged/lab.json": "{", "damaged/toy.ipynb": "{}"})
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
