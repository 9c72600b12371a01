"""KNN written the slow, obvious way: what the fast code must agree with."""

from collections import defaultdict

import numpy as np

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
    if weights != "uniform" and distances[0] == 0:
        return [float(d == 0) for d in distances]
    return [1 / d ** POWERS[weights] for d in distances]


def vote(distances, labels, weights="uniform", ties="first"):
    """(winner, its share, whether it was tied) among one query's neighbours."""
    totals = defaultdict(float)
    for label, weight in zip(labels, weights_of(distances, weights), strict=True):
        totals[label] += weight
    top = max(totals.values())
    leaders = [label for label, total in totals.items() if total >= top * (1 - 1e-12)]
    winner = min(leaders) if ties == "first" else leaders[0]
    return winner, top / sum(totals.values()), len(leaders) > 1


def average(distances, values, weights="uniform"):
    return np.average(values, weights=weights_of(distances, weights))
