"""Which rows are data: setting aside titles, units, totals and notes, and refusing long rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import Bools, Floats, InputError, Ints
from knn_core.table.cells import NO_NUMBER, among, flags, looks_numeric, matches, read_numbers
from knn_core.table.grid import Grid
from knn_core.table.header import Survey, find_header

_TOTAL = r"(?i)^((grand|sub)[ -]?)?(total[se]?|totaal|sums?|summe|gesamt\w*|somme|suma|итого|合計)"
TOTAL_ALONE, TOTAL = _TOTAL + ":?$", _TOTAL + r"($|[ :])"
AVERAGE = r"(?i)^(average|avg|mean|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio):?$"
FOOTNOTE = r"(?i)^[#*]|^(source|note)s?\b|\w:( |$)"


@dataclass(frozen=True)
class Layout:
    header: int | None  # its row in the grid
    names: list[str]  # one for each column of the grid, or blank
    body: Ints  # the rows that are data
    aside: dict[str, list[int]]  # the other rows that hold anything, by what they are
    row_names: bool


def find_layout(grid: Grid, header_line: int | None) -> Layout:
    """Sort a grid's rows. The header is on `header_line`, absent if that is 0, or else is found."""
    filled = np.zeros(len(grid.lines), np.int16)
    reach = np.zeros(len(grid.lines), np.int16)  # up to the last cell that holds anything
    for place, column in enumerate(grid.columns, 1):
        holds = flags(pc.binary_length(column).cast(pa.bool_()))
        filled += holds
        np.copyto(reach, place, where=holds)
    rows = np.flatnonzero(filled)
    if not len(rows):
        raise InputError("The file is empty.")

    survey = Survey(grid, rows)
    top, start = (
        find_header(survey) if header_line is None else _given_header(grid, rows, header_line)
    )
    first = start
    while top is not None and first < min(start + 3, len(survey) - 1):
        if survey.lines[first] != grid.lines[rows[first]] or not survey.describes_columns(first):
            break
        first += 1
    header, body = None if top is None else int(rows[top]), rows[first:]
    names = [""] * len(grid.columns) if header is None else grid.row(header)
    aside = {
        "above the table": rows[: start if top is None else top],
        "units or a description under the header": rows[start:first],
    }

    def set_aside(what: str, found: Bools) -> Ints:
        aside[what] = body[found]
        return body[~found] if len(aside[what]) else body

    body = set_aside("a repeat of the header", _repeats(grid, names, body))
    body = set_aside("a note", _notes(grid, survey, body, filled, reach))
    body = set_aside("another table below the first", _second_table(grid, survey, body))
    body = set_aside("a total or an average", _summaries(grid, survey, body))
    if not len(body):
        raise InputError("The file has column names but no rows of data.")
    row_names = header is not None and _has_row_names(grid, header, body, reach)
    _refuse_long_rows(grid, header, row_names, body, reach)
    names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    return Layout(
        header,
        ["", *names[:-1]] if row_names else names,
        body,
        {what: found.tolist() for what, found in aside.items() if len(found)},
        row_names,
    )


def _given_header(grid: Grid, rows: Ints, line: int) -> tuple[int | None, int]:
    if line == 0:
        return None, 0
    if not len(places := np.flatnonzero(grid.lines[rows] == line)):
        raise InputError(f"There is no header on {grid.line_word} {line}.")
    return int(places[0]), int(places[0]) + 1


def _repeats(grid: Grid, names: list[str], body: Ints) -> Bools:
    """Where two files were joined, header and all."""
    same = np.full(len(body), any(name and not name.isdigit() for name in names))
    for column, name in zip(grid.columns, names, strict=True):
        if same.any():
            same &= flags(pc.equal(column, name))[body]
    return same


