"""Learning what each column should count for.

Which rows are the k nearest changes in jumps, so it has no slope to follow. Here every row votes,
with a say that fades smoothly with its Manhattan distance, and the weights go down the slope of
that vote's squared error. This is neighbourhood components analysis, with one weight to a column.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.compiling import kernel
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.scaler import scale
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target

Singles = NDArray[np.float32]

STEPS, BATCH = 64, 40  # rows to a step
RATE = 0.25  # about the most that a weight's logarithm moves in a step
START = 2.0  # how much distances vary at first: so little that many rows have a say
PENALTY = 2.0  # the rows' worth of error that each unit of mean distance must save
FAR = 1e6  # cells are cut off here, so that single precision has room for their sums


@dataclass(frozen=True, eq=False)
class Learner:
    """Rows by their original columns. A gap is the difference of two cells, up to a cap.

    In a worded column it is the squared distance between two points: 2 for unrelated sentences, or
    the number of answers that differ.
    """

    cells: Singles  # columns × rows, without the worded columns
    caps: Singles
    worded: tuple[Singles, ...]  # for each, rows × its encoded columns
    target: Target
    keys: NDArray[np.int32]  # a row hears only those with another key
    forward: bool  # or only those with a lower one

    @classmethod
    def of(cls, encoder: Encoder, target: Target, keys: Ints, forward: bool) -> "Learner":
        """Two categories are 2 apart, as they differ in two of the 0/1 columns."""
        numeric, points = len(encoder.features.numeric), encoder.points
        places = 2.0 * np.arange(points.shape[1])
        places[:numeric] = 1
        worded = tuple(points[:, span].astype(np.float32) for span in encoder.word_spans)
        cells = encoder.by_column(points * places).T.clip(-FAR, FAR).astype(np.float32)
        cells = cells[: len(cells) - len(worded)]
        caps = np.where(np.arange(len(cells)) < numeric, 2 * FAR, 2).astype(np.float32)
        return cls(cells, caps, worded, target, keys.astype(np.int32), forward)

    def weights(self, rows: Ints, progress: Progress = SILENT) -> Floats:
        """A weight for each column, the largest being 1, from these rows alone."""
        rows, starts, values, variance = self._by_class(rows)
        cells, keys = np.ascontiguousarray(self.cells[:, rows]), self.keys[rows]
        random = np.random.default_rng(len(rows))
        gaps = np.abs(cells - cells[:, random.permutation(len(rows))])
        typical = np.minimum(gaps, self.caps[:, None]).mean(axis=1, dtype=np.float64)
        worded = [points[rows] for points in self.worded]
        typical = np.r_[typical, [2 * (points - points[0]).var(axis=0).sum() for points in worded]]
        if not (variance and typical.any()):
            return np.ones(len(typical))
        squares = [np.einsum("ij,ij->i", points, points) for points in worded]
        word_gaps = np.empty((len(worded), BATCH, len(rows)), np.float32)

        # Adam, on the weights' logarithms. A slope is measured partly against the other columns',
        # so that one that is merely steady does not move as fast as one that is large.
        weights = np.full(len(typical), START / np.linalg.norm(typical))
        mean, square, total = np.zeros((3, len(typical)))
        cost = PENALTY * typical / len(rows)
        for step, asked in enumerate(np.resize(random.permutation(len(rows)), (STEPS, BATCH)), 1):
            for place, (points, own) in enumerate(zip(worded, squares, strict=True)):
                word_gaps[place] = np.abs(own[asked, None] - 2 * points[asked] @ points.T + own)
            slope = _slope(
                cells, self.caps, word_gaps, values, starts, keys, self.forward,
                weights.astype(np.float32), asked,
            )  # fmt: skip
            slope = (slope / variance + cost) * weights
            mean += 0.3 * (slope - mean)
            square += (slope**2 - square) / min(step, 10)
            weights *= np.exp(-RATE * mean / np.sqrt((square + square.sum() / len(square)) / 2))
            if step > STEPS // 2:
                total += weights
            progress.advance(step / STEPS)
        total *= np.r_[np.ptp(cells, axis=1), typical[len(cells) :]] > 0
        return total / total.max()

    def _by_class(self, rows: Ints) -> tuple[Ints, Ints, Singles, float]:
        """The rows as `_slope` takes them, and the squared error of ignoring the features."""
        known = self.target.values[rows]
        if not self.target.is_classes:
            values = scale(known[:, None], "standard")[:, 0]
            return rows, np.array([0, len(rows)]), values.astype(np.float32), float(values.var())
        sizes = np.unique(known, return_counts=True)[1]
        variance = 1 - ((sizes / len(rows)) ** 2).sum()
        rows = rows[np.argsort(known, kind="stable")]
        return rows, np.r_[0, sizes.cumsum()], np.ones(len(rows), np.float32), variance


@partial(kernel, fastmath=True)  # the sums may be taken in any order, and so in vectors
def _slope(
    cells: Singles, caps: Singles, word_gaps: Singles, values: Singles, starts: Ints,
    keys: NDArray[np.int32], forward: bool, weights: Singles, asked: Ints,
) -> Floats:  # fmt: skip
    """How the asked rows' mean squared error changes with each weight.

    The rows come class by class, from `starts`, each with the value 1. A regression is one class.
    `word_gaps` is worded columns × asked rows × all rows.
    """
    zero, one, never = np.float32(0), np.float32(1), np.float32(1e30)
    count, classes = cells.shape[1], len(starts) - 1
    slope, says, errors = np.zeros(len(weights)), np.empty(count, np.float32), np.empty(classes)
    shares = np.empty(classes)
    for turn, row in enumerate(asked):
        key = keys[row]
        for j in range(count):
            says[j] = never if (keys[j] == key) | (forward & (keys[j] > key)) else zero
        for c in range(len(cells)):
            column, own, cap, weight = cells[c], cells[c, row], caps[c], weights[c]
            for j in range(count):
                says[j] += weight * min(abs(column[j] - own), cap)
        for c in range(len(word_gaps)):
            gaps, weight = word_gaps[c, turn], weights[len(cells) + c]
            for j in range(count):
                says[j] += weight * gaps[j]
        # Numbers that are not negative are in the order of their bits, which vectors can compare.
        bits, least = says.view(np.int32), np.int32(2**31 - 1)
        for j in range(count):
            least = min(least, bits[j])
        nearest = np.int32(least).view(np.float32)
        if nearest >= never:
            continue
        cast = zero
        for j in range(count):
            say = max(one - (says[j] - nearest) * np.float32(1 / 16), np.float32(0.05))
            say *= say
            say *= say
            say *= say
            says[j] = say * say  # all but exp(−distance), and far quicker
            cast += say * say
        expected = 0.0
        for c in range(classes):
            part, given = says[starts[c] : starts[c + 1]], values[starts[c] : starts[c + 1]]
            total = zero
            for j in range(len(part)):
                total += part[j] * given[j]
            shares[c] = total / cast
            errors[c] = shares[c] - values[row] * (starts[c] <= row < starts[c + 1])
            expected += errors[c] * shares[c]
        for c in range(classes):
            part, given = says[starts[c] : starts[c + 1]], values[starts[c] : starts[c + 1]]
            error, usual = np.float32(errors[c]), np.float32(expected)
            for j in range(len(part)):
                part[j] *= usual - error * given[j]
        for c in range(len(cells)):
            column, own, cap, total = cells[c], cells[c, row], caps[c], zero
            for j in range(count):
                total += says[j] * min(abs(column[j] - own), cap)
            slope[c] += 2 * total / cast
        for c in range(len(word_gaps)):
            gaps, total = word_gaps[c, turn], zero
            for j in range(count):
                total += says[j] * gaps[j]
            slope[len(cells) + c] += 2 * total / cast
    return slope / len(asked)
