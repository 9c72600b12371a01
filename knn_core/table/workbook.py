"""Excel workbooks: one sheet becomes a grid."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import replace

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from knn_core.support.checks import InputError
from knn_core.support.wording import counted
from knn_core.table.grid import Grid, check_bytes, check_shape

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_EXCEL))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """The sheets to choose among when one was refused; none unless the workbook itself opens."""
    try:
        _check_archive(data)
        return tuple(CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names)
    except DAMAGE:
        return ()


def read_sheet(data: bytes, name: str | None) -> tuple[Grid, str, tuple[str, ...]]:
    """A sheet, its name, and all that hold data. Notes often come first, so take the largest."""
    if data.startswith(OLD_EXCEL):
        raise InputError(
            "The file is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV."
        )
    try:
        _check_extent(_check_archive(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sizes = {}
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if cells := sheet.height * sheet.width:
                sizes[about.name] = about.visible == SheetVisibleEnum.Visible, cells
    except InputError:
        raise
    except DAMAGE:
        raise InputError("The workbook is damaged. Open it and save it again.") from None
    if not sizes:
        raise InputError("The workbook is empty.")
    if (name := name or max(sizes, key=sizes.__getitem__)) not in sizes:
        raise InputError(f"There is no sheet {name!r} with data. Choose from: {', '.join(sizes)}.")
    return _as_grid(book.get_sheet_by_name(name, load_merged_cells=True)), name, tuple(sizes)


def _check_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook")
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            "The file is a zip archive, not an .xlsx workbook. Unpack it, or save the table as "
            "CSV or .xlsx."
        )
    if archive.testzip():  # also catches a part that is larger than it claims
        raise zipfile.BadZipFile
    return archive


def _check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one block out to its farthest cell, so that cell is found first."""
    # A cell that has only a format is written as <c … />, and is not loaded.
    places = re.compile(rb"""r=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
    for part in archive.infolist():
        xml = archive.read(part)
        letters, rows = set(), 0
        for place in places.finditer(xml) if b"sheetData" in xml else ():
            letters.add(place[1])
            rows = max(rows, int(place[2][:9]))
        check_shape(rows, max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _as_grid(sheet: CalamineSheet) -> Grid:
    rows, merged = sheet.to_python(skip_empty_area=False), 0
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            # A merged title has nothing beside it; a merged label belongs to each of its rows.
            if left < len(row) and rows[top][left] != "" and any(cell != "" for cell in row):
                row[left] = rows[top][left]
                merged += 1
    fractional: set[int] = set()

    def text(cell: object, column: int) -> str:
        if isinstance(cell, float):
            if cell.is_integer() and abs(cell) < 1e15:
                return str(int(cell))
            fractional.add(column)
        return str(cell).upper() if isinstance(cell, bool | datetime.timedelta) else str(cell)

    cells = pa.array(text(cell, column) for row in rows for column, cell in enumerate(row))
    grid = Grid.of(cells, np.arange(len(rows)) + 1, np.full(len(rows), len(rows[0])))
    note = f"Merged cells gave their value to {counted(merged, 'cell')} below them."
    notes = (note,) if merged else ()
    return replace(grid, line_word="row", stored_as_numbers=frozenset(fractional), notes=notes)
