"""Excel and OpenDocument workbooks: one sheet becomes a grid."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from knn_core.support.checks import InputError
from knn_core.support.wording import counted, listed, quoted
from knn_core.table import archive, xls
from knn_core.table.archive import Extent
from knn_core.table.cells import duration_text, read_numbers
from knn_core.table.grid import HEAD, Grid, check_sheet, check_text, refusing_damage
from knn_core.table.precedent import Precedent

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ISO_DURATION = re.compile(r"(-?)PT0?(\d+)H(\d\d)M([\d.]+)S")
DAMAGED = (
    "The workbook is damaged, has a password, or holds an impossible date. Open it and save the "
    "table as CSV."
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_EXCEL))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """The sheets to choose among when one was refused; none unless the workbook itself opens."""
    try:
        return tuple(_open(data)[0].sheet_names)
    except InputError:
        return ()


@refusing_damage(DAMAGED)
def read_sheet(
    data: bytes, name: str | None, precedent: Precedent | None
) -> tuple[Grid, str, tuple[str, ...]]:
    """The named sheet or else the most promising, its name, and all those that hold data."""
    book, extents = _open(data)

    def load(sheet: str, merged: bool = False) -> CalamineSheet:
        check_sheet(extents[sheet].rows, extents[sheet].columns, extents[sheet].text)
        return book.get_sheet_by_name(sheet, load_merged_cells=merged)

    sizes = {sheet: extent.filled or _area(load(sheet)) for sheet, extent in extents.items()}
    if not (names := tuple(sheet for sheet, size in sizes.items() if size)):
        raise InputError("The workbook is empty.")
    visible = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}

    def preference(sheet: str) -> tuple[bool, float, int]:
        try:
            with refusing_damage(DAMAGED):
                rows = load(sheet).to_python(nrows=HEAD)
        except InputError:  # it is better to refuse the main sheet than to read the notes
            largest = sizes[sheet] == max(sizes.values())
            return visible[sheet], np.inf if largest else -1, sizes[sheet]
        return visible[sheet], _usefulness(rows, precedent), sizes[sheet]

    name = name or (max(names, key=preference) if len(names) > 1 else names[0])
    if name not in names:
        raise InputError(f"There is no sheet {name!r} with data. Choose from: {', '.join(names)}.")
    with naming_sheets(name, names), refusing_damage(DAMAGED):
        sheet, doubts = load(name, merged=extents[name].merged is None), list[str]()
        try:
            if data.startswith(OLD_EXCEL):
                place = book.sheet_names.index(name)
                extents[name].percentages = xls.percentages(data, place)
        except InputError as error:  # the values are sound, although the formats are not
            doubts.append(str(error))
        return replace(_as_grid(sheet, extents[name]), doubts=tuple(doubts)), name, names


@contextmanager
def naming_sheets(name: str | None, names: tuple[str, ...]) -> Iterator[None]:
    """Add to a refusal which sheet it is about, and which others there are."""
    try:
        yield
    except InputError as error:
        if not (others := [quoted(other) for other in names if other != name]):
            raise
        raise InputError(
            f"{error} This is in the sheet {quoted(name)}. The workbook also has {listed(others)}."
        ) from None


@refusing_damage(DAMAGED)
def _open(data: bytes) -> tuple[CalamineWorkbook, dict[str, Extent]]:
    found = archive.extents(data) if data.startswith(ZIP) else {}
    if data.startswith(OLD_EXCEL):
        xls.check_size(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    return book, {name: found.get(name, Extent()) for name in book.sheet_names}


def _area(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _usefulness(rows: list[list], precedent: Precedent | None) -> int:
    """How many known names a sheet has; for a first file, whether it has a feature and a target.

    Notes and look-up lists have neither: their columns count the rows, or never repeat a value.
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


def _as_grid(sheet: CalamineSheet, extent: Extent) -> Grid:
    check_sheet(sheet.total_height + 1, sheet.total_width + 1, extent.text)
    rows: list[list] = sheet.to_python(skip_empty_area=False)
    merged, size, fractional = 0, extent.text, set()
    width = len(rows[0]) if rows else 0
    for column, lines in extent.uncomputed.items():
        for line in lines:
            if line <= len(rows) and column < width:
                rows[line - 1][column] = ""
    for column, lines in extent.percentages.items():
        own = [row[column] for row in rows] if column < width else []
        numbers = {line: cell for line, cell in enumerate(own, 1) if type(cell) in (int, float)}
        as_text = sum(type(cell) is str and cell[-1:].isdigit() for cell in own[lines[0] - 1 :])
        # A column keeps one scale, even if a few of its cells have lost the format.
        if numbers and 2 * len(numbers.keys() & lines) >= len(numbers) + as_text:
            fractional.add(column)
            for line, number in numbers.items():
                if line >= lines[0] or number < 1900:  # a year may head the column
                    rows[line - 1][column] = f"{number * 100:.15g}%"
    ranges = sheet.merged_cell_ranges if extent.merged is None else extent.merged
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            # A merged title has nothing beside it; a merged label belongs to each of its rows.
            if left < len(row) and rows[top][left] != "" and any(cell != "" for cell in row):
                row[left] = rows[top][left]
                merged += 1
                check_text(size := size + len(str(row[left]).encode()))

    def text(cell: object, column: int) -> str:
        if type(cell) is float:
            if cell.is_integer() and abs(cell) < 1e15:
                return str(int(cell))
            fractional.add(column)
            return repr(cell)
        if isinstance(cell, str):  # in .ods, a duration of a day or more stays in ISO 8601 form
            return span.expand(r"\1\2:\3:\4") if (span := ISO_DURATION.fullmatch(cell)) else cell
        if isinstance(cell, datetime.timedelta):
            return duration_text(cell)
        return str(cell).upper()  # a date, a time, a whole number, TRUE or FALSE

    columns = [pa.array([text(row[at], at) for row in rows], pa.string()) for at in range(width)]
    places, lengths = np.arange(len(rows)) + 1, np.full(len(rows), width)
    rows.clear()
    note = f"The values of merged cells were copied to {counted(merged, 'cell')} below them."
    return replace(
        Grid.of_columns(columns.__getitem__, places, lengths),
        line_word="row",
        stored_as_numbers=frozenset(fractional),
        uncomputed=dict(extent.uncomputed),
        notes=(note,) if merged else (),
    )
