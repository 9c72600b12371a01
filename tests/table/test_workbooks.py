"""Workbooks: which sheet, and what its cells hold."""

import datetime
import io
import zipfile

import pytest

from knn_core import InputError
from knn_core.table import Format, grid, read_file, read_table
from tests.table.samples import (
    CLEAN,
    ROWS,
    cells,
    saved,
    workbook,
)


def test_a_workbook_is_limited_by_its_size_unpacked_and_its_farthest_cell():
    file = io.BytesIO(saved(workbook(data=ROWS)))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(grid.MAX_BYTES))
    with pytest.raises(InputError, match="Unpacked, the workbook is larger"):
        read_table(file.getvalue())
    book = workbook(data=ROWS)
    book["data"]["ALL900000"].number_format = "0.0"
    assert cells(read_table(saved(book))) == CLEAN
    book["data"]["ALL900000"] = "stray"
    with pytest.raises(InputError, match="stray cell"):
        read_table(saved(book))


def test_the_largest_sheet_is_read_unless_another_is_chosen():
    data = saved(workbook(notes=[["name", "means"], ["len", "length"]], blank=[], data=ROWS))
    reading = read_file(data)
    assert (cells(reading.table), reading.sheets) == (CLEAN, ("notes", "data"))
    assert list(read_table(data, Format(sheet="notes"))) == ["name", "means"]
    with pytest.raises(InputError, match="no sheet 'other'"):
        read_table(data, Format(sheet="other"))


def test_a_workbook_keeps_its_numbers_dates_and_merged_labels():
    day = datetime.date(2024, 1, 31)
    rows = [["a", "b", "day", "kind"], [1.125, "2,5", day, "x"], [3.375, "4,5", day, None]]
    book = workbook(data=[["Title"], [], *rows])
    book["data"].merge_cells("D4:D5")
    reading = read_file(saved(book))
    assert cells(reading.table) == {
        "a": [1.125, 3.375],
        "b": [2.5, 4.5],
        "day": ["2024-01-31"] * 2,
        "kind": ["x", "x"],
    }
    assert reading.format.header == 3
