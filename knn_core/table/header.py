"""Where a table starts, and which row, if any, names its columns.

A header gives itself away by having words where the rows below have numbers, or words that never
come up again where they have labels.
"""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
import pyarrow as pa

from knn_core.support.checks import Ints
from knn_core.table.cells import NO_NUMBER, among, looks_numeric, read_numbers
from knn_core.table.grid import HEAD, Grid

UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,5}[%°/²³µ$€£].{0,5}|[kcmn]?[gmlsjw]|k?(cal|pa|hz)|h|min|in|ft|lbs?|mmhg"
    r"|pp[mb]|usd|eur|(year|yr|day|hour|unit)s?|count|int(eger)?|float|double|numeric|[-:=+]+",
    re.IGNORECASE,
)
REMARK = re.compile(r"[#%@].+|.*:")
DIRECTIVE = re.compile(r"@(attribute|inputs?|outputs?) ", re.IGNORECASE)  # as in ARFF
RULE = re.compile(r"[-:=+]{2,}|")


class Survey:
    """The first rows of a grid and a sample of the rest. A row is a place among these."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        openings = grid.columns[0].take(rows[:HEAD]).to_pylist()
        remarks = len(list(takewhile(REMARK.fullmatch, openings))) % len(openings)
        later = rows[(remarks + len(rows)) // 2 :]
        picked = np.union1d(rows[:HEAD], later[:: max(len(later) // 100, 1)])
        cells = pa.concat_arrays([column.take(picked).combine_chunks() for column in grid.columns])

        def table(values: np.ndarray) -> np.ndarray:
            return values.reshape(len(grid.columns), -1).T

        self.lines, self.lengths = grid.lines[picked], grid.lengths[picked]
        self.text = table(cells.to_numpy(zero_copy_only=False))
        self.filled = self.text != ""
        given = ~table(among(cells, NO_NUMBER))
        self.number = given & table(looks_numeric(cells))
        self.word = given & ~self.number

        # What the columns hold is judged from the later rows, well clear of any titles.
        low = picked >= later[0]
        self.numeric = self.number[low].sum(axis=0) > self.word[low].sum(axis=0)
        self.wordy = np.flatnonzero(~self.numeric & self.word[low].any(axis=0))
        self.usual = float(np.median(self.filled[low].sum(axis=1)))
        self.length = int(np.bincount(self.lengths[low]).argmax())
        tallies = {int(c): Counter(self.text[self.word[:, c], c]) for c in self.wordy}
        self.labels = {c: n for c, n in tallies.items() if n.total() >= 1.3 * len(n)}

    def __len__(self) -> int:
        return len(self.lines)

    def numbers(self, row: int) -> int:
        return int(self.number[row, self.numeric].sum())

    def misfits(self, row: int) -> int:
        """How many words a row has where numbers belong."""
        return int(self.word[row, self.numeric].sum())

    def familiar(self, row: int) -> bool:
        """Whether a row's words come up again in their columns, as labels do and names do not."""
        if not self.labels:
            return False
        copies = (self.text == self.text[row]).all(axis=1).sum()
        seen = sum(tally[self.text[row, c]] > copies for c, tally in self.labels.items())
        return 2 * seen >= len(self.labels)

    def is_data(self, row: int) -> bool:
        if 2 * self.filled[row].sum() <= self.usual or self.text[row, 0].endswith(":"):
            return False
        return self.numbers(row) > self.misfits(row) if self.numeric.any() else self.familiar(row)

    def could_be_header(self, row: int) -> bool:
        filled = self.filled[row].sum()
        full = 2 * filled > self.usual or (filled == 1 and self.filled[row, 1:2].any())
        misfits, numeric = self.misfits(row), self.numeric.sum()
        wordy = (misfits > 0 and 2 * (misfits + 1) > numeric) or not numeric
        if DIRECTIVE.match(self.text[row, 0]):
            return False
        split = self.lengths[row] > 1 or self.length == 1
        return bool(full and wordy and split and (misfits > 1 or not self.familiar(row)))

    def describes_columns(self, row: int) -> bool:
        """Whether a row just under the header holds units, descriptions or a ruled line."""
        blank = self.labels and self.numeric.any() and not self.filled[row, self.numeric].any()
        wordy = (self.misfits(row) or blank) and not self.numbers(row) and not self.familiar(row)
        return bool(wordy) or all(map(RULE.fullmatch, self.text[row]))


def find_header(survey: Survey) -> tuple[int | None, int]:
    """The header's row, if there is one, and the row after it or else the first of the data."""
    head = range(min(len(survey), HEAD))
    data = next((row for row in head if survey.is_data(row)), None)
    if above := [row for row in head[:data] if survey.could_be_header(row)]:
        top = above[0] if data is None else _best_header(survey, above, data)
        return top, top + 1
    if data is None:
        return None, 0
    if _numbers_the_columns(survey, data):
        return data, data + 1
    while data and survey.filled[data - 1].sum() > 1:
        if survey.misfits(data - 1) and not survey.familiar(data - 1):
            break
        data -= 1  # data too, only with many cells missing or a stray word
    return None, data


def _best_header(survey: Survey, candidates: list[int], data: int) -> int:
    # Among equals the first is the header, and those that follow it describe the columns.
    # But in a narrow table any "name, value" line fills a row, so there it is the last.
    narrow = survey.usual <= 2 and survey.numeric.any()

    def merit(row: int) -> tuple[object, ...]:
        cells = survey.text[row, survey.filled[row]]
        remark = bool(REMARK.fullmatch(cells[0]))
        units = 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        blank_lines_below = survey.lines[data] - survey.lines[row] - (data - row)
        return (
            abs(survey.lengths[row] - survey.length) <= 1,
            row == candidates[0] or not units,
            row == candidates[0] or not survey.familiar(row),
            min(len(set(cells)), survey.length),
            not remark,
            -blank_lines_below,
            len(cells) <= survey.length,
            row if remark or narrow else -row,
        )

    return max(candidates, key=merit)


def _numbers_the_columns(survey: Survey, row: int) -> bool:
    """Whether a row of rising numbers is a header, like 0, 1, 2 or 2019, 2020, 2021."""

    def values_of(row: int) -> np.ndarray:
        return read_numbers(pa.array(survey.text[row, survey.number[row]], pa.string())).values

    def rises_by(step: float, values: np.ndarray) -> bool:
        return len(values) > 1 and step > 0 and np.allclose(np.diff(values), step)

    values, below = values_of(row), range(row + 1, min(row + 6, len(survey)))
    if len(values) > 7 and (np.diff(values) > 0).all():  # wavelengths, say
        return not survey.familiar(row) and not any(
            (np.diff(values_of(other)) >= 0).all() for other in below
        )
    step = values[1] - values[0] if len(values) > 1 else 0
    if not rises_by(step, values) or survey.familiar(row):
        return False
    if all(rises_by(step, values_of(other)) for other in below):
        return False
    if len(values) > 3:
        return True
    fractions = any("." in cell for other in below for cell in survey.text[other, survey.numeric])
    counts = values[0] <= 1 and step == 1 and (fractions or survey.labels or survey.misfits(row))
    years = 1900 <= values[0] < values[-1] <= 2100
    return bool(counts or years) and all(map(str.isdigit, survey.text[row, survey.number[row]]))
