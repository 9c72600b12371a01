"""A table becomes features and a target."""

from dataclasses import dataclass, field
from functools import cache
from uuid import uuid4

import pandas as pd

from knn_core.checks import Bools, Ints, check_option
from knn_core.model import Task

BUILTINS = ("wine", "iris", "breast cancer", "digits", "diabetes")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and a target, not yet encoded, filled or scaled."""

    X: pd.DataFrame
    y: pd.Series
    target: str
    task: Task
    numeric: list[str]
    categorical: list[str]
    ignored: list[str]
    groups: Ints | None = None
    is_test: Bools | None = None
    name: str = "table"
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        target: str | None = None,
        *,
        task: Task | None = None,
        name: str = "table",
    ) -> "Dataset":
        """Understand a table."""
        target = table.columns[-1] if target is None else target
        table = table[table[target].notna()].reset_index(drop=True)
        y, X = table[target], table.drop(columns=target)
        numeric = list(X.select_dtypes("number"))
        categorical = [column for column in X if column not in numeric]
        X = X.astype(dict.fromkeys(numeric, "float64") | dict.fromkeys(categorical, "category"))
        task = task or (
            "regression" if y.dtype.kind in "if" and y.nunique() > 20 else "classification"
        )
        return cls(X, y, target, task, numeric, categorical, [], name=name)


@cache
def builtin(name: str) -> Dataset:
    """One of scikit-learn's small datasets, with its rows in scikit-learn's order."""
    from sklearn import datasets

    check_option("dataset", name, BUILTINS)
    options = {"scaled": False} if name == "diabetes" else {}
    bunch = getattr(datasets, f"load_{name.replace(' ', '_')}")(as_frame=True, **options)
    y = bunch.target if name == "diabetes" else bunch.target_names[bunch.target]
    return Dataset.from_table(bunch.data.assign(target=y), name=name)
