"""Exact nearest neighbours."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.checks import Floats, Ints, as_points, as_queries, check_k
from knn_core.distance import finish, metric_code, prepare, total_between
from knn_core.runtime import in_parallel, kernel


@kernel
def _scan(points: Floats, queries: Floats, code: int, distances: Floats, rows: Ints) -> None:
    k = rows.shape[1]
    for q in range(len(queries)):
        best = distances[q]
        best[:] = np.inf
        for row in range(len(points)):
            total = total_between(queries[q], points[row], code)
            if total < best[k - 1]:
                place = k - 1
                while place and best[place - 1] > total:
                    best[place], rows[q, place] = best[place - 1], rows[q, place - 1]
                    place -= 1
                best[place], rows[q, place] = total, row
        for place in range(k):
            best[place] = finish(best[place], code)


class Index:
    """Points that are ready to be searched, any number of times and from any thread."""

    def __init__(self, points: ArrayLike, metric: str = "euclidean") -> None:
        self._code = metric_code(metric)
        self._points = prepare(as_points(points), self._code)

    def query(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each query's k nearest points, nearest first."""
        asked = prepare(as_queries(queries, self._points.shape[1]), self._code)
        shape = len(asked), check_k(k, len(self._points))
        distances, rows = np.empty(shape), np.empty(shape, np.int64)
        in_parallel(
            lambda a, b: _scan(self._points, asked[a:b], self._code, distances[a:b], rows[a:b]),
            len(asked),
            256,
        )
        return distances, rows


def nearest(
    points: ArrayLike, queries: ArrayLike, k: int, metric: str = "euclidean"
) -> tuple[Floats, Ints]:
    """The distances and rows of each query's k nearest points, nearest first."""
    return Index(points, metric).query(queries, k)


def warm_up() -> None:
    """Compile, or load from the cache, the kernels that most searches need."""
    nearest([[0.0, 0.0]], [[0.0, 0.0]], 1)
