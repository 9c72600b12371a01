"""Makes a drawing from two features of a table and its target."""

from itertools import islice

import numpy as np

from knn_core.datasets import Dataset, Plan
from knn_core.support.checks import InputError, Ints
from knn_core.support.target import Target
from knn_core.support.wording import counted
from pages.shared.session.drawing import MOST_ROWS, Drawing

FEW_VALUES = 5  # a feature with no more different values than this is a poor axis


def numeric_columns(plan: Plan) -> list[str]:
    """The columns that can be an axis: the numeric features first."""
    features = plan.named("numeric")
    others = [name for name, column in plan.columns.items() if column.is_measure]
    return list(dict.fromkeys([*features, *others]))


def usual_axes(plan: Plan) -> list[str]:
    """The first two continuous features or, if there are too few, other numeric columns."""
    columns = [name for name in numeric_columns(plan) if name != plan.target.choice]
    rows = slice(None, None, max(len(plan.table) // MOST_ROWS, 1))
    continuous = (
        name for name in plan.named("numeric") if plan.table[name].iloc[rows].nunique() > FEW_VALUES
    )
    chosen = list(dict.fromkeys([*islice(continuous, 2), *columns]))[:2]
    return [name for name in columns if name in chosen]


def drawing_of(plan: Plan, columns: list[str], name: str, private: bool) -> Drawing:
    """`columns` are the axes, then the target. With one axis, it is a regression on a line."""
    *axes, label = columns
    if len(set(columns)) < len(columns):
        raise InputError("Choose a different column for each axis, and for the target.")
    task = plan.task.choice if label == plan.target.choice else None
    roles, decimal = dict.fromkeys(axes, "numeric"), plan.columns[label].decimal
    dataset = Dataset.from_plan(Plan.of(plan.table[columns], label, task, roles, decimal))
    target, points = Target.of(dataset.y, dataset.task), dataset.X[axes].to_numpy()
    if len(axes) < (2 if target.is_classes else 1):
        raise too_few_columns(name, len(axes))

    rows = np.flatnonzero((np.abs(points) < 1e140).all(axis=1))
    if not len(rows):
        raise InputError("No row has a value in all of those columns.")
    source = f"{counted(len(rows), 'row')} of {name}"
    if len(rows) > MOST_ROWS:
        source = f"a stratified sample of {MOST_ROWS:,} from {source}"
    origin = f"The data is {source}."
    if lost := len(plan.table) - len(rows):
        origin += f" {counted(lost, 'row')} cannot be drawn because of missing values."
    rows = rows[_stratified(target.take(rows))]
    more = {"scaling": "standard", "origin": origin, "private": private}
    if len(axes) == 2:
        return Drawing.of_rows(points[rows], target.take(rows), columns, **more)
    places, more["scaling"] = np.column_stack([points, target.values])[rows], "none"
    return Drawing.of_rows(places, target.take(rows), [*columns, label], **more).along_x()


def too_few_columns(name: str, count: int) -> InputError:
    return InputError(
        "The playground needs two numeric features, or one if the target is a number. "
        f"The table {name} has {count}. The other pages can still use it."
    )


def _stratified(target: Target) -> Ints:
    """At most `MOST_ROWS` rows, sampled evenly across the target. Every class is included."""
    n = len(target)
    if n <= MOST_ROWS:
        return np.arange(n)
    shuffled = np.random.default_rng(0).permutation(n)
    ranked = shuffled[np.argsort(target.values[shuffled], kind="stable")]
    firsts = np.unique(target.values[ranked], return_index=True)[1] if target.is_classes else [0]
    rest = np.delete(ranked, firsts)
    spread = np.linspace(0, len(rest), MOST_ROWS - len(firsts), endpoint=False).astype(int)
    return np.sort(np.concatenate([ranked[firsts], rest[spread]]))
