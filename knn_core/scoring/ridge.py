"""Ridge regression, with the penalty that has the least leave-one-out error.

It is scikit-learn's `RidgeCV(PENALTIES)` on standardised columns. One eigendecomposition serves
every penalty, and each row's leave-one-out error follows from its residual and its leverage.
"""

from dataclasses import dataclass

import numpy as np

from knn_core.scoring.scaler import EPSILON
from knn_core.support.checks import Floats, Ints
from knn_core.support.progress import checkpoint

PENALTIES = np.logspace(-3, 5, 17)


@dataclass(frozen=True, eq=False)
class Ridge:
    """A linear model. Its slopes are in the units of the points that it was given."""

    centre: Floats
    slopes: Floats
    mean: float

    @classmethod
    def fit(cls, points: Floats, values: Floats, owners: Ints | None = None) -> "Ridge":
        """Columns with one number in `owners`, such as a category's, are standardised together.

        Their variances then add up to 1, so that a rare category is not stretched.
        """
        # From the first row, so that a constant column's deviations are exactly zero.
        scaled = points - points[0]
        shift = scaled.mean(axis=0)
        scaled -= shift
        centre, variances = points[0] + shift, np.einsum("ij,ij->j", scaled, scaled) / len(points)
        variances[np.sqrt(variances) <= len(points) * EPSILON * abs(centre)] = 0
        if owners is not None:
            variances = np.bincount(owners, variances)[owners]
        spread = np.where(variances > 0, np.sqrt(variances), np.inf)
        scaled /= spread
        mean = float(values.mean())
        size = np.abs(values - mean).max()  # divided out, so that no square overflows
        if not (size and variances.any()):
            return cls(centre, np.zeros(len(centre)), mean)
        return cls(centre, _best_slopes(scaled, (values - mean) / size) * size / spread, mean)

    def predict(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.slopes + self.mean


def _best_slopes(scaled: Floats, values: Floats) -> Floats:
    """Both inputs are centred. The cost depends on the rows or the columns, whichever is fewer."""
    rows, is_wide = len(scaled), scaled.shape[1] > len(scaled)
    checkpoint()
    squares, vectors = np.linalg.eigh(scaled @ scaled.T if is_wide else scaled.T @ scaled)
    checkpoint()
    kept = squares > squares[-1] * max(scaled.shape) * EPSILON
    squares, vectors = squares[kept], vectors[:, kept]
    directions = scaled.T @ vectors / np.sqrt(squares) if is_wide else vectors
    components = scaled @ directions
    shrinkage = 1 / (squares[:, None] + PENALTIES)  # components × penalties
    slopes = (values @ components)[:, None] * shrinkage
    residuals = values[:, None] - components @ slopes
    leverages = 1 / rows + np.square(components, out=components) @ shrinkage
    errors = ((residuals / (1 - leverages)) ** 2).sum(axis=0)
    return directions @ slopes[:, errors.argmin()]
