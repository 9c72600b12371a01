"""The query's neighbours, vote and neighbourhood, written out for the browser to show."""

from typing import Any

import numpy as np

from knn_core.explanation import Explanation, Ranking
from knn_core.model import Model
from knn_core.support.wording import as_given, figures
from pages.playground import working
from pages.shared.figures import plane, steps
from pages.shared.session.drawing import Drawing, Place

LISTED = 50  # neighbours in the list; the download has them all
FEW_BARS = 8  # so many keep their places as the vote changes; more put the leader on top


def rank(drawing: Drawing, query: Place, model: Model) -> Ranking:
    return plane.rank(drawing, _measured_from(drawing, query), model)


def answer(drawing: Drawing, query: Place, model: Model, first_k: int) -> dict[str, Any]:
    """The neighbours, and a verdict for each k from `first_k` up to the model's."""
    ranking = rank(drawing, query, model)
    explained = [ranking.explain(k) for k in range(first_k, model.k + 1)]
    most = explained[-1]
    return {
        "query": query,
        "nearest": drawing.places[most.rows[0]],
        "neighbours": [
            _neighbour(drawing, query, most, at) for at in range(len(most.rows))[:LISTED]
        ],
        "verdicts": {one.model.k: _verdict(drawing, query, one) for one in explained},
    }


def track(drawing: Drawing, query: Place, model: Model) -> dict[str, Any]:
    """How the query's answer looks at every k up to the model's, as runs, and where votes tie."""
    ranking = rank(drawing, query, model)
    looks = plane.look_of(drawing, ranking.target.names(ranking.outcomes)).astype(np.int64)
    starts = np.flatnonzero(np.diff(looks, prepend=-1) | np.diff(ranking.tied, prepend=False))
    return {"starts": starts, "looks": looks[starts], "tied": ranking.tied[starts], "end": model.k}


def _measured_from(drawing: Drawing, query: Place) -> Place:
    return (query[0], 0.0) if drawing.on_line else query


def _verdict(drawing: Drawing, query: Place, one: Explanation) -> dict[str, Any]:
    tie = one.distance_tie
    return {
        "sentence": plane.sentence(drawing, one),
        "prediction": one.prediction,
        "tie": one.by_tie,
        "voters": len(one.rows),
        "shared": tie and {"from": one.model.k - tie.places, "share": working.share(tie)},
        "bars": _bars(one),
        "working": "" if drawing.labels else working.average(one),
        "marks": steps.window(drawing, query[0], one)
        if drawing.on_line
        else plane.neighbourhood(drawing, query, one),
    }


def _bars(one: Explanation) -> list[tuple[int, float, float, str]]:
    """For each class: its part of the vote, how much of that is whole places, and its total."""
    if not one.totals:
        return []
    parts = np.bincount(one.targets, one.shares)
    whole = np.bincount(one.targets, one.shares * (one.places == 1))
    count = figures if one.model.weights != "uniform" else _votes
    bars = [(at, parts[at], whole[at], count(total)) for at, total in one.totals.items()]
    return bars if len(bars) <= FEW_BARS else sorted(bars, key=lambda bar: -bar[1])


def _votes(total: float) -> str:
    return f"{total:,.2f}".rstrip("0").rstrip(".") if total >= 1 else f"{total:.2g}"


def _neighbour(drawing: Drawing, query: Place, one: Explanation, at: int) -> dict[str, Any]:
    target, point = one.targets[at].item(), drawing.points[one.rows[at]]
    x, y = map(as_given, point)
    start, metric = np.array(_measured_from(drawing, query)), one.model.metric
    formula, result = working.distance(drawing, start, point, metric, one.distances[at])
    return {
        "target": target,
        "name": drawing.labels[target] if drawing.labels else as_given(target),
        "place": f"at {x}" if drawing.on_line else f"({x}, {y})",
        "weight": ""
        if one.model.weights == "uniform"
        else figures(one.weights[at] / one.places[at]),
        "working": formula,
        "distance": result,
    }
