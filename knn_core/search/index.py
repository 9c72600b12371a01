"""Exact nearest neighbours, by whichever way is fastest.

There are three ways, and they give the same answer to the last bit: the KD-tree, a scan of every
point, and a scan that is sifted in integers first. `costs` estimates the time of each.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from knn_core.distance import COSINE, EUCLIDEAN, metric_code, prepare
from knn_core.search.costs import Job
from knn_core.search.scan import scan, scattering_step
from knn_core.search.sift import Grid
from knn_core.search.tree import LEAF_SIZE, Tree
from knn_core.support.checks import Floats, Ints, as_points, as_queries, check_k

_THINNING = 16  # a trial tree has this many times fewer points, in leaves as many times smaller
_TRIAL_QUERIES = 16
_TRIAL_SHARE = 0.15  # of the time of brute force, that may be spent on trying the tree
_NOT_WORTH_A_THOUGHT = 60_000  # nanoseconds


class Index:
    """Points that are ready to be searched, any number of times and from any thread.

    It builds a tree or a grid once the queries so far would have paid for one, and keeps it. It
    may hold the caller's own array, which must then be left unchanged.
    """

    def __init__(self, points: ArrayLike, metric: str = "euclidean") -> None:
        self._code = metric_code(metric)
        self._points = prepare(as_points(points), self._code)
        # Threads may race to fill these. That costs time, never an answer.
        self._tree: Tree | None = None
        self._grid: Grid | None = None
        self._trial: tuple[int, float] | None = None  # k, and the points measured per query
        self._asked = 0

    def __getstate__(self) -> dict[str, object]:
        # What was built is quicker to build again than to load, and suits only this processor.
        return {**vars(self), "_tree": None, "_grid": None}

    def query(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each query's k nearest points, nearest first."""
        queries, k = self._checked(queries, k)
        self._asked += len(queries)
        return self._search(queries, k, self._choose)

    def brute_force(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The same as `query`, but never through the tree."""
        return self._search(*self._checked(queries, k), self._choose_brute)

    def _checked(self, queries: ArrayLike, k: int) -> tuple[Floats, int]:
        count, features = self._points.shape
        return prepare(as_queries(queries, features), self._code), check_k(k, count)

    def _search(
        self, queries: Floats, k: int, choose: Callable[..., tuple[float, str]], sift: bool = True
    ) -> tuple[Floats, Ints]:
        _, way = choose(queries, k, sift and self._code in (EUCLIDEAN, COSINE))
        if way == "scan":
            return scan(self._points, queries, k, self._code)
        if way == "tree":
            self._tree = self._tree or Tree(self._points, self._code)
            found = self._tree.search(queries, k)
            return found.distances, found.rows
        self._grid = self._grid or Grid(self._points, self._code)
        distances, rows, answered = self._grid.search(queries, k)
        if not answered.all():
            left = ~answered
            distances[left], rows[left] = self._search(queries[left], k, choose, sift=False)
        return distances, rows

    def _job(self, queries: Floats, k: int) -> Job:
        count, features = self._points.shape
        return Job(count, features, len(queries), k, self._code)

    def _share(self, queries: Floats) -> float:
        """The part of any preparation that falls to these queries, of all that have been asked."""
        return len(queries) / max(self._asked, len(queries))

    def _choose_brute(self, queries: Floats, k: int, sift: bool) -> tuple[float, str]:
        """The estimated time of the faster kind of brute force, and its name."""
        job = self._job(queries, k)
        if not sift:
            return job.scan(), "scan"
        build = 0 if self._grid else job.grid_build() * self._share(queries)
        return min((job.scan(), "scan"), (build + job.grid_search(), "sift"))

    def _choose(self, queries: Floats, k: int, sift: bool) -> tuple[float, str]:
        """The estimated time of the fastest way, and its name."""
        job, share = self._job(queries, k), self._share(queries)
        if job.scan() < _NOT_WORTH_A_THOUGHT * share:
            return 0, "scan"
        brute = self._choose_brute(queries, k, sift)
        build = 0 if self._tree else job.tree_build() * share
        tree = build + job.tree_search(job.measured_per_query(job.features))
        if tree > brute[0] > build + job.tree_search(job.measured_per_query(2)):
            # The tree loses if the points fill their space, but real data seldom does.
            if not self._trial or self._trial[0] != k:
                self._try_tree(job, queries, budget=_TRIAL_SHARE * brute[0] / share)
            if (trial := self._trial) and trial[0] == k:
                tree = (0 if self._tree else build) + job.tree_search(trial[1])
        return min(brute, (tree, "tree"))

    def _try_tree(self, job: Job, queries: Floats, budget: float) -> None:
        """Count the points that a few queries measure, in the tree or in a scale model of it."""
        build, each = 0 if self._tree else job.tree_build(), job.longest_tree_query()
        if build + 8 * each < budget / 2:
            self._tree = self._tree or Tree(self._points, self._code)
            tree, k, thinning = self._tree, job.k, 1
        else:
            # The model has as many nodes as the tree, so its queries save less than its points do.
            model = replace(job, points=-(-job.points // _THINNING))
            build, each = job.tree_build() / 10 + 30_000, 5 * model.longest_tree_query()
            if build + 4 * each > budget:
                return
            sample = _spread_sample(self._points, model.points)
            tree, thinning = Tree(sample, self._code, LEAF_SIZE // _THINNING), _THINNING
            # Boxes round so few points are unduly tight, which a larger k makes up for.
            k = min(max(round(job.k**0.6), job.k // _THINNING), len(sample))
        asked = _spread_sample(queries, min(int((budget - build) / each), _TRIAL_QUERIES))
        self._trial = job.k, tree.search(asked, k).measured * thinning / len(asked)


def _spread_sample(rows: Floats, count: int) -> Floats:
    places = np.arange(min(count, len(rows))) * scattering_step(len(rows)) % len(rows)
    return rows.take(places, axis=0)


def nearest(
    points: ArrayLike, queries: ArrayLike, k: int, metric: str = "euclidean"
) -> tuple[Floats, Ints]:
    """The distances and rows of each query's k nearest points, nearest first.

    Points at equal distances come in the order of their rows.
    """
    return Index(points, metric).query(queries, k)


def warm_up() -> None:
    """Compile the search kernels, or load them from the cache, the most needed first."""
    points = np.eye(2)
    scan(points, points, 1, EUCLIDEAN)
    Tree(points, EUCLIDEAN).search(points, 1)
    Grid(points, EUCLIDEAN).search(points, 1)
