"""Rows of the table as people know them: by number, with their ids and names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core.datasets.roles import CONSTANT, EMPTY, named_id
from knn_core.support.checks import Ints
from knn_core.support.target import Target
from knn_core.support.wording import as_given
from pages.shared.figures import html, palette
from pages.shared.session import jobs
from pages.shared.session.holdings import Loaded
from pages.shared.session.screen import to_json
from pages.shared.widgets import text

MOST_NAMES = 4  # columns


def names_of(loaded: Loaded) -> list[str]:
    """The columns that say which row it is: those that are no features, the most varied first."""
    return jobs.cached(_names, loaded, keep=1)


def _names(loaded: Loaded) -> list[str]:
    plan = loaded.plan
    names = [n for n in loaded.dataset.ignored if plan.roles[n].reason not in (EMPTY, CONSTANT)]
    return sorted(names, key=lambda n: (not named_id(plan.columns[n]), -plan.columns[n].variety))


def cells_of(loaded: Loaded, rows: Ints, names: Sequence[str]) -> list[list[str]]:
    """Some of the dataset's rows, as the table has them."""
    places = loaded.dataset.rows[rows]
    columns = [loaded.plan.columns[name].cells.array[places] for name in names]
    return [[written(column[at]) for column in columns] for at in range(len(rows))]


def written(cell: object) -> str:
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else as_given(float(cell))
    return "" if cell is None or cell is pd.NA else text.shortened(cell, 80)


def short(name: object, most: int) -> str:
    """Cut in the middle, since long names in one table often differ only at the end."""
    words = str(name)
    return words if len(words) <= most else f"{words[: most - 7]}…{words[-6:]}"


def row_link(loaded: Loaded, row: int) -> html.Node:
    """A row's number, which sends {"row": its place in the dataset}."""
    number = f"{loaded.dataset.rows[row] + 1:,}"
    more = {"kind": "knn-link", "aria_label": f"Explain row {number}"}
    return html.button(number, sends={"row": int(row)}, **more)


def answers(target: Target, values: NDArray) -> list[html.Content]:
    """Classes with their markers, or numbers."""
    if not target.is_classes:
        return [written(value) for value in values]
    looks = palette.looks(target.labels)
    return [[html.swatch(looks[at]), written(target.labels[at])] for at in values]


def field(
    sends: object, label: str, value: object, options: Sequence[str] | None = None, **more: Any
) -> html.Node:
    """An input or, given options, a select. A change sends the pair of `sends` and its value."""
    more |= {"data_sends": to_json(sends), "aria_label": label, "value": value}
    if options is None:
        return html.tag("input", **more)
    return html.tag("select", [html.tag("option", each, value=each) for each in options], **more)


def link(label: str, sends: object) -> html.Content:
    """A small button that follows a sentence."""
    return [" ", html.button(label, sends=sends, kind="knn-button knn-small")]


def pager(start: int, size: int, count: int, before: str = "") -> html.Node:
    """The line under one page of a long table. Its buttons send {"start": a place}."""
    said: list[html.Content] = [before]
    if count > size:
        said.append(f"Showing {start + 1:,} to {min(start + size, count):,}.")
        for label, to in (("Previous", start - size), ("Next", start + size)):
            said.append(link(label, {"start": to}) if 0 <= to < count else None)
    return html.tag("p", said, kind="knn-note")


def waiting(label: str) -> html.Node:
    return html.tag("div", f"{label}…", html.tag("progress", aria_label=label), kind="knn-progress")
