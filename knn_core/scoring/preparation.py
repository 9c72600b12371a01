"""From a table's columns to points: fill the gaps, scale the numbers, one-hot encode the rest.

Everything is learnt from training rows alone. The equivalent in scikit-learn is a median
`SimpleImputer` and a scaler for the numbers, and a most-frequent `SimpleImputer` and
`OneHotEncoder(handle_unknown="ignore")` for the categories, whose 0s and 1s are not scaled.
An ordered category counts as a number, its place in the order. `words` encodes sentences, and cells
with several answers.

A column of booleans is filled as numbers are, and scaled as if half its rows were 1: standard
scaling doubles it, and the others leave it alone. Its own standard deviation would stretch a rare 1
far beyond any measurement. Booleans that are one category in one-hot form are never scaled.
"""

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knn_core.model import FeatureWeights
from knn_core.scoring.one_hot import one_hot_columns
from knn_core.scoring.scaler import Scaler
from knn_core.scoring.words import WordColumn
from knn_core.support.checks import LARGEST_VALUE, Floats, InputError, Ints
from knn_core.support.progress import checkpoint
from knn_core.support.target import encode_labels

MISSING, UNSEEN = -1, -2  # codes of a category cell that is empty, or new to the table
MOST_CELLS = 200_000_000  # 1.6 GB of encoded training rows
BLOCK = 10_000  # sentences that are encoded at once


@dataclass(frozen=True, eq=False)
class Features:
    """A table's feature columns as arrays, not yet filled, scaled or encoded."""

    numbers: Floats  # rows × numeric columns, NaN where missing
    codes: Ints  # rows × the other columns: places in `levels`, and then in the cells of `worded`
    numeric: tuple[Any, ...]
    categorical: tuple[Any, ...] = ()
    levels: tuple[pd.Index, ...] = ()
    binary: tuple[Any, ...] = ()  # the numeric columns that are 0 or 1
    orders: Mapping[Any, pd.Index] = field(default_factory=dict)  # of those that stand for words
    worded: tuple[WordColumn, ...] = ()  # the columns of sentences, or of several answers
    flags: tuple[Any, ...] = ()  # the binary columns that are not part of a one-hot category

    @classmethod
    def of(
        cls, X: ArrayLike, text: Collection[Any] = (), multiple: Collection[Any] = ()
    ) -> "Features":
        """The columns of a DataFrame or an array.

        Any that is not numeric is a category, unless it is named as `text` or `multiple`.
        """
        table = _as_table(X)
        checkpoint(2 * 8 * table.size)
        names = [name for name in (*text, *multiple) if name in table.columns]
        worded = [WordColumn.of(table[name], name in text) for name in names]
        table = table.drop(columns=names) if names else table
        orders = {
            name: dtype.categories
            for name, dtype in table.dtypes.items()
            if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
        }
        table = _ranked(table, orders)
        is_number = np.array([dtype.kind in "biuf" for dtype in table.dtypes], np.bool_)
        numeric = table if is_number.all() else table.loc[:, is_number]
        others = np.flatnonzero(~is_number)
        categories = [_as_categories(table.iloc[:, place]) for place in others]
        codes = [column.codes for column in categories] + [places for _, places in worded]
        numbers = _as_numbers(numeric)
        is_binary = np.array([dtype.kind == "b" for dtype in numeric.dtypes], np.bool_)
        binary = numeric.columns[is_binary]
        one_hot = one_hot_columns((numbers == 1)[:, is_binary]) if len(binary) else []
        return cls(
            numbers,
            _side_by_side(codes, len(table)),
            tuple(numeric.columns),
            tuple(table.columns[place] for place in others),
            tuple(column.categories for column in categories),
            tuple(binary),
            orders,
            tuple(column for column, _ in worded),
            tuple(binary.delete(one_hot)),
        )

    def like(self, table: pd.DataFrame) -> "Features":
        """New rows in the same terms as these, their columns matched by name."""
        if absent := [str(name) for name in self.names if name not in table.columns]:
            raise InputError(f"The new rows lack these columns: {', '.join(absent)}.")
        codes = []
        for name, levels in zip(self.categorical, self.levels, strict=True):
            places = levels.get_indexer(table[name].astype(object))
            codes.append(np.where((places < 0) & table[name].notna(), UNSEEN, places))
        numbers = _as_numbers(_ranked(table[list(self.numeric)], self.orders))
        worded = [column.including(table[column.name]) for column in self.worded]
        return replace(
            self,
            numbers=numbers,
            codes=_side_by_side(codes + [places for _, places in worded], len(table)),
            worded=tuple(column for column, _ in worded),
        )

    def take(self, rows: Ints) -> "Features":
        """A copy of some of the rows."""
        return replace(self, numbers=self.numbers.take(rows, 0), codes=self.codes.take(rows, 0))

    def only(self, columns: list[int]) -> "Features":
        """Some of the numeric columns, by their places, and no others."""
        names = tuple(self.numeric[column] for column in columns)
        binary = tuple(name for name in self.binary if name in names)
        orders = {name: order for name, order in self.orders.items() if name in names}
        flags = tuple(name for name in self.flags if name in names)
        numbers, codes = self.numbers[:, columns], self.codes[:, :0]
        return Features(numbers, codes, names, binary=binary, orders=orders, flags=flags)

    def weights(self, by_name: Mapping[Any, float]) -> Floats:
        """The weight of each of `names`. One that is not given is 1."""
        given = dict(by_name.items())
        return np.array([given.get(name, 1.0) for name in self.names])

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def names(self) -> tuple[Any, ...]:
        """The columns' names, numeric ones first and worded ones last."""
        return self.numeric + self.categorical + tuple(column.name for column in self.worded)

    @property
    def word_codes(self) -> Ints:
        """For each of `worded` (rows), each row's place in its cells."""
        return self.codes.T[len(self.categorical) :]

    @property
    def missing_cells(self) -> int:
        return int(np.isnan(self.numbers).sum() + (self.codes == MISSING).sum())


