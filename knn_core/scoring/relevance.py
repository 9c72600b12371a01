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
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target

Singles = NDArray[np.float32]

STEPS, BATCH = 40, 64
RATE = 0.25
PENALTY = 1.0
START = 4.0
FAR = 1e6  # in standard deviations; single precision has room for sums of these


@dataclass(frozen=True, eq=False)
class Columns:
    """Rows by their original columns. A gap is the difference, up to the column's cap."""

    cells: Singles  # columns × rows
    caps: Singles

    @classmethod
    def of(cls, encoder: Encoder) -> "Columns":
        """Two categories differ by 1 in each of two 0/1 columns, however many there are."""
        numeric, points = len(encoder.features.numeric), encoder.points
        places = 2.0 * np.arange(points.shape[1])
        places[:numeric] = 1
        cells = encoder.by_column(points * places).T.clip(-FAR, FAR)
        caps = np.where(np.arange(len(cells)) < numeric, 2 * FAR, 2)
        return cls(np.ascontiguousarray(cells, np.float32), caps.astype(np.float32))


def learn_weights(
    columns: Columns,
    target: Target,
    rows: Ints,
    keys: Ints,
    forward: bool,
    importance: Floats,
    progress: Progress = SILENT,
) -> Floats:
    """A weight for each column, from some of the rows.

    A row hears only those with another key or, if `forward`, a lower one. Its error counts for its
    `importance`.
    """
    classes = target.values[rows] if target.is_classes else np.zeros(len(rows), np.int64)
    rows = rows[np.argsort(classes, kind="stable")]
    starts = np.r_[0, np.bincount(classes).cumsum()]
    values = np.ones(len(rows))
    if not target.is_classes:
        values = target.values[rows] - target.values[rows].mean()
        values /= values.std() or 1
    spread = 1 - ((np.diff(starts) / len(rows)) ** 2).sum() if target.is_classes else 1
    cells = np.ascontiguousarray(columns.cells[:, rows])
    random = np.random.default_rng(len(rows))
    gaps = np.minimum(
        np.abs(cells - cells[:, random.permutation(len(rows))]), columns.caps[:, None]
    )
    typical = gaps.mean(axis=1, dtype=np.float64)
    chances = importance[rows] / importance[rows].sum()
    asked = random.permutation(
        chances.cumsum().searchsorted((np.arange(STEPS * BATCH) + 0.5) / (STEPS * BATCH))
    )
    slope_at = partial(
        _slope,
        cells,
        columns.caps,
        values.astype(np.float32),
        starts,
        keys[rows].astype(np.int32),
        forward,
    )
    logs = np.full(len(cells), np.log(START / np.sqrt((typical**2).sum() or 1)))
    mean, square, total = np.zeros((3, len(cells)))
    for step, batch in enumerate(asked.reshape(STEPS, BATCH), 1):
        weights = np.exp(logs)
        slope = slope_at(weights.astype(np.float32), batch) / (spread or 1)
        slope = (slope + PENALTY * typical / len(rows)) * weights
        mean += 0.3 * (slope - mean)
        square += (slope**2 - square) / min(step, 10)
        logs -= RATE * mean / (np.sqrt((square + square.mean()) / 2) + 1e-12)
        total += np.exp(logs) * (step > STEPS // 2)
        progress.advance(step / STEPS)
    total *= np.ptp(cells, axis=1) > 0
    return total / (total.max() or 1)


@partial(kernel, fastmath=True)  # the sums may be taken in any order, and so in vectors
def _slope(
    cells: Singles, caps: Singles, values: Singles, starts: Ints, keys: NDArray[np.int32],
    forward: bool, weights: Singles, asked: Ints,
) -> Floats:  # fmt: skip
    """How the asked rows' mean squared error changes with each weight.

    The rows come class by class, from `starts`, each with the value 1. A regression is one class.
    """
    zero, one, never = np.float32(0), np.float32(1), np.float32(1e30)
    count, classes = cells.shape[1], len(starts) - 1
    slope, says, errors = np.zeros(len(cells)), np.empty(count, np.float32), np.empty(classes)
    shares = np.empty(classes)
    for row in asked:
        key = keys[row]
        for j in range(count):
            says[j] = never if (keys[j] == key) | (forward & (keys[j] > key)) else zero
        for c in range(len(cells)):
            column, own, cap, weight = cells[c], cells[c, row], caps[c], weights[c]
            for j in range(count):
                says[j] += weight * min(abs(column[j] - own), cap)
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
    return slope / len(asked)
