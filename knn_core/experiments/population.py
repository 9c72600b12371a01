"""All the points that a generated set could ever give, by which any error is an integral."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from knn_core.datasets.generated import MIXTURES, Sample
from knn_core.support.checks import Floats, check_option

STEPS = 100  # of the grid, along each axis
REACH = 4.5  # standard deviations beyond the skeletons


@dataclass(frozen=True, eq=False)
class Population:
    """`chances[j, i, c]` is the chance that a fresh point is of class c, and at (xs[i], ys[j])."""

    xs: Floats
    ys: Floats
    chances: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Population":
        mixture = MIXTURES[check_option("set with a known distribution", sample.name, MIXTURES)]
        bones, margin = np.vstack(mixture.skeletons), REACH * sample.noise * mixture.spread
        xs, ys = np.linspace(bones.min(axis=0) - margin, bones.max(axis=0) + margin, STEPS).T.copy()
        rows = [sample.log_posteriors(np.column_stack([xs, np.full(STEPS, y)])) for y in ys]
        return cls(xs, ys, softmax(rows))

    def error(self, answers: NDArray) -> Floats:
        """The share of fresh points that a map on this grid, or each of many, gets wrong."""
        classes = range(self.chances.shape[-1])
        right = [np.einsum("...ji,ji", answers == c, self.chances[..., c]) for c in classes]
        return 1 - np.sum(right, axis=0)

    @property
    def bayes_error(self) -> float:
        """The least possible: that of always answering with the likeliest class."""
        return float(1 - self.chances.max(axis=-1).sum())
