"""The query's neighbours, vote and neighbourhood, written out for the browser to show."""

from typing import Any

import numpy as np

from knn_core.distance import METRICS
from knn_core.explanation import Explanation
from knn_core.model import Model
from knn_core.support.checks import Floats
from knn_core.support.wording import as_given, figures
from pages.shared.figures import plane
from pages.shared.session.drawing import Drawing, Place

LISTED = 50  # neighbours in the list; the download has them all


def answer(drawing: Drawing, query: Place, model: Model, ks: range) -> dict[str, Any]:
    """An explanation for each of `ks`, and the outcome at every k up to the model's."""
    ranking = plane.rank(drawing, query, model)
    explained = {k: ranking.explain(k) for k in ks}
    most = explained[ks[-1]]
    tied = {*np.flatnonzero(ranking.tied) + 1, *(k for k, one in explained.items() if one.by_tie)}
    listed = range(min(len(most.rows), LISTED))
    return {
        "query": query,
        "nearest": drawing.points[most.rows[0]],
        "neighbours": [_neighbour(drawing, query, most, at) for at in listed],
        "outcomes": ranking.target.names(ranking.outcomes),
        "tied": sorted(tied),
        "verdicts": {k: _verdict(drawing, query, one) for k, one in explained.items()},
    }


def _verdict(drawing: Drawing, query: Place, one: Explanation) -> dict[str, Any]:
    whole = sum(one.totals.values())
    count = figures if one.model.weights != "uniform" else lambda total: f"{total:,.0f}"
    bars = [(number, total / whole, count(total)) for number, total in one.totals.items()]
    if len(bars) > 8:  # a few bars keep their places as the vote changes; many put the lead on top
        bars.sort(key=lambda bar: -bar[1])
    return {
        "sentence": plane.sentence(drawing, one),
        "prediction": one.prediction,
        "tie": one.by_tie,
        "bars": bars,
        "working": "" if drawing.labels else _average(one),
        "marks": plane.neighbourhood(drawing, query, one),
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


def _neighbour(drawing: Drawing, query: Place, one: Explanation, place: int) -> dict[str, Any]:
    target, point = one.targets[place].item(), drawing.points[one.rows[place]]
    weighted = one.model.weights != "uniform"
    return {
        "target": target,
        "name": drawing.labels[target] if drawing.labels else as_given(target),
        "place": f"({as_given(point[0])}, {as_given(point[1])})",
        "distance": figures(one.distances[place]),
        "weight": figures(one.weights[place]) if weighted else "",
        "working": _working(drawing, np.array(query), point, one.model.metric),
    }


def _working(drawing: Drawing, query: Floats, point: Floats, metric: str) -> str:
    """The distance's formula, with the numbers filled in."""
    if METRICS[metric].of_directions:
        a, b = drawing.scale(query), drawing.scale(point)
        write = (
            (lambda value: _operand(float(f"{value:.4g}")))
            if drawing.scaling != "none"
            else _operand
        )
        dot = " + ".join(f"{write(p)} × {write(q)}" for p, q in zip(a, b, strict=True))
        return f"1 − ({dot}) / ({figures(np.hypot(*a))} × {figures(np.hypot(*b))})"
    x, y = (f"{as_given(q)} − {_operand(p)}" for q, p in zip(query, point, strict=True))
    if drawing.scaling != "none":
        x_spread, y_spread = map(figures, drawing.scaler.spread)
        x, y = f"({x}) / {x_spread}", f"({y}) / {y_spread}"
    return METRICS[metric].formula.format(x, y)


def _operand(value: float) -> str:
    return f"({as_given(value)})" if value < 0 else as_given(value)
