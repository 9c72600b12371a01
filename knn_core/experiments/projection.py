"""A study cut down to one or two numeric features, so that the model can be drawn."""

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
GLANCE = 1000  # rows that are enough to choose features by
VISIBLE = 0.07  # of a picture's side: the least reach of a neighbourhood that can be made out


@dataclass(frozen=True, eq=False)
class Projection:
    """Training rows in the original units, their gaps filled."""

    study: Study  # the same rows with their gaps, for scoring without a leak
    points: Floats

    @classmethod
    def of(cls, study: Study, columns: Sequence[int]) -> "Projection":
        """The numeric columns at these places."""
        study = study.training_sample(MOST_ROWS)
        features = study.features.only(list(columns))
        points = Encoder(features, study.split.train, "none").points
        return cls(replace(study, features=features), points)

    def telling_place(self, model: Model) -> Floats:
        """A place that shows the model's scaling at work: new neighbours, and alike.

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
        raw, scaled = (
            nearest(scaler.transform(self.points), scaler.transform(places), k, model.metric)[1]
            for scaler in (Scaler.fit(self.points, name) for name in ("none", model.scaling))
        )
        kept = (raw[:, :, None] == scaled[:, None]).sum(axis=(1, 2))
        closest = target.values[scaled[:, :1]]
        alike = 0 if target.is_classes else target.values.std() / 2
        strays, fewer_strays = (
            (np.abs(target.values[rows] - closest) > alike).sum(axis=1) for rows in (raw, scaled)
        )
        sides = np.where(high > low, high - low, 1)
        reach = np.linalg.norm((self.points[scaled] - places[:, None]) / sides, axis=2).max(axis=1)
        hidden, outer = reach < min(VISIBLE, np.quantile(reach, 0.95)), np.arange(200) >= 100
        at_edge = (np.minimum(places - low, high - places) < VISIBLE * sides).any(axis=1)
        faults = kept + 2 * fewer_strays - strays + k * outer + 2 * k * at_edge
        return places[np.lexsort([faults, hidden])[0]]


@dataclass(frozen=True)
class Suggestions:
    """Pairs of numeric columns worth drawing, as places; one column if there is only one."""

    telling: tuple[int, ...]  # those that together say most about the target
    lopsided: tuple[int, ...]  # a wide one, and one that it drowns out


def suggest_columns(study: Study, wide: int | None = None) -> Suggestions:
    """The lopsided pair begins with the column at `wide`, or else with the widest."""
    if not study.features.numeric:
        raise InputError("This picture needs a numeric feature, and none of these is a number.")
    if len(study.features.numeric) == 1:
        return Suggestions((0,), (0,))
    glance = Projection.of(study.training_sample(GLANCE), range(len(study.features.numeric)))
    worth, spreads = relevance(glance.points, glance.study.target), glance.points.std(axis=0)
    standard = scale(glance.points, "standard")
    # A column of a few values, or mostly of one, draws its rows on top of each other, so any other
    # comes first.
    fine = np.count_nonzero(np.diff(np.sort(glance.points, axis=0), axis=0), axis=0) >= 10
    fine &= (glance.points == np.median(glance.points, axis=0)).mean(axis=0) < 0.5

    def overlap(first: int) -> Floats:
        return standard[:, first] @ standard / len(standard)

    def pair(first: int, merit: Floats) -> tuple[int, int]:
        merit = merit + 2 * fine
        merit[first] = -np.inf
        return first, int(merit.argmax())

    best, wide = int((worth + 2 * fine).argmax()), int(spreads.argmax() if wide is None else wide)
    # What is left of each column once the best is known. Of a copy, that is only rounding.
    left = (standard - np.outer(standard[:, best], overlap(best))).round(9)
    drowned = (3 * spreads < spreads[wide]) & (worth > 0)
    return Suggestions(
        pair(best, relevance(left, glance.study.target)),
        pair(wide, worth * (1 - overlap(wide) ** 2) + drowned),
    )
