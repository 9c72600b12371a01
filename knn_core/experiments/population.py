"""The distribution of a generated set, on a grid. A model's error is an integral over it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from knn_core.datasets.generated import MIXTURES, Sample
from knn_core.support.checks import Floats, check_option

STEPS = 100  # of the grid, along each axis
REACH = 4.5  # how far the grid extends beyond the classes' centres, in standard deviations


@dataclass(frozen=True, eq=False)
class Population:
    """`chances[j, i, c]` is the probability of a new point of class c at (xs[i], ys[j])."""

    xs: Floats
    ys: Floats
    chances: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Population":
        mixture = MIXTURES[check_option("set with a known distribution", sample.name, MIXTURES)]
        centres, margin = np.vstack(mixture.skeletons), REACH * sample.noise * mixture.spread
        xs, ys = np.linspace(
            centres.min(axis=0) - margin, centres.max(axis=0) + margin, STEPS
        ).T.copy()
        rows = [sample.log_posteriors(np.column_stack([xs, np.full(STEPS, y)])) for y in ys]
        return cls(xs, ys, softmax(rows))

    def error(self, predicted: NDArray) -> Floats:
        """The error rate on new points of one decision map on this grid, or of each of many."""
        classes = range(self.chances.shape[-1])
        correct = [np.einsum("...ji,ji", predicted == c, self.chances[..., c]) for c in classes]
        return 1 - np.sum(correct, axis=0)

    @property
    def bayes_error(self) -> float:
        """The lowest possible error rate, which comes from predicting the most probable class."""
        return float(1 - self.chances.max(axis=-1).sum())
