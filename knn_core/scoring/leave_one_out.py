"""Predict every point from the points themselves: once with its own vote, and once without."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_core.distance import METRICS, finish, metric_code, total_between
from knn_core.kernels.compiling import kernel
from knn_core.model import Model
from knn_core.scoring.scaler import Scaler, scale
from knn_core.search import Index, nearest
from knn_core.support.checks import Floats, Ints, check_k
from knn_core.support.target import Target
from knn_core.voting import decide

BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class OwnPredictions:
    """Some of the points (rows) by k (column k − 1): values, or class numbers."""

    rows: Ints
    training: NDArray
    left_out: NDArray  # no column for k = n, since only n − 1 others exist


def predict_own_points(
    points: Floats, target: Target, model: Model, standardise: bool = False
) -> Iterator[OwnPredictions]:
    """Predictions for every k up to `model.k`, a block of points at a time.

    A point that is left out is left out of the scaling too.
    """
    n, k = len(points), check_k(model.k, len(points))
    scaled = scale(points, "standard" if standardise else "none")
    index = Index(scaled, model.metric)

    def predict(distances: Floats, rows: Ints) -> NDArray:
        if not rows.size:
            return target.values[rows]
        return decide(distances[:, :k], rows[:, :k], target, model).predicted

    depth = min(k + k // 4 + 16 if standardise else k + 1, n)
    searches_each = standardise and METRICS[model.metric].of_directions
    step = max(BLOCK_CELLS // (n if searches_each else depth + len(target.labels)), 1)
    for start in range(0, n, step):
        asked = np.arange(start, min(start + step, n))
        distances, rows = index.query(scaled[asked], depth)
        training = predict(distances, rows)
        # Among many copies a point may miss its own list; then the last place goes instead.
        others = rows != asked[:, None]
        others[others.all(axis=1), -1] = False
        distances, rows = (a[others].reshape(len(asked), depth - 1) for a in (distances, rows))
        if standardise and n > 1:
            distances, rows = _rescaled(points, scaled, asked, distances, rows, model)
        yield OwnPredictions(asked, training, predict(distances, rows))


def _rescaled(
    points: Floats, scaled: Floats, asked: Ints, distances: Floats, rows: Ints, model: Model
) -> tuple[Floats, Ints]:
    """The neighbours of each asked point under a scaling fitted without it.

    One point hardly moves the scaling, so ranking its few candidates again is nearly always
    enough. Where that cannot be shown, the point gets a search of its own.
    """
    n, code = len(points), metric_code(model.metric)
    k = min(model.k, n - 1)
    # Without a point that lies z spreads out, the variance is this part of what it was.
    left = np.where(scaled.any(axis=0), n / (n - 1) * (1 - scaled[asked] ** 2 / (n - 1)), 1)
    stretch = np.maximum(left, 0.25) ** -0.5
    unseen = distances[:, -1] * stretch.min(axis=1) * (1 - 1e-9)  # no other point is nearer

    distances, rows = np.empty_like(distances), np.sort(rows, axis=1)
    _measure(scaled, asked, stretch, rows, code, distances)
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    # A direction depends on the centre as well.
    sure = (left.min(axis=1) > 0.25) & (not METRICS[model.metric].of_directions)
    complete = rows.shape[1] == n - 1
    distances, rows = np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)
    for place in np.flatnonzero(~(sure & (complete | (distances[:, -1] < unseen)))):
        row = asked[place]
        rest = np.delete(points, row, axis=0)
        rescale = Scaler.fit(rest, "standard").transform
        distances[place], found = nearest(rescale(rest), rescale(points[[row]]), k, model.metric)
        rows[place] = found + (found >= row)
    return distances, rows


@kernel
def _measure(
    points: Floats, asked: Ints, stretch: Floats, rows: Ints, code: int, distances: Floats
) -> None:
    gaps, origin = np.empty(points.shape[1]), np.zeros(points.shape[1])
    for q in range(len(asked)):
        for place in range(rows.shape[1]):
            for f in range(len(gaps)):
                gaps[f] = (points[asked[q], f] - points[rows[q, place], f]) * stretch[q, f]
            distances[q, place] = finish(total_between(gaps, origin, code), code)
