"""The query's neighbours, vote and neighbourhood, in the form that the browser draws."""

from typing import Any

import numpy as np

from knn_core import plain
from knn_core.explanation import Explanation
from knn_core.model import Model
from knn_core.ranking import Ranking
from knn_core.support.wording import as_given, figures
from pages.playground import working
from pages.shared.figures import plane, steps
from pages.shared.session.drawing import Drawing, Place

LISTED = 50  # neighbours in the list; the download has them all
FEW_BARS = 8  # up to this many bars keep a fixed order; more are sorted by their votes


def rank(drawing: Drawing, query: Place, model: Model) -> Ranking:
    return plane.rank(drawing, _measured_from(drawing, query), model)


def answer(drawing: Drawing, query: Place, ranking: Ranking, ks: range) -> dict[str, Any]:
    """The neighbours, and a verdict for each of these k."""
    explained = [ranking.explain(k) for k in ks]
    most = explained[-1]
    return {
        "query": query,
        "nearest": drawing.places[most.rows[0]],
        "neighbours": _neighbours(drawing, query, most),
        "verdicts": {one.model.k: _verdict(drawing, query, one) for one in explained},
    }


def track(drawing: Drawing, ranking: Ranking) -> dict[str, Any]:
    """The slider's colours: runs of k with the same prediction, and whether the vote is tied."""
    looks, tied = plane.look_of(drawing, ranking.target.names(ranking.outcomes)), ranking.tied
    begins = np.ones(len(looks), bool)
    begins[1:] = (looks[1:] != looks[:-1]) | (tied[1:] != tied[:-1])
    starts = np.flatnonzero(begins)
    return {"starts": starts, "looks": looks[starts], "tied": tied[starts], "end": len(looks)}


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
    """For each class: its share of the vote, the part not from tied distances, and its total."""
    if not one.totals:
        return []
    parts = np.bincount(one.targets, one.shares)
    whole = np.bincount(one.targets, one.shares * (one.places == 1))
    count = figures if one.model.weights != "uniform" else _votes
    bars = [(at, parts[at], whole[at], count(total)) for at, total in one.totals.items()]
    return bars if len(bars) <= FEW_BARS else sorted(bars, key=lambda bar: -bar[1])


def _votes(total: float) -> str:
    return f"{total:,.2f}".rstrip("0").rstrip(".") if total >= 1 else f"{total:.2g}"


def _neighbours(drawing: Drawing, query: Place, one: Explanation) -> list[dict[str, Any]]:
    start, metric = np.array(_measured_from(drawing, query)), one.model.metric
    noise, weighted = plain.rounding(drawing.scale(start), metric), one.model.weights != "uniform"
    distances = np.where(one.distances > noise, one.distances, 0.0).tolist()
    listed = []
    for at, target in enumerate(one.targets[:LISTED].tolist()):
        point, distance = drawing.points[one.rows[at]], figures(distances[at])
        x, y = map(as_given, point.tolist())
        listed.append(
            {
                "target": target,
                "name": drawing.labels[target] if drawing.labels else as_given(target),
                "place": f"at {x}" if drawing.on_line else f"({x}, {y})",
                "weight": figures(one.weights[at] / one.places[at]) if weighted else "",
                "working": working.distance(drawing, start, point, metric, distance),
                "distance": distance,
            }
        )
    return listed
