"""One prediction, taken apart: who the neighbours are, how they voted, and any tie on the way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import rounding, tolerance
from knn_core.kernels.vote import LEVEL, weights_of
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
from knn_core.support.wording import figures, listed
from knn_core.voting import Neighbours, Voters, decide, pinned, positive_class, reaches

RULES = {
    "first": "the first label in sorted order wins",
    "nearest": "the class with the nearest neighbour wins",
}


@dataclass(frozen=True)
class DistanceTie:
    """More rows lie at the k-th distance, to within rounding, than there are places left."""

    distance: float
    rows: Ints
    targets: NDArray
    places: int  # that they share
    decisive: bool  # whether giving whole places to some of them could change the prediction

    def sentence(self, rows: str = "rows") -> str:
        places = "place is" if self.places == 1 else f"{self.places:,} places are"
        return (
            f"The last {places} shared by {len(self.rows):,} {rows} at distance "
            f"{figures(self.distance, 3)}, so each counts for {self.places:,}/{len(self.rows):,}."
        )


@dataclass(frozen=True)
class Explanation:
    """Every row that votes, nearest first, and what they predict: k rows, or more in a tie."""

    model: Model
    task: Task
    rows: Ints
    distances: Floats
    targets: NDArray
    places: Floats  # the part of a place that each holds; they add up to k
    weights: Floats  # that, times 1, 1/d or 1/d²; if rows lie on the query, 0 for all the rest
    shares: Floats  # the weights as parts of 1
    prediction: Any
    totals: dict[Any, float]  # the weight for each class that has a neighbour, in sorted order
    tied: tuple[Any, ...]  # the classes that tied for the lead, if any did
    rule: str  # the one of `RULES` that settled that
    distance_tie: DistanceTie | None
    positive: Any = None  # the class whose share was held to the model's threshold, if one was
    # For a row of a table: each column's part of the distances to all the neighbours.
    column_shares: Mapping[Any, float] = field(default_factory=dict)
    adjustments: Floats | None = None  # in an adjusted model, what is added to each of `targets`

    @property
    def adjusted_targets(self) -> NDArray:
        """The values that a regression averages."""
        return self.targets if self.adjustments is None else self.targets + self.adjustments

    @property
    def by_tie(self) -> bool:
        """Whether a tie, in the vote or at the k-th place, decided the prediction."""
        return bool(self.tied or (self.distance_tie and self.distance_tie.decisive))

    def sentence(self, subject: str = "the query", rows: str = "rows") -> str:
        """The result in plain words. It holds labels as they are, so escape it before Markdown."""
        result = self._average(subject) if self.task == "regression" else self._vote(subject)
        result = result[0].upper() + result[1:]
        return f"{result} {self.distance_tie.sentence(rows)}" if self.distance_tie else result

    def renamed(self, names: Sequence[str]) -> "Explanation":
        """The same, for classes that were given as places in `names`."""
        lookup, tie = np.array(names, dtype=object), self.distance_tie
        return replace(
            self,
            targets=lookup[self.targets],
            prediction=names[self.prediction],
            totals={names[place]: total for place, total in self.totals.items()},
            tied=tuple(names[place] for place in self.tied),
            distance_tie=tie and replace(tie, targets=lookup[tie.targets]),
            positive=None if self.positive is None else names[self.positive],
        )

    @property
    def _on_the_query(self) -> bool:
        """Whether rows at distance 0 take all the weight."""
        return self.model.weights != "uniform" and (not self.distances[0] or not self.shares[-1])

    @property
    def _its(self) -> str:
        """Before "neighbours". In a tie more than k vote, and their number would pass for k."""
        return "its" if self.distance_tie else f"its {len(self.rows):,}"

    def _against_threshold(self, subject: str, threshold: float) -> str:
        share = self.totals.get(self.positive, 0) / sum(self.totals.values())
        reached = self.prediction == self.positive
        # As many decimals as it takes to tell the two apart.
        apart = (n for n in range(8) if f"{share:.{n}%}" != f"{threshold:.{n}%}")
        decimals = next(apart, 0)
        return (
            f"{subject} is {_called(self.prediction)}: {_called(self.positive)} has "
            f"{share:.{decimals}%} of the vote, which {'reaches' if reached else 'is below'} the "
            f"threshold of {threshold:.{decimals}%}."
        )

    def _vote(self, subject: str) -> str:
        if self.positive is not None and self.model.threshold is not None:
            return self._against_threshold(subject, self.model.threshold)
        voters, weighted = len(self.rows), self.model.weights != "uniform"
        winner, total = _called(self.prediction), self.totals[self.prediction]
        votes = f"{total:,.2f}".rstrip("0").rstrip(".") if total >= 1 else f"{total:.2g}"
        if self.tied:
            tied, rule = listed(map(_called, self.tied)), RULES[self.rule]
            tie = f"A {votes}–{votes} tie between {tied}"
            if weighted:
                tie = f"A tie in weight between {tied}"
            elif len(self.tied) > 2 or self.distance_tie:
                tie = f"A tie between {tied}, with {votes} each"
            if self.rule != self.model.ties:
                rule = (
                    f"neither is nearer, and {rule}"
                    if len(self.tied) == 2
                    else f"of the nearest, {rule}"
                )
            return f"{tie}: {rule}, so {subject} is {winner}."
        if voters == 1:
            return f"{subject} is {winner}, like its nearest neighbour."
        if self._on_the_query:
            return f"{subject} is {winner}: the points at distance 0 take the whole vote."
        if weighted or (self.distance_tie and len(self.totals) > 1):
            share = total / sum(self.totals.values())
            percent = "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
            whole = f"weight of {self._its} neighbours" if weighted else "vote"
            return f"{subject} is {winner}, with {percent} of the {whole}."
        count = "all" if len(self.totals) == 1 else f"{votes} of"
        return f"{subject} is {winner}: {count} {self._its} nearest neighbours are {winner}."

    def _average(self, subject: str) -> str:
        voters, weighted = len(self.rows), self.model.weights != "uniform" or np.ptp(self.places)
        how = f"the {'weighted ' if weighted else ''}average of {self._its} nearest neighbours"
        if voters == 1:
            how = "the value of its nearest neighbour"
        elif self._on_the_query:
            how = "the average of the points at distance 0, which take all the weight"
        if self.adjustments is not None:
            each = "it is" if voters == 1 else "each is"
            how += f", after {each} adjusted for how it differs"
        return f"{subject} is predicted to be {figures(self.prediction)}, {how}."


def _called(label: object) -> str:
    """Among counts, a label such as 1 needs a word in front."""
    return f"class {label}" if re.fullmatch(r"-?[\d.]+", str(label)) else str(label)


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
        raise InputError("Points are used as given. To rank columns, use fit(...).explain(row).")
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
        """The same for points that are ready, under their model, up to its k or to this one."""
        ranking = cls.__new__(cls)
        ranking._rank(voters, query, voters.model if k is None else voters.model.with_k(k))
        return ranking

    def _rank(self, voters: Voters, query: ArrayLike, model: Model) -> None:
        query = np.atleast_2d(as_numbers(query, "query's coordinates"))
        if len(query) != 1:
            raise InputError(f"One query is explained at a time, not {len(query)}.")
        self.model, self.target = model, voters.target
        self._threshold = model.threshold if len(self.target.labels) == 2 else None
        self.task: Task = "classification" if self.target.is_classes else "regression"
        n, k = len(self.target), check_k(model.k, len(self.target))
        noises = rounding(as_points(query, "queries"), model.metric)

        def search(_: Ints, depth: int) -> Neighbours:
            depth = n if 8 * depth > n > 8 * (k + 1) else min(depth + 8, n)
            distances, rows = voters.index.query(query, depth)
            self.distances, self.rows = distances[0], rows[0]
            values, unseen = self.target.values[rows], distances[0, -1] if depth < n else np.inf
            return Neighbours(distances, 1.0 * values, np.ones(rows.shape), np.array([unseen]))

        found = decide(search, noises, self.target, model, np.arange(1, k + 1))
        # For each k: the average, or the winner's place among the labels; whether the vote was
        # tied; and whether the k-th place is shared.
        self.outcomes, self.tied, self.shared = found.predicted[0], found.tied[0], found.shared[0]
        self._noise, self._numbers = noises.item(), self.target.values[self.rows]
        self.targets = self.target.names(self._numbers)
        self._adjustments: Floats | None = None
        self._says = weights_of(self.distances, model.power, self._noise)
        # Any nearer than 1e-150, and 1/d² would overflow.
        nearest = max(self.distances[0], 1e-150) if self.distances[0] > self._noise else 1.0
        self._unit = nearest**-model.power

    def add_trend(self, trend: float, values: Floats, trends: Floats) -> None:
        """For voters that hold residuals, `values` less `trends`: add the query's own trend."""
        self.outcomes, self.targets = self.outcomes + trend, values[self.rows]
        differences = trend - trends[self.rows]
        # Between equal points, a difference is only that of the order of a sum.
        is_noise = (self.distances == 0) & np.isclose(trend, trends[self.rows], 1e-12, 0)
        self._adjustments = np.where(is_noise, 0.0, differences)

    def explain(self, k: int) -> Explanation:
        k = check_k(k, len(self.outcomes))
        first, stop = self._level_with(self.distances[k - 1])
        places = np.ones(stop)
        places[first:] = (k - first) / (stop - first)
        says = self._says[:stop] * places
        prediction, totals, tied, rule = self.outcomes[k - 1].item(), {}, (), self.model.ties
        if self.target.is_classes:
            classes, labels = self._numbers[:stop], self.target.labels
            sums, present = np.bincount(classes, says), np.flatnonzero(np.bincount(classes))
            weights = sums[present] * self._unit
            totals = dict(zip(labels[present].tolist(), weights.tolist(), strict=True))
            (prediction,) = labels[[prediction]].tolist()
            if self.tied[k - 1]:
                leaders = np.flatnonzero(sums >= sums.max() * LEVEL)
                tied = tuple(labels[leaders].tolist())
                if rule == "nearest" and len(self._nearest_of(leaders)) > 1:
                    rule = "first"
        tie = None
        if stop > k:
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
            weights=says * self._unit,
            shares=says / says.sum(),
            prediction=prediction,
            totals=totals,
            tied=tied,
            rule=rule,
            distance_tie=tie,
            positive=None if self._threshold is None else pinned(self.model, self.target).positive,
            adjustments=None if self._adjustments is None else self._adjustments[:stop],
        )

    def _level_with(self, distance: float) -> tuple[int, int]:
        """The run of neighbours that are at this distance, to within rounding."""
        slack = tolerance(distance, self._noise)
        first = self.distances.searchsorted(distance - slack, "left")
        return int(first), int(self.distances.searchsorted(distance + slack, "right"))

    def _nearest_of(self, classes: Ints) -> Ints:
        """Those of the classes whose nearest neighbour is the nearest, in sorted order."""
        among = np.zeros(len(self.target.labels), np.bool_)
        among[classes] = True
        _, stop = self._level_with(self.distances[among[self._numbers].argmax()])
        return np.flatnonzero(among * np.bincount(self._numbers[:stop], minlength=len(among)))

    def _decisive(self, k: int, first: int, stop: int) -> bool:
        rivals, say, places = self._numbers[first:stop], self._says[k - 1], k - first
        if not self.target.is_classes:
            return bool(say and np.ptp(rivals))
        # Give each class as many whole places as it can fill, and the winner as few as it must.
        winner, size = self.outcomes[k - 1], len(self.target.labels)
        counts = np.bincount(rivals, minlength=size)
        nearer = np.bincount(self._numbers[:first], self._says[:first], size)
        if self._threshold is not None:
            positive = positive_class(self.target, self.model)
            extremes = np.array(
                [max(places - counts[1 - positive], 0), min(counts[positive], places)]
            )
            shares = (nearer[positive] + say * extremes) / (nearer.sum() + say * places)
            return bool(reaches(shares, self._threshold).sum() == 1)
        most = nearer + say * np.minimum(counts, places)
        most[winner] = least = nearer[winner] + say * max(places - len(rivals) + counts[winner], 0)
        if most.max() * LEVEL > least:
            return True
        level = np.flatnonzero(most >= least * LEVEL)
        return bool(
            (self._nearest_of(level) if self.model.ties == "nearest" else level)[0] != winner
        )
