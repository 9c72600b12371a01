"""The rule for a date or a repeating id that explains why shuffled folds score too high."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from knn_core.datasets.association import target_values_of
from knn_core.datasets.choices import Choices
from knn_core.datasets.columns import Column, random_rows
from knn_core.datasets.features import features_of, groups_of, target_of
from knn_core.datasets.findings import Draft, Finding, as_role
from knn_core.datasets.identifiers import (
    MEASURE_WORDS,
    POSTCODE_WORDS,
    SUBJECT_WORDS,
    TIME_WORDS,
    named_id,
)
from knn_core.datasets.leaks import same_classes
from knn_core.datasets.times import finer_than, moments_of
from knn_core.scoring import dependence
from knn_core.scoring.features import Features
from knn_core.scoring.splits import assign_folds, split_rows
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.target import Target
from knn_core.table import cells

MOST_TRIED = 2  # dates, and as many ids
# The drop in accuracy or R² that counts. A small drop is enough if an unused column explains it. A
# feature needs a larger one, because it stops being a feature when it becomes the time or the
# group.
SMALLEST_DROP, SMALLEST_DROP_FOR_A_FEATURE = 0.06, 0.2
WEAK_VARIETY = 1 / 3  # without a name that says "subject", a group takes three rows on average
EVIDENCE = {
    "time": "rows that are close in time are similar, so a random split overestimates the score",
    "group": "rows with the same value are similar, so a random split overestimates the score",
}


def time_or_group(draft: Draft) -> Iterator[Finding]:
    if len(draft.table) < dependence.FEWEST_ROWS:
        return
    # A time or a group is used as it is written, with no codes for missing.
    columns = [draft.columns[n] for n in draft.named("numeric", "category", "ordered", "ignored")]
    ignored, first = set(draft.named("ignored")), next(iter(draft.columns.values()))
    finer = {column: finer_than(column, draft.other_columns) for column in columns}
    lesser = {part for column, parts in finer.items() for part in parts if column.distinct > 1}
    dates = [c for c in columns if c not in lesser and _may_be_time(c, finer[c], c.name in ignored)]
    ids = [c for c in columns if _may_be_id(c, c is first or c.name in ignored, draft)]
    ids.sort(key=lambda column: not named_id(column))
    dates.sort(key=lambda column: not column.is_dates)
    drops: dict[tuple[Column, str], float] = {}
    if dates or ids:
        # Skip a plan or a split that cannot work. `Dataset` reports what is wrong with it.
        with suppress(InputError):
            y, rows = target_of(draft, [])
            X, target = features_of(draft, rows, []), Target.of(y, draft.task.choice)
            for column in ids[:MOST_TRIED]:
                with suppress(InputError):
                    drops[column, "group"] = _leakage_by_group(draft, X, target, column, rows)
            for column in dates[:MOST_TRIED]:
                with suppress(InputError):
                    drops[column, "time"] = _leakage_in_time(draft, X, target, column, rows)
    clear = [
        (column, role)
        for (column, role), drop in drops.items()
        if drop >= (SMALLEST_DROP if column.name in ignored else SMALLEST_DROP_FOR_A_FEATURE)
    ]
    if clear:
        # If subjects were measured one after another, both explain the drop. Prefer the id.
        column, role = max(clear, key=lambda one: drops[one] * (1.5 if one[1] == "group" else 1))
        name = column.name
        undo = as_role(name, draft.roles[name].choice).over(Choices(shuffled=True))
        yield Finding(name, EVIDENCE[role], as_role(name, role), undo, doubtful=True)


def _may_be_time(column: Column, finer: list[Column], ignored: bool) -> bool:
    if column.is_continuous and not TIME_WORDS & {*column.words}:
        return False
    if column.sample.distinct < (2 if finer else 10) or column.filled < 0.9 * len(column.cells):
        return False
    if column.is_dates:
        return not {"birth", "birthday", "birthdate", "born", "dob"} & {*column.words}
    if not column.is_measure:
        return False
    if not (column.is_durations or TIME_WORDS & {*column.words}):
        # Seconds or milliseconds since 1970 look like an id, and so were left out.
        return ignored and any(one <= column.low <= column.high <= 2 * one for one in (1e9, 1e12))
    # A lap time is a measurement. A time of recording only rises, or has even steps.
    if finer or "timestamp" in column.words or dependence.is_monotonic(np.diff(column.numbers)):
        return True
    if "date" in column.words:
        return column.is_whole
    return column.variety == 1 and not np.ptp(np.diff(np.sort(column.numbers)))


def _may_be_id(column: Column, placed_like_one: bool, draft: Draft) -> bool:
    if (column.is_measure and not column.is_whole) or column.filled < 0.9 * len(column.cells):
        return False
    some = column.sample
    if some.distinct < 5 or column.is_dates or (column.is_numbers and column.low < 0):
        return False
    if POSTCODE_WORDS & {*column.words}:
        likely = some.variety <= WEAK_VARIETY
    elif named_id(column) or SUBJECT_WORDS & {*column.words[-1:]}:
        likely = True
    elif column.is_numbers:
        amount = (MEASURE_WORDS | TIME_WORDS) & {*column.words}
        likely = not amount and some.distinct >= 15 and some.variety <= 0.7
        likely = likely and (some.numbers[:1000] % 5 == 0).mean() < 0.8  # ids are not rounded
        likely = likely and (_numbers_subjects(column) or _behaves_like_an_id(column, draft))
    else:
        # Not a blood pressure of 120/80, or 8GB.
        numbered = bool(cells.matches(some.levels, r"^(\pL.*\d|\W?\d+$)").all())
        serial = placed_like_one and cells.matches(some.levels, r"^\D+\d+$").all()
        likely = some.distinct >= (8 if serial else 15) and (numbered or placed_like_one)
    if not likely or column.distinct > 0.7 * column.filled:
        return False
    return draft.is_regression or not same_classes(some, draft.target_column.sample)


def _numbers_subjects(column: Column) -> bool:
    """Whether it numbers subjects.

    Two of three signs are enough: it counts 1, 2, 3…; each number has as many rows; and those rows
    are consecutive.
    """
    sizes = np.bincount(column.codes[column.codes >= 0])
    together = np.count_nonzero(np.diff(column.codes)) < 1.1 * len(sizes)
    counts = column.low % 100 <= 1 and column.high - column.low < 1.1 * len(sizes)
    even = np.mean(sizes == np.median(sizes)) >= 0.8
    # Hours and the axes of a grid count evenly too, but from 0.
    likely = (counts or even) if together else (counts and even and column.low > 0)
    return bool(likely and sizes.max() <= column.filled / 5)


def _behaves_like_an_id(column: Column, draft: Draft) -> bool:
    """Whether rows with equal numbers agree on the target far better than those with adjacent ones.

    Adjacent amounts mean nearly the same thing, but adjacent ids belong to unrelated subjects.
    """
    keys, answers = column.sample.numbers, target_values_of(draft)
    if column.variety > WEAK_VARIETY:
        return False

    def changes(rows: Ints) -> Floats:
        steps = np.nan_to_num(np.abs(np.diff(answers[rows])))
        return steps if draft.is_regression else np.sign(steps)

    shuffled = np.random.default_rng(0).permutation(random_rows(len(keys), 1000))
    rising = shuffled[np.argsort(keys[shuffled], kind="stable")]
    same = np.diff(keys[rising]) == 0
    if min(same.sum(), (~same).sum()) < 10:
        return False
    within, between = changes(rising)[same].mean(), changes(rising)[~same].mean()
    return bool(between > max(5 * within, 0.6 * changes(shuffled).mean()))


def _features(draft: Draft, X: pd.DataFrame) -> Features:
    text, multiple = ([n for n in draft.named(role) if n in X] for role in ("text", "multiple"))
    return Features.of(X, text, multiple)


def _leakage_by_group(
    draft: Draft, X: pd.DataFrame, target: Target, column: Column, rows: Ints
) -> float:
    groups = groups_of(column)[rows]
    most = dependence.sample_size(X.shape[1])
    some = dependence.whole_groups(np.arange(len(rows)), groups, most)
    target, groups = target.take(some), groups[some]
    X = X.take(some)
    others = _features(draft, X.drop(columns=[column.name], errors="ignore"))
    split_rows(target, groups)
    if column.name in X and _gives_the_class(draft, column, target, groups):
        return 1.0
    if not dependence.groups_are_recognisable(others, groups):
        return 0.0
    _, first_rows, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.random.default_rng(0).permutation(len(first_rows))
    fold_of = np.empty(len(first_rows), np.int64)
    fold_of[order] = assign_folds(
        dependence.classes_of(target)[first_rows[order]], dependence.FOLDS
    )
    fold_of = fold_of[group_of]
    drop = dependence.leakage(others, target, fold_of)
    if drop and column.is_numbers and column.name in X and not named_id(column):
        # If it is really an amount, nearby values predict a held-out value, so the drop is small.
        return min(drop, dependence.leakage(_features(draft, X), target, fold_of))
    return drop


def _gives_the_class(draft: Draft, column: Column, target: Target, groups: Ints) -> bool:
    """Whether the column identifies subjects, each of which has only one class."""
    if not target.is_classes or pd.Series(target.values).groupby(groups).nunique().max() > 1:
        return False
    return not column.is_numbers or _numbers_subjects(column) or _behaves_like_an_id(column, draft)


def _leakage_in_time(
    draft: Draft, X: pd.DataFrame, target: Target, column: Column, rows: Ints
) -> float:
    finer = finer_than(column, draft.other_columns)
    times = moments_of(column, finer)[rows]
    X = X.drop(columns=[part.name for part in finer], errors="ignore")
    # Shuffle rows with equal times, so that the file's order is not mistaken for time order.
    order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    if len(order) < 0.9 * len(rows):
        return 0.0
    order = order[np.argsort(times[order])]
    some = dependence.consecutive_sample(order, dependence.sample_size(max(X.shape[1], 1)))
    X, target, times = X.take(some), target.take(some), times[some]
    split_rows(target, np.arange(len(some)), times=times)
    # An age only restates a date of birth, and blocks of ages score lower on any table.
    numbers = X.select_dtypes("number").items()
    in_step = [name for name, values in numbers if dependence.is_monotonic(np.diff(values))]
    others = X.drop(columns=[column.name, *in_step], errors="ignore")
    fold_of = dependence.blocks(dependence.classes_of(target))
    drop = dependence.leakage(_features(draft, others), target, fold_of)
    if target.is_classes and column.name in X and column.variety > 0.9:
        # As a feature, the time itself makes a row's neighbours those that are close in time.
        return max(drop, dependence.leakage(_features(draft, X), target, fold_of))
    if target.is_classes or {*in_step} - {column.name} or not drop:
        return drop
    # A period's R² is a part of its own variance, which under a trend is far less than the whole.
    within = pd.Series(target.values).groupby(fold_of).var(ddof=0).mean()
    return drop / max(within / target.values.var(), 0.1)
