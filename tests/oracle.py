"""`plain.py` for many queries, and to the last bit: what the fast code must agree with."""

import numpy as np

from knn_core import plain

METRICS = ["euclidean", "manhattan", "chebyshev", "cosine"]
POWERS = {"uniform": 0, "distance": 1, "distance_squared": 2}


def directions(rows):
    rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    return rows / np.sqrt((rows**2).sum(axis=1, keepdims=True))


def neighbours(points, queries, k, metric="euclidean"):
    """(distances, rows): by float64 distance, then by row number."""
    points, queries = np.asarray(points, float), np.asarray(queries, float)
    if metric == "cosine":
        points, queries = directions(points), directions(queries)
    totals = np.zeros((len(queries), len(points)))
    for column in range(points.shape[1]):
        gaps = np.abs(queries[:, [column]] - points[:, column])
        if metric == "chebyshev":
            totals = np.maximum(totals, gaps)
        else:
            totals += gaps if metric == "manhattan" else gaps * gaps
    rows = np.argsort(totals, axis=1, kind="stable")[:, :k]
    totals = np.take_along_axis(totals, rows, axis=1)
    return {"euclidean": np.sqrt(totals), "cosine": totals / 2}.get(metric, totals), rows


def weights_of(distances, weights):
    return plain.weigh(np.asarray(distances, float), weights)


def vote(distances, labels, weights="uniform", ties="first"):
    """(winner, its share, whether it was tied) among one query's neighbours."""
    labels, says = np.asarray(labels), weights_of(distances, weights)
    shares = np.array([says[labels == label].sum() for label in set(labels)]) / says.sum()
    leaders = (shares >= shares.max() * (1 - 1e-12)).sum()
    return plain.vote(labels, says, ties), shares.max(), leaders > 1


def average(distances, values, weights="uniform"):
    return np.average(values, weights=weights_of(distances, weights))
