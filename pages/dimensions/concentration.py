"""The section on distances between random points, in more and more dimensions."""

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
    concentration,
    contrast,
    cube_edge,
    nearest_in_ball,
)
from knn_core.model import Model
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.wording import counted, quoted
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose, text

SHARES, OPENS_AT, HEIGHT = (0.01, 0.1), 10, 300
OPEN, TAB = Setting("concentration", False), Setting("concentration-tab", "")
TABS = {
    "distances": "How different are the distances?",
    "ratio": "How near is the nearest point?",
    "cube": "How large is a neighbourhood?",
}
PLACE = Slider(
    "Dimensions", Setting("dimensions", DIMENSIONS.index(OPENS_AT)), 0, len(DIMENSIONS) - 1, 1
)
EDGES = {
    f"{share:.0%} of the points": np.array([cube_edge(share, d) for d in DIMENSIONS])
    for share in SHARES
}
DATA, BESIDE = "Random points in a cube", ("concentration", "slider-dimensions")
HISTOGRAM_GUIDE = """\
Move the slider to add dimensions. The histogram becomes narrow, because all the distances become \
close to their mean."""
CUBE_GUIDE = f"""\
The whole cube has edges of length 1. In many dimensions, a smaller cube must be almost as wide to \
contain even a few points. So neighbours are not near.

The same is true for a ball with {POINTS} points. In {OPENS_AT} dimensions, the nearest point to \
the centre is typically at {nearest_in_ball(POINTS, OPENS_AT):.2f} times the radius."""


def show(model: Model, data: tuple[str, Study] | None) -> None:
    """`data` is the name and the rows of the visitor's data, if it can be scored."""
    if not (section := controls.section("What is the curse of dimensionality?", OPEN)):
        return
    with section:
        result = jobs.result("Measuring random points", concentration, model.metric)
        ratios = result.ratios.mean(axis=1)
        prose.paragraph(
            "In many dimensions, all points are at almost the same distance from a query. To show "
            f"this, we spread {POINTS} random points evenly through a cube. Then we measure their "
            f"{model.metric.capitalize()} distance from {QUERIES} random queries."
        )
        PLACE.show(lambda place: counted(DIMENSIONS[place], "dimension"))
        tab = controls.tab(TAB, TABS)
        picture, words = st.columns([3, 2], gap="medium")
        with picture:
            if tab == "distances":
                _show_histogram(result, model.metric)
                guide = HISTOGRAM_GUIDE
            elif tab == "ratio":
                guide = _show_ratios(ratios, model, data)
            else:
                _show_lines(
                    "cube-edge", "Edge length of a cube that contains few points", EDGES, [DATA]
                )
                guide = CUBE_GUIDE
        with words:
            html.finding(
                "concentration",
                lambda: _cube_sentence() if tab == "cube" else _ratio_sentence(ratios),
            )
            prose.paragraph(guide)


def _show_ratios(ratios: Floats, model: Model, data: tuple[str, Study] | None) -> str:
    """Draw the figure, and return the Markdown that explains it."""
    guide = "When the line is near 1, the nearest point is almost as far away as the farthest."
    star = []
    if data:
        name, study = data
        own = jobs.cached(contrast, study, model)
        at = own.dimensions, own.ratio
        star.append(marks.dots(at, [(palette.colour(1), "star")], size=7))
        star.append(marks.text(at, [text.shortened(name, 14)], shift=(0, -16)))
        guide += "\n\n" + text.markdown(
            f"The star shows {quoted(name)}, which has {counted(own.dimensions, 'dimension')}. "
            f"On {counted(own.rows, 'row')}, its ratio is {own.ratio:.0%}. Real features are often "
            "correlated, so they behave like fewer dimensions."
        )
    title = "Nearest distance ÷ farthest distance"
    _show_lines("nearest-to-farthest", title, {"Ratio": ratios}, _about(model.metric), star)
    return guide


def _show_histogram(result: Concentration, metric: str) -> None:
    def bars() -> list[Mark]:
        shares = result.histograms[PLACE()]
        low = np.column_stack([BIN_EDGES[:-1], np.zeros(len(shares))])
        high = np.column_stack([BIN_EDGES[1:] - 0.003, shares / shares.max()])
        return [marks.boxes(low, high, palette.colour(0))]

    def numbers() -> pd.DataFrame:
        shares = zip((counted(d, "dimension") for d in DIMENSIONS), result.histograms, strict=True)
        bins = {"Distance from": BIN_EDGES[:-1], "Distance to": BIN_EDGES[1:]}
        return pd.DataFrame(bins | dict(shares))

    across = charts.axis("Distance ÷ mean distance", range=[0, BIN_EDGES[-1]])
    up = charts.axis("Frequency", range=[0, 1.03], showticklabels=False, showgrid=False)
    figure.show(
        "distance-histogram",
        charts.chart([], across, up),
        alt="A histogram of the distances between random points.",
        title="Distances between random points",
        marks=bars,
        numbers=numbers,
        beside=BESIDE,
        about=_about(metric),
        height=HEIGHT,
    )


def _show_lines(
    name: str,
    title: str,
    lines: Mapping[str, Floats],
    about: Sequence[str],
    points: Sequence[Mark] = (),
) -> None:
    traces = [
        charts.line(label, DIMENSIONS, values, palette.colour(2 * place), charts.DASHES[place])
        for place, (label, values) in enumerate(lines.items())
    ]
    ticks, widest = [1, 3, 10, 30, 100, 300, 1000], max([1000, *(each["x"][0] for each in points)])
    ends = [-0.05, np.log10(widest) + 0.1]
    across = charts.axis("Number of dimensions", type="log", tickvals=ticks, range=ends)
    figure.show(
        name,
        charts.chart(traces, across, charts.axis(range=[0, 1.03], hoverformat=".2f")),
        title=title,
        alt=f"A line chart for each number of dimensions: {title.lower()}.",
        points=points,
        **PLACE.cursor(lambda: [values[PLACE()] for values in lines.values()], DIMENSIONS),
        numbers=lambda: pd.DataFrame({"Dimensions": DIMENSIONS, **lines}),
        beside=BESIDE,
        about=about,
        height=HEIGHT,
    )


def _about(metric: str) -> list[str]:
    return [DATA, f"{metric.capitalize()} distance"]


def _ratio_sentence(ratios: Floats) -> str:
    return (
        f"In {counted(DIMENSIONS[PLACE()], 'dimension')}, the distance to the nearest point is "
        f"{ratios[PLACE()]:.0%} of the distance to the farthest point."
    )


def _cube_sentence() -> str:
    dimensions = DIMENSIONS[PLACE()]
    small, large = (cube_edge(share, dimensions) for share in SHARES)
    digits = 2 if dimensions < 200 else 3
    return (
        f"In {counted(dimensions, 'dimension')}, a cube needs edges of length {small:.{digits}f} "
        f"to contain {SHARES[0]:.0%} of the points. For {SHARES[1]:.0%}, it needs "
        f"{large:.{digits}f}."
    )
