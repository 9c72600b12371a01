"""A table's feature columns as arrays. Nothing here is learnt, so every fold shares them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knn_core.scoring.one_hot import one_hot_columns
from knn_core.scoring.words import WordColumn
from knn_core.support.checks import LARGEST_VALUE, Floats, InputError, Ints
from knn_core.support.progress import checkpoint
from knn_core.support.target import encode_labels

MISSING, UNSEEN = -1, -2  # codes of a category cell that is empty, or new to the table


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
        checkpoint()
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

    def followed_by(self, new: "Features") -> "Features":
        """These rows, and then new ones that have the same columns and categories."""
        codes, worded = new.codes.astype(np.int64), []
        for at, (own, other) in enumerate(
            zip(self.worded, new.worded, strict=True), len(self.levels)
        ):
            column, places = own.including(other.cells.to_series())
            codes[:, at] = places[codes[:, at]]
            worded.append(column)
        numbers, codes = np.vstack([self.numbers, new.numbers]), np.vstack([self.codes, codes])
        return replace(self, numbers=numbers, codes=codes, worded=tuple(worded))

    def without_rows(self) -> "Features":
        """The columns' names, kinds and categories, and no cells."""
        empty = (pd.Series([], dtype="str", name=column.name) for column in self.worded)
        worded = (
            WordColumn.of(cells, one.is_text)[0]
            for cells, one in zip(empty, self.worded, strict=True)
        )
        return replace(self.take(np.empty(0, np.int64)), worded=tuple(worded))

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
    """Replace each ordered column by its positions in the order. Other words become missing."""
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
        raise InputError("A numeric column holds a value that is not a number.") from None
    beyond = (numbers > LARGEST_VALUE) | (numbers < -LARGEST_VALUE)
    if beyond.any():
        row, column = np.argwhere(beyond)[0]
        raise InputError(
            f"Column {table.columns[column]} holds {numbers[row, column]:g} in row {row} "
            "(counting from 0). This value is too large for a distance to be computed."
        )
    return numbers


def _as_categories(column: pd.Series) -> pd.Categorical:
    if column.dtype.kind in "cmM":
        raise InputError(
            f"Column {column.name} holds {column.dtype} values. Turn them into real numbers or "
            "categories, or leave the column out."
        )
    # Sorted, so that the first level fills a missing value when two levels are equally common.
    categories = pd.Categorical(column)
    if categories.categories.is_monotonic_increasing:
        return categories
    return categories.reorder_categories(encode_labels(categories.categories.to_numpy())[0])


def _side_by_side(columns: list[Any], rows: int) -> Ints:
    # The codes stay as narrow as pandas made them: often one byte a cell.
    return np.column_stack(columns) if columns else np.empty((rows, 0), np.int64)
