"""The lesson's small pictures, and its way into the other pages."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from pages.shared.figures.chart import show_chart

from knn_core import Explanation, Model, explain, vote_maps
from knn_core.distance import METRICS
from knn_core.support.wording import as_given, figures
from pages.playground.own_data import keep_canvas
from pages.shared.figures import maps, palette
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.workspace import workspace

PAGES = Path(__file__).parents[1]


def listing(name: str) -> None:
    st.code((Path(__file__).parent / "listings" / f"{name}.py").read_text(encoding="utf-8"))


def doorway(label: str, page: str, prepare: Callable[[], object], key: str) -> None:
    """A button that sets something up and goes there."""
    if st.button(label, key=f"open-{key}", icon=":material/arrow_forward:", icon_position="right"):
        prepare()
        st.switch_page(PAGES / page / "page.py")


def to_playground(drawing: Drawing, query: Place, model: Model, key: str) -> None:
    def prepare() -> None:
        space = workspace()
        space.model = replace(model, scaling=space.model.scaling)
        space.canvas.show(drawing, query)
        keep_canvas()

    doorway("Try it in the playground", "playground", prepare, key)


def explained(drawing: Drawing, query: Place, model: Model) -> Explanation:
    return explain(drawing.points, drawing.numbers, query, model).renamed(drawing.labels)


def working(drawing: Drawing, query: Place, model: Model) -> pd.DataFrame:
    """Every point's distance from the query, nearest first, and its vote if it has one."""
    everyone = explained(drawing, query, replace(model, k=len(drawing)))
    write = as_given if model.weights == "uniform" else figures
    return pd.DataFrame(
        {
            "Point": [f"({as_given(x)}, {as_given(y)})" for x, y in drawing.points[everyone.rows]],
            "Class": everyone.targets,
            "Distance": [f"{distance:.3f}" for distance in everyone.distances],
            "Vote": [write(w) if at < model.k else "" for at, w in enumerate(everyone.weights)],
        }
    )


def show_vote(drawing: Drawing, query: Place, model: Model, name: str) -> None:
    """The points, the query with its neighbourhood, and the decision map under them."""
    one = explained(drawing, query, model)
    figure, _ = boundary(drawing, model)
    spokes = [[query, end, (np.nan, np.nan)] for end in drawing.points[one.rows]]
    for path in (
        METRICS[model.metric].outline(np.array(query), one.distances[-1]),
        np.concatenate(spokes),
    ):
        line = {"color": palette.NEUTRAL, "width": 1.5}
        x, y = path.T
        figure.add_scatter(x=x, y=y, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    marker = {"size": 13, "color": palette.NEUTRAL, "symbol": "hexagon"}
    figure.add_scatter(x=[query[0]], y=[query[1]], mode="markers", marker=marker, name="query")
    show_chart(figure, lambda: working(drawing, query, model), name, alt=one.sentence())


def boundary(drawing: Drawing, model: Model) -> tuple[go.Figure, float]:
    """The decision map at equal scale, and the share of it in which the vote ties."""
    xs, ys = np.linspace(drawing.view.low, drawing.view.high, 160).T
    rules = model.k, model.metric, model.weights
    votes = vote_maps(drawing.points, drawing.numbers, xs, ys, *rules, min_k=model.k)
    labels, tied = drawing.labels[: drawing.numbers.max() + 1], votes.shades[0] == 0
    surface = np.where(tied, np.nan, votes.winners[0]).astype(np.float32)
    figure = maps.boundary_figure(
        xs, ys, surface, drawing.points, drawing.numbers, labels, "xy", 360
    )
    figure.update_traces(marker_size=11 if len(drawing) < 20 else 7, selector={"type": "scatter"})
    figure.update_layout(
        xaxis_constrain="domain", yaxis={"scaleanchor": "x", "constrain": "domain"}
    )
    return figure, float(tied.mean())
