"""Tables as files that a spreadsheet opens safely and that read back in unchanged."""

import re

import pandas as pd

# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Text that
# already looks guarded gets one more, so that removing one always restores the original.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def safe_csv(table: pd.DataFrame) -> bytes:
    """`table` as CSV, with the byte order mark by which Excel knows UTF-8."""
    table = table.rename(columns=_guarded)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(place, table.iloc[:, place].map(_guarded))
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
