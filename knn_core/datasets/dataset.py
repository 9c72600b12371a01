"""A table becomes features and a target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column
from knn_core.datasets.conversions import Conversion, conversion_of
from knn_core.datasets.decisions import Decision, Doubt, decisions_of, other_targets
from knn_core.datasets.features import features_of, groups_of, target_of
from knn_core.datasets.leaks import near_copies
from knn_core.datasets.plan import Plan
from knn_core.datasets.roles import CHOSEN
from knn_core.datasets.row_ids import id_column, ids_of
from knn_core.datasets.split_flags import held_out
from knn_core.datasets.times import moments_of
from knn_core.model import Task
from knn_core.support.checks import Bools, Floats, InputError, Ints
from knn_core.support.wording import listed, quoted
from knn_core.table.reading import Reading


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and a target, not yet encoded, filled or scaled.

    A column's type in `X` says how it is measured. Those in `numeric` are float64 with NaN where
    missing, or booleans if they are binary. Those in `categorical` are categories of text, which
    may be ordered. In one that is not, an empty cell is `BLANK`. Those in `text` and `multiple` are
    strings.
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
    times: Floats | None = None  # rising with each row's time, if scores run from past to future
    decisions: tuple[Decision, ...] = ()  # what was done by default, and how to undo it
    other_targets: tuple[Decision, ...] = ()  # none, unless the target is a weak guess
    missing_codes: Mapping[Any, tuple[float, ...]] = field(default_factory=dict)
    reading: Reading | None = None  # with no rows: how the table's file was read
    text: list[str] = field(default_factory=list)  # columns of sentences, used through their words
    multiple: list[str] = field(default_factory=list)  # several answers in a cell, joined by ";"
    doubts: tuple[Doubt, ...] = ()  # other plausible readings, which `assess` scores
    target_is_guess: bool = False  # false if it was given, or its name says that it is the target
    conversions: Mapping[Any, Conversion] = field(default_factory=dict)  # for new rows
    ids: pd.Series | None = None  # the table's own id column, with a cell for each row of the table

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
        if not plan.has_target:
            raise InputError("A dataset needs a target, and this plan has none.")
        notes: list[str] = []
        task: Task = "regression" if plan.task.choice == "regression" else "classification"
        y, rows = target_of(plan, notes)
        X = features_of(plan, rows, notes)
        group, split, time = (_one(plan, role) for role in ("group", "split", "time"))
        if split and plan.roles[split.name].reason == CHOSEN:
            notes.append(f"{quoted(split.name)} is the split: {held_out(split)[1]}.")
        decisions, numeric = decisions_of(plan), plan.named("numeric", "binary")
        notes += [one.sentence for one in decisions if one.kind in ("split", "cells")]
        doubts = tuple(one for one in decisions if isinstance(one, Doubt))
        conversions = {n: conversion_of(plan.columns[n], plan.roles[n].choice) for n in X}
        coded = [*numeric, plan.target.choice] if plan.is_regression else numeric
        ids = id_column(plan)
        return cls(
            X,
            y,
            plan.target.choice,
            task,
            numeric,
            plan.named("category", "ordered"),
            [column for column in plan.roles if column not in X],
            rows,
            groups=groups_of(group)[rows] if group else None,
            is_test=held_out(split)[0][rows] if split else None,
            notes=tuple(notes),
            warnings=_warnings(plan, doubts),
            name=name,
            times=_times(time, plan)[rows] if time else None,
            decisions=decisions,
            other_targets=other_targets(plan),
            missing_codes={n: codes for n in coded if (codes := plan.missing_codes(n))},
            reading=Reading.outline_of(plan.table),
            text=plan.named("text"),
            multiple=plan.named("multiple"),
            doubts=doubts,
            target_is_guess=not plan.target.is_certain,
            conversions={name: convert for name, convert in conversions.items() if convert},
            ids=ids_of(ids) if ids else None,
        )


def _one(plan: Plan, role: str) -> Column | None:
    if len(names := plan.named(role)) > 1:
        raise InputError(f"Only one column can be the {role}, not {listed(map(quoted, names))}.")
    return plan.columns[names[0]] if names else None


def _times(column: Column, plan: Plan) -> Floats:
    times = moments_of(column, plan.other_columns)
    if (unread := np.isnan(times) & column.cells.notna().to_numpy()).sum() >= column.filled / 2:
        example = f", such as {quoted(column.cells[unread].iloc[0])}" if unread.any() else ""
        raise InputError(
            f"{quoted(column.name)} cannot be the time. Most of its cells are neither dates nor "
            f"numbers{example}. Dates such as 2024-01-31 always work."
        )
    return times


def _warnings(plan: Plan, doubts: tuple[Doubt, ...]) -> tuple[str, ...]:
    if not plan.is_regression or len(plan.features) < 2:
        return ()
    doubted = {name for doubt in doubts for name in doubt.columns}
    names = [quoted(column.name) for column in near_copies(plan) if column.name not in doubted]
    if not names:
        return ()
    verb = "alone predicts" if len(names) == 1 else "each predict"
    return (
        f"{listed(names)} {verb} {quoted(plan.target.choice)} almost perfectly. This may be data "
        "leakage. Leave out any column that was computed from the target, or that is not known "
        "at the time of a prediction.",
    )
