"""The rows nearest to one query, in order, from which its prediction at any k is explained.

Nothing is decided here. The prediction comes from `voting.decide`, the weights from the compiled
vote, and each row's part of a shared place from `plain.take`.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from knn_core import plain
from knn_core.distance import rounding
from knn_core.explanation import DistanceTie, Explanation
from knn_core.kernels.vote import TIE_RATIO, weights_of
from knn_core.model import Model, Task
from knn_core.scoring.adjustment import Adjustment, check_adjustable
from knn_core.support.checks import (
    Floats,
    InputError,
    Ints,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.support.target import Target
from knn_core.voting import Neighbours, Voters, decide, pinned, positive_class, reaches


def explain(
    points: ArrayLike,
    targets: ArrayLike,
    query: ArrayLike,
    model: Model,
    *,
    task: Task = "classification",
) -> Explanation:
    """Explain the prediction for one query. Points and query are used as given, never scaled."""
    if model.ranked:
        raise InputError(
            "explain uses the points as given. To rank columns, use fit(...).explain(row)."
        )
    if not model.adjusted:
        return Ranking(points, targets, query, model, task=task).explain(model.k)
    points, target = as_points(points), Target.of(targets, task)
    check_targets(target.values, len(points), "targets")
    check_adjustable(model, target)
    adjustment = Adjustment.fit(points, target.values)
    trends = adjustment.trend(points)
    ranking = Ranking(points, target.values - trends, query, model, task=task)
    trend = adjustment.trend(np.atleast_2d(as_numbers(query, "query's coordinates"))).item()
    ranking.add_trend(trend, target.values, trends)
    return ranking.explain(model.k)


class Ranking:
    """One search around a query, from which any k up to `model.k` can be explained."""

    def __init__(
        self, points: ArrayLike, targets: ArrayLike, query: ArrayLike, model: Model, *, task: Task
    ) -> None:
        points, target = as_points(points), Target.of(targets, task)
        check_targets(target.values, len(points), "targets")
        self._rank(Voters(points, target, model), query, model)

    @classmethod
    def among(cls, voters: Voters, query: ArrayLike, k: int | None = None) -> Self:
        """A ranking of existing voters under their own model, up to its k or to this `k`."""
        ranking = cls.__new__(cls)
        ranking._rank(voters, query, voters.model if k is None else voters.model.with_k(k))
        return ranking

    def _rank(self, voters: Voters, query: ArrayLike, model: Model) -> None:
        query = np.atleast_2d(as_numbers(query, "query's coordinates"))
        if len(query) != 1:
            raise InputError(f"Give one query to explain, not {len(query)}.")
        self.model, self.target = model, voters.target
        self._threshold = model.threshold if len(self.target.labels) == 2 else None
        self.task: Task = "classification" if self.target.is_classes else "regression"
        n, k = len(self.target), check_k(model.k, len(self.target))
        noises = rounding(as_points(query, "queries"), model.metric)

        def search(_: Ints, depth: int) -> Neighbours:
            # Once ties need over an eighth of the rows, one full search beats several partial ones.
            depth = n if 8 * depth > n > 8 * (k + 1) else min(depth + 8, n)
            distances, rows = voters.index.query(query, depth)
            self.distances, self.rows = distances[0], rows[0]
            values, unseen = self.target.values[rows], distances[0, -1] if depth < n else np.inf
            return Neighbours(distances, 1.0 * values, np.ones(rows.shape), np.array([unseen]))

        found = decide(search, noises, self.target, model, np.arange(1, k + 1))
        # For each k: the average, or the winner's index among the labels; whether the vote was
        # tied; and whether the k-th place is shared.
        self.outcomes, self.tied, self.shared = found.predicted[0], found.tied[0], found.shared[0]
        self._noise, self._numbers = noises.item(), self.target.values[self.rows]
        self.targets = self.target.names(self._numbers)
        self._adjustments: Floats | None = None
        self._weights = weights_of(self.distances, model.power, self._noise)
        # The weights are relative to the nearest row's, which is `_unit`. Below a distance of
        # 1e-150, 1/d² would overflow.
        nearest = max(self.distances[0], 1e-150) if self.distances[0] > self._noise else 1.0
        self._unit = nearest**-model.power

    def add_trend(self, trend: float, values: Floats, trends: Floats) -> None:
        """Add the query's own trend, if the voters hold residuals (`values` − `trends`)."""
        self.outcomes, self.targets = self.outcomes + trend, values[self.rows]
        differences = trend - trends[self.rows]
        # The trends of equal points differ only by rounding errors.
        is_noise = (self.distances == 0) & np.isclose(trend, trends[self.rows], 1e-12, 0)
        self._adjustments = np.where(is_noise, 0.0, differences)

    def explain(self, k: int) -> Explanation:
        k = check_k(k, len(self.outcomes))
        places = plain.take(self.distances, k, self._noise)
        stop = int(np.count_nonzero(places))
        places = places[:stop]
        votes = self._weights[:stop] * places
        prediction, totals, tied, rule = self.outcomes[k - 1].item(), {}, (), self.model.ties
        if self.target.is_classes:
            classes, labels = self._numbers[:stop], self.target.labels
            sums, present = np.bincount(classes, votes), np.flatnonzero(np.bincount(classes))
            weights = sums[present] * self._unit
            totals = dict(zip(labels[present].tolist(), weights.tolist(), strict=True))
            (prediction,) = labels[[prediction]].tolist()
            if self.tied[k - 1]:
                leaders = np.flatnonzero(sums >= sums.max() * TIE_RATIO)
                tied = tuple(labels[leaders].tolist())
                if rule == "nearest" and len(self._nearest_of(leaders)) > 1:
                    rule = "first"
        tie = None
        if stop > k:
            first = int(np.count_nonzero(places == 1))
            rows, targets = self.rows[first:stop], self.targets[first:stop]
            decisive = self._decisive(k, first, stop)
            tie = DistanceTie(float(self.distances[k - 1]), rows, targets, k - first, decisive)
        return Explanation(
            model=self.model.with_k(k),
            task=self.task,
            rows=self.rows[:stop],
            distances=self.distances[:stop],
            targets=self.targets[:stop],
            places=places,
            weights=votes * self._unit,
            shares=votes / votes.sum(),
            prediction=prediction,
            totals=totals,
            tied=tied,
            rule=rule,
            distance_tie=tie,
            positive=None if self._threshold is None else pinned(self.model, self.target).positive,
            adjustments=None if self._adjustments is None else self._adjustments[:stop],
        )

    def _nearest_of(self, classes: Ints) -> Ints:
        """Of these classes, the one with the nearest row, or all that tie for it, sorted."""
        among = np.isin(self._numbers, classes)
        is_nearest = plain.take(self.distances[among], 1, self._noise) > 0
        return np.unique(self._numbers[among][is_nearest])

    def _decisive(self, k: int, first: int, stop: int) -> bool:
        """Whether some choice among the tied rows, `first` to `stop`, changes the prediction."""
        tied_targets, weight, places = self._numbers[first:stop], self._weights[k - 1], k - first
        if not self.target.is_classes:
            return bool(weight and np.ptp(tied_targets))
        # Give each class as many whole places as it can fill, and the winner as few as it must.
        winner, size = self.outcomes[k - 1], len(self.target.labels)
        counts = np.bincount(tied_targets, minlength=size)
        nearer = np.bincount(self._numbers[:first], self._weights[:first], size)
        if self._threshold is not None:
            positive = positive_class(self.target, self.model)
            extremes = np.array(
                [max(places - counts[1 - positive], 0), min(counts[positive], places)]
            )
            shares = (nearer[positive] + weight * extremes) / (nearer.sum() + weight * places)
            return bool(reaches(shares, self._threshold).sum() == 1)
        most = nearer + weight * np.minimum(counts, places)
        most[winner] = least = nearer[winner] + weight * max(
            places - len(tied_targets) + counts[winner], 0
        )
        if most.max() * TIE_RATIO > least:
            return True
        leaders = np.flatnonzero(most >= least * TIE_RATIO)
        return bool(
            (self._nearest_of(leaders) if self.model.ties == "nearest" else leaders)[0] != winner
        )
