"""What KNN predicts all over a plane, for a whole range of k."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import METRICS, metric_code, prepare, rounding
from knn_core.kernels.identical import Merged
from knn_core.maps import tiles
from knn_core.maps.lanes import COUNT, LANES, SIDE, TARGET, Painting, U, V
from knn_core.model import Model
from knn_core.support.checks import (
    Floats,
    InputError,
    Ints,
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

    winners: NDArray[np.uint16]  # indices into the sorted distinct labels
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
    """`[k - 1, j, i]` is the class at `(xs[i], ys[j])`, as an index into the sorted labels."""
    return vote_maps(points, labels, xs, ys, max_k, metric, weights, ties).winners


def vote_maps(
    points: ArrayLike,
    labels: ArrayLike | Target,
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
    target = labels if isinstance(labels, Target) else Target.of(labels, "classification")
    if (classes := len(target.labels)) > MOST_CLASSES:
        raise InputError(f"A map holds at most {MOST_CLASSES:,} classes, not {classes:,}.")
    model = Model(max_k, metric, weights, ties)
    return VoteMaps(*_paint(points, target, "labels", xs, ys, min_k, model)[:2])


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
    return _paint(points, target, "values", xs, ys, min_k, Model(max_k, metric, weights))[2]


def _paint(
    points: ArrayLike,
    target: Target,
    name: str,
    xs: ArrayLike,
    ys: ArrayLike,
    min_k: int,
    model: Model,
) -> tuple[NDArray, ...]:
    """The winners, shades and averages. Those that do not suit the target are empty."""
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

    code, pixels = metric_code(model.metric), _pixels(xs, ys, model.metric)
    noises = rounding(ys[:, None], model.metric), rounding(xs[:, None], model.metric)
    places = None
    if METRICS[model.metric].of_directions and min_k == max_k:
        pixels, places = _by_direction(pixels)
        noises = np.resize(noises[0], len(pixels)), np.resize(noises[1], tiles.BAND)
    shape, nothing = (max_k - min_k + 1, *pixels.shape[:2]), (0, 0, 0)
    votes, averages = (shape, nothing) if target.is_classes else (nothing, shape)
    maps = np.empty(votes, np.uint16), np.empty(votes, np.uint8), np.empty(averages)
    table = _point_table(Merged.of(prepare(points, code), target), target.is_classes)
    rules = rules_of(model, target, int(min_k), max_k)
    painting = Painting(table, prepare(pixels, code), noises[0], noises[1], code, rules, *maps)
    tiles.paint(painting)
    return tuple(one if places is None or not one.size else one.take(places[None]) for one in maps)


def _by_direction(pixels: Floats) -> tuple[Floats, Ints]:
    """The pixels rearranged so that each tile is a thin wedge, and where each of them went.

    In its usual place a tile spans a wide angle, which leaves most of the points in doubt.
    """
    flat, area = pixels.reshape(-1, 2), tiles.BAND**2
    order = np.argsort(np.arctan2(flat[:, 1], flat[:, 0]))
    order = np.pad(order, (0, -len(order) % area), "edge")
    # Consecutive pixels fill a smallest tile, then the next size, and so on.
    halves = order.reshape(-1, 2, 2, 2, 2, 2, 2, SIDE, SIDE)
    order = halves.transpose(0, 1, 3, 5, 7, 2, 4, 6, 8).reshape(-1, tiles.BAND)
    places = np.empty(len(flat), np.int64)
    places[order.ravel()] = np.arange(order.size)
    return flat.take(order, axis=0), places.reshape(pixels.shape[:2])


def _pixels(xs: Floats, ys: Floats, metric: str) -> Floats:
    pixels = np.empty((len(ys), len(xs), 2))
    pixels[..., 0], pixels[..., 1] = xs, ys[:, None]
    if METRICS[metric].of_directions:  # the origin has no direction, so it gets the x axis's
        pixels[np.ix_(ys == 0, xs == 0)] = 1, 0
    return pixels


def _point_table(merged: Merged, by_class: bool) -> Floats:
    """The points as the kernels take them. The padding is infinitely far, with a count of 0."""
    size = len(merged.points)
    table = np.zeros((4, size + LANES))
    table[[U, V], size:] = np.inf
    order = (
        np.argsort(merged.targets.astype(np.uint16), kind="stable") if by_class else np.arange(size)
    )
    table[U, :size], table[V, :size] = merged.points.take(order, axis=0).T
    table[COUNT, :size], table[TARGET, :size] = merged.counts[order], merged.targets[order]
    return table
