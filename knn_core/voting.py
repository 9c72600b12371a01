"""From neighbours to an answer: the one way that estimators, scores and explanations all take.

`plain.py` says what the answer is. Here it is found for many queries, and for every k, at once.
Identical rows are searched as one. A search brings one neighbour more than k; a query whose last
neighbour ties with its k-th is searched again, deeper, until every row of the tie is in.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import rounding
from knn_core.kernels.identical import Merged, identical_rows
from knn_core.kernels.vote import LEVEL, Rules, vote_rows
from knn_core.model import Model
from knn_core.search import Index
from knn_core.support.checks import Bools, Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import listed, quoted

# Queries go in blocks: small enough to bound memory and report progress, and large enough that
# the search's set-up for each does not count.
BLOCK_ROWS, BLOCK_CELLS = 32_768, 1_000_000


@dataclass(frozen=True)
class Answers:
    """The outcome for each query (rows) at each k (columns)."""

    predicted: NDArray  # places among the labels, or numbers
    tied: Bools  # whether the tie rule had to choose among classes
    shares: Floats  # queries × classes, at the largest k
    shared: Bools  # whether more rows tie for the k-th place than it can hold
    positive_shares: Floats  # of two classes, the positive one's; no columns unless it is needed

    @property
    def distance_ties(self) -> Ints:
        """Per k, the queries whose k-th place is shared."""
        return self.shared.sum(axis=0)


@dataclass(frozen=True)
class Neighbours:
    """What a search found for each query (rows), nearest first."""

    distances: Floats
    targets: Floats
    counts: Floats  # of the rows that each stands for
    unseen: Floats  # per query: nothing else is nearer than this


def rules_of(model: Model, target: Target, first_k: int, last_k: int) -> Rules:
    return Rules(len(target.labels), model.power, model.ties == "nearest", first_k, last_k)


def positive_class(target: Target, model: Model | None = None) -> int:
    """Of two classes, the place of the one that the model names, or the rarer, or the later."""
    if model is None or model.positive is None or len(target.labels) != 2:
        return int(2 * np.count_nonzero(target.values) <= len(target))
    if model.positive not in (labels := target.labels.tolist()):
        raise InputError(
            f"The positive class must be one of {listed(map(quoted, labels))}, not "
            f"{quoted(model.positive)}."
        )
    return labels.index(model.positive)


def pinned(model: Model, target: Target) -> Model:
    """The model with its positive class named, as in a part of the rows the other may be rarer."""
    if len(target.labels) != 2:
        return model
    return replace(model, positive=target.labels.tolist()[positive_class(target, model)])


def by_threshold(shares: Floats, threshold: float, positive: int) -> Ints:
    """The class that each of the positive class's shares stands for."""
    return (reaches(shares, threshold) == bool(positive)).astype(np.int64)


def reaches(shares: Floats, threshold: float) -> Bools:
    return shares >= threshold * LEVEL


def decide(
    search: Callable[[Ints, int], Neighbours],
    noises: Floats,
    target: Target,
    model: Model,
    ks: Ints,
    progress: Progress = SILENT,
    shares: bool = False,
    positive_shares: bool = False,
) -> Answers:
    """Vote or average for some queries, of which `noises` is the `rounding`.

    `search(queries, depth)` gives that many neighbours, or all, for the queries at those places.
    """
    count, ks = len(noises), np.array(ks, np.int64)
    rules = rules_of(model, target, int(ks.min()), int(ks.max()))
    predicted, needed = np.empty((count, len(ks))), np.empty(count, np.int64)
    tied, shared = np.empty((2, count, len(ks)), np.bool_)
    totals = np.zeros((count, rules.n_classes if shares else 0))
    threshold = model.threshold if rules.n_classes == 2 else None
    wanted = threshold is not None or (positive_shares and rules.n_classes == 2)
    positive = positive_class(target, model) if wanted else 0
    positives = np.empty((count, len(ks) * wanted))

    def settle(asked: Ints, depth: int, progress: Progress = SILENT) -> None:
        done = 0
        while done < len(asked):
            # Of many queries, an eighth go first, to learn how deep the ties run.
            size = len(asked) // 8 if not done and len(asked) > 1024 else len(asked)
            size = max(min(size, BLOCK_ROWS, BLOCK_CELLS // depth), 1)
            block = asked[done : done + size]
            found = search(block, depth)
            if wanted:  # a class's share is the average of 1 for its rows and 0 for the others
                vote_rows(
                    found.distances, found.targets if positive else 1 - found.targets,
                    found.counts, found.unseen, noises[block], rules._replace(n_classes=0),
                    ks, block, positives, tied, shared, np.empty((count, 0)), needed,
                )  # fmt: skip
            vote_rows(
                found.distances, found.targets, found.counts, found.unseen, noises[block],
                rules, ks, block, predicted, tied, shared, totals, needed,
            )  # fmt: skip
            del found  # before the deeper search takes its own memory
            if len(short := block[needed[block] == 0]):
                settle(short, 4 * depth + 8)  # noqa: F821 (it is deleted only afterwards)
            done += len(block)
            progress.advance(done / len(asked))
            if done < len(asked):  # deep enough for nine in ten
                depth = max(int(np.sort(needed[block])[len(block) * 9 // 10]), rules.last_k + 1)

    try:
        settle(np.arange(count), rules.last_k + 1, progress)
    finally:
        del settle  # it refers to itself, and would keep the points until the next collection
    if totals.size:
        totals /= totals.sum(axis=1, keepdims=True)
    positives.round(12, out=positives)  # so that shares that are equal rank as equal
    if threshold is not None:
        predicted[:], tied[:] = by_threshold(positives, threshold, positive), False
    outcomes = predicted.astype(target.values.dtype, copy=False)
    return Answers(outcomes, tied, totals, shared, positives)


class Voters:
    """Points with their targets, ready to answer any query at any k."""

    def __init__(self, points: Floats, target: Target, model: Model) -> None:
        self.target, self.model, self.index = target, model, Index(points, model.metric)
        self._points, self._metric = points, model.metric

    @cached_property
    def merged(self) -> Merged:
        return Merged.of(np.asarray(self._points), self.target)

    @cached_property
    def _merged_index(self) -> Index:
        points = self.merged.points
        return self.index if len(points) == len(self.target) else Index(points, self._metric)

    def search(self, queries: Floats, depth: int) -> tuple[Floats, Ints, Floats]:
        """Up to `depth` of the merged points: distances, places, and how near another could be."""
        size = len(self.merged.points)
        distances, places = self._merged_index.query(queries, min(depth, size))
        unseen = distances[:, -1].copy() if depth < size else np.full(len(queries), np.inf)
        return distances, places, unseen

    def answer(
        self,
        queries: Floats,
        ks: Ints,
        progress: Progress = SILENT,
        shares: bool = False,
        positive_shares: bool = False,
    ) -> Answers:
        """One search serves every k. Shares of the vote are kept only if they are asked for."""
        check_k(ks.max(), len(self.target))
        merged, alike = self.merged, identical_rows(queries)
        distinct = queries[alike[0]] if alike else queries

        def search(asked: Ints, depth: int) -> Neighbours:
            distances, places, unseen = self.search(distinct[asked], depth)
            return Neighbours(distances, merged.targets[places], merged.counts[places], unseen)

        noises = rounding(distinct, self._metric)
        found = decide(
            search, noises, self.target, self.model, ks, progress, shares, positive_shares
        )
        return Answers(*(part[alike[1]] for part in vars(found).values())) if alike else found
