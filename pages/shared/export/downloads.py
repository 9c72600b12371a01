"""Tables as files that a spreadsheet opens safely and that read back in unchanged."""

import re
from collections.abc import Callable
from typing import TypeAlias

import pandas as pd
import streamlit as st

Numbers: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]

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


def download_numbers(numbers: Numbers, name: str, label: str = "Numbers (CSV)") -> None:
    """A quiet button that saves a table. A callable is called on the click, in a thread."""
    st.download_button(
        label,
        lambda: safe_csv(numbers() if callable(numbers) else numbers),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
