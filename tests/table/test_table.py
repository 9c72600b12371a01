"""Files as people save them, against the tables that they plainly hold."""

import csv
import datetime
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from knn_core import InputError
from knn_core.table import Format, delimited, grid, read_file, read_table
from pages.shared.export.downloads import safe_csv

CLEAN = {
    "mass": [4325, 980, 77, 15300, 412, 1204000],
    "len": [1.5, 2.25, -3.5, 4.75, 0.5, 6.125],
    "kind": ["Bär", "Möwe", "Bär", "Möwe", "Möwe", "Bär"],
}
ROWS = [list(CLEAN), *(list(map(str, row)) for row in zip(*CLEAN.values(), strict=True))]


def read(text, **format):
    return read_file(text.replace(" / ", "\n").encode(), Format(**format))


def cells(table):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in table.items()}


def column(*values):
    """One column's cells as they are read, beside a second that keeps the table a table."""
    rows = "".join(f'"{value}",{"ab"[place % 2]}\n' for place, value in enumerate(values))
    return cells(read_table(f"v,kind\n{rows}".encode()))["v"]


def joined(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


PLAIN, HEAD, BODY = joined(), joined(rows=ROWS[:1]), joined(rows=ROWS[1:])
SAME_TABLE = {
    "commas": PLAIN,
    "semicolons and decimal commas": joined(";").replace(".", ","),
    "tabs and decimal commas": joined("\t").replace(".", ","),
    "spaces and decimal commas": joined(" ").replace(".", ","),
    "pipes": joined("|"),
    "lined up with spaces": "".join(f"{a:>9} {b:>8}  {c}\n" for a, b, c in ROWS),
    "a doubled tab": joined("\t").replace("980\t", "980\t\t"),
    "tabs and spaces mixed": joined(" ").replace("980 ", "980\t"),
    "numpy's header": "# " + joined(" "),
    "a commented header": "# " + PLAIN,
    "Windows line ends": joined(end="\r\n"),
    "doubled carriage returns": joined(end="\r\r\n"),
    "old Mac line ends": joined(end="\r"),
    "a DOS end mark": PLAIN + "\x1a",
    "a sep line": "sep=;\n" + joined(";"),
    "all quoted": joined(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "a space before quotes": joined(", ", rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "a title": "Animals of the north, counted in 2024, by hand, twice\n\n" + PLAIN,
    "a padded title": "Animals,,\n,,\n" + PLAIN,
    "a title over spaces": "A count of the animals of the north\n" + joined(" "),
    "export details": "Site:,North\nSamples:,6\nBy,Someone\n\n" + PLAIN,
    "many comments": "# a remark, of no importance\n" * 150 + PLAIN,
    "group names above": "size,,what\n" + PLAIN,
    "repeated group names above": "size,size,what\n" + PLAIN,
    "units": HEAD + "g,cm,\n" + BODY,
    "units in brackets": HEAD + "(g),(cm),(name)\n" + BODY,
    "descriptions": HEAD + "Body mass,Length of the beak,Which animal\n" + BODY,
    "a total": PLAIN + "1225094,11.625,Total\n",
    "a total with its word among numbers": PLAIN + "TOTAL,11.625,\n",
    "a total with no word": PLAIN + "1225094,11.625,\n",
    "a total and a mean": PLAIN + "\n1225094,11.625,Sum\n204182.3,1.94,Mean\n",
    "subtotals": joined(
        rows=[*ROWS[:4], ["5382", "0.25", "Subtotal"], *ROWS[4:], ["1219712", "11.375", "Subtotal"]]
    ),
    "footnotes": PLAIN + "\n* estimated\nSource: a survey, in spring, by post, of many\n",
    "two rows under the header": HEAD + "c,c,d\n,,class\n" + BODY,
    "a row count below": PLAIN + "(6 rows)\n",
    "a comment among rows": PLAIN.replace("77,", "# second day\n77,"),
    "two files joined": joined(rows=[*ROWS[:4], ROWS[0], *ROWS[4:]]),
    "empty rows and columns": joined(",,", ",\n,,,,,\n"),
    "commas after the rows only": HEAD + joined(end=",\n", rows=ROWS[1:]),
    "a comma after the header only": joined(end=",\n", rows=ROWS[:1]) + BODY,
    "Markdown": "| mass | len | kind |\n|---|:--|--:|\n"
    + "".join(f"| {' | '.join(row)} |\n" for row in ROWS[1:]),
    "a code fence": f"```csv\n{PLAIN}```\n",
    "accents stored apart": PLAIN.replace("ä", "a\u0308", 1),
    "a NUL after text": PLAIN.replace("Bär", "Bär\0", 1),
    "no-break spaces": PLAIN.replace("Möwe", "Möwe\u00a0", 1),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text):
    assert cells(read_table(text.encode())) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_need_no_help(encoding):
    assert cells(read_table(PLAIN.encode(encoding))) == CLEAN


def test_another_encoding_is_a_choice():
    data = "рост;вид\n1;кот\n2;пёс\n".encode("cp1251")
    assert list(read_table(data, Format(encoding="cp1251"))["вид"]) == ["кот", "пёс"]


def test_a_path_an_open_file_and_bytes_agree(tmp_path):
    path = tmp_path / "animals.data"
    path.write_bytes(PLAIN.encode())
    with path.open("rb") as file:
        assert cells(read_table(path)) == cells(read_table(str(path))) == cells(read_table(file))
    with path.open(encoding="utf-8") as file, pytest.raises(InputError, match="binary mode"):
        read_table(file)
    with pytest.raises(InputError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


def test_every_row_set_aside_is_named_with_its_line():
    reading = read("Animals\n\n" + HEAD + "g,cm,\n" + BODY + "1225094,11.625,Total\nSource: us\n")
    notes = " ".join(reading.notes)
    for said in ("line 1, above", "line 4, units", "line 11, a total", "line 12, a note"):
        assert said in notes
    assert reading.format == Format(",", ".", "utf_8", 3)


def test_a_summary_table_below_the_data_is_set_aside():
    reading = read(HEAD + BODY * 4 + "\nkind,count\nBär,12\nMöwe,12\n")
    assert cells(reading.table) == {name: values * 4 for name, values in CLEAN.items()}
    assert "lines 27, 28 and 29, another table" in reading.notes[0]


def test_windows_text_with_decimal_commas():
    reading = read_file("größe;art\n1,5;Bär\n2,25;Möwe".encode("cp1252"))
    assert cells(reading.table) == {"größe": [1.5, 2.25], "art": ["Bär", "Möwe"]}
    assert reading.format == Format(";", ",", "cp1252", 1)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["4,325", "980", "1,204,000"], [4325, 980, 1204000]),
        (["4.325", "980", "1.204.000"], [4325, 980, 1204000]),
        (["4,325", "1,5"], [4.325, 1.5]),
        (["0,325", "4,100"], [0.325, 4.1]),
        (["1.234,5", "12"], [1234.5, 12]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12’000"], [1234.5, 12000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["1.5", "2,25", "3.5"], [1.5, 2.25, 3.5]),
        (["$1,200.50", "-$3", "$-4", "5"], [1200.5, -3, -4, 5]),
        (["3,5 €", "4 €"], [3.5, 4]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["(3.5)", "2", "−1", "4-", "１２"], [-3.5, 2, -1, -4, 12]),
        (["1e3", "1,5E-2", "+2"], [1000, 0.015, 2]),
        ([".28", "5."], [0.28, 5]),
        (["1", "NA", "?", " ", "n/a", "-", "None", "#DIV/0!", "2.5"], [1, *[None] * 7, 2.5]),
    ],
)
def test_numbers_as_people_write_them(written, values):
    assert column(*written) == values


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "Mild", "null", "nan", "none", "-"],
        ["None", "1", "2", "1", "None"],
        ["NA", "EU", "AS"],
        [">50K", "<=50K"],
        ["$5 to $10", "$10 to $20"],
        ["$5", "$10", "$5", "$10"],
        ["1st", "2nd", "3rd"],
        ["1.5K", "980", "2M"],
        ["12 kg", "500 g"],
        ["1-105", "18-429"],
        ["(1)", "(2)"],
        ["007", "012", "7"],
        ["12345678901234567891", "12345678901234567892"],
        ["1", "2", "3", "4+"],
        ["1,2", "3", "1,2,3"],
        ["31.01.2024", "01.02.2024"],
        ["TRUE", "FALSE"],
    ],
)
def test_words_and_codes_stay_as_typed(labels):
    assert column(*labels) == labels


