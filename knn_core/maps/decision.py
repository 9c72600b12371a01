"""What KNN predicts all over a plane, for a whole range of k."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.distance import metric_code, prepare
from knn_core.kernels.threads import in_parallel
from knn_core.maps import tiles
from knn_core.support.checks import (
    Floats,
    InputError,
    as_numbers,
    as_points,
    check_k,
    check_targets,
)
from knn_core.voting import encode_labels, nearest_wins, weight_power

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
    job = _job(points, xs, ys, min_k, max_k, metric, weights)
    distinct, classes = encode_labels(labels)
    check_targets(classes, len(job.points), "labels")
    if len(distinct) > MOST_CLASSES:
        raise InputError(f"A map holds at most {MOST_CLASSES:,} classes, not {len(distinct):,}.")
    maps = VoteMaps(np.empty(_shape(job), np.uint16), np.empty(_shape(job), np.uint8))
    job = job._replace(classes=classes, n_classes=len(distinct), by_nearest=nearest_wins(ties))
    _paint(job._replace(winners=maps.winners, shades=maps.shades))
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
    job = _job(points, xs, ys, min_k, max_k, metric, weights)
    values = as_numbers(values, "values").copy()
    check_targets(values, len(job.points), "values")
    averages = np.empty(_shape(job))
    _paint(job._replace(values=values, averages=averages))
    return averages


def _job(
    points: ArrayLike,
    xs: ArrayLike,
    ys: ArrayLike,
    min_k: int,
    max_k: int,
    metric: str,
    weights: str,
) -> tiles.Job:
    points, xs, ys = as_points(points), as_numbers(xs, "xs"), as_numbers(ys, "ys")
    if points.shape[1] != 2:
        raise InputError(f"A map needs points with 2 features, not {points.shape[1]}.")
    if xs.ndim != 1 or ys.ndim != 1 or not xs.size or not ys.size:
        raise InputError("xs and ys must each be a list of one or more coordinates.")
    max_k = check_k(max_k, len(points))
    if check_k(min_k, len(points)) > max_k:
        raise InputError(f"min_k is {min_k}, which is above max_k, {max_k}.")
    if (max_k - min_k + 1) * xs.size * ys.size > MOST_CELLS:
        raise InputError(f"The maps would hold over {MOST_CELLS:,} pixels. Use a coarser grid.")
    code = metric_code(metric)
    pixels = np.empty((len(ys), len(xs), 2))
    pixels[..., 0], pixels[..., 1] = xs, ys[:, None]
    return tiles.Job(
        points=prepare(points, code).copy(),
        classes=np.empty(0, np.int64),
        n_classes=0,
        values=np.empty(0),
        pixels=prepare(pixels, code),
        code=code,
        power=weight_power(weights),
        by_nearest=False,
        first_k=int(min_k),
        last_k=max_k,
        winners=np.empty((0, 0, 0), np.uint16),
        shades=np.empty((0, 0, 0), np.uint8),
        averages=np.empty((0, 0, 0)),
    )


def _shape(job: tiles.Job) -> tuple[int, ...]:
    return (job.last_k - job.first_k + 1, *job.pixels.shape[:2])


def _paint(job: tiles.Job) -> None:
    in_parallel(lambda top, bottom: tiles.paint(job, top, bottom), len(job.pixels), tiles.BAND)
