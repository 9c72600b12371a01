"""Building a KD-tree: cut the points in two, again and again, until each part is small.

The points are stored by column and moved in place, so every node owns one run of them. A node is
cut along its most spread-out feature at the mean, both judged from a small sample: that is far
cheaper than a median, and it falls between clusters, or between the values of a 0/1 column,
where a median would fall inside one. The row numbers travel as one more column, along which
copies of a single point are cut.
"""

from dataclasses import dataclass

import numpy as np

from knn_core.kernels.compiling import no_alloc_kernel, read_only
from knn_core.kernels.subroutines import inline, subroutine
from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.kernels.vectors import aligned, largest, load, only_first, prefetch, smallest
from knn_core.search.shortlist import LANES
from knn_core.support.checks import Floats, Ints

START, STOP, LEFT, AXIS = range(4)  # a node's fields. LEFT is 0 in a leaf; the right child is next
_WORTH_A_THREAD = 40_000  # numbers


@dataclass(frozen=True)
class Partition:
    """Points in the order of the leaves that hold them, and the nodes above those leaves."""

    columns: Floats  # (features + 1) × points and a margin; the last row has the row numbers
    nodes: Ints  # parents come before their children


def new_columns(features: int, count: int) -> Floats:
    """Room for points by column. An odd number of cache lines keeps the columns from colliding."""
    return aligned(features + 1, 8 * ((count + LANES + 7) // 8 | 1), np.float64)


@subroutine
def transpose(points: Floats, start: int, stop: int, columns: Floats, to: int) -> None:
    """Copy `points[start:stop]`, and their row numbers, into the columns from place `to` on.

    It copies eight at a time, a cache line of each column, and repeats the last to fill them up.
    """
    for first in range(start, stop, 8):
        at = np.uint64(to + first - start)
        for feature in range(np.uint64(points.shape[1])):
            prefetch(points, (first + 8) * points.shape[1] + 8 * np.int64(feature))
            for place in range(8):
                row = np.uint64(min(first + place, stop - 1))
                columns[feature, at + np.uint64(place)] = points[row, feature]
        for place in range(8):
            columns[-1, at + np.uint64(place)] = first + place


_transpose = no_alloc_kernel(transpose)  # for calls from Python


def partition(points: Floats, leaf_size: int) -> Partition:
    """Cut the points until no leaf has more than `leaf_size`."""
    count, features = points.shape
    points, columns = read_only(points), new_columns(features, count)
    columns[:, count:] = 0
    share = max(count // THREADS, _WORTH_A_THREAD // features, leaf_size) // 8 * 8 + 8
    in_parallel(lambda start, stop: _transpose(points, start, stop, columns, start), count, share)

    def grow(start: int, stop: int, size: int) -> Ints:
        nodes = np.empty((2 * (stop - start), 4), np.int64)
        nodes[0] = start, stop, 0, 0
        return nodes[
            : _grow(columns, nodes, size, np.empty((2, stop - start + 1), np.int64))
        ].copy()

    if count <= share:
        return Partition(columns, grow(0, count, leaf_size))

    top = grow(0, count, max(share * 2 // 3, leaf_size))
    tips = np.flatnonzero(top[:, LEFT] == 0)
    tips = tips[np.argsort(top[tips, START] - top[tips, STOP])]  # the largest first
    branches = {}

    def grow_branch(turn: int, _: int) -> None:
        branches[turn] = grow(top[tips[turn], START], top[tips[turn], STOP], leaf_size)

    in_parallel(grow_branch, len(tips), 1)
    pieces = [top]
    for turn, tip in enumerate(tips):
        branch = branches[turn]
        branch[:, LEFT] += (branch[:, LEFT] > 0) * (sum(map(len, pieces)) - 1)
        top[tip] = branch[0]
        pieces.append(branch[1:])
    return Partition(columns, np.concatenate(pieces))


def spatial_order(points: Floats, leaf_size: int) -> Ints:
    """The row numbers, in an order that keeps near points together."""
    return partition(points, leaf_size).columns[-1, : len(points)].astype(np.int64)


@no_alloc_kernel
def _grow(columns: Floats, nodes: Ints, leaf_size: int, scratch: Ints) -> int:
    """Cut node 0 and its descendants, depth first. Returns the number of nodes."""
    node, used, waiting = 0, 1, 0
    while True:
        start, stop = nodes[node, START], nodes[node, STOP]
        if stop - start > leaf_size:
            axis, cut = _choose_cut(columns, start, stop)
            middle = _split(columns, start, stop, axis, cut, scratch)
            nodes[node, LEFT], nodes[node, AXIS] = used, axis
            nodes[used, START], nodes[used, STOP] = start, middle
            nodes[used + 1, START], nodes[used + 1, STOP] = middle, stop
            nodes[used + 1, LEFT] = waiting  # until its turn, it links to the one that waits behind
            node, waiting, used = used, used + 1, used + 2
            continue
        nodes[node, LEFT], nodes[node, AXIS] = 0, 0
        if not waiting:
            return used
        node, waiting = waiting, nodes[waiting, LEFT]


@inline
def _choose_cut(columns: Floats, start: int, stop: int) -> tuple[int, float]:
    """A column, and a value that some of the node's points are below and some are not."""
    size = stop - start
    samples = min(size, max(16, int(np.sqrt(size))))
    step = np.uint64((size - 1) // (samples - 1))
    best_axis, best_cut, best_spread = 0, 0.0, 0.0
    for axis in range(len(columns)):
        if axis == len(columns) - 1 and best_spread > 0:
            break
        column = columns[axis, start:stop]
        low, high, mean, spread = np.inf, -np.inf, 0.0, 0.0
        for sample in range(np.uint64(samples)):
            value = column[sample * step]
            low, high, mean = min(low, value), max(high, value), mean + value
        mean /= samples
        for sample in range(np.uint64(samples)):
            spread += abs(column[sample * step] - mean)
        if low < high and spread > best_spread:
            best_axis, best_cut, best_spread = axis, mean if low < mean <= high else high, spread
    return best_axis, best_cut


@inline
def _split(columns: Floats, start: int, stop: int, axis: int, cut: float, scratch: Ints) -> int:
    """Move the points below the cut to the left, and return where the rest begin."""
    # List both kinds without a branch, then swap only the points that are on the wrong side.
    values, below, above = columns[axis, start:stop], scratch[0], scratch[1]
    lefts = np.uint64(0)
    for place in range(np.uint64(len(values))):
        below[lefts] = above[place - lefts] = place
        lefts += np.uint64(values[place] < cut)
    middle = int(np.int64(lefts))
    misplaced = 0
    for place in range(min(middle, len(values) - middle)):
        misplaced += above[place] < middle
    below = below[middle - misplaced :]
    for feature in range(len(columns)):
        column = columns[feature, start:stop]
        for pair in range(misplaced):
            a, b = np.uint64(below[pair]), np.uint64(above[pair])
            column[a], column[b] = column[b], column[a]
    return start + middle


def bounding_boxes(parts: Partition) -> Floats:
    """The smallest box around each node's points, row numbers included.

    Sibling nodes are stored side by side, to be measured together. Node n's extent along a column
    is `boxes[(n + 1) // 2, column, :, (n + 1) % 2]`.
    """
    boxes = np.empty((len(parts.nodes) // 2 + 1, len(parts.columns), 2, 2))
    _fill_boxes(parts.columns, parts.nodes, boxes)
    return boxes


@no_alloc_kernel
def _fill_boxes(columns: Floats, nodes: Ints, boxes: Floats) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        start, stop, left = nodes[node, START], nodes[node, STOP], nodes[node, LEFT]
        box, side, children = boxes[(node + 1) >> 1], (node + 1) & 1, boxes[(left + 1) >> 1]
        for axis in range(len(columns)):
            if left:
                low = min(children[axis, 0, 0], children[axis, 0, 1])
                high = max(children[axis, 1, 0], children[axis, 1, 1])
            else:
                low, high = np.inf, -np.inf
                for first in range(start, stop, LANES):
                    values = load(columns, axis * columns.shape[1] + first, LANES)
                    low = min(low, smallest(only_first(stop - first, values, np.inf)))
                    high = max(high, largest(only_first(stop - first, values, -np.inf)))
            box[axis, 0, side], box[axis, 1, side] = low, high