def test_na_among_ordinary_words_is_missing():
    assert column("male", "NA", "?", "", "female") == ["male", None, None, None, "female"]
    assert column("YES", "NA", "NO") == ["YES", None, "NO"]


def test_an_unusual_mark_for_a_missing_number_is_named():
    assert read(PLAIN.replace("4.75", "null")).notes == ("In “len”, “null” counted as missing.",)


@pytest.mark.parametrize("first", [0xA1, 0x391, 0x410, 0x2190, 0x3041, 0x4E00, 0xAC00, 0x1F600])
def test_utf_8_in_any_script_is_never_taken_for_windows_text(first):
    random = np.random.default_rng(first)
    for _ in range(20):
        labels = ["x" + "".join(map(chr, first + random.integers(60, size=3))) for _ in range(4)]
        text = "n,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels))
        assert read_file(text.encode()).format.encoding == "utf_8"


def test_a_stray_word_among_numbers_is_kept_and_named():
    reading = read(PLAIN.replace("4.75", "about 5"))
    assert reading.table["len"][3] == "about 5"
    assert "“about 5” on line 5" in reading.notes[0]


def test_a_number_that_reads_two_ways_is_named_and_can_be_switched():
    text = 'mass,kind / "4,325",a / "3,100",b'
    guessed, switched = read(text), read(text, decimal=",")
    assert list(guessed.table["mass"]) == [4325, 3100]
    assert "“4,325” was read as 4325" in guessed.doubts[0]
    assert list(switched.table["mass"]) == [4.325, 3.1]
    assert "“4,325” was read as 4.325" in switched.doubts[0]


