"""Where a table starts, and which row, if any, names its columns.

A header can be recognised in two ways. It has words where the rows below have numbers. Or it has
words that never occur again, where the rows below have repeating labels.
"""

import re
from collections import Counter
from itertools import takewhile

import numpy as np
import pyarrow as pa

from knn_core.support.checks import Ints
from knn_core.table.cells import NO_NUMBER, among, as_text, looks_numeric, read_numbers
from knn_core.table.grid import HEAD, Grid

UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,5}[%°/²³µ$€£].{0,5}|[kcmn]?[gmlsjw]|k?(cal|pa|hz)|h|min|in|ft|lbs?|mmhg"
    r"|pp[mb]|usd|eur|(year|yr|day|hour|unit)s?|count|int(eger)?|float|double|numeric|[-:=+]+",
    re.IGNORECASE,
)
REMARK = re.compile(r"[#%@].+|.*:")
RULE = re.compile(r"[-:=+]{2,}|")


class RowSample:
    """Facts about the first and last rows of a grid, and about a sample of those between."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        openings = as_text(grid.columns[0].take(rows[:HEAD])).to_pylist()
        remarks = len(list(takewhile(REMARK.fullmatch, openings))) % len(openings)
        later = rows[(remarks + len(rows)) // 2 :]
        self.rows = np.unique(np.r_[rows[:HEAD], later[:: len(later) // 100 + 1], rows[-20:]])
        self.lines, self.lengths = grid.lines[self.rows], grid.lengths[self.rows]
        cells = grid.take(self.rows)
        self.text, blank, number = (
            np.array(flat).reshape(-1, len(self.rows)).T
            for flat in (cells, among(cells, NO_NUMBER), looks_numeric(cells))
        )
        self.number, self.filled, word = number, self.text != "", ~blank & ~number

        # What the columns hold is judged from the later rows, well clear of any titles.
        low = self.rows >= later[0]
        self.numeric = number[low].sum(axis=0) > word[low].sum(axis=0)
        self.wordy = np.flatnonzero(~self.numeric & word[low].any(axis=0))
        self.usual = np.median(self.filled[low].sum(axis=1))
        self.length = np.bincount(self.lengths[low]).argmax()
        tallies = {column: Counter(self.text[word[:, column], column]) for column in self.wordy}
        # Surveys export a tick as the name of its column, so such a name may well come up again.
        ticks = {c for c, n in tallies.items() if len(n) == 1 and not self.filled[low, c].all()}
        self.labels = {
            c: n for c, n in tallies.items() if n.total() >= 1.3 * len(n) and c not in ticks
        }

        self.numbers = number[:, self.numeric].sum(axis=1)
        self.misfits = word[:, self.numeric].sum(axis=1)  # words where numbers belong
        # A row is familiar if its words occur again in their columns. Column names do not.
        copies = Counter(map(tuple, self.text))
        seen = [
            sum(tally[row[column]] > own for column, tally in self.labels.items())
            for row, own in ((row, copies[tuple(row)]) for row in self.text)
        ]
        self.familiar = 2 * np.array(seen) >= max(len(self.labels), 1)


def find_header(sample: RowSample) -> tuple[int | None, int]:
    """The header's place in the sample, if there is one, and where the table starts."""
    filled, numeric = sample.filled.sum(axis=1), sample.numeric.sum()
    full, misfits, familiar = 2 * filled > sample.usual, sample.misfits, sample.familiar
    is_data = full & (sample.numbers > misfits if numeric else familiar)
    starts = np.flatnonzero(is_data[:HEAD]).tolist()
    data = next((row for row in starts if not sample.text[row, 0].endswith(":")), None)
    could_be_header = (
        (full | ((filled == 1) & sample.filled[:, 1:2].any(axis=1)))
        & (((misfits > 0) & (2 * (misfits + 1) > numeric)) | (numeric == 0))
        & ((sample.lengths > 1) | (sample.length == 1))
        & ((misfits > 1) | ~familiar)
    )
    if above := np.flatnonzero(could_be_header[:HEAD][:data]).tolist():
        top = above[0] if data is None else _best_header(sample, above, data)
        return top, top
    if data is not None and _numbers_the_columns(sample, data):
        return data, data
    while data and filled[data - 1] > 1 and (familiar[data - 1] or not misfits[data - 1]):
        data -= 1  # this row is data too, but has many missing cells or a word
    return None, data or 0


