import errno
import os
import subprocess
import sys
from pathlib import Path
from shlex import split

import numpy as np
import pytest
from matplotlib.image import imread

from kmeans_lib import data, kmeans
from kmeans_lib.commands.cli import main
from kmeans_lib.commands.parsing import exit_code
from kmeans_lib.files import digit_files


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "line.csv").write_text("x;y\n0;0\n3;4\n", encoding="utf-16")


def averages(capsys):
    *_, sse, steps = capsys.readouterr().out.splitlines()
    return float(sse.removeprefix("Average SSE: ")), float(
        steps.removeprefix("Average iterations: ")
    )


@pytest.mark.parametrize("dist, sse", [("euclidean", 12.5), ("manhattan", 24.5), ("chebyshev", 8)])
def test_the_sse_of_a_file_under_each_distance(capsys, dist, sse):
    assert main(f"cluster --input line.csv --k 1 --dist {dist}".split()) == 0
    assert averages(capsys) == (sse, 2)


def test_each_experiment_has_the_next_seed_and_the_best_is_saved(capsys):
    main(split("cluster --input garden --seed 4 --numexperiments 3 --output means.txt"))
    X = data.points("garden")
    runs = [kmeans(X, 5, "sample", rng=seed, epsilon=0.1) for seed in (4, 5, 6)]
    assert averages(capsys) == pytest.approx(np.mean([(run.sse, run.n_iter) for run in runs], 0))
    assert (data.points("means.txt") == min(runs, key=lambda run: run.sse).centroids).all()


def test_verbose_shows_the_sse_falling_to_that_of_the_run(capsys):
    main(split("cluster --input garden --iter 3 --verbose --init range"))
    summary, *steps = capsys.readouterr().out.splitlines()[2:7]
    sses = [float(line.split()[-1]) for line in steps]
    assert sses == sorted(set(sses), reverse=True)
    assert summary == f"Seed 0: SSE {sses[-1]}, iterations 3, did not converge"


def test_a_table_is_standardised_reported_and_written_back(capsys):
    # Unscaled, the grams would decide. Scaled, the two columns that agree do.
    text = (
        "kind;a;b;grams\n=oak;0,1;1;1000\noak;0,2;1;3000\nelm;;;\nelm;0,8;2;1100\nelm;0,9;2;3100\n"
    )
    Path("trees.csv").write_text(text, "utf-8")
    command = "cluster --input trees.csv --k 2 --numexperiments 9 --output m.txt --save-table t.csv"
    assert main([*split(command), "--standardise"]) == 0
    assert capsys.readouterr().out.splitlines()[:4] == [
        "Used 3 of 4 columns, standardised: a, b, grams",
        "Left out: kind (text)",
        "Used 4 of 5 rows, from line 2",
        "Left out for gaps or as totals: 1 (line 4)",
    ]
    means = np.loadtxt("m.txt", delimiter=",")
    oak = means[:, 0].argmin()
    assert means[[oak, 1 - oak]] == pytest.approx(np.array([[0.15, 1, 2000], [0.85, 2, 2100]]))
    added = ["cluster", oak, oak, "", 1 - oak, 1 - oak]
    lines = text.replace("=", "'=").splitlines()
    expected = [f"{line};{label}" for line, label in zip(lines, added, strict=True)]
    assert Path("t.csv").read_text("utf-8-sig").splitlines() == expected
    assert data.table("t.csv").names == ["a", "b", "grams"]


def test_chosen_columns_of_a_bundled_set_are_clustered_and_it_is_written_whole(capsys):
    main(split("cluster --input 100 --k 1 --columns 2-3 5 --save-table t.csv"))
    X = data.points("100")
    assert averages(capsys)[0] == pytest.approx(100 * X[:, [1, 2, 4]].var(axis=0).sum())
    assert (data.points("t.csv") == X).all()


def test_the_input_is_not_overwritten_under_another_name():
    before = Path("line.csv").read_bytes()
    os.link("line.csv", "other.csv")  # as LINE.CSV is, where case does not matter
    assert main(split("cluster --input line.csv --k 1 --output other.csv")) == 2
    assert Path("line.csv").read_bytes() == before


def test_a_full_disk_is_one_line(capsys):
    def write():
        raise OSError(errno.ENOSPC, "No space left on device", "marks.csv")

    assert exit_code("kit", write) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "No space left" in line and "marks.csv" in line


def test_only_plane_data_gets_a_second_panel():
    for name in ("gmm4", "100"):
        main(f"cluster --input {name} --plot {name}.png".split())
    assert imread("gmm4.png").shape[1] > 1.7 * imread("100.png").shape[1]


def test_plot_means_draws_both_answer_files():
    images = data.mnist()[:20]
    digit_files.save_means(images[:10])
    digit_files.save_prototypes(images, [7] * 20)
    assert (
        main(["plot-means", "mnistmeans.txt"]) == main(["plot-means", "mnistprototypes.csv"]) == 0
    )
    assert len(imread("mnistprototypes.png")) > 1.5 * len(imread("mnistmeans.png"))


@pytest.mark.parametrize(
    "command, message",
    [
        ("cluster --input flowr", "Did you mean flower?"),
        ("cluster --input datasets/flower.csv", "Did you mean flower?"),
        ("cluster --input line.csv --columns z", "Choose from x, y"),
        ("cluster --input line.csv --columns 3", "numbered 1 to 2"),
        ("cluster --input line.csv --k 1 --save-table line.csv", "is the input"),
        ("cluster --input line.csv", "distinct points is only 2"),
        ("cluster --input gmm4 --k 0", "at least 1"),
        ("cluster --input gmm4 --dist euclid", "euclidean"),
        ("cluster --input gmm4 --epsilon -1", "epsilon must"),
        ("cluster --input gmm4 --output nowhere/means.txt", "no folder nowhere"),
        ("cluster --input gmm4 --output .", "."),
        ("cluster --input gmm4 --plot picture.doc", ".png"),
        ("cluster --input line.csv --k 1 --output line.csv", "is the input"),
        ("plot-means line.csv", "not a square image"),
        ("plot-means absent.txt", "No such file"),
        ("", "COMMAND"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_code_2(capsys, command, message):
    with pytest.raises(SystemExit, match="^2$"):
        sys.exit(main(command.split()))
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["check", "pack", "cluster", "plot-means"])
def test_help_has_an_example_and_does_not_load_numpy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "kmeans_lib", command, "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = subprocess.run(arguments, capture_output=True, env=environment, check=True)
    assert f"example:\n  kmeans-lab {command} ".encode() in result.stdout
    assert b"numpy" not in result.stderr
