"""Distances between random points, in more and more dimensions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.concentration import (
    BIN_EDGES,
    DIMENSIONS,
    POINTS,
    QUERIES,
    Concentration,
    Contrast,
    concentration,
    cube_edge,
    nearest_in_ball,
)
from knn_core.support.checks import Floats
from knn_core.support.wording import counted
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import frame, text

SHARES, OPENS_AT, HEIGHT = (0.01, 0.1), 10, 260
PLACE = Slider(
    "Dimensions", Setting("dimensions", DIMENSIONS.index(OPENS_AT)), 0, len(DIMENSIONS) - 1, 1
)
EDGES = {
    f"{share:.0%} of the points": np.array([cube_edge(share, d) for d in DIMENSIONS])
    for share in SHARES
}


def show(metric: str, name: str, own: Contrast | None) -> None:
    result = jobs.result("Measuring random points", concentration, metric)
    ratios = result.ratios.mean(axis=1)
    PLACE.show(lambda place: counted(DIMENSIONS[place], "dimension"))
    html.show("concentration", lambda: _sentence(DIMENSIONS[PLACE()], ratios[PLACE()]))
    left, middle, right = st.columns(3)
    with left:
        _show_histogram(result)
    with middle:
        spot = []
        if own:
            at = own.dimensions, own.ratio
            spot = [marks.dots(at, [(palette.colour(1), "star")], size=7)]
            spot.append(marks.text(at, [text.shortened(name, 14)], shift=(0, -16)))
        _show_lines("nearest-to-farthest", "Nearest ÷ farthest", {"Ratio": ratios}, spot)
    with right:
        _show_lines("cube-edge", "Edge of the cube", EDGES)
    frame.notes([_caption(metric, name, own)])


def _show_histogram(result: Concentration) -> None:
    def bars() -> list[Mark]:
        shares = result.histograms[PLACE()]
        low = np.column_stack([BIN_EDGES[:-1], 0 * shares])
        high = np.column_stack([BIN_EDGES[1:] - 0.003, shares / shares.max()])
        return [marks.boxes(low, high, palette.colour(0))]

    def numbers() -> pd.DataFrame:
        shares = zip((counted(d, "dimension") for d in DIMENSIONS), result.histograms, strict=True)
        return pd.DataFrame({"from": BIN_EDGES[:-1], "to": BIN_EDGES[1:]} | dict(shares))

    across = charts.axis("Distance ÷ mean distance", range=[0, BIN_EDGES[-1]])
    up = charts.axis("How common", range=[0, 1.03], showticklabels=False, showgrid=False)
    figure.show(
        "distance-histogram",
        charts.chart([], across, up),
        alt="A histogram of the distances between random points",
        title="All the distances",
        marks=bars,
        numbers=numbers,
        height=HEIGHT,
    )


def _show_lines(
    name: str, title: str, lines: Mapping[str, Floats], points: Sequence[Mark] = ()
) -> None:
    traces = [
        charts.line(label, DIMENSIONS, values, palette.colour(2 * place), charts.DASHES[place])
        for place, (label, values) in enumerate(lines.items())
    ]
    ticks, widest = [1, 3, 10, 30, 100, 300, 1000], max([1000, *(each["x"][0] for each in points)])
    ends = [-0.05, np.log10(widest) + 0.1]
    across = charts.axis("Dimensions", type="log", tickvals=ticks, range=ends)
    figure.show(
        name,
        charts.chart(traces, across, charts.axis(range=[0, 1.03], hoverformat=".2f")),
        title=title,
        alt=f"{title}, against the number of dimensions",
        points=points,
        **PLACE.cursor(lambda: [values[PLACE()] for values in lines.values()], DIMENSIONS),
        numbers=lambda: pd.DataFrame({"dimensions": DIMENSIONS, **lines}),
        height=HEIGHT,
    )


def _sentence(dimensions: int, ratio: float) -> html.Content:
    small, large = (cube_edge(share, dimensions) for share in SHARES)
    digits = 2 if dimensions < 200 else 3
    return [
        f"In {counted(dimensions, 'dimension')}, the nearest of {POINTS} random points is ",
        html.bold(f"{ratio:.0%} as far away as the farthest"),
        f". To hold {SHARES[0]:.0%} of them, a cube must span {small:.{digits}f} of every axis; "
        f"to hold {SHARES[1]:.0%}, {large:.{digits}f}.",
    ]


def _caption(metric: str, name: str, own: Contrast | None) -> str:
    words = (
        f"{metric.capitalize()} distances from {QUERIES} random queries to {POINTS} random points, "
        f"all spread evenly through a cube. A ball is no better: in {OPENS_AT} dimensions the "
        f"nearest of {POINTS} points to its centre is typically "
        f"{nearest_in_ball(POINTS, OPENS_AT):.2f} of the way to its surface."
    )
    if not own:
        return words
    return (
        f"{words} The star is {name}, with {counted(own.dimensions, 'column')}: measured on "
        f"{counted(own.rows, 'row')}, its ratio is {own.ratio:.0%}. Real features often move "
        "together, and so act like fewer dimensions."
    )
