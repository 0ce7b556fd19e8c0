"""The engine against scikit-learn's KMeans, in processor time on one thread each."""

import time
import tracemalloc
import warnings
from collections import Counter
from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_sample_image, make_blobs, make_moons
from threadpoolctl import threadpool_limits

from kmeans_lib import data, kmeans, sweep

THEIR_START = {"greedy": "k-means++", "sample": "random"}
SEEDS = range(3)


def deck_counts():
    decks = [Counter(deck) for deck in data.decks()]
    cards = sorted(set().union(*decks))
    return np.array([[deck[card] for card in cards] for deck in decks], dtype=float)


def timed(work):
    """The least time that the work takes, in as many tries as fit in 50 ms, and its result."""
    times = []
    while sum(times) < 0.05:
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def their_sweep(X, k_range, repeats, init):
    def sse(k, seed):
        return KMeans(k, init=THEIR_START[init], n_init=1, random_state=seed).fit(X).inertia_

    return np.array([[sse(k, seed) for seed in range(repeats)] for k in k_range])


def table(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def sweeps(sets):
    columns = "Data", "Start", "scikit-learn", "sweep", "Speed-up", "SSE, ours / theirs"
    table("K = 2, 5, 10, 15, 20, ten repeats of each", *columns)
    ks = [2, 5, 10, 15, 20]
    for init in THEIR_START:
        gains = []
        for name, X in sets.items():
            theirs, their_sse = timed(partial(their_sweep, X, ks, 10, init))
            ours, result = timed(partial(sweep, X, ks, 10, init, max_iter=300, rng=0))
            gains.append(theirs / ours)
            times = f"{theirs:.2f} s", f"{ours:.2f} s", f"{gains[-1]:.1f}x"
            row(name, init, *times, f"{result.sse.sum() / their_sse.sum():.3f}")
        row("**geometric mean**", init, "", "", f"**{geometric_mean(gains):.1f}x**", "")


def fit(X, k, seed):
    """Seconds for the engine, scikit-learn's default, and scikit-learn run to the same end."""
    start = kmeans(X, k, "kmeans++", max_iter=0, rng=seed).centroids
    theirs = (KMeans(k, init=start, n_init=1, **rule).fit for rule in ({}, {"tol": 0}))
    ours = partial(kmeans, k=k, init=start, max_iter=300)
    return [timed(partial(work, X))[0] for work in (ours, *theirs)]


def fits(cases):
    """The engine runs until no point moves, as tol=0 does. scikit-learn's default stops sooner."""
    columns = "Data", "K", "kmeans", "Against the default (worst start)", "Against tol=0 (worst)"
    table(f"One fit from the same centres, over {len(SEEDS)} starts", *columns)
    means = []
    for name, X, k in cases:
        ours, *theirs = np.transpose([fit(X, k, seed) for seed in SEEDS])
        means.append([geometric_mean(other / ours) for other in theirs])
        worst = np.min(theirs / ours, axis=1)
        gains = (f"{mean:.1f}x ({low:.1f}x)" for mean, low in zip(means[-1], worst, strict=True))
        row(name, k, f"{1000 * ours.mean():.1f} ms", *gains)
    overall = (f"**{geometric_mean(gains):.1f}x**" for gains in zip(*means, strict=True))
    row("**geometric mean**", "", "", *overall)


def memory(X):
    table(f"Extra memory for {X.nbytes / 1e6:.0f} MB of images, K = 10", "Work", "Peak")
    for name, work in {
        "scikit-learn, one fit": lambda: KMeans(10, init=X[:10], n_init=1).fit(X),
        "kmeans, same centres": lambda: kmeans(X, 10, X[:10]),
    }.items():
        tracemalloc.start()
        work()
        row(name, f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


@threadpool_limits.wrap(limits=1)
def main():
    warnings.simplefilter("ignore")
    sets = {name: data.points(name) for name in ("digits", "mnist", "10000")}
    sets["decks"] = deck_counts()
    sweeps(sets)
    usual_k = {"rectangle": 2, "flower": 8, "garden": 20, "mouse": 3, "100": 2, "1000": 5}
    photograph = load_sample_image("china.jpg").reshape(-1, 3) / 255
    cases = [
        *((name, data.points(name), k) for name, k in usual_k.items()),
        *((name, X, 20 if name == "10000" else 10) for name, X in sets.items()),
        ("MNIST as float32", sets["mnist"].astype(np.float32), 10),
        ("iris", load_iris().data, 3),
        ("moons, 3,000 x 2", make_moons(3000, noise=0.1, random_state=0)[0], 12),
        ("noise, 50,000 x 2", np.random.default_rng(0).normal(size=(50_000, 2)), 8),
        ("blobs, 100,000 x 8", make_blobs(100_000, 8, centers=12, random_state=0)[0], 12),
        *(("photograph, 273,280 x 3", photograph, k) for k in (2, 16, 64)),
        ("another, as bytes", load_sample_image("flower.jpg").reshape(-1, 3), 32),
    ]
    fits(cases)
    memory(sets["mnist"])


if __name__ == "__main__":
    main()
