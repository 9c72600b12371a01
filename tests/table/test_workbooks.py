"""Workbooks: which sheet, and what its cells hold."""

import datetime
import io
import re
import zipfile
from pathlib import Path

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
    with pytest.raises(InputError, match="far from the rest"):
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


def test_a_larger_look_up_list_is_passed_over_for_the_sheet_that_can_be_used():
    for code in ("c{}".format, int):
        data = saved(workbook(names=[[code(n), f"Name {n}"] for n in range(400)], data=ROWS))
        assert cells(read_table(data)) == CLEAN


def test_a_far_cell_counts_only_on_the_sheet_that_is_read():
    book = workbook(data=ROWS, scratch=[["a"]])
    book["scratch"]["XFD1000000"] = "stray"
    assert cells(read_table(saved(book))) == CLEAN
    with pytest.raises(InputError, match=r"16,384 columns.*“scratch”.*also has “data”"):
        read_table(saved(book), Format(sheet="scratch"))

    book = workbook(notes=[["a", "b"], [1.5, 2.5], [2, 7]], data=ROWS)
    book["data"]["ALL900000"] = "stray"
    with pytest.raises(InputError, match="far from the rest"):
        read_table(saved(book))


def test_formulas_with_no_stored_values_never_move_the_target():
    rows = [[n, n * n % 7, f"=A{n + 2}>B{n + 2}"] for n in range(9)]
    with pytest.raises(InputError, match="formulas in “big” have no stored values"):
        read_table(saved(workbook(data=[["a", "b", "big"], *rows])))

    reading = read_file(saved(workbook(data=[["a", "b", "big", "k"], *([*r, "x"] for r in rows)])))
    assert reading.table.count().to_dict() == {"a": 9, "b": 9, "big": 0, "k": 9}
    assert "formulas in “big” have no stored values" in reading.doubts[0]

    with_total = read_file(saved(workbook(data=[*ROWS, ["Total", "=SUM(B2:B7)"]])))
    assert (cells(with_total.table), with_total.doubts) == (CLEAN, ())


def test_a_formula_with_a_stored_value_is_that_value():
    source = zipfile.ZipFile(io.BytesIO(saved(workbook(data=[["a", "b"], [1, "=A2*7"], [2, 3]]))))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>7</v>", source.read(name)))
    reading = read_file(file.getvalue())
    assert (cells(reading.table), reading.doubts) == ({"a": [1, 2], "b": [7, 3]}, ())


@pytest.mark.parametrize("days", [-1e15, 1e15, -1e300, 3e6, -1e6])
@pytest.mark.parametrize("style", ["yyyy-mm-dd", "h:mm", "[h]:mm:ss"])
def test_an_impossible_date_is_read_or_refused(days, style):
    book = workbook(data=ROWS, notes=[["a"]])
    book["data"]["A3"] = days
    book["data"]["A3"].number_format = style
    try:
        assert list(read_table(saved(book))["len"]) == CLEAN["len"]
    except InputError as error:
        assert "date" in str(error)


def test_a_percentage_is_read_as_the_sheet_shows_it():
    book = workbook(data=[["share", "sign", "k"], [0.07, 12, "a"], [0.855, 13, "b"]])
    for row in (2, 3):
        book["data"][f"A{row}"].number_format = "0.0%"
        book["data"][f"B{row}"].number_format = '0"%"'
    assert cells(read_table(saved(book))) == {"share": [7, 85.5], "sign": [12, 13], "k": ["a", "b"]}


def test_two_header_rows_are_joined():
    groups, names = ["id", "Sepal", None, "Petal", None, "kind"], [None, *["long", "wide"] * 2]
    rows = [[n, 5.5 + n, 3.5, 1.5 * n, 0.5, "ab"[n % 2]] for n in range(8)]
    book = workbook(data=[["Report"], groups, names, *rows])
    for merged in ("A2:A3", "B2:C2", "D2:E2", "F2:F3"):
        book["data"].merge_cells(merged)
    reading = read_file(saved(book))
    assert list(reading.table) == [
        *("id", "Sepal long", "Sepal wide", "Petal long", "Petal wide", "kind")
    ]
    assert reading.table.to_numpy().tolist() == rows
    assert cells(read_table(saved(book), reading.format)) == cells(reading.table)
    assert cells(read_file(saved(book), like=reading).table) == cells(reading.table)


def test_units_beside_a_name_that_is_merged_downwards():
    book = workbook(data=[ROWS[0], ["g", "cm"], *ROWS[1:]])
    book["data"].merge_cells("C1:C2")
    assert cells(read_table(saved(book))) == CLEAN


