"""Dates and times as numbers that put rows in order."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from knn_core.datasets.columns import PERIOD, Column, dates_spelt_by
from knn_core.support.checks import Floats

# Formats that pandas does not guess: a year in two digits, a month with no day, and the like.
_UNGUESSED = [
    f"{day}{clock}"
    for day in ("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%d %b %y")
    for clock in ("", " %H:%M", " %H:%M:%S")
] + ["%d%b%Y", "%b %Y", "%b-%Y", "%Y %b", "%Y-%b", "%m/%Y", "%m-%Y", "%Y年%m月%d日", "%Y年%m月"]
_PERIODS_IN_A_YEAR = {"q": 4, "t": 4, "k": 4, "m": 12, "w": 53}
CENTURY = 36_525  # days
_UNITS = [["year"], ["month"], ["day"], ["hour"], ["minute"]]


def finer_than(column: Column, columns: list[Column]) -> list[Column]:
    """The columns that complete a time: a date's time of day, or a year's month and day."""
    if column.is_dates:
        return [other for other in columns if other.is_durations][:1]
    if not column.is_whole or column.words not in _UNITS:
        return []
    lesser = _UNITS[_UNITS.index(column.words) + 1 :]
    return [other for unit in lesser for other in columns if other.words == unit and other.is_whole]


def moments_of(column: Column, columns: list[Column]) -> Floats:
    """The column's times, with its ties settled by the finer ones among these columns."""
    times = times_of(column)
    if not (finer := finer_than(column, columns)):
        return times
    parts = pd.DataFrame(dict(enumerate([times, *map(times_of, finer)])))
    return np.where(np.isnan(times), np.nan, parts.groupby([*parts], dropna=False).ngroup())


def times_of(column: Column) -> Floats:
    """A number for each cell that rises with its time, or NaN where it has none."""
    if column.is_measure and (column.is_numbers or not column.is_dates):
        return column.numbers
    return DateFormat.of(column).days(column)


def has_days(column: Column) -> bool:
    """Whether it looks like dates, and some of them are real ones."""
    some = column.sample
    return column.is_dates and not np.isnan(DateFormat.of(some).days(some)).all()


@dataclass(frozen=True)
class DateFormat:
    """How a column's dates are written, so that those of new rows can be read the same way."""

    pattern: str = "ISO8601"
    latest: float = np.inf  # with two digits for the year, a later day is of the century before

    @classmethod
    def of(cls, column: Column) -> "DateFormat":
        if column.is_numbers or column.cells.dtype.kind == "M" or not column.filled:
            return cls()
        known = column.cells.dropna().astype("str")
        some = pd.concat([known[:200], known[200 :: len(known) // 200 + 1]])
        pattern = PERIOD if some.str.match(PERIOD).mean() > 0.5 else _best_pattern(some)
        if "%y" not in pattern:
            return cls(pattern)
        # The standard reads 68 as 2068 and 69 as 1969. A wide gap between such years is not real.
        days = np.unique(_read(known, pattern))
        gaps = np.diff(days[~np.isnan(days)])
        if gaps.max(initial=0) <= CENTURY - gaps.sum():
            return cls(pattern)
        return cls(pattern, float(days[gaps.argmax()] + gaps.max() / 2))

    def days(self, column: Column) -> Floats:
        """Days since the start of 1970. Numbers of under eight digits are that already."""
        if column.is_numbers:
            numbers = column.numbers
            return np.where(numbers < 1e7, numbers, _days(dates_spelt_by(numbers)))
        if column.cells.dtype.kind == "M":
            return _days(column.cells)
        texts = column.cells.astype("str")
        days = _read(texts, self.pattern)
        days = np.where(days > self.latest, days - CENTURY, days)
        if (unread := np.isnan(days) & texts.notna().to_numpy()).any():
            days[unread] = _read(texts[unread], "ISO8601")
        return days


def _best_pattern(some: pd.Series) -> str:
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on which comes first
        guesses = [
            guess_datetime_format(text, dayfirst=first and not text[:4].isdigit())
            for text in (some.iloc[0], some.iloc[-1])
            for first in (False, True)
        ]

    def faults(pattern: str) -> tuple[int, float]:
        """Whether 03/04 is in March shows in the other cells or, failing that, in their order."""
        read = _read(some, pattern)
        return int(np.isnan(read).sum()), float(np.nansum(np.abs(np.diff(read))))

    iso = ["ISO8601"] if some.iloc[0][:4].isdigit() else []
    best = min(dict.fromkeys([*iso, *filter(None, guesses)] or _UNGUESSED), key=faults)
    return min([best, "ISO8601", *_UNGUESSED], key=faults) if faults(best)[0] else best


def _read(texts: pd.Series, pattern: str) -> Floats:
    if pattern == PERIOD:
        parts = texts.str.lower().str.extract(PERIOD)
        year, unit, number = (parts[a].fillna(parts[b]) for a, b in ((0, 5), (1, 3), (2, 4)))
        years = year.astype(float) + (number.astype(float) - 1) / unit.map(_PERIODS_IN_A_YEAR)
        return ((years - 1970) * CENTURY / 100).round().to_numpy(np.float64)
    if "%d" in pattern and re.fullmatch(r"(%[dmYyHMS]|[-/.: ])+", pattern):  # Arrow is faster
        return _days(pc.strptime(pa.array(texts), pattern, "s", error_is_null=True).to_pandas())
    return _days(pd.to_datetime(texts, format=pattern, errors="coerce", utc=True))


def _days(times: pd.Series) -> Floats:
    since = pd.to_datetime(times, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return since.dt.total_seconds().to_numpy(np.float64, na_value=np.nan) / 86400