class Encoder:
    """The filling, scaling and encoding learnt from some rows, whose encoded form is `points`.

    `owners` gives, for each encoded column, the place in `features.names` of the column that it
    came from. The numeric columns come first, as `scaler` has them. Last of all, each encoded
    column is multiplied by its entry in `weights`, which is its owner's in `feature_weights`.
    """

    def __init__(
        self,
        features: Features,
        rows: Ints,
        scaling: str,
        feature_weights: Mapping[Any, float] = FeatureWeights(),
    ) -> None:
        self.features, self.rows = features, rows
        self._medians: dict[int, float] = {}
        width = encoded_width(features, len(rows))
        checkpoint(3 * 8 * len(rows) * width)  # the points, their distinct rows, and an index
        training = features.take(rows)
        self._fill(training.numbers)
        self.scaler = Scaler.fit(training.numbers, scaling)
        if features.binary:
            binary = pd.Index(features.numeric).isin(features.binary)
            self.scaler.centre[binary], self.scaler.spread[binary] = 0, 1
            if scaling == "standard":
                self.scaler.spread[pd.Index(features.numeric).isin(features.flags)] = 0.5

        owners = list(range(len(features.numeric)))
        self._slots: list[Ints] = []
        for place, levels in enumerate(features.levels):
            codes = training.codes[:, place]
            counts = np.bincount(codes[codes >= 0], minlength=len(levels))
            # A level's encoded column, or −1 for none; the last two serve UNSEEN and MISSING.
            slots = np.full(len(levels) + 2, -1)
            seen = np.flatnonzero(counts)
            slots[seen] = len(owners) + np.arange(len(seen))
            slots[MISSING] = slots[counts.argmax()] if len(seen) else -1
            self._slots.append(slots)
            owners += [len(features.numeric) + place] * len(seen)
        self.vocabularies = list(map(WordColumn.learn, features.worded, training.word_codes))
        for place, vocabulary in enumerate(self.vocabularies, -len(features.worded)):
            owners += [len(features.names) + place] * vocabulary.width
        self.owners = np.array(owners, np.int64)
        _check_size(features, self.owners, len(rows))
        self.weights = features.weights(feature_weights)[self.owners]
        self.points = self._encode(training.numbers, training)

    def transform(self, features: Features) -> Floats:
        """Other rows of the same table, or from `Features.like`, as points."""
        numbers = features.numbers.copy()
        self._fill(numbers)
        return self._encode(numbers, features)

    @property
    def word_spans(self) -> list[slice]:
        """The encoded columns of each of `features.worded`."""
        count = len(self.features.names)
        edges = self.owners.searchsorted(range(count - len(self.vocabularies), count + 1))
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def by_column(self, encoded: Floats) -> Floats:
        """Amounts per encoded column (the last axis), added up per original column."""
        totals = np.zeros((len(self.features.names), *encoded.shape[:-1]))
        np.add.at(totals, self.owners, np.moveaxis(encoded, -1, 0))
        return np.moveaxis(totals, 0, -1)

    def _fill(self, numbers: Floats) -> None:
        gaps = np.isnan(numbers)
        if gaps.any():
            for column in np.flatnonzero(gaps.any(axis=0)):
                numbers[gaps[:, column], column] = self._median(int(column))
        # A column that is empty in every training row says nothing about who is near.
        numbers[:, [column for column, median in self._medians.items() if np.isnan(median)]] = 0

    def _median(self, column: int) -> float:
        """Found on demand, because most columns have no gaps and a median is slow."""
        if column not in self._medians:
            known = self.features.numbers[self.rows, column]
            known = known[~np.isnan(known)]
            self._medians[column] = float(np.median(known)) if len(known) else np.nan
        return self._medians[column]

    def _encode(self, numbers: Floats, features: Features) -> Floats:
        numbers = self.scaler.transform(numbers)
        if (self.weights != 1).any():
            numbers *= self.weights[: numbers.shape[1]]
        if not features.codes.shape[1]:
            return numbers
        points = np.zeros((len(numbers), len(self.owners)))
        points[:, : numbers.shape[1]] = numbers
        for place, slots in enumerate(self._slots):
            columns = slots[features.codes[:, place]]
            rows = np.flatnonzero(columns >= 0)
            points[rows, columns[rows]] = self.weights[slots.max()]
        worded = zip(self.vocabularies, features.worded, features.word_codes, strict=True)
        for (vocabulary, column, codes), span in zip(worded, self.word_spans, strict=True):
            for start in range(0, len(codes), BLOCK):
                checkpoint()
                block = vocabulary.encode(column, codes[start : start + BLOCK])
                points[start : start + BLOCK, span] = block * self.weights[span]
        return points


