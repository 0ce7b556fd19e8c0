"""`kmeans-lab cluster` and `kmeans-lab plot-means`: k-means on any points, outside a notebook."""

from argparse import Namespace
from pathlib import Path
from statistics import fmean

import numpy as np

from kmeans_lib import data, engine
from kmeans_lib.commands.cli import METRICS, STARTS
from kmeans_lib.errors import InputError
from kmeans_lib.files import sheets

MAX_PICTURES = 200


def cluster(options: Namespace) -> int:
    table = data.table(options.input, options.columns, options.standardise)
    source = Path(options.input).expanduser()
    _check_destinations(source, options.output, options.plot, options.save_table)
    print(table.summary)
    X, k, init, metric = table.X, options.k, STARTS[options.init], METRICS[options.dist]
    epsilon = (0 if options.standardise else 0.1) if options.epsilon is None else options.epsilon
    lowest, sses, steps = np.inf, [], []
    for seed in range(options.seed, options.seed + options.numexperiments):
        run = engine.kmeans(X, k, init, metric, options.iter, seed, epsilon=epsilon)
        ending = "converged" if run.converged else "did not converge"
        print(f"Seed {seed}: SSE {run.sse:.10g}, iterations {run.n_iter}, {ending}")
        if options.verbose:
            for number, sse in enumerate(_history(X, run, metric)[1]):
                print(f"  iteration {number}: SSE {sse:.10g}")
            print("  cluster sizes:", *np.bincount(run.labels, minlength=k))
        if run.sse < lowest:
            best, lowest = run, run.sse
        sses.append(run.sse)
        steps.append(run.n_iter)
    print(f"Average SSE: {fmean(sses):.10g}\nAverage iterations: {fmean(steps):.10g}")
    if options.output:
        np.savetxt(options.output, table.in_units(best.centroids), "%s", ",", encoding="utf-8")
    if options.save_table:
        table.save(best.labels, options.save_table)
    if options.plot:
        names = [name + ", standardised" * options.standardise for name in table.names]
        _plot(X, names, best, metric, options.plot)
    return 0


def plot_means(options: Namespace) -> int:
    from kmeans_lib import plots  # Importing matplotlib takes longer than most runs.

    file = options.file
    rows, _ = sheets.read_numbers(file)
    _check_destinations(file, output := options.output or file.with_suffix(".png"))
    if len(rows) > MAX_PICTURES:
        raise InputError(f"{file.name} has {len(rows)} rows, and the limit is {MAX_PICTURES}.")
    titles = [f"row {row}" for row in range(len(rows))]
    if rows.shape[1] == 785:  # A prototypes file: each line starts with its digit.
        titles, rows = [f"digit {digit:g}" for digit in rows[:, 0]], rows[:, 1:]
    if rows.shape[1] ** 0.5 % 1:
        raise InputError(f"{file.name}: a line of {rows.shape[1]} numbers is not a square image.")
    plots.images(rows, titles)
    _save_figure(output)
    print(f"Drew {len(rows)} images in {output}.")
    return 0


def _check_destinations(source: Path, *destinations: Path | None) -> None:
    for path in filter(None, destinations):
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path} is the input, and writing there would destroy it.")
        if not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {path.parent}.")


def _history(X: np.ndarray, run: engine.Clustering, metric: str) -> tuple[list, list[float]]:
    """The centres and the SSE at the start of a run and after each of its steps."""
    path = [run.initial_centroids]
    for _ in range(run.n_iter):
        path.append(engine.step(X, path[-1], metric))
    return path, [(engine.nearest(X, centres, metric)[1] ** 2).sum() for centres in path]


def _plot(X: np.ndarray, names: list[str], run: engine.Clustering, metric: str, file: Path) -> None:
    from kmeans_lib import plots

    path, sses = _history(X, run, metric)
    curve, *plane = plots.panels(2 if X.shape[1] == 2 else 1, height=4.5)
    curve.plot(sses, "o-", color=plots.style.COLOURS[0], markersize=4)
    curve.set(xlabel="iteration", ylabel="SSE", title=f"SSE {run.sse:.6g} under {metric}")
    curve.locator_params(axis="x", integer=True)
    for ax in plane:
        title = "Clusters, and the paths of their centres"
        plots.clusters(X, run.labels, run.centroids, paths=path, title=title, ax=ax)
        ax.set_xlabel(names[0], parse_math=False)
        ax.set_ylabel(names[1], parse_math=False)
    _save_figure(file)


def _save_figure(file: Path) -> None:
    import matplotlib.pyplot as plt

    try:
        plt.savefig(file, dpi=150, bbox_inches="tight")
    except ValueError:
        raise InputError(f"{file.name} should end in .png, .pdf or .svg.") from None
    finally:
        plt.close()
