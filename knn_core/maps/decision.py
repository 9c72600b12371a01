"""What KNN predicts all over a plane, for a whole range of k."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import metric_code, prepare
from knn_core.kernels.threads import in_parallel
from knn_core.maps import tiles
from knn_core.model import Model
from knn_core.support.checks import (
    Floats,
    InputError,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.support.target import encode_labels

MOST_CLASSES = 2**16
MOST_CELLS = 500_000_000  # pixels × maps


@dataclass(frozen=True)
class VoteMaps:
    """One layer for each k; `[layer, j, i]` is the pixel at `(xs[i], ys[j])`."""

    winners: NDArray[np.uint16]  # places in the sorted distinct labels
    shades: NDArray[np.uint8]  # 0 if the vote is tied, else the winner's share in 255ths


def decision_maps(
    points: ArrayLike,
    labels: ArrayLike,
    xs: ArrayLike,
    ys: ArrayLike,
    max_k: int,
    metric: str = "euclidean",
    weights: str = "uniform",
    ties: str = "first",
) -> NDArray[np.uint16]:
    """`[k - 1, j, i]` is the class at `(xs[i], ys[j])`, as a place in the sorted labels."""
    return vote_maps(points, labels, xs, ys, max_k, metric, weights, ties).winners


def vote_maps(
    points: ArrayLike,
    labels: ArrayLike,
    xs: ArrayLike,
    ys: ArrayLike,
    max_k: int,
    metric: str = "euclidean",
    weights: str = "uniform",
    ties: str = "first",
    *,
    min_k: int = 1,
) -> VoteMaps:
    """The winner and its share of the vote at every pixel, for k from `min_k` to `max_k`."""
    painting = _painting(points, xs, ys, min_k, Model(max_k, metric, weights, ties))
    distinct, classes = encode_labels(labels)
    check_targets(classes, len(painting.points), "labels")
    if len(distinct) > MOST_CLASSES:
        raise InputError(f"A map holds at most {MOST_CLASSES:,} classes, not {len(distinct):,}.")
    maps = VoteMaps(np.empty(_shape(painting), np.uint16), np.empty(_shape(painting), np.uint8))
    painting = painting._replace(classes=classes, n_classes=len(distinct))
    _paint(painting._replace(winners=maps.winners, shades=maps.shades))
    return maps


def value_maps(
    points: ArrayLike,
    values: ArrayLike,
    xs: ArrayLike,
    ys: ArrayLike,
    max_k: int,
    metric: str = "euclidean",
    weights: str = "uniform",
    *,
    min_k: int = 1,
) -> Floats:
    """The neighbours' average value at every pixel, for k from `min_k` to `max_k`."""
    painting = _painting(points, xs, ys, min_k, Model(max_k, metric, weights))
    values = as_numbers(values, "values").copy()
    check_targets(values, len(painting.points), "values")
    averages = np.empty(_shape(painting))
    _paint(painting._replace(values=values, averages=averages))
    return averages


def _painting(
    points: ArrayLike, xs: ArrayLike, ys: ArrayLike, min_k: int, model: Model
) -> tiles.Painting:
    points, xs, ys = as_points(points), as_numbers(xs, "xs"), as_numbers(ys, "ys")
    if points.shape[1] != 2:
        raise InputError(f"A map needs points with 2 features, not {points.shape[1]}.")
    if xs.ndim != 1 or ys.ndim != 1 or not xs.size or not ys.size:
        raise InputError("xs and ys must each be a list of one or more coordinates.")
    max_k = check_k(model.k, len(points))
    if check_k(min_k, len(points)) > max_k:
        raise InputError(f"min_k is {min_k}, which is above max_k, {max_k}.")
    if (max_k - min_k + 1) * xs.size * ys.size > MOST_CELLS:
        raise InputError(f"The maps would hold over {MOST_CELLS:,} pixels. Use a coarser grid.")
    code = metric_code(model.metric)
    pixels = np.empty((len(ys), len(xs), 2))
    pixels[..., 0], pixels[..., 1] = xs, ys[:, None]
    return tiles.Painting(
        points=prepare(points, code).copy(),
        classes=np.empty(0, np.int64),
        n_classes=0,
        values=np.empty(0),
        pixels=prepare(pixels, code),
        code=code,
        power=model.power,
        by_nearest=model.ties == "nearest",
        first_k=int(min_k),
        last_k=max_k,
        winners=np.empty((0, 0, 0), np.uint16),
        shades=np.empty((0, 0, 0), np.uint8),
        averages=np.empty((0, 0, 0)),
    )


def _shape(painting: tiles.Painting) -> tuple[int, ...]:
    return (painting.last_k - painting.first_k + 1, *painting.pixels.shape[:2])


def _paint(painting: tiles.Painting) -> None:
    in_parallel(
        lambda top, bottom: tiles.paint(painting, top, bottom), len(painting.pixels), tiles.BAND
    )
