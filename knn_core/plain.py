"""K-nearest neighbours, the plain way: measure, take the k nearest, vote.

Rows that tie for the k-th place share it, so their order never matters. This is the whole method:
the rest of `knn_core` gives the same answers sooner, and the tests hold it to this file.
"""

import numpy as np


def measure(points: np.ndarray, query: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    """The distance from the query to each point."""
    if metric == "cosine":  # 1 − cos(angle), in a form that keeps small angles
        directions = points / np.linalg.norm(points, axis=1, keepdims=True)
        return ((directions - query / np.linalg.norm(query)) ** 2).sum(axis=1) / 2
    gaps = np.abs(points - query)
    if metric == "manhattan":
        return gaps.sum(axis=1)
    if metric == "chebyshev":
        return gaps.max(axis=1)
    return np.sqrt((gaps**2).sum(axis=1))


def rounding(query: np.ndarray, metric: str = "euclidean") -> float:
    """Noise in a distance. From 0.3, both 0.1 and 0.5 are equally far, though not in binary."""
    return 1e-20 if metric == "cosine" else 4 * np.finfo(float).eps * np.abs(query).max()


def take(distances: np.ndarray, k: int, noise: float = 0) -> np.ndarray:
    """The part of a place that each row holds: 1, 0, or 2/5 if five rows tie for the last two."""
    kth = np.sort(distances)[k - 1]
    tied = np.isclose(distances, kth, rtol=1e-10, atol=noise)
    nearer = (distances < kth) & ~tied
    return nearer + tied * (k - nearer.sum()) / tied.sum()


def weigh(distances: np.ndarray, weights: str = "uniform", noise: float = 0) -> np.ndarray:
    """Each row's weight: 1, 1/d or 1/d². Rows on the query itself share the whole vote."""
    power = {"uniform": 0, "distance": 1, "distance_squared": 2}[weights]
    if power and (distances <= noise).any():
        return 1.0 * (distances <= noise)
    return 1.0 / distances**power


def vote(
    labels: np.ndarray, says: np.ndarray, distances: np.ndarray,
    ties: str = "first", noise: float = 0,
) -> object:  # fmt: skip
    """The label with the most say. A tie goes to the nearest, if asked, and then to the first."""
    totals = {label: says[labels == label].sum() for label in set(labels[says > 0])}
    most = max(totals.values())
    leaders = [label for label, total in totals.items() if total >= most * (1 - 1e-9)]
    if ties == "nearest":
        nearest = np.array([distances[labels == label].min() for label in leaders])
        leaders = list(np.array(leaders)[take(nearest, 1, noise) > 0])
    return min(leaders)


def classify(
    points: np.ndarray, labels: np.ndarray, query: np.ndarray, k: int,
    metric: str = "euclidean", weights: str = "uniform", ties: str = "first",
) -> object:  # fmt: skip
    """The class that wins the vote of the query's k nearest points."""
    distances, noise = measure(points, query, metric), rounding(query, metric)
    says = take(distances, k, noise) * weigh(distances, weights, noise)
    return vote(labels, says, distances, ties, noise)


def regress(
    points: np.ndarray, values: np.ndarray, query: np.ndarray, k: int,
    metric: str = "euclidean", weights: str = "uniform",
) -> float:  # fmt: skip
    """The average value of the query's k nearest points."""
    distances, noise = measure(points, query, metric), rounding(query, metric)
    says = take(distances, k, noise) * weigh(distances, weights, noise)
    return float(np.average(values, weights=says))
