"""KNN against a straight line, on sets that favour each."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import CURVES, Sample, along_curve
from knn_core.model import Model
from pages.lesson import layout
from pages.lesson.theory import parts
from pages.shared.figures import charts, figure, html, overlays, palette, plane, steps
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting

MOST_K, SIZE, HEIGHT = 30, 60, 370
SETS = {
    "Circles": "No straight line can part a ring from its middle.",
    "Blobs": "The best borders are straight, so the two are close, and the line needs no k.",
    "Wave": "The truth bends, and the line cannot.",
    "Ramp": "The truth is a line, and a line learns it from all the points at once.",
    "Hills": "A linear model is a tilted plane, with straight contours. It cannot make a hill.",
    "Slope": "The truth is a tilted plane, and that is just what a linear model is.",
}
SET = Setting("rival-set", "")
K = Slider("k", Setting("rival-k", 5), 1, MOST_K, 1)


def show() -> None:
    layout.introduce(
        "A straight-line rival",
        "Linear regression, and logistic regression for classes, assume that the truth is "
        "straight. If it is, they need few points and hardly waver. If it is not, no amount of "
        "data saves them. KNN assumes only that near points are alike, so it can take any shape, "
        "and pays for that in variance.",
    )
    with layout.row():
        name = layout.choose("Set of points", SET, list(SETS), wrap=True)
        K.show()
    drawing = jobs.cached(_drawing, name)
    errors = jobs.result("Scoring the line", overlays.score_rival, drawing, Model(MOST_K))
    html.show("rival-key", SETS[name])
    html.finding("rival-words", lambda: overlays.verdict(drawing, errors, K()))

    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_both(name, drawing)
    with right:
        ks = np.arange(1, MOST_K + 1)
        traces = [
            charts.line("KNN", ks, errors.knn, palette.colour(0)),
            charts.line("Straight line", ks, np.full(MOST_K, errors.line), overlays.RIVAL, "dash"),
        ]
        up = charts.axis("Root mean squared error", hoverformat=".2f")
        if drawing.labels:
            up = charts.axis("Points misclassified", tickformat=".0%", hoverformat=".1%")
        figure.show(
            "rival-errors",
            charts.chart(traces, charts.axis("k"), up | {"rangemode": "tozero"}),
            title="Lower is better",
            alt="KNN's cross-validated error against k, and the straight line's",
            **K.cursor(lambda: [errors.knn[K() - 1]]),
            numbers=lambda: pd.DataFrame(
                {"k": ks, "KNN": errors.knn, "Straight line": errors.line}
            ),
            height=HEIGHT,
        )


def _show_both(name: str, drawing: Drawing) -> None:
    def model() -> Model:
        return Model(K(), scaling="none")

    def alt() -> str:
        return f"{name}: KNN's predictions at k = {K()}, under those of a straight line"

    line = (overlays.RIVAL, "square"), "Straight line"
    if drawing.on_line:
        points = [*overlays.rival(drawing, parts.LINE), parts.plain_dots(drawing)]
        key: figure.Legend = [line, ((palette.TEXT, "square"), "KNN")]
        steps.show("rival", drawing, model, alt=alt, points=points, legend=key, height=HEIGHT)
    else:
        points = [*overlays.rival(drawing, drawing.view.ranges(*parts.SHAPE)), plane.dots(drawing)]
        key, size = [line, *plane.legend(drawing)], parts.SHAPE
        plane.show(
            "rival", drawing, model, alt=alt, points=points, legend=key, height=HEIGHT, size=size
        )


def _drawing(name: str) -> Drawing:
    if name in CURVES:
        return parts.on_a_line(*along_curve(name, SIZE, 0.8, seed=0))
    return Drawing.of_sample(Sample(name, 2 * SIZE, noise=1.3 if name == "Blobs" else 1))
