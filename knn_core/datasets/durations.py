"""Lengths of time and times of day, as numbers in one unit for a whole column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core.support.checks import Floats

_CLOCK = r"(?i)^(\d+):([0-5]\d(?:[.,]\d+)?)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([ap])m)?$"
_UNIT = r"(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)"
_NUMBER = r"\d+(\.\d+)?"
_SPAN = rf"(?i)^(({_NUMBER} ?{_UNIT} ?){{2,}}|\d+ ?h ?[0-5]\d|PT({_NUMBER}[HMS])+)$"
_DAYS_AND_CLOCK = r"(?i)^\d+ days?,? \d+:[0-5]\d:[0-5]\d(\.\d+)?$"
# A cell like 45m is a time among other times, but a column of them may be metres.
_ONE_UNIT = rf"(?i)^{_NUMBER} ?{_UNIT}$"
NOTATIONS = (_CLOCK, _SPAN, _DAYS_AND_CLOCK)
MINUTE, HOUR = 60, 3600


@dataclass(frozen=True)
class Clock:
    """How a column's times are written, so that those of new rows can be read the same way."""

    second_part: int = 1  # seconds in one unit after the colon of 9:15
    unit: int = 1  # seconds in one unit of the result
    typical: float = 0  # seconds, if every cell states its unit; a new 9:15 is read to be near it

    @property
    def unit_name(self) -> str:
        return "minutes" if self.unit == MINUTE else "seconds"

    @classmethod
    def of(cls, texts: pd.Series) -> "Clock":
        pairs, seconds = (part.dropna() for part in _parse(texts))
        if pairs.empty:
            has_hours = seconds.median() >= 6 * HOUR or texts.str.contains("(?i)[ap]m$").any()
        elif pairs.max() > 24 * 60 or (pairs % 1).any():
            has_hours = False
        elif seconds.empty:  # times of day are mostly after six, and laps and songs are shorter
            has_hours = pairs.median() >= 6 * 60
        else:  # the cells that state their unit show the size to expect
            has_hours = seconds.median() > pairs.median() * MINUTE / 2
        if not has_hours:
            return cls(typical=float(seconds.median()) if pairs.empty else 0)
        return cls(MINUTE, MINUTE if (texts.str.count(":") == 1).any() else 1)

    def read(self, texts: pd.Series) -> Floats:
        pairs, seconds = _parse(texts)
        nearer_as_hours = pairs * MINUTE**0.5 < self.typical
        pairs = (pairs * self.second_part).mask(nearer_as_hours, pairs * MINUTE)
        times = seconds.fillna(pairs) / self.unit
        return times.fillna(pd.to_numeric(texts, errors="coerce")).to_numpy(np.float64)


def _parse(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Times like 9:15 in the unit of their second part, and all other times in seconds."""
    texts = texts.str.strip().str.replace(r"\s+", " ", regex=True)
    parts = texts.str.replace(",", ".").str.extract(_CLOCK)
    first, second, third = (parts[place].astype(float) for place in range(3))
    first = first.mask(parts[3].notna(), first % 12 + 12 * parts[3].isin(["p", "P"]))
    states_unit = third.notna() | parts[3].notna()
    seconds = (HOUR * first + MINUTE * second + third.fillna(0)).where(states_unit)
    # pandas skips letters that it does not expect, and would read 0:1o:00 as one minute.
    words = texts[
        texts.str.match(_SPAN) | texts.str.match(_DAYS_AND_CLOCK) | texts.str.match(_ONE_UNIT)
    ]
    words = words.str.lower().str.removeprefix("pt")
    words = words.str.replace(r"(hr|min|sec)s", r"\1", regex=True)
    spans = pd.to_timedelta(words.str.replace(r"(h ?\d\d)$", r"\1m", regex=True), errors="coerce")
    return (60 * first + second).mask(states_unit), seconds.fillna(spans.dt.total_seconds())
