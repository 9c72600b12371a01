"""How far apart two points are.

Every metric is built the same way: take the gap between the points along each feature, and fold
the gaps, in column order, into one total.

    euclidean   add the squares, then take the root
    manhattan   add the sizes
    chebyshev   keep the largest
    cosine      1 − cos(angle), which is half the squared Euclidean distance between the points
                once each is moved along its ray to length 1

Searches rank by the total and `finish` only the few that they return.
"""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.kernels.compiling import inline, kernel
from knn_core.support.checks import Floats, InputError, as_numbers, check_option

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE = range(4)


def metric_code(metric: str) -> int:
    """The number by which the kernels know a metric."""
    return METRICS.index(check_option("metric", metric, METRICS))


@inline
def accumulate(total: float, gap: float, code: int) -> float:
    """The running total after one more feature's gap."""
    if code == MANHATTAN:
        return total + abs(gap)
    if code == CHEBYSHEV:
        return max(total, abs(gap))
    return total + gap * gap


@inline
def finish(total: float, code: int) -> float:
    """The distance that a total stands for."""
    if code == EUCLIDEAN:
        return np.sqrt(total)
    if code == COSINE:
        return total / 2
    return total


@kernel
def total_between(a: Floats, b: Floats, code: int) -> float:
    """All the gaps between two points, folded."""
    total = 0.0
    for feature in range(len(a)):
        total = accumulate(total, a[feature] - b[feature], code)
    return total


def prepare(points: Floats, code: int) -> Floats:
    """The rows whose gaps are measured: the points themselves or, for cosine, their directions."""
    if code != COSINE:
        return points
    largest = np.abs(points).max(axis=-1, keepdims=True)
    if not largest.all():
        raise InputError(
            "Cosine distance compares directions, and a zero vector (a point at the origin) has "
            "none. Move or remove that point, or choose another metric."
        )
    # Dividing by the largest entry first makes (1, 2) and (3, 6) exactly the same direction.
    rays = points / largest
    return rays / np.sqrt((rays * rays).sum(axis=-1, keepdims=True))


def distance(a: ArrayLike, b: ArrayLike, metric: str = "euclidean") -> float:
    """The distance between two points."""
    code = metric_code(metric)
    a, b = np.atleast_1d(as_numbers(a, "coordinates"), as_numbers(b, "coordinates"))
    if a.ndim != 1 or a.shape != b.shape or not a.size:
        raise InputError(
            f"Two points need the same number of coordinates, at least one, but their shapes are "
            f"{a.shape} and {b.shape}."
        )
    return finish(total_between(prepare(a, code), prepare(b, code), code), code)
