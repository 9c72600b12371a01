"""A study cut down to one or two numeric features, so that the model can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import METRICS
from knn_core.experiments.reduction import relevance
from knn_core.explanation import Explanation, explain
from knn_core.model import Model
from knn_core.scoring.preparation import Encoder, Features
from knn_core.scoring.scaler import Scaler, scale
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, InputError, Ints

MOST_ROWS = 100_000
GLANCE = 1000  # rows that are enough to choose features by


@dataclass(frozen=True, eq=False)
class Projection:
    """Training rows in the original units, their gaps filled."""

    study: Study  # the same rows with their gaps, for scoring without a leak
    points: Floats

    @classmethod
    def of(cls, study: Study, columns: Sequence[int], factor: float = 1) -> "Projection":
        """The numeric columns at these places, the first of them multiplied by `factor`."""
        study = study.training_sample(MOST_ROWS)
        numbers = study.features.numbers[:, list(columns)]
        numbers[:, 0] *= factor
        names = tuple(study.features.numeric[column] for column in columns)
        features = Features(numbers, study.features.codes[:, :0], names)
        points = Encoder(features, study.split.train, "none").points
        return cls(replace(study, features=features), points)

    def around(self, row: int, model: Model) -> "Neighbourhood":
        """One row as a query, among the rows that are neither it nor its copies nor its group."""
        target = self.study.target
        others = np.flatnonzero(self.study.units != self.study.units[row])
        scaler = Scaler.fit(self.points[others], model.scaling)
        scaled, known = scaler.transform(self.points), target.values[others]
        model = replace(model, k=min(model.k, len(others)))
        if target.is_classes:
            found = explain(scaled[others], target.labels[known], scaled[row], model)
        else:
            found = explain(scaled[others], known, scaled[row], model, task="regression")
        reach = 2 * np.linalg.norm(scaled, axis=1).max()
        edge = METRICS[model.metric].outline(scaled[row], found.distances[-1], reach)
        return Neighbourhood(others[found.rows], scaler.inverse(edge), found)

    def telling_row(self, model: Model) -> int:
        """A central row that shows the model's scaling at its best: new neighbours, and alike."""
        off_centre = np.abs(scale(self.points, "standard")).max(axis=1)
        rows = np.argsort(off_centre, kind="stable")[: -(-len(self.points) // 2)][:50]
        k, target = min(model.k + 1, len(self.points)), self.study.target
        raw, scaled = (
            nearest(points, points[rows], k, model.metric)[1]
            for points in (self.points, scale(self.points, model.scaling))
        )
        kept = [len(set(before) & set(after)) for before, after in zip(raw, scaled, strict=True)]
        gaps = np.abs(target.values[scaled] - target.values[rows, None])
        unlike = gaps > (0 if target.is_classes else target.values.std() / 2)
        return int(rows[np.argmin(kept + 0.9 * unlike.sum(axis=1))])


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    rows: Ints  # of the plane, nearest first
    edge: Floats  # a closed polygon, in the original units
    explanation: Explanation


@dataclass(frozen=True)
class Suggestions:
    """Pairs of numeric columns worth drawing, as places; one column if there is only one."""

    telling: tuple[int, ...]  # those that together say most about the target
    lopsided: tuple[int, ...]  # the widest, and one that it drowns out
    even: tuple[int, ...]  # of like spread, so that neither rules until its units are changed


def suggest_columns(study: Study) -> Suggestions:
    if not study.features.numeric:
        raise InputError("This picture needs a numeric feature, and all of these are categories.")
    if len(study.features.numeric) == 1:
        return Suggestions((0,), (0,), (0,))
    plane = Projection.of(study.training_sample(GLANCE), range(len(study.features.numeric)))
    worth, spreads = relevance(plane.points, plane.study.target), plane.points.std(axis=0)
    standard = scale(plane.points, "standard")
    # A column of a few values draws its rows on top of each other, so any other comes first.
    fine = np.count_nonzero(np.diff(np.sort(plane.points, axis=0), axis=0), axis=0) >= 10

    def pair(first: int, bonus: NDArray | int = 0) -> tuple[int, int]:
        overlap = (standard[:, first] @ standard / len(standard)) ** 2
        merit = worth * (1 - overlap) + bonus * (worth > 0) + 2 * fine
        merit[first] = -np.inf
        return first, int(merit.argmax())

    best, widest = int((worth + 2 * fine).argmax()), int(spreads.argmax())
    alike = (spreads < 2 * spreads[best]) & (2 * spreads > spreads[best])
    return Suggestions(pair(best), pair(widest, 3 * spreads < spreads[widest]), pair(best, alike))