def test_the_other_columns_and_the_separator_are_clues():
    assert list(read('a,b / "1,5","4,325" / 2,"3,100"').table["b"]) == [4.325, 3.1]
    assert list(read("a;b / 1,5;4.325 / 2;3.100").table["b"]) == [4325, 3100]
    assert list(read("a;b / x;4,325 / y;3,100").table["b"]) == [4.325, 3.1]
    plain = read("a,b / x,4.325 / y,3.100")
    assert list(plain.table["b"]) == [4.325, 3.1]
    assert not plain.doubts
    assert "“4.325” was read as 4.325" in read("a;b / x;4.325 / y;980").doubts[0]


def test_a_clue_far_down_a_column_settles_its_start():
    assert column(*["1,250"] * 500, "2,5")[0] == 1.25


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("x,y,kind / 1,2,a, / 3,4,b,", ["x", "y", "kind"], 2),
        ("1,2,3 / 4,5,6 / 7,8,9", ["column 1", "column 2", "column 3"], 3),
        ("5.1,3.5,a / 4.9,3.0,b / 4.7,3.2,b", ["column 1", "column 2", "column 3"], 3),
        ("?,?,a / 4.9,3.0,a / 4.7,3.2,b / 1,2,b", ["column 1", "column 2", "column 3"], 4),
        ("1,2,a / 3,1,a / 2,2,b / 5,1,b", ["column 1", "column 2", "column 3"], 4),
        ("p,x,s / e,x,y / e,b,s / p,b,y", ["column 1", "column 2", "column 3"], 4),
        ("safe,cap,top / e,x,y / e,b,s / p,b,y / p,x,s", ["safe", "cap", "top"], 4),
        ("0,1,2 / 0.5,0.7,1 / 0.1,0.9,0", ["0", "1", "2"], 2),
        ("0,1,label / 5,7,a / 1,9,a / 3,3,b / 2,1,b", ["0", "1", "label"], 4),
        ("land,2019,2020 / Peru,5,7 / Chad,1,9", ["land", "2019", "2020"], 2),
        ("400,402,404,406 / .1,.5,.2,.3 / .4,.1,.1,.9", ["400", "402", "404", "406"], 2),
        ("id,1,2,3 / 7,5,1,4 / 8,1,9,2 / 9,3,3,1", ["id", "1", "2", "3"], 3),
        ("a,a,a (2),k / 1,2,3,x / 4,5,6,y", ["a", "a (3)", "a (2)", "k"], 2),
        (",a,k / r1,2,x / r2,5,y", ["row names", "a", "k"], 2),
        ("a,,k / 1,2,x / 4,5,y", ["a", "column 2", "k"], 2),
        ('"a" "k" / "1" 2 "x y" / "2" 5 "z"', ["row names", "a", "k"], 2),
        ("#,hp,k / 1,45,x / 2,60,y", ["#", "hp", "k"], 2),
        ("x,y,a / 1,2,a / 4,5,a / 7,1,b / 2,2,b", ["x", "y", "a"], 4),
        ("unknown,a / 1,a / 2,b / 3,b", ["column 1", "column 2"], 4),
        ('18.0   8  307\t"a b" / 15.0   8  350\t"c d e"', [f"column {n}" for n in "1234"], 2),
        ("@attribute k {x,y} / @data / 1.5,x / 2,y", ["column 1", "column 2"], 2),
        ("1,2,4,7,8,9,12,20,k / 5,1,4,1,5,9,2,6,a", [*"124789", "12", "20", "k"], 1),
        ("m,s,g / 1,2,3 / 4,5,7", ["m", "s", "g"], 2),
        ("x,kind / unknown,a / 1,a / 2,b / 3,b", ["x", "kind"], 4),
        ("Source,Lab / x,kind / 1,a / 2,b", ["x", "kind"], 2),
        ("Total,Sum,kind / 1,2,a / 3,4,b / 5,1,a", ["Total", "Sum", "kind"], 3),
        ('"body\nmass",k / 1,a / 2,b', ["body mass", "k"], 2),
        ("@relation r / @attribute a real / @data / 1.5, a / 2, b", ["column 1", "column 2"], 2),
        ("t,k / the big dog ran,a / the small cat sat,b / a wet fox hid,a", ["t", "k"], 3),
    ],
)
def test_the_header_is_found_or_found_absent(text, names, rows):
    table = read(text).table
    assert (list(table), len(table)) == (names, rows)


