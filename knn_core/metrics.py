"""The one description of each distance metric. `distance.py` computes with it.

The searches, maps, scores, pages and exports all read `METRICS`. docs/architecture.md explains
how to add a metric.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_core.support.checks import Floats

# A compiled kernel receives a metric as one integer, its code. A positive code is the power p of a
# Minkowski distance.
COSINE, CHEBYSHEV, MANHATTAN, EUCLIDEAN = -1, 0, 1, 2
HIGHEST_POWER = 6  # with higher powers, ordinary small differences would underflow to 0

_SHAPES = {COSINE: "wedge", CHEBYSHEV: "square", MANHATTAN: "diamond", EUCLIDEAN: "circle"}
_CORNERS = {
    "diamond": [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)],
    "square": [(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)],
}
_SCIKIT_LEARN = {
    COSINE: "cosine",
    CHEBYSHEV: "chebyshev",
    MANHATTAN: "manhattan",
    EUCLIDEAN: "euclidean",
}


@dataclass(frozen=True)
class Metric:
    """A Minkowski distance, (Σ |difference|ᵖ)^(1/p), or one of two variations on it."""

    power: int  # the p
    formula: str  # as pages write it, with a {} for the difference in each of two features
    largest_only: bool = False  # Chebyshev: keep the largest difference, and add nothing up
    of_directions: bool = False  # cosine: scale both points to length 1, and halve the sum

    def __post_init__(self) -> None:
        if not isinstance(self.power, int) or not 1 <= self.power <= HIGHEST_POWER:
            raise ValueError(f"A metric's power must be a whole number from 1 to {HIGHEST_POWER}.")
        if self.largest_only and self.power != 1:
            raise ValueError("The kernels can compute `largest_only` only with the power 1.")
        if self.of_directions and self.power != 2:
            raise ValueError("The kernels can compute `of_directions` only with the power 2.")

    @property
    def code(self) -> int:
        if self.of_directions:
            return COSINE
        return CHEBYSHEV if self.largest_only else self.power

    @property
    def shape(self) -> str:
        """The shape, in a plane, of all the positions within some distance of a query."""
        return _SHAPES.get(self.code, "rounded square")

    @property
    def sum_of_parts(self) -> str:
        """The name of the quantity that the `parts` add up to."""
        if self.code > EUCLIDEAN:
            return f"distance to the power {self.power}"
        return "squared distance" if self.code == EUCLIDEAN else "distance"

    @property
    def scikit_learn(self) -> dict[str, Any]:
        """The options that give a scikit-learn estimator this metric."""
        if self.code > EUCLIDEAN:
            return {"metric": "minkowski", "p": self.power}
        return {"metric": _SCIKIT_LEARN[self.code]}

    def parts(self, differences: Floats) -> Floats:
        """Each feature's contribution to the distance. The features are along the last axis.

        With `largest_only`, features that tie for the largest difference share it.
        """
        parts = np.abs(differences) ** self.power
        if not self.largest_only:
            return parts
        largest = parts == parts.max(axis=-1, keepdims=True)
        return parts * largest / largest.sum(axis=-1, keepdims=True)

    def outline(self, query: Floats, radius: float, reach: float = 1) -> Floats:
        """The `shape` as a closed polygon. A wedge has no end, so it is cut off at `reach`."""
        if self.shape in _CORNERS:
            return query + radius * np.array(_CORNERS[self.shape])
        if self.of_directions:
            half = np.arccos(max(1 - radius, -1))
            arc = _on_circle(np.arctan2(query[1], query[0]) + np.linspace(-half, half, 13))
            return np.vstack([[0, 0], reach * arc, [0, 0]])
        directions = _on_circle(np.linspace(0, 2 * np.pi, 97))
        lengths = np.linalg.norm(directions, self.power, axis=1, keepdims=True)
        return query + radius * directions / lengths


METRICS = {
    "euclidean": Metric(2, "√(({})² + ({})²)"),
    "manhattan": Metric(1, "|{}| + |{}|"),
    "chebyshev": Metric(1, "max(|{}|, |{}|)", largest_only=True),
    "cosine": Metric(2, "(({})² + ({})²) / 2", of_directions=True),
}


def _on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
