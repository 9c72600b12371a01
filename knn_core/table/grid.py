"""A file's cells as text, before anything is known about them, and the limits on their size."""

import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError

from knn_core.kernels.threads import in_parallel
from knn_core.support.checks import Bools, InputError, Ints
from knn_core.table.cells import as_text, is_filled, tidy

MAX_BYTES = 100 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = MAX_BYTES // 2  # as many as a full file can hold
MAX_SHEET_CELLS = 8_000_000  # more than a full .xlsx file can fill; even an empty one takes memory
MAX_CHARACTERS = 1_000_000  # in one cell
MAX_TEXT = MAX_BYTES  # in all cells, as UTF-8: no more than if the table were a CSV file
HEAD = 300  # the header is looked for in this many rows
# What the libraries raise at a damaged file. An XML parser's error is a SyntaxError.
DAMAGE = (
    *(CalamineError, pa.ArrowException, zipfile.BadZipFile, zlib.error),
    *(ArithmeticError, AssertionError, AttributeError, EOFError, LookupError, OSError),
    *(RuntimeError, SyntaxError, TypeError, ValueError, struct.error),
)


@dataclass(frozen=True)
class Declared:
    """The type that a file gives a column: numbers, a list of categories, or otherwise text."""

    is_numbers: bool = False
    categories: pa.Array | None = None
    ordered: bool = False

    @classmethod
    def nominal(cls, values: pa.Array, ordered: bool = False) -> "Declared":
        if values.type == pa.string():
            values = tidy(values).filter(pc.not_equal(tidy(values), ""))
        return cls(False, pc.unique(values.drop_null()), ordered)


@dataclass(frozen=True)
class Grid:
    """Columns of text, all of one length; an empty cell is an empty string.

    Numbers that a file stores as such may stay numbers, since their text takes much more memory.
    Their empty cells are null, and the first row is then given apart, as `names`.
    """

    columns: list[pa.Array]
    lines: Ints  # where each row starts in the file, from 1
    lengths: Ints  # how many cells each row was written with
    line_word: str = "line"
    stored_as_numbers: frozenset[int] = frozenset()  # columns whose point is surely a decimal mark
    declared: tuple[Declared, ...] = ()  # if given, the first row is the header and the rest data
    names: tuple[str, ...] = ()
    uncomputed: dict[int, list[int]] = field(default_factory=dict)  # formulas' lines, by column
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @classmethod
    def of(cls, cells: pa.Array, lines: Ints, lengths: Ints) -> "Grid":
        """The grid of `cells` that are listed row by row. Short rows are padded."""
        starts = np.cumsum(lengths) - lengths
        return cls.of_columns(
            lambda place: cells.take(pa.array(starts + place, mask=lengths <= place)),
            lines,
            lengths,
        )

    @classmethod
    def of_columns(cls, column_at: Callable[[int], pa.Array], lines: Ints, lengths: Ints) -> "Grid":
        columns = [None] * lengths.max(initial=0)

        def gather(place: int, _: int) -> None:
            if (column := column_at(place)).type != pa.string():
                columns[place] = column
                return
            column = column.fill_null("")
            if pc.binary_length(column).to_numpy().max() > MAX_CHARACTERS:  # bytes count faster
                too_long = pc.utf8_length(column).to_numpy() > MAX_CHARACTERS
                if too_long.any():
                    raise InputError(
                        f"Line {lines[too_long.argmax()]} has a cell longer than the limit of "
                        f"{MAX_CHARACTERS:,} characters."
                    )
            columns[place] = tidy(column)

        in_parallel(gather, len(columns), 1)
        return cls(columns, lines, lengths)

    def row(self, index: int) -> list[str]:
        if not self.names:
            return [column[index].as_py() for column in self.columns]
        return self.take(np.array([index])).to_pylist()

    def take(self, rows: Ints) -> pa.Array:
        """The text of some rows, listed column by column."""
        columns = [as_text(column.take(rows)) for column in self.columns]
        for at, name in enumerate(self.names):
            columns[at] = pc.if_else(rows == 0, name, columns[at])
        return pa.concat_arrays(columns)

    def filled(self) -> Bools:
        """Which cells hold anything, by column and then by row."""
        filled = np.array([is_filled(column) for column in self.columns])
        for at, name in enumerate(self.names):
            filled[at, 0] = bool(name)
        return filled


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in a library's Rust is no Exception, and its class cannot be imported.
        damage = isinstance(error, DAMAGE) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError | MemoryError) or not damage:
            raise
        raise InputError(message) from None


def check_bytes(size: int, what: str = "The file") -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} is larger than the limit of {MAX_BYTES >> 20} MB.")


def check_text(size: int) -> None:
    """A small file can store a text once for a million cells, so readers count before they copy."""
    if size > MAX_TEXT:
        raise InputError(
            f"The cells hold more text than the limit of {MAX_TEXT >> 20} MB. A text that many "
            "cells share counts once for each cell. Shorten the longest texts, or leave them out."
        )


def check_sheet(rows: int, columns: int, text: int = 0) -> None:
    """Refuse a workbook's sheet past the limits, given its farthest cell and its bytes of text."""
    if rows > MAX_ROWS + HEAD or columns > MAX_COLUMNS or rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheet spans {rows:,} rows by {columns:,} columns. The limits are {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns and, in a workbook, {MAX_SHEET_CELLS:,} cells. Check "
            "whether one filled cell is far from the rest."
        )
    check_text(text)


def check_shape(rows: int, columns: int, spare_rows: int = HEAD) -> None:
    """Refuse a table past the limits, allowing some rows for titles, a header and notes."""
    if rows > MAX_ROWS + spare_rows:
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows by {columns:,} columns, more than the limit of "
            f"{MAX_CELLS:,} cells."
        )
