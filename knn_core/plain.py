"""K-nearest neighbours in plain NumPy. Start reading at `classify`.

KNN has three steps: measure the distances, take the k nearest points, and let them vote.
The rest of `knn_core` gives the same predictions faster. The tests compare it with this file.
"""

import numpy as np


def classify(
    points: np.ndarray, labels: np.ndarray, query: np.ndarray, k: int,
    metric: str = "euclidean", weights: str = "uniform", ties: str = "first",
) -> object:  # fmt: skip
    """Predict a class: the one that wins the vote of the k nearest neighbours."""
    distances = measure(points, query, metric)
    noise = rounding(query, metric)
    votes = take(distances, k, noise) * weigh(distances, weights, noise)
    return vote(labels, votes, distances, ties, noise)


def regress(
    points: np.ndarray, values: np.ndarray, query: np.ndarray, k: int,
    metric: str = "euclidean", weights: str = "uniform",
) -> float:  # fmt: skip
    """Predict a number: the average value of the k nearest neighbours."""
    distances = measure(points, query, metric)
    noise = rounding(query, metric)
    votes = take(distances, k, noise) * weigh(distances, weights, noise)
    return float(np.average(values, weights=votes))


def measure(points: np.ndarray, query: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    """The distance from the query to each point."""
    differences = np.abs(points - query)
    if metric == "euclidean":
        return np.sqrt((differences**2).sum(axis=1))
    if metric == "manhattan":
        return differences.sum(axis=1)
    if metric == "chebyshev":
        return differences.max(axis=1)
    if metric == "cosine":  # equal to 1 − cos(angle), but more precise for small angles
        directions = points / np.linalg.norm(points, axis=1, keepdims=True)
        return ((directions - query / np.linalg.norm(query)) ** 2).sum(axis=1) / 2
    raise ValueError(f"plain.measure has no formula for the metric {metric!r}.")


def take(distances: np.ndarray, k: int, noise: float = 0) -> np.ndarray:
    """1 for each of the k nearest points, and 0 for the other points.

    Points that tie share the places that are left. If five points tie for two places, each
    gets 2/5. So the order of the points never changes a prediction.
    """
    kth = np.sort(distances)[k - 1]
    tolerance = 1e-10 * kth + noise
    nearer = distances < kth - tolerance
    tied = ~nearer & (distances <= kth + tolerance)
    places = nearer.astype(float)
    places[tied] = (k - np.count_nonzero(nearer)) / np.count_nonzero(tied)
    return places


def weigh(distances: np.ndarray, weights: str = "uniform", noise: float = 0) -> np.ndarray:
    """Each point's weight: 1, 1/d or 1/d², where d is its distance."""
    power = {"uniform": 0, "distance": 1, "distance_squared": 2}[weights]
    at_zero = distances <= noise
    if power > 0 and at_zero.any():  # 1/0 is infinite, so only these points count
        return at_zero.astype(float)
    return 1.0 / distances**power


def vote(
    labels: np.ndarray, votes: np.ndarray, distances: np.ndarray,
    ties: str = "first", noise: float = 0,
) -> object:  # fmt: skip
    """The class with the most votes. If classes tie, the first in sorted order wins.

    With `ties="nearest"`, the tied class that has the nearest point wins.
    """
    totals = {label: votes[labels == label].sum() for label in set(labels[votes > 0])}
    most = max(totals.values())
    winners = [label for label, total in totals.items() if total >= most * (1 - 1e-9)]
    if ties == "nearest":
        nearest = np.array([distances[labels == label].min() for label in winners])
        winners = list(np.array(winners)[take(nearest, 1, noise) > 0])
    return min(winners)


def rounding(query: np.ndarray, metric: str = "euclidean") -> float:
    """The rounding error (`noise`) in a distance. Distances that differ by less are equal.

    For example, 0.3 − 0.1 and 0.5 − 0.3 are equal, but a computer's results differ slightly.
    """
    if metric == "cosine":
        return 1e-20
    return 4 * np.finfo(float).eps * np.abs(query).max()
