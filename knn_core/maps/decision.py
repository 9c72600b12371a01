"""What KNN predicts all over a plane, for a whole range of k."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import METRICS, metric_code, prepare, rounding
from knn_core.kernels.identical import Merged
from knn_core.kernels.threads import in_parallel
from knn_core.maps import tiles
from knn_core.maps.lanes import COUNT, LANES, TARGET, Painting, U, V
from knn_core.model import Model
from knn_core.support.checks import (
    Floats,
    InputError,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.support.target import Target
from knn_core.voting import rules_of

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
    target = Target.of(labels, "classification")
    if (classes := len(target.labels)) > MOST_CLASSES:
        raise InputError(f"A map holds at most {MOST_CLASSES:,} classes, not {classes:,}.")
    painting = _paint(points, target, "labels", xs, ys, min_k, Model(max_k, metric, weights, ties))
    return VoteMaps(painting.winners, painting.shades)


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
    target = Target(as_numbers(values, "values"), np.empty(0))
    return _paint(points, target, "values", xs, ys, min_k, Model(max_k, metric, weights)).averages


def _paint(
    points: ArrayLike,
    target: Target,
    name: str,
    xs: ArrayLike,
    ys: ArrayLike,
    min_k: int,
    model: Model,
) -> Painting:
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
    check_targets(target.values, len(points), name)

    code, shape, nothing = (
        metric_code(model.metric),
        (max_k - min_k + 1, len(ys), len(xs)),
        (0, 0, 0),
    )
    votes, averages = (shape, nothing) if target.is_classes else (nothing, shape)
    painting = Painting(
        points=_table(Merged.of(prepare(points, code), target)),
        pixels=prepare(_pixels(xs, ys, model.metric), code),
        noise_down=rounding(ys[:, None], model.metric),
        noise_across=rounding(xs[:, None], model.metric),
        code=code,
        rules=rules_of(model, target, int(min_k), max_k),
        winners=np.empty(votes, np.uint16),
        shades=np.empty(votes, np.uint8),
        averages=np.empty(averages),
    )
    in_parallel(lambda top, bottom: tiles.paint(painting, top, bottom), len(ys), tiles.BAND)
    return painting


def _pixels(xs: Floats, ys: Floats, metric: str) -> Floats:
    pixels = np.empty((len(ys), len(xs), 2))
    pixels[..., 0], pixels[..., 1] = xs, ys[:, None]
    if METRICS[metric].of_directions:  # the origin has none, and takes that of the x axis
        pixels[np.ix_(ys == 0, xs == 0)] = 1, 0
    return pixels


def _table(merged: Merged) -> Floats:
    """The points as the kernels take them. The padding is endlessly far, and counts for none."""
    size = len(merged.points)
    table = np.zeros((4, size + LANES))
    table[[U, V], size:] = np.inf
    table[U, :size], table[V, :size] = merged.points.T
    table[COUNT, :size], table[TARGET, :size] = merged.counts, merged.targets
    return table