def test_an_old_excel_workbook():
    assert cells(read_table(Path(__file__).with_name("animals.xls"))) == CLEAN


def open_document(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def open_row(*values, repeated=1):
    kinds = {str: '"string" office:string-', int: '"float" office:', float: '"percentage" office:'}
    written = "".join(
        f'<table:table-cell office:value-type={kinds[type(v)]}value="{v}"/>' for v in values
    )
    return (
        f'<table:table-row table:number-rows-repeated="{repeated}">{written}'
        '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
    )


def test_an_open_document_workbook():
    rows = [open_row("n", "share", "k"), open_row(1, 0.85, "a", repeated=2), open_row(4, 0.1, "b")]
    table = read_table(open_document(*rows, open_row(repeated=1_048_000)))
    assert cells(table) == {"n": [1, 1, 4], "share": [85, 85, 10], "k": ["a", "a", "b"]}
    with pytest.raises(InputError, match="spans 1,000,000,004 rows by 3 columns"):
        read_table(open_document(*rows, open_row(1, 2, 3, repeated=10**9)))


def test_open_document_gives_merged_labels_to_their_rows_and_long_durations_as_times():
    first = open_row("oak", 1, "PT26H05M00S")
    first = first.replace(
        "<table:table-cell ", '<table:table-cell table:number-rows-spanned="2" ', 1
    )
    second = open_row(2, "PT30H00M00S").replace('"1">', '"1"><table:covered-table-cell/>', 1)
    table = read_table(open_document(open_row("k", "n", "took"), first, second))
    assert cells(table) == {"k": ["oak", "oak"], "n": [1, 2], "took": ["26:05:00", "30:00:00"]}


def test_a_duration_is_written_as_the_sheet_shows_it():
    spans = [datetime.timedelta(seconds=seconds) for seconds in (7000, 93900)]
    table = read_table(saved(workbook(data=[["n", "took"], *enumerate(spans)])))
    assert list(table["took"]) == ["1:56:40", "26:05:00"]


def test_percentages_in_an_old_excel_workbook():
    assert cells(read_table(Path(__file__).with_name("shares.xls"))) == {
        "growth": [53, 112, 250],
        "rate": [0.07, 0.5, 0.125],
        "sign": [12, 13, 14],
        "k": ["a", "b", "a"],
    }


def rewritten(book, pattern, replacement, rename=str):
    source, file = zipfile.ZipFile(io.BytesIO(saved(book))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(rename(name), re.sub(pattern, replacement, source.read(name)))
    return file.getvalue()


@pytest.mark.parametrize(
    ("pattern", "replacement", "rename"),
    [
        (b"^", b"", lambda name: name.replace("/", "\\")),
        (b"^", b"", str.upper),
        (b"xl/", b"", lambda name: name.removeprefix("xl/")),
        (rb"workbook\.xml", b"b2.xml", lambda name: name.replace("workbook.xml", "b2.xml")),
        (rb' r="[A-Z]*\d+"', b"", str),
    ],
    ids=["backslashes", "capitals", "no folder", "another name", "cells without addresses"],
)
def test_a_workbook_as_other_programs_pack_it_keeps_its_formats(pattern, replacement, rename):
    book = workbook(data=[["k", "share"], ["a", 0.07], ["b", 1.5]])
    book["data"]["B2"].number_format = book["data"]["B3"].number_format = "0%"
    table = read_table(rewritten(book, pattern, replacement, rename))
    assert cells(table) == {"k": ["a", "b"], "share": [7, 150]}


def test_zeros_that_stand_in_for_the_results_of_formulas_are_no_values():
    book = workbook(data=[["a", "b"], [1, "=A2*7"], [2, "=A3*7"]])
    empty = rb"<v ?/>|<v></v>"
    with pytest.raises(InputError, match="formulas in “b” have no stored values"):
        read_table(rewritten(book, empty, b"<v>0</v>"))
    book.calculation.fullCalcOnLoad = False  # as after a spreadsheet has worked them out
    assert list(read_table(rewritten(book, empty, b"<v>0</v>"))["b"]) == [0, 0]


def test_a_column_keeps_one_scale_if_a_few_cells_differ_in_format():
    rows = [["Shares"], ["k", "most", "few"], ["a", 0.5, 1], ["b", 0.25, "0,5"], ["a", 0.75, "0,2"]]
    book = workbook(data=rows)
    for cell in ("B4", "B5", "C3"):
        book["data"][cell].number_format = "0%"
    table = read_table(saved(book))
    assert (list(table["most"]), list(table["few"])) == ([50, 25, 75], [1, 0.5, 0.2])
