"""K-nearest neighbours, the plain way: measure, sort, take k, vote.

This is the whole method. The rest of `knn_core` gives the same answers sooner, and the tests hold
it to this file.
"""

import numpy as np
from numpy.typing import NDArray


def measure(points: NDArray, query: NDArray, metric: str = "euclidean") -> NDArray:
    """The distance from the query to each point."""
    if metric == "cosine":
        lengths = np.linalg.norm(points, axis=1) * np.linalg.norm(query)
        return 1 - points @ query / lengths
    gaps = np.abs(points - query)
    if metric == "manhattan":
        return gaps.sum(axis=1)
    if metric == "chebyshev":
        return gaps.max(axis=1)
    return np.sqrt((gaps**2).sum(axis=1))


def take(distances: NDArray, k: int) -> NDArray:
    """The rows of the k smallest distances, nearest first."""
    return np.argsort(distances, kind="stable")[:k]


def weigh(distances: NDArray, weights: str = "uniform") -> NDArray:
    """Each neighbour's say: 1, 1/d or 1/d². Points on the query itself share the whole vote."""
    power = {"uniform": 0, "distance": 1, "distance_squared": 2}[weights]
    if power and (distances == 0).any():
        return 1.0 * (distances == 0)
    return 1.0 / distances**power


def vote(labels: NDArray, says: NDArray, ties: str = "first") -> object:
    """The label with the most say. A tie goes to the first label, or to the nearest neighbour's."""
    totals = {label: says[labels == label].sum() for label in labels}
    most = max(totals.values())
    leaders = [label for label, total in totals.items() if np.isclose(total, most, 1e-12, 0)]
    return min(leaders) if ties == "first" else leaders[0]


def classify(
    points: NDArray, labels: NDArray, query: NDArray, k: int,
    metric: str = "euclidean", weights: str = "uniform", ties: str = "first",
) -> object:  # fmt: skip
    """The class that wins the vote of the query's k nearest points."""
    distances = measure(points, query, metric)
    rows = take(distances, k)
    return vote(labels[rows], weigh(distances[rows], weights), ties)


def regress(
    points: NDArray, values: NDArray, query: NDArray, k: int,
    metric: str = "euclidean", weights: str = "uniform",
) -> float:  # fmt: skip
    """The average value of the query's k nearest points."""
    distances = measure(points, query, metric)
    rows = take(distances, k)
    return float(np.average(values[rows], weights=weigh(distances[rows], weights)))
