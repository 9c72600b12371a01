"""Exact nearest neighbours, by the fastest of three methods.

    scan   brute force: compute the distance to every point
    sift   quantised brute force: rule out most points with 16-bit integers, and measure the rest
    tree   KD-tree: skip whole boxes of points that are too far away

All three give the same result to the last bit, so the choice affects only speed.
"""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.distance import EUCLIDEAN, metric_code, prepare
from knn_core.kernels.products import HAS_BYTE_PRODUCTS
from knn_core.kernels.vectors import HAS_WIDE_REGISTERS
from knn_core.search.quantised import WIDE
from knn_core.search.scan import scan, scattered_sample
from knn_core.search.screen import screen_suits
from knn_core.search.sift import SIFT_METRICS, Sift
from knn_core.search.tree import FEW_FEATURES, LEAF_SIZE, Tree
from knn_core.support.checks import Floats, Ints, as_points, as_queries, check_k

# Narrow vectors slow a scan more than they slow building, or a walk through the tree.
_SETUP, _TREE_PRICE = (1, 5) if HAS_WIDE_REGISTERS else (0.5, 3)


def nearest(
    points: ArrayLike, queries: ArrayLike, k: int, metric: str = "euclidean"
) -> tuple[Floats, Ints]:
    """The distances and rows of each query's k nearest points, nearest first.

    Points at equal distances come in the order of their rows.
    """
    return Index(points, metric).query(queries, k)


class Index:
    """Points that are ready to be searched, any number of times and from any thread.

    It builds a tree or a sift once that would have saved time on the queries so far, and keeps it.
    It may hold the caller's own array, which must then be left unchanged.
    """

    def __init__(self, points: ArrayLike, metric: str = "euclidean") -> None:
        self._code = metric_code(metric)
        self._points = prepare(as_points(points), self._code)
        # Threads may race to fill these. That costs time, never an answer.
        self._tree: Tree | None = None
        self._sift: Sift | None = None
        self._shares: dict[int, float] = {}  # by k, the share of the points that a tree measures
        self._asked = 0

    def __getstate__(self) -> dict[str, object]:
        # What was built is quicker to build again than to load, and suits only this processor.
        return {**vars(self), "_tree": None, "_sift": None}

    def query(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each query's k nearest points, nearest first."""
        return self._check_and_search(queries, k, {"sift", "tree"})

    def brute_force(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The same as `query`, but never through the tree."""
        return self._check_and_search(queries, k, {"sift"})

    def _check_and_search(
        self, queries: ArrayLike, k: int, methods: set[str]
    ) -> tuple[Floats, Ints]:
        count, features = self._points.shape
        queries, k = prepare(as_queries(queries, features), self._code), check_k(k, count)
        self._asked += len(queries)
        return self._search(queries, k, methods, max(self._asked, len(queries)))

    def _search(
        self, queries: Floats, k: int, methods: set[str], asked: int
    ) -> tuple[Floats, Ints]:
        method = self._choose(queries, k, methods, asked)
        if method == "scan":
            return scan(self._points, queries, k, self._code)
        if method == "tree":
            self._tree = self._tree or Tree(self._points, self._code)
            found = self._tree.search(queries, k)
            return found.distances, found.rows
        self._sift = self._sift or Sift(self._points, self._code)
        distances, rows, answered = self._sift.search(queries, k)
        if len(left := np.flatnonzero(~answered)):
            distances[left], rows[left] = self._search(
                queries[left], k, methods - {"sift"}, len(left)
            )
        return distances, rows

    def _choose(self, queries: Floats, k: int, methods: set[str], asked: int) -> str:
        """The cheapest method for each query. The cost of building is divided among `asked`.

        The unit is the time to scan the points for one query. The numbers are rounded from timings.
        """
        count, features = self._points.shape
        operations = count * (features + 3)
        sorting, overhead = 400 * (k + 8) / operations, 1_500_000 / operations
        cost, method = 1 + sorting, "scan"
        if "sift" in methods and self._code in SIFT_METRICS:
            build = 0 if self._sift else (4 + 200 / features) / asked
            scoring = 1 / 12 if screen_suits(count, features, len(queries), k) else 1 / 6
            each = scoring + 4 * k / count + 1.5 * sorting
            cost, method = min(
                (cost, method), (_SETUP * (build + overhead / len(queries)) + each, "sift")
            )
        build = 0 if self._tree else _SETUP * (70 + overhead) / asked
        least = max((share for fewer, share in [*self._shares.items()] if fewer <= k), default=0)
        if "tree" not in methods or build + sorting / 2 + _TREE_PRICE * least > cost:
            return method
        if features > FEW_FEATURES and k not in self._shares and build < cost / 3:
            self._shares[k] = self._try_tree(queries, k, 1 if build < cost / 20 else 16)
        share = self._shares.get(k, 2 * k / count if features <= FEW_FEATURES else 1)
        return "tree" if build + sorting / 2 + _TREE_PRICE * share < cost else method

    def _try_tree(self, queries: Floats, k: int, thinning: int) -> float:
        """The share of the points that a few queries measure, in a tree `thinning` times smaller.

        That depends on how many dimensions the points really fill, which their shape does not show.
        """
        if thinning == 1:
            tree = self._tree = self._tree or Tree(self._points, self._code)
        else:
            sample = scattered_sample(self._points, -(-len(self._points) // thinning))
            tree = Tree(sample, self._code, LEAF_SIZE // thinning)
            # Boxes around so few points are too tight. A larger k compensates for that.
            k = min(max(round(k**0.6), k // thinning), len(sample))
        few = scattered_sample(queries, 12)
        return tree.search(few, k).measured / len(few) / tree.shape[0]


def warm_up() -> None:
    """Compile the search kernels, or load them from the cache, the most needed first."""
    points = np.eye(2)
    scan(points, points, 1, EUCLIDEAN)
    Tree(points, EUCLIDEAN).search(points, 1)
    Sift(points, EUCLIDEAN).search(points, 1)
    if HAS_BYTE_PRODUCTS:
        wide = np.eye(2, WIDE)
        Sift(wide, EUCLIDEAN).one_pass(wide, 1, screened=True)
