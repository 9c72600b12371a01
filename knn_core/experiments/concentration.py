"""Distances concentrate: in many dimensions, the nearest point is nearly as far as any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knn_core.experiments.dimensions import encode_fold, fullest_fold
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.search import nearest
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import SILENT, Progress

DIMENSIONS = (
    *(1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80),
    *(100, 120, 150, 200, 250, 300, 400, 500, 600, 800, 1000),
)
POINTS, QUERIES = 500, 40
BIN_EDGES = np.arange(78) / 25.5  # in multiples of the mean distance, which is mid-bin


def cube_edge(share: float, dimensions: float) -> float:
    """The edge of a cube that holds a share of points spread evenly through the unit cube."""
    return share ** (1 / dimensions)


def nearest_in_ball(points: int, dimensions: int) -> float:
    """The median distance from the centre of the unit ball to the nearest of uniform points."""
    return (1 - 0.5 ** (1 / points)) ** (1 / dimensions)


@dataclass(frozen=True, eq=False)
class Concentration:
    """Distances from random queries to random points in a cube: one row per dimension."""

    dimensions: Ints
    histograms: Floats  # the share of distances in each bin of `BIN_EDGES`
    ratios: Floats  # nearest / farthest, for each query


def concentration(
    metric: str = "euclidean",
    dimensions: Sequence[int] = DIMENSIONS,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Concentration:
    """Measure every distance from `QUERIES` points to `POINTS` others, in more and more columns."""
    # About the origin, so that under cosine the directions are spread evenly too.
    cloud = np.random.default_rng(seed).uniform(-0.5, 0.5, (POINTS + QUERIES, max(dimensions)))
    histograms, ratios = [], []
    for count, _ in progress.over(dimensions):
        distances = nearest(cloud[:POINTS, :count], cloud[POINTS:, :count], POINTS, metric)[0]
        histograms.append(np.histogram(distances / distances.mean(), BIN_EDGES)[0] / distances.size)
        ratios.append(distances[:, 0] / distances[:, -1])
    return Concentration(np.array(dimensions), np.array(histograms), np.array(ratios))


@dataclass(frozen=True)
class Contrast:
    """How near the nearest row is in real data, as a share of the distance to the farthest."""

    dimensions: int
    rows: int
    ratio: float  # the mean over the rows of one fold, measured against the other folds


def contrast(study: Study, model: Model) -> Contrast:
    """The same measurement on a study, on about as many rows as `concentration` has points."""
    study = study.training_sample(POINTS * study.split.n_folds // (study.split.n_folds - 1))
    points, queries = encode_fold(study, fullest_fold(study), model)
    distances, _ = nearest(points, queries, len(points), model.metric)
    near, far = distances[:, 0], distances[:, -1]
    ratios = np.divide(near, far, out=np.ones(len(far)), where=far > 0)
    return Contrast(points.shape[1], len(points), float(ratios.mean()))
