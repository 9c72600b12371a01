"""How far apart two points are.

Every metric works in the same way. Take the difference between the two points in each feature,
`accumulate` the differences into one total, and `finish` the total to get the distance.

    euclidean   add the squared differences, then take the square root
    manhattan   add the absolute differences
    chebyshev   keep the largest absolute difference
    cosine      scale both points to length 1, add the squared differences, then halve the sum;
                the result equals 1 − cos(angle)

A larger total always means a larger distance. So a search compares totals, and finishes only the
k that it returns. `metrics.py` describes each metric, and gives it the `code` that is used here.
"""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import in_parallel
from knn_core.metrics import CHEBYSHEV, COSINE, EUCLIDEAN, MANHATTAN, METRICS, Metric
from knn_core.support.checks import LARGEST_VALUE, Floats, InputError, as_numbers, check_option

__all__ = [
    "CHEBYSHEV", "COSINE", "EUCLIDEAN", "MANHATTAN", "METRICS", "Metric",
    "accumulate", "distance", "finish", "metric_code", "prepare", "rounding", "tolerance",
    "total_between", "total_for",
]  # fmt: skip

# The compiler leaves out the cases for powers above 2 unless some metric needs them.
_HIGHER_POWERS = any(metric.power > 2 for metric in METRICS.values())


def distance(a: ArrayLike, b: ArrayLike, metric: str = "euclidean") -> float:
    """The distance between two points."""
    code = metric_code(metric)
    a, b = np.atleast_1d(as_numbers(a, "coordinates"), as_numbers(b, "coordinates"))
    if a.ndim != 1 or a.shape != b.shape or not a.size:
        raise InputError(
            f"Two points need the same number of coordinates, at least one, but their shapes are "
            f"{a.shape} and {b.shape}."
        )
    total = total_between(prepare(a, code), prepare(b, code), code)
    return float(finish(total, code))


@no_alloc_kernel
def total_between(a: Floats, b: Floats, code: int) -> float:
    """The total of the differences between two points, in column order."""
    total = 0.0
    for feature in range(len(a)):
        total = accumulate(total, a[feature] - b[feature], code)
    return total


@inline
def accumulate(total: float, difference: float, code: int) -> float:
    """The total after one more feature."""
    if code == MANHATTAN:
        return total + abs(difference)
    if code == CHEBYSHEV:
        return max(total, abs(difference))
    if _HIGHER_POWERS and code > 2:
        term = abs(difference)
        for _ in range(code - 1):  # a kernel's vectors have no ** operator
            term = term * abs(difference)
        return total + term
    return total + difference * difference


@inline
def finish(total: float, code: int) -> float:
    """The distance for a total."""
    if code == EUCLIDEAN:
        return np.sqrt(total)
    if code == COSINE:
        return total / 2
    if _HIGHER_POWERS and code > 2:
        return total ** (1 / code)
    return total


@inline
def total_for(distance: float, code: int) -> float:
    """The total for a distance: the inverse of `finish`. A negative value stays negative."""
    if code == EUCLIDEAN:
        return distance * abs(distance)
    if code == COSINE:
        return distance * 2
    if _HIGHER_POWERS and code > 2:
        return distance * abs(distance) ** (code - 1)
    return distance


def metric_code(metric: str) -> int:
    """The integer that stands for a metric in the compiled functions."""
    return METRICS[check_option("metric", metric, METRICS)].code


def prepare(points: Floats, code: int) -> Floats:
    """The points as they are measured: unchanged or, for cosine, scaled to length 1."""
    if code == COSINE:
        return _unit_vectors(points)
    if code > 2 and np.abs(points).max(initial=0) > (limit := LARGEST_VALUE ** (2 / code)):
        raise InputError(f"This metric cannot measure numbers beyond ±{limit:.0e}.")
    return points


def _unit_vectors(points: Floats) -> Floats:
    result = np.empty(points.shape)
    given, rows = (array.reshape(-1, points.shape[-1]) for array in (points, result))

    def scale_block(start: int, stop: int) -> None:
        largest = np.abs(given[start:stop]).max(axis=1, keepdims=True)
        if not largest.all():
            raise InputError(
                "Cosine distance compares directions. A zero vector (a point at the origin) has "
                "no direction. Move or remove the zero vector, or choose another distance metric."
            )
        # Dividing by the largest entry first makes (1, 2) and (3, 6) exactly the same direction.
        block = np.divide(given[start:stop], largest, out=rows[start:stop])
        block /= np.sqrt((block * block).sum(axis=1, keepdims=True))

    in_parallel(scale_block, len(rows), 2**16 // rows.shape[1] + 1)  # a block fits in the cache
    return result


def rounding(queries: Floats, metric: str) -> Floats:
    """For each query, the rounding error (`noise`) that any distance from it may have.

    Larger coordinates have larger errors. Under cosine, all the points have length 1.
    """
    if METRICS[metric].of_directions:
        return np.full(len(queries), 1e-20)
    return 4 * np.finfo(float).eps * np.abs(queries).max(axis=1)


@inline
def tolerance(distance: float, noise: float) -> float:
    """How much another distance may differ from this one, and still count as equal.

    For example, 0.3 − 0.1 and 0.5 − 0.3 are equal, but a computer's results differ slightly.
    """
    return 1e-10 * distance + noise
