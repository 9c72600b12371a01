"""What is drawn around the points: decision maps, the Bayes boundary, scores and rings."""

import base64
import json
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knn_core import measures
from knn_core.boundary import value_maps, vote_maps
from knn_core.checks import Floats
from knn_core.leave_one_out import OwnPredictions, predict_own_points
from knn_core.model import Model
from knn_core.samples import Sample
from knn_core.target import Target
from pages.shared.playground.drawing import Drawing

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
    centre, spread = drawing.scaling
    xs, ys = (xs - centre[0]) / spread[0], (ys - centre[1]) / spread[1]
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


def own_predictions(drawing: Drawing, model: Model, depth: int) -> OwnPredictions:
    model = replace(model, k=depth)
    return predict_own_points(
        drawing.points, drawing.numbers, len(drawing.labels), model, drawing.scaled
    )


def score_table(drawing: Drawing, own: OwnPredictions) -> pd.DataFrame:
    """Accuracy, or R², by k."""
    measure = "accuracy" if drawing.labels else "r2"
    target = Target(drawing.numbers, np.array(drawing.labels))
    name = measures.MEASURES[measure].name
    scores = {
        f"{kind} {name}": pd.Series(measures.score(target, predicted, measure))
        for kind, predicted in (("training", own.training), ("leave-one-out", own.left_out))
    }
    return pd.DataFrame({"k": pd.Series(np.arange(own.training.shape[1]) + 1), **scores})


def scores(drawing: Drawing, own: OwnPredictions) -> dict[str, Any]:
    table = score_table(drawing, own)
    training, left_out = (table.iloc[:, column].dropna().tolist() for column in (1, 2))
    write = "{:.1%}".format if drawing.labels else "{:.3f}".format
    sentences = [
        f"At k = {k}: {write(own)} on the points themselves"
        + (f", {write(left_out[k - 1])} when each is left out." if k <= len(left_out) else ".")
        for k, own in enumerate(training, 1)
    ]
    return {"training": training, "left_out": left_out, "sentences": sentences}


def mistakes(drawing: Drawing, predicted: NDArray, ks: range) -> dict[int, str]:
    """For each k, one bit a point, in base 64: whether it is misclassified."""
    return {
        k: base64.b64encode(np.packbits(predicted[:, k - 1] != drawing.numbers).data).decode()
        for k in ks
        if k <= predicted.shape[1]
    }
