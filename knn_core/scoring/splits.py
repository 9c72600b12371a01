"""Which rows are held out for testing, and which fold each of the others falls in.

Rows are divided in *units*. A unit is a row together with its copies and the rest of its
group. Where every unit is one row, the result is the classic one: scikit-learn's
`train_test_split(test_size=0.3, random_state=0)`, then unshuffled folds of the training rows in
the order it returns them, both stratified for classes.

Rows with a time are not shuffled. The latest are the test rows, and each fold is predicted from
those before it, as in `TimeSeriesSplit`. Time has priority over units: keeping a group whole would
mean training on rows from the future.
"""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

from knn_core.support.checks import Bools, Floats, InputError, Ints
from knn_core.support.target import Target
from knn_core.support.wording import counted, listed

TEST = -1  # the fold number of a test row
PAST = -2  # the fold number of the earliest rows, which are used only for training
TEST_SHARE = 0.3
FEWEST_FOR_A_TEST = 30
SAMPLE_ABOVE, SAMPLE = 100_000, 10_000


class Fold(NamedTuple):
    """The rows that a model learns from, and the rows that it is scored on."""

    train: Ints
    scored: Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Each row's fold, or `TEST`, with plain notes on anything unusual about the split."""

    fold_of: Ints
    scored: Bools  # all rows, or a sample of a large table
    classic: bool = False
    notes: tuple[str, ...] = ()
    forward: bool = False  # whether a fold learns only from `PAST` and the folds before it

    @property
    def train(self) -> Ints:
        return np.flatnonzero(self.fold_of != TEST)

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.fold_of == TEST)

    @property
    def n_folds(self) -> int:
        return int(self.fold_of.max()) + 1

    @property
    def largest_k(self) -> int:
        """The number of rows in the smallest training part."""
        if self.forward:
            return int((self.fold_of == PAST).sum())
        sizes = np.bincount(self.fold_of[self.fold_of != TEST])
        return int(sizes.sum() - sizes.max())

    def fold(self, number: int) -> Fold:
        """One fold against the other training rows or, for `TEST`, the test rows against all."""
        inside = self.fold_of == number
        others = self.fold_of < number if self.forward and number != TEST else ~inside
        return Fold(
            np.flatnonzero(others & (self.fold_of != TEST)), np.flatnonzero(inside & self.scored)
        )

    def folds(self) -> list[Fold]:
        return [self.fold(number) for number in range(self.n_folds)]


