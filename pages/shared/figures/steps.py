"""A model of one feature: its points, its prediction as a curve of steps, and a query.

The drawing's first column is the feature, and each point is drawn at the height of its target.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from knn_core.explanation import Explanation
from knn_core.maps.steps import step_curve
from knn_core.model import Model
from knn_core.ranking import explain
from knn_core.scoring.scaler import Scaler
from pages.shared.figures import charts, figure, live, marks, palette, plane
from pages.shared.figures.figure import Chart, Pointer
from pages.shared.figures.live import Live
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.questions import Prediction


def show(
    name: str,
    drawing: Live[Drawing],
    model: Callable[[], Model],
    *,
    alt: Live[str],
    query: Callable[[], float] | None = None,
    move_query: Callable[[float], object] | None = None,
    over: Live[Sequence[Mark]] = (),
    **options: Any,
) -> None:
    """`options` are those of `figure.show`."""

    def frame() -> Chart:
        shown = live.now(drawing)
        chart = plane.axes(shown.names[::2], shown.view.ends)
        if shown.labels:
            chart["layout"]["yaxis"] |= charts.named_axis(shown.names[2], shown.labels)
        return chart

    def top() -> list[Mark]:
        shown = live.now(drawing)
        drawn = [curve(shown, model()), *live.now(over)]
        if not query:
            return drawn
        one = explain_at(shown, query(), model())
        at = query(), one.prediction
        mark = plane.query_mark(shown, at, one) if shown.labels else marks.query(at)
        return [*drawn, *window(shown, query(), one), mark]

    def numbers() -> pd.DataFrame:
        edges, heights = jobs.cached(_curve, live.now(drawing), model())
        predictions = live.now(drawing).target.names(heights)
        return pd.DataFrame({"from": edges[:-1], "to": edges[1:], "prediction": predictions})

    def drag(pointer: Pointer) -> None:
        if move_query:
            move_query(live.now(drawing).view.snapped(pointer.place)[0])

    def handle() -> tuple[float, float] | None:
        if not query:
            return None
        return query(), explain_at(live.now(drawing), query(), model()).prediction

    def prediction() -> Prediction | None:
        shown = live.now(drawing)
        return plane.prediction_of(shown, explain_at(shown, query(), model())) if query else None

    usual: Any = {
        "prediction": prediction,
        "data_only": {"marks": lambda: open_query(live.now(drawing), query()) if query else []},
        "points": lambda: [jobs.cached(plane.dots, live.now(drawing))],
        "numbers": numbers,
        "handle": handle if move_query else None,
        "pointer": drag if move_query else None,
        "vertical_drag": False,
    }
    figure.show(name, frame, alt=alt, marks=top, **usual | options)


def open_query(drawing: Drawing, x: float) -> list[Mark]:
    """The query as a vertical line, because its height would show the prediction."""
    is_on_right = x > (drawing.view.low[0] + drawing.view.high[0]) / 2
    align, shift = ("right", (-6, -12)) if is_on_right else ("left", (6, -12))
    label = marks.text((x, drawing.view.high[1]), ["Query"], bold=True, align=align, shift=shift)
    return [marks.rule(x), label]


def explain_at(drawing: Drawing, x: float, model: Model) -> Explanation:
    """The prediction at x, with distances in the feature's own units."""
    return jobs.cached(_explain, drawing, x, replace(model.plain(), k=min(model.k, len(drawing))))


def _explain(drawing: Drawing, x: float, model: Model) -> Explanation:
    # Cosine distance depends on the origin, so the points are centred as the scaling would do.
    centre = Scaler.fit(drawing.points[:, :1], drawing.scaling).centre
    task: Any = "classification" if drawing.labels else "regression"
    return explain(drawing.points[:, :1] - centre, drawing.numbers, x - centre, model, task=task)


def curve(drawing: Drawing, model: Model, *ends: float) -> Mark:
    """The prediction between two values of x. With no `ends`, it covers the whole view."""
    edges, heights = jobs.cached(_curve, drawing, model, *ends)
    return marks.path(np.c_[edges.repeat(2)[1:-1], heights.repeat(2)], width=2.5)


def window(drawing: Drawing, x: float, one: Explanation) -> list[Mark]:
    """A band that contains the nearest neighbours, and a ring around each of them."""
    near = np.c_[drawing.points[one.rows, 0], drawing.targets[one.rows]]
    radius, low, high = np.abs(near[:, 0] - x).max(), drawing.view.low[1], drawing.view.high[1]
    margin = 9 * (high - low)  # the axes can show more than the view, and the band must fill them
    band = [(x - radius, low - margin)], [(x + radius, high + margin)]
    rings = marks.rings(near[: plane.MOST_SPOKES], size=8, opacity=0.7)
    return [marks.boxes(*band, palette.NEUTRAL, 0.16), rings]


def _curve(drawing: Drawing, model: Model, *ends: float) -> tuple[np.ndarray, np.ndarray]:
    model, view = replace(model.plain(), scaling=drawing.scaling), drawing.view
    low, high = ends or (view.low[0], view.high[0])
    return step_curve(drawing.points[:, 0], drawing.target, model, low, high)
