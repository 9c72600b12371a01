"""How cells that are neither plain numbers nor labels become a feature, in new rows too."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from knn_core.datasets.columns import Column, durations_of, spelling
from knn_core.datasets.durations import Clock
from knn_core.datasets.times import DateFormat
from knn_core.support.checks import Floats

Conversion = Callable[[Column], Any]

SEPARATORS = ";|\n、\uff0c,/+"  # between several answers, the least ambiguous first
MOST_ANSWERS = 200
CELLS_READ = 300  # different ones, which are enough to judge a column of text by
TICKED = {"1", "true", "yes", "y", "x", "✓", "✔", "☑"}
UNTICKED = {"0", "false", "no", "n", "-"}


@dataclass(frozen=True)
class Ticks:
    """Reads a column that held one mark and blanks. Anything but yes or no is missing."""

    mark: str

    def __call__(self, column: Column) -> Floats:
        meanings = dict.fromkeys(["", *UNTICKED], 0.0)
        meanings |= dict.fromkeys([_as_mark(self.mark), *TICKED], 1.0)
        read = [meanings.get(_as_mark(label), np.nan) for label in column.labels.categories]
        return np.array([*read, 0.0])[column.labels.codes]


@dataclass(frozen=True)
class Durations:
    """Reads lengths of time, or times of day, in the unit of the training rows."""

    clock: Clock

    def __call__(self, column: Column) -> Floats:
        return durations_of(self.clock, column)


def units_of(conversions: Mapping[Any, Conversion]) -> dict[Any, str]:
    """The unit of each feature that is converted from durations: "seconds" or "minutes"."""
    return {
        name: convert.clock.unit_name
        for name, convert in conversions.items()
        if isinstance(convert, Durations)
    }


def _as_mark(label: str) -> str:
    """1.0 is the same mark as 1."""
    return spelling(re.sub(r"(?<=\d)[.,]0+$", "", label))


def conversion_of(column: Column, role: str) -> Conversion | None:
    if role == "text":
        return _sentences
    if role == "multiple":
        # The user may give this role to cells that the rule does not take for lists.
        joined = "".join(column.sample.labels.categories)
        surest = next((mark for mark in SEPARATORS if mark in joined), ";")
        return partial(_answers, separator_of(column) or surest)
    if role not in ("numeric", "binary"):
        return None
    if is_tick_box(column) and (role == "binary" or not column.is_numbers):
        return Ticks(column.labels.categories[0])
    if column.is_dates:
        return DateFormat.of(column).days
    return Durations(column.clock) if column.is_durations else None


def is_tick_box(column: Column) -> bool:
    """Whether every cell is blank or holds the same mark, such as x."""
    gaps = not column.is_continuous and 0 < column.filled < len(column.cells)
    if column.is_nominal or not gaps or column.sample.distinct > 2:
        return False
    marks = {spelling(label) for label in column.labels.categories}
    return len(marks) == 1 and not marks & UNTICKED


def is_zero_or_one(numbers: Floats) -> bool:
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


def some_cells(column: Column) -> list[str]:
    levels = column.sample.labels.categories
    return list(levels[:: len(levels) // CELLS_READ + 1])


def separator_of(column: Column) -> str | None:
    """What lies between a cell's answers, if the column's cells are lists."""
    cells = some_cells(column)
    return next((mark for mark in SEPARATORS if _are_lists(cells, mark)), None)


def _are_lists(cells: list[str], separator: str) -> bool:
    """Whether a few answers make many combinations. In "Leeds, UK", each part has one place."""
    if sum(separator in cell for cell in cells) < max(2, len(cells) / 4):
        return False
    lists = [answers_in(cell, separator) for cell in cells]
    first = {answers[0] for answers in lists if answers}
    later = {answer for answers in lists for answer in answers[1:]}
    count = len(first | later)
    repeating = sum(len({*answers}) < len(answers) for answers in lists)
    few = count <= min(MOST_ANSWERS, sum(map(len, lists)) / 1.5)
    return few and len(first & later) >= count / 4 and repeating <= len(lists) / 50


def answers_in(cell: str, separator: str) -> list[str]:
    """A semicolon always separates, since it is what joins the answers in `Dataset.X`."""
    parts = (part.strip(" '\"[]{}") for part in re.split(f"[;{separator}]", cell))
    return [part for part in parts if part]


def _sentences(column: Column) -> pd.Series:
    return pd.Series(column.labels).astype("str").fillna("")


def _answers(separator: str, column: Column) -> pd.Series:
    cells = [";".join(answers_in(cell, separator)) for cell in column.labels.categories]
    return pd.Series(np.array([*cells, ""], object)[column.labels.codes], dtype="str")
