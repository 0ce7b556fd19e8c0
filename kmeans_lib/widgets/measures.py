"""Two ways to choose K that need no student's code: silhouettes and the elbow."""

import numpy as np


def between(X: np.ndarray) -> np.ndarray:
    """The (n, n) Euclidean distances between the points."""
    X = X - X.mean(axis=0)
    squares = np.vecdot(X, X)
    distances = np.sqrt((squares[:, None] + squares - 2 * X @ X.T).clip(0))
    np.fill_diagonal(distances, 0)
    return distances


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Each point's silhouette, from the distances `between` them. One cluster has none."""
    members = labels[:, None] == np.unique(labels)
    if members.shape[1] < 2:
        return None
    sizes, totals = members.sum(axis=0), distances @ members.astype(float)
    companions = members @ sizes - 1
    inside = totals[members] / companions.clip(1)
    outside = np.where(members, np.inf, totals / sizes).min(axis=1)
    return (outside - inside) / np.maximum(inside, outside).clip(1e-300) * (companions > 0)


def pick(rule: str, ks: np.ndarray, scores: np.ndarray) -> int | None:
    """The K of the "lowest" or "highest" score, or the "elbow": furthest below the ends' chord."""
    if rule != "elbow":
        return int(ks[scores.argmin() if rule == "lowest" else scores.argmax()])
    sag = np.interp(ks, ks[[0, -1]], scores[[0, -1]]) - scores
    return int(ks[sag.argmax()]) if sag.max() > 1e-9 * np.ptp(scores) else None
