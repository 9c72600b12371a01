"""From neighbours to an answer: the one way that estimators, scores and explanations all take.

`plain.py` says what the answer is. Here it is found for many queries, and for every k, at once.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import tolerance
from knn_core.kernels.vote import average_rows, vote_rows
from knn_core.model import Model
from knn_core.search import Index
from knn_core.support.checks import Bools, Floats, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target

# Queries go in blocks: small enough to bound memory and report progress, and large enough that
# the search's set-up for each does not count.
BLOCK_ROWS, BLOCK_CELLS = 32_768, 1_000_000


@dataclass(frozen=True)
class Answers:
    """The outcome for each query (rows) at each k (columns)."""

    predicted: NDArray  # places among the labels, or numbers
    tied: Bools  # whether the tie rule had to choose among classes
    shares: Floats  # queries × classes, at the largest k
    distance_ties: Ints  # per k, the queries whose k-th neighbour is no nearer than the next


def decide(distances: Floats, rows: Ints, target: Target, model: Model) -> Answers:
    """Vote or average, given each query's neighbours, nearest first. Column k − 1 is for k."""
    distances, values = np.ascontiguousarray(distances), target.values[rows]
    predicted, tied = np.empty_like(values), np.zeros(values.shape, np.bool_)
    totals = np.zeros((len(values), len(target.labels)))
    if target.is_classes:
        rules, leads = (model.power, model.ties == "nearest"), np.empty(values.shape)
        vote_rows(distances, values, *rules, totals, predicted, leads, tied)
        totals /= totals.sum(axis=1, keepdims=True)
    else:
        average_rows(distances, values, model.power, predicted)
    return Answers(predicted, tied, totals, np.zeros(values.shape[1], np.int64))


class Voters:
    """Points with their targets, ready to answer any query at any k."""

    def __init__(self, points: Floats, target: Target, model: Model) -> None:
        self.target, self.model, self.index = target, model, Index(points, model.metric)

    def answer(
        self, queries: Floats, ks: Ints, progress: Progress = SILENT, shares: bool = False
    ) -> Answers:
        """One search serves every k. Each class's share is kept only if it is asked for."""
        most, columns, blocks = int(ks.max()), ks - 1, []
        size = max(1, min(BLOCK_ROWS, BLOCK_CELLS // max(most, len(self.target.labels))))
        ties = np.zeros(most, np.int64)
        for start, _ in progress.over(range(0, len(queries), size)):
            block = queries[start : start + size]
            distances, rows = self.index.query(block, min(most + 1, len(self.target)))
            level = np.diff(distances) <= tolerance(distances[:, 1:], block, self.model.metric)
            ties[: level.shape[1]] += level.sum(axis=0)
            found = decide(distances[:, :most], rows[:, :most], self.target, self.model)
            kept = found.shares if shares else found.shares[:, :0].copy()
            blocks.append((found.predicted[:, columns], found.tied[:, columns], kept))
        predicted, tied, kept = map(np.concatenate, zip(*blocks, strict=True))
        return Answers(predicted, tied, kept, ties[columns])
