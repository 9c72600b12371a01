"""A file of new rows is read as the first file was, never by a fresh guess."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

from knn_core import InputError
from knn_core.table import Format, read_file, read_table
from tests.csv_files import safe_csv
from tests.table.samples import BODY, CLEAN, HEAD, PLAIN, SAME_TABLE, cells, read, saved, workbook

HOUSES = "city,area,price / Leeds,86.5,150 / York,120,310 / Leeds,60,99 / York,75.5,170"
GERMAN = "ps;kg;art / 172,3;2.389;a / 51,7;995;b / 82,6;1.226;a"


def after(first, text, **format):
    first = read(first) if isinstance(first, str) else first
    data = text if isinstance(text, bytes) else text.replace(" / ", "\n").encode()
    return read_file(data, Format(**format), like=first)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("area,city / ,Bath / 55.5,York", {"area": [None, 55.5], "city": ["Bath", "York"]}),
        ("area,city / big,Bath / 5,York", {"area": [None, 5], "city": ["Bath", "York"]}),
        ("area,city / 1,a / 2,b / 3,Total", {"area": [1, 2, 3], "city": ["a", "b", "Total"]}),
        ("city,area / York,5 / Note: Hull", {"city": ["York", "Note: Hull"], "area": [5, None]}),
        (
            "city,area / a,5 / , /  / b,6 / ,",
            {"city": ["a", None, None, "b"], "area": [5, None, None, 6]},
        ),
        ("city,area / 7,007", {"city": ["7"], "area": [7]}),
        ("city,area / York,", {"city": ["York"], "area": [None]}),
        ("New houses /  / CITY;Area / Hull;2,5", {"CITY": ["Hull"], "Area": [2.5]}),
        (
            "city / New York /  / St Ives; Cornwall",
            {"city": ["New York", None, "St Ives; Cornwall"]},
        ),
        ("area / 5", {"area": [5]}),
        ("city,area / a,1 / city,area / b,2", {"city": ["a", "b"], "area": [1, 2]}),
    ],
)
def test_there_is_one_row_out_for_each_row_in(text, expected):
    reading = after(HOUSES, text)
    assert cells(reading.table) == expected
    assert reading.cells.shape == reading.table.shape


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_file_read_like_itself_has_the_same_rows(name):
    data = SAME_TABLE[name].encode()
    table = read_file(data, like=read_file(data)).table
    assert cells(table.dropna(how="all").dropna(how="all", axis=1)) == CLEAN


def test_the_first_file_s_own_units_are_no_row():
    first = HEAD + "(g),(cm),(name)\n" + BODY
    assert cells(after(first, "mass,len / (g),(cm) / 5,1.5").table) == {"mass": [5], "len": [1.5]}


def test_a_row_with_an_extra_cell_is_refused_rather_than_shifted():
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        after(HOUSES, "area,city / 55,5,York")


def test_new_rows_need_a_row():
    with pytest.raises(InputError, match="no rows of data"):
        after(HOUSES, "city,area / ,")


def test_a_word_among_numbers_is_missing_and_named():
    assert "“big” on line 2" in after(HOUSES, "area,city / big,Bath / 5,York").doubts[0]


def test_na_is_what_it_was():
    regions, sexes = "n,k / 1,EU / 2,NA / 3,AS", "n,k / 1,male / 2,NA / 3,female"
    assert cells(after(regions, "k / NA / Oceania / ?").table)["k"] == ["NA", "Oceania", None]
    assert cells(after(sexes, "k / NA / EU").table)["k"] == [None, "EU"]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_the_encoding_is_the_first_file_s_unless_the_new_one_shows_its_own(encoding):
    first = read_file("n;k\n1;Łódź\n2;Gdańsk".encode("cp1250"), Format(encoding="cp1250"))
    assert list(after(first, "k\nŁódź".encode(encoding)).table["k"]) == ["Łódź"]


@pytest.mark.parametrize("first", ["utf-8", "utf-16"])
@pytest.mark.parametrize("then", ["utf-8", "cp1252"])
def test_unicode_is_not_forced_on_a_file_that_is_not(first, then):
    reading = after(read_file(PLAIN.encode(first)), "kind\nBär\n".encode(then))
    assert list(reading.table["kind"]) == ["Bär"]


@pytest.mark.parametrize(
    ("text", "kg"),
    [
        ("kg / 2.400", [2400]),
        ("kg / 2,5 / 3,5", [2.5, 3.5]),
        ("ref;kg / 1.10;2.400", [2400]),
        ("ps;kg / 80;2,400", [2.4]),
        ("ps,kg / 80.5,2.400", [2.4]),
    ],
)
def test_the_decimal_mark_is_the_first_file_s_unless_the_cells_say_otherwise(text, kg):
    reading = after(GERMAN, text)
    assert (list(reading.table["kg"]), reading.doubts) == (kg, ())


def test_with_another_separator_the_size_of_the_numbers_settles_their_mark():
    reading = after(HOUSES, "city;area / Leeds;86,125 / York;120,250")
    assert list(reading.table["area"]) == [86.125, 120.25]
    assert list(after(GERMAN, "ps,art / 80.125,a").table["ps"]) == [80.125]
    assert list(after(GERMAN, "kg,art / 2.400,a").table["kg"]) == [2400]


def test_a_decimal_mark_that_was_chosen_holds():
    first = read(GERMAN, decimal=".")
    assert list(after(first, "ps;kg / 80,5;2.400").table["kg"]) == [2.4]
    assert list(after(first, "ps;kg / 80,5;2.400", decimal=",").table["kg"]) == [2400]


def shares(*values, style):
    book = workbook(data=[["share", "k"], *([value, "a"] for value in values)])
    for cell in book["data"]["A"][1:]:
        cell.number_format = style
    return saved(book)


def test_a_percentage_is_the_same_in_text_and_in_a_workbook():
    text, book = b"share,k\n85%,a\n7%,a\n0.5%,a\n", shares(0.85, 0.07, 0.005, style="0%")
    for first, then in ((text, book), (book, text)):
        reading = after(read_file(first), then)
        assert (list(reading.table["share"]), reading.doubts) == ([85, 7, 0.5], ())
        assert list(reading.table["share"]) == list(read_table(first)["share"])


def test_a_share_without_its_sign_is_put_on_the_first_file_s_scale_and_named():
    text, book = b"share,k\n85%,a\n7.5%,a\n", shares(0.85, 0.075, style="General")
    for first, then in ((text, book), (book, text)):
        reading = after(read_file(first), then)
        assert list(reading.table["share"]) == pytest.approx(list(read_table(first)["share"]))
        assert "by 100" in reading.doubts[0]


def test_another_unit_is_named():
    first = "mass,k / 510 g,a / 920.5 g,b"
    assert after(first, "mass / 500 g / 700").doubts == ()
    for text in ("mass / 2 kg", "mass / 500 g / 600 g / 2 kg"):
        assert "“mass” has “kg” here, but had “g”" in after(first, text).doubts[0]


def test_with_no_header_the_columns_come_in_order():
    first = read("a,1.5,007 / b,2.5,010 / a,3.5,007 / b,0.5,010")
    names = list(first.table)
    assert cells(after(first, "c,,12").table) == dict(
        zip(names, [["c"], [None], ["12"]], strict=True)
    )
    outline = first.outline(names[1:], names[1:2])
    assert cells(after(outline, "1,2").table) == {names[1]: [1], names[2]: ["2"]}
    assert cells(after(outline, "4.5 / 2").table) == {names[1]: [4.5, 2]}


def test_an_outline_is_small_and_reads_the_same():
    first = read(GERMAN + " / 82,6;1.226;a" * 20_000)
    outline = pickle.dumps(first.outline())
    assert len(outline) < 5000
    assert list(after(pickle.loads(outline), "kg / 2.400").table["kg"]) == [2400]


def test_her_cells_are_as_she_wrote_them_and_survive_a_download():
    written = {
        "ref": ["1.10", "007"],
        "=sum": ["+5", "=A1"],
        "kg": ["2.400", "NA"],
        "ps": ["", "-"],
    }
    text = pd.DataFrame(written).to_csv(sep=";", index=False)
    for reading in (read(text), after(GERMAN, text)):
        assert cells(reading.cells) == {n: c for n, c in written.items() if n in reading.table}
    download = safe_csv(reading.cells)
    assert b"'+5" in download
    assert cells(after(GERMAN, download).cells) == written


def test_real_files_of_new_rows(shared_data):
    def new(name, ending=".csv", **format):
        first = read_file(shared_data / "faults" / f"{name}.csv", Format(**format))
        return cells(read_file(shared_data / "faults" / f"{name}_new{ending}", like=first).table)

    assert new("regions")["region"] == ["NA", "NA", "NA", "EU", "Oceania"]
    assert new("houses")["area"] == [None, 55.5, 120, 61, 140, 48]
    assert new("percent", ".xlsx")["utilisation"] == [10, 15, 85, 90]
    assert new("cities_cp1250", encoding="cp1250")["miasto"] == ["Łódź", "Gdańsk", "Łódź"]
    assert new("vehicles")["Gewicht"] == [2400, 1100]


@pytest.mark.parametrize(
    "data",
    [
        b"city,area\na,5\n\n\n\nb,6\n\n\n",
        b"city,area\r\r\na,5\r\r\n,\r\r\n\r\r\n,\r\r\nb,6\r\r\n",
        b"city area\na 5\n\n \n\nb 6\n",
        saved(workbook(data=[["city", "area"], ["a", 5], [], [], [], ["b", 6], []])),
        pd.DataFrame({"city": ["a", *[None] * 3, "b"], "area": [5, *[None] * 3, 6]}).to_parquet(),
    ],
    ids=["commas", "doubled returns", "spaces", "workbook", "parquet"],
)
def test_an_empty_row_keeps_its_place_in_every_format(data):
    reading = after(HOUSES, data)
    assert cells(reading.table) == {"city": ["a", *[None] * 3, "b"], "area": [5, *[None] * 3, 6]}
    assert reading.doubts == ()


def test_percentages_above_100_and_below_1_are_the_same_in_every_format():
    first = read("growth,rate,k / 53%,0.07%,a / 112%,0.5%,b / 250%,0.125%,a")
    bare = pd.DataFrame({"growth": [0.53, 1.12, 2.5], "rate": [0.0007, 0.005, 0.00125]})
    book = saved(workbook(data=[list(bare), *bare.to_numpy().tolist()]))
    for data in (Path(__file__).with_name("shares.xls").read_bytes(), book, bare.to_parquet()):
        table = after(first, data).table[["growth", "rate"]]
        assert cells(table) == {"growth": [53, 112, 250], "rate": [0.07, 0.5, 0.125]}
    points = saved(workbook(data=[["growth", "rate"], [53.5, 0.07]]))
    assert cells(after(first, points).table) == {"growth": [53.5], "rate": [0.07]}
