"""Make every bundled data file again: python datasets/make.py (needs scikit-learn and mlxtend).

Each set has a seed of its own, so changing one leaves the others as they are.
"""

import tomllib
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike

from kmeans_course.authoring.real_decks import save_decks
from kmeans_lib.files.decks import BASIC_LANDS

HERE = Path(__file__).parent


def blobs(rng: Generator, centres: np.ndarray, spread: ArrayLike, size: ArrayLike) -> np.ndarray:
    """`size` Gaussian points round each centre."""
    centres = np.repeat(centres, size, axis=0)
    return centres + rng.normal(size=centres.shape) * spread


def ring(count: int, radius: float, x: float = 0, y: float = 0) -> np.ndarray:
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([x + radius * np.sin(angles), y + radius * np.cos(angles)])


def disc(rng: Generator, size: int, radius: float, x: float, y: float) -> np.ndarray:
    angles, radii = rng.uniform(0, 2 * np.pi, size), radius * np.sqrt(rng.random(size))
    return np.column_stack([x + radii * np.cos(angles), y + radii * np.sin(angles)])


def flower(rng: Generator) -> np.ndarray:
    return blobs(rng, np.vstack([ring(7, 20), [0, 0]]), 3.4, 125)


def garden(rng: Generator) -> np.ndarray:
    rings = np.vstack([ring(20, 22, -32, 14), ring(20, 22, 0, 24), ring(20, 22, 32, 12)])
    bushes = np.array([[-42, -30], [-2, -26], [40, -34]])
    return np.vstack([blobs(rng, rings, 1.1, 25), blobs(rng, bushes, 6.5, 250)])


def three_lines(rng: Generator) -> np.ndarray:
    along = rng.uniform(-30, 30, 999)
    return np.column_stack([along, blobs(rng, np.array([-9, 0, 9]), 0.8, 333)])


def mouse(rng: Generator) -> np.ndarray:
    ears = [disc(rng, 250, 7, x, 20.5) for x in (-19.5, 19.5)]
    return np.vstack([disc(rng, 1500, 20, 0, 0), *ears])


def mixture(
    rng: Generator, centres: np.ndarray, spreads: np.ndarray, size: ArrayLike
) -> np.ndarray:
    """Like `blobs`, with a spread for each centre and axis."""
    return blobs(rng, centres, np.repeat(spreads, size, axis=0), size)


def gmm4(rng: Generator) -> np.ndarray:
    centres = np.array([[-6, 4], [4, 7], [7, -3], [-3, -5]])
    return mixture(rng, centres, np.array([[1.4, 2.0], [2.1, 1.2], [1.3, 1.7], [1.9, 1.5]]), 100)


def pair(rng: Generator) -> np.ndarray:
    """A long cloud of 95 points and a far one of 5. A poor start halves the long one instead."""
    spreads = rng.uniform(1, 3, (2, 10))
    spreads[0, 0] = 12
    centres = np.outer([0, 1], [0, *rng.choice([-25, 25], 9)])
    return mixture(rng, centres, spreads, [95, 5])


def scattered(rng: Generator, n: int, d: int, k: int) -> np.ndarray:
    return mixture(rng, rng.uniform(-25, 25, (k, d)), rng.uniform(1, 3, (k, d)), n // k)


def point_sets() -> dict[str, np.ndarray]:
    """Shuffled, and in small integers to save space: the 2-D sets are stored in hundredths."""
    sets = {
        "flower": 100 * flower(default_rng(0)),
        "garden": 100 * garden(default_rng(1)),
        "3lines": 100 * three_lines(default_rng(2)),
        "mouse": 100 * mouse(default_rng(3)),
        "gmm4": 100 * gmm4(default_rng(4)),
        "100": pair(default_rng(100)),
        "1000": scattered(default_rng(1000), 1000, 50, 5),
        "10000": scattered(default_rng(10000), 10000, 100, 20),
    }
    sets = {name: default_rng(0).permutation(X) for name, X in sets.items()}
    sets["rectangle"] = 100 * np.array([[0, 0], [0, 1], [10, 0], [10, 1]])
    return {name: X.round().astype(np.int16) for name, X in sets.items()}


def vary(rng: Generator, usual: str, others: str, swaps: int) -> Counter[str]:
    """The usual cards with a few swapped. Cards that a list runs few of are the first to go."""
    entries = (entry.split(" ", 1) for entry in usual.split("; "))
    cards = Counter({name: int(count) for count, name in entries})
    choices = [*cards, *others.split("; ")]
    for _ in range(swaps):
        held = list(+cards)
        weights = np.array([1 if cards[name] >= 4 else 4 for name in held])
        out = held[rng.choice(len(held), p=weights / weights.sum())]
        room = [name for name in choices if cards[name] < 4 or name in BASIC_LANDS]
        into = room[rng.integers(len(room))]
        copies = min(rng.integers(1, 4), cards[out], 1 if into in BASIC_LANDS else 4 - cards[into])
        cards[out] -= copies
        cards[into] += copies
    return cards


def synthetic_decks(total: int = 777, distinct: int = 195) -> list[list[str]]:
    """As in tournaments, many players copy a list card for card, and some lists far more often."""
    rng = default_rng(total)
    table = list(tomllib.loads((HERE / "archetypes.toml").read_text(encoding="utf-8")).values())
    shares = np.array([archetype["share"] for archetype in table])
    lists: list[list[str]] = []
    while len(lists) < distinct:
        kind = table[rng.choice(len(table), p=shares / shares.sum())]
        spells = vary(rng, kind["spells"], kind["other_spells"], rng.integers(2, 10))
        lands = vary(rng, kind["lands"], kind["other_lands"], rng.integers(1, 5))
        if (deck := sorted((spells + lands).elements())) not in lists:
            lists.append(deck)
    copies = 1 + rng.multinomial(total - distinct, rng.dirichlet(np.ones(distinct)))
    return [lists[index] for index in rng.permutation(np.repeat(np.arange(distinct), copies))]


def shipped(package: str, file: str) -> tuple[np.ndarray, np.ndarray]:
    """The images and digits in a package's table, where the digit ends each row."""
    path = distribution(package).locate_file(file)
    table = np.loadtxt(str(path), delimiter=",").astype(np.uint8)
    return table[:, :-1], table[:, -1]


def main() -> None:
    np.savez_compressed(HERE / "points.npz", **point_sets())
    save_decks(synthetic_decks(), HERE / "synthetic_decks.csv.gz")

    images, digits = shipped("scikit-learn", "sklearn/datasets/data/digits.csv.gz")
    np.savez_compressed(HERE / "digits.npz", images=images, digits=digits)

    # mlxtend's rows are sorted by digit. After a shuffle, 400 of each are public and 100 held back.
    images, digits = shipped("mlxtend", "mlxtend/data/data/mnist_5k.csv.gz")
    rng = default_rng(5000)
    by_digit = np.array([rng.permutation(np.flatnonzero(digits == digit)) for digit in range(10)])
    parts = np.split(by_digit, [20, 400], axis=1)
    practice, rest, held = (rng.permutation(part.ravel()) for part in parts)
    pool = np.concatenate([practice, rest])
    np.savez_compressed(HERE / "mnist.npz", images=images[pool], practice_digits=digits[practice])
    np.savez_compressed(
        HERE.parent / "source" / "lab3_mnist" / "hidden" / "mnist.npz",
        images=images[held],
        digits=digits[held],
        pool_digits=digits[pool],
    )


if __name__ == "__main__":
    main()
