"""One column of a table, seen as numbers or as labels, whatever it was stored as."""

import re
import unicodedata
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from knn_core.datasets.missing import missing_codes
from knn_core.support.checks import LARGEST_VALUE, Floats, Ints
from knn_core.support.progress import checkpoint
from knn_core.table import cells

MOST_CLASSES = 1000
SAMPLE_ROWS = 20_000  # rows that are enough to judge a column by
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*\.?"
_DATE = (
    r"(?i)^(\p{L}+,? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?:\d\d(:\d\d)?|(19|20)\d\d-(0\d|1[0-2])"
    rf"|\d\d?[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH}[ -](19|20)\d\d"
    rf"|{_MONTH} +\d\d?,? (\d{{4}}|\d\d:\d\d))($|[ T.:])"
)


class Column:
    """A column, and the facts about it that the guesses share. Each is worked out once."""

    def __init__(self, cells: pd.Series, decimal: str = ".") -> None:
        self.cells, self.name, self.decimal = cells, cells.name, decimal
        self.is_numbers = cells.dtype.kind in "iuf"

    @cached_property
    def words(self) -> list[str]:
        """The words of its name: `customerID` has "customer" and "id"."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(self.name))
        return re.findall(r"[^\W_]+|#", spaced.casefold())

    @property
    def is_unnamed(self) -> bool:
        return all(word == "column" or word.isdigit() for word in self.words)

    @cached_property
    def numbers(self) -> Floats:
        """Its cells as numbers, with NaN for any that is missing, infinite or not a number."""
        checkpoint()
        if self.is_numbers or self.cells.dtype.kind == "b":
            values = self.cells.to_numpy(np.float64, na_value=np.nan)
            endless = np.abs(values) > LARGEST_VALUE
            return np.where(endless, np.nan, values) if endless.any() else values
        read = cells.read_numbers(self.levels, self.decimal)
        return np.append(read.values, np.nan)[self.labels.codes]

    @cached_property
    def missing_codes(self) -> tuple[float, ...]:
        return missing_codes(self.numbers)

    @cached_property
    def strays(self) -> Ints:
        """The rows that hold something, but not a number."""
        odd = np.isnan(self.numbers) & self.cells.notna().to_numpy()
        if odd.any() and not self.is_numbers:
            odd &= ~np.append(cells.among(self.levels, cells.NO_NUMBER), True)[self.labels.codes]
        return np.flatnonzero(odd)

    @cached_property
    def labels(self) -> pd.Categorical:
        """Its cells as text, with the categories in sorted order."""
        checkpoint()
        codes, distinct = pd.factorize(self.cells)
        if distinct.dtype != "str":
            distinct = pd.Index([label_text(value) for value in distinct], dtype="str")
        places, levels = pd.factorize(distinct, sort=True)
        return pd.Categorical.from_codes(np.append(places, -1)[codes], levels, validate=False)

    @cached_property
    def levels(self) -> pa.Array:
        return pa.array(self.labels.categories.to_numpy(object), pa.string())

    @cached_property
    def sample(self) -> "Column":
        """The column itself or, if it is long, the same random rows of every column."""
        if len(self.cells) <= SAMPLE_ROWS:
            return self
        rows = np.random.default_rng(0).choice(len(self.cells), SAMPLE_ROWS, replace=False)
        return Column(self.cells.take(np.sort(rows)), self.decimal)

    @cached_property
    def codes(self) -> Ints:
        """A number for each distinct value, in order of appearance, or −1 where it is missing."""
        return pd.factorize(self.cells)[0]

    @cached_property
    def filled(self) -> int:
        return int(self.cells.count())

    @property
    def distinct(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def variety(self) -> float:
        """Distinct values per filled cell, in its sample: 1 if they all differ."""
        return self.sample.distinct / max(self.sample.filled, 1)

    @cached_property
    def is_whole(self) -> bool:
        values = self.sample.numbers if self.is_numbers else None
        return values is not None and np.array_equal(values, np.rint(values), equal_nan=True)

    @cached_property
    def is_dates(self) -> bool:
        if self.is_numbers or not self.filled:
            return self.filled > 4 and self.is_whole and self._counts_days()
        dated = self.cells.dtype.kind in "mM"
        return dated or cells.matches(self.sample.levels, _DATE).mean() > 0.8

    @cached_property
    def is_clock(self) -> bool:
        """Whether it is times of day, with no dates."""
        if self.is_numbers or not self.is_dates:
            return False
        return bool(cells.matches(self.sample.levels, r"(?i)^\d+:[\d:.]+( ?[ap]m)?$").all())

    def _counts_days(self) -> bool:
        """Whether whole numbers are dates of our time, like 20240131 or a spreadsheet's 45322."""
        values = self.sample.numbers[~np.isnan(self.sample.numbers)]
        low, high = values.min(initial=LARGEST_VALUE), values.max(initial=0)
        for clock in (1, 10**4, 10**6):  # hours, minutes and seconds may follow
            if 19000101 <= low // clock <= high // clock <= 21001231:
                days = values // clock
                return bool((days % 10000 < 1232).all() and (days % 100 < 32).all())
        named = bool({"date", "day", "datum", "fecha"} & {*self.words})
        close = 0 <= high - low < 1500 and (values % 10 == 0).mean() < 0.5
        return 32874 <= low <= high <= 51136 and (named or close)

    @cached_property
    def is_measure(self) -> bool:
        """Whether it is numbers, if only but for a few stray words. 1, 2, 3, 4+ is not."""
        if self.is_numbers:
            return True
        some = self.sample
        if not self.filled or self.cells.dtype.kind in "bmM" or cells.mostly_words(some.levels):
            return False
        values = np.unique(some.numbers[~np.isnan(some.numbers)])
        varied = len(values) > min(10, some.filled / 2) or (values != np.rint(values)).any()
        codes = cells.matches(some.levels, r"^0\d+$|^\d{16,}$").any()
        return bool(varied and not codes and len(some.strays) <= max(1, some.filled / 5))


def label_text(value: object) -> str:
    """A value as a label: 3.0 is 3, whether or not a gap made its column one of floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def spelling(label: str) -> str:
    return " ".join(label.casefold().split())


def merge_slips(labels: pd.Categorical) -> tuple[pd.Categorical, dict[str, str]]:
    """Join rare spellings, like DOG, to the common one. Also gives what became what.

    Where more than one spelling is common, as with the genotypes AA, Aa and aa, capitals matter.
    """
    levels = labels.categories
    counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(levels))
    families: dict[str, list[int]] = {}
    for place, level in enumerate(levels):
        plain = spelling(unicodedata.normalize("NFKC", level)).removesuffix(".")
        families.setdefault(plain, []).append(place)
    into = np.arange(len(levels) + 1)
    for plain, family in families.items():
        usual, *others = sorted(family, key=lambda place: -counts[place])
        genotype = len(plain) > 1 and len(set(plain)) == 1
        if others and not genotype and 4 * counts[others[0]] <= counts[usual]:
            into[others] = usual
    slips = {levels[old]: levels[new] for old, new in enumerate(into) if old != new}
    if slips:
        into[-1] = -1
        labels = pd.Categorical.from_codes(into[labels.codes], levels).remove_unused_categories()
    return labels, slips
