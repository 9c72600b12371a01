"""A file's cells as text, before anything is known about them, and the limits on their number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from knn_core.support.checks import InputError, Ints

MAX_BYTES = 100 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
# As many as a full file can hold. Only a sparse sheet or very uneven lines can ask for more.
MAX_CELLS = MAX_BYTES // 2
HEAD = 300  # the header is looked for in this many rows

Cells: TypeAlias = pa.ChunkedArray


@dataclass(frozen=True)
class Grid:
    """Columns of text, all of one length; an empty cell is an empty string."""

    columns: list[Cells]
    lines: Ints  # where each row starts in the file, from 1
    lengths: Ints  # how many cells each row was written with
    line_word: str = "line"
    stored_as_numbers: frozenset[int] = frozenset()  # columns whose point is surely a decimal mark

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES >> 20} MB.")


def check_shape(rows: int, columns: int, spare_rows: int = HEAD) -> None:
    """Refuse a table past the limits, allowing some rows for titles, a header and notes."""
    if rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    _check_cells(rows, columns)


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows by {columns:,} columns, more than the limit of "
            f"{MAX_CELLS:,} cells. Look for a stray cell far from the rest."
        )


def grid_of(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """A grid from numbered rows of any lengths, a block at a time to keep few Python strings."""
    rows = iter(rows)
    parts, count, width = [], 0, 0
    while block := list(islice(rows, 100_000 // width if width else 100)):
        lines, cells = zip(*block, strict=True)
        lengths = np.fromiter(map(len, cells), np.int64)
        count, width = count + len(block), max(width, int(lengths.max()))
        check_shape(count, width)
        columns = [
            pa.chunked_array([column], pa.string()) for column in zip_longest(*cells, fillvalue="")
        ]
        parts.append(Grid(columns, np.array(lines), lengths))
    return joined(parts)


def joined(parts: list[Grid]) -> Grid:
    """One grid below another, the narrower ones padded with empty cells."""
    width = max((len(part.columns) for part in parts), default=0)
    _check_cells(sum(len(part.lines) for part in parts), width)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    for part in parts:
        blanks = [pa.repeat("", len(part.lines))] if len(part.columns) < width else []
        for chunk, column in zip_longest(chunks, part.columns):
            chunk += blanks if column is None else column.chunks
    nothing = [np.empty(0, np.int64)]
    return Grid(
        [pa.chunked_array(chunk, pa.string()) for chunk in chunks],
        np.concatenate(nothing + [part.lines for part in parts]),
        np.concatenate(nothing + [part.lengths for part in parts]),
    )
