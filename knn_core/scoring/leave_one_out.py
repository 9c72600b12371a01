"""Training and leave-one-out predictions: each point with its own vote, and without it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import METRICS, accumulate, finish, metric_code, rounding
from knn_core.kernels.compiling import kernel, no_alloc_kernel
from knn_core.model import Model
from knn_core.scoring.scaler import Scaler, scale
from knn_core.support.checks import Floats, Ints, check_k, check_targets
from knn_core.support.target import Target
from knn_core.voting import Neighbours, Voters, decide

BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class OwnPredictions:
    """Predictions for some points (rows) at each k (column k − 1): values, or class numbers."""

    rows: Ints
    training: NDArray
    left_out: NDArray  # no column for a k above the points that remain without the largest unit


def predict_own_points(
    points: Floats,
    target: Target,
    model: Model,
    standardise: bool = False,
    units: ArrayLike | None = None,
) -> Iterator[OwnPredictions]:
    """Predictions for every k up to `model.k`, a block of points at a time.

    Points that share a number in `units` are left out together; by default each is left out alone.
    What is left out is left out of the scaling too.
    """
    model.check_points_suffice("Leave-one-out on points")
    n, k = len(points), check_k(model.k, len(points))
    units = np.arange(n) if units is None else np.asarray(units)
    check_targets(units, n, "units")
    others = _LeaveOutPredictor(
        points, target, model, standardise, np.unique(units, return_inverse=True)[1]
    )
    step = max(BLOCK_CELLS // (n if others.searches_each else 2 * k + 16), 1)
    for start in range(0, n, step):
        asked = np.arange(start, min(start + step, n))
        training = others.voters.answer(others.scaled[asked], np.arange(1, k + 1)).predicted
        yield OwnPredictions(asked, training, others.predict(asked))


class _LeaveOutPredictor:
    """Predicts a point from the points of every other unit.

    Removing one unit hardly changes the scaling, so it is nearly always enough to measure the
    distances to a few candidates again. If it changes the scaling much, the point is searched anew.
    """

    def __init__(
        self, points: Floats, target: Target, model: Model, standardise: bool, units: Ints
    ) -> None:
        self.points, self.units, self.standardise = points, units, standardise
        self.scaled = scale(points, "standard" if standardise else "none")
        self.voters = Voters(self.scaled, target, model)
        sizes = np.bincount(units)
        self.ks = np.arange(1, min(model.k, len(points) - sizes.max()) + 1)
        self.members, self.starts = np.argsort(units), np.r_[0, sizes.cumsum()]

        # A metric of directions also depends on the centre, which removing a unit changes.
        self.searches_each = standardise and METRICS[model.metric].of_directions
        left = np.ones((len(sizes), points.shape[1]))
        if standardise and len(self.ks):
            left = np.column_stack([_variance_left(z, units, sizes) for z in self.scaled.T])
        self.steady = (left.min(axis=1) > 0.25) & (not self.searches_each)
        self.stretch = np.maximum(left, 0.25) ** -0.5

    def predict(self, asked: Ints) -> NDArray:
        target, model = self.voters.target, self.voters.model
        predicted = np.empty((len(asked), len(self.ks)), target.values.dtype)
        if not len(self.ks):
            return predicted
        steady = self.steady[self.units[asked]]
        rows = asked[steady]
        predicted[steady] = decide(
            lambda places, depth: self._search(rows[places], depth),
            rounding(self.scaled[rows], model.metric), target, model, self.ks,
        ).predicted  # fmt: skip
        for place in np.flatnonzero(~steady):
            rest = np.flatnonzero(self.units != self.units[asked[place]])
            rescale = Scaler.fit(kept := self.points.take(rest, axis=0), "standard").transform
            voters = Voters(rescale(kept), target.take(rest), model)
            predicted[place] = voters.answer(
                rescale(self.points[asked[[place]]]), self.ks
            ).predicted
        return predicted

    def _search(self, rows: Ints, depth: int) -> Neighbours:
        voters, queries, units = self.voters, self.scaled[rows], self.units[rows]
        depth += depth // 8 + 4 if self.standardise else 1
        distances, places, unseen = voters.search(queries, depth)
        if self.standardise:
            stretch, code = self.stretch[units], metric_code(voters.model.metric)
            _measure_again(voters.merged.points, queries, stretch, code, distances, places)
            unseen *= stretch.min(axis=1) * (1 - 1e-9)
        targets, counts = voters.merged.targets[places], voters.merged.counts[places]
        _remove_own_unit(
            units, self.members, self.starts, voters.merged.groups,
            voters.target.values.astype(np.float64), places, targets, counts,
        )  # fmt: skip
        return Neighbours(distances, targets, counts, unseen)


def _variance_left(column: Floats, units: Ints, sizes: Ints) -> Floats:
    """Without each unit, the part of a standardised column's variance that remains."""
    if column.var() < 0.5:  # constant, and so never stretched
        return np.ones(len(sizes))
    rest = len(column) - sizes
    mean, square = (
        (power.sum() - np.bincount(units, power)) / rest for power in (column, column**2)
    )
    return square - mean**2


@no_alloc_kernel
def _measure_again(
    points: Floats, queries: Floats, stretch: Floats, code: int, distances: Floats, places: Ints
) -> None:
    """Rescale each query's differences, and sort its nearly sorted neighbours again."""
    for q in range(len(queries)):
        for at in range(places.shape[1]):
            place, total = places[q, at], 0.0
            for f in range(points.shape[1]):
                total = accumulate(total, (queries[q, f] - points[place, f]) * stretch[q, f], code)
            distance, to = finish(total, code), at
            while to and distances[q, to - 1] > distance:
                distances[q, to], places[q, to] = distances[q, to - 1], places[q, to - 1]
                to -= 1
            distances[q, to], places[q, to] = distance, place


@kernel
def _remove_own_unit(
    units: Ints, members: Ints, starts: Ints, groups: Ints,
    values: Floats, places: Ints, targets: Floats, counts: Floats,
) -> None:  # fmt: skip
    """Remove the rows of each query's unit from the merged points that represent them."""
    found_at = np.zeros(len(groups), np.int64)
    for q, unit in enumerate(units):
        for at in range(places.shape[1]):
            found_at[places[q, at]] = at
        for row in members[starts[unit] : starts[unit + 1]]:
            at = found_at[groups[row]]
            if places[q, at] == groups[row]:
                counts[q, at] -= 1
                targets[q, at] += (targets[q, at] - values[row]) / max(counts[q, at], 1)
