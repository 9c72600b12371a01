"""How new rows become features: they are read, matched and converted as the first table was."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mode
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from knn_core.datasets import BLANK, Dataset
from knn_core.datasets.builtin import Renaming
from knn_core.datasets.columns import Column, check_characters, label_text, spelling
from knn_core.datasets.conversions import SEPARATORS, Conversion, Ticks, answers_in
from knn_core.datasets.features import TRUTHS, numbers_of, respelt
from knn_core.scoring.features import MISSING, UNSEEN, Features
from knn_core.scoring.words import WordColumn
from knn_core.support.checks import LARGEST_VALUE, Floats, InputError, Ints
from knn_core.support.wording import counted, listed, quoted
from knn_core.table.precedent import Kind
from knn_core.table.reading import File, Reading, is_file, plain_name, read_file

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[Any, Any] | Reading | File


@dataclass(frozen=True, eq=False)
class Schema:
    """All that is needed to understand new rows for a dataset. It holds none of its rows."""

    names: tuple[Any, ...]  # of the features, in the table's order
    # The features' kinds and categories. Its two rows are the lowest and the highest numbers.
    ranges: Features
    conversions: Mapping[Any, Conversion]
    missing_codes: Mapping[Any, tuple[float, ...]]
    answers: Mapping[Any, frozenset[str]]  # those known, in each column of several answers
    outline: Reading  # how the first file was read
    renaming: Renaming  # lets new rows for built-in data use scikit-learn's names

    @classmethod
    def of(cls, dataset: Dataset, features: Features) -> "Schema":
        """`features` are those of the dataset."""
        ranges = replace(
            features.without_rows(),
            numbers=np.stack([np.fmin.reduce(features.numbers), np.fmax.reduce(features.numbers)]),
            codes=np.zeros((2, features.codes.shape[1]), np.int64),
        )
        answers = {name: frozenset(_answers_among(dataset.X[name])) for name in dataset.multiple}
        reading = dataset.conversions, dataset.missing_codes, answers, outline_for_new_rows(dataset)
        return cls(tuple(dataset.X), ranges, *reading, Renaming.of(dataset))

    def open(self, rows: Rows) -> tuple[pd.DataFrame, Reading | None]:
        """The rows as a table and, if they came from a file, how it was read."""
        reading = None
        if isinstance(rows, pd.Series | Mapping):
            rows = pd.DataFrame([dict(rows.items())])
        elif not isinstance(rows, pd.DataFrame):
            if not (isinstance(rows, Reading) or is_file(rows)):
                raise InputError(
                    "Give the new rows as a DataFrame, a path or a file's bytes, or one row as a "
                    "dict or a Series. Their columns are matched by name."
                )
            reading = rows if isinstance(rows, Reading) else read_file(rows, None, self.outline)
            rows = reading.table
        if not len(rows):
            raise InputError("There are no new rows to predict.")
        return self.renaming.apply(rows), reading

    def read(self, rows: Rows, notes: list[str] | None = None) -> Features:
        """The features of new rows, found by name in any order. Warnings are added to `notes`.

        Columns of plain numbers are taken as one block, and known labels are looked up, so rows
        that need no conversion cost little. A file's empty lines are no rows, as in `read_table`,
        but a `Reading` keeps them, so that a download lines up with its file.
        """
        table, reading = self.open(rows)
        if reading and reading.empty_rows and is_file(rows):
            table = table.drop(index=table.index[list(reading.empty_rows)])
        notes = [] if notes is None else notes
        try:
            return self._features(table, decimal_of(reading) if reading else self.decimal, notes)
        except UnicodeEncodeError:
            check_characters(table)  # which names the column
            raise

    def places_in(self, table: pd.DataFrame) -> dict[Any, int]:
        """Each feature's place among the table's columns. Of two alike, the first counts."""
        given = list(enumerate(table.columns.tolist()))[::-1]
        places = {name: place for place, name in given}
        if inexact := [name for name in self.names if name not in places]:
            plain = {plain_name(name): place for place, name in given}
            if absent := [quoted(name) for name in inexact if plain_name(name) not in plain]:
                raise InputError(
                    f"The new rows do not have {counted(len(absent), 'column')} that the model "
                    f"uses: {listed(absent, 8)}. Columns are matched by name."
                )
            places |= {name: plain[plain_name(name)] for name in inexact}
        return places

    def numbers(self, name: Any, column: Column, notes: list[str]) -> Floats:
        """One column of new rows, read as the numeric feature of this name."""
        codes, convert = self.missing_codes.get(name, ()), self.conversions.get(name)
        if name in self.ranges.binary and not convert and len(column.non_numbers):
            column = Column(column.cells.astype(object).map(_as_digit), column.decimal)
        return numbers_of(column, codes, notes, convert)

    @cached_property
    def decimal(self) -> str:
        """The decimal mark for numbers that are given as text, and not in a file."""
        return decimal_of(self.outline)

    def _features(self, table: pd.DataFrame, decimal: str, notes: list[str]) -> Features:
        known, places = self.ranges, self.places_in(table)
        numbers, unread = self._plain_numbers(table, places)
        for at in unread:
            cells = table.iloc[:, places[name := known.numeric[at]]]
            if name in known.orders:
                ranks = _codes(cells, self._levels[name], notes)
                numbers[:, at] = np.where(ranks < 0, np.nan, ranks)
            else:
                numbers[:, at] = self.numbers(name, _column(cells, decimal), notes)

        codes, worded = np.empty((len(table), known.codes.shape[1]), np.int64), []
        for at, name in enumerate(known.categorical):
            codes[:, at] = _codes(table.iloc[:, places[name]], self._levels[name], notes)
        for at, words in enumerate(known.worded, len(known.categorical)):
            cells = table.iloc[:, places[words.name]]
            if convert := self.conversions.get(words.name):
                cells = convert(_column(cells, decimal))
            cells = cells.rename(words.name)
            if not words.is_text:
                cells = _known_answers(cells, self.answers[words.name], notes)
            column, codes[:, at] = WordColumn.of(cells, words.is_text)
            worded.append(column)
        return replace(known, numbers=numbers, codes=codes, worded=tuple(worded))

    def _plain_numbers(
        self, table: pd.DataFrame, places: dict[Any, int]
    ) -> tuple[Floats, list[int]]:
        """The numeric features, and the places of those that have still to be read one by one."""
        names, kinds = self.ranges.numeric, table.dtypes.tolist()
        plain = [at for at in self._unconverted if kinds[places[names[at]]].kind in "biuf"]
        columns = [places[names[at]] for at in plain]
        block = table if columns == list(range(len(kinds))) else table.take(columns, axis=1)
        values = block.to_numpy(np.float64, na_value=np.nan)
        highest = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
        is_read = np.zeros(len(names), np.bool_)
        is_read[plain] = ~(highest > LARGEST_VALUE)
        if is_read.all() and not self._coded:
            return values, []  # perhaps the caller's own array, which nothing changes
        numbers = np.zeros((len(table), len(names)), order="F")
        numbers[:, plain] = values
        for at, codes in self._coded:
            numbers[np.isin(numbers[:, at], codes), at] = np.nan
        return numbers, np.flatnonzero(~is_read).tolist()

    @cached_property
    def _unconverted(self) -> list[int]:
        others = {*self.conversions, *self.ranges.orders}
        return [at for at, name in enumerate(self.ranges.numeric) if name not in others]

    @cached_property
    def _coded(self) -> list[tuple[int, tuple[float, ...]]]:
        codes = enumerate(map(self.missing_codes.get, self.ranges.numeric))
        return [(at, some) for at, some in codes if some]

    @cached_property
    def _levels(self) -> dict[Any, dict[str, int]]:
        """For each column of categories, ordered or not, the code of each label."""
        known = self.ranges
        levels = [*zip(known.categorical, known.levels, strict=True), *known.orders.items()]
        return {
            name: {label_text(label): code for code, label in enumerate(labels.tolist())}
            for name, labels in levels
        }


def outline_for_new_rows(dataset: Dataset) -> Reading:
    """How to read a new file like the dataset's own. A file with no header may omit the target."""
    first = dataset.reading or Reading.outline_of(dataset.X)
    others = [name for name in first.precedent.kinds if name != dataset.target]
    # A tick box that held 1 or nothing was read as numbers, but a new row may say "yes".
    ticks = [str(name) for name, read in dataset.conversions.items() if isinstance(read, Ticks)]
    kinds = {**first.precedent.kinds, **dict.fromkeys(ticks, Kind(is_numbers=False))}
    first = replace(first, precedent=replace(first.precedent, kinds=kinds))
    return first.outline(others, map(str, dataset.X))


