"""Which rows are held out for testing, and which fold each of the others falls in.

What gets dealt out is not rows but *units*: a row together with its copies and the rest of its
group. Where every unit is one row, the result is the classic one: scikit-learn's
`train_test_split(test_size=0.3, random_state=0)`, then unshuffled folds of the training rows in
the order it returns them, both stratified for classes.

Rows with a time are not shuffled. The latest are the test rows, and each fold is predicted from
those before it, as in `TimeSeriesSplit`. Time wins over units: to keep a group whole, its later
rows would have to be learnt from before they happened.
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
PAST = -2  # that of the earliest rows, which have nothing before them and are only learnt from
TEST_SHARE = 0.3
FEWEST_FOR_A_TEST = 30
SAMPLE_ABOVE, SAMPLE = 100_000, 10_000


class Fold(NamedTuple):
    """The rows that a model learns from, and the rows that it is scored on."""

    train: Ints
    scored: Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Each row's fold, or `TEST`, with plain notes on anything that was done out of the usual."""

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
    """All the rows or, of too many, a sample that is the same every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def some_of_each(rows: Ints, strata: Ints, most: int) -> Ints:
    """The same, but with equal room for each stratum, so that a rare one is kept whole."""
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
    """Hold out test rows (those given, or 30%), and deal the rest into folds.

    No unit is divided, unless the rows have times.
    """
    if not isinstance(folds, int | np.integer):
        raise InputError(f"The number of folds must be a whole number, not {folds!r}.")
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    units = pd.factorize(units)[0] if times is None else np.arange(len(units))
    leaders = np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))
    strata = target.values[leaders] if target.is_classes else np.zeros(len(leaders), np.int64)
    random = np.random.RandomState(seed)
    notes: list[str] = []

    classic, when = False, None if times is None else moments(times)
    if times is not None and (undated := int(np.isnan(times).sum())):
        notes.append(f"{counted(undated, 'row')} with no time counted as the earliest.")
    if is_test is not None:
        training = random.permutation(np.unique(units[~is_test]))
        if moved := int((is_test & np.isin(units, training)).sum()):
            notes.append(
                f"{counted(moved, 'row')} marked for testing went to the training side, to join "
                "a copy or a group there."
            )
        if when is not None and when[~is_test].max(initial=-np.inf) > when[is_test].min(
            initial=np.inf
        ):
            notes.append(
                "Some rows marked for testing are earlier than some training rows, so the test "
                "score is not one from past to future."
            )
    elif len(units) < FEWEST_FOR_A_TEST or len(leaders) < 6:
        training = random.permutation(len(leaders))
        cause = f"{len(units)} rows"
        if len(units) >= FEWEST_FOR_A_TEST:
            cause = f"{len(leaders)} different rows or groups"
        notes.append(f"With only {cause}, none is held out: every row is cross-validated.")
    elif when is not None:
        training = np.flatnonzero(when <= _last_before_test(when))
    else:
        training, usual = _hold_out(strata, random)
        classic = usual and len(leaders) == len(units)

    in_training = np.zeros(len(leaders), np.bool_)
    in_training[training] = True
    rows = np.flatnonzero(in_training[units])
    count = _count_folds(target.take(rows), units[rows], folds, notes)
    fold_of = np.full(len(leaders), TEST)
    if when is None:
        fold_of[training] = deal(strata[training], count)
    else:
        fold_of[rows] = _periods(when[rows], count, target, notes)
    fold_of = fold_of[units]
    scored = np.ones(len(units), np.bool_)
    if sample and len(units) > SAMPLE_ABOVE:
        scored = _sample(fold_of, random, notes)
    return Split(fold_of, scored, classic and bool(scored.all()), tuple(notes), when is not None)


def deal(strata: Ints, folds: int) -> Ints:
    """Fold numbers as an unshuffled `StratifiedKFold` gives them, but for classes of any size."""
    strata, _ = pd.factorize(strata)
    order = np.argsort(strata, kind="stable")
    fold_of = np.empty(len(strata), np.int64)
    fold_of[order] = np.sort(strata[order] * folds + np.arange(len(strata)) % folds) % folds
    return fold_of


def moments(times: Floats) -> Floats:
    """Times that can be compared: a row with none comes before all."""
    return np.where(np.isnan(times), -np.inf, times)


def _last_before_test(times: Floats) -> float:
    """The time that leaves nearest to the usual share of rows after it."""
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
            "Scoring from past to future takes training rows from at least three periods, and "
            f"these {counted(len(times), 'row')} have {counted(len(counts), 'different time')}."
        )
    if found < folds:
        notes.append(f"{found} folds are used instead of {folds}: there are too few times.")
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
        raise InputError("Every row is marked for testing, so none is left to learn from.")
    if (target.values == target.values[0]).all():
        what = "value"
        if target.is_classes:
            what = f"class ({target.labels[target.values[0]]})"
        raise InputError(f"The training rows have only one {what}, so there is nothing to predict.")
    if distinct == 1:
        raise InputError(
            "The training rows all have the same features or belong to one group, so no row can "
            "be scored against a different one."
        )
    thing = "row" if distinct == len(units) else "different row or group"
    things = "rows" if distinct == len(units) else "different rows or groups"

    if not target.is_classes:
        if distinct < 4:
            raise InputError(
                f"There are only {distinct} {things}. Cross-validating a regression takes at "
                "least 4: two folds of two."
            )
        most, cause = distinct // 2, f"R² needs two {things} in a fold, and there are {distinct}"
    else:
        classes = len(target.labels)
        sizes = np.bincount(pd.unique(units * classes + target.values) % classes)
        most = int(sizes.max())
        cause = f"no class has more than {most} {things} to deal out"
        if most == 1:
            raise InputError(
                f"No class has more than one {thing}, so a held-out row never has a neighbour of "
                "its own class. Add rows, or choose another target."
            )
        if (sizes == 1).any():
            notes.append(
                f"Too rare to test, with one training {thing}: "
                f"{listed(target.labels[np.flatnonzero(sizes == 1)])}. Held out, it has no "
                "neighbour of its own class, and counts as a miss."
            )
        if len(few := np.flatnonzero((sizes > 1) & (sizes < min(asked, most)))):
            notes.append(f"Too rare to appear in every fold: {listed(target.labels[few])}.")
    if most < asked:
        notes.append(f"{most} folds are used instead of {asked}: {cause}.")
    return min(asked, most)


def _sample(fold_of: Ints, random: np.random.RandomState, notes: list[str]) -> Bools:
    """The rows of a large table to score: some from each fold, and some of the test rows."""
    scored, folds = np.zeros(len(fold_of), np.bool_), fold_of.max() + 1
    for number in range(TEST, folds):
        rows = random.permutation(np.flatnonzero(fold_of == number))
        scored[rows[: SAMPLE if number == TEST else SAMPLE // folds]] = True
    notes.append(
        f"Above {SAMPLE_ABOVE:,} rows, scores come from a sample: "
        f"{scored[fold_of >= 0].sum():,} validation rows, and up to {SAMPLE:,} test rows, each "
        "against all of its training rows."
    )
    return scored
