"""The column, if there is one, that says why shuffled folds flatter: a date or a repeating id."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.datasets.features import features_of, groups_of, target_of
from knn_core.datasets.roles import SUBJECT_WORDS, Guess, named_id
from knn_core.datasets.times import finer_than, moments_of
from knn_core.scoring import dependence
from knn_core.scoring.preparation import Features
from knn_core.scoring.splits import deal, split_rows
from knn_core.support.checks import InputError, Ints
from knn_core.support.target import Target
from knn_core.table import cells

if TYPE_CHECKING:
    from knn_core.datasets.plan import Plan

TIME_WORDS = {"time", "timestamp", "datetime", "date", "day", "week", "month", "year", "epoch"}
TIME_WORDS |= {"t", "ts", "period", "step", "seconds", "sec", "elapsed", "frame"}
MOST_TRIED = 2  # dates, and as many ids
# The fall in accuracy or R² that counts. A column that says why makes a small one believable, but
# a feature is lost by becoming the time or the group, and what it says may be real.
LOWER, LOWER_FOR_A_FEATURE = 0.06, 0.2
REASONS = {
    "time": "rows close in time resemble each other, so shuffled folds flatter the score",
    "group": "rows that share a value resemble each other, so shuffled folds flatter the score",
}


def guess_relatives(plan: "Plan", free: list[Any]) -> dict[Any, Guess]:
    """The role of time or of group for one of the `free` columns, or for none."""
    if len(plan.table) < dependence.FEWEST_ROWS:
        return {}
    columns = [plan.columns[name] for name in free]
    ignored, first = set(plan.named("ignored")), next(iter(plan.columns.values()))
    finer = {column: finer_than(column, plan.other_columns) for column in columns}
    lesser = {part for column, parts in finer.items() for part in parts if column.distinct > 1}
    dates = [
        column
        for column in columns
        if column not in lesser and _may_be_time(column, finer[column], column.name in ignored)
    ]
    ids = [
        column
        for column in columns
        if not column.is_dates
        and _may_be_id(column, column is first or column.name in ignored, plan)
    ]
    ids.sort(key=lambda column: not named_id(column))
    dates.sort(key=lambda column: not column.is_dates)
    falls: dict[tuple[Any, str], float] = {}
    if dates or ids:
        # A plan or a split that cannot work is no default. `Dataset` says what is wrong with it.
        with suppress(InputError):
            y, rows = target_of(plan, [])
            X, target = features_of(plan, rows, []), Target.of(y, plan.task.choice)
            for column in ids[:MOST_TRIED]:
                with suppress(InputError):
                    falls[column.name, "group"] = _fall_by_group(X, target, column, rows)
            for column in dates[:MOST_TRIED]:
                with suppress(InputError):
                    falls[column.name, "time"] = _fall_in_time(
                        X, target, column, finer[column], rows
                    )
    clear = [
        (name, role)
        for (name, role), fall in falls.items()
        if fall >= (LOWER if name in ignored else LOWER_FOR_A_FEATURE)
    ]
    if not clear:
        return {}
    # Where subjects were measured one after another, both explain it, and the id says more.
    name, role = max(clear, key=lambda found: falls[found] * (1.5 if found[1] == "group" else 1))
    return {name: Guess(role, REASONS[role])}


def _may_be_time(column: Column, finer: list[Column], ignored: bool) -> bool:
    if column.sample.distinct < (2 if finer else 10) or column.filled < 0.9 * len(column.cells):
        return False
    if column.is_dates:
        return not {"birth", "birthday", "birthdate", "born", "dob"} & {*column.words}
    if not column.is_numbers:
        return False
    if not TIME_WORDS & {*column.words}:  # seconds or milliseconds since 1970 pass for an id
        return ignored and any(column.cells.between(one, 2 * one).all() for one in (1e9, 1e12))
    # A lap time is a measurement. A clock only rises.
    named = bool(finer) or "timestamp" in column.words
    return ignored or named or column.cells.is_monotonic_increasing


def _may_be_id(column: Column, placed_like_one: bool, plan: "Plan") -> bool:
    if (column.is_measure and not column.is_whole) or column.filled < 0.9 * len(column.cells):
        return False
    some = column.sample
    if some.distinct < 5 or (column.is_numbers and (some.numbers < 0).any()):
        return False
    named = named_id(column) or bool(SUBJECT_WORDS & {*column.words[:1]})
    numbered = not column.is_numbers and cells.matches(some.levels, r"\d").all()
    serial = numbered and placed_like_one and cells.matches(some.levels, r"^\D+\d+$").all()
    if some.distinct < (5 if named else 8 if serial else 15):
        return False
    if not (named or numbered or placed_like_one):
        in_runs = np.count_nonzero(np.diff(some.codes)) < some.distinct
        if not (column.is_numbers and (in_runs or _tells_apart(some, plan))):
            return False
    return column.distinct <= 0.7 * column.filled


def _tells_apart(column: Column, plan: "Plan") -> bool:
    """Whether equal numbers agree on the target far better than those that are next in order.

    An amount one higher means nearly the same. The next id is someone else.
    """
    target, keys = plan.columns[plan.target.choice].sample, column.numbers
    order = np.random.default_rng(0).choice(len(keys), min(len(keys), 1000), replace=False)
    order = order[np.argsort(keys[order], kind="stable")]
    if plan.task.choice == "regression":
        changes = np.nan_to_num(np.abs(np.diff(target.numbers[order])))
    else:
        changes = np.diff(target.codes[order]) != 0
    same = np.diff(keys[order]) == 0
    if min(same.sum(), (~same).sum()) < 10:
        return False
    return bool(changes[~same].mean() > max(2 * changes[same].mean(), changes.mean()))


def _fall_by_group(X: pd.DataFrame, target: Target, column: Column, rows: Ints) -> float:
    groups = groups_of(column)[rows]
    most = dependence.sample_size(X.shape[1])
    some = dependence.whole_groups(np.arange(len(rows)), groups, most)
    target, groups = target.take(some), groups[some]
    X = X.take(some)
    others = Features.of(X.drop(columns=[column.name], errors="ignore"))
    split_rows(target, groups)
    if not dependence.recognisable(others, groups):
        return 0.0
    _, leaders, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.random.default_rng(0).permutation(len(leaders))
    fold_of = np.empty(len(leaders), np.int64)
    fold_of[order] = deal(dependence.classes_of(target)[leaders[order]], dependence.FOLDS)
    fold_of = fold_of[group_of]
    fall = dependence.flattery(others, target, fold_of)
    if fall and column.is_numbers and column.name in X:
        # If it is an amount after all, the values on each side stand in for one that is held out.
        return min(fall, dependence.flattery(Features.of(X), target, fold_of))
    return fall


def _fall_in_time(
    X: pd.DataFrame, target: Target, column: Column, finer: list[Column], rows: Ints
) -> float:
    times = moments_of(column, finer)[rows]
    X = X.drop(columns=[part.name for part in finer], errors="ignore")
    # Rows of one moment are shuffled, lest the order of the file pass for that of time.
    order = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    if len(order) < 0.9 * len(rows):
        return 0.0
    order = order[np.argsort(times[order])]
    some = dependence.stretches(order, dependence.sample_size(X.shape[1]))
    X, target, times = X.take(some), target.take(some), times[some]
    split_rows(target, np.arange(len(some)), times=times)
    # An age only restates a date of birth, and blocks of ages score lower on any table.
    in_step = [
        name
        for name, values in X.select_dtypes("number").items()
        if dependence.one_way(np.diff(values))
    ]
    others = X.drop(columns=[column.name, *in_step], errors="ignore")
    fold_of = dependence.blocks(dependence.classes_of(target))
    fall = dependence.flattery(Features.of(others), target, fold_of)
    if target.is_classes or {*in_step} - {column.name} or not fall:
        return fall
    # A period's R² is a part of its own variance, which under a trend is far less than the whole.
    within = pd.Series(target.values).groupby(fold_of).var(ddof=0).mean()
    return fall / max(within / target.values.var(), 0.1)
