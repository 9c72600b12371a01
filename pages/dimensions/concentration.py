"""Distances in more and more dimensions, under a slider that the browser answers by itself."""

from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from knn_core.distance import METRICS
from knn_core.experiments.dimensions import (
    BIN_EDGES,
    DIMENSIONS,
    POINTS,
    QUERIES,
    Contrast,
    concentration,
    cube_edge,
    nearest_in_ball,
)
from knn_core.support.wording import counted
from pages.shared.export.downloads import download_numbers
from pages.shared.figures import component, palette
from pages.shared.widgets import frame, text

SHARES = (0.01, 0.1)
OPENS_AT = 10

# Random points, and no visitor's data, so everyone can share the result.
_measured = cache(concentration)


def warm_up() -> None:
    for metric in METRICS:
        _measured(metric)


def show(metric: str, name: str, own: Contrast | None) -> None:
    result, dimensions = _measured(metric), list(DIMENSIONS)
    ratios = result.ratios.mean(axis=1)
    edges = {
        f"{share:.0%} of the data": [cube_edge(share, d) for d in dimensions] for share in SHARES
    }
    middles = (BIN_EDGES[:-1] + BIN_EDGES[1:]) / 2

    blue = palette.colour(0)
    histogram = {"type": "bar", "x": middles.tolist(), "marker": {"color": blue}, "name": ""}
    curves = [frame.line("Random points", dimensions, ratios.tolist(), blue)]
    if own:
        spot = frame.line(text.plotly(name), [own.dimensions], [own.ratio], blue)
        curves.append(spot | {"mode": "markers", "marker": palette.marker(2, 11)})
    cubes = [
        frame.line(label, dimensions, widths, palette.colour(place), frame.DASHES[place])
        for place, (label, widths) in enumerate(edges.items())
    ]
    across = frame.axis("dimensions", type="log", tickvals=[1, 3, 10, 30, 100, 300, 1000])
    up: dict[str, Any] = {"range": [0, 1.03], "hoverformat": ".2f"}
    marked = {"shapes": [frame.upright(OPENS_AT)], "xaxis": across}
    panels = [
        _panel(
            "distance-histogram",
            "Histogram of the distances between random points",
            [histogram],
            xaxis=frame.axis("distance ÷ mean distance", range=[0, BIN_EDGES[-1]]),
            yaxis=frame.axis("share of distances", tickformat=".0%", rangemode="tozero"),
            bargap=0.05,
        ),
        _panel(
            "nearest-to-farthest",
            "The ratio of the nearest distance to the farthest, against dimensions",
            curves,
            yaxis=frame.axis("nearest ÷ farthest", **up),
            showlegend=True,
            **marked,
        ),
        _panel(
            "cube-edge",
            "The edge of a cube that holds 1% or 10% of the data, against dimensions",
            cubes,
            yaxis=frame.axis("edge of the cube that holds it", **up),
            **marked,
        ),
    ]
    stops = [
        {"dimensions": d, "histogram": histogram.tolist(), "sentence": _sentence(d, ratio)}
        for d, histogram, ratio in zip(dimensions, result.histograms.round(5), ratios, strict=True)
    ]
    data = {"panels": panels, "stops": stops, "start": dimensions.index(OPENS_AT)}
    component.mount(
        "dimensions/concentration.js", data, key="concentration", css="dimensions/concentration.css"
    )

    with st.container(horizontal=True):
        bins = {"from": BIN_EDGES[:-1], "to": BIN_EDGES[1:]}
        shares = dict(
            zip((counted(d, "dimension") for d in dimensions), result.histograms, strict=True)
        )
        download_numbers(pd.DataFrame(bins | shares), "distance-histogram", "Histograms (CSV)")
        table = pd.DataFrame({"dimensions": dimensions, "nearest / farthest": ratios})
        download_numbers(table, "nearest-to-farthest", "Ratios (CSV)")
        download_numbers(
            pd.DataFrame({"dimensions": dimensions} | edges), "cube-edge", "Edges (CSV)"
        )
    st.caption(_caption(metric, name, own))


def _panel(name: str, alt: str, traces: list[frame.Trace], **layout: Any) -> dict[str, object]:
    layout = frame.LAYOUT | {"height": 280} | layout
    return {"name": name, "alt": alt, "traces": traces, "layout": layout}


def _sentence(dimensions: int, ratio: float) -> str:
    small, large = (cube_edge(share, dimensions) for share in SHARES)
    digits = 2 if dimensions < 200 else 3
    return (
        f"In {counted(dimensions, 'dimension')}, the nearest of {POINTS} random points is "
        f"{ratio:.0%} as far away as the farthest. To hold {SHARES[0]:.0%} of them, a cube must "
        f"span {small:.{digits}f} of every axis; to hold {SHARES[1]:.0%}, {large:.{digits}f}."
    )


def _caption(metric: str, name: str, own: Contrast | None) -> str:
    words = (
        f"{frame.setting('metric', metric)} distances from {QUERIES} random queries to {POINTS} "
        "random points, all spread evenly through a cube. A ball is no better: in "
        f"{OPENS_AT} dimensions the nearest of {POINTS} points to its centre is typically "
        f"{nearest_in_ball(POINTS, OPENS_AT):.2f} of the way to its surface."
    )
    if not own:
        return words
    return (
        f"{words} For {text.markdown(name)}, with {counted(own.dimensions, 'column')} and measured "
        f"on {counted(own.rows, 'row')}, the ratio is {own.ratio:.0%}. Real features often move "
        "together, and so act like fewer dimensions."
    )
