"""Whether rows depend on each other, so that shuffled folds overestimate the score.

Shuffling leaves related rows, such as the next measurement or the same patient, among the training
rows. That is data leakage. So a sample is scored twice: in shuffled folds, and in folds that keep
related rows together. Independent rows get the same score both ways.
"""

import numpy as np
import pandas as pd

from knn_core.model import Model
from knn_core.scoring.copies import copy_units
from knn_core.scoring.cross_validation import predict_folds
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.splits import Split, assign_folds
from knn_core.search import nearest
from knn_core.support.checks import Floats, Ints
from knn_core.support.target import Target

FOLDS = 5
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 30, 1500, 150_000
RUNS = 10  # of consecutive rows, in the sample of a long table
LEVEL = (
    0.00025  # the significance level, which is low because one table may be tested several times
)
CLEARLY_LOWER = 0.1  # in accuracy or R², when no column explains the difference


def sample_size(columns: int) -> int:
    """How many rows to score, so that a check takes about as long on any table."""
    return int(np.clip(MOST_CELLS // columns, MOST_ROWS // 5, MOST_ROWS))


def consecutive_sample(rows: Ints, most: int) -> Ints:
    """Sample at most `most` rows in consecutive runs, which keep related rows together."""
    if len(rows) <= most:
        return rows
    return np.concatenate([part[: most // RUNS] for part in np.array_split(rows, RUNS)])


def whole_groups(rows: Ints, groups: Ints, most: int) -> Ints:
    """Sample at most `most` rows, group by group. No group fills more than a small part."""
    if len(rows) <= most:
        return rows
    random = np.random.default_rng(0)
    sizes = np.bincount(groups[rows])
    order, each = random.permutation(len(sizes)), most // (2 * RUNS)
    chosen = order[np.cumsum(np.minimum(sizes, each)[order]) <= most]
    rows = random.permutation(rows[np.isin(groups[rows], chosen)])
    return np.sort(rows[pd.Series(rows).groupby(groups[rows]).cumcount() < each])


def classes_of(target: Target) -> Ints:
    """Each row's class. In a regression, every row has class 0."""
    return target.values if target.is_classes else np.zeros(len(target), np.int64)


def blocks(strata: Ints, folds: int = FOLDS) -> Ints:
    """Folds of consecutive rows within each stratum. Strata too small to cut up are shuffled."""
    small = np.bincount(strata)[strata] < folds
    fold_of = assign_folds(strata, folds)
    fold_of[small] = np.random.default_rng(0).permutation(small.sum()) % folds
    return fold_of


def sorted_strata(features: Features, target: Target) -> Ints:
    """Group the rows that agree in class, and in every column by which the table was sorted.

    If a table is sorted by size, each block holds sizes that the other blocks lack. It then scores
    lower although its rows are independent. Within these strata, sorting has no such effect.
    """
    strata = pd.factorize(classes_of(target))[0]
    columns = [*features.numbers.T, *features.codes.T, target.values]
    is_label = [name in features.orders or name in features.categorical for name in features.names]
    untried = dict(enumerate(zip(columns, [*is_label, False], strict=True)))
    while True:
        order = np.argsort(strata, kind="stable")
        within = np.diff(strata[order]) == 0
        keys = []
        for place, (column, label) in untried.items():
            steps = np.diff(column[order].astype(float))[within]
            # Words may be sorted in any order of their own.
            if is_monotonic(steps) or (
                label and (np.abs(steps) > 0).sum() <= _refine(strata, column).max() - strata.max()
            ):
                keys.append(place)
        if not keys:
            return strata
        for place in keys:
            strata = _refine(strata, untried.pop(place)[0])


def is_monotonic(steps: Floats) -> bool:
    """Whether nearly all steps rise, or nearly all fall. Rows may be added after sorting."""
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rises, falls) <= 0.05 * (rises + falls))


def _refine(strata: Ints, column: Floats) -> Ints:
    return pd.factorize(strata * len(strata) + pd.factorize(column, use_na_sentinel=False)[0])[0]


def groups_are_recognisable(features: Features, groups: Ints) -> bool:
    """Whether the features reveal a row's group: its nearest row is often in the same group."""
    points = Encoder(features, np.arange(len(groups)), "standard").points
    first, second = nearest(points, points, 2)[1].T
    other = np.where(first == np.arange(len(groups)), second, first)
    return bool((groups[other] == groups).mean() > 0.1 + 2 / len(np.unique(groups)))


def leakage(features: Features, target: Target, fold_of: Ints) -> float:
    """How much higher shuffled folds score than these folds, or 0 if that is not significant.

    The result is in R² or accuracy. It is in balanced accuracy if that difference is larger,
    because a rare class can be missed completely with little change in accuracy.
    """
    rows = np.unique(copy_units(features, target))
    features, target = features.take(rows), target.take(rows)
    fold_of = pd.factorize(fold_of[rows])[0]
    if len(rows) < FEWEST_ROWS or not fold_of.any() or not target.values.std():
        return 0.0
    # Shuffle the fold numbers within each class. Fold sizes and class proportions stay the same.
    classes, shuffled = classes_of(target), np.empty_like(fold_of)
    at_random = np.random.default_rng(0).random(len(rows))
    shuffled[np.lexsort((at_random, classes))] = fold_of[np.argsort(classes, kind="stable")]
    apart, mixed = _errors(features, target, fold_of), _errors(features, target, shuffled)
    extra = apart**2 - mixed**2
    if not target.is_classes:
        # If a fold has high values, its training rows have low ones, even when rows are
        # independent. Remove that part of the error.
        counts = np.bincount(fold_of)
        offsets = np.bincount(fold_of, mixed) / counts
        extra -= (offsets**2 * ((len(rows) / (len(rows) - counts)) ** 2 - 1))[fold_of]
    sizes = np.bincount(classes)[classes]
    balance = np.where(sizes >= 2 * FOLDS, 1 / sizes, 0)
    weightings = [extra, extra * balance / (balance.mean() or 1)]
    significant = [
        one.mean() for one in weightings if clearly_above(one, 0, test_to_train=0, level=LEVEL)
    ]
    return float(max(significant, default=0))


def _errors(features: Features, target: Target, fold_of: Ints) -> Floats:
    """1 for each misclassified row, or each row's error in standard deviations of the target."""
    split = Split(fold_of, np.ones(len(fold_of), np.bool_))
    ks = np.array([min(Model().k, split.largest_k)])
    predicted = np.empty_like(target.values)
    for fold, answers in predict_folds(features, target, split.folds(), Model(), ks):
        predicted[fold.scored] = answers.predicted[:, 0]
    if target.is_classes:
        return 1.0 * (predicted != target.values)
    return (predicted - target.values) / target.values.std()


def suspect_blocks(features: Features, target: Target, split: Split, units: Ints) -> Split | None:
    """The training rows in blocks of consecutive rows, if those score clearly lower."""
    train = split.train
    rows = consecutive_sample(train, sample_size(len(features.names)))
    some, answers = features.take(rows), target.take(rows)
    if leakage(some, answers, blocks(sorted_strata(some, answers))) < CLEARLY_LOWER:
        return None
    in_blocks = blocks(sorted_strata(features.take(train), target.take(train)), split.n_folds)
    _, first_rows, unit_of = np.unique(units[train], return_index=True, return_inverse=True)
    fold_of = split.fold_of.copy()
    fold_of[train] = np.unique(in_blocks[first_rows], return_inverse=True)[1][unit_of]
    return Split(fold_of, split.scored)
