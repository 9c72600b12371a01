"""From neighbours to predictions, for many queries and for many values of k at once.

`plain.py` defines the correct prediction. This file reaches the same prediction faster:

1. Identical rows are merged, so that each is searched only once.
2. One search finds k + 1 neighbours for the largest k. If the extra neighbour ties with the k-th,
   the query is searched again for more (`search/batches.py`).
3. The neighbours vote, nearest first, so one pass gives every smaller k too (`kernels/vote.py`).

The estimators, the scores and the explanations all vote through `decide`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import rounding
from knn_core.kernels.identical import Merged, identical_rows
from knn_core.kernels.vote import TIE_RATIO, Rules, vote_rows
from knn_core.model import Model
from knn_core.search import Index
from knn_core.search.batches import in_batches
from knn_core.support.checks import Bools, Floats, InputError, Ints, check_k
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.support.wording import listed, quoted


@dataclass(frozen=True)
class Neighbours:
    """The result of a search. Each array has one row for each query, nearest neighbour first."""

    distances: Floats
    targets: Floats
    counts: Floats  # how many identical rows each neighbour stands for
    unseen: Floats  # for each query, a distance that no other point is nearer than


@dataclass(frozen=True)
class Answers:
    """The result of a vote. Each array has one row for each query, and one column for each k."""

    predicted: NDArray  # an index into the sorted labels, or a number
    tied: Bools  # whether classes tied, so that the tie rule decided
    shares: Floats  # each class's share of the vote at the largest k; one column for each class
    shared: Bools  # whether several rows share the k-th place
    positive_shares: Floats  # the positive class's share; no columns unless it is needed

    @property
    def distance_ties(self) -> Ints:
        """For each k, the number of queries whose k-th place is shared."""
        return self.shared.sum(axis=0)


class Voters:
    """Training points with their targets, ready to predict any query at any k."""

    def __init__(self, points: Floats, target: Target, model: Model) -> None:
        self.target, self.model, self.index = target, model, Index(points, model.metric)
        self._points, self._metric = points, model.metric

    def answer(
        self,
        queries: Floats,
        ks: Ints,
        progress: Progress = SILENT,
        shares: bool = False,
        positive_shares: bool = False,
    ) -> Answers:
        """Predict each query at each of `ks`. The shares of the vote are kept only on request."""
        check_k(ks.max(), len(self.target))
        merged, duplicates = self.merged, identical_rows(queries)
        if duplicates:
            first_rows, groups = duplicates
            queries = queries[first_rows]

        def search(batch: Ints, depth: int) -> Neighbours:
            distances, found, unseen = self.search(queries[batch], depth)
            return Neighbours(distances, merged.targets[found], merged.counts[found], unseen)

        noises = rounding(queries, self._metric)
        answers = decide(
            search, noises, self.target, self.model, ks, progress, shares, positive_shares
        )
        if duplicates:  # each copy of a query gets the result of the first copy
            return Answers(*(array[groups] for array in vars(answers).values()))
        return answers

    def search(self, queries: Floats, depth: int) -> tuple[Floats, Ints, Floats]:
        """The `depth` nearest merged points: their distances, their indices, and `unseen`."""
        size = len(self.merged.points)
        distances, found = self._merged_index.query(queries, min(depth, size))
        unseen = distances[:, -1].copy() if depth < size else np.full(len(queries), np.inf)
        return distances, found, unseen

    @cached_property
    def merged(self) -> Merged:
        return Merged.of(np.asarray(self._points), self.target)

    @cached_property
    def _merged_index(self) -> Index:
        points = self.merged.points
        return self.index if len(points) == len(self.target) else Index(points, self._metric)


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
    """Vote, or average, for each query. `noises` holds each query's `rounding` error.

    `search(batch, depth)` returns `depth` neighbours for the queries with the indices `batch`.
    """
    count, ks = len(noises), np.array(ks, np.int64)
    rules = rules_of(model, target, int(ks.min()), int(ks.max()))
    threshold = model.threshold if rules.n_classes == 2 else None
    needs_positive = threshold is not None or (positive_shares and rules.n_classes == 2)
    positive = positive_class(target, model) if needs_positive else 0

    # `vote_rows` writes its results into these arrays.
    predicted, needed = np.empty((count, len(ks))), np.empty(count, np.int64)
    tied, shared = np.empty((2, count, len(ks)), np.bool_)
    totals = np.zeros((count, rules.n_classes if shares else 0))
    positives = np.empty((count, len(ks) if needs_positive else 0))

    def vote(batch: Ints, depth: int) -> None:
        found = search(batch, depth)
        if needs_positive:  # a class's share is the average of 1 for its rows and 0 for the others
            is_positive = found.targets if positive == 1 else 1 - found.targets
            vote_rows(
                found.distances, is_positive, found.counts, found.unseen, noises[batch],
                rules._replace(n_classes=0), ks, batch,
                positives, tied, shared, np.empty((count, 0)), needed,
            )  # fmt: skip
        vote_rows(
            found.distances, found.targets, found.counts, found.unseen, noises[batch],
            rules, ks, batch,
            predicted, tied, shared, totals, needed,
        )  # fmt: skip

    in_batches(vote, needed, np.arange(count), rules.last_k, rules.last_k + 1, progress)
    if totals.size:
        totals /= totals.sum(axis=1, keepdims=True)
    positives.round(12, out=positives)  # so that rounding errors do not separate equal shares
    if threshold is not None:
        predicted[:], tied[:] = by_threshold(positives, threshold, positive), False
    outcomes = predicted.astype(target.values.dtype, copy=False)
    return Answers(outcomes, tied, totals, shared, positives)


def rules_of(model: Model, target: Target, first_k: int, last_k: int) -> Rules:
    """The model's settings, in the form that the compiled vote takes."""
    return Rules(len(target.labels), model.power, model.ties == "nearest", first_k, last_k)


# With two classes, a threshold on the positive class's share can replace the majority vote.


def positive_class(target: Target, model: Model | None = None) -> int:
    """The index of the class that the model names, or else of the rarer class (1 if equal)."""
    if model is None or model.positive is None or len(target.labels) != 2:
        return 1 if 2 * np.count_nonzero(target.values) <= len(target) else 0
    if model.positive not in (labels := target.labels.tolist()):
        raise InputError(
            f"The positive class must be one of {listed(map(quoted, labels))}, not "
            f"{quoted(model.positive)}."
        )
    return labels.index(model.positive)


def pinned(model: Model, target: Target) -> Model:
    """The model with its positive class named, because the other class may be rarer in a fold."""
    if len(target.labels) != 2:
        return model
    return replace(model, positive=target.labels.tolist()[positive_class(target, model)])


def by_threshold(shares: Floats, threshold: float, positive: int) -> Ints:
    """The positive class where its share reaches the threshold, and the other class elsewhere."""
    return (reaches(shares, threshold) == bool(positive)).astype(np.int64)


def reaches(shares: Floats, threshold: float) -> Bools:
    """Whether each share is at least the threshold, allowing for rounding errors."""
    return shares >= threshold * TIE_RATIO
