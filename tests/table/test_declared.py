"""ARFF and Parquet files, which declare their columns."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from knn_core import InputError
from knn_core.table import Reading, read_file, read_table
from tests.table.samples import CLEAN, cells

ARFF = """% Trees, measured in May
@RELATION trees

@ATTRIBUTE 'leaf length'\tNUMERIC
@attribute soil {1, 2, 3}
@attribute\tnote string
@attribute day date "yyyy-MM-dd"
@attribute tree {'red oak', Föhre}

@data
1.10,1,'tall, old',2024-05-01,'red oak'
% the second day
?,3,Total,2024-05-02,Föhre
{0 2.125, 2 bent, 3 2024-05-03}
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_arff_keeps_its_names_categories_strings_and_sparse_rows(end):
    reading = read_file(ARFF.replace("\n", end).encode())
    assert cells(reading.table) == {
        "leaf length": [1.1, None, 2.125],
        "soil": ["1", "3", "1"],
        "note": ["tall, old", "Total", "bent"],
        "day": ["2024-05-01", "2024-05-02", "2024-05-03"],
        "tree": ["red oak", "Föhre", "red oak"],
    }
    assert (reading.cells.iloc[0, 0], reading.doubts) == ("1.10", ())


def test_keel_adds_ranges_and_roles_to_arff():
    text = b"@relation r\n@attribute a real [0, 9]\n@attribute k {x, y}\n@inputs a\n@data\n1.5, x\n"
    assert cells(read_table(text)) == {"a": [1.5], "k": ["x"]}


def test_arff_that_breaks_its_rules_is_read_as_text_with_a_doubt():
    reading = read_file(b"@relation r\n@attribute a real\n@attribute k {x}\n@data\n1,x\n2,y\n")
    assert list(reading.table["column 2"]) == ["x", "y"]
    assert "row 2 of the data" in reading.doubts[0]


def test_parquet_reads_back_exactly():
    table = pd.DataFrame(CLEAN, index=list("uvwxyz")).assign(
        noise=np.random.default_rng(0).normal(size=6) * 1e-9,
        gaps=[1.125, None, 2.375, 3.125, 4.125, 5.125],
        grade=pd.Categorical(list("121212")),
        lists=[[1, 2]] * 6,
    )
    reading = read_file(table.to_parquet())
    assert cells(reading.table) == {"row names": list("uvwxyz"), **cells(table.iloc[:, :-1])}
    assert reading.table.columns[0] == "row names"
    assert ("“lists”" in reading.notes[0], reading.doubts) == (True, ())


def test_parquet_is_limited_by_its_size_unpacked():
    text = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 1000])
    file = io.BytesIO()
    pq.write_table(pa.table({"a": text, "b": text}), file, store_schema=False)
    with pytest.raises(InputError, match="Unpacked, the file is larger"):
        read_table(file.getvalue())
    with pytest.raises(InputError, match="Parquet file is damaged"):
        read_table(file.getvalue()[:-20])


def test_arff_types_are_not_guessed_again():
    reading = read_file(
        b"@relation r\n@attribute n integer\n@attribute code string\n"
        b"@attribute 'on duty' {'?', NA, 2, 1, unused}\n@attribute k {+, -}\n@data\n"
        b"007,1,'?',+\n8,2,?,-\n9,3,NA,-\n10,4,1,-\n"
    )
    assert cells(reading.table) == {
        "n": [7, 8, 9, 10],
        "code": ["1", "2", "3", "4"],
        "on duty": ["?", None, "NA", "1"],
        "k": ["+", "-", "-", "-"],
    }
    assert list(reading.table["on duty"].cat.categories) == ["?", "NA", "2", "1", "unused"]
    assert reading.declared == {"n", "code", "on duty", "k"}
    outline = Reading.outline_of(reading.table.drop(columns="n"))
    assert outline.declared == {"code", "on duty", "k"}
    new = read_file(b"on duty,k\n?,?\n", like=outline)
    assert (cells(new.table), new.declared) == ({"on duty": ["?"], "k": [None]}, frozenset())


def test_parquet_categories_come_back_as_pandas_wrote_them():
    table = pd.DataFrame(
        {
            "zone": pd.Categorical([30, 10, None, 20]),
            "size": pd.Categorical(["S", "L", "?", "S"], ["S", "M", "L", "?"], ordered=True),
            "code": ["1", "2", "NA", "4"],
            "count": [1, 2, 1, 2],
        }
    )
    reading = read_file(table.to_parquet())
    pd.testing.assert_frame_equal(reading.table, table)
    assert reading.declared == set(table)
