"""A plan's columns as the features and target that they stand for."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets.columns import MOST_CLASSES, Column, label_text, spelling
from knn_core.datasets.conversions import (
    Conversion,
    Durations,
    Ticks,
    conversion_of,
    is_zero_or_one,
)
from knn_core.datasets.findings import Draft
from knn_core.datasets.roles import FEATURE_ROLES
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.wording import counted, listed, quoted

BLANK = "(blank)"  # the category of an empty cell
# The ways in which programs write the two values of a boolean.
TRUTHS = {"false": 0, "0": 0, "0.0": 0, "true": 1, "1": 1, "1.0": 1}


def target_of(plan: Draft, notes: list[str]) -> tuple[pd.Series, Ints]:
    """The target's values, and the rows that have one."""
    target = plan.columns[plan.target.choice]
    if plan.task.choice == "regression":
        y = pd.Series(numbers_of(target, plan.missing_codes(target.name), notes))
        if target.is_durations:
            notes.append(f"{quoted(target.name)} is predicted in {target.clock.unit_name}.")
    else:
        y = _classes(target, plan)
    rows = np.flatnonzero(y.notna())
    if not len(rows):
        raise InputError(f"The target, {quoted(target.name)}, has no values.")
    if lost := len(y) - len(rows):
        notes.append(
            f"{quoted(target.name)} is missing in {counted(lost, 'row')}. Such rows are not used."
        )
        y = y.take(rows).reset_index(drop=True)
    y = y.rename(target.name)
    return (y if plan.task.choice == "regression" else _checked_classes(y)), rows


def features_of(plan: Draft, rows: Ints, notes: list[str]) -> pd.DataFrame:
    """Some rows' features, each column of the type that says how it is to be measured."""
    features = {name: _feature(plan, name, notes) for name in plan.named(*FEATURE_ROLES)}
    if not features:
        left_out = [f"{quoted(name)} ({guess.reason})" for name, guess in plan.roles.items()]
        raise InputError(f"No column is left to be a feature. Left out: {listed(left_out)}.")
    if len(rows) < len(plan.table):
        features = {name: cells[rows] for name, cells in features.items()}
    return pd.DataFrame(features, copy=len(features) > 100)  # as in `read_file`


def groups_of(column: Column) -> Ints:
    """A number for each row's group. A row with none is a group of its own."""
    codes = column.codes if column.is_numbers else column.respelt[0].codes
    codes = codes.astype(np.int64)
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def numbers_of(
    column: Column, codes: Collection[float], notes: list[str], convert: Conversion | None = None
) -> Floats:
    """A column's numbers, with NaN for cells that are not numbers and for these missing codes."""
    numbers = convert(column) if convert else column.numbers
    if isinstance(convert, Ticks):
        if len(odd := column.cells[np.isnan(numbers)]):
            notes.append(
                f"In the training rows, {quoted(column.name)} was either {quoted(convert.mark)} "
                f"or blank. Other values count as missing: {counted(len(odd), 'cell')}, such as "
                f"{quoted(label_text(odd.iloc[0]))}."
            )
    elif len(unread := column.non_numbers[np.isnan(numbers[column.non_numbers])]):
        name, example = quoted(column.name), quoted(column.cells.iloc[unread[0]])
        kind, refusal = "numbers", f"{name} holds no numbers, only text such as {example}."
        if isinstance(convert, Durations):
            kind = f"times in {convert.clock.unit_name}"
            refusal = (
                f"In {name}, {example} cannot be read as a time. Write it like 1:56:40 or 1h 56m, "
                f"or as a number of {convert.clock.unit_name}."
            )
        if len(unread) == column.filled:
            raise InputError(refusal)
        notes.append(
            f"{name} is used as {kind}. Other values count as missing: "
            f"{counted(len(unread), 'cell')}, such as {example}."
        )
    return np.where(np.isin(numbers, list(codes)), np.nan, numbers) if codes else numbers


def respelt(labels: Iterable[str], known: Iterable[str]) -> list[str]:
    """New rows' labels, in the spelling of the training rows wherever that is clear."""
    spellings: dict[str, list[str]] = {}
    for label in known:
        spellings.setdefault(spelling(label), []).append(label)
    for pair in (("false", "true"), ("0", "1")):
        if spellings.keys() <= {*pair, spelling(BLANK)}:
            spellings |= {form: spellings.get(pair[truth], []) for form, truth in TRUTHS.items()}
    alike = [(label, spellings.get(spelling(label), [])) for label in labels]
    return [found[0] if len(found) == 1 else label for label, found in alike]


def _feature(plan: Draft, name: Any, notes: list[str]) -> Any:
    column, role = plan.columns[name], plan.roles[name].choice
    convert = conversion_of(column, role)
    if convert and role in ("text", "multiple"):
        return convert(column).array
    if role == "category":
        labels = plan.labels(name)
        if (labels.codes >= 0).all():
            return labels
        return labels.set_categories(sorted({*labels.categories, BLANK})).fillna(BLANK)
    if role == "ordered":
        return plan.labels(name).set_categories(plan.order(name), ordered=True)
    numbers = numbers_of(column, plan.missing_codes(name), notes, convert)
    if role == "numeric":
        return numbers
    is_missing = np.isnan(numbers)
    if not is_zero_or_one(numbers):
        raise InputError(f"{quoted(name)} holds numbers other than 0 and 1, so it is not binary.")
    return pd.arrays.BooleanArray(numbers == 1, is_missing) if is_missing.any() else numbers == 1


def _classes(target: Column, plan: Draft) -> pd.Series:
    if target.cells.dtype == "category":
        target = Column(pd.Series(target.cells.to_numpy()))
    if target.cells.dtype.kind in "biu":
        return target.cells
    if target.is_numbers:
        return pd.Series(target.numbers)
    return pd.Series(plan.labels(plan.target.choice)).astype("str")


def _checked_classes(y: pd.Series) -> pd.Series:
    if (classes := y.nunique()) > MOST_CLASSES:
        raise InputError(
            f"{quoted(y.name)} has {classes:,} different values, and the limit is "
            f"{MOST_CLASSES:,} classes. Choose another target. If it is a number, you can choose "
            "regression instead."
        )
    whole = y.dtype.kind == "f" and (y == y.round()).all() and y.abs().max() < 2**53
    return y.astype(np.int64) if whole else y
