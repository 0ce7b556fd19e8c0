"""Points that a person has painted: their file, and whether k-means finds the groups they meant."""

import csv
import io
from itertools import permutations
from pathlib import Path

import numpy as np

from kmeans_lib.engine.space import Space
from kmeans_lib.errors import InputError
from kmeans_lib.files.tables import read_text
from kmeans_lib.widgets.panel import figure
from kmeans_lib.widgets.plane import Plane

DRAWING = "your drawing"
GROUPS = "-ABCD"  # the first is for points that no brush painted
FOUND = 0.9  # the share of points that must end up with their own group


def load(path: Path | None) -> Plane:
    """The drawing in a file, or a blank page if there is none yet."""
    text = read_text(path) if path and path.exists() else "x,y,group"
    try:
        header, *rows = filter(None, csv.reader(io.StringIO(text)))
        if header != ["x", "y", "group"]:
            raise ValueError
        X = np.array([(x, y) for x, y, _ in rows], float).reshape(-1, 2)
        plane = Plane(np.asarray_chkfinite(X), DRAWING)
        plane.groups[:] = [GROUPS.index(group) for _, _, group in rows]
    except (ValueError, csv.Error):
        raise InputError(f"{path} is not a drawing (x,y,group). Choose another name.") from None
    return plane


def save(plane: Plane, path: Path) -> None:
    rows = zip(plane.X.tolist(), plane.groups, strict=True)
    lines = "".join(f"{x},{y},{GROUPS[group]}\n" for (x, y), group in rows)
    path.write_text(f"x,y,group\n{lines}", encoding="utf-8")


def verdict(plane: Plane, labels: np.ndarray, k: int, sse: float, metric: str) -> str:
    """Whether a finished run found the painted groups, and if not, what is to blame."""
    names, groups = np.unique(plane.groups, return_inverse=True)
    if len(names) < 2 or not names.all():
        return ""
    if len(names) != k:
        return f"You painted {len(names)} groups. Set K to {len(names)} to see if they are found."
    counts = np.bincount(groups * k + labels, minlength=k * k).reshape(k, k)
    share = max(counts[range(k), order].sum() for order in permutations(range(k))) / len(groups)
    if share >= FOUND:
        return f"k-means found your groups: {share:.0%} of the points are with their own."
    centres = np.array([plane.X[groups == j].mean(axis=0) for j in range(k)])
    meant = Space(plane.X, metric).errors(centres, groups).sum()
    blame = (
        "so this run is stuck: another start may find them."
        if meant < sse
        else "so the SSE itself prefers this answer to yours."
    )
    return (
        f"You have defeated k-means: only {share:.0%} of the points are with their own group. "
        f"Your groups have SSE {figure(meant)} against its {figure(sse)}, {blame}"
    )
