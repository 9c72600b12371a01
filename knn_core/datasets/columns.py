"""One column of a table, seen as numbers or as labels, whatever it was stored as."""

import re
import unicodedata
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from knn_core.datasets.durations import NOTATIONS, Clock
from knn_core.support.checks import LARGEST_VALUE, Floats, InputError, Ints
from knn_core.support.progress import checkpoint
from knn_core.table import cells

MOST_CLASSES = 1000
SAMPLE_ROWS = 20_000  # rows that are enough to judge a column by
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*\.?"
_DATE = (
    r"(?i)^(\p{L}+,? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.][0-3]?\d[-/.]\d\d(\d\d)?"
    r"|(19|20)\d\d[-/](0\d|1[0-2])|(0?[1-9]|1[0-2])[-/](19|20)\d\d|\d{4}年\d\d?月(\d\d?日)?"
    rf"|\d\d?[ -]?{_MONTH}[ -]?\d{{2,4}}|{_MONTH}[ -](19|20)\d\d|(19|20)\d\d[ -]{_MONTH}"
    rf"|{_MONTH} +\d\d?,? (\d{{4}}|\d\d:\d\d))($|[ T.:])"
)
# A quarter (or trimestre, or kwartaal), month or week, with its year before or after it.
PERIOD = r"(?i)^(?:((?:19|20)\d\d)\W?([qtkmw])([0-5]?\d)|([qtkmw])([0-5]?\d)\W((?:19|20)\d\d))$"


