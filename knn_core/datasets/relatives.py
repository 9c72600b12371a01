"""The column, if there is one, that says why shuffled folds flatter: a date or a repeating id."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.datasets.features import features_of, groups_of, target_of
from knn_core.datasets.roles import Guess, named_id
from knn_core.datasets.times import times_of
from knn_core.scoring import dependence
from knn_core.scoring.preparation import Features
from knn_core.scoring.splits import deal, split_rows
from knn_core.support.checks import InputError, Ints
from knn_core.support.target import Target
from knn_core.table import cells

if TYPE_CHECKING:
    from knn_core.datasets.plan import Plan

TIME_WORDS = {"time", "timestamp", "datetime", "date", "day", "week", "month", "year", "epoch"}
TIME_WORDS |= {"t", "ts", "period", "step", "seconds"}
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
    columns = [plan.columns[name] for name in free]
    ignored = set(plan.named("ignored"))
    dates = [column for column in columns if _may_be_time(column, column.name in ignored)]
    first = next(iter(plan.columns.values()))
    ids = [
        column
        for column in columns
        if not column.is_dates and _may_be_id(column, column is first or column.name in ignored)
    ]
    ids.sort(key=lambda column: not named_id(column))
    dates.sort(key=lambda column: not column.is_dates)
    falls: dict[tuple[Any, str], float] = {}
    if (dates or ids) and len(plan.table) >= dependence.FEWEST_ROWS:
        # A plan or a split that cannot work is no default. `Dataset` says what is wrong with it.
        with suppress(InputError):
            y, rows = target_of(plan, [])
            X, target = features_of(plan, rows, []), Target.of(y, plan.task.choice)
            for column in ids[:MOST_TRIED]:
                with suppress(InputError):
                    falls[column.name, "group"] = _fall_by_group(X, target, column, rows)
            for column in dates[:MOST_TRIED]:
                with suppress(InputError):
                    falls[column.name, "time"] = _fall_in_time(X, target, column, rows)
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


def _may_be_time(column: Column, ignored: bool) -> bool:
    if column.glance.distinct < 10 or column.filled < 0.9 * len(column.cells):
        return False
    if column.is_dates:
        return not {"birth", "birthday", "birthdate", "born", "dob"} & {*column.words}
    if not column.is_numbers or not TIME_WORDS & {*column.words}:
        return False
    # A lap time is a measurement. A clock only rises.
    return ignored or "timestamp" in column.words or column.cells.is_monotonic_increasing


def _may_be_id(column: Column, placed_like_one: bool) -> bool:
    if (column.is_measure and not column.is_whole) or column.filled < 0.9 * len(column.cells):
        return False
    some, named = column.glance, named_id(column)
    if some.distinct < (5 if named else 15) or (column.is_numbers and (some.numbers < 0).any()):
        return False
    if not (named or placed_like_one):
        in_runs = np.count_nonzero(np.diff(some.codes)) < some.distinct
        if not (in_runs if column.is_numbers else cells.matches(some.levels, r"\d").all()):
            return False
    return column.distinct <= 0.7 * column.filled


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


def _fall_in_time(X: pd.DataFrame, target: Target, column: Column, rows: Ints) -> float:
    times = times_of(column)[rows]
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
