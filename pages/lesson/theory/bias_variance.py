"""Bias and variance: twenty training sets, and the model that each one gives."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import CURVES, Sample
from knn_core.experiments.bias_variance import SAMPLES, SAMPLES_AVERAGED, boundaries, decompose
from knn_core.support.checks import Floats
from pages.lesson import alone, layout
from pages.lesson.theory import parts, same_k
from pages.lesson.theory.parts import BEST
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

SIZE, MOST_K, CURVE = 150, 100, "Wave"
MOONS = Sample("Moons", SIZE, noise=1.2, seed=60)
KS = np.arange(1, MOST_K + 1)
K = Slider("k", Setting("bias-variance-k", 1), 1, MOST_K, 1)
TASK = Setting("bias-variance-task", "")
TASKS = {"Classes": "Classification", "Numbers": "Regression"}
BESIDE = alone.beside("bias-variance-words", TASK, K)
ABOUT = f"Training sets of {SIZE} example points", *alone.rules()
MODELS, BIAS, TEST = palette.colour(8), palette.colour(1), palette.colour(0)
# A pixel's colour, by the number of decision boundaries that cross it.
CROSSING_COLOURS = (palette.PAPER, "#a98fe8", "#9170df", *[MODELS] * (SAMPLES - 2))


def show() -> None:
    layout.introduce(
        "Bias and variance",
        f"Below are three training sets of {SIZE} points. We made them with a computer, so we "
        "know the true boundary between the classes: the green line. Because of noise, some "
        "points are on the wrong side of it. In a perfect decision map, blue and orange meet "
        "exactly at the green line.",
    )
    same_k.show(
        MOONS,
        1,
        html.bold("With a small k, the mistakes are different each time."),
        " Each map has small wrong areas, in different places. The prediction depends on which "
        "points we took. This is high ",
        html.bold("variance"),
        ", and it causes overfitting.",
    )
    same_k.show(
        MOONS,
        MOST_K - 1,  # odd, so that no ties distract from the boundary
        html.bold("With a very large k, the mistake is the same each time."),
        " The three maps are similar, but none of them follows the curves of the green line. "
        "This is high ",
        html.bold("bias"),
        ", and it causes underfitting.",
    )
    prose.paragraph("A good k is between these two, so that both bias and variance are low.")
    # A link that has set one of its controls opens the section.
    is_open = Setting("bias-variance-measured", K() != K.low or bool(TASK.get()))
    if box := controls.section("Optional: measure the error at every k", is_open):
        with box:
            _every_k()


def _every_k() -> None:
    prose.paragraph(
        f"Each purple line comes from one of {SAMPLES} training sets. **Drag k** from 1 to "
        f"{MOST_K}. The purple lines move closer to each other (lower variance), but away from "
        "the green line (higher bias)."
    )
    with layout.row():
        task = layout.choose("What is predicted", TASK, TASKS)
        K.show()
    if task == "Classes":
        _classification()
    else:
        _regression()


def _classification() -> None:
    found = jobs.result(f"Training {SAMPLES} models", boundaries, MOONS, MOST_K)
    bayes_error = found.population.bayes_error
    border = jobs.cached(same_k.true_boundary, MOONS)

    def sentence() -> str:
        return (
            f"At k = {K()}, the test error is {found.test[K() - 1]:.1%} and the training error is "
            f"{found.training[K() - 1]:.1%}. {_diagnosis(found.test)}"
        )

    left, right = st.columns(2, gap="medium")
    with left:
        figure.show(
            "twenty-models",
            plane.axes(("x", "y"), parts.PLANE, parts.SHAPE) | {"data": [border]},
            title=f"Decision boundaries of {SAMPLES} models",
            beside=BESIDE,
            about=ABOUT,
            alt=lambda: (
                f"The decision boundaries of {SAMPLES} models at k = {K()}, and the best possible "
                "boundary"
            ),
            map=lambda: marks.image(found.crossings[K() - 1], parts.PLANE, CROSSING_COLOURS),
            legend=[((MODELS, "line"), f"{SAMPLES} models"), ((BEST, "line"), "True boundary")],
            numbers=lambda: jobs.cached(Drawing.of_sample, MOONS).table,
            height=340,
        )
        html.finding("bias-variance-words", sentence)
        prose.caption(
            "We can compute this test error because we made the data. With real "
            "data, choose k by cross-validation."
        )
    with right:
        _error_curves(
            found.test,
            found.training,
            {"Bayes error": bayes_error},
            [charts.line("Bayes error", KS, np.full(MOST_K, bayes_error), BEST, "dot")],
            charts.axis("Wrong predictions", tickformat=".0%", hoverformat=".1%"),
        )
        prose.caption(
            "The classes are mixed near the boundary, so even the true boundary is wrong for "
            f"{bayes_error:.1%} of new points. This is the Bayes error. The training error can "
            "be lower, because the model has already stored those points. The k axis is a log "
            "scale: it gives more room to small values."
        )


def _regression() -> None:
    found = jobs.result(f"Training {SAMPLES_AVERAGED} models", decompose, CURVE, SIZE, 1.0, MOST_K)
    xs = found.xs.round(3)

    def sentence() -> str:
        at = K() - 1
        bias, variance = round(found.bias_squared[at], 2), round(found.variance[at], 2)
        return (
            f"At k = {K()}, bias² is {bias:.2f}, the variance is {variance:.2f} and the noise is "
            f"{found.noise:.2f}. Their sum is {bias + variance + found.noise:.2f}, and the "
            f"measured test error is {found.test[at]:.2f}. {_diagnosis(found.test)}"
        )

    def curves() -> list[Mark]:
        each = [np.c_[xs, curve.round(2)] for curve in found.curves[K() - 1]]
        return [
            *(marks.path(curve, MODELS, 1, opacity=0.35) for curve in each),
            marks.path(np.c_[xs, CURVES[CURVE](xs).round(3)], BEST, 4),
            marks.path(np.c_[xs, found.mean_curve[K() - 1].round(3)], BIAS, 3, dash=True),
        ]

    def numbers() -> pd.DataFrame:
        columns = {"x": found.xs, "True curve": CURVES[CURVE](found.xs)}
        columns["Average model"] = found.mean_curve[K() - 1]
        models = {f"Model {n}": curve for n, curve in enumerate(found.curves[K() - 1], 1)}
        return pd.DataFrame(columns | models)

    left, right = st.columns(2, gap="medium")
    with left:
        legend = {MODELS: f"{SAMPLES} models", BIAS: "Average model", BEST: "True curve"}
        figure.show(
            "twenty-models",
            plane.axes(("x", "y"), parts.LINE),
            title=f"Predictions of {SAMPLES} models",
            beside=BESIDE,
            about=ABOUT,
            alt=lambda: f"The predictions of {SAMPLES} models at k = {K()}, and the true curve",
            marks=curves,
            legend=[((colour, "line"), words) for colour, words in legend.items()],
            numbers=numbers,
            height=340,
        )
        html.finding("bias-variance-words", sentence)
    with right:
        terms: dict[str, Any] = {
            "Noise": found.noise,
            "Variance": found.variance,
            "Bias²": found.bias_squared,
        }
        bands = [
            charts.line(name, KS, np.broadcast_to(term, MOST_K), colour)
            | {"stackgroup": "parts", "line": {"width": 0, "color": colour}}
            for (name, term), colour in zip(
                terms.items(), (palette.NEUTRAL, MODELS, BIAS), strict=True
            )
        ]
        y_axis = charts.axis("Mean squared error", hoverformat=".2f")
        _error_curves(found.test, found.training, terms, bands, y_axis)
        prose.caption(
            "The test error is the mean squared error on new points. It is the sum of three "
            "parts: bias², variance and noise. Noise is the random part of the data, which no "
            f"model can predict. The averages use {SAMPLES_AVERAGED} training sets."
        )


def _error_curves(
    test: Floats,
    training: Floats,
    other_columns: dict[str, Any],
    other_traces: list[charts.Trace],
    y_axis: dict[str, Any],
) -> None:
    """The test error and the training error against k, drawn over the other traces."""
    lines = [
        charts.line("Test error", KS, test, TEST),
        charts.line("Training error", KS, training, palette.NEUTRAL, "dash"),
    ]
    x_axis = charts.k_axis() | {"range": np.log10([0.9, 1.1 * MOST_K])}
    columns = {"k": KS, "Test error": test, "Training error": training}
    figure.show(
        "error-by-k",
        charts.chart(other_traces + lines, x_axis, y_axis | {"rangemode": "tozero"}),
        title="Test error and training error at each k",
        beside=BESIDE,
        about=ABOUT,
        alt=f"The error at each k. The test error is lowest at k = {test.argmin() + 1}.",
        without_words={"alt": "The test error and the training error at each k."},
        **K.cursor(lambda: [test[K() - 1]]),
        numbers=lambda: pd.DataFrame(columns | other_columns),
        height=340,
    )


def _diagnosis(test_error: Floats) -> str:
    best = int(test_error.argmin()) + 1
    if test_error[K() - 1] <= 1.03 * test_error.min():
        return "This k is good: the test error is near its lowest value."
    if K() < best:
        return f"The variance is too high (overfitting). The error is lowest at k = {best}."
    return f"The bias is too high (underfitting). The error is lowest at k = {best}."
