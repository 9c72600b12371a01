"""Whether a difference between two scores is statistically significant.

It is a paired t-test. Folds share training rows, so their scores vary less than those of separate
experiments would, and the plain test gives too many false positives. Nadeau and Bengio's correction
multiplies the variance of n differences by 1/n + test rows / training rows, in place of 1/n.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from knn_core.scoring.measures import EQUAL
from knn_core.scoring.splits import Fold
from knn_core.support.checks import Ints

LEVEL = 0.025  # of a test in one direction, and so 5% for "higher or lower"


def clearly_above(
    scores: ArrayLike,
    others: ArrayLike,
    test_to_train: float,
    level: float = LEVEL,
    units: Ints | None = None,
) -> bool:
    """Whether the mean of `scores` is above that of `others` by more than chance would explain.

    They are paired: one for each fold, with the `test_to_train` of an `Evaluation` or a `KCurve`,
    or one for each row, with a ratio of 0. `level` is the significance level. Rows that share a
    number in `units` count as one observation.
    """
    pairs = np.array(np.broadcast_arrays(scores, others), np.float64)
    pairs /= np.abs(pairs).max(initial=0) or 1  # so that their squares cannot overflow
    gains = pairs[0] - pairs[1]
    units = np.arange(len(gains)) if units is None else units
    count = np.count_nonzero(np.bincount(units))
    if count < 2:
        return False
    deviations = np.bincount(units, gains - gains.mean()) * count / len(gains)
    variance = (deviations**2).sum() / (count - 1) * (1 / count + test_to_train)
    return bool(gains.mean() > stdtrit(count - 1, 1 - level) * np.sqrt(variance) + EQUAL)


def size_ratio(folds: Sequence[Fold]) -> float:
    """Test rows to training rows: 1/4 for five equal folds, and 0.46 for five in order of time."""
    return float(np.mean([len(fold.scored) / len(fold.train) for fold in folds]))
