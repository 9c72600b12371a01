"""The KD-tree: a search that skips every box of points that is too far away to matter.

The search walks down to the query's own leaf and measures its points. That gives a search radius,
the *reach*: the k-th nearest point is no farther than this. On the way back up, the search opens a
box only if the box's *gap* (its least total from the query) is within the reach. The reach shrinks
as nearer points are found. One traversal serves every metric, because a box's gap is accumulated
in the same way as a point's total, and is never larger than the total of a point inside it.

Queries are answered in spatial order, so that the memory which each needs is still in the cache.
With few features, a query also starts from a reach like those of the previous queries. It tries
again if that finds fewer than k points.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from knn_core.distance import METRICS, accumulate, metric_code, prepare
from knn_core.kernels.compiling import no_alloc_kernel, read_only
from knn_core.kernels.subroutines import inline
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import lane, load, prefetch, repeat
from knn_core.search.partition import LEFT, START, STOP, bounding_boxes, partition, spatial_order
from knn_core.search.shortlist import (
    add_within_reach,
    new_scratch,
    new_shortlists,
    partial_sort,
    precedes,
    write_answer,
)
from knn_core.support.checks import Floats, Ints, as_points, as_queries, check_k

LEAF_SIZE = 128  # vectors measure points so cheaply that it pays to open few boxes
OPENED, MEASURED, SKIPPED = range(3)  # what a search can do with a node
LOG_FIELDS = 5  # a step's node, action, gap, reach and count; the shortlist's first rows follow

FEW_FEATURES = 4  # beyond this, a neighbouring query's reach is too poor a guess
_POWERS = {metric.code: metric.power for metric in METRICS.values()}
_NO_LOG = np.empty((0, 0))


@dataclass(frozen=True)
class TreeSearch:
    """The neighbours that a tree found, and the work it did for all the queries together."""

    distances: Floats
    rows: Ints
    opened: int  # nodes whose two children were looked at
    measured: int  # distances computed


class Tree:
    """A KD-tree of rows that are already checked, and prepared for the metric."""

    def __init__(self, points: Floats, code: int, leaf_size: int = LEAF_SIZE) -> None:
        parts = partition(points, leaf_size)
        self.code, self.shape, self.leaf_size = code, points.shape, leaf_size
        self.columns, self.nodes, self.boxes = parts.columns, parts.nodes, bounding_boxes(parts)

    def search(self, queries: Floats, k: int, log: Floats = _NO_LOG) -> TreeSearch:
        """Find each query's neighbours. A single query writes its steps in `log`, if given."""
        count, features = queries.shape
        distances, rows = np.empty((count, k)), np.empty((count, k), np.int64)
        order = np.arange(count)
        if count > 256 and len(self.nodes) > 1:
            order = spatial_order(queries, 32)
        # The number of points within a given reach varies by about √k; allow for 2.5 times that.
        power = _POWERS[self.code]
        widen = (1 + 2.5 / k**0.5) ** (power / features) if features <= FEW_FEATURES else np.inf
        tree = read_only(self.columns), read_only(self.nodes), read_only(self.boxes), self.code
        queries, room, work = read_only(queries), 2 * k + 12 + self.leaf_size, []

        def answer(start: int, stop: int) -> None:
            stack = np.empty((len(self.nodes) // 2 + 1, 2))
            space = new_shortlists(1, room)[0], new_scratch(room), stack, log
            work.append(_answer(tree, queries, order[start:stop], widen, space, distances, rows))

        in_parallel(answer, count, max(count // (8 * THREADS), 8000 // ((k + 8) * features), 8))
        return TreeSearch(distances, rows, *map(sum, zip(*work, strict=True)))


class KDTree:
    """Points indexed by a KD-tree, ready to be searched from any thread."""

    def __init__(self, points: ArrayLike, metric: str = "euclidean") -> None:
        code = metric_code(metric)
        self._tree = Tree(prepare(as_points(points), code), code)

    def query(self, queries: ArrayLike, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each query's k nearest points, nearest first."""
        count, features = self._tree.shape
        asked = prepare(as_queries(queries, features), self._tree.code)
        found = self._tree.search(asked, check_k(k, count))
        return found.distances, found.rows


@no_alloc_kernel
def _answer(
    tree: tuple,
    queries: Floats,
    order: Ints,
    widen: float,
    space: tuple,
    distances: Floats,
    rows: Ints,
) -> tuple[int, int]:
    """Answer the queries in the given order. Returns the nodes opened and the points measured."""
    code, shortlist, scratch = tree[3], space[0], space[1]
    k, features = rows.shape[1], queries.shape[1]
    usual, all_opened, all_measured = np.inf, 0, 0
    for turn, q in enumerate(order):
        # The processor cannot foresee how spatial order jumps about in the queries and answers.
        soon = order[min(turn + 2, len(order) - 1)]
        prefetch(queries, soon * features)
        prefetch(queries, soon * features + features - 1)
        for place in range(soon * k, soon * k + min(k, 64) + 7, 8):
            prefetch(distances, place)
            prefetch(rows, place)

        guess, count, tries = usual, 0, 0
        while count < k:
            guess = guess * widen ** (tries + 1) if tries < 2 and widen < np.inf else np.inf
            count, opened, measured = _walk(tree, queries[q], k, guess, space)
            all_opened += opened
            all_measured += measured
            tries += 1
        partial_sort(shortlist, count, 0, k, scratch)
        write_answer(shortlist, code, distances[q], rows[q])
        kth = shortlist[0, k - 1]
        usual = (2 * usual + kth) / 3 if usual < 16 * kth and tries < 3 else kth
    return all_opened, all_measured


@inline
def _walk(tree: tuple, query: Floats, k: int, reach: float, space: tuple) -> tuple[int, int, int]:
    """The traversal: shortlist the k nearest points, or all within `reach` if they are fewer.

    Returns the length of the shortlist, the nodes opened and the points measured.
    """
    columns, nodes, boxes, code = tree
    shortlist, scratch, stack, log = space
    last_row = np.inf  # of the k-th nearest so far, which decides between equal distances
    full = k if reach == np.inf else 2 * k + 12
    node, gap, waiting, count, opened, measured, steps = 0, 0.0, 0, 0, 0, 0, 0
    while True:
        left = nodes[node, LEFT]
        if gap >= reach and precedes(reach, last_row, gap, _first_row(boxes, node)):
            action = SKIPPED
        elif left:
            action = OPENED
            opened += 1
        else:
            action = MEASURED
            start, stop = nodes[node, START], nodes[node, STOP]
            count = add_within_reach(columns, start, stop, query, code, reach, shortlist, count)
            measured += stop - start
            if count >= full:
                partial_sort(shortlist, count, k - 1, k, scratch)
                count, reach, last_row = k, shortlist[0, k - 1], shortlist[1, k - 1]
                full = k + 1 + k // 16 * 8  # a long list is slow to cut, so it is cut less often

        if len(log):
            log[steps, 0], log[steps, 1], log[steps, 2], log[steps, 3] = node, action, gap, reach
            log[steps, 4] = count
            for place in range(min(count, k)):
                log[steps, LOG_FIELDS + place] = shortlist[1, place]
            steps += 1

        if action == OPENED:  # go on to the nearer child, and leave the other for later
            left_gap, right_gap = _gaps_to_children(boxes, left, query, code)
            if right_gap < left_gap:
                node, gap = left + 1, right_gap
                stack[waiting, 0], stack[waiting, 1] = left, left_gap
            else:
                node, gap = left, left_gap
                stack[waiting, 0], stack[waiting, 1] = left + 1, right_gap
            waiting += stack[waiting, 1] <= reach or len(log) > 0
        elif waiting:
            waiting -= 1
            node, gap = int(stack[waiting, 0]), stack[waiting, 1]
        else:
            return count, opened, measured


@inline
def _first_row(boxes: Floats, node: int) -> float:
    return boxes[(node + 1) >> 1, -1, 0, (node + 1) & 1]


@inline
def _gaps_to_children(boxes: Floats, left: int, query: Floats, code: int) -> tuple[float, float]:
    """The totals from the query to the nearest positions in two sibling nodes' boxes."""
    totals, first = repeat(0.0, 2), ((left + 1) >> 1) * boxes.shape[1] * 4
    for feature in range(len(query)):
        low, high = load(boxes, first + 4 * feature, 2), load(boxes, first + 4 * feature + 2, 2)
        totals = accumulate(totals, min(max(low, query[feature]), high) - query[feature], code)
    return lane(totals, 0), lane(totals, 1)
