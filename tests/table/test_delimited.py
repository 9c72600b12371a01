"""Text files: encodings, separators and quotes."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError
from knn_core.table import Format, delimited, read_file, read_table
from tests.table.samples import BODY, CLEAN, HEAD, PLAIN, cells, read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_need_no_help(encoding):
    assert cells(read_table(PLAIN.encode(encoding))) == CLEAN


def test_another_encoding_is_a_choice():
    data = "рост;вид\n1;кот\n2;пёс\n".encode("cp1251")
    assert list(read_table(data, Format(encoding="cp1251"))["вид"]) == ["кот", "пёс"]


def test_windows_text_with_decimal_commas():
    reading = read_file("größe;art\n1,5;Bär\n2,25;Möwe".encode("cp1252"))
    assert cells(reading.table) == {"größe": [1.5, 2.25], "art": ["Bär", "Möwe"]}
    assert reading.format == Format(";", ",", "cp1252", 1)


@pytest.mark.parametrize("first", [0xA1, 0x391, 0x410, 0x2190, 0x3041, 0x4E00, 0xAC00, 0x1F600])
def test_utf_8_in_any_script_is_never_taken_for_windows_text(first):
    random = np.random.default_rng(first)
    for _ in range(20):
        labels = ["x" + "".join(map(chr, first + random.integers(60, size=3))) for _ in range(4)]
        text = "n,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels))
        assert read_file(text.encode()).format.encoding == "utf_8"


def test_line_numbers_count_breaks_inside_cells():
    with pytest.raises(InputError, match="Line 6 has 3 cells"):
        read('x,note / 1,"a\nb\nc" / 2,d / 3,e,f / 4,g')


@pytest.mark.parametrize("rest", ["3,c / 4,d", '3,"c" / 4,"d"'])
@pytest.mark.parametrize("before", [0, 9000])
def test_a_quote_left_open_never_swallows_rows(rest, before):
    with pytest.raises(InputError, match=f"Line {before + 3} opens a quotation mark"):
        read("x,kind\n" + "0,a\n" * before + f'1,a / 2,"b / {rest}\n' + "0,a\n" * before)


def test_quotes_inside_cells():
    text = 'x,note / 1,5" pipe / 2,"say ""hi"", twice" / 3,C:\\dir\\'
    assert list(read(text).table["note"]) == ['5" pipe', 'say "hi", twice', "C:\\dir\\"]
    assert list(read('x,note / 1,"a \\"b\\", c" / 2,"d"').table["note"]) == ['a "b", c', "d"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_cells_are_split_as_the_csv_module_splits_them(separator):
    random = np.random.default_rng(ord(separator))
    pieces = ["a", "é", "7", "x y", '"', ",", ";", "|", "a\nb", "a\tb", ""]
    for quoting in [csv.QUOTE_MINIMAL, csv.QUOTE_ALL] * 10:
        file = io.StringIO()
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            ["".join(random.choice(pieces, 2)) for _ in range(width)]
            for width in random.integers(5, size=30)
        )
        reader = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
        expected = [(reader.line_num - "".join(row).count("\n"), row) for row in reader if any(row)]
        found, _ = delimited.split(
            delimited.decode(file.getvalue().encode(), None)[0], separator, None
        )
        rows = [found.row(place)[:length] for place, length in enumerate(found.lengths)]
        assert list(zip(found.lines, rows, strict=True)) == expected


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_byte_order_mark_is_a_choice(encoding):
    first = read_file(PLAIN.encode(encoding), Format(encoding="utf_16"))
    assert cells(first.table) == cells(read_file(PLAIN.encode(encoding), like=first).table) == CLEAN


@pytest.mark.parametrize("before", [0, 9000])
@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_a_cell_is_exact_wherever_it_lies(before, quote):
    def file(length):
        return "x,note\n" + "1,a\n" * before + f"2,{quote}{'é' * length}{quote}\n3,a\n"

    assert len(read(file(1_000_000)).table["note"][before]) == 1_000_000
    with pytest.raises(InputError, match=f"Line {before + 2} .* limit of 1,000,000 characters"):
        read(file(1_000_001))


def test_blank_lines_are_counted_but_are_no_rows():
    reading = read("\r\n" * 2_000_000 + HEAD + " \t\n" * 2_000_000 + BODY)
    assert (cells(reading.table), reading.format.header) == (CLEAN, 2_000_001)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("sentence", ["word " * 24 + "end", "a b, c d, e f, g h, i j"])
def test_a_sentence_that_every_row_repeats_is_one_cell(separator, header, sentence):
    table = pd.DataFrame({"x": np.arange(30) / 4, "note": sentence, "n": 7, "k": ["a", "b"] * 15})
    found = read_table(table.to_csv(sep=separator, header=header, index=False).encode())
    assert found.to_numpy().tolist() == table.to_numpy().tolist()


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("names", [["a", "outcome"], ["a", "b", "outcome"]])
@pytest.mark.parametrize("opening", ["Yes the", "Yes, the"])
def test_labels_of_equally_many_words_are_one_column(separator, header, names, opening):
    labels = [f"{opening} patient responded to the {n} course fully" for n in ("first", "second")]
    numbers = np.random.default_rng(0).normal(size=(2, 30)).round(2)
    table = pd.DataFrame({"a": numbers[0], "b": numbers[1], "outcome": labels * 15})[names]
    found = read_table(table.to_csv(sep=separator, header=header, index=False).encode())
    assert found.to_numpy().tolist() == table.to_numpy().tolist()


def test_text_that_is_not_utf_8_says_how_it_was_decoded():
    text = "n;k\n1;Kraków\n2;Łódź\n"
    (doubt,) = read_file(text.encode("cp1250")).doubts
    assert "Windows Western. It then contains “£ódŸ” and “Kraków”" in doubt
    chosen = read_file(text.encode("cp1250"), Format(encoding="cp1250"))
    assert ("“Łódź”" in chosen.notes[0], chosen.doubts) == (True, ())
    assert "UTF-16" in read_file(text.encode("utf_16")).doubts[0]
    assert read_file(text.encode()).doubts == ()
