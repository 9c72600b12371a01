"""One prediction, taken apart: who the neighbours are, how they voted, and any tie on the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import tolerance
from knn_core.kernels.vote import LEVEL, weight
from knn_core.model import Model, Task
from knn_core.search import Index
from knn_core.support.checks import (
    Floats,
    InputError,
    Ints,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.support.target import Target, encode_labels
from knn_core.support.wording import figures, listed
from knn_core.voting import decide

RULES = {
    "first": "the first label in sorted order wins",
    "nearest": "the class with the nearest neighbour wins",
}


@dataclass(frozen=True)
class DistanceTie:
    """More points lie at the k-th distance, to within rounding, than there are places left."""

    distance: float
    rows: Ints  # all of them, the chosen ones first
    targets: NDArray
    exact: bool  # if not, rounding chose among them rather than the row number
    decisive: bool  # whether another choice would change the prediction


@dataclass(frozen=True)
class Explanation:
    """The k neighbours of a query, nearest first, and what they predict."""

    model: Model
    task: Task
    rows: Ints
    distances: Floats
    targets: NDArray
    weights: Floats  # 1, 1/d or 1/d²; if points lie on the query, 1 for them and 0 for the rest
    shares: Floats  # the weights as parts of 1
    prediction: Any
    totals: dict[Any, float]  # the weight for each class that has a neighbour, in sorted order
    tied: tuple[Any, ...]  # the classes that tied for the lead, if any did
    distance_tie: DistanceTie | None

    @property
    def by_tie(self) -> bool:
        """Whether a tie, in the vote or at the k-th place, decided the prediction."""
        return bool(self.tied or (self.distance_tie and self.distance_tie.decisive))

    def sentence(self, subject: str = "the query") -> str:
        """The result in plain words. It holds labels as they are, so escape it before Markdown."""
        result = self._average(subject) if self.task == "regression" else self._vote(subject)
        result = result[0].upper() + result[1:]
        tie = self.distance_tie
        if tie is None:
            return result
        at = f"at distance {figures(tie.distance, 3)}"
        if not tie.decisive:
            return f"{result} {len(tie.rows):,} points tie {at}, but any choice gives this answer."
        who = f"{len(tie.rows):,} points"
        if self.task == "classification":
            who = listed(map(_called, encode_labels(tie.targets)[0]))
        rule = "the earlier row" if tie.exact else "the one that rounds nearer"
        return f"A tie between {who} {at}: {rule} is taken. {result}"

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
        )

    def _vote(self, subject: str) -> str:
        k, weighted = len(self.rows), self.model.weights != "uniform"
        winner, total = _called(self.prediction), self.totals[self.prediction]
        if self.tied:
            votes = f"{total:.0f}"
            score = "A tie in weight" if weighted else f"A {votes}–{votes} tie"
            if len(self.tied) > 2 and not weighted:
                score = f"A tie, with {votes} each,"
            rule, tied = RULES[self.model.ties], listed(map(_called, self.tied))
            return f"{score} between {tied}: {rule}, so {subject} is {winner}."
        if k == 1:
            return f"{subject} is {winner}, like its nearest neighbour."
        if weighted and self.distances[0] == 0:
            return f"{subject} is {winner}: the points at distance 0 take the whole vote."
        if weighted:
            share = total / sum(self.totals.values())
            percent = "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
            return f"{subject} is {winner}, with {percent} of the weight of its {k:,} neighbours."
        count = "all" if total == k else f"{total:,.0f} of"
        return f"{subject} is {winner}: {count} its {k:,} nearest neighbours are {winner}."

    def _average(self, subject: str) -> str:
        k, weighted = len(self.rows), self.model.weights != "uniform"
        how = f"the {'weighted ' if weighted else ''}average of its {k:,} nearest neighbours"
        if k == 1:
            how = "the value of its nearest neighbour"
        elif weighted and self.distances[0] == 0:
            how = "the average of the points at distance 0, which take all the weight"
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
    return Ranking(points, targets, query, model, task=task).explain(model.k)


class Ranking:
    """One search around a query, from which any k up to `model.k` can be explained."""

    def __init__(
        self, points: ArrayLike, targets: ArrayLike, query: ArrayLike, model: Model, *, task: Task
    ) -> None:
        points, query = as_points(points), np.atleast_2d(as_numbers(query, "query's coordinates"))
        if len(query) != 1:
            raise InputError(f"One query is explained at a time, not {len(query)}.")
        self.model, self.task, k = model, task, check_k(model.k, len(points))
        self.target, self._query = Target.of(targets, task), query
        check_targets(self.target.values, len(points), "targets")

        index, count = Index(points, model.metric), min(k + 8, len(points))
        while True:  # until the last point found is clear of any tie at the k-th place
            (self.distances,), (self.rows,) = index.query(query, count)
            if count == len(points) or self._level_with(k)[1] < count:
                break
            count = min(count * 4, len(points))
        self._numbers = self.target.values[self.rows]
        self.targets = self.target.names(self._numbers)
        self._says = np.array(
            [weight(d, self.distances[0], model.power) for d in self.distances[:k]]
        )
        nearest = max(self.distances[0] or 1.0, 1e-150)  # any nearer, and 1/d² would overflow
        self.weights = self._says / nearest**model.power
        # For each k: the average, or the winner's place among the labels; and whether it tied.
        self.outcomes, self.tied = self._decide(self.rows[:k])

    def explain(self, k: int) -> Explanation:
        k = check_k(k, len(self.outcomes))
        prediction, totals, tied = self.outcomes[k - 1].item(), {}, ()
        if self.target.is_classes:
            voters, names = self._numbers[:k], self.target.labels.tolist()
            sums, says = np.bincount(voters, self.weights[:k]), np.bincount(voters, self._says[:k])
            totals = {names[c]: float(sums[c]) for c in np.bincount(voters).nonzero()[0]}
            prediction = names[prediction]
            if self.tied[k - 1]:
                tied = tuple(names[c] for c in (says >= says.max() * LEVEL).nonzero()[0])
        return Explanation(
            model=replace(self.model, k=k),
            task=self.task,
            rows=self.rows[:k],
            distances=self.distances[:k],
            targets=self.targets[:k],
            weights=self.weights[:k],
            shares=self._says[:k] / self._says[:k].sum(),
            prediction=prediction,
            totals=totals,
            tied=tied,
            distance_tie=self._distance_tie(k),
        )

    def _decide(self, rows: Ints) -> tuple[NDArray, NDArray]:
        answers = decide(self.distances[None, : len(rows)], rows[None], self.target, self.model)
        return answers.predicted[0], answers.tied[0]

    def _level_with(self, k: int) -> tuple[int, int]:
        """The run of places whose distance equals the k-th to within rounding."""
        distance = self.distances[k - 1]
        slack = tolerance(distance, self._query, self.model.metric).item()
        first = self.distances.searchsorted(distance - slack, "left")
        return int(first), int(self.distances.searchsorted(distance + slack, "right"))

    def _distance_tie(self, k: int) -> DistanceTie | None:
        first, stop = self._level_with(k)
        if stop == k:
            return None
        rivals, outcome = self._numbers[first:stop], self.outcomes[k - 1]
        if self.target.is_classes:  # the choice most for each class, and least for the winner
            orders = [np.lexsort((rivals == outcome, rivals != c)) for c in np.unique(rivals)]
        else:
            orders = [np.argsort(rivals), np.argsort(-rivals)]
        choices = (self.rows[np.r_[:first, first + order[: k - first]]] for order in orders)
        return DistanceTie(
            distance=float(self.distances[k - 1]),
            rows=self.rows[first:stop],
            targets=self.targets[first:stop],
            exact=bool(self.distances[k - 1] == self.distances[k]),
            decisive=any(
                abs(self._decide(choice)[0][-1] - outcome) > 1e-13 * abs(outcome)
                for choice in choices
            ),
        )