def _notes(grid: Grid, survey: Survey, body: Ints, filled: np.ndarray, reach: np.ndarray) -> Bools:
    """Comments anywhere, and remarks below the table."""
    notes = np.zeros(len(body), bool)
    if survey.usual < 2:
        return notes
    first = int(survey.filled.any(axis=0).argmax())
    lone = (filled[body] == 1) & (reach[body] == first + 1)
    if lone.any():
        cells = grid.columns[first].take(body[lone])
        words = ~looks_numeric(cells) & ~among(cells, NO_NUMBER) | matches(cells, r"\d \p{L}{4}")
        at_end = np.flatnonzero(lone) > np.flatnonzero(~lone).max(initial=-1)
        label = among(cells, [text for text, n in survey.labels.get(first, {}).items() if n > 1])
        bare = grid.lengths[body[lone]] == 1
        notes[lone] = words & ~label & (bare | survey.numeric[first] | at_end)
    # A remark that happens to hold the separator: it comes last, and has none of the numbers.
    for place in range(len(body) - 1, max(len(body) - 20, 0), -1):
        cells = pa.array(grid.row(body[place]))
        if matches(cells[first : first + 1], FOOTNOTE)[0] and survey.numeric.any():
            notes[place] |= not looks_numeric(cells)[survey.numeric].any()
        if not notes[place]:
            break
    return notes


def _second_table(grid: Grid, survey: Survey, body: Ints) -> Bools:
    """Everything from a new header on: words where the numbers were, after a gap."""
    found = np.zeros(len(body), bool)
    after_gaps = np.flatnonzero(np.diff(grid.lines[body]) > 1) + 1
    for place in after_gaps[:10] if survey.numeric.sum() > 1 else ():
        cells = pa.array(grid.row(body[place])).filter(survey.numeric)
        if not looks_numeric(cells).any() and (~among(cells, NO_NUMBER)).sum() > 1:
            found[place:] = True
            break
    return found


def _summaries(grid: Grid, survey: Survey, body: Ints) -> Bools:
    """Rows that sum up others. "Total" may also be a label, as of an eclipse, so numbers decide."""
    found = np.zeros(len(body), bool)
    if len(body) < 3 or not survey.numeric.any():
        return found
    suspect = found.copy()
    for column in survey.wordy:
        suspect |= matches(grid.columns[column], TOTAL)[body]
    ending = {place: pa.array(grid.row(body[place])) for place in range(len(body))[2:][-4:]}
    for place, cells in ending.items():
        suspect[place] = matches(cells, f"{TOTAL}|{AVERAGE}").any()
    last = ending[len(body) - 1]
    unlabelled = len(body) > 4 and survey.labels and among(last.take(survey.wordy), [""]).all()
    suspect[-1] |= bool(unlabelled)
    if not suspect.any() or suspect.all():
        return found

    columns = [grid.columns[place].take(body) for place in np.flatnonzero(survey.numeric)[:8]]
    values = np.column_stack([read_numbers(column).values for column in columns])
    places, counted = np.flatnonzero(suspect), ~suspect[:, None] & ~np.isnan(values)
    sums = np.cumsum(np.where(counted, values, 0), axis=0)[places]
    means = sums / np.maximum(np.cumsum(counted, axis=0)[places], 1)
    at_end = places > np.flatnonzero(~suspect)[-1]
    adds_up = _agree(values[places], sums) | _agree(
        values[places], np.diff(sums, axis=0, prepend=0)
    )
    found[places] = adds_up & (at_end | (2 * adds_up.sum() > len(places)))
    for place, is_mean in zip(places[at_end], _agree(values[places], means)[at_end], strict=True):
        if place in ending:
            cells = ending[place]
            total, average = matches(cells, TOTAL_ALONE), matches(cells, AVERAGE)
            once = (survey.text == cells.to_numpy(zero_copy_only=False)).sum(axis=0) < 2
            found[place] |= (once & (total | average & (is_mean | survey.numeric))).any()
    return found


def _agree(rows: Floats, expected: Floats) -> Bools:
    close = np.isclose(rows, expected, rtol=0.01) & (expected != 0)
    return 2 * close.sum(axis=1) > (~np.isnan(rows)).sum(axis=1)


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
            f"Line {grid.lines[long[0]]} has {reach[long[0]]} cells, but the table has {named} "
            f"columns.{others} A value that contains the separator needs double quotes around it."
        )
