"""Times a KD-tree and brute force on random points, on this computer."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from knn_core.distance import metric_code, prepare
from knn_core.kernels.threads import on_one_thread
from knn_core.search import Index, warm_up
from knn_core.search.tree import Tree
from knn_core.support.progress import SILENT, Progress

T = TypeVar("T")

SIZES = tuple((n, 2) for n in (300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000))
DIMENSIONS = tuple((10_000, d) for d in (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24))
QUERIES = 500

# A thread's own time leaves out other visitors' work. Windows counts it too coarsely.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


@dataclass(frozen=True)
class Timing:
    """The work and the times of both methods on one set of points."""

    points: int
    features: int
    measured: float  # distances that the tree computed per query; brute force computes `points`
    build_seconds: float
    tree_seconds: float  # to search the tree, without building it
    brute_seconds: float
    queries: int = QUERIES

    @property
    def break_even(self) -> int | None:
        """About how many queries save the time of building the tree. None if it is slower."""
        saving = (self.brute_seconds - self.tree_seconds) / self.queries
        return max(round(float(f"{self.build_seconds / saving:.2g}")), 1) if saving > 0 else None


def time_searches(
    shapes: Sequence[tuple[int, int]],
    k: int,
    metric: str,
    queries: int = QUERIES,
    progress: Progress = SILENT,
) -> tuple[Timing, ...]:
    """A timing for each (points, features), on normally distributed points and queries.

    After each timing, `progress` is shown all the timings so far.
    """
    warm_up()
    timings: tuple[Timing, ...] = ()
    for shape, part in progress.over(shapes):
        timings += (_timing(*shape, k, metric, queries, part),)
        progress.show(timings)
    return timings


def _timing(
    count: int, features: int, k: int, metric: str, query_count: int, progress: Progress
) -> Timing:
    code, random = metric_code(metric), np.random.default_rng([count, features])
    points, queries = (random.normal(size=(rows, features)) for rows in (count, query_count))
    build_seconds, tree = _best_time(lambda: Tree(prepare(points, code), code), progress)
    tree_seconds, found = _best_time(lambda: tree.search(prepare(queries, code), k), progress)
    brute_seconds, _ = _best_time(lambda: Index(points, metric).brute_force(queries, k), progress)
    return Timing(
        count,
        features,
        found.measured / query_count,
        build_seconds,
        tree_seconds,
        brute_seconds,
        query_count,
    )


def _best_time(work: Callable[[], T], progress: Progress) -> tuple[float, T]:
    """The best of a few runs: the first may find the caches cold."""
    times: list[float] = []
    while True:
        progress.advance(0)  # other jobs may run between two runs, but never during one
        with on_one_thread():
            start = _clock()
            result = work()
            times.append(_clock() - start)
        if len(times) == 5 or (len(times) > 1 and sum(times) > 0.005):
            return min(times), result
