"""Ranks in place of a column's values, so that a few huge ones do not squeeze the rest together."""

from dataclasses import dataclass

import numpy as np

from knn_core.support.checks import Floats


@dataclass(frozen=True, eq=False)
class Ranks:
    """A column's distinct training values, rising, and their ranks from 1.

    Equal values share the mean of their ranks. A new value's rank is interpolated between those on
    either side of it, and one beyond them all gets the first or the last.
    """

    values: Floats
    ranks: Floats

    @classmethod
    def fit(cls, column: Floats) -> "Ranks":
        values, counts = np.unique(column, return_counts=True)
        return cls(values, counts.cumsum() - (counts - 1) / 2)

    def transform(self, column: Floats) -> Floats:
        return np.interp(column, self.values, self.ranks)

    def inverse(self, ranks: Floats) -> Floats:
        return np.interp(ranks, self.ranks, self.values)
