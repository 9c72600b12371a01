"""Raw and scaled side by side on two features: one query's neighbours, and a change of units."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from knn_core.experiments.projection import Neighbourhood, Projection, Suggestions, suggest_columns
from knn_core.model import Model
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from knn_core.support.wording import counted, figures
from pages.shared.figures import palette, planes
from pages.shared.figures.chart import show_chart
from pages.shared.session import jobs
from pages.shared.widgets import frame, text

FACTORS = (1, 2, 5, 10, 30, 100, 1_000, 10_000, 100_000)


@st.fragment
def neighbours_and_units(study: Study, scaled: Model) -> None:
    """Two tabs in one fragment, so that neither they nor their controls rerun the whole page."""
    names = ["Who the neighbours are", "Change the units"]
    neighbours, change = st.tabs(names, key="scaling-tab", on_change="rerun")
    if neighbours.open:
        with neighbours:
            _same_query(study, scaled)
    if change.open:
        with change:
            _change_the_units(study, scaled)


def _same_query(study: Study, scaled: Model) -> None:
    """Two linked plots: a click on a point in either makes it the query in both."""
    with frame.or_reason():
        with st.container(horizontal=True):
            usual = _suggestions(study).lopsided
            columns = frame.pick_columns(study, "query", ("Across", "Up"), usual)
            plane = jobs.cached(Projection.of, study, tuple(columns))
            key = f"query-row-{id(study)}-{len(plane.points)}-{columns}"
            if key not in st.session_state:
                st.session_state[key] = plane.telling_row(scaled) + 1
            row = st.number_input("Query", 1, len(plane.points), key=key, width=150) - 1

        models = replace(scaled, scaling="none"), scaled
        both = [plane.around(row, model) for model in models]
        swapped, k = len(np.setdiff1d(both[0].rows, both[1].rows)), len(both[0].rows)
        value = plane.study.target.values[row]
        actual = study.target.labels[value] if study.target.is_classes else figures(value)
        st.markdown(
            f"Scaling swaps **{swapped} of the query's {counted(k, 'neighbour')}**. Its true "
            f"{'class' if study.target.is_classes else 'value'} is {text.markdown(actual)}."
        )
        for column, model, own, other in zip(st.columns(2), models, both, both[::-1], strict=True):
            with column:
                name = frame.setting("scaling", model.scaling)
                st.markdown(f"**{name}**")
                _show_neighbours(plane, row, own, other, name, key)
                st.markdown(text.markdown(own.explanation.sentence()))
        st.caption(
            "The first query is picked to make the point: click any other. Both plots are in "
            "the original units, and use these two features alone; the outline holds everything "
            f"as near as the last neighbour.{planes.sample_note(study)}"
        )


def _change_the_units(study: Study, scaled: Model) -> None:
    with frame.or_reason():
        with st.container(horizontal=True):
            labels = "Feature to multiply", "Other feature"
            columns = tuple(frame.pick_columns(study, "units", labels, _suggestions(study).even))
            factor = st.select_slider(
                "Multiply by", FACTORS, format_func="{:,}".format, key="factor", width=380
            )
        before = jobs.cached(Projection.of, study, columns, 1)
        after = jobs.cached(Projection.of, study, columns, factor)
        feature = text.markdown(study.features.numeric[columns[0]])
        summary, moved = st.empty(), []
        for column, model in zip(
            st.columns(2), (replace(scaled, scaling="none"), scaled), strict=True
        ):
            old, new = (jobs.cached(planes.surface, plane, model) for plane in (before, after))
            moved.append(1 - np.isclose(old, new, rtol=1e-9, atol=0).mean())
            result, name = (
                cross_validate(after.study, model),
                frame.setting("scaling", model.scaling),
            )
            measure = MEASURES[result.measure]
            with column:
                st.markdown(
                    f"**{name}.** Cross-validated {measure.name} {measure.text(result.score)}."
                )
                alt = f"{name} features: predictions with one feature multiplied by {factor:,}"
                planes.show_boundary(after, new, f"units-{name.lower()}", alt)
        summary.markdown(
            f"Multiply {feature}, as if metres became millimetres, and watch which map changes."
            if factor == 1
            else f"With {feature} multiplied by {factor:,}, the prediction changes on "
            f"**{moved[0]:.0%} of the raw map** and on **{moved[1]:.0%} of the scaled one**."
        )
        st.caption(
            "The maps and their scores use these two features alone. Stripes mean that the "
            f"second feature no longer has a say.{planes.sample_note(study)}"
        )


def _suggestions(study: Study) -> Suggestions:
    if len(study.features.numeric) < 2:
        raise InputError("This picture needs two numeric features, and the data has fewer.")
    return jobs.cached(suggest_columns, study)


def _show_neighbours(
    plane: Projection, row: int, own: Neighbourhood, other: Neighbourhood, name: str, row_key: str
) -> None:
    chart, target = f"neighbours-{name.lower()}", plane.study.target

    def take_click(point: Mapping[str, Any]) -> None:
        places = np.flatnonzero((plane.points == [point["x"], point["y"]]).all(axis=1))
        if len(places):
            st.session_state[row_key] = int(places[0]) + 1

    role = np.full(len(plane.points), "", object)
    role[own.rows], role[np.setdiff1d(own.rows, other.rows)] = "kept", "swapped"
    role[row] = "query"
    show_chart(
        _neighbours_figure(plane, own, role),
        planes.table(
            [*plane.points.T, planes.as_answers(target, target.values), role],
            [*plane.study.features.numeric, "target", "role"],
        ),
        chart,
        alt=f"{name} features: the query, its neighbours and the outline of its neighbourhood",
        on_click=take_click,
    )


def _neighbours_figure(plane: Projection, own: Neighbourhood, role: np.ndarray) -> go.Figure:
    edge = {
        "type": "scatter",
        "x": own.edge[:, 0],
        "y": own.edge[:, 1],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": palette.translucent(palette.NEUTRAL, 0.13),
        "line": {"color": palette.NEUTRAL, "width": 1},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    marks = {
        "kept": (
            "Neighbour in both",
            {"symbol": "circle-open", "size": 15, "color": palette.NEUTRAL},
        ),
        "swapped": ("Only here", {"symbol": "square-open", "size": 15, "color": "#e0314b"}),
        "query": ("Query", {"symbol": "star", "size": 16, "color": "#e0314b"}),
    }
    rings = [
        {"type": "scatter", "mode": "markers", "name": name, "hoverinfo": "skip"}
        | {"x": plane.points[role == kind, 0], "y": plane.points[role == kind, 1]}
        | {"marker": marker | {"line": {"width": 1.5 if kind != "query" else 0}}}
        for kind, (name, marker) in marks.items()
    ]
    return planes.picture(plane).add_traces([edge, *rings])
