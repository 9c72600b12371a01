"""What is refused, and with which cause."""

import io

import numpy as np
import pandas as pd
import pytest

from knn_core import InputError
from knn_core.table import grid, read_table
from tests.table.samples import ROWS, SAME_TABLE, joined, saved, workbook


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
        (b"\xd0\xcf\x11\xe0" + bytes(99), "damaged"),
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
