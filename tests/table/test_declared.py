"""ARFF and Parquet files, which declare their columns."""

import datetime
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from knn_core import Dataset, InputError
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


def test_arff_as_its_specification_allows():
    reading = read_file(
        rb"""@RELATION 'a b' % a comment
        @attribute 'it\'s 5%' NUMERIC % cm
        @attribute "on duty" {'x y' , "q'r", z} % it's
        @attribute n{1,2}
        @attribute day date "dd/MM/yyyy"
        @DATA % here
        1<tab>'x y'<tab>1<tab>01/02/2020 % it's checked
        2 , "q'r",2,13/02/2020, {5}
        {0 3, 3 02/03/2021} {2}
        4,z,?,?,""".replace(b"<tab>", b"\t")
    )
    assert cells(reading.table) == {
        "it's 5%": [1, 2, 3, 4],
        "on duty": ["x y", "q'r", "x y", "z"],
        "n": ["1", "2", "1", None],
        "day": ["2020-02-01", "2020-02-13", "2021-03-02", None],
    }
    assert (reading.notes, reading.doubts) == (("The weights of the rows were ignored.",), ())


SMALL = "@relation r\n@attribute a real\n@attribute k {x}\n@data\n1,x\n"


def test_a_slip_in_arff_loses_neither_names_nor_rows():
    reading = read_file(f"{SMALL}2,red oak\n, x\n".encode())
    assert cells(reading.table) == {"a": [1, 2, None], "k": ["x", "red oak", "x"]}
    assert "does not declare, such as “red oak” on line 6" in reading.doubts[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SMALL + "2,x,3", "Line 6 has 3 cells"),
        (SMALL + "{7 1}", "Line 6 is not a valid sparse row"),
        (SMALL.replace("real", "rael"), "Line 2 does not give"),
        (SMALL.replace("real", "relational"), "Line 2 declares a relational"),
        (SMALL.replace("@data", ""), "a @data line"),
    ],
)
def test_broken_arff_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text.encode())


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_with_delta_encoded_text(encoding):
    columns = {"name": [f"plant {n}" for n in range(1200)], "n": list(range(1200))}
    data = parquet(columns, use_dictionary=False, column_encoding={"name": encoding})
    assert cells(read_table(data)) == columns


def test_parquet_drops_only_the_columns_that_cannot_be_used():
    reading = read_file(
        parquet(
            {
                "key": pa.array([b"\xca" * 16] * 2, pa.uuid()),
                "photo": [b"\xff", b"\xd8"],
                "took": pa.array([7000, 93600], pa.duration("s")),
                "at": [datetime.time(9, 30), None],
                "n": [1.5, float("inf")],
            }
        )
    )
    expected = {"took": ["1:56:40", "26:00:00"], "at": ["09:30:00", None], "n": [1.5, None]}
    assert cells(reading.table) == expected
    assert "text or dates: “key” and “photo”" in reading.notes[0]


def test_arff_dates_with_years_of_two_digits_keep_their_order():
    head = '@relation r\n@attribute day date "dd/MM/yy"\n@attribute x real\n@attribute y real\n'
    rows = [f"{year - 59:02}/03/{year},{year % 7},{year % 3}.5" for year in range(60, 80)]
    table = read_table("\n".join([head, "@data", *rows]).encode())
    assert (np.diff(Dataset.from_table(table, "y", roles={"day": "time"}).times) > 0).all()


@pytest.mark.parametrize(
    "data",
    [
        ARFF.encode(),
        pd.DataFrame(CLEAN).astype({"kind": "category"}).to_parquet(),
        Path(__file__).with_name("shares.xls").read_bytes(),
    ],
    ids=["arff", "parquet", "xls"],
)
def test_a_damaged_file_gives_a_table_or_a_message(data):
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(80):
        damaged = bytearray(data)
        for place in random.integers(len(data), size=random.integers(1, 5)):
            damaged[place] = random.choice(list(b"\0,'{}%?0\n"))
        try:
            outcomes.add(type(read_table(bytes(damaged))))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {pd.DataFrame, InputError}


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


def test_parquet_is_limited_by_its_total_text():
    text = pa.DictionaryArray.from_arrays(np.zeros(200_000, np.int32), ["x" * 1000])
    file = io.BytesIO()
    pq.write_table(pa.table({"a": text, "b": text}), file, store_schema=False)
    with pytest.raises(InputError, match="more text than the limit of 100 MB"):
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
