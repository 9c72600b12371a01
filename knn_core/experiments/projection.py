"""A study reduced to one or two numeric features, so that the model can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_core.model import Model
from knn_core.scoring.correlation import relevance
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.scaler import Scaler, scale
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError

MOST_ROWS = 100_000
SAMPLE_ROWS = 1000  # enough rows to choose features from
VISIBLE = 0.07  # the radius of the smallest visible neighbourhood, as a fraction of the figure


@dataclass(frozen=True, eq=False)
class Projection:
    """Training rows in the original units, with missing values filled in."""

    study: Study  # the same rows with their missing values, for scoring without data leakage
    points: Floats

    @classmethod
    def of(cls, study: Study, columns: Sequence[int]) -> "Projection":
        """The numeric columns at these places."""
        study = study.training_sample(MOST_ROWS)
        features = study.features.only(list(columns))
        points = Encoder(features, study.split.train, "none").points
        return cls(replace(study, features=features), points)

    def example_query(self, model: Model) -> Floats:
        """A query for which scaling finds different neighbours, with more similar targets.

        It is central, unless the middle is so crowded that the query would cover its neighbours.
        """
        random, spreads = np.random.default_rng(0), self.points.std(axis=0)
        off_centre = np.abs(scale(self.points, "standard")).max(axis=1)
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        places = np.vstack([
            random.choice(self.points[off_centre <= np.quantile(off_centre, share)], 100)
            + random.normal(0, 0.1, (100, len(spreads))) * spreads
            for share in (0.7, 0.95)
        ]).clip(low, high)  # fmt: skip
        k, target = min(model.k, len(self.points)), self.study.target
        unscaled, scaled = (
            nearest(scaler.transform(self.points), scaler.transform(places), k, model.metric)[1]
            for scaler in (Scaler.fit(self.points, name) for name in ("none", model.scaling))
        )
        kept = (unscaled[:, :, None] == scaled[:, None]).sum(axis=(1, 2))
        closest = target.values[scaled[:, :1]]
        alike = 0 if target.is_classes else target.values.std() / 2
        unlike_before, unlike_after = (
            (np.abs(target.values[rows] - closest) > alike).sum(axis=1)
            for rows in (unscaled, scaled)
        )
        sides = np.where(high > low, high - low, 1)
        reach = np.linalg.norm((self.points[scaled] - places[:, None]) / sides, axis=2).max(axis=1)
        hidden, outer = reach < min(VISIBLE, np.quantile(reach, 0.95)), np.arange(200) >= 100
        at_edge = (np.minimum(places - low, high - places) < VISIBLE * sides).any(axis=1)
        penalty = kept + 2 * unlike_after - unlike_before + k * outer + 2 * k * at_edge
        return places[np.lexsort([penalty, hidden])[0]]


@dataclass(frozen=True)
class Suggestions:
    """Pairs of numeric columns worth drawing, as places; one column if there is only one."""

    most_predictive: tuple[int, ...]  # the two that together predict the target best
    unequal: tuple[int, ...]  # one with a wide range, and a useful one with a much narrower range


def suggest_columns(study: Study, wide: int | None = None) -> Suggestions:
    """The unequal pair begins with the column at `wide`, or else with the widest."""
    if not study.features.numeric:
        raise InputError("This figure needs a numeric feature, but no feature is numeric.")
    if len(study.features.numeric) == 1:
        return Suggestions((0,), (0,))
    sample = Projection.of(study.training_sample(SAMPLE_ROWS), range(len(study.features.numeric)))
    useful, spreads = relevance(sample.points, sample.study.target), sample.points.std(axis=0)
    standard = scale(sample.points, "standard")
    # A column of a few values, or mostly of one, draws its rows on top of each other, so any other
    # comes first.
    continuous = np.count_nonzero(np.diff(np.sort(sample.points, axis=0), axis=0), axis=0) >= 10
    continuous &= (sample.points == np.median(sample.points, axis=0)).mean(axis=0) < 0.5

    def correlation(first: int) -> Floats:
        return standard[:, first] @ standard / len(standard)

    def pair(first: int, priority: Floats) -> tuple[int, int]:
        priority = priority + 2 * continuous
        priority[first] = -np.inf
        return first, int(priority.argmax())

    best = int((useful + 2 * continuous).argmax())
    wide = int(spreads.argmax() if wide is None else wide)
    # What is left of each column once the best is known. Of a copy, that is only rounding.
    residuals = (standard - np.outer(standard[:, best], correlation(best))).round(9)
    narrow = (3 * spreads < spreads[wide]) & (useful > 0)
    return Suggestions(
        pair(best, relevance(residuals, sample.study.target)),
        pair(wide, useful * (1 - correlation(wide) ** 2) + narrow),
    )
