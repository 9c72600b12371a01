"""Excel and OpenDocument workbooks: one sheet becomes a grid."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from knn_core.support.checks import InputError
from knn_core.support.wording import counted, listed, quoted
from knn_core.table.archive import Extent, extents
from knn_core.table.cells import read_numbers
from knn_core.table.grid import HEAD, Grid, check_shape
from knn_core.table.precedent import Precedent

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError),
    *(ArithmeticError, EOFError, LookupError, OSError, RuntimeError, ValueError),
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_EXCEL))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """The sheets to choose among when one was refused; none unless the workbook itself opens."""
    try:
        with _opened(data) as (book, _):
            return tuple(book.sheet_names)
    except InputError:
        return ()


def read_sheet(
    data: bytes, name: str | None, precedent: Precedent | None
) -> tuple[Grid, str, tuple[str, ...]]:
    """The named sheet or else the most promising, its name, and all those that hold data."""
    with _opened(data) as (book, found):
        sizes = {sheet: _size(book, sheet, found) for sheet in book.sheet_names}
        names = tuple(sheet for sheet, size in sizes.items() if size)
        if not names:
            raise InputError("The workbook is empty.")
        visible = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}

        def promise(sheet: str) -> tuple[bool, float, int]:
            try:
                found.get(sheet, Extent()).check()
                with _damage_named():
                    rows = _load(book, sheet).to_python(nrows=HEAD)
            except InputError:  # it is better to refuse the main sheet than to read the notes
                largest = sizes[sheet] == max(sizes.values())
                return visible[sheet], np.inf if largest else -1, sizes[sheet]
            return visible[sheet], _usefulness(rows, precedent), sizes[sheet]

        name = name or (max(names, key=promise) if len(names) > 1 else names[0])
        if name not in names:
            raise InputError(
                f"There is no sheet {name!r} with data. Choose from: {', '.join(names)}."
            )
        with naming_sheets(name, names), _damage_named():
            extent = found.get(name, Extent())
            extent.check()
            return _as_grid(book, name, extent), name, names


@contextmanager
def naming_sheets(name: str | None, names: tuple[str, ...]) -> Iterator[None]:
    """Add to a refusal which sheet it is about, and which others there are."""
    try:
        yield
    except InputError as error:
        if not (others := [quoted(other) for other in names if other != name]):
            raise
        raise InputError(
            f"{error} That is in the sheet {quoted(name)}; there is also {listed(others)}."
        ) from None


@contextmanager
def _opened(data: bytes) -> Iterator[tuple[CalamineWorkbook, dict[str, Extent]]]:
    with _damage_named():
        found = {} if data.startswith(OLD_EXCEL) else extents(data)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data)), found


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic in the library's Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, PasswordError):
            raise InputError("The workbook has a password. Save a copy without one.") from None
        raise InputError(
            "The workbook is damaged, has a password, or holds a date that no calendar has. Open "
            "it and save the table as CSV."
        ) from None


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _size(book: CalamineWorkbook, name: str, found: dict[str, Extent]) -> int:
    if name in found and found[name].filled:
        return found[name].filled.total()
    sheet = _load(book, name)
    return sheet.height * sheet.width


def _usefulness(rows: list[list], precedent: Precedent | None) -> int:
    """How many known names a sheet has; for a first file, whether it has a feature and a target.

    Notes and look-up lists have neither: their columns count the rows, or never say a thing twice.
    """
    if precedent and precedent.has_header:
        return max((precedent.recognises(list(map(str, row))) for row in rows), default=0)
    useful = 0
    for column in zip(*rows, strict=True):
        cells = [str(cell) for cell in column if cell != ""]
        numbers = read_numbers(pa.array(cells, pa.string())).values
        numbers = numbers[~np.isnan(numbers)]
        measures = 2 * len(numbers) > len(cells) and (np.diff(numbers) != 1).any()
        useful += bool(measures or len(set(cells)) < 0.8 * len(cells))
        if useful == 2:
            return 1
    return 0


def _as_grid(book: CalamineWorkbook, name: str, extent: Extent) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in .ods
        sheet, ranges = _load(book, name), []
    check_shape(sheet.total_height, sheet.total_width)
    rows, merged = sheet.to_python(skip_empty_area=False), 0
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            # A merged title has nothing beside it; a merged label belongs to each of its rows.
            if left < len(row) and rows[top][left] != "" and any(cell != "" for cell in row):
                row[left] = rows[top][left]
                merged += 1
    percentages = {at for at, count in extent.percentages.items() if 2 * count >= extent.filled[at]}
    fractional = set(percentages)

    def text(cell: object, column: int) -> str:
        if column in percentages and isinstance(cell, int | float) and not isinstance(cell, bool):
            return f"{cell * 100:.15g}%"  # as the sheet shows it, and as a CSV file would have it
        if isinstance(cell, float):
            if cell.is_integer() and abs(cell) < 1e15:
                return str(int(cell))
            fractional.add(column)
        elif isinstance(cell, (bool, datetime.timedelta)):
            return str(cell).upper()
        return str(cell)

    cells = [text(cell, column) for row in rows for column, cell in enumerate(row)]
    lengths = np.array([len(row) for row in rows], np.int64)
    note = f"Merged cells gave their value to {counted(merged, 'cell')} below them."
    return replace(
        Grid.of(pa.array(cells, pa.string()), np.arange(len(rows)) + 1, lengths),
        line_word="row",
        stored_as_numbers=frozenset(fractional),
        uncomputed=dict(extent.uncomputed),
        notes=(note,) if merged else (),
    )
