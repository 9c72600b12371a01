"""The rule for a class that follows exactly from a few columns, which a small decision tree finds.

That covers a threshold, "any of these flags" and a column that is blank for one class. A tree
cannot compare two columns, so that is tested separately. Such columns may be data leakage, or the
rule may be intended. So they stay features, and the score without them is given too.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from knn_core.datasets.association import explained_share, lies_in_a_gap, values_of
from knn_core.datasets.columns import Column
from knn_core.datasets.findings import Draft, Finding
from knn_core.datasets.kinds import left_out
from knn_core.datasets.leaks import FEWEST_ROWS
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import checkpoint
from knn_core.support.wording import listed, quoted

ROWS, FIRST_ROWS = 4000, 300  # to confirm a tree, and to look for one
MOST_CLASSES, MOST_COMPARED = 20, 100
# Leaves beyond one for each class. "Any of these flags" needs more than other simple rules do.
SPARE_LEAVES, SPARE_LEAVES_FOR_FLAGS = 2, 6
MOST_TREES = 3  # one leak may hide another
# The errors that are allowed, as a share of the baseline's errors. Flags are sometimes mistyped.
# Thresholds are allowed fewer errors, since two thresholds come within 4% on iris.
TOLERANCE, TOLERANCE_FOR_THRESHOLDS = 0.05, 0.005
FEW_BLANKS = 0.2  # of each class's rows


def exact_rules(draft: Draft) -> Iterator[Finding]:
    target = draft.target_column.sample
    columns = draft.having("numeric", "binary", "category", "ordered")
    if draft.is_regression or not 2 <= target.distinct <= MOST_CLASSES:
        return
    if target.filled < max(FEWEST_ROWS, 3 * target.distinct) or len(draft.features) < 2:
        return
    # Alternate between the classes, so that a rare one is among the first rows.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(target.codes >= 0))
    turns = pd.Series(rows).groupby(target.codes[rows]).cumcount().to_numpy()
    rows = rows[np.argsort(turns, kind="stable")[:ROWS]]
    y = target.codes[rows]
    found: list[Column] = []
    for _ in range(MOST_TREES):
        rest = [column for column in columns if column not in found]
        more = _exact(draft, rest, rows, y, thresholds=False)
        more = more or _exact(draft, rest, rows, y, thresholds=True) or _compared(rest, rows, y)
        if not more or (found and len(more) > 1) or len(found) + len(more) == len(draft.features):
            break
        found += more
    names = listed((quoted(column.name) for column in columns if column in found), 8)
    evidence = f"a simple rule on {names} gives {quoted(target.name)} almost exactly"
    for column in columns:
        if column in found:
            yield left_out(draft, column, evidence, applied=False, doubtful=True)


def _exact(
    draft: Draft, columns: list[Column], rows: Ints, y: Ints, thresholds: bool
) -> list[Column]:
    """The columns of the smallest tree that gives the classes, if it is too good to be luck."""
    tolerance = TOLERANCE_FOR_THRESHOLDS if thresholds else TOLERANCE
    classes = int(y.max()) + 1
    leaves = classes + (SPARE_LEAVES if thresholds or classes > 2 else SPARE_LEAVES_FOR_FLAGS)
    first = slice(FIRST_ROWS)
    inputs = {c: _inputs(c, rows[first], y[first], thresholds) for c in columns}
    varied = [column for column, values in inputs.items() if np.ptp(values)]
    if not varied:
        return []
    X = np.column_stack([inputs[column] for column in varied])
    tree = _smallest_tree(X, y[first], leaves, 2 * tolerance)
    if tree is None:
        return []
    used = [varied[place] for place in np.unique(tree.tree_.feature[tree.tree_.feature >= 0])]
    X = np.column_stack([_inputs(column, rows, y, thresholds) for column in used])
    if (tree := _smallest_tree(X, y, leaves, tolerance)) is None:
        return []
    nodes = np.flatnonzero(tree.tree_.feature >= 0)
    places = np.unique(tree.tree_.feature[nodes])
    if len(places) > 2 and classes > 2 and len(nodes) >= classes:
        return []  # that describes the classes, as a field guide does, and is not a leak
    bits = len(nodes) * np.log2(len(columns) * (len(y) if thresholds else 2))
    bits += sum(used[at].sample.distinct for at in places if not used[at].is_measure)
    if _may_be_luck(bits, y):
        return []
    if not thresholds:
        return [used[place] for place in places]
    reached = tree.decision_path(X).tocsc()
    for node in nodes:
        place, threshold = tree.tree_.feature[node], tree.tree_.threshold[node]
        values = X[reached[:, [node]].indices, place]
        clusters = used[place].is_measure and lies_in_a_gap(values[values >= 0], threshold)
        if clusters and not (len(places) == 1 and _stands_out(draft, used[place], columns)):
            return []
    return [used[place] for place in places]


def _may_be_luck(bits: float, y: Ints) -> bool:
    """Whether the rule takes nearly as many bits to write down as the classes that it gives."""
    return bool(bits + 10 > np.log2(len(y) / np.bincount(y)[y]).sum())


def _stands_out(draft: Draft, column: Column, columns: list[Column]) -> bool:
    """Whether it alone separates the classes, and is not just one axis of round clusters."""
    others = [other for other in columns if other is not column][:MOST_COMPARED]
    if len(others) < 2 or any(explained_share(draft, other) > 0.3 for other in others):
        return False
    table = pd.DataFrame(np.column_stack([values_of(c, c.is_measure) for c in (column, *others)]))
    spreads = table.groupby(values_of(draft.target_column, False)).std()
    return bool((spreads.max(axis=1) > 2 * spreads.min(axis=1)).any())


def _compared(columns: list[Column], rows: Ints, y: Ints) -> list[Column]:
    """Two columns, if the class says which is the larger."""
    measures = [column for column in columns if column.is_measure][:MOST_COMPARED]
    if len(measures) < 2 or y.max() > 2 or _may_be_luck(2 * np.log2(len(measures)), y):
        return []
    X = np.column_stack([column.sample.numbers[rows[:40]] for column in measures])
    signs = np.nan_to_num(np.sign(X[:, :, None] - X[:, None, :]))
    # For each pair, how much more often its first column is the larger in one class than another.
    fit = np.ptp([signs[y[:40] == label].mean(axis=0) for label in np.unique(y)], axis=0)
    a, b = (measures[place] for place in np.unravel_index(fit.argmax(), fit.shape))
    lead = a.sample.numbers[rows] - b.sample.numbers[rows]
    sides = [lead > 0, lead < 0, ~(np.abs(lead) > 0)]
    counts = np.array([np.bincount(y[side], minlength=3) for side in sides])
    errors = (counts.sum(axis=1) - counts.max(axis=1)) / len(y)
    exact = (
        errors[:2].sum() <= TOLERANCE_FOR_THRESHOLDS and errors[2] <= 0.05
    )  # rounding makes ties
    if not exact or counts[:2].max(axis=1).min() < 5 or counts[0].argmax() == counts[1].argmax():
        return []
    return [] if lies_in_a_gap(lead[~np.isnan(lead)], 0) else [a, b]


def _inputs(column: Column, rows: Ints, y: Ints, thresholds: bool) -> Floats:
    """A column as the tree sees it. Without thresholds, an amount is only blank, zero or not."""
    values = values_of(column, column.is_measure)[rows]
    blank = np.isnan(values)
    if not column.is_measure:  # in the order of their mean class, one split can part any two sets
        codes = np.where(blank, 0, values + 1).astype(np.int64)
        return np.bincount(codes, y)[codes] / np.bincount(codes)[codes]
    if not thresholds:
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        two = ((values == low) | (values == high) | blank).all()
        return np.where(blank, -1.0, values != (low if two else 0))
    # The tree works in single precision, so the numbers are brought between 0 and 1.
    low, span = column.low, column.high - column.low
    return np.where(blank, -1.0, (values - low) / (span or 1))


def _smallest_tree(
    X: Floats, y: Ints, most: int, tolerance: float
) -> DecisionTreeClassifier | None:
    """The smallest accurate tree, if any. A few rows with a blank in its columns are ignored."""

    def fitted(leaves: int) -> DecisionTreeClassifier | None:
        checkpoint()
        tree = DecisionTreeClassifier(max_leaf_nodes=leaves, criterion="entropy", random_state=0)
        wrong, splits = tree.fit(X, y).predict(X) != y, tree.tree_.feature
        blank = (X[:, splits[splits >= 0]] < 0).any(axis=1)
        counted = ~blank if all(np.bincount(y, blank) <= FEW_BLANKS * np.bincount(y)) else y >= 0
        baseline_errors = counted.sum() - np.bincount(y[counted]).max()
        return tree if wrong[counted].sum() <= tolerance * baseline_errors else None

    if not fitted(most):
        return None
    return next(filter(None, map(fitted, range(2, most + 1))))
