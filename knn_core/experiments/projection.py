"""A study cut down to one or two numeric features, so that the model can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from knn_core.experiments.reduction import relevance
from knn_core.model import Model
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.scaler import Scaler, scale
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError

MOST_ROWS = 100_000
GLANCE = 1000  # rows that are enough to choose features by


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
        """A central place that shows the model's scaling at work: new neighbours, and alike."""
        random, spreads = np.random.default_rng(0), self.points.std(axis=0)
        off_centre = np.abs(scale(self.points, "standard")).max(axis=1)
        central = self.points[off_centre <= np.quantile(off_centre, 0.7)]
        places = random.choice(central, 100) + random.normal(0, 0.1, (100, len(spreads))) * spreads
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
        return places[np.argmin(kept + 2 * fewer_strays - strays)]


@dataclass(frozen=True)
class Suggestions:
    """Pairs of numeric columns worth drawing, as places; one column if there is only one."""

    telling: tuple[int, ...]  # those that together say most about the target
    lopsided: tuple[int, ...]  # a wide one, and one that it drowns out


def suggest_columns(study: Study, wide: int | None = None) -> Suggestions:
    """The lopsided pair begins with the column at `wide`, or else with the widest."""
    if not study.features.numeric:
        raise InputError("This picture needs a numeric feature, and all of these are categories.")
    if len(study.features.numeric) == 1:
        return Suggestions((0,), (0,))
    glance = Projection.of(study.training_sample(GLANCE), range(len(study.features.numeric)))
    worth, spreads = relevance(glance.points, glance.study.target), glance.points.std(axis=0)
    standard = scale(glance.points, "standard")
    # A column of a few values draws its rows on top of each other, so any other comes first.
    fine = np.count_nonzero(np.diff(np.sort(glance.points, axis=0), axis=0), axis=0) >= 10

    def pair(first: int, bonus: NDArray | int = 0) -> tuple[int, int]:
        overlap = (standard[:, first] @ standard / len(standard)) ** 2
        merit = worth * (1 - overlap) + bonus * (worth > 0) + 2 * fine
        merit[first] = -np.inf
        return first, int(merit.argmax())

    best, wide = int((worth + 2 * fine).argmax()), int(spreads.argmax() if wide is None else wide)
    return Suggestions(pair(best), pair(wide, 3 * spreads < spreads[wide]))