def some_rows(rows: Ints, most: int) -> Ints:
    """Return all the rows or, if there are more than `most`, a seeded sample."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def stratified_sample(rows: Ints, strata: Ints, most: int) -> Ints:
    """Like `some_rows`, but sample equally from each stratum, so that a rare one is kept."""
    if len(rows) <= most:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    turns = pd.Series(rows).groupby(strata[rows]).cumcount().to_numpy()
    return np.sort(rows[np.argsort(turns, kind="stable")[:most]])


def join_groups(copies: Ints, groups: Ints) -> Ints:
    """A number for each row, shared by all rows that a chain of copies and groups connects."""
    count = len(copies)
    groups = pd.factorize(groups, use_na_sentinel=False)[0] + count
    links = coo_array((np.ones(count, np.bool_), (copies, groups)), shape=(2 * count, 2 * count))
    return connected_components(links, directed=False)[1][copies].astype(np.int64)


def split_rows(
    target: Target,
    units: Ints,
    folds: int = 5,
    seed: int = 0,
    is_test: Bools | None = None,
    sample: bool = True,
    times: Floats | None = None,
) -> Split:
    """Hold out test rows (those given, or 30%), and divide the rest into folds.

    No unit is divided, unless the rows have times.
    """
    if not isinstance(folds, int | np.integer):
        raise InputError(f"The number of folds must be a whole number, not {folds!r}.")
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    units = pd.factorize(units)[0] if times is None else np.arange(len(units))
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))
    strata = target.values[first_rows] if target.is_classes else np.zeros(len(first_rows), np.int64)
    random = np.random.RandomState(seed)
    notes: list[str] = []

    classic, when = False, None if times is None else moments(times)
    if times is not None and (undated := int(np.isnan(times).sum())):
        notes.append(
            f"The time is missing in {counted(undated, 'row')}. Such rows count as the earliest."
        )
    if is_test is not None:
        training = random.permutation(np.unique(units[~is_test]))
        if moved := int((is_test & np.isin(units, training)).sum()):
            notes.append(
                f"{counted(moved, 'row')} marked for testing moved to the training rows. Copies "
                "and groups must stay together."
            )
        if when is not None and when[~is_test].max(initial=-np.inf) > when[is_test].min(
            initial=np.inf
        ):
            notes.append(
                "Some rows marked for testing are earlier than some training rows. So the test "
                "score does not measure how well the past predicts the future."
            )
    elif len(units) < FEWEST_FOR_A_TEST or len(first_rows) < 6:
        training = random.permutation(len(first_rows))
        cause = f"{len(units)} rows"
        if len(units) >= FEWEST_FOR_A_TEST:
            cause = f"{len(first_rows)} different rows or groups"
        notes.append(
            f"There are only {cause}, so there are no test rows. Every row is cross-validated."
        )
    elif when is not None:
        training = np.flatnonzero(when <= _last_before_test(when))
    else:
        training, usual = _hold_out(strata, random)
        classic = usual and len(first_rows) == len(units)

    in_training = np.zeros(len(first_rows), np.bool_)
    in_training[training] = True
    rows = np.flatnonzero(in_training[units])
    count = _count_folds(target.take(rows), units[rows], folds, notes)
    fold_of = np.full(len(first_rows), TEST)
    if when is None:
        fold_of[training] = assign_folds(strata[training], count)
    else:
        fold_of[rows] = _periods(when[rows], count, target, notes)
    fold_of = fold_of[units]
    scored = np.ones(len(units), np.bool_)
    if sample and len(units) > SAMPLE_ABOVE:
        scored = _sample(fold_of, random, notes)
    return Split(fold_of, scored, classic and bool(scored.all()), tuple(notes), when is not None)


def assign_folds(strata: Ints, folds: int) -> Ints:
    """Fold numbers as an unshuffled `StratifiedKFold` gives them, but for classes of any size."""
    strata, _ = pd.factorize(strata)
    order = np.argsort(strata, kind="stable")
    fold_of = np.empty(len(strata), np.int64)
    fold_of[order] = np.sort(strata[order] * folds + np.arange(len(strata)) % folds) % folds
    return fold_of


def moments(times: Floats) -> Floats:
    """Make times comparable: a missing time comes before all others."""
    return np.where(np.isnan(times), -np.inf, times)


def _last_before_test(times: Floats) -> float:
    """The last training time that leaves closest to `TEST_SHARE` of the rows after it."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) <= 3:  # all are needed for two folds and their past
        return float(moments[-1])
    later = 1 - np.cumsum(counts) / len(times)
    return float(moments[2 + np.abs(later[2:-1] - TEST_SHARE).argmin()])


