"""A file becomes a table, with a record of how it was read.

`delimited`, `workbook`, `arff` or `parquet` makes a grid of text. `layout` says which of its rows
are data, and `values` which of its columns are numbers. For a file of new rows, each of them
follows the first file's `precedent` instead of guessing.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from knn_core.support.checks import InputError, check_option
from knn_core.table import arff, delimited, parquet, workbook
from knn_core.table.cells import as_text
from knn_core.table.columns import find_columns
from knn_core.table.grid import MAX_BYTES, Grid, check_bytes, check_shape
from knn_core.table.layout import Layout, find_layout
from knn_core.table.precedent import Kind, Precedent
from knn_core.table.precedent import plain_name as plain_name
from knn_core.table.values import DECIMAL_MARKS, Written, typed

File = str | PathLike[str] | BinaryIO | bytes
# For a file chooser. The content, not the name, decides how a file is read.
FILE_ENDINGS = ("csv", "tsv", "tab", "txt", "data", "dat", "xlsx", "xls", "ods", "arff", "parquet")

ATTRIBUTE = "knn_core.reading"  # in `DataFrame.attrs`, as JSON since pandas copies and saves those


@dataclass(frozen=True)
class Format:
    """How a file is written. Whatever is left as None is worked out from the file."""

    separator: str | None = None  # a space stands for any run of spaces and tabs
    decimal: str | None = None  # decides for columns, like 4,325, that could be read either way
    encoding: str | None = None
    header: int | None = None  # the line of the column names, from 1, or 0 if there are none
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, value, options in (
            ("separator", self.separator, delimited.SEPARATORS),
            ("decimal mark", self.decimal, DECIMAL_MARKS),
            ("encoding", self.encoding, delimited.ENCODINGS),
        ):
            if value is not None:
                check_option(name, value, options)


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and what was understood on the way to it."""

    table: pd.DataFrame
    format: Format
    notes: tuple[str, ...]  # a sentence for each skipped row and each decision
    doubts: tuple[str, ...]  # a sentence for each decision that could be wrong
    sheets: tuple[str, ...]
    missing_cells: int
    declared: frozenset[str]  # the columns whose type the file gave, which is not to be guessed
    precedent: Precedent = field(repr=False)
    _find_cells: Callable[[], pd.DataFrame] = field(repr=False)
    empty_rows: tuple[int, ...] = ()  # the places of those with no cell filled, among new rows

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The table's cells as text, as they were written. The file is split again for these."""
        return self._find_cells()

    def outline(self, *orders: Iterable[str]) -> "Reading":
        """This reading without its rows or its file: all that `like` needs.

        A new file with no header and fewer columns has the first of `orders` that is as long.
        """
        table = pd.DataFrame(
            {name: pd.Series(dtype=kind) for name, kind in self.table.dtypes.items()}
        )
        precedent = replace(self.precedent, orders=tuple(map(tuple, orders)))
        return replace(
            self,
            table=table,
            precedent=precedent,
            empty_rows=(),
            _find_cells=partial(table.astype, "str"),
        )

    @classmethod
    def outline_of(cls, table: pd.DataFrame) -> "Reading":
        """The outline that a table carries from its file or, failing that, its kinds of column."""
        carried = json.loads(table.attrs.get(ATTRIBUTE, "{}"))
        facts, kinds = carried.get("precedent", {}), {}
        for name, dtype in table.dtypes.items():
            kind = Kind(**facts.get("kinds", {}).get(name, {"is_numbers": False}))
            kind = replace(kind, labels=tuple(kind.labels))
            is_numbers = dtype.kind in "biuf"  # it may have been converted since
            kinds[str(name)] = kind if kind.is_numbers == is_numbers else Kind(is_numbers)
        precedent = Precedent(
            kinds,
            facts.get("has_header", True),
            facts.get("separator"),
            facts.get("has_empty_columns", False),
            frozenset(map(tuple, facts.get("aside", ()))),
        )
        format, empty = Format(**carried.get("format", {})), pd.DataFrame(columns=list(kinds))
        declared = frozenset(carried.get("declared", ())).intersection(kinds)
        return cls(empty, format, (), (), (), 0, declared, precedent, empty.copy)


def is_file(source: object) -> bool:
    return isinstance(source, str | bytes | PathLike) or hasattr(source, "read")


def read_table(source: File, format: Format | None = None) -> pd.DataFrame:
    """The table in a file, given its path, its bytes or the open file."""
    return read_file(source, format).table