class Column:
    """A column, and the facts about it that the guesses share. Each is computed once."""

    def __init__(self, cells: pd.Series, decimal: str = ".", declared: bool = False) -> None:
        self.cells, self.name, self.decimal = cells, cells.name, decimal
        self.is_nominal = isinstance(cells.dtype, pd.CategoricalDtype)
        self.declared = declared or self.is_nominal  # whether its type is given, and not guessed
        self.is_numbers = cells.dtype.kind in "iuf"
        self._blanked: dict[tuple[float, ...], Column] = {}

    def without(self, codes: tuple[float, ...]) -> "Column":
        """With blanks in place of these numbers. The same codes give the same object."""
        if codes and codes not in self._blanked:
            kept = self.cells.mask(np.isin(self.numbers, codes))
            self._blanked[codes] = Column(kept, self.decimal, self.declared)
        return self._blanked.get(codes, self)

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
        if self.is_durations:
            return durations_of(self.clock, self)
        read = cells.read_numbers(self.levels, self.decimal)
        return np.append(read.values, np.nan)[self.labels.codes]

    @cached_property
    def low(self) -> float:
        return float(np.fmin.reduce(self.numbers))

    @cached_property
    def high(self) -> float:
        return float(np.fmax.reduce(self.numbers))

    @cached_property
    def non_numbers(self) -> Ints:
        """The rows whose cell is neither missing nor a number."""
        odd = np.isnan(self.numbers)
        if odd.any():
            odd &= self.cells.notna().to_numpy()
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
    def respelt(self) -> tuple[pd.Categorical, dict[str, str]]:
        """Its labels with rare spellings joined to the common one, and what became what."""
        if self.is_numbers or self.is_nominal:
            return self.labels, {}
        return _merge_rare_spellings(self.labels)

    @cached_property
    def levels(self) -> pa.Array:
        return pa.array(self.labels.categories.to_numpy(object), pa.string())

    @cached_property
    def sample(self) -> "Column":
        """The column itself or, if it is long, the same random rows of every column."""
        if len(self.cells) <= SAMPLE_ROWS:
            return self
        rows = random_rows(len(self.cells), SAMPLE_ROWS)
        return Column(self.cells.take(rows), self.decimal, self.declared)

    @cached_property
    def codes(self) -> Ints:
        """A number for each distinct value, in order of appearance, or −1 where it is missing."""
        return pd.factorize(self.cells)[0]

    @cached_property
    def filled(self) -> int:
        return int(self.cells.count())

    @cached_property
    def distinct(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def variety(self) -> float:
        """Distinct values per filled cell, in its sample: 1 if they all differ."""
        return self.sample.distinct / max(self.sample.filled, 1)

    @cached_property
    def is_whole(self) -> bool:
        if not self.is_measure or self.is_durations:
            return False
        values = self.sample.numbers
        parts = (values[:100], values)  # the first few are enough to rule out most columns
        return all(np.array_equal(part, np.rint(part), equal_nan=True) for part in parts)

    @cached_property
    def is_continuous(self) -> bool:
        """Whether it is fractions that seldom repeat. This saves counting all of its values."""
        return self.is_numbers and not self.is_whole and len(pd.unique(self.numbers[:200])) > 150

    @cached_property
    def is_dates(self) -> bool:
        if self.is_numbers:
            return not self.declared and self.filled > 4 and self._spells_days()
        if self.is_nominal or not self.filled:
            return False
        return self.cells.dtype.kind == "M" or self._share_like(f"{_DATE}|{PERIOD}") > 0.8

    @cached_property
    def is_durations(self) -> bool:
        """Whether it is lengths of time, like 1:56:40 or 1h 56m, or times of day."""
        if self.is_numbers or self.is_nominal or not self.filled:
            return False
        return self.cells.dtype.kind == "m" or sum(map(self._share_like, NOTATIONS)) > 0.6

    @cached_property
    def clock(self) -> Clock:
        """How its durations are read."""
        if self.cells.dtype.kind == "m":
            return Clock()
        return Clock.of(pd.Series(self.sample.labels.categories))

    def _share_like(self, pattern: str) -> float:
        levels = self.sample.levels
        some = levels[:: len(levels) // 500 + 1]
        if not len(some) or not cells.matches(some, r"\d").any():  # far quicker to compile
            return 0.0
        return float(cells.matches(some, pattern).mean())

    def _spells_days(self) -> bool:
        """Whether every number is a year, a month and a day, like 20240131."""
        for clock in (1, 10**4, 10**6):  # hours, minutes and seconds may follow
            if 19000101 <= self.low // clock <= self.high // clock <= 21001231 and self.is_whole:
                days = self.sample.numbers[~np.isnan(self.sample.numbers)] // clock
                in_range = (days % 10000 < 1232).all() and (days % 100 < 32).all()
                return bool(in_range and dates_spelt_by(days).notna().mean() > 0.8)
        return False

    @cached_property
    def is_measure(self) -> bool:
        """Whether it holds numbers, apart from a few words. A scale like 1, 2, 3, 4+ does not."""
        if self.is_numbers or self.is_durations:
            return True
        if self.declared:
            return False
        some = self.sample
        if not self.filled or self.cells.dtype.kind in "bmM" or cells.mostly_words(some.levels):
            return False
        values = np.unique(some.numbers[~np.isnan(some.numbers)])
        varied = len(values) > min(10, some.filled / 2) or (values != np.rint(values)).any()
        codes = cells.matches(some.levels, r"^0\d+$|^\d{16,}$").any()
        return bool(varied and not codes and len(some.non_numbers) <= max(1, some.filled / 5))


@lru_cache(maxsize=8)
def random_rows(count: int, most: int) -> Ints:
    """At most so many of `count` rows, in their order. They are the same every time."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def dates_spelt_by(numbers: Floats) -> pd.Series:
    """Such as 20240131, which hours, minutes and seconds may follow."""
    whole = pd.Series(np.where((numbers > 0) & (numbers < 1e14), numbers, 0).astype(np.int64))
    digits = whole.astype("str").str.ljust(14, "0")
    return pd.to_datetime(digits, format="%Y%m%d%H%M%S", errors="coerce")


def durations_of(clock: Clock, column: Column) -> Floats:
    """A column's times in the unit of this clock. Numbers are taken to be in it already."""
    if column.is_numbers:
        return column.numbers
    if column.cells.dtype.kind == "m":
        return column.cells.dt.total_seconds().to_numpy(np.float64, na_value=np.nan) / clock.unit
    return np.append(clock.read(pd.Series(column.labels.categories)), np.nan)[column.labels.codes]


def check_characters(table: pd.DataFrame) -> None:
    """Python's strings can hold half of a character, which Arrow's cannot."""
    for place, (name, values) in enumerate(table.items(), 1):
        in_python = values.dtype.kind == "O" and getattr(values.dtype, "storage", "") != "pyarrow"
        try:
            "".join(map(str, [name, *values] if in_python else [name])).encode()
        except UnicodeEncodeError:
            raise InputError(
                f"Column {place} holds text that is not valid Unicode (a lone surrogate). Read "
                "its file again with the right encoding."
            ) from None


def label_text(value: object) -> str:
    """A value as a label. 3.0 becomes 3, since a missing value makes whole numbers floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def spelling(label: str) -> str:
    return " ".join(label.casefold().split())


def _merge_rare_spellings(labels: pd.Categorical) -> tuple[pd.Categorical, dict[str, str]]:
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
    corrections = {levels[old]: levels[new] for old, new in enumerate(into) if old != new}
    if corrections:
        into[-1] = -1
        labels = pd.Categorical.from_codes(into[labels.codes], levels).remove_unused_categories()
    return labels, corrections
