"""Which cells are numbers, labels or missing."""

import numpy as np
import pandas as pd
import pytest

from knn_core.table import read_table
from tests.csv_files import safe_csv
from tests.table.samples import PLAIN, cells, column, read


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


def test_a_download_reads_back_with_its_labels_as_typed():
    labels = ["=1+1", "+x", "-", "@me", "'=already", "''-twice", "'plain", "<b>x</b>", 'a,"b"']
    table = pd.DataFrame({"=x": np.linspace(-1, 1, 9) / 3, "-Größe": labels})
    assert cells(read_table(safe_csv(table))) == cells(table)


TICKS = ["3,5", "1", "2,4", "5", "1,2", "4", "3", "2,3"] * 5
HALVES = ["1", "1,5", "2,5", "4,5", "5"] * 5


@pytest.mark.parametrize(
    ("written", "other", "separator", "decimal", "is_text", "doubted"),
    [
        (TICKS, "7", ",", None, True, True),
        (TICKS, "7", ";", None, True, True),
        (TICKS, "7", ",", ",", False, False),
        (TICKS, "7,7", ";", None, False, True),
        (["1,2", "3", "1,2,3"], "7", ",", None, True, True),
        (["1,2", "2", "1"], "0.5", ",", None, True, True),
        (HALVES, "7", ",", None, False, True),
        (HALVES, "7", ",", ".", True, False),
        (HALVES, "7", ";", None, False, False),
        (["1,65", "1,72", "1,8"] * 5, "7", ";", None, False, False),
        (["3,3", "2,5", "1,05"], "7", ",", None, False, False),
    ],
)
def test_ticked_codes_never_become_decimals_in_silence(
    written, other, separator, decimal, is_text, doubted
):
    rows = [f'"{cell}"{separator}"{other}"' for cell in written]
    reading = read(" / ".join([f"v{separator}other", *rows]), decimal=decimal)
    numbers = [] if is_text else [float(cell.replace(",", ".")) for cell in written]
    assert list(reading.table["v"]) == (numbers or written)
    assert any("list of answers" in doubt for doubt in reading.doubts) == doubted


def test_a_few_repeated_percentages_are_numbers_as_in_a_workbook():
    assert column("10%", "20%", "10%", "20%") == [10, 20, 10, 20]
