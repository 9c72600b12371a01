"""Quick measures of whether a column is associated with the target."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from knn_core.datasets.columns import Column, random_rows
from knn_core.datasets.findings import Draft
from knn_core.support.checks import Bools, Floats, Ints

ROWS = 2000


def values_of(column: Column, as_numbers: bool) -> Floats:
    """The sample's numbers or else a code for each of its values, with NaN for a blank."""
    some = column.sample
    return some.numbers if as_numbers else np.where(some.codes < 0, np.nan, some.codes)


def target_values_of(draft: Draft) -> Floats:
    """The target, in the same rows as `values_of`."""
    return values_of(draft.target_column, draft.is_regression)


def explained_share(
    draft: Draft, column: Column, chance: float = 0.001, by: Bools | Ints | None = None
) -> float:
    """The share of the target's variance that the column explains.

    Rows are grouped by the column's values, by ranges of them, or by `by`. The result is 0 if it is
    not significant at the level `chance`, or if there is no target.
    """
    if not draft.has_target:
        return 0.0
    answers = target_values_of(draft)
    rows = np.flatnonzero(~np.isnan(answers))
    rows = rows[random_rows(len(rows), ROWS)]
    values = (values_of(column, column.is_measure) if by is None else by)[rows]
    if column.is_measure and by is None:
        values = np.ceil(pd.Series(values).rank(pct=True) * np.clip(len(rows) // 15, 2, 8))
    answers = answers[rows]
    bins = pd.factorize(values, use_na_sentinel=False)[0]
    if draft.is_regression:
        outcomes = pd.Series(answers).rank().to_numpy()[:, None]
    else:
        outcomes = 1.0 * (answers[:, None] == pd.Series(answers).value_counts().index[:10].values)
    if len(rows) < 4 or not (varied := outcomes.var(axis=0) > 0).any():
        return 0.0
    outcomes = outcomes[:, varied]
    means = [(np.bincount(bins, outcome) / np.bincount(bins))[bins] for outcome in outcomes.T]
    shares = np.var(means, axis=1) / outcomes.var(axis=0)
    freedom = max(int(bins.max()), 1)
    real = chdtrc(freedom, shares.max() * len(rows)) < chance / len(shares)
    return max(float(shares.max()) - freedom / len(rows), 0.0) if real else 0.0


def anything_predicts(draft: Draft, columns: list[Column], chance: float) -> bool:
    """Whether the shares of the target that these columns explain add up to at least 5%."""
    total = 0.0
    for column in columns[:200]:
        if draft.roles[column.name].choice in ("text", "multiple"):
            return True  # only a model could tell, so assume that it does: that is cautious
        total += explained_share(draft, column, chance / len(columns))
        if total >= 0.05:
            return True
    return len(columns) > 200


def lies_in_a_gap(values: Floats, threshold: float) -> bool:
    """Whether few values lie near a threshold, as happens between two clusters.

    A threshold that was used to define the classes usually cuts through dense values.
    """
    below, above = np.sort(values[values <= threshold])[::-1], np.sort(values[values > threshold])
    if not len(below) or not len(above) or not np.ptp(below) or not np.ptp(above):
        return False
    width = max(min(len(below), len(above)) // 6, 3)
    if min(len(below), len(above)) <= 3 * width:
        width = (min(len(below), len(above)) - 1) // 3
    step = np.diff(np.unique(values)).min()
    if width >= 3 and above[0] - below[0] - step > 0.15 * np.ptp(values):
        return True
    across = above[width] - below[width] - step
    beside = above[3 * width] - above[width] + below[width] - below[3 * width]
    return bool(across > 1.1 * (beside + 2 * step))


def is_power_law(a: Floats, b: Floats) -> bool:
    """Whether they lie on a straight line, as they are or with either on a log scale."""
    known = ~np.isnan(a + b)
    if known.sum() < 3 or not np.ptp(a[known]) or not np.ptp(b[known]):
        return False
    scales = [[each, np.log(each)] if each.min() > 0 else [each] for each in (a[known], b[known])]
    return any(abs(np.corrcoef(x, y)[0, 1]) > 0.9995 for x, y in product(*scales))
