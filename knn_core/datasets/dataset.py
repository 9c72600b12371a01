"""A table becomes features and a target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from knn_core.datasets import giveaways
from knn_core.datasets.columns import Column, merge_slips, spelling
from knn_core.datasets.plan import Plan
from knn_core.datasets.roles import held_out
from knn_core.model import Task
from knn_core.support.checks import Bools, InputError, Ints
from knn_core.support.wording import counted, listed, quoted
from knn_core.table.reading import plain_name

MOST_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and a target, not yet encoded, filled or scaled.

    In `X`, numeric columns are float64 with NaN for a gap, and the others are categories of text.
    """

    X: pd.DataFrame
    y: pd.Series
    target: str
    task: Task
    numeric: list[str]
    categorical: list[str]
    ignored: list[str]
    rows: Ints  # each row's place in the table, where some may have had no target
    groups: Ints | None = None  # rows that share a number are never divided by a split
    is_test: Bools | None = None
    notes: tuple[str, ...] = ()  # what was changed or set aside
    warnings: tuple[str, ...] = ()  # what may change the conclusion
    name: str = "table"
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        target: Any = None,
        *,
        task: Task | None = None,
        roles: Mapping[Any, str] | None = None,
        name: str = "table",
    ) -> "Dataset":
        """Understand a table. `roles` overrules the guess for any column, with one of `ROLES`."""
        return cls.from_plan(Plan.of(table, target, task, roles), name)

    @classmethod
    def from_plan(cls, plan: Plan, name: str = "table") -> "Dataset":
        notes: list[str] = []
        target = plan.columns[plan.target.choice]
        task: Task = "regression" if plan.task.choice == "regression" else "classification"
        y = _target_values(target, task, notes)
        rows = np.flatnonzero(y.notna())
        if not len(rows):
            raise InputError(f"The target, {quoted(target.name)}, has no values.")
        if lost := len(y) - len(rows):
            notes.append(f"Set aside {counted(lost, 'row')} with no {quoted(target.name)}.")
            y = y.take(rows).reset_index(drop=True)
        if task == "classification":
            y = _as_classes(y)

        features = {
            column: (_numbers if guess.choice == "numeric" else _labels)(
                plan.columns[column], notes
            )
            for column, guess in plan.roles.items()
            if guess.choice in ("numeric", "category")
        }
        if not features:
            left_out = [f"{quoted(name)} ({guess.reason})" for name, guess in plan.roles.items()]
            raise InputError(f"No column is left to be a feature. Left out: {listed(left_out)}.")
        kept = {column: cells[rows] if lost else cells for column, cells in features.items()}
        X = pd.DataFrame(kept, copy=len(kept) > 100)  # as in `read_file`
        groups, is_test = _groups(plan), _split(plan, notes)
        return cls(
            X,
            y,
            target.name,
            task,
            plan.named("numeric"),
            plan.named("category"),
            [column for column in plan.roles if column not in features],
            rows,
            None if groups is None else groups[rows],
            None if is_test is None else is_test[rows],
            tuple(notes),
            _warnings(plan, task),
            name,
        )

    def match(self, table: pd.DataFrame, decimal: str = ".") -> tuple[pd.DataFrame, list[str]]:
        """The features of new rows, found by name in any order, and notes on what was odd."""
        by_name = {plain_name(name): name for name in reversed(table.columns)}
        found = {n: n if n in table.columns else by_name.get(plain_name(n)) for n in self.X.columns}
        if absent := [quoted(name) for name, match in found.items() if match is None]:
            raise InputError(
                f"The new rows lack {counted(len(absent), 'column')} that the model uses: "
                f"{listed(absent, 8)}. Columns are matched by name."
            )
        notes: list[str] = []
        features: dict[str, Any] = {}
        for name, match in found.items():
            column = Column(table[match], decimal)
            if name in self.numeric:
                features[name] = _numbers(column, notes)
            else:
                features[name] = _known_labels(column, self.X[name].cat.categories, notes)
        frame = pd.DataFrame(features)
        if gaps := int(frame.isna().to_numpy().sum()):
            notes.append(f"Filled {counted(gaps, 'missing cell')} from the training rows.")
        return frame, notes


