"""KNN compared with a linear model, on data that suits one or the other."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import CURVES, Sample, along_curve
from knn_core.model import Model
from pages.lesson import alone, layout
from pages.lesson.theory import parts
from pages.shared.figures import charts, figure, html, overlays, palette, plane, steps
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

MOST_K, SIZE, HEIGHT = 30, 60, 340
SETS = {
    "Circles": "One class surrounds the other. No straight boundary can separate them.",
    "Blobs": "The best boundaries are straight, so both models have a similar error.",
    "Wave": "The true pattern is a curve. Linear regression cannot follow it.",
    "Ramp": "The true pattern is straight. Linear regression learns it from all the points.",
    "Hills": "The target rises and falls. Linear regression can only rise in one direction.",
    "Slope": "The target rises steadily in one direction, as linear regression assumes.",
}
LABELS = {
    "Circles": "Circles",
    "Blobs": "Groups",
    "Wave": "Curved line",
    "Ramp": "Straight line",
    "Hills": "Curved surface",
    "Slope": "Flat surface",
}
SET = Setting("rival-set", "")
K = Slider("k", Setting("rival-k", 5), 1, MOST_K, 1)
BESIDE = alone.beside("linear-words", SET, K)


def show() -> None:
    layout.question(
        "KNN and linear models",
        "Which is better: KNN or a straight line?",
        "A **linear model** can only draw a straight line or a flat surface. **Linear "
        "regression** uses it to predict a number. **Logistic regression** uses it to separate "
        "classes. Its name says regression, but it does classification.\n\n"
        "KNN can follow any shape, but it needs more data.",
        "The first data set has a curved pattern, so KNN has the lower error. Now choose the "
        "data set **Straight line**. There, the linear model has the lower error.",
    )
    name = layout.choose("Data set", SET, LABELS)
    K.show()
    drawing = jobs.cached(_drawing, name)
    errors = jobs.result("Scoring both models", overlays.score_linear, drawing, Model(MOST_K))
    linear = "Logistic regression" if drawing.labels else "Linear regression"

    left, right = st.columns([3, 2], gap="medium")
    with left:
        _predictions(name, drawing, linear)
        html.finding("linear-words", lambda: overlays.comparison_sentence(drawing, errors, K()))
        prose.caption(f"{SETS[name]} {_key(drawing)}")
    with right:
        ks = np.arange(1, MOST_K + 1)
        traces = [
            charts.line("KNN", ks, errors.knn, palette.colour(0)),
            charts.line(linear, ks, np.full(MOST_K, errors.line), overlays.LINEAR_MODEL, "dash"),
        ]
        if drawing.labels:
            y_axis = charts.axis("Wrong predictions", tickformat=".0%", hoverformat=".1%")
        else:
            y_axis = charts.axis("Root mean squared error", hoverformat=".2f")
        columns = {"k": ks, "Error of KNN": errors.knn, "Error of the linear model": errors.line}
        figure.show(
            "linear-errors",
            charts.chart(traces, charts.axis("k"), y_axis | {"rangemode": "tozero"}),
            title="Cross-validated error at each k",
            beside=BESIDE,
            about=_about(name),
            alt=f"The cross-validated error of KNN at each k, and of {linear.lower()}",
            **K.cursor(lambda: [errors.knn[K() - 1]]),
            numbers=lambda: pd.DataFrame(columns),
            height=HEIGHT,
        )


def _about(name: str) -> list[str]:
    return [f"Example data “{LABELS[name]}”", *alone.rules()]


def _key(drawing: Drawing) -> str:
    if drawing.on_line:
        return "The line with steps is the prediction of KNN."
    if drawing.labels:
        meaning = "The red line is the decision boundary of logistic regression."
    else:
        meaning = "Along each red line, linear regression predicts the number shown."
    return f"The background shows the prediction of KNN. {meaning}"


def _predictions(name: str, drawing: Drawing, linear: str) -> None:
    def model() -> Model:
        return Model(K(), scaling="none")

    def alt() -> str:
        return f"The predictions of KNN at k = {K()} and of {linear.lower()}, on “{LABELS[name]}”"

    entry = (overlays.LINEAR_MODEL, "line"), linear
    dots = parts.plain_dots(drawing) if drawing.on_line else plane.dots(drawing)
    key = [] if drawing.on_line else plane.legend(drawing)
    common: Any = {
        "title": f"KNN and {linear.lower()}",
        "alt": alt,
        "height": HEIGHT,
        "beside": BESIDE,
        "about": _about(name),
        "data_only": {
            "title": alone.question_title("Training points", lambda: _about(name)),
            "points": [dots],
            "legend": [(look, words, words) for look, words in key],
        },
    }
    if drawing.on_line:
        points = [*overlays.linear_model(drawing, parts.LINE), dots]
        legend: figure.Legend = [entry, ((palette.TEXT, "line"), "KNN")]
        steps.show("linear", drawing, model, points=points, legend=legend, **common)
    else:
        points = [
            dots,
            *overlays.linear_model(drawing, drawing.view.ranges(*parts.SHAPE)),
        ]
        legend = [entry, *key]
        plane.show(
            "linear", drawing, model, points=points, legend=legend, size=parts.SHAPE, **common
        )


def _drawing(name: str) -> Drawing:
    if name in CURVES:
        return parts.on_a_line(*along_curve(name, SIZE, 0.8, seed=0))
    return Drawing.of_sample(Sample(name, 2 * SIZE, noise=1.3 if name == "Blobs" else 1))
