"""Which row is the header, and which rows are data."""

import pytest

from knn_core import InputError
from knn_core.table import Format, read_table
from tests.table.samples import BODY, CLEAN, HEAD, cells, read


def test_every_row_set_aside_is_named_with_its_line():
    reading = read("Animals\n\n" + HEAD + "g,cm,\n" + BODY + "1225094,11.625,Total\nSource: us\n")
    notes = " ".join(reading.notes)
    for line, what in [(1, "above"), (4, "units"), (11, "a total"), (12, "a note")]:
        assert f"Line {line} was skipped ({what}" in notes
    assert reading.format == Format(",", ".", "utf_8", 3)


def test_a_summary_table_below_the_data_is_set_aside():
    reading = read(HEAD + BODY * 4 + "\nkind,count\nBär,12\nMöwe,12\n")
    assert cells(reading.table) == {name: values * 4 for name, values in CLEAN.items()}
    assert "Lines 27, 28 and 29 were skipped (another table" in reading.notes[0]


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
        ("1,2,4,7,8,9,12,20,k / 5,1,4,1,5,9,2,6,a", [*"124789", "12", "20", "k"], 1),
        ("m,s,g / 1,2,3 / 4,5,7", ["m", "s", "g"], 2),
        ("x,kind / unknown,a / 1,a / 2,b / 3,b", ["x", "kind"], 4),
        ("Source,Lab / x,kind / 1,a / 2,b", ["x", "kind"], 2),
        ("Total,Sum,kind / 1,2,a / 3,4,b / 5,1,a", ["Total", "Sum", "kind"], 3),
        ('"body\nmass",k / 1,a / 2,b', ["body mass", "k"], 2),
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


@pytest.mark.parametrize("place", [1, 17, 40, 9000])
@pytest.mark.parametrize("end", ["", ","])
def test_a_row_with_an_extra_cell_is_refused_by_its_line(place, end):
    rows = [f"{n},{n % 7},{'ab'[n % 2]}{end}" for n in range(max(place, 40))]
    rows.insert(place, f"1,2,5,a{end}")
    with pytest.raises(InputError, match=f"Line {place + 2} has 4 cells"):
        read(" / ".join([f"x,y,kind{end}", *rows]))


def test_a_short_row_is_padded_and_named():
    reading = read("x,y,kind / 1,2,a / 3,4 / 5,6,b / 7,8,b")
    assert cells(reading.table)["kind"] == ["a", None, "b", "b"]
    assert "Line 3 has too few cells" in reading.doubts[0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Sales by year / land;2010;2015;2022;k", ["land", "2010", "2015", "2022", "k"]),
        ("Sales;;;; /  / ;2022;2015;2010;k", ["row names", "2022", "2015", "2010", "k"]),
        ("land;In;;Out;k / ;min;max;min;", ["land", "In min", "In max", "Out min", "k"]),
        (";In;In;Out; / land;min;max;min;k", ["land", "In min", "In max", "Out min", "k"]),
        ("land;In;;Out;k / ;2020;2021;2020;", ["land", "In 2020", "In 2021", "Out 2020", "k"]),
        ("Report;;;;May / ;a;b;c;k", ["row names", "a", "b", "c", "k"]),
    ],
)
def test_years_and_groups_name_columns(header, names):
    table = read(header + "".join(f" / L{n};3,5;{n};8,25;{'ab'[n % 2]}" for n in range(9))).table
    assert (list(table), len(table)) == (names, 9)


def test_years_that_are_data_are_no_header():
    assert len(read("1990,2005,a / 1987,2001,b / 1971,2020,c / 1999,2003,d").table) == 4


@pytest.mark.parametrize("ticks", [["Own a car"], ["Own a car", "Own a bike", "Own a boat"]])
def test_a_header_is_found_above_ticks_that_repeat_their_columns_name(ticks):
    lines = [[*ticks, "age", "town"]]
    for n in range(30):
        ticked = [name if n % (at + 2) else "" for at, name in enumerate(ticks)]
        lines.append([*ticked, str(20 + n), ["Leeds", "York"][n % 2]])
    table = read_table("\n".join(map(",".join, lines)).encode())
    assert list(table) == lines[0] and len(table) == 30