def _target_values(target: Column, task: Task, notes: list[str]) -> pd.Series:
    if task == "regression":
        return pd.Series(_numbers(target, notes), name=target.name)
    if target.cells.dtype == "category":
        target = Column(pd.Series(target.cells.to_numpy(), name=target.name))
    if target.cells.dtype.kind in "biu":
        return target.cells
    if target.is_numbers:
        return pd.Series(target.numbers, name=target.name)
    return pd.Series(_labels(target, notes), name=target.name).astype("str")


def _as_classes(y: pd.Series) -> pd.Series:
    if (classes := y.nunique()) > MOST_CLASSES:
        raise InputError(
            f"{quoted(y.name)} has {classes:,} different values, and the limit is "
            f"{MOST_CLASSES:,} classes. Choose another target or, for a number, regression."
        )
    whole = y.dtype.kind == "f" and (y == y.round()).all() and y.abs().max() < 2**53
    return y.astype(np.int64) if whole else y


def _numbers(column: Column, notes: list[str]) -> np.ndarray:
    if len(strays := column.strays):
        example = quoted(column.cells.iloc[strays[0]])
        if len(strays) == column.filled:
            raise InputError(f"{quoted(column.name)} holds no numbers, only text like {example}.")
        notes.append(
            f"{quoted(column.name)} is used as numbers, so {counted(len(strays), 'cell')} like "
            f"{example} had to count as missing."
        )
    return column.numbers


def _labels(column: Column, notes: list[str]) -> pd.Categorical:
    labels, slips = merge_slips(column.labels)
    if slips:
        changes = [f"{quoted(old)} as {quoted(new)}" for old, new in slips.items()]
        notes.append(f"In {quoted(column.name)}, rare spellings were read: {listed(changes)}.")
    return labels


def _known_labels(column: Column, known: pd.Index, notes: list[str]) -> pd.Series:
    """New rows' labels, in the spelling of the training rows wherever that is clear."""
    spellings: dict[str, list[str]] = {}
    for label in known:
        spellings.setdefault(spelling(label), []).append(label)
    read = []
    for label in column.labels.categories:
        alike = spellings.get(spelling(label), [])
        read.append(alike[0] if len(alike) == 1 else label)
    if unseen := [quoted(label) for label in read if label not in known]:
        notes.append(
            f"{quoted(column.name)} has values that the model has not seen, which match none of "
            f"its categories: {listed(unseen)}."
        )
    return pd.Series(np.array([*read, None], object)[column.labels.codes], dtype="str")


def _one(plan: Plan, role: str) -> Column | None:
    if len(names := plan.named(role)) > 1:
        raise InputError(
            f"Only one column can be the {role}, not {listed(list(map(quoted, names)))}."
        )
    return plan.columns[names[0]] if names else None


def _groups(plan: Plan) -> Ints | None:
    if (column := _one(plan, "group")) is None:
        return None
    codes = merge_slips(column.labels)[0].codes.astype(np.int64)
    # A row with no group is a group of its own.
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def _split(plan: Plan, notes: list[str]) -> Bools | None:
    if (column := _one(plan, "split")) is None:
        return None
    is_test, which = held_out(column)
    notes.append(f"{quoted(column.name)} is the split: {which}.")
    return is_test


def _warnings(plan: Plan, task: Task) -> tuple[str, ...]:
    target = plan.columns[plan.target.choice].glance
    telling, following = [], []
    for name in plan.named("numeric") + plan.named("category"):
        column = plan.columns[name].glance
        if giveaways.predicts_alone(column, plan.roles[name].choice == "numeric", target, task):
            telling.append(quoted(name))
        elif task == "classification" and giveaways.follows_class(column, target):
            following.append(quoted(name))
    findings = []
    if telling:
        verb = "alone predicts" if len(telling) == 1 else "each predict"
        findings.append(f"{listed(telling)} {verb} {quoted(target.name)} all but perfectly.")
    if following:
        findings.append(f"Every row of a class has the same {listed(following)}.")
    advice = (
        "Leave out a column that was worked out from the answer, or would not be known in time."
    )
    return (" ".join([*findings, advice]),) if findings else ()
