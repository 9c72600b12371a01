"""What the laboratories have in common: their first rows, and the look of their figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import ArrayLike

from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from pages.shared.figures import palette
from pages.shared.session.data import data_picker
from pages.shared.session.study import describe_split, show_notes
from pages.shared.session.workspace import CHOICES, model_controls
from pages.shared.widgets import text
from pages.shared.widgets.classic import open_classic_wine

Trace = dict[str, Any]
LAYOUT: dict[str, Any] = {
    # Wide enough for most ticks, because Plotly draws a figure twice if it has to make room.
    "margin": {"l": 62, "r": 16, "t": 42, "b": 58},
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    "hovermode": "x unified",
    "dragmode": False,
}
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def header(title: str, *settings: str, classic: bool = True) -> Model:
    """The title, the data, the settings that matter most here, and the others one click away."""
    st.title(title, anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="content"):
            data_picker()
        if settings:
            with st.container(width="content"):
                model_controls(*settings)
        with st.popover("Model settings", icon=":material/tune:"):
            model = model_controls(*(name for name in CHOICES if name not in settings))
        if classic:
            st.button(
                "Classic wine experiment",
                on_click=open_classic_wine,
                icon=":material/wine_bar:",
                help="Sets up the textbook's experiment, and shows its test scores.",
            )
    return model


def lead(sentence: str) -> None:
    """The one sentence, in Markdown, that gives a result."""
    st.subheader(sentence, anchor=False)


def setting(name: str, value: str) -> str:
    """One setting's value as the controls show it."""
    return CHOICES[name][1][value]


def small_print(study: Study, model: Model, *notes: str) -> None:
    """How the rows were split, the settings that are out of sight, and anything unusual."""
    settings = (
        f"{setting('metric', model.metric)} distance, "
        f"{setting('weights', model.weights).lower()} weights."
    )
    show_notes([f"{describe_split(study)} {settings}", *study.notes, *notes])


@contextmanager
def or_reason() -> Iterator[None]:
    """A part of a page that gives its reason, and lets the rest go on, if it cannot be drawn."""
    try:
        yield
    except InputError as error:
        st.info(text.markdown(error))


def pick_columns(study: Study, key: str, labels: Sequence[str], usual: Sequence[int]) -> list[int]:
    """Select boxes for different numeric features, which start again when the features change."""
    names, chosen = study.features.numeric, list[int]()
    for label, default in zip(labels, usual, strict=False):
        options = [place for place in range(len(names)) if place not in chosen]
        place = st.selectbox(
            label,
            options,
            options.index(default) if default in options else 0,
            format_func=lambda place: str(names[place]),
            key=f"{key}-{label}-{hash((names, *usual, *chosen))}",
            width=240,
        )
        chosen.append(place)
    return chosen


def line(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", **more: Any
) -> Trace:
    few = np.size(x) <= 12
    return {
        "type": "scatter",
        "name": name,
        "legendgroup": name,
        "x": x,
        "y": y,
        "mode": "lines+markers" if few else "lines",
        "marker": {"size": 5},
        "line": {"color": colour, "dash": dash, "width": 2},
        **more,
    }


def band(name: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Trace:
    """A shaded band, which comes and goes with the line of the same name."""
    return {
        "type": "scatter",
        "legendgroup": name,
        "showlegend": False,
        "hoverinfo": "skip",
        "x": np.concatenate([x, np.flip(x)]),
        "y": np.concatenate([high, np.flip(low)]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": palette.translucent(colour, 0.14),
    }


def level(name: str, x: ArrayLike, y: float) -> Trace:
    """A flat guide, such as the baseline."""
    trace = line(name, x, np.full(np.size(x), y), palette.NEUTRAL, "dot")
    return trace | {"mode": "lines"}


def upright(x: float) -> dict[str, Any]:
    """A layout shape that marks one place along the x axis."""
    style = {"color": palette.NEUTRAL, "width": 1}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title[:1].upper() + title[1:]}, "fixedrange": True, **more}


def k_axis() -> dict[str, Any]:
    ticks = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000]
    return axis("k", type="log", tickvals=ticks) | {"title": {"text": "k (log scale)"}}


def figure(traces: list[Trace], height: int = 340, **layout: Any) -> go.Figure:
    return go.Figure(traces, LAYOUT | {"height": height} | layout)
