"""Experiments on built-in data. Their results are the same for everyone, so they are shared."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from knn_core import Model
from knn_core.datasets.builtin import builtin
from knn_core.distance import EUCLIDEAN
from knn_core.experiments.classic import CLASSIC_KS, Classic, classic_experiment
from knn_core.experiments.dimensions import concentration
from knn_core.experiments.peeking import Optimism, optimism
from knn_core.experiments.scaling import distance_shares
from knn_core.scoring.study import Study
from knn_core.search import Index
from knn_core.search.tree import Tree
from pages.shared.figures import palette
from pages.shared.figures.chart import show_chart
from pages.shared.widgets import frame

QUERIES, K = 1000, 5


@cache
def study(name: str) -> Study:
    return Study.of(builtin(name))


@cache
def classic(name: str) -> Classic:
    return classic_experiment(study(name))


@cache
def wine_shares() -> pd.Series:
    """Each feature's share of the raw distance, largest first."""
    shares = pd.Series(distance_shares(study("wine"), "none"), study("wine").features.names)
    return shares.sort_values(ascending=False)


@cache
def nearest_to_farthest() -> pd.Series:
    result = concentration(dimensions=(1, 2, 10, 100, 1000))
    return pd.Series(np.median(result.ratios, axis=1), result.dimensions)


@cache
def peeking() -> Optimism:
    return optimism(study("wine"), Model(), CLASSIC_KS)


@dataclass(frozen=True)
class Race:
    """Seconds, and distances measured, without an index and with one (its building included)."""

    seconds: tuple[float, float]
    distances: tuple[int, int]


def race(rows: int) -> Race:
    points = np.random.default_rng().random((rows + QUERIES, 2))
    points, queries = points[:rows], points[rows:]
    Index(points[:2000]).brute_force(queries, K), Tree(points[:K], EUCLIDEAN).search(queries, K)
    start = time.perf_counter()  # the line above has paid for any compiling
    Index(points).brute_force(queries, K)
    middle = time.perf_counter()
    found = Tree(points, EUCLIDEAN).search(queries, K)
    return Race((middle - start, time.perf_counter() - middle), (rows * QUERIES, found.measured))


def show_bars(values: pd.Series, measure: str, style: str, name: str, alt: str) -> None:
    """A few labelled bars. `style` is the format of their numbers."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [str(label) for label in values.index],
        "x": values.to_numpy(),
        "text": [format(value, style) for value in values],
        "marker": {"color": palette.NEUTRAL},
        "hoverinfo": "skip",
    }
    axes = {
        "xaxis": frame.axis(measure) | {"showticklabels": False},
        "yaxis": {"type": "category", "autorange": "reversed", "fixedrange": True},
    }
    figure = frame.figure([bars], 80 + 34 * len(values), **axes)
    show_chart(figure, values.rename_axis("case").reset_index(name=measure), name, alt=alt)
