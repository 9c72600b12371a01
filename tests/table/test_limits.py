"""Small files that stand for large tables are refused before their cells are filled in."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from knn_core import InputError
from knn_core.table import Format, arff, grid, parquet, read_file, read_table
from knn_core.table import workbook as reader
from tests.table.samples import cells, saved, shared_xlsx, workbook
from tests.table.test_workbooks import open_document, open_row

LONG = "é" * 500  # 1,000 bytes
HERE = Path(__file__).parent


def merged_xlsx():
    book = workbook(data=[["n", "t"], *([n, LONG] for n in range(30))])
    book["data"].merge_cells("B2:B31")
    return saved(book)


def as_parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def sparse(rows, first="a"):
    head = f"@attribute n real\n@attribute t {{{first}, b}}\n@data\n% a comment\n\n"
    return (head + "{0 1}\n" * rows).encode()


@pytest.fixture
def forbid(monkeypatch):
    def fail(*_, **__):
        pytest.fail("The cells were filled in.")

    return lambda owner, name: monkeypatch.setattr(owner, name, fail)


# Each file, the bytes of its long texts, and the step that would copy them.
SHARING = {
    "xlsx": (lambda: shared_xlsx(30, LONG), 30_000, (reader.CalamineWorkbook, "get_sheet_by_name")),
    "merged": (merged_xlsx, 29_000, (grid.Grid, "of_columns")),
    # Ten cells each of 9,000 é and of 5,000 語, which cross records, and ten in two fonts.
    "xls": ((HERE / "long_texts.xls").read_bytes, 330_040, (reader, "CalamineWorkbook")),
    "ods": (
        lambda: open_document(open_row("n", "t"), open_row(1, LONG, repeated=30)),
        30_000,
        (reader, "CalamineWorkbook"),
    ),
    "parquet": (lambda: as_parquet({"n": range(30), "t": [LONG] * 30}), 30_000, (parquet, "_text")),
    "arff": (lambda: sparse(30, LONG), 30_000, (grid.Grid, "of")),
}


@pytest.mark.parametrize("kind", SHARING)
def test_a_shared_text_counts_once_for_each_cell(kind, monkeypatch, forbid):
    make, size, copying = SHARING[kind]
    monkeypatch.setattr(grid, "MAX_TEXT", size + 50)
    assert len(read_table(make(), Format(header=1))) == 30
    monkeypatch.setattr(grid, "MAX_TEXT", size - 1)
    forbid(*copying)
    with pytest.raises(InputError, match="more text than the limit"):
        read_table(make())


def test_a_sheet_with_a_stray_cell_is_refused_with_its_whole_span(forbid):
    book = workbook(data=[["n", "t"], [1, "a"]])
    book["data"]["T500000"] = 1
    with pytest.raises(InputError, match=r"spans 500,000 rows by 20 columns.*far from the rest"):
        read_table(saved(book))
    forbid(reader, "CalamineWorkbook")
    with pytest.raises(InputError, match=r"spans 65,536 rows by 256 columns.*far from the rest"):
        read_table(HERE / "stray_cell.xls")
    with pytest.raises(InputError, match="spans 900,001 rows by 20 columns"):
        read_table(open_document(open_row(*range(20), repeated=900_000), open_row(1)))


def test_repeated_cells_and_fixed_widths_count_towards_the_size_unpacked(monkeypatch):
    monkeypatch.setattr(grid, "MAX_BYTES", 20_000)
    fixed = pa.array([LONG.encode()] * 30, pa.binary(1000))
    for data in open_document(open_row(1, 2, repeated=400)), as_parquet({"t": fixed}):
        with pytest.raises(InputError, match="Unpacked"):
            read_table(data)


def test_sparse_rows_are_counted_before_they_are_filled_in(monkeypatch, forbid):
    monkeypatch.setattr(arff, "BLOCK", 7)
    assert cells(read_table(sparse(3000))) == {"n": [1] * 3000, "t": ["a"] * 3000}
    monkeypatch.setattr(grid, "MAX_CELLS", 100)
    forbid(arff, "_sparse_row")
    with pytest.raises(InputError, match="spans 3,000 rows by 2 columns"):
        read_table(sparse(3000))


def test_parquet_numbers_are_not_held_as_text(monkeypatch):
    monkeypatch.setattr(grid, "MAX_TEXT", 0)
    data = as_parquet(
        {
            " x ": [0.1, np.nan, np.inf, None],
            "short": pa.array([0.1, 2, 3, None], pa.float32()),
            "id": [2**60 + 1, None, 3, None],
        }
    )
    assert pa.string() not in [column.type for column in parquet.read_parquet(data).columns]
    reading = read_file(data)
    assert cells(reading.table) == {
        "x": [0.1, None, None],
        "short": [0.1, 2, 3],
        "id": [str(2**60 + 1), None, "3"],
    }
    assert reading.cells["x"].tolist() == ["0.1", "", "inf"]


def test_a_wide_table_keeps_its_columns_in_order():
    wide = pd.DataFrame({f"c{n}": [n, n + (n % 2) / 2 or 1] for n in range(600)})
    pd.testing.assert_frame_equal(read_table(as_parquet(wide)), wide, check_dtype=False)
