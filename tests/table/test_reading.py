"""Files as people save them, against the tables that they plainly hold."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError
from knn_core.table import read_file, read_table
from tests.table.samples import (
    CLEAN,
    PLAIN,
    SAME_TABLE,
    cells,
    read,
)


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text):
    assert cells(read_table(text.encode())) == CLEAN


def test_a_path_an_open_file_and_bytes_agree(tmp_path):
    path = tmp_path / "animals.data"
    path.write_bytes(PLAIN.encode())
    with path.open("rb") as file:
        assert cells(read_table(path)) == cells(read_table(str(path))) == cells(read_table(file))
    with path.open(encoding="utf-8") as file, pytest.raises(InputError, match="binary mode"):
        read_table(file)
    with pytest.raises(InputError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


def test_each_guess_can_be_overruled():
    assert len(read(PLAIN, header=0).table) == 7
    assert list(read("a,b / c,d / 1,2 / 3,4", header=1).table) == ["a", "b"]
    assert list(read("1,2 / 3,4 / 5,6", header=1).table) == ["1", "2"]
    assert list(read("a;b,c / 1;2,3 / 4;5,6", separator=",").table) == ["a;b", "c"]
    assert list(read("a;b,c / 1;2,3 / 4;5,6", separator=";").table) == ["a", "b,c"]
    with pytest.raises(InputError, match="no header on line 99"):
        read(PLAIN, header=99)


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


def test_real_files_read_as_expected(shared_data):
    for name, expected in json.loads((shared_data / "expected.json").read_bytes()).items():
        reading, summed = read_file(shared_data / name), expected["sum_of"]
        values = reading.table.iloc[:, summed] if isinstance(summed, int) else reading.table[summed]
        found = len(reading.table), reading.missing_cells, values.sum()
        assert found == pytest.approx(
            [expected[key] for key in ("rows", "missing_cells", "sum")]
        ), name


@pytest.mark.parametrize(
    ("name", "rows", "second"),
    [
        ("two_header_rows.xlsx", 150, "Sepal length"),
        ("years_under_title.csv", 50, "2010"),
        ("lookup_sheet.xlsx", 60, "qty"),
        ("leaves.arff", 60, "width"),
    ],
)
def test_awkward_files_read_as_expected(shared_data, name, rows, second):
    table = read_table(shared_data / "faults" / name)
    assert (len(table), table.columns[1]) == (rows, second)
