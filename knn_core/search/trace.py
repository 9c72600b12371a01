"""A KD-tree and one search through it, as records to be shown.

Nothing is searched here. The steps are read from the log that the real traversal writes.
"""

from dataclasses import dataclass

import numpy as np

from knn_core.distance import finish
from knn_core.search.tree import LOG_FIELDS, Tree, TreeSearch
from knn_core.support.checks import Floats, Ints

ACTIONS = ("opened", "measured", "skipped")  # in the order of the tree's codes


@dataclass(frozen=True, eq=False)
class Cell:
    """One node of the tree."""

    parent: int | None
    level: int
    rows: Ints
    box: Floats  # the low and high corners of the smallest box around its points
    region: Floats  # the same for its share of space, which may be unbounded
    children: tuple[int, ...]
    axis: int | None  # None in a leaf, and where copies of a point are split by row number
    cut: float


@dataclass(frozen=True, eq=False)
class Step:
    """What the search did with one cell, and how things stood afterwards."""

    cell: int
    action: str
    gap: float  # the distance from the query to the cell's box
    reach: float  # no neighbour is farther than this; infinite until k points have been measured
    tied: bool  # the gap is exactly the reach
    best: Ints  # the rows that set the reach
    unsorted: int  # further points within reach, not yet compared with those
    measured: int  # distances computed so far


@dataclass(frozen=True, eq=False)
class Trace:
    steps: tuple[Step, ...]
    search: TreeSearch


def cells_of(tree: Tree) -> tuple[Cell, ...]:
    """The nodes, numbered as in the tree: the root first, and parents before their children."""
    features = tree.shape[1]
    boxes = tree.boxes.transpose(0, 3, 2, 1).reshape(-1, 2, features + 1)[1:, :, :features]
    everywhere = np.array([[-np.inf], [np.inf]]).repeat(features, axis=1)
    inherited: dict[int, tuple[int | None, int, Floats]] = {0: (None, 0, everywhere)}
    cells = []
    for node, (start, stop, left, axis) in enumerate(tree.nodes.tolist()):
        parent, level, region = inherited[node]
        children, cut, regions = (left, left + 1) if left else (), np.nan, [region, region]
        if in_space := left and axis < features:
            # Any value between the two sides splits them, so the tree does not store its own.
            cut = (boxes[left, 1, axis] + boxes[left + 1, 0, axis]) / 2
            regions = [region.copy(), region.copy()]
            regions[0][1, axis] = regions[1][0, axis] = cut
        for child, share in zip(children, regions, strict=False):
            inherited[child] = node, level + 1, share
        rows = tree.columns[-1, start:stop].astype(np.int64)
        along = axis if in_space else None
        cells.append(Cell(parent, level, rows, boxes[node], region, children, along, cut))
    return tuple(cells)


def trace(tree: Tree, query: Floats, k: int) -> Trace:
    """Search for one query, already prepared for the metric, and keep every step."""
    log = np.full((len(tree.nodes), LOG_FIELDS + k), -1.0)  # no node is dealt with twice
    search = tree.search(query[None], k, log)
    steps, measured = [], 0
    for line in log[log[:, 0] >= 0]:
        node, action, count = int(line[0]), ACTIONS[int(line[1])], int(line[4])
        if action == "measured":
            start, stop = tree.nodes[node, :2].tolist()
            measured += stop - start
        gap, reach = (float(finish(total, tree.code)) for total in line[2:4])
        best = line[LOG_FIELDS:][:count].astype(np.int64)
        tied, unsorted = bool(line[2] == line[3]), count - len(best)
        steps.append(Step(node, action, gap, reach, tied, best, unsorted, measured))
    return Trace(tuple(steps), search)
