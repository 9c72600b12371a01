"""Tables as files that a spreadsheet opens safely and that read back in unchanged."""

import codecs
import re
from collections.abc import Iterator

import pandas as pd

# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Text that
# already looks guarded gets one more, so that removing one always restores the original.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]*[0-9]([eE][-+]?[0-9]+)?")

# Writing a block holds the GIL, so blocks are small. But each costs some time for every column.
BLOCK_CELLS, FEWEST_ROWS = 10_000, 200


def guarded(cell: object) -> object:
    """The cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def csv_blocks(table: pd.DataFrame, separator: str, decimal: str) -> Iterator[tuple[bytes, float]]:
    """`table` as CSV, in blocks of rows. Each block comes with the fraction written so far.

    The file starts with the byte order mark by which Excel recognises UTF-8. The decimal mark
    applies only to columns of numbers.
    """
    table = table.rename(columns=guarded)
    texts = [place for place, kind in enumerate(table.dtypes) if kind.kind in "OSU"]
    for place, kind in enumerate(table.dtypes):
        if kind.kind in "Mm":  # pandas drops the time of day from a block that has only midnights
            table.isetitem(place, table.iloc[:, place].astype("str"))
    rows, size = max(len(table), 1), max(BLOCK_CELLS // max(table.shape[1], 1), FEWEST_ROWS)
    for start in range(0, rows, size):
        block = table.iloc[start : start + size]
        for place in texts:
            cells = [guarded(cell) for cell in block.iloc[:, place].tolist()]
            block.isetitem(place, pd.Series(cells, block.index, object))
        text = block.to_csv(
            sep=separator, decimal=decimal, header=not start, index=False, lineterminator="\r\n"
        )
        mark = b"" if start else codecs.BOM_UTF8
        yield mark + text.encode(), min(start + size, rows) / rows
