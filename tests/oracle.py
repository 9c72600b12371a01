"""`plain.py` for many queries, and to the last bit: what the fast code must agree with."""

import math

import numpy as np
from sklearn.metrics import pairwise_distances

from knn_core import metrics, plain

METRICS = list(metrics.METRICS)
POWERS = {"uniform": 0, "distance": 1, "distance_squared": 2}


def options(metric):
    """The options that give a scikit-learn estimator this metric."""
    return metrics.METRICS[metric].scikit_learn


def their_distances(queries, points, metric):
    """Every distance (queries × points), by scikit-learn."""
    return pairwise_distances(queries, points, **options(metric))


def directions(rows):
    rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    return rows / np.sqrt((rows**2).sum(axis=1, keepdims=True))


def neighbours(points, queries, k, metric="euclidean"):
    """(distances, rows): by float64 distance, then by row number."""
    points, queries = np.asarray(points, float), np.asarray(queries, float)
    kind = metrics.METRICS[metric]
    if kind.of_directions:
        points, queries = directions(points), directions(queries)
    totals = np.zeros((len(queries), len(points)))
    for column in range(points.shape[1]):
        differences = np.abs(queries[:, [column]] - points[:, column])
        terms = math.prod([differences] * kind.power)
        totals = np.maximum(totals, terms) if kind.largest_only else totals + terms
    rows = np.argsort(totals, axis=1, kind="stable")[:, :k]
    totals = np.take_along_axis(totals, rows, axis=1)
    if kind.of_directions:
        return totals / 2, rows
    if kind.power > 2:  # NumPy's own power may differ from the C library's in the last bit
        return np.vectorize(math.pow)(totals, 1 / kind.power), rows
    return np.sqrt(totals) if kind.power == 2 else totals, rows


def row_votes(distances, k, weights="uniform", noise=0):
    """Each row's vote at one query, given its distance to them all."""
    distances = np.asarray(distances, float)
    return plain.take(distances, k, noise) * plain.weigh(distances, weights, noise)


def vote(distances, labels, k, weights="uniform", ties="first", noise=0):
    """(winner, its share, whether it was tied) at one query, given its distance to every row."""
    labels, each = np.asarray(labels), row_votes(distances, k, weights, noise)
    shares = np.array([each[labels == label].sum() for label in np.unique(labels)]) / each.sum()
    leaders = (shares >= shares.max() * (1 - 1e-9)).sum()
    return plain.vote(labels, each, np.asarray(distances), ties, noise), shares.max(), leaders > 1


def votes(points, labels, queries, k, metric="euclidean", weights="uniform", ties="first"):
    """(winners, shares, tied) for many queries."""
    points, queries = np.asarray(points, float), np.asarray(queries, float)
    found = (
        vote(plain.measure(points, q, metric), labels, k, weights, ties, plain.rounding(q, metric))
        for q in queries
    )
    return tuple(map(np.array, zip(*found, strict=True)))


def averages(points, values, queries, k, metric="euclidean", weights="uniform"):
    points, queries = np.asarray(points, float), np.asarray(queries, float)
    return np.array([plain.regress(points, values, q, k, metric, weights) for q in queries])
