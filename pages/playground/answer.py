"""The query's neighbours, vote and neighbourhood, written out for the browser to show."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.distance import METRICS
from knn_core.explanation import Explanation, Ranking
from knn_core.model import Model
from knn_core.support.checks import Floats
from knn_core.support.wording import as_given, figures
from pages.playground.canvas import Scene
from pages.playground.drawing import Drawing

LISTED = 50  # neighbours in the list; the download has them all


def rank(scene: Scene, model: Model, depth: int) -> Ranking:
    """The query's neighbours. Classes go by their numbers, whose order is the labels'."""
    drawing = scene.drawing
    return Ranking(
        drawing.scale(drawing.points),
        drawing.numbers,
        drawing.scale(np.array(scene.query)),
        replace(model, k=depth),
        task="classification" if drawing.labels else "regression",
    )


def answer(
    scene: Scene, model: Model, ks: Iterable[int], depth: int, ranges: Floats
) -> dict[str, Any]:
    """An explanation for each of `ks`, and the outcome at every k up to `depth`."""
    drawing, ranking = scene.drawing, rank(scene, model, depth)
    explained = {k: ranking.explain(k) for k in ks}
    most = explained[max(explained)]
    tied = {*np.flatnonzero(ranking.tied) + 1, *(k for k, one in explained.items() if one.by_tie)}
    corner = float(np.hypot(*np.abs(drawing.scale(ranges.T)).max(axis=0)))
    outcomes = ranking.target.names(ranking.outcomes)
    return {
        "ends": drawing.points[most.rows].tolist(),
        "neighbours": [_neighbour(scene, most, at) for at in range(min(len(most.rows), LISTED))],
        "outcomes": outcomes.tolist(),
        "tied": [int(k) for k in tied],
        "verdicts": {k: _verdict(scene, one, 2 * corner) for k, one in explained.items()},
    }


def neighbour_table(scene: Scene, model: Model) -> pd.DataFrame:
    drawing = scene.drawing
    k = min(model.k, len(drawing))
    one = rank(scene, model, k).explain(k)
    facts = pd.DataFrame({"distance": one.distances, "weight": one.weights})
    return pd.concat([drawing.table.iloc[one.rows].reset_index(drop=True), facts], axis=1)


def _verdict(scene: Scene, one: Explanation, reach: float) -> dict[str, Any]:
    drawing, tie, metric = scene.drawing, one.distance_tie, one.model.metric
    query = drawing.scale(np.array(scene.query))
    corners = drawing.scaler.inverse(METRICS[metric].outline(query, one.distances[-1], reach))
    corners = corners[:: 24 if metric == "euclidean" else 1]
    whole = sum(one.totals.values())
    count = figures if one.model.weights != "uniform" else lambda total: f"{total:,.0f}"
    bars = [(number, total / whole, count(total)) for number, total in one.totals.items()]
    if len(bars) > 8:  # a few bars keep their places as the vote changes; many put the lead on top
        bars.sort(key=lambda bar: -bar[1])
    return {
        "sentence": (one.renamed(drawing.labels) if drawing.labels else one).sentence(),
        "prediction": one.prediction,
        "tie": one.by_tie,
        "bars": bars,
        "working": "" if drawing.labels else _average(one),
        "outline": corners.tolist(),
        "round": metric == "euclidean",  # then the outline is the four ends of an ellipse
        "rivals": drawing.points[tie.rows[:LISTED]].tolist() if tie else [],
    }


def _average(one: Explanation) -> str:
    values, weights = one.targets, one.weights
    terms = [_operand(value) for value in values[:6]]
    whole = f"{len(values):,}"
    if one.model.weights != "uniform":
        terms = [
            f"{figures(weight)} × {term}" for weight, term in zip(weights, terms, strict=False)
        ]
        whole = figures(weights.sum())
    more = " + …" if len(values) > len(terms) else ""
    return f"({' + '.join(terms)}{more}) / {whole} = {figures(one.prediction)}"


def _neighbour(scene: Scene, one: Explanation, place: int) -> dict[str, Any]:
    drawing = scene.drawing
    target, point = one.targets[place].item(), drawing.points[one.rows[place]]
    weighted = one.model.weights != "uniform"
    return {
        "target": target,
        "name": drawing.labels[target] if drawing.labels else as_given(target),
        "place": f"({as_given(point[0])}, {as_given(point[1])})",
        "distance": figures(one.distances[place]),
        "weight": figures(one.weights[place]) if weighted else "",
        "working": _working(drawing, np.array(scene.query), point, one.model.metric),
    }


def _working(drawing: Drawing, query: Floats, point: Floats, metric: str) -> str:
    """The distance's formula, with the numbers filled in."""
    if metric == "cosine":
        a, b = drawing.scale(query), drawing.scale(point)
        write = (lambda value: _operand(float(f"{value:.4g}"))) if drawing.scaled else _operand
        dot = " + ".join(f"{write(p)} × {write(q)}" for p, q in zip(a, b, strict=True))
        return f"1 − ({dot}) / ({figures(np.hypot(*a))} × {figures(np.hypot(*b))})"
    x, y = (f"{as_given(q)} − {_operand(p)}" for q, p in zip(query, point, strict=True))
    if drawing.scaled:
        x_spread, y_spread = map(figures, drawing.scaler.spread)
        x, y = f"({x}) / {x_spread}", f"({y}) / {y_spread}"
    if metric == "euclidean":
        return f"√(({x})² + ({y})²)"
    return f"|{x}| + |{y}|" if metric == "manhattan" else f"max(|{x}|, |{y}|)"


def _operand(value: float) -> str:
    return f"({as_given(value)})" if value < 0 else as_given(value)
