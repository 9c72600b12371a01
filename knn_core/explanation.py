"""One prediction, explained in numbers and in words: its neighbours, their votes, and any ties."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_core.model import Model, Task
from knn_core.support.checks import Floats, Ints
from knn_core.support.wording import figures, listed


@dataclass(frozen=True)
class DistanceTie:
    """A tie for the k-th place: more rows are at that distance than there are places left."""

    distance: float
    rows: Ints
    targets: NDArray
    places: int  # how many of the k places these rows share
    decisive: bool  # whether giving whole places to some of them could change the prediction

    def sentence(self, rows: str = "rows") -> str:
        count = len(self.rows)
        return (
            f"There are {count:,} {rows} at the same distance, {figures(self.distance, 3)}, so "
            f"each counts as {self.places:,}/{count:,} of a neighbour."
        )


@dataclass(frozen=True)
class Explanation:
    """A prediction and the rows that vote for it, nearest first: k rows, or more in a tie."""

    model: Model
    task: Task
    rows: Ints
    distances: Floats
    targets: NDArray
    places: Floats  # 1 for each row, or a fraction if it shares a place; they add up to k
    weights: Floats  # `places` times 1, 1/d or 1/d²; if any d is 0, the other rows have 0
    shares: Floats  # the weights, divided by their sum
    prediction: Any
    totals: dict[Any, float]  # the weight for each class that has a neighbour, in sorted order
    tied: tuple[Any, ...]  # the classes that tied for the most votes, if any did
    rule: str  # the tie rule that chose among them: "first" or "nearest"
    distance_tie: DistanceTie | None
    positive: Any = None  # the class whose share was compared with the threshold, if there is one
    # For a row of a table: each feature's contribution to the distances to all the neighbours.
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
        """The result in plain words. It holds labels as they are, so escape it before Markdown.

        `subject` names what was predicted, such as "row 7". `rows` names the training rows.
        """
        start = "KNN predicts" if subject == "the query" else f"For {subject}, KNN predicts"
        if self.task == "regression":
            result = f"{start} {figures(self.prediction)}, {self._average_reason()}"
        else:
            result = f"{start} {_class_name(self.prediction)}, because {self._vote_reason()}"
        return f"{result} {self.distance_tie.sentence(rows)}" if self.distance_tie else result

    def renamed(self, names: Sequence[str]) -> "Explanation":
        """The same explanation with class names, if the classes were indices into `names`."""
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
    def _neighbours(self) -> str:
        """In a tie more than k rows vote. Their number is left out, or it would be read as k."""
        if self.distance_tie:
            return "the nearest neighbours"
        return f"the {len(self.rows):,} nearest neighbours"

    def _vote_reason(self) -> str:
        if self.positive is not None and self.model.threshold is not None:
            return self._threshold_reason(self.model.threshold)
        if self.tied:
            return self._tie_reason()
        winner, total = _class_name(self.prediction), self.totals[self.prediction]
        if len(self.rows) == 1:
            return f"the nearest neighbour is {winner}."
        if self._on_the_query:
            return "only the neighbours at distance 0 vote."
        share = total / sum(self.totals.values())
        percent = "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
        if self.model.weights != "uniform":
            return f"{self._neighbours} give {winner} {percent} of the weighted vote."
        if len(self.totals) == 1:
            return f"all of {self._neighbours} are {winner}."
        if self.distance_tie:
            return f"{winner} has {percent} of the vote."
        return f"{_vote_count(total)} of {self._neighbours} are {winner}."

    def _threshold_reason(self, threshold: float) -> str:
        share = self.totals.get(self.positive, 0) / sum(self.totals.values())
        comparison = "reaches" if self.prediction == self.positive else "is below"
        # Use as many decimals as are needed to show that the two numbers differ.
        enough = (n for n in range(8) if f"{share:.{n}%}" != f"{threshold:.{n}%}")
        decimals = next(enough, 0)
        return (
            f"{_class_name(self.positive)} has {share:.{decimals}%} of the vote, which "
            f"{comparison} the threshold of {threshold:.{decimals}%}."
        )

    def _tie_reason(self) -> str:
        winner, tied = _class_name(self.prediction), listed(map(_class_name, self.tied))
        if self.model.weights == "uniform":
            count = _vote_count(self.totals[self.prediction])
            tie = f"{tied} tie with {count} {'vote' if count == '1' else 'votes'} each"
        else:
            tie = f"{tied} tie in the weighted vote"
        if self.rule == "nearest":
            return f"{tie}, and {winner} has the nearer neighbour."
        # Numbers, and names in mixed case, are not always sorted alphabetically.
        is_alphabetical = winner == min(map(_class_name, self.tied), key=str.casefold)
        first = f"{winner} comes first in {'alphabetical' if is_alphabetical else 'sorted'} order."
        if self.model.ties == "first":
            return f"{tie}, and {first}"
        if len(self.tied) == 2:
            return f"{tie}. Both are equally near, and {first}"
        return f"{tie}. Of the classes that are nearest, {first}"

    def _average_reason(self) -> str:
        if len(self.rows) == 1:
            reason = "the value of the nearest neighbour."
        elif self._on_the_query:
            reason = "the average of the neighbours at distance 0."
        elif self.model.weights != "uniform" or np.ptp(self.places):
            reason = f"the weighted average of {self._neighbours}."
        else:
            reason = f"the average of {self._neighbours}."
        if self.adjustments is None:
            return reason
        which = "That value is" if len(self.rows) == 1 else "Each value is"
        return f"{reason} {which} first adjusted for how its row differs from the query."


def _vote_count(total: float) -> str:
    """A number of votes, which is a fraction if rows share a place."""
    return f"{total:,.2f}".rstrip("0").rstrip(".") if total >= 1 else f"{total:.2g}"


def _class_name(label: object) -> str:
    """A numeric label gets the word "class", so that it is not read as a count."""
    return f"class {label}" if re.fullmatch(r"-?[\d.]+", str(label)) else str(label)