def describes_columns(sample: RowSample, top: int, row: int) -> bool:
    """Whether a row just under the header holds units, descriptions or a ruled line."""
    blank = sample.labels and sample.numeric.any() and not sample.filled[row, sample.numeric].any()
    # A name that is merged downwards comes up again, but is no label.
    merged = (sample.text[row] == sample.text[top])[sample.wordy].all()
    wordy = (sample.misfits[row] or blank) and not sample.numbers[row]
    ruled = all(map(RULE.fullmatch, sample.text[row]))
    return bool(wordy and (merged or not sample.familiar[row])) or ruled


def header_rows(sample: RowSample, top: int) -> list[int]:
    """The header's row or, where only groups above names tell the columns apart, both rows."""
    for upper in (top, top - 1):
        lower = upper + 1
        if upper < 0 or lower + 1 >= len(sample.rows) or REMARK.fullmatch(sample.text[upper, 0]):
            continue
        worded = sample.misfits[lower] and not sample.numbers[lower]
        # The first column often has no name, and a title above it does not give it one.
        columns = np.union1d(np.flatnonzero(sample.numeric), sample.wordy)[int(upper < top) :]
        pair = sample.text[[upper, lower]][:, columns].tolist()
        apart = [len(set(names) - {""}) for names in (*pair, joined_names(*pair))]
        if apart[2] > max(apart[:2]) and (worded or _numbers_the_columns(sample, lower)):
            return [upper, lower]
    return [top]


def joined_names(upper: list[str], lower: list[str]) -> list[str]:
    """Join two header rows into names such as "Sepal length".

    An upper name applies up to the next one. The last applies for as long as the lower names
    repeat.
    """
    names, group, uses = [], "", Counter(lower)
    last = max((place for place, name in enumerate(upper) if name), default=0)
    for place, (above, below) in enumerate(zip(upper, lower, strict=True)):
        group = above or (group if below and (place < last or uses[below] > 1) else "")
        names.append(below if group == below else f"{group} {below}".strip())
    return names


def _best_header(sample: RowSample, candidates: list[int], data: int) -> int:
    # Among equals the first is the header, and those that follow it describe the columns.
    # But in a narrow table any "name, value" line fills a row, so there it is the last.
    narrow = sample.usual <= 2 and sample.numeric.any()

    def preference(row: int) -> tuple[object, ...]:
        cells = sample.text[row, sample.filled[row]]
        remark = bool(REMARK.fullmatch(cells[0]))
        units = 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        blank_lines_below = sample.lines[data] - sample.lines[row] - (data - row)
        return (
            abs(sample.lengths[row] - sample.length) <= 1,
            row == candidates[0] or not units,
            row == candidates[0] or not sample.familiar[row],
            min(len(set(cells)), sample.length),
            not remark,
            -blank_lines_below,
            len(cells) <= sample.length,
            row if remark or narrow else -row,
        )

    return max(candidates, key=preference)


def _numbers_the_columns(sample: RowSample, row: int) -> bool:
    """Whether a row of numbers is a header, like 0, 1, 2 or 2010, 2015, 2022."""
    values, *below = (
        read_numbers(pa.array(sample.text[other, sample.number[other]], pa.string())).values
        for other in range(row, min(row + 6, len(sample.rows)))
    )
    steps, cells = np.diff(values), sample.text[row, sample.number[row]]
    if len(values) < 2 or sample.familiar[row]:
        return False
    if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells) and steps.all():
        return not any(((other >= 1900) & (other < 2100)).all() for other in below)
    if len(values) > 7:  # such as wavelengths
        return all(steps > 0) and not any((np.diff(other) >= 0).all() for other in below)
    if all(len(other) == len(values) and np.allclose(np.diff(other), steps) for other in below):
        return False
    if len(values) > 3:
        return bool(steps[0] > 0) and np.allclose(steps, steps[0])
    fractions = any((other % 1).any() for other in below)
    counts = " ".join(cells) in ("0 1", "1 2", "0 1 2", "1 2 3")
    return counts and bool(fractions or sample.labels or sample.misfits[row])
