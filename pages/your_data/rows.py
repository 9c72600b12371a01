"""Rows of the table as people know them: by number, with their ids and names."""

from collections.abc import Sequence
from heapq import nlargest
from math import floor, log10

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.datasets.identifiers import named_id
from knn_core.datasets.roles import CONSTANT, EMPTY
from knn_core.model import Model
from knn_core.support.checks import Ints
from knn_core.support.target import Target
from knn_core.support.wording import as_given, figures, formatted
from pages.shared.figures import html, palette
from pages.shared.session import jobs
from pages.shared.session.loading import Loaded
from pages.shared.widgets import text
from pages.your_data import parts

MOST_NAMES = 4  # columns
HOW_DISTANCES_ARE_COMPUTED = (
    "Missing values are filled in first. Then scaling and any feature weights are applied, and the "
    "distances are computed."
)


def names_of(loaded: Loaded) -> list[str]:
    """The columns that identify a row. They are not features, and the most varied is first."""
    return jobs.cached(_names, loaded, keep=1)


def _names(loaded: Loaded) -> list[str]:
    plan = loaded.plan
    names = [n for n in loaded.prepared.ignored if plan.roles[n].reason not in (EMPTY, CONSTANT)]
    return sorted(names, key=lambda n: (not named_id(plan.columns[n]), -plan.columns[n].variety))


def columns_to_show(loaded: Loaded, model: Model, features: int) -> list[str]:
    """The columns that identify a row, and then this many features, the largest weight first."""
    weights = model.feature_weights
    heaviest = nlargest(features, loaded.prepared.X, key=lambda name: weights.get(name, 1))
    return [*names_of(loaded)[:MOST_NAMES], *heaviest]


def cells_of(loaded: Loaded, rows: Ints, names: Sequence[str]) -> list[list[str]]:
    """Some of the dataset's rows, as the table has them."""
    places = loaded.prepared.rows[rows]
    columns = [loaded.plan.columns[name].cells.array[places] for name in names]
    return [[written(column[at]) for column in columns] for at in range(len(rows))]


def written(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else as_given(float(cell))
    return "" if cell is None or cell is pd.NA else text.shortened(cell, 80)


def aligned(values: Sequence[float], size: float, digits: int = 4) -> list[str]:
    """Numbers with the same decimals: enough to give a number of this `size` these `digits`."""
    power = floor(log10(size)) if size else 0
    if not -5 < power < 12:
        return [figures(value, digits) for value in values]
    decimals = max(digits - 1 - power, 0)
    return [formatted(value, f",.{decimals}f") for value in values]


def span(low: float, high: float) -> str:
    """An interval in words, with enough decimals to show its width. A missing one is blank."""
    return "" if np.isnan(low) else " to ".join(aligned([low, high], high - low or abs(high), 3))


def row_link(loaded: Loaded, row: int) -> html.Node:
    """A row's number, which sends {"row": its place in the dataset}."""
    number = f"{loaded.prepared.rows[row] + 1:,}"
    return parts.text_button(number, {"row": int(row)}, aria_label=f"Explain row {number}")


def answers(target: Target, values: NDArray) -> list[html.Content]:
    """Classes with their markers, or numbers with their thousands marked, as predictions are."""
    if not target.is_classes:
        return [formatted(value, ",.12g") for value in values]
    looks, names = palette.looks(target.labels), jobs.cached(_short_labels, target)
    return [
        html.tag("span", html.swatch(looks[at]), names[at], title=str(target.labels[at]))
        for at in values
    ]


def _short_labels(target: Target) -> list[str]:
    return text.told_apart(target.labels, 28)
