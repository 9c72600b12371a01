"""Twenty samples, twenty models: how they differ, and how they all go wrong."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import CURVES, Sample
from knn_core.experiments.bias_variance import SAMPLES, SAMPLES_AVERAGED, boundaries, decompose
from knn_core.support.checks import Floats
from pages.lesson import layout
from pages.lesson.theory import parts
from pages.lesson.theory.parts import BEST
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting

SIZE, MOST_K, CURVE = 150, 100, "Wave"
MOONS = Sample("Moons", SIZE, noise=1.2, seed=60)
KS = np.arange(1, MOST_K + 1)
K = Slider("k", Setting("bias-variance-k", 1), 1, MOST_K, 1)
TASK = Setting("bias-variance-task", "")
FITS, BIAS, FRESH = palette.colour(8), palette.colour(1), palette.colour(0)
CROWDING = (
    palette.PAPER,
    "#a98fe8",
    "#9170df",
    *[FITS] * (SAMPLES - 2),
)  # by boundaries in a pixel


def show() -> None:
    layout.introduce(
        "Bias and variance",
        f"Your data is one sample of many that you might have had. Here are {SAMPLES}, of {SIZE} "
        "points each, with a model for every one. With a small k the models disagree, because each "
        "follows its own sample's accidents: that is **variance**. With a large k they agree, but "
        "on the wrong shape: that is **bias**.",
    )
    with layout.row():
        task = layout.choose("What is predicted", TASK, ("Classes", "Numbers"))
        K.show()
    if task == "Classes":
        _classes()
    else:
        _numbers()


def _classes() -> None:
    found = jobs.result("Fitting twenty samples", boundaries, MOONS, MOST_K)
    truth, floor = found.population, found.population.bayes_error
    odds = np.log(truth.chances[::2, ::2, 0] / truth.chances[::2, ::2, 1])
    border = charts.border(truth.xs[::2], truth.ys[::2], odds.round(2), width=3.5, color=BEST)

    def sentence() -> str:
        return (
            f"At k = {K()}, the models get {found.fresh[K() - 1]:.1%} of fresh points wrong, and "
            f"{found.training[K() - 1]:.1%} of their own. {_verdict(found.fresh)}"
        )

    html.finding("bias-variance-words", sentence)
    left, right = st.columns(2, gap="medium")
    with left:
        figure.show(
            "twenty-models",
            plane.axes(("x", "y"), parts.PLANE, parts.SHAPE) | {"data": [border]},
            alt=lambda: f"The boundaries of {SAMPLES} samples at k = {K()}, and the best possible",
            map=lambda: marks.image(found.crossings[K() - 1], parts.PLANE, CROWDING),
            points=[
                plane.dots(jobs.cached(Drawing.of_sample, MOONS)) | {"size": 3, "opacity": 0.6}
            ],
            legend=[
                ((FITS, "square"), f"{SAMPLES} boundaries"),
                ((BEST, "square"), "Best possible"),
            ],
            height=380,
        )
    with right:
        lines = {"Fresh points": found.fresh, "Training": found.training, "Bayes error": floor}
        least = charts.line("Bayes error", KS, np.full(MOST_K, floor), BEST, "dot")
        _errors(
            lines, [least], charts.axis("Points misclassified", tickformat=".0%", hoverformat=".1%")
        )
    html.show(
        "bias-variance-key",
        f"The classes overlap, so even the best possible boundary gets {floor:.1%} wrong. That "
        "floor is the Bayes error. The dots are one of the samples.",
        "note",
    )


def _numbers() -> None:
    found = jobs.result("Fitting many samples", decompose, CURVE, SIZE, 1.0, MOST_K)
    xs = found.xs.round(3)

    def sentence() -> str:
        at = K() - 1
        bias, variance = round(found.bias_squared[at], 2), round(found.variance[at], 2)
        return (
            f"At k = {K()}, bias² {bias:.2f}, variance {variance:.2f} and noise {found.noise:.2f} "
            f"come to {bias + variance + found.noise:.2f}. The squared error measured on fresh "
            f"points is {found.fresh[at]:.2f}. {_verdict(found.fresh)}"
        )

    def curves() -> list[Mark]:
        each = [np.c_[xs, curve.round(2)] for curve in found.curves[K() - 1]]
        return [
            *(marks.path(curve, FITS, 1, opacity=0.35) for curve in each),
            marks.path(np.c_[xs, CURVES[CURVE](xs).round(3)], BEST, 4),
            marks.path(np.c_[xs, found.mean_curve[K() - 1].round(3)], BIAS, 3, dash=True),
        ]

    html.finding("bias-variance-words", sentence)
    left, right = st.columns(2, gap="medium")
    with left:
        key = {FITS: f"{SAMPLES} models", BIAS: "Average model", BEST: "Truth"}
        figure.show(
            "twenty-curves",
            plane.axes(("x", "y"), parts.LINE),
            alt=lambda: f"The predictions of {SAMPLES} samples at k = {K()}, and the true curve",
            marks=curves,
            legend=[((colour, "square"), words) for colour, words in key.items()],
            height=380,
        )
    with right:
        shares: dict[str, Any] = {
            "Noise": found.noise,
            "Variance": found.variance,
            "Bias²": found.bias_squared,
        }
        bands = [
            charts.line(name, KS, np.broadcast_to(share, MOST_K), colour)
            | {"stackgroup": "parts", "line": {"width": 0, "color": colour}}
            for (name, share), colour in zip(
                shares.items(), (palette.NEUTRAL, FITS, BIAS), strict=True
            )
        ]
        lines = {"Fresh points": found.fresh, "Training": found.training}
        _errors(lines | shares, bands, charts.axis("Mean squared error", hoverformat=".2f"))
    html.show(
        "bias-variance-key",
        "Bias is the gap from the average model to the truth, and variance is the spread around "
        "that average. Noise is the scatter of the data, which no model can predict. The averages "
        f"are over {SAMPLES_AVERAGED} samples.",
        "note",
    )


def _errors(columns: dict[str, Any], under: list[charts.Trace], up: dict[str, Any]) -> None:
    """The U of fresh error against k, with the training error, over some other traces."""
    fresh, training = columns["Fresh points"], columns["Training"]
    lines = [
        charts.line("Fresh points", KS, fresh, FRESH),
        charts.line("Training", KS, training, palette.NEUTRAL, "dash"),
    ]
    across = charts.k_axis() | {"range": np.log10([0.9, 1.1 * MOST_K])}
    figure.show(
        "error-by-k",
        charts.chart(under + lines, across, up | {"rangemode": "tozero"}),
        title="Drag along the curve",
        alt=f"The error on fresh points against k, which is least at k = {fresh.argmin() + 1}",
        **K.cursor(lambda: [fresh[K() - 1]]),
        numbers=lambda: pd.DataFrame({"k": KS} | columns),
        height=380,
    )


def _verdict(fresh: Floats) -> str:
    best = int(fresh.argmin()) + 1
    if fresh[K() - 1] <= 1.03 * fresh.min():
        return "This is the bottom of the U."
    return f"Too much {'variance' if K() < best else 'bias'}: k = {best} does best."
