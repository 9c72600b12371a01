"""What is drawn under the points: the decision maps and the Bayes boundary."""

import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_core.datasets.generated import Sample
from knn_core.maps.decision import value_maps, vote_maps
from knn_core.model import Model
from knn_core.support.checks import Floats
from pages.playground.drawing import Drawing

SHADES = 8  # a class's pixel is class × SHADES + shade: 0 if tied, up to 7 if unanimous
VALUE_STEPS = 64  # a regression's pixel is its step on the colour scale


def pixel_centres(ranges: Floats, width: int, height: int) -> tuple[Floats, Floats]:
    """Left to right, and top to bottom."""
    (left, right), (bottom, top) = ranges
    xs = left + (np.arange(width) + 0.5) * ((right - left) / width)
    return xs, top - (np.arange(height) + 0.5) * ((top - bottom) / height)


def maps(
    drawing: Drawing, model: Model, ranges: Floats, shape: tuple[int, int], ks: range, picture: int
) -> list[bytes]:
    """A message for each k: a line of JSON, then the pixels, deflated."""
    xs, ys = pixel_centres(ranges, *shape)
    xs, ys = drawing.scaler.only([0]).transform(xs), drawing.scaler.only([1]).transform(ys)
    if model.metric == "cosine":
        xs[xs == 0] = (xs[-1] - xs[0]) * 1e-9  # the origin itself has no direction
    given = drawing.scale(drawing.points), drawing.numbers, xs, ys, ks[-1]

    if drawing.labels:
        votes = vote_maps(*given, model.metric, model.weights, model.ties, min_k=ks[0])
        present = np.flatnonzero(np.bincount(drawing.numbers))
        codes = present.astype(np.min_scalar_type((present[-1] + 1) * SHADES - 1)) * SHADES
        shades = _shades(len(present))
        layers = (
            codes.take(winners) + shades.take(shade)
            for winners, shade in zip(votes.winners, votes.shades, strict=True)
        )
    else:
        low, high = drawing.value_range
        averages = value_maps(*given, model.metric, model.weights, min_k=ks[0])
        per_step = (VALUE_STEPS - 1) / (high - low)
        layers = (((layer - low) * per_step + 0.5).astype(np.uint8) for layer in averages)

    head = {"picture": picture, "points": len(drawing), "width": shape[0], "height": shape[1]}
    return [
        json.dumps(head | {"k": k, "bytes": layer.itemsize}).encode()
        + b"\n"
        + zlib.compress(layer.data, 1)
        for k, layer in zip(ks, layers, strict=True)
    ]


def _shades(classes: int) -> NDArray[np.uint8]:
    """For each of the kernel's 256 shades, ours: even steps from a bare win to all of the vote."""
    least = 255 / min(max(classes, 2), 4)
    steps = np.clip((np.arange(256) - least) / (255 - least), 0, 1)
    shades = (1 + steps * (SHADES - 2)).astype(np.uint8)
    shades[0] = 0
    return shades


def bayes(sample: Sample, ranges: Floats) -> dict[str, Any]:
    """Surfaces whose contours at zero are the Bayes boundary: each class's lead over the rest."""
    xs, ys = pixel_centres(ranges, 110, 80)
    scores = np.stack([sample.log_posteriors(np.column_stack([xs, xs * 0 + y])) for y in ys])
    leads = [
        scores[..., place] - np.delete(scores, place, axis=-1).max(axis=-1)
        for place in range(scores.shape[-1] - 1)  # the last class's border is theirs already
    ]
    return {"x": xs.tolist(), "y": ys.tolist(), "leads": np.round(leads, 3).tolist()}
