"""Adjusted neighbours: correct each neighbour's value for how it differs from the query.

To value a house, one takes the prices of similar houses and corrects each for the differences, such
as an extra room. Here a ridge regression, called the trend, estimates those corrections:

    adjusted value = value + trend(query) − trend(neighbour)

Their average is trend(query) plus the average of the neighbours' residuals, value − trend. So an
adjusted model is plain KNN on the residuals, with the query's trend added afterwards.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from knn_core.model import Model
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.ridge import Ridge
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.target import Target
from knn_core.voting import Answers

MARGIN = 0.5  # of a training range: how far beyond it the trend is followed


@dataclass(frozen=True, eq=False)
class Adjustment:
    """A trend whose extrapolation is limited, so that an extreme value has a bounded effect.

    Each column, and then the trend itself, is held within `MARGIN` of its training range. A
    column's weight and scaling make no difference, except that a weight of 0 leaves it out.
    """

    ridge: Ridge
    point_limits: tuple[Floats, Floats]
    value_limits: tuple[Floats, Floats]

    @classmethod
    def fit(cls, points: Floats, values: Floats, owners: Ints | None = None) -> "Adjustment":
        """Fit the trend. `owners` is `Encoder.owners`. Without it, each column is one feature."""
        return cls(Ridge.fit(points, values, owners), _limits(points), _limits(values))

    @classmethod
    def of(cls, encoder: Encoder, target: Target, model: Model) -> "Adjustment | None":
        """The model's adjustment, if it has one. `target` is that of the encoder's own rows."""
        check_adjustable(model, target)
        return cls.fit(encoder.points, target.values, encoder.owners) if model.adjusted else None

    def trend(self, points: Floats) -> Floats:
        return self.ridge.predict(points.clip(*self.point_limits)).clip(*self.value_limits)


class Trends(NamedTuple):
    """The trend at a fold's training rows and at its queries. A plain model has neither."""

    of_points: Floats | None = None
    of_queries: Floats | None = None

    @classmethod
    def of(cls, adjustment: Adjustment | None, points: Floats, queries: Floats) -> "Trends":
        return cls(adjustment.trend(points), adjustment.trend(queries)) if adjustment else cls()

    def removed_from(self, known: Target) -> Target:
        """Return the residuals, which the neighbours average in place of the values."""
        if self.of_points is None:
            return known
        return replace(known, values=known.values - self.of_points)

    def added_to(self, answers: Answers) -> Answers:
        if self.of_queries is None:
            return answers
        return replace(answers, predicted=answers.predicted + self.of_queries[:, None])


def check_adjustable(model: Model, target: Target) -> None:
    if model.adjusted and target.is_classes:
        raise InputError("Only a regression can be adjusted. A class has no value to correct.")


def _limits(rows: Floats) -> tuple[Floats, Floats]:
    low, high = rows.min(axis=0), rows.max(axis=0)
    margin = MARGIN * (high - low)
    return low - margin, high + margin
