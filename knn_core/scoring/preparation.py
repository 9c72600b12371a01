"""From columns to points: fill missing values, scale the numbers, and one-hot encode the rest.

Everything is learnt from training rows alone. The equivalent in scikit-learn is a median
`SimpleImputer` and a scaler for the numbers, and a most-frequent `SimpleImputer` and
`OneHotEncoder(handle_unknown="ignore")` for the categories, whose 0s and 1s are not scaled.
An ordered category counts as a number, its place in the order. `words` encodes sentences, and cells
with several answers. A ranked column is filled, then replaced by its ranks, and then scaled.

A column of booleans is filled as numbers are, and scaled as if half its rows were 1: standard
scaling doubles it, and the others leave it alone. Its own standard deviation would stretch a rare 1
far beyond any measurement. Booleans that are one category in one-hot form are never scaled.
"""

import sys
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from itertools import pairwise
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from knn_core.model import FeatureWeights, Model
from knn_core.scoring.features import MISSING, Features
from knn_core.scoring.ranks import Ranks
from knn_core.scoring.scaler import Scaler
from knn_core.scoring.words import WordColumn
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import checkpoint
from knn_core.support.wording import listed, quoted

MOST_CELLS = 200_000_000  # 1.6 GB of encoded training rows
BLOCK = 10_000  # sentences that are encoded at once


class Encoder:
    """The filling, scaling and encoding learnt from some rows, whose encoded form is `points`.

    `owners` gives, for each encoded column, the place in `features.names` of the column that it
    came from. The numeric columns come first, as `scaler` has them. Last of all, each encoded
    column is multiplied by its entry in `weights`, which is its owner's in `feature_weights`.
    `ranks` has the `ranked` columns by their places. For those, `scaler` works on ranks.
    """

    def __init__(
        self,
        features: Features,
        rows: Ints,
        scaling: str,
        feature_weights: Mapping[Any, float] = FeatureWeights(),
        ranked: Collection[Any] = (),
    ) -> None:
        self.features, self.rows = features, rows
        self._medians: dict[int, float] = {}
        checkpoint()
        training = features.take(rows)
        self._fill(training.numbers)
        self.ranks = {at: Ranks.fit(training.numbers[:, at]) for at in _places(features, ranked)}
        self._rank(training.numbers)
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

    @classmethod
    def of(cls, features: Features, rows: Ints, model: Model) -> "Encoder":
        """Build the encoder with the model's scaling, feature weights and ranked columns."""
        return cls(features, rows, model.scaling, model.feature_weights, model.ranked)

    def transform(self, features: Features) -> Floats:
        """Other rows of the same table, or new ones with the same columns, as points."""
        numbers = features.numbers.copy()
        self._fill(numbers)
        self._rank(numbers)
        return self._encode(numbers, features)

    def without_rows(self) -> "Encoder":
        """One that transforms in the same way, and keeps neither cells nor points."""
        for column in range(len(self.features.numeric)):
            self._median(column)
        lean = copy(self)
        lean.features = self.features.without_rows()
        lean.rows, lean.points = self.rows[:0].copy(), self.points[:0].copy()
        return lean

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
        is_missing = np.isnan(numbers)
        if is_missing.any():
            for column in np.flatnonzero(is_missing.any(axis=0)):
                numbers[is_missing[:, column], column] = self._median(int(column))
        # A column that is empty in every training row must not affect the distance.
        numbers[:, [column for column, median in self._medians.items() if isnan(median)]] = 0

    def _rank(self, numbers: Floats) -> None:
        for column, ranks in self.ranks.items():
            numbers[:, column] = ranks.transform(numbers[:, column])

    def _median(self, column: int) -> float:
        """Computed on demand, because most columns have no missing values and a median is slow."""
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


def _places(features: Features, ranked: Collection[Any]) -> list[int]:
    """The positions of the columns to rank. Ranking a 0/1 column would change nothing."""
    if not ranked:
        return []
    named = set(ranked) - set(features.binary)
    if unordered := [name for name in features.names[len(features.numeric) :] if name in named]:
        raise InputError(f"Only numbers can be ranked, and not {listed(map(quoted, unordered))}.")
    return [place for place, name in enumerate(features.numeric) if name in named]


def encoded_width(features: Features, rows: int = sys.maxsize) -> int:
    """The most columns that an `Encoder` could make, from so many rows."""
    one_hot = sum(min(len(levels), rows) for levels in features.levels)
    return len(features.numeric) + one_hot + sum(column.width for column in features.worded)


def check_encoding(features: Features, train: Ints, parts: Iterable[Ints]) -> None:
    """Raise the errors that an `Encoder` of these rows would raise, without building one."""
    known = [
        int(np.count_nonzero(np.bincount(codes[train] + np.int64(1))[1:]))
        for codes in features.codes.T[: len(features.categorical)]
    ]
    known += [column.width for column in features.worded]
    widths = np.array([1] * len(features.numeric) + known, np.int64)
    _check_size(features, np.repeat(np.arange(len(widths)), widths), len(train))
    if features.numeric:
        return
    for rows in parts:
        if (features.codes[rows] == MISSING).all():
            raise InputError("Every feature is empty in the training rows of a fold.")


def _check_size(features: Features, owners: Ints, rows: int) -> None:
    if not len(owners):
        raise InputError("Every feature is empty in the training rows.")
    if features.codes.shape[1] and rows * len(owners) > MOST_CELLS:
        widths = np.bincount(owners)
        is_worded = widths.argmax() >= len(features.names) - len(features.worded)
        parts = "encoded columns" if is_worded else "categories"
        raise InputError(
            f"Encoding would make {len(owners):,} columns of {rows:,} rows. The limit is "
            f"{MOST_CELLS:,} cells. Column {features.names[widths.argmax()]} alone has "
            f"{widths.max():,} {parts}. Leave it out."
        )
