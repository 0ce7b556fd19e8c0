"""A fast k-means for the widgets and the later labs. An answer that calls it earns nothing.

X is an (n, d) array with one point a row, centres are (k, d), and a metric is "L1", "L2" or "LInf".
"""

from kmeans_lib.engine.lloyd import Clustering, kmeans, step, sweep
from kmeans_lib.engine.space import METRICS, distances, nearest
from kmeans_lib.engine.starts import start

__all__ = ["METRICS", "Clustering", "distances", "kmeans", "nearest", "start", "step", "sweep"]
