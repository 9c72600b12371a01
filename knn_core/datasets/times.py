"""Dates and times as numbers that put rows in order."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from knn_core.datasets.columns import Column
from knn_core.support.checks import Floats

_UNGUESSED = [
    f"{day}{clock}"
    for day in ("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%d %b %y")
    for clock in ("", " %H:%M", " %H:%M:%S")
] + ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]


def times_of(column: Column) -> Floats:
    """A number for each cell that rises with its time, or NaN where it has none."""
    if column.cells.dtype.kind in "mM":
        return _elapsed(column.cells)
    if column.is_numbers or (column.is_measure and not column.is_dates):
        return column.numbers
    codes, distinct = pd.factorize(column.cells)
    texts = pd.Series(distinct).astype("str")
    if not len(texts):
        return np.full(len(codes), np.nan)
    some = pd.concat([texts[:200], texts[200 :: len(texts) // 200 + 1]])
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

    best = min(dict.fromkeys(["ISO8601", *filter(None, guesses)]), key=faults)
    if faults(best)[0]:
        best = min([best, *_UNGUESSED], key=faults)
    return np.append(_read(texts, best), np.nan)[codes]


def _read(texts: pd.Series, format: str) -> Floats:
    return _elapsed(pd.to_datetime(texts, format=format, errors="coerce", utc=True, cache=False))


def _elapsed(times: pd.Series) -> Floats:
    if times.isna().all():
        return np.full(len(times), np.nan)
    return (times - times.min()).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
