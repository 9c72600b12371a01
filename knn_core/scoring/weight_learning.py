"""Learning a weight for each feature, by neighbourhood components analysis.

The set of the k nearest rows changes in jumps, so it has no gradient. Here every row votes, with a
weight that falls smoothly with its Manhattan distance. Gradient descent on the squared error of
that vote gives the feature weights.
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
START = 2.0  # how much distances vary at first: so little that many rows affect each vote
PENALTY = 2.0  # each unit of mean distance must save as much error as this many rows have
FAR = 1e6  # cells are clipped to this, so that their sums fit in single precision


@dataclass(frozen=True, eq=False)
class WeightLearner:
    """Learns feature weights. In each column, two rows differ by at most that column's cap.

    In a worded column, the difference is the squared distance between two points: 2 for unrelated
    sentences, or the number of answers that differ.
    """

    cells: Singles  # columns × rows, without the worded columns
    caps: Singles
    worded: tuple[Singles, ...]  # for each, rows × its encoded columns
    target: Target
    keys: NDArray[np.int32]  # only rows with a different key vote on a row
    forward: bool  # if set, only rows with a lower key do

    @classmethod
    def of(cls, encoder: Encoder, target: Target, keys: Ints, forward: bool) -> "WeightLearner":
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
        differences = np.abs(cells - cells[:, random.permutation(len(rows))])
        typical = np.minimum(differences, self.caps[:, None]).mean(axis=1, dtype=np.float64)
        worded = [points[rows] for points in self.worded]
        typical = np.r_[typical, [2 * (points - points[0]).var(axis=0).sum() for points in worded]]
        if not (variance and typical.any()):
            return np.ones(len(typical))
        squares = [np.einsum("ij,ij->i", points, points) for points in worded]
        word_differences = np.empty((len(worded), BATCH, len(rows)), np.float32)

        # Adam, on the logarithms of the weights. Each gradient is normalised partly by those of the
        # other columns, so that a small, steady one moves less than a large one.
        weights = np.full(len(typical), START / np.linalg.norm(typical))
        mean, square, total = np.zeros((3, len(typical)))
        cost = PENALTY * typical / len(rows)
        for step, asked in enumerate(np.resize(random.permutation(len(rows)), (STEPS, BATCH)), 1):
            for place, (points, own) in enumerate(zip(worded, squares, strict=True)):
                word_differences[place] = np.abs(
                    own[asked, None] - 2 * points[asked] @ points.T + own
                )
            gradient = _gradient(
                cells, self.caps, word_differences, values, starts, keys, self.forward,
                weights.astype(np.float32), asked,
            )  # fmt: skip
            gradient = (gradient / variance + cost) * weights
            mean += 0.3 * (gradient - mean)
            square += (gradient**2 - square) / min(step, 10)
            weights *= np.exp(-RATE * mean / np.sqrt((square + square.sum() / len(square)) / 2))
            if step > STEPS // 2:
                total += weights
            progress.advance(step / STEPS)
        total *= np.r_[np.ptp(cells, axis=1), typical[len(cells) :]] > 0
        return total / total.max()

    def _by_class(self, rows: Ints) -> tuple[Ints, Ints, Singles, float]:
        """The rows as `_gradient` takes them, and the squared error of ignoring the features."""
        known = self.target.values[rows]
        if not self.target.is_classes:
            values = scale(known[:, None], "standard")[:, 0]
            return rows, np.array([0, len(rows)]), values.astype(np.float32), float(values.var())
        sizes = np.unique(known, return_counts=True)[1]
        variance = 1 - ((sizes / len(rows)) ** 2).sum()
        rows = rows[np.argsort(known, kind="stable")]
        return rows, np.r_[0, sizes.cumsum()], np.ones(len(rows), np.float32), variance


@partial(kernel, fastmath=True)  # the sums may be taken in any order, and so in vectors
def _gradient(
    cells: Singles, caps: Singles, word_differences: Singles, values: Singles, starts: Ints,
    keys: NDArray[np.int32], forward: bool, weights: Singles, asked: Ints,
) -> Floats:  # fmt: skip
    """How the asked rows' mean squared error changes with each weight.

    The rows come class by class, from `starts`, each with the value 1. A regression is one class.
    `word_differences` is worded columns × asked rows × all rows.
    """
    zero, one, never = np.float32(0), np.float32(1), np.float32(1e30)
    count, classes = cells.shape[1], len(starts) - 1
    gradient, votes, errors = np.zeros(len(weights)), np.empty(count, np.float32), np.empty(classes)
    shares = np.empty(classes)
    for turn, row in enumerate(asked):
        key = keys[row]
        for j in range(count):
            votes[j] = never if (keys[j] == key) | (forward & (keys[j] > key)) else zero
        for c in range(len(cells)):
            column, own, cap, weight = cells[c], cells[c, row], caps[c], weights[c]
            for j in range(count):
                votes[j] += weight * min(abs(column[j] - own), cap)
        for c in range(len(word_differences)):
            differences, weight = word_differences[c, turn], weights[len(cells) + c]
            for j in range(count):
                votes[j] += weight * differences[j]
        # Non-negative floats sort as their bits do, and comparing integers can be vectorised.
        bits, least = votes.view(np.int32), np.int32(2**31 - 1)
        for j in range(count):
            least = min(least, bits[j])
        nearest = np.int32(least).view(np.float32)
        if nearest >= never:
            continue
        vote_total = zero
        for j in range(count):
            vote = max(one - (votes[j] - nearest) * np.float32(1 / 16), np.float32(0.05))
            vote *= vote
            vote *= vote
            vote *= vote
            votes[j] = vote * vote  # close to exp(−distance), and much faster
            vote_total += vote * vote
        expected = 0.0
        for c in range(classes):
            part, given = votes[starts[c] : starts[c + 1]], values[starts[c] : starts[c + 1]]
            total = zero
            for j in range(len(part)):
                total += part[j] * given[j]
            shares[c] = total / vote_total
            errors[c] = shares[c] - values[row] * (starts[c] <= row < starts[c + 1])
            expected += errors[c] * shares[c]
        for c in range(classes):
            part, given = votes[starts[c] : starts[c + 1]], values[starts[c] : starts[c + 1]]
            error, usual = np.float32(errors[c]), np.float32(expected)
            for j in range(len(part)):
                part[j] *= usual - error * given[j]
        for c in range(len(cells)):
            column, own, cap, total = cells[c], cells[c, row], caps[c], zero
            for j in range(count):
                total += votes[j] * min(abs(column[j] - own), cap)
            gradient[c] += 2 * total / vote_total
        for c in range(len(word_differences)):
            differences, total = word_differences[c, turn], zero
            for j in range(count):
                total += votes[j] * differences[j]
            gradient[len(cells) + c] += 2 * total / vote_total
    return gradient / len(asked)
