"""Columns that give the answer away."""

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.support.checks import Floats, Ints

FEWEST_ROWS = 20  # below this, a perfect match may well be luck


def same_classes(a: Column, b: Column) -> bool:
    """Whether two columns divide the rows into the same few groups."""
    left, right = _both_known(a.codes, b.codes)
    groups = len(pd.unique(left))
    if not 1 < groups <= len(left) / 2 or len(left) < 8:
        return False
    return groups == len(pd.unique(right)) == _pairs(left, right)


def recoding(column: Column, target: Column, task: str) -> str | None:
    """How a column merely restates the target, if it does."""
    few = column.distinct <= column.filled / 3
    if column.distinct <= column.filled / 2 and same_classes(column, target):
        return "the target under other names"
    if task == "classification":
        if few and not column.is_measure and column.filled >= FEWEST_ROWS:
            labels, classes = _both_known(column.codes, target.codes)
            if len(pd.unique(classes)) > 1 and _pairs(labels, classes) == len(pd.unique(labels)):
                return "a finer version of the target: each value belongs to one class"
        named = _named_after(column, target) and follows_class(column, target)
        return "worked out from the target, and named after it" if named else None
    own = column.numbers if column.is_measure else np.where(column.codes < 0, np.nan, column.codes)
    known = ~np.isnan(own + target.numbers)
    own, values = own[known], target.numbers[known]
    if len(own) < 10 or not np.ptp(own) or not np.ptp(values):
        return None
    if column.is_measure and not few and _in_step(own, values):
        return "the target on another scale"
    if few and len(own) >= FEWEST_ROWS:
        bands = pd.Series(values).groupby(own).agg(["min", "max", "size"]).sort_values("min")
        apart = (bands["min"].to_numpy()[1:] > bands["max"].to_numpy()[:-1]).all()
        # Two groups may simply differ a lot. A cut leaves no wide gap between them.
        gap = bands["min"].iloc[1] - bands["max"].iloc[0]
        cut = len(bands) > 2 or gap <= max(np.ptp(values) / 10, 1 if target.is_whole else 0)
        if apart and cut and bands["size"].min() > 1:
            return "the target cut into bands"
    return None


def follows_class(column: Column, target: Column) -> bool:
    """Whether each class has just one value of a column that is not constant."""
    own, classes = _both_known(column.codes, target.codes)
    if column.distinct > target.distinct or len(own) < max(FEWEST_ROWS, 5 * target.distinct):
        return False
    return len(pd.unique(own)) > 1 and _pairs(own, classes) == len(pd.unique(classes))


def _named_after(column: Column, target: Column) -> bool:
    """Like `species_group`, or `is_setosa`."""
    if column.distinct > target.distinct or target.distinct > 100:
        return False
    labels = [label.casefold() for label in target.labels.categories if len(label) > 2]
    name = " ".join(column.words)
    return {*target.words} <= {*column.words} or any(label in name for label in labels)


def predicts_alone(column: Column, numeric: bool, target: Column, task: str) -> bool:
    """Whether rows next to each other in this column all but always agree on the target."""
    own = column.numbers if numeric else np.where(column.codes < 0, np.nan, column.codes)
    classes = task == "classification"
    answers = np.where(target.codes < 0, np.nan, target.codes) if classes else target.numbers
    rows = np.flatnonzero(~np.isnan(own + answers))
    if len(rows) < max(FEWEST_ROWS, len(own) / 2):
        return False
    # Shuffled first: rows with equal values would otherwise stay in the file's order, and a file
    # sorted by class would make any column look perfect.
    rows = np.random.default_rng(0).permutation(rows)[:4000]
    ordered = answers[rows[np.argsort(own[rows], kind="stable")]]
    if not classes:
        return bool(np.mean(np.diff(ordered) ** 2) < 0.02 * 2 * ordered.var())
    shares = np.unique(ordered, return_counts=True)[1] / len(ordered)
    changes = np.count_nonzero(np.diff(ordered)) - (len(shares) - 1)
    by_chance = len(ordered) * (1 - shares @ shares) - (len(shares) - 1)
    return bool(by_chance >= 5 and changes <= 0.06 * by_chance)


def _both_known(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    known = (left >= 0) & (right >= 0)
    return left[known], right[known]


def _pairs(left: Ints, right: Ints) -> int:
    return len(pd.unique(left * (right.max(initial=0) + 1) + right))


def _in_step(a: Floats, b: Floats) -> bool:
    """Whether one only rises, or only falls, with the other, as a rounded or logged copy does."""
    for rows in (slice(200), slice(None)):  # the first few are enough to clear most columns
        steps = [np.diff(b[rows][np.lexsort((sign * b[rows], a[rows]))]) * sign for sign in (1, -1)]
        if not any((step >= 0).all() for step in steps):
            return False
    return True
