"""Dates and times as numbers that put rows in order."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from knn_core.datasets.columns import Column
from knn_core.support.checks import Floats

# Formats that pandas does not guess: a year in two digits, a time with no date, and the like.
_UNGUESSED = [
    f"{day}{clock}"
    for day in ("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%d %b %y")
    for clock in ("", " %H:%M", " %H:%M:%S")
] + ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%d%b%Y", "%b %Y", "%b-%Y"]
_UNITS = [["year"], ["month"], ["day"], ["hour"], ["minute"]]


def finer_than(column: Column, columns: list[Column]) -> list[Column]:
    """The columns that hold the rest of a time: a date's clock, or a year's month and day."""
    if column.is_dates and not column.is_clock:
        return [other for other in columns if other.is_clock][:1]
    if not column.is_whole or column.words not in _UNITS:
        return []
    lesser = _UNITS[_UNITS.index(column.words) + 1 :]
    return [other for unit in lesser for other in columns if other.words == unit and other.is_whole]


def moments_of(column: Column, finer: list[Column]) -> Floats:
    """The column's times, with its ties settled by the finer columns."""
    times = times_of(column)
    if not finer:
        return times
    parts = pd.DataFrame(dict(enumerate([times, *map(times_of, finer)])))
    return np.where(np.isnan(times), np.nan, parts.groupby([*parts], dropna=False).ngroup())


def times_of(column: Column) -> Floats:
    """A number for each cell that rises with its time, or NaN where it has none."""
    if column.cells.dtype.kind in "mM":
        return _elapsed(column.cells)
    if column.is_numbers or (not column.is_dates and column.is_measure):
        return column.numbers
    texts = column.cells.astype("str")
    if not len(known := texts.dropna()):
        return np.full(len(texts), np.nan)
    some = pd.concat([known[:200], known[200 :: len(known) // 200 + 1]])
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on which comes first
        guesses = [
            guess_datetime_format(text, dayfirst=first and not text[:4].isdigit())
            for text in (some.iloc[0], some.iloc[-1])
            for first in (False, True)
        ]

    def faults(format: str) -> tuple[int, float]:
        """Whether 03/04 is in March shows in the other cells or, failing that, in their order."""
        read = _read(some, format)
        return int(np.isnan(read).sum()), float(np.nansum(np.abs(np.diff(read))))

    iso = ["ISO8601"] * some.iloc[0][:4].isdigit()
    best = min(dict.fromkeys([*iso, *filter(None, guesses)] or _UNGUESSED), key=faults)
    if faults(best)[0]:
        best = min([best, "ISO8601", *_UNGUESSED], key=faults)
    return _read(texts, best)


def _read(texts: pd.Series, format: str) -> Floats:
    if re.fullmatch(r"(%[dmYyHMS]|[-/.: ])+", format):  # Arrow reads these several times as fast
        return _elapsed(pc.strptime(pa.array(texts), format, "s", error_is_null=True).to_pandas())
    return _elapsed(pd.to_datetime(texts, format=format, errors="coerce", utc=True))


def _elapsed(times: pd.Series) -> Floats:
    if times.isna().all():
        return np.full(len(times), np.nan)
    return (times - times.min()).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
