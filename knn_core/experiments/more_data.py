"""What more data can do for KNN.

In the limit, 1-NN's error lies between the Bayes error and twice it (Cover and Hart, 1967), and a
k that grows more slowly than the data reaches the Bayes error (Stone, 1977).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from knn_core.datasets.generated import Sample
from knn_core.experiments.population import Population
from knn_core.maps.decision import vote_maps
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress

SAMPLES = 20


@dataclass(frozen=True, eq=False)
class LearningCurves:
    """At each size, the error rate on new points, as the mean over twenty training sets."""

    nearest: Floats  # k = 1
    growing: Floats  # k = `growing_k(size)`
    bayes_error: float


def growing_k(size: int) -> int:
    """An odd number close to the square root."""
    root = math.isqrt(size)
    return root if root % 2 else root + 1


def learning_curves(
    first: Sample, sizes: tuple[int, ...], progress: Progress = SILENT
) -> LearningCurves:
    """Each sample is used at every size: a smaller training set is its first points."""
    population, errors = Population.of(first), np.zeros((2, len(sizes)))
    for seed, share in progress.over(range(first.seed, first.seed + SAMPLES)):
        points, classes = replace(first, size=max(sizes), seed=seed).draw()
        for (at, size), _ in share.over(list(enumerate(sizes))):
            known = points[:size], classes[:size], population.xs, population.ys
            present = np.unique(classes[:size])  # a small sample may lack a class
            for row, k in enumerate((1, growing_k(size))):
                errors[row, at] += population.error(
                    present[vote_maps(*known, k, min_k=k).winners[0]]
                )
    nearest, growing = errors / SAMPLES
    return LearningCurves(nearest, growing, population.bayes_error)