@pytest.mark.parametrize(
    "text",
    [
        "size,kind / 1,Partial / 9,Total / 2,Partial / 8,Total",
        "size,kind / 1,Partial / 2,Partial / 7,Total / 8,Total / 9,Total",
        "size,kind / 1,Poor / 9,Average / 2,Good / 8,Average",
        "size,kind / 1,a / 2,b / 4,a / 7,b",
        "name,size,kind / Al,1,a / Bo,2,b / Total Recall,9,a / Di,4,b",
        "name,size,kind / Al,1,a / Bo,2,b / Di,4,b / Total Recall,9,a",
        "tag,size / #red,1 / #blue,2 / #red,3",
    ],
)
def test_data_that_resembles_a_total_or_a_comment_is_kept(text):
    assert len(read(text).table) == text.count(" / ")


def test_each_guess_can_be_overruled():
    assert len(read(PLAIN, header=0).table) == 7
    assert list(read("a,b / c,d / 1,2 / 3,4", header=1).table) == ["a", "b"]
    assert list(read("1,2 / 3,4 / 5,6", header=1).table) == ["1", "2"]
    assert list(read("a;b,c / 1;2,3 / 4;5,6", separator=",").table) == ["a;b", "c"]
    assert list(read("a;b,c / 1;2,3 / 4;5,6", separator=";").table) == ["a", "b,c"]
    with pytest.raises(InputError, match="no header on line 99"):
        read(PLAIN, header=99)


@pytest.mark.parametrize("place", [1, 17, 40, 9000])
@pytest.mark.parametrize("end", ["", ","])
def test_a_row_with_an_extra_cell_is_refused_by_its_line(place, end):
    rows = [f"{n},{n % 7},{'ab'[n % 2]}{end}" for n in range(max(place, 40))]
    rows.insert(place, f"1,2,5,a{end}")
    with pytest.raises(InputError, match=f"Line {place + 2} has 4 cells"):
        read(" / ".join([f"x,y,kind{end}", *rows]))


def test_line_numbers_count_breaks_inside_cells():
    with pytest.raises(InputError, match="Line 6 has 3 cells"):
        read('x,note / 1,"a\nb\nc" / 2,d / 3,e,f / 4,g')


def test_a_short_row_is_padded_and_named():
    reading = read("x,y,kind / 1,2,a / 3,4 / 5,6,b / 7,8,b")
    assert cells(reading.table)["kind"] == ["a", None, "b", "b"]
    assert "Line 3 has too few cells" in reading.doubts[0]


@pytest.mark.parametrize("rest", ["3,c / 4,d", '3,"c" / 4,"d"'])
@pytest.mark.parametrize("before", [0, 9000])
def test_a_quote_left_open_never_swallows_rows(rest, before):
    with pytest.raises(InputError, match=f"Line {before + 3} opens a quotation mark"):
        read("x,kind\n" + "0,a\n" * before + f'1,a / 2,"b / {rest}\n' + "0,a\n" * before)


