"""The shape of "everything within this distance of the query", in a plane."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import METRICS
from knn_core.support.checks import Floats, check_option

DIAMOND = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1], [1, 0]])
SQUARE = np.array([[1.0, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]])


def outline(
    query: ArrayLike, radius: float, metric: str, *, reach: float = 1, sides: int = 96
) -> Floats:
    """The corners of a closed polygon: a circle of so many `sides`, a diamond, a square or a wedge.

    Cosine's wedge starts at the origin and has no end, so it is cut off at distance `reach`. If
    distances were taken on scaled features, pass the scaled query and unscale the corners.
    """
    check_option("metric", metric, METRICS)
    centre = np.asarray(query, dtype=float)
    if metric == "cosine":
        half = np.arccos(max(1 - radius, -1))
        arc = reach * _on_circle(np.arctan2(centre[1], centre[0]) + np.linspace(-half, half, 13))
        return np.vstack([[0, 0], arc, [0, 0]])
    if metric == "euclidean":
        return centre + radius * _on_circle(np.arange(sides + 1) * (2 * np.pi / sides))
    return centre + radius * (DIAMOND if metric == "manhattan" else SQUARE)


def _on_circle(angles: NDArray) -> Floats:
    return np.array([np.cos(angles), np.sin(angles)]).T
