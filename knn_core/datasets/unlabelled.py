"""A table with no target becomes features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.datasets.decisions import Decision, decisions_of
from knn_core.datasets.features import features_of
from knn_core.datasets.plan import Plan
from knn_core.support.checks import Ints


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """The parts of a `Dataset` that need no target, under the same names. It has every row."""

    X: pd.DataFrame
    numeric: list[str]
    categorical: list[str]
    text: list[str]
    multiple: list[str]
    ignored: list[str]
    rows: Ints
    notes: tuple[str, ...]
    decisions: tuple[Decision, ...]
    name: str

    @classmethod
    def from_plan(cls, plan: Plan, name: str = "table") -> "Unlabelled":
        notes: list[str] = []
        rows = np.arange(len(plan.table))
        X = features_of(plan, rows, notes)
        return cls(
            X,
            plan.named("numeric", "binary"),
            plan.named("category", "ordered"),
            plan.named("text"),
            plan.named("multiple"),
            [column for column in plan.roles if column not in X],
            rows,
            tuple(notes),
            decisions_of(plan),
            name,
        )