def test_quotes_inside_cells():
    text = 'x,note / 1,5" pipe / 2,"say ""hi"", twice" / 3,C:\\dir\\'
    assert list(read(text).table["note"]) == ['5" pipe', 'say "hi", twice', "C:\\dir\\"]
    assert list(read('x,note / 1,"a \\"b\\", c" / 2,"d"').table["note"]) == ['a "b", c', "d"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"a,b,c\n", "no rows of data"),
        (b"mass\n1\n2\n3\n", "one column"),
        (b"mass,\n1,\n2,\n", "one column"),
        (b"mass\n1,5\n2,25\n", "one column"),
        (b"name\nJo Bo\nAl Fo\n", "one column"),
        (b"Dear all\nthis is a letter\nand no table at all\nsorry\n", "one column"),
        (b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(3000), "neither text nor"),
        (b"\x1f\x8b\x08" + bytes(200), "neither text nor"),
        (b'[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old .xls"),
        (b"PK\x03\x04" + bytes(99), "damaged"),
        ("名前,値\n、あ,1\n".encode("cp932"), "Choose its encoding"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


def test_limits_are_exact():
    row = b"1,a\n"
    assert len(read_table(b"x,k\n" + row * 1_000_000)) == 1_000_000
    with pytest.raises(InputError, match="limit of 1,000,000"):
        read_table(b"x,k\n" + row * 1_000_001)

    assert len(read_table(b"x,k\n" + row * 5 + b",\n" * 1_048_570)) == 5

    def wide(count):
        return joined(rows=[[f"c{n}" for n in range(count)], ["1"] * count, ["2"] * count]).encode()

    assert read_table(wide(2000)).shape == (2, 2000)
    with pytest.raises(InputError, match="2,001 columns; the limit is 2,000"):
        read_table(wide(2001))
    with pytest.raises(InputError, match="limit of 100 MB"):
        read_table(io.BytesIO(bytes(grid.MAX_BYTES + 1)))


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


def test_a_download_reads_back_with_its_labels_as_typed():
    labels = ["=1+1", "+x", "-", "@me", "'=already", "''-twice", "'plain", "<b>x</b>", 'a,"b"']
    table = pd.DataFrame({"=x": np.linspace(-1, 1, 9) / 3, "-Größe": labels})
    assert cells(read_table(safe_csv(table))) == cells(table)


@pytest.mark.parametrize("seed", range(25))
def test_random_tables_read_back(seed):
    random = np.random.default_rng(seed)
    rows, words = int(random.integers(3, 40) ** 2), ["a b", "c,d", "e;f", 'g"h', "None", "ü|x"]
    makers = [
        lambda: random.normal(size=rows) * 10.0 ** random.integers(-8, 9),
        lambda: random.integers(-500, 5000, rows),
        lambda: np.where(random.random(rows) < 0.2, np.nan, random.random(rows)),
        lambda: random.choice(words, rows),
    ]
    kinds = [1, *random.integers(4, size=random.integers(1, 8))]
    table = pd.DataFrame({f"col {n}": makers[kind]() for n, kind in enumerate(kinds)})
    separator = random.choice(list(",;\t|"))
    text = table.to_csv(
        index=False,
        sep=separator,
        decimal=random.choice([".", ","]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item(),
        lineterminator=random.choice(["\n", "\r\n"]),
    ).encode()
    assert cells(read_table(text)) == cells(table)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize(
    "odd", ["", "7~8", '7~8~"two\nlines"', '7~ 8~ "a, b"', "# remark", '7~8~5"']
)
@pytest.mark.parametrize("place", [297, 298, 2000, 5990])
def test_the_quick_splitter_agrees_with_the_careful_one(separator, odd, place):
    rows = [f'{n}~{n % 7}.5~"k {n % 3}"' for n in range(6000)]
    rows[place] = odd
    text = "\r\n".join(["Title", "a~b~c", *rows, "The end"]).replace("~", separator).encode()

    def contents(found):
        filled = [
            (line, *map(str.strip, row))
            for line, *row in zip(found.lines, *(c.to_pylist() for c in found.columns), strict=True)
        ]
        return [row for row in filled if any(row[1:])]

    careful = grid.grid_of(delimited._records(text, separator, None, 1))
    assert contents(delimited.split(text, separator)[0]) == contents(careful)


def test_damaged_files_give_a_table_or_a_message():
    random = np.random.default_rng(0)
    samples = [text.encode() for text in SAME_TABLE.values()] + [saved(workbook(data=ROWS))] * 5
    outcomes = set()
    for _ in range(250):
        data = bytearray(samples[random.integers(len(samples))])
        for place in random.integers(len(data), size=random.integers(1, 12)):
            data[place : place + random.integers(9)] = random.choice(
                list(b',;"\n 1-.e\t')
            ).tobytes()[:1]
        try:
            outcomes.add(type(read_table(bytes(data[: random.integers(2 * len(data))]))))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {pd.DataFrame, InputError}


def test_real_files_read_as_expected(shared_data):
    for name, expected in json.loads((shared_data / "expected.json").read_bytes()).items():
        reading, summed = read_file(shared_data / name), expected["sum_of"]
        values = reading.table.iloc[:, summed] if isinstance(summed, int) else reading.table[summed]
        found = len(reading.table), reading.missing_cells, values.sum()
        assert found == pytest.approx(
            [expected[key] for key in ("rows", "missing_cells", "sum")]
        ), name
