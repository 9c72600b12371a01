"""Tables as files that a spreadsheet opens safely and that read back in unchanged."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st

# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Text that
# already looks guarded gets one more, so that removing one always restores the original.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]*[0-9]([eE][-+]?[0-9]+)?")


def guarded(cell: object) -> object:
    """A cell as a download holds it."""
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def safe_csv(table: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """`table` as CSV, with the byte order mark by which Excel knows UTF-8.

    The decimal mark is for columns of numbers: text keeps its own.
    """
    table = table.rename(columns=guarded)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(place, table.iloc[:, place].map(guarded))
    text = table.to_csv(sep=separator, decimal=decimal, index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def download_numbers(
    numbers: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str
) -> None:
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
