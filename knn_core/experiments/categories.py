"""The distance between two categories, under two ways to turn categories into numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knn_core import plain
from knn_core.scoring.features import Features
from knn_core.scoring.preparation import Encoder
from knn_core.support.checks import Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    """Row i of `vectors` holds the numbers that stand for category i."""

    categories: tuple[str, ...]
    vectors: Floats

    def distance(self, first: str, second: str) -> float:
        """The Euclidean distance between two rows that differ only in this category."""
        a, b = (self.vectors[self.categories.index(name)] for name in (first, second))
        return float(plain.measure(a[None], b)[0])


def numbered(categories: Sequence[str]) -> Encoding:
    """One column, which holds 1, 2, 3… in the order given."""
    return Encoding(tuple(categories), np.arange(1.0, len(categories) + 1)[:, None])


def one_hot(categories: Sequence[str]) -> Encoding:
    """One column for each category, from the encoder that prepares every table."""
    features = Features.of(pd.DataFrame({"category": categories}))
    encoder = Encoder(features, np.arange(len(categories)), "standard")
    return Encoding(tuple(categories), encoder.points)
