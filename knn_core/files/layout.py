"""Which rows are data: finding the header, and setting aside titles, units, totals and notes."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.checks import Bools, InputError, Ints
from knn_core.files.cells import NO_NUMBER, among, flags, looks_numeric, matches, read_numbers
from knn_core.files.grid import HEAD, Grid

UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°/²³µ$€£].*|[kcmn]?[gmlsjw]|k?(cal|pa|hz)|h|min|in|ft|lbs?|mmhg|pp[mb]|usd"
    r"|eur|(year|yr|day|hour|unit)s?|count|int(eger)?|float|double|numeric|continuous|[-:=+]+",
    re.IGNORECASE,
)
TOTAL = (
    r"(?i)^((grand|sub)[ -]?)?(totals?|totale|totaal|sums?|summe|gesamt\w*|somme|suma|итого|合計|合计)"
    r"\b.{0,20}$"
)
AVERAGE = r"(?i)^(average|avg|mean|median|mittelwert|moyenne|m[eé]dia|promedio):?$"


@dataclass(frozen=True)
class Layout:
    header: int | None  # its row in the grid
    names: list[str]  # one for each column of the grid, or blank
    body: Ints  # the rows that are data
    aside: dict[str, list[int]]  # the other rows that hold anything, by what they are
    row_names: bool


class _Survey:
    """The first rows of a grid, and what its columns hold further down."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        later = rows[len(rows) // 2 :]
        picked = np.union1d(rows[:HEAD], later[:: max(len(later) // 100, 1)])
        cells = pa.concat_arrays([column.take(picked).combine_chunks() for column in grid.columns])

        def table(values: np.ndarray) -> np.ndarray:
            return values.reshape(len(grid.columns), -1).T

        self.rows, self.lengths = picked, grid.lengths[picked]
        self.text = table(cells.to_numpy(zero_copy_only=False))
        self.filled = self.text != ""
        given, distinct = ~table(among(cells, NO_NUMBER)), cells.dictionary_encode()
        self.number = given & table(looks_numeric(distinct.dictionary)[distinct.indices.to_numpy()])
        self.word = given & ~self.number
        low = picked >= later[0]
        self.numeric = self.number[low].sum(axis=0) > self.word[low].sum(axis=0)
        self.usual = float(np.median(self.filled[low].sum(axis=1)))
        self.length = int(np.bincount(self.lengths[low]).argmax())
        self.wordy = np.flatnonzero(~self.numeric & self.word[low].any(axis=0))
        tallies = {c: Counter(self.text[self.word[:, c], c]) for c in self.wordy}
        self.labels = {c: n for c, n in tallies.items() if n.total() >= 1.3 * len(n)}

    def numbers(self, row: int) -> int:
        return int(self.number[row, self.numeric].sum())

    def misfits(self, row: int) -> int:
        """How many words a row has where numbers belong."""
        return int(self.word[row, self.numeric].sum())

    def familiar(self, row: int) -> bool:
        """Whether a row's words come up again in their columns, as labels do and names do not."""
        copies = (self.text == self.text[row]).all(axis=1).sum()
        seen = sum(tally[self.text[row, c]] > copies for c, tally in self.labels.items())
        return seen > 0 and 2 * seen >= len(self.labels)

    def is_data(self, row: int) -> bool:
        if 2 * self.filled[row].sum() <= self.usual or self.text[row, 0].endswith(":"):
            return False
        if self.numeric.any():
            return self.numbers(row) > self.misfits(row)
        return self.familiar(row)

    def could_be_header(self, row: int) -> bool:
        filled = self.filled[row].sum()
        return bool(
            (2 * filled > self.usual or (filled == 1 and self.filled[row, 1:2].any()))
            and 2 * (self.misfits(row) + 1) > self.numeric.sum()
            and (self.misfits(row) or not self.numeric.any())
            and self.lengths[row] > 1
            and not self.familiar(row)
        )

    def is_units(self, row: int) -> bool:
        cells = self.text[row, self.filled[row]]
        return 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) > len(cells)

    def counts_columns(self, row: int) -> bool:
        """Whether a row of numbers names the columns, like 0, 1, 2 or 2019, 2020, 2021."""

        def ladder(row: int) -> np.ndarray:
            values = read_numbers(pa.array(self.text[row, self.number[row]], pa.string())).values
            steps = np.diff(values)
            even = len(steps) and steps[0] > 0 and np.allclose(steps, steps[0])
            return values if even else values[:0]

        values = ladder(row)
        if not len(values) or row + 1 == len(self.rows) or self.familiar(row):
            return False
        below = range(row + 1, min(row + 6, len(self.rows)))
        if all(len(ladder(other)) for other in below):
            return False
        whole = all(cell.isdigit() for cell in self.text[row, self.number[row]])
        fractions = any("." in cell for other in below for cell in self.text[other, self.numeric])
        return bool(
            len(values) > 3
            or (whole and 1900 <= values[0] < values[-1] <= 2100)
            or (
                whole
                and values[0] <= 1
                and values[1] - values[0] == 1
                and (fractions or self.labels)
            )
        )


def find_layout(grid: Grid, header_line: int | None) -> Layout:
    """Sort a grid's rows. The header is on `header_line`, absent if that is 0, or else is found."""
    filled = np.zeros(len(grid.lines), np.int16)
    reach = np.zeros(len(grid.lines), np.int16)  # up to the last cell that holds anything
    for place, column in enumerate(grid.columns, 1):
        holds = flags(pc.not_equal(column, ""))
        filled += holds
        reach[holds] = place
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise InputError("The file is empty.")
    survey = _Survey(grid, rows)
    top, start = _find_header(survey)
    if header_line is not None:
        places = np.flatnonzero(grid.lines[survey.rows] == header_line)
        if header_line and not len(places):
            raise InputError(f"There is no header on {grid.line_word} {header_line:,}.")
        top = int(places[0]) if header_line else None
        start = top + 1 if top is not None else 0
    first = start
    while top is not None and first < min(start + 3, len(survey.rows) - 1):
        odd = survey.misfits(first) and not survey.numbers(first) and not survey.familiar(first)
        if not (odd or all(re.fullmatch(r"[-:=+]{2,}|", cell) for cell in survey.text[first])):
            break
        first += 1
    header = None if top is None else int(rows[top])
    body = rows[first:]
    aside = {
        "above the table": rows[: start if top is None else top],
        "units or a description under the header": rows[start:first],
    }
    names = [""] * len(grid.columns) if header is None else grid.row(header)
    for what, found in (
        ("a repeat of the header", _repeats(grid, names, body)),
        ("a note", _notes(grid, survey, body, filled, reach)),
    ):
        aside[what], body = body[found], body[~found]
    aside["a total or an average"] = totals = _totals(grid, survey, body)
    body = np.setdiff1d(body, totals, assume_unique=True) if len(totals) else body
    if not len(body):
        raise InputError("The file has column names but no rows of data.")
    row_names = header is not None and _has_row_names(grid, header, body, reach)
    if row_names:
        names = ["", *names[:-1]]
    _refuse_long_rows(grid, header, row_names, body, reach)
    found_aside = {what: found.tolist() for what, found in aside.items() if len(found)}
    return Layout(header, names, body, found_aside, row_names)


def _find_header(survey: _Survey) -> tuple[int | None, int]:
    """The header's place in the survey, if there is a header, and the place of the next row."""
    head = range(min(len(survey.rows), HEAD))
    data = next((row for row in head if survey.is_data(row)), None)
    above = [row for row in head[:data] if survey.could_be_header(row)]
    if above:
        # Among equals the first is the header, and those that follow it describe the columns.
        # But in a narrow table any "name, value" line fills a row, so there it is the last.
        narrow = survey.usual <= 2 and survey.numeric.any()

        def merit(row: int) -> tuple[bool, bool, bool, int, int]:
            cells = survey.text[row, survey.filled[row]]
            remark = cells[0].endswith(":") or (cells[0][0] in "#%@" and len(cells[0]) > 1)
            return (
                abs(survey.lengths[row] - survey.length) <= 1,
                not remark,
                row == above[0] or not survey.is_units(row),
                min(len(set(cells)), survey.length),
                row if remark or narrow else -row,
            )

        top = above[0] if data is None else max(above, key=merit)
        return top, top + 1
    if data is None:
        return None, 0
    if survey.counts_columns(data):
        return data, data + 1
    while data and not survey.misfits(data - 1) and survey.filled[data - 1].sum() > 1:
        data -= 1  # data too, only with many cells missing
    return None, data


def _repeats(grid: Grid, names: list[str], body: Ints) -> Bools:
    """Where two files were joined, header and all."""
    same = np.full(len(body), any(name and not name.isdigit() for name in names))
    for column, name in zip(grid.columns, names, strict=True):
        if same.any():
            same &= flags(pc.equal(column, name))[body]
    return same


def _notes(grid: Grid, survey: _Survey, body: Ints, filled: np.ndarray, reach: np.ndarray) -> Bools:
    """Comments anywhere, and remarks below the table."""
    lone = filled[body] == 1
    notes = np.zeros(len(body), bool)
    if not len(body) or survey.usual < 2:
        return notes
    first = int(survey.filled.any(axis=0).argmax())
    column = grid.columns[first]
    if (lone := lone & (reach[body] == first + 1)).any():
        cells = column.take(body[lone])
        words = ~looks_numeric(cells) & ~among(cells, NO_NUMBER)
        at_end = np.flatnonzero(lone) > np.flatnonzero(~lone).max(initial=-1)
        sentence = matches(cells, r"^[#*%]|:|\S+ \S+ \S+")
        label = among(cells, list(survey.labels.get(first, ()))) & ~sentence
        bare = grid.lengths[body[lone]] == 1
        notes[lone] = words & (bare | survey.numeric[first] | (at_end & ~label))
    # A remark that happens to hold the separator: it comes last, and has none of the numbers.
    for place in range(len(body) - 1, max(len(body) - 20, 0), -1):
        cells = pa.array(grid.row(body[place]))
        opening = matches(cells[first : first + 1], r"(?i)^[#*]|^(source|note)s?\b|\w:( |$)")[0]
        wordy = survey.numeric.any() and not looks_numeric(cells)[survey.numeric].any()
        notes[place] |= opening and wordy
        if not notes[place]:
            break
    return notes


def _totals(grid: Grid, survey: _Survey, body: Ints) -> Ints:
    """Rows that sum up others. "Total" may also be a label, as of an eclipse, so numbers decide."""
    numeric = np.flatnonzero(survey.numeric)
    if len(body) < 3 or not len(numeric):
        return body[:0]
    ending = body[-min(len(body) - 2, 4) :]
    named = np.zeros(len(grid.lines), bool)
    for place, column in enumerate(grid.columns):
        if survey.word[:, place].any() and not survey.numeric[place]:
            named |= matches(column, TOTAL)
    last = [pa.array(grid.row(row)) for row in ending]
    named[ending] = [matches(cells, TOTAL).any() for cells in last]
    averages = ending[[matches(cells, AVERAGE).any() for cells in last]]
    unlabelled = bool(survey.labels) and not any(last[-1][c].as_py() for c in survey.wordy)
    suspects = body[named[body]]
    if not (len(suspects) or len(averages) or unlabelled):
        return body[:0]

    values = np.column_stack(
        [read_numbers(grid.columns[place].take(body)).values for place in numeric[:8]]
    )
    plain = ~named[body] & ~np.isin(body, averages)
    sums = np.nancumsum(np.where(plain[:, None], values, 0), axis=0)

    def agree(rows: np.ndarray, expected: np.ndarray) -> Bools:
        close = np.isclose(rows, expected, rtol=0.01) & (expected != 0)
        return 2 * close.sum(axis=-1) > (~np.isnan(rows)).sum(axis=-1)

    places = np.searchsorted(body, suspects)
    since_last = np.diff(sums[places], axis=0, prepend=0)
    adds_up = agree(values[places], since_last) | agree(values[places], sums[places])
    at_end = places > np.flatnonzero(plain).max(initial=-1)
    is_label = 2 * (~adds_up & ~at_end).sum() > (adds_up & ~at_end).sum()
    totals = suspects[:0] if is_label else suspects[adds_up | at_end]
    if is_label and adds_up[-1] and at_end[-1]:
        totals = suspects[-1:]
    for row in averages:
        cells = grid.row(row)
        common = any(tally[cells[c]] > 1 for c, tally in survey.labels.items())
        if not common and np.searchsorted(body, row) > np.flatnonzero(plain).max(initial=-1):
            totals = np.append(totals, row)
    if unlabelled and plain[-1] and agree(values[-1], sums[-2]) and len(body) > 4:
        totals = np.append(totals, body[-1])
    return np.sort(totals)


def _has_row_names(grid: Grid, header: int, body: Ints, reach: np.ndarray) -> bool:
    """R writes a name before each row, and no column name above those names."""
    return bool(
        np.median(reach[body]) == grid.lengths[header] + 1
        and grid.lengths[body].min() > grid.lengths[header]
        and pc.count_distinct(grid.columns[0].take(body)).as_py() == len(body)
    )


def _refuse_long_rows(
    grid: Grid, header: int | None, row_names: bool, body: Ints, reach: np.ndarray
) -> None:
    """There is no telling which cell is the extra one, and a guess would shift the rest."""
    if header is None:
        width = named = int(np.bincount(grid.lengths[body]).argmax())
    else:
        width, named = grid.lengths[header] + row_names, reach[header] + row_names
    long = body[(grid.lengths[body] > width) & (reach[body] > named)]
    if len(long):
        others = f" So do {len(long) - 1:,} more." if len(long) > 1 else ""
        raise InputError(
            f"Line {grid.lines[long[0]]:,} has {reach[long[0]]} cells, but the table has {named} "
            f"columns.{others} A value that contains the separator needs double quotes around it."
        )