def _periods(times: Floats, folds: int, target: Target, notes: list[str]) -> Ints:
    """`PAST`, then the folds in order of time, of about equal size. No moment is divided."""
    _, moment_of, counts = np.unique(times, return_inverse=True, return_counts=True)
    fewest = 1 if target.is_classes else 2  # R² needs two rows
    periods = min(folds + 1, len(times) // fewest)
    middles = np.cumsum(counts) - counts / 2
    period_of = np.unique((middles * periods // len(times)).astype(int), return_inverse=True)[1]
    if len(counts) <= periods and counts.min() >= fewest:
        period_of = np.arange(len(counts))
    if (found := int(period_of.max())) < 2:
        raise InputError(
            "To predict later rows from earlier rows, the training rows need at least three "
            f"periods. These {counted(len(times), 'row')} have "
            f"{counted(len(counts), 'different time')}."
        )
    if found < folds:
        notes.append(
            f"{found} folds are used instead of {folds}, because there are too few different times."
        )
    return np.where(period_of, period_of - 1, PAST)[moment_of]


def _hold_out(strata: Ints, random: np.random.RandomState) -> tuple[Ints, bool]:
    """The training units, shuffled, and whether `train_test_split` would choose the same."""
    sizes = np.bincount(strata)
    alone, others = np.flatnonzero(sizes[strata] == 1), np.flatnonzero(sizes[strata] > 1)
    if len(others) < 2:
        alone, others = alone[:0], np.arange(len(strata))
    classes = int(np.count_nonzero(np.bincount(strata[others])))
    stratify = 1 < classes <= ceil(TEST_SHARE * len(others))
    splitter = StratifiedShuffleSplit if stratify else ShuffleSplit
    chosen, _ = next(
        splitter(1, test_size=TEST_SHARE, random_state=random).split(others, strata[others])
    )
    return np.concatenate([others[chosen], alone]), not len(alone) and (stratify or len(sizes) == 1)


def _count_folds(target: Target, units: Ints, asked: int, notes: list[str]) -> int:
    """As many folds as were asked for, or as the training rows can fill."""
    distinct = int(np.count_nonzero(np.bincount(units)))
    if not distinct:
        raise InputError("Every row is marked for testing, so there are no training rows.")
    if (target.values == target.values[0]).all():
        what = "value"
        if target.is_classes:
            what = f"class ({target.labels[target.values[0]]})"
        raise InputError(f"The training rows have only one {what}, so there is nothing to predict.")
    if distinct == 1:
        raise InputError(
            "The training rows all have the same features or belong to one group. So no row can "
            "be predicted from a different row."
        )
    thing = "row" if distinct == len(units) else "different row or group"
    things = "rows" if distinct == len(units) else "different rows or groups"

    if not target.is_classes:
        if distinct < 4:
            raise InputError(
                f"There are only {distinct} {things}. Cross-validation of a regression needs at "
                "least 4, to make two folds of two."
            )
        most, cause = distinct // 2, f"R² needs two {things} in a fold, and there are {distinct}"
    else:
        classes = len(target.labels)
        sizes = np.bincount(pd.unique(units * classes + target.values) % classes)
        most = int(sizes.max())
        cause = f"no class has more than {most} {things}"
        if most == 1:
            raise InputError(
                f"No class has more than one {thing}. So in cross-validation, a row never has a "
                "neighbour of its own class. Add rows, or choose another target."
            )
        if (sizes == 1).any():
            notes.append(
                f"Some classes have only one training {thing}: "
                f"{listed(target.labels[np.flatnonzero(sizes == 1)])}. Such a row has no "
                "neighbour of its own class, so cross-validation always predicts it incorrectly."
            )
        if len(few := np.flatnonzero((sizes > 1) & (sizes < min(asked, most)))):
            notes.append(
                f"Some classes are too rare to appear in every fold: {listed(target.labels[few])}."
            )
    if most < asked:
        notes.append(f"{most} folds are used instead of {asked}, because {cause}.")
    return min(asked, most)


def _sample(fold_of: Ints, random: np.random.RandomState, notes: list[str]) -> Bools:
    """The rows of a large table to score: some from each fold, and some of the test rows."""
    scored, folds = np.zeros(len(fold_of), np.bool_), fold_of.max() + 1
    for number in range(TEST, folds):
        rows = random.permutation(np.flatnonzero(fold_of == number))
        scored[rows[: SAMPLE if number == TEST else SAMPLE // folds]] = True
    notes.append(
        f"The table has more than {SAMPLE_ABOVE:,} rows, so scores come from a sample: "
        f"{scored[fold_of >= 0].sum():,} rows in cross-validation, and up to {SAMPLE:,} test "
        "rows. Each of them is predicted from all of its training rows."
    )
    return scored
