"""Which rows are data: setting aside titles, units, totals and notes, and refusing long rows."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knn_core.support.checks import Bools, InputError, Ints
from knn_core.support.wording import listed, quoted
from knn_core.table import non_data
from knn_core.table.cells import looks_numeric
from knn_core.table.grid import HEAD, Grid
from knn_core.table.header import (
    RowSample,
    describes_columns,
    find_header,
    header_rows,
    joined_names,
)
from knn_core.table.precedent import Precedent

ROW_NAMES = "row names"
UNITS = "units or a description under the header"


@dataclass(frozen=True)
class Layout:
    header: int  # the line on which it starts, or 0
    names: list[str]  # one for each column of the grid, or blank
    body: Ints  # the rows that are data
    empty: Bools  # which of those have no cell filled, as only new rows may
    aside: frozenset[tuple[str, ...]]  # some of the others, without their empty cells
    notes: list[str]


def find_layout(grid: Grid, line: int | None, precedent: Precedent | None) -> Layout:
    """Sort a grid's rows. The header is on `line`, absent if that is 0, or else is found."""
    filled = grid.filled()
    if not filled.any():
        raise InputError("The file is empty.")
    empty: Bools = np.logical_not(filled.any(axis=0))
    body = np.flatnonzero(~empty)
    sample = RowSample(grid, body)
    places, start = _header(grid, sample, body, 1 if grid.declared else line, precedent)
    header = body[places]
    names = [""] * len(grid.columns) if not places else grid.row(header[0])
    names = joined_names(names, grid.row(header[1])) if len(places) > 1 else names
    notes, aside = [], set[tuple[str, ...]]()

    def set_aside(what: str, rows: Ints) -> Ints:
        if len(rows):
            word, lines = grid.line_word.capitalize(), listed(grid.lines[rows])
            which = f"{word}s {lines} were" if len(rows) > 1 else f"{word} {lines} was"
            example = quoted(" ".join(_filled_cells(grid, rows[0])))
            notes.append(f"{which} skipped ({what}): {example}.")
            aside.update(
                _filled_cells(grid, row) for row in rows[:20] if "another table" not in what
            )
        return body[~np.isin(body, rows)]

    body = set_aside("above the table", body[:start])[len(places) :]
    if places and not grid.declared:
        body = set_aside(
            "a repeat of the header", non_data.repeats(grid, grid.row(header[0]), body)
        )
    if precedent:
        body = set_aside("as in the first file", _seen_before(grid, body, precedent))
    elif not grid.declared:
        if places:
            under = np.flatnonzero(np.isin(sample.rows[:-1], body[:3])).tolist()
            top = np.searchsorted(sample.rows[:-1], header[0]).item()
            described = takewhile(lambda row: describes_columns(sample, top, row), under)
            body = set_aside(UNITS, sample.rows[list(described)])
        body = set_aside("a note", non_data.notes(grid, sample, body, filled))
        body = set_aside("another table below the first", non_data.second_table(grid, sample, body))
        body = set_aside("a total or an average", non_data.summaries(grid, sample, body))
    if not len(body):
        raise InputError("The file has column names but no rows of data.")

    if len(places) > 1:
        notes.append(f"The names on {grid.line_word}s {listed(grid.lines[header])} were joined.")
    names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    width = named = np.bincount(grid.lengths[body]).argmax()
    if places:
        width = grid.lengths[header].max()
        named = np.flatnonzero(filled[:, header].any(axis=1))[-1] + 1
        expected = not grid.declared and (precedent is None or ROW_NAMES in precedent.kinds)
        if expected and _has_row_names(grid, body, filled, width):
            notes.append(
                "The header has one name too few, so the first column is row names, as in R."
            )
            names, width, named = ["", *names[:-1]], width + 1, named + 1
    _refuse_long_rows(grid, body[(grid.lengths > width)[body]], filled, int(named))
    if precedent:  # an empty row above the last keeps its place, so that the answers line up
        between = np.flatnonzero(empty[: body[-1]])
        body = np.union1d(body, between[between > (header[-1] if places else body[0])])
    line = int(grid.lines[header[0]]) if places else 0
    return Layout(line, names, body, empty[body], frozenset(aside), notes)


def _header(
    grid: Grid, sample: RowSample, rows: Ints, line: int | None, precedent: Precedent | None
) -> tuple[list[int], int]:
    """The places among `rows` of the header's lines, and how many rows lie above the table."""
    if line == 0:
        return [], 0
    if line is not None and line not in grid.lines[rows]:
        raise InputError(f"There is no header on {grid.line_word} {line}.")
    top = None if line is None else int(np.searchsorted(grid.lines[rows], line))
    if precedent:
        head = sample.text[:HEAD].tolist()
        known: dict[tuple[int, ...], int] = {
            (at,): precedent.recognises(row) for at, row in enumerate(head)
        }
        for at, pair in enumerate(pairwise(head[:20])):
            known[at, at + 1] = precedent.recognises(joined_names(*pair))
        best = max((at for at in known if top in (None, at[0])), key=known.__getitem__, default=())
        if known.get(best):
            return list(best), best[0]
        if top is None and not precedent.has_header:
            return [], 0
    if top is not None:
        # The line that was found may be given back, and must then mean the same.
        both = top < HEAD and not grid.declared and header_rows(sample, top) == [top, top + 1]
        return [top, top + 1] if both else [top], top
    top, start = find_header(sample)
    places = [] if top is None else header_rows(sample, top)
    return places, places[0] if places else start


def _filled_cells(grid: Grid, row: int) -> tuple[str, ...]:
    return tuple(filter(None, grid.row(row)))


def _seen_before(grid: Grid, body: Ints, precedent: Precedent) -> Ints:
    """Find the first file's titles, units and footnotes again, perhaps with fewer units."""
    ends = np.union1d(body[:20], body[-20:]) if precedent.aside else body[:0]

    def seen(row: int) -> bool:
        cells = _filled_cells(grid, row)
        wordy = row in body[:3] and len(cells) > 1 and not looks_numeric(pa.array(cells)).any()
        return any(cells == old or (wordy and set(cells) < set(old)) for old in precedent.aside)

    return ends[np.array([seen(row) for row in ends], bool)]


def _has_row_names(grid: Grid, body: Ints, filled: Bools, width: int) -> bool:
    """R writes a name before each row, and no column name above those names."""
    longer = grid.lengths[body].min() > width and filled[width, body].mean() > 0.5
    return bool(longer) and len(pc.unique(grid.columns[0].take(body))) == len(body)


def _refuse_long_rows(grid: Grid, longer: Ints, filled: Bools, named: int) -> None:
    """Refuse rows with extra cells. Guessing which cell is extra could shift the others."""
    if len(long := longer[filled[named:, longer].any(axis=0)]):
        others = f" {len(long) - 1:,} more lines have too many cells." if len(long) > 1 else ""
        if len(long) == 2:
            others = " One more line has too many cells."
        raise InputError(
            f"Line {grid.lines[long[0]]} has {np.flatnonzero(filled[:, long[0]])[-1] + 1} cells, "
            f"but the table has {named} columns.{others} A value that contains the separator "
            "needs double quotes around it."
        )