def read_file(
    source: File,
    format: Format | None = None,
    like: Reading | None = None,
    one_column: bool = False,
) -> Reading:
    """Read a table and say how.

    New rows for a table are read `like` it: with its encoding, decimal marks, units and kinds of
    column, and no row is skipped on a guess. One row or one column is then enough. With
    `one_column`, a first file may have a single column too, as a table with no target can.
    """
    data, asked = _bytes_of(source), format or Format()
    like = like.outline(*like.precedent.orders) if like else None  # or `cells` would keep it whole
    written, found, sheets, layout = _find_written(data, asked, like, one_column)
    columns, kinds, decimal = typed(
        written, found.separator, asked.decimal, like.precedent if like else None
    )
    written.columns.clear()
    pa.default_memory_pool().release_unused()  # or Arrow keeps it, and NumPy cannot use it
    has_empty_columns = len(layout.names) > len(columns)
    table = _joined(columns)
    reading = Reading(
        table,
        replace(found, decimal=decimal, header=layout.header),
        tuple(written.notes),
        tuple(written.doubts),
        sheets,
        int(table.size - table.count().sum()),
        frozenset(written.declared),
        Precedent(kinds, layout.header > 0, found.separator, has_empty_columns, layout.aside),
        partial(_cells_of, data, asked, like),
        tuple(layout.empty.nonzero()[0].tolist()),
    )
    outline = {"format": asdict(reading.format), "precedent": asdict(reading.precedent)}
    table.attrs[ATTRIBUTE] = json.dumps(outline | {"declared": reading.declared}, default=sorted)
    return reading


def read_with_cells(source: File, format: Format | None, like: Reading | None) -> Reading:
    """`read_file`, with its `cells` found now, so that the file is never opened again."""
    reading = read_file(source, format, like)
    _ = reading.cells
    return reading


def _joined(columns: dict[str, pd.Series]) -> pd.DataFrame:
    """A wide table is slow unless it is copied into blocks. Each frees its part of `columns`."""
    if len(names := list(columns)) <= 100:
        return pd.DataFrame(columns, copy=False)
    parts = (names[at : at + 250] for at in range(0, len(names), 250))
    blocks = [pd.DataFrame({name: columns.pop(name) for name in part}) for part in parts]
    return pd.concat(blocks, axis=1)


def _cells_of(data: bytes, asked: Format, like: Reading | None) -> pd.DataFrame:
    columns = _find_written(data, asked, like, one_column=True)[0].columns
    return pd.DataFrame({name: pd.Series(as_text(c), dtype="str") for name, c in columns.items()})


def _find_written(
    data: bytes, asked: Format, like: Reading | None, one_column: bool
) -> tuple[Written, Format, tuple[str, ...], Layout]:
    precedent = like.precedent if like else None
    grid, found, sheets = _open(data, asked, like)
    pa.default_memory_pool().release_unused()
    with workbook.naming_sheets(found.sheet, sheets):
        layout = find_layout(grid, asked.header, precedent)
        check_shape(len(layout.body), 0, spare_rows=0)
        return find_columns(grid, layout, precedent, one_column), found, sheets, layout


def _open(data: bytes, asked: Format, like: Reading | None) -> tuple[Grid, Format, tuple[str, ...]]:
    precedent = like.precedent if like else None
    if workbook.is_workbook(data):
        grid, sheet, sheets = workbook.read_sheet(data, asked.sheet, precedent)
        return grid, Format(sheet=sheet), sheets
    if parquet.is_parquet(data):
        return parquet.read_parquet(data), Format(), ()
    text, encoding = delimited.decode(data, asked.encoding, like.format.encoding if like else None)
    if arff.is_arff(text):
        grid, separator = arff.read_arff(text), ","
    else:
        grid, separator = delimited.split(text, asked.separator, precedent)
    if said := delimited.describe_decoding(text, encoding):
        settled = asked.encoding or (like and like.format.encoding == encoding)
        grid = (
            replace(grid, notes=(said, *grid.notes)) if settled else replace(grid, doubts=(said,))
        )
    return grid, Format(separator, encoding=encoding), ()


def _bytes_of(source: File) -> bytes:
    if isinstance(source, str | PathLike):
        try:
            with open(source, "rb") as file:
                return _bytes_of(file)
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}.") from None
    data = source.read(MAX_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(data, bytes):
        raise InputError("Give a path, the file's bytes, or a file opened in binary mode ('rb').")
    check_bytes(len(data))
    return data