def _as_table(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        cells = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        if cells.ndim != 2:
            raise InputError(
                "The features must be a table with one row per point and the same number of "
                f"columns in every row, but their shape is {cells.shape}."
            )
        X = pd.DataFrame(cells, copy=False)
    if X.empty:
        raise InputError(f"There is nothing to learn from: the features' shape is {X.shape}.")
    if any(dtype == np.dtype(object) for dtype in X.dtypes):
        return X.infer_objects()
    return X


def _ranked(table: pd.DataFrame, orders: Mapping[Any, pd.Index]) -> pd.DataFrame:
    """The table with each ordered column as its places in the order. Other words are gaps."""
    if orders:
        table = table.copy(deep=False)
    for name, order in orders.items():
        codes, words = pd.factorize(table[name])
        places = np.append(order.get_indexer(words.astype(object)), -1)[codes]
        table[name] = np.where(places < 0, np.nan, places)
    return table


def _as_numbers(table: pd.DataFrame) -> Floats:
    try:
        numbers = np.ascontiguousarray(table.to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError):
        raise InputError("A column that should hold numbers holds something else.") from None
    beyond = (numbers > LARGEST_VALUE) | (numbers < -LARGEST_VALUE)
    if beyond.any():
        row, column = np.argwhere(beyond)[0]
        raise InputError(
            f"Column {table.columns[column]} holds {numbers[row, column]:g} in row {row} "
            "(counting from 0), which is too large to measure a distance from."
        )
    return numbers


def _as_categories(column: pd.Series) -> pd.Categorical:
    if column.dtype.kind in "cmM":
        raise InputError(
            f"Column {column.name} holds {column.dtype} values. Turn them into real numbers or "
            "categories, or leave the column out."
        )
    # Sorted, so that the first level is the one that fills a gap when two are equally common.
    categories = pd.Categorical(column)
    if categories.categories.is_monotonic_increasing:
        return categories
    return categories.reorder_categories(encode_labels(categories.categories.to_numpy())[0])


def _side_by_side(columns: list[Any], rows: int) -> Ints:
    # The codes stay as narrow as pandas made them: often one byte a cell.
    return np.column_stack(columns) if columns else np.empty((rows, 0), np.int64)


def encoded_width(features: Features, rows: int = sys.maxsize) -> int:
    """The most columns that an `Encoder` could make, from so many rows."""
    one_hot = sum(min(len(levels), rows) for levels in features.levels)
    return len(features.numeric) + one_hot + sum(column.width for column in features.worded)


def check_encoding(features: Features, train: Ints, parts: Iterable[Ints]) -> None:
    """Raise what an `Encoder` of the training rows, or of a part of them, would. This is quick."""
    known = [
        int(np.count_nonzero(np.bincount(codes[train] + np.int64(1))[1:]))
        for codes in features.codes.T[: len(features.categorical)]
    ]
    known += [column.width for column in features.worded]
    widths = np.array([1] * len(features.numeric) + known, np.int64)
    _check_size(features, np.repeat(np.arange(len(widths)), widths), len(train))
    for rows in () if features.numeric else parts:
        if (features.codes[rows] == MISSING).all():
            raise InputError("Every feature is empty in the training rows of a fold.")


def _check_size(features: Features, owners: Ints, rows: int) -> None:
    if not len(owners):
        raise InputError("Every feature is empty in the training rows.")
    if features.codes.shape[1] and rows * len(owners) > MOST_CELLS:
        widths = np.bincount(owners)
        is_worded = widths.argmax() >= len(features.names) - len(features.worded)
        parts = "of them" if is_worded else "categories"
        raise InputError(
            f"Encoding would make {len(owners):,} columns of {rows:,} rows, above the limit of "
            f"{MOST_CELLS:,} cells. Column {features.names[widths.argmax()]} alone has "
            f"{widths.max():,} {parts}: leave it out."
        )
