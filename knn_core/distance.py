"""How far apart two points are.

Every metric is built the same way: take the gap between the points along each feature, and
accumulate the gaps, in column order, into one total.

    euclidean   add the squares, then take the root
    manhattan   add the sizes
    chebyshev   keep the largest
    cosine      1 − cos(angle), which is half the squared Euclidean distance between the points
                once each is moved along its ray to length 1

Searches rank by the total and `finish` only the few that they return.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from knn_core.kernels.compiling import no_alloc_kernel
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import in_parallel
from knn_core.support.checks import Floats, InputError, as_numbers, check_option

EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE = range(4)


@dataclass(frozen=True)
class Metric:
    """All that the rest of the project knows about a metric."""

    code: int  # by which the kernels know it
    power: int  # that each gap is raised to
    formula: str  # for two gaps
    shape: str  # of everything within some distance of a query, in a plane
    corners: tuple[tuple[int, int], ...] = ()  # of that shape at distance 1, unless it is round
    largest_only: bool = False
    of_directions: bool = False

    def parts(self, gaps: Floats) -> Floats:
        """What each gap (the last axis) adds to its total. Equal largest gaps share theirs."""
        parts = np.abs(gaps) ** self.power
        if not self.largest_only:
            return parts
        largest = parts == parts.max(axis=-1, keepdims=True)
        return parts * largest / largest.sum(axis=-1, keepdims=True)

    def outline(self, query: Floats, radius: float, reach: float = 1) -> Floats:
        """That shape as a closed polygon. A wedge has no end, so it is cut off at `reach`."""
        if self.corners:
            return query + radius * np.array([*self.corners, self.corners[0]])
        if not self.of_directions:
            return query + radius * _on_circle(np.linspace(0, 2 * np.pi, 97))
        half = np.arccos(max(1 - radius, -1))
        arc = _on_circle(np.arctan2(query[1], query[0]) + np.linspace(-half, half, 13))
        return np.vstack([[0, 0], reach * arc, [0, 0]])


_DIAMOND, _SQUARE = ((1, 0), (0, 1), (-1, 0), (0, -1)), ((1, 1), (-1, 1), (-1, -1), (1, -1))
METRICS = {
    "euclidean": Metric(EUCLIDEAN, 2, "√(({})² + ({})²)", "circle"),
    "manhattan": Metric(MANHATTAN, 1, "|{}| + |{}|", "diamond", _DIAMOND),
    "chebyshev": Metric(CHEBYSHEV, 1, "max(|{}|, |{}|)", "square", _SQUARE, largest_only=True),
    "cosine": Metric(COSINE, 2, "(({})² + ({})²) / 2", "wedge", of_directions=True),
}


def metric_code(metric: str) -> int:
    """The number by which the kernels know a metric."""
    return METRICS[check_option("metric", metric, METRICS)].code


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


@inline
def total_for(distance: float, code: int) -> float:
    """The total that stands for a distance: `finish`, undone. A negative one stays negative."""
    if code == EUCLIDEAN:
        return distance * abs(distance)
    if code == COSINE:
        return distance * 2
    return distance


@no_alloc_kernel
def total_between(a: Floats, b: Floats, code: int) -> float:
    """All the gaps between two points, accumulated."""
    total = 0.0
    for feature in range(len(a)):
        total = accumulate(total, a[feature] - b[feature], code)
    return total


def prepare(points: Floats, code: int) -> Floats:
    """The rows whose gaps are measured: the points themselves or, for cosine, their directions."""
    if code != COSINE:
        return points
    rays = np.empty(points.shape)
    given, rows = (array.reshape(-1, points.shape[-1]) for array in (points, rays))

    def shrink(start: int, stop: int) -> None:
        largest = np.abs(given[start:stop]).max(axis=1, keepdims=True)
        if not largest.all():
            raise InputError(
                "Cosine distance compares directions, and a zero vector (a point at the origin) "
                "has none. Move or remove that point, or choose another metric."
            )
        # Dividing by the largest entry first makes (1, 2) and (3, 6) exactly the same direction.
        block = np.divide(given[start:stop], largest, out=rows[start:stop])
        block /= np.sqrt((block * block).sum(axis=1, keepdims=True))

    in_parallel(shrink, len(rows), 2**16 // rows.shape[1] + 1)  # blocks that stay in the cache
    return rays


def distance(a: ArrayLike, b: ArrayLike, metric: str = "euclidean") -> float:
    """The distance between two points."""
    code = metric_code(metric)
    a, b = np.atleast_1d(as_numbers(a, "coordinates"), as_numbers(b, "coordinates"))
    if a.ndim != 1 or a.shape != b.shape or not a.size:
        raise InputError(
            f"Two points need the same number of coordinates, at least one, but their shapes are "
            f"{a.shape} and {b.shape}."
        )
    return float(finish(total_between(prepare(a, code), prepare(b, code), code), code))


def rounding(queries: Floats, metric: str) -> Floats:
    """For each query (rows), the noise in even the smallest distance from it.

    Coordinates are rounded in proportion to their size, and their gaps inherit that. Directions
    all have one size, and their gaps are squared.
    """
    if METRICS[metric].of_directions:
        return np.full(len(queries), 1e-20)
    return 4 * np.finfo(float).eps * np.abs(queries).max(axis=1)


@inline
def tolerance(distance: float, noise: float) -> float:
    """By how much another distance from the same query may differ, and be the same.

    From 0.3, the points 0.1 and 0.5 are equally far, though not in binary.
    """
    return 1e-10 * distance + noise


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
