"""Two columns of a table, and a label, as a drawing."""

import numpy as np

from knn_core.datasets import Dataset, Plan
from knn_core.support.checks import InputError, Ints
from knn_core.support.target import Target
from knn_core.support.wording import counted
from pages.shared.session.drawing import MOST_POINTS, Drawing

MOST_ROWS = MOST_POINTS - 1000  # so that there is room to add points


def numeric_columns(plan: Plan) -> list[str]:
    """The columns that can be an axis: the numeric features first."""
    features = plan.named("numeric")
    others = [name for name, column in plan.columns.items() if column.is_measure]
    return list(dict.fromkeys([*features, *others]))


def drawing_of(plan: Plan, x: str, y: str, label: str, name: str, private: bool) -> Drawing:
    if len({x, y, label}) < 3:
        raise InputError("Choose three different columns: one for each axis, and the label.")
    task = plan.task.choice if label == plan.target.choice else None
    axes = dict.fromkeys((x, y), "numeric")
    three = Plan.of(plan.table[[x, y, label]], label, task, axes, plan.columns[x].decimal)
    dataset = Dataset.from_plan(three)
    target, points = Target.of(dataset.y, dataset.task), dataset.X[[x, y]].to_numpy()

    rows = np.flatnonzero((np.abs(points) < 1e140).all(axis=1))
    if not len(rows):
        raise InputError("No row has a value in all three of those columns.")
    origin = f"{counted(len(rows), 'row')} of {name}."
    if len(rows) >= MOST_POINTS:
        origin = f"A stratified sample of {MOST_ROWS:,} from {origin}"
    if lost := len(plan.table) - len(rows):
        origin += f" {counted(lost, 'row')} cannot be drawn: a number or the label is missing."
    rows = rows[_stratified(target.take(rows))]
    more = {"scaling": "standard", "origin": origin, "private": private}
    return Drawing.of_rows(points[rows], target.take(rows), (x, y, label), **more)


def _stratified(target: Target) -> Ints:
    """At most `MOST_ROWS` rows, evenly spread over the target, with every class in."""
    n = len(target)
    if n < MOST_POINTS:
        return np.arange(n)
    shuffled = np.random.default_rng(0).permutation(n)
    ranked = shuffled[np.argsort(target.values[shuffled], kind="stable")]
    firsts = np.unique(target.values[ranked], return_index=True)[1] if target.is_classes else [0]
    rest = np.delete(ranked, firsts)
    spread = np.linspace(0, len(rest), MOST_ROWS - len(firsts), endpoint=False).astype(int)
    return np.sort(np.concatenate([ranked[firsts], rest[spread]]))
