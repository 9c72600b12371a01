"""Feature scaling, so that no feature dominates the distance only because of its units."""

from dataclasses import dataclass

import numpy as np

from knn_core.model import SCALINGS
from knn_core.support.checks import Floats, check_option

EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Scaler:
    """What is subtracted from each column, and what it is then divided by (never zero)."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, rows: Floats, scaling: str) -> "Scaler":
        """Learn a scaling. A column that scikit-learn's scalers call constant is not stretched."""
        if check_option("scaling", scaling, SCALINGS) == "none":
            return cls(np.zeros(rows.shape[1]), np.ones(rows.shape[1]))
        if scaling == "standard":
            # From the first row, so that a constant column's deviations are exactly zero.
            deviations = rows - rows[0]
            shift = deviations.mean(axis=0)
            deviations -= shift
            centre = rows[0] + shift
            spread = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(rows))
            return cls(centre, np.where(spread > len(rows) * EPSILON * abs(centre), spread, 1.0))
        if scaling == "minmax":
            low = centre = rows.min(axis=0)
            high = rows.max(axis=0)
        else:
            low, centre, high = np.quantile(rows, [0.25, 0.5, 0.75], axis=0)
        return cls(centre, np.where(high - low < 10 * EPSILON, 1.0, high - low))

    def transform(self, rows: Floats) -> Floats:
        scaled = rows - self.centre
        scaled /= self.spread
        return scaled

    def inverse(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre

    def only(self, columns: list[int]) -> "Scaler":
        return Scaler(self.centre[columns], self.spread[columns])


def scale(rows: Floats, scaling: str) -> Floats:
    """Rows under the scaling that is learnt from themselves."""
    return Scaler.fit(rows, scaling).transform(rows)