def decimal_of(reading: Reading) -> str:
    """The decimal mark of most columns. A short new file may inherit it from the first file."""
    marks = [kind.mark for kind in reading.precedent.kinds.values() if kind.mark]
    return mode(marks) if marks else reading.format.decimal or "."


def _distinct(cells: pd.Series) -> tuple[Ints, list[Any]]:
    """Each cell's place among the different values, or −1 if missing, and those values."""
    try:
        places, values = pd.factorize(cells.array)
    except TypeError:
        raise InputError("A cell must hold one number or one label, not a list or dict.") from None
    return places, values.tolist()


def _column(cells: pd.Series, decimal: str) -> Column:
    if cells.dtype == object:
        _distinct(cells := cells.infer_objects())  # which refuses lists
    return Column(cells, decimal)


def _as_digit(cell: Any) -> Any:
    """True and False as a column of 1s and 0s would have them. Other cells stay as they are."""
    truth = TRUTHS.get(spelling(str(cell)))
    return cell if truth is None else str(truth)


def _codes(cells: pd.Series, known: dict[str, int], notes: list[str]) -> Ints:
    places, values = _distinct(cells)
    labels = list(map(label_text, values))
    if not all(label in known for label in labels):
        labels = respelt(labels, known)
        if unseen := sorted({quoted(label) for label in labels if label not in known}):
            notes.append(
                f"{quoted(cells.name)} has values that are not in the training rows: "
                f"{listed(unseen)}. They match no known category."
            )
    blank = known.get(BLANK, MISSING)  # a blank is missing, unless it is a known category
    return np.array([*(known.get(label, UNSEEN) for label in labels), blank])[places]


def _answers_among(cells: pd.Series) -> list[str]:
    return list({answer: None for cell in cells.unique() for answer in answers_in(cell, ";")})


def _known_answers(cells: pd.Series, known: Collection[str], notes: list[str]) -> pd.Series:
    """Lists of answers in the training rows' spelling, even if another mark separates them."""
    given = _answers_among(cells)
    read = dict(zip(given, respelt(given, known), strict=True))
    unseen = []
    for answer in (answer for answer in given if read[answer] not in known):
        splits = (respelt(answers_in(answer, mark), known) for mark in SEPARATORS if mark in answer)
        if parts := next(filter(set(known).issuperset, splits), None):
            read[answer] = ";".join(parts)
        else:
            unseen.append(quoted(answer))
    if unseen:
        notes.append(
            f"{quoted(cells.name)} has answers that are not in the training rows: "
            f"{listed(unseen)}. They are ignored."
        )
    lists = {cell: ";".join(read[a] for a in answers_in(cell, ";")) for cell in cells.unique()}
    return cells.map(lists).astype("str")
