"""With more training points, k = 1 stops improving, but k ≈ √n approaches the Bayes error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import Sample
from knn_core.experiments.more_data import SAMPLES, LearningCurves, growing_k, learning_curves
from knn_core.model import Model
from knn_core.support.progress import SILENT, Progress
from pages.lesson import introduction
from pages.lesson.theory.parts import BEST
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

SIZES = (10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000)
MOONS = Sample("Moons", SIZES[-1], noise=1.2)
STEP = Slider("Points", Setting("more-data-step", 3), 0, len(SIZES) - 1, 1)  # indexes SIZES
VIEW = np.array([[0.5, 9.5], [-1, 8]])
MOST_DOTS = 500  # more would hide the two maps, and be slow to draw on both
NEAREST, GROWING = palette.colour(5), palette.colour(8)


@dataclass(frozen=True)
class Picture:
    """The first points of one training set, ready to draw, and their decision map at each k."""

    drawing: Drawing
    dots: Mark
    maps: dict[int, Mark]


def show() -> None:
    introduction.show(
        "More data",
        "Does more training data always reduce the error?",
        "These two classes overlap, so every model makes some mistakes. The lowest possible error "
        "is the **Bayes error**.\n\n"
        "We compare two models for n training points. One always uses k = 1. The other uses "
        "k ≈ √n, so its k grows with the data.",
        "Drag the slider to add points. At k = 1, the error stops falling, because the one "
        "nearest neighbour can always belong to the other class.\n\n"
        "With k ≈ √n, the error approaches the Bayes error.",
    )
    found = jobs.result("Training models of many sizes", learning_curves, MOONS, SIZES)
    pictures, bayes_error = jobs.result("Drawing the maps", _pictures), found.bayes_error
    STEP.show(lambda step: f"n = {SIZES[step]:,} points")

    def sentence() -> str:
        size = SIZES[STEP()]
        return (
            f"With {size:,} points, the test error is {found.nearest[STEP()]:.1%} at k = 1, and "
            f"{found.growing[STEP()]:.1%} at k = {growing_k(size)}. The Bayes error is "
            f"{bayes_error:.1%}."
        )

    html.finding("more-data-words", sentence)
    left, middle, right = st.columns([4, 3, 3], gap="small")
    with left:
        _error_curves(found)
    with middle:
        _map("map-of-nearest-k", pictures, lambda: 1)
    with right:
        _map("map-of-growing-k", pictures, lambda: growing_k(SIZES[STEP()]))
    prose.caption(
        "The test error is the fraction of wrong predictions on new points. "
        "With unlimited data, the error at k = 1 is between the Bayes error and twice the Bayes "
        f"error (the green band). Each error is the mean over {SAMPLES} training sets. The maps "
        f"use one training set, and show at most {MOST_DOTS} of its points."
    )


def _error_curves(found: LearningCurves) -> None:
    ends, bayes_error = (SIZES[0], SIZES[-1]), found.bayes_error
    traces = [
        charts.band("Bayes", ends, [bayes_error] * 2, [2 * bayes_error] * 2, BEST),
        charts.line("k = 1", SIZES, found.nearest, NEAREST),
        charts.line("k ≈ √n", SIZES, found.growing, GROWING, "dash"),
    ]
    x_axis = charts.axis(
        "Training points, n (log scale)",
        type="log",
        tickvals=[10, 100, 1000],
        range=np.log10([8, 6000]),
    )
    y_axis = charts.axis(
        "Wrong predictions", tickformat=".0%", hoverformat=".1%", rangemode="tozero"
    )
    columns = {
        "Training points": SIZES,
        "Test error at k = 1": found.nearest,
        "Test error at k ≈ √n": found.growing,
        "Bayes error": bayes_error,
    }
    figure.show(
        "error-by-size",
        charts.chart(traces, x_axis, y_axis),
        title="Test error",
        alt="The test error for each number of training points, at k = 1 and at k ≈ √n",
        points=[
            marks.rule(y=bayes_error, colour=BEST),
            marks.rule(y=2 * bayes_error, colour=BEST, dash=True),
            marks.text((ends[1], bayes_error), ["Bayes error"], align="right", shift=(-6, -12)),
            marks.text(
                (ends[1], 2 * bayes_error), ["Twice the Bayes error"], align="right", shift=(-6, 12)
            ),
        ],
        **STEP.cursor(lambda: [found.nearest[STEP()], found.growing[STEP()]], SIZES),
        numbers=lambda: pd.DataFrame(columns),
        height=340,
    )


def _map(name: str, pictures: list[Picture], k: Callable[[], int]) -> None:
    figure.show(
        name,
        charts.bare(VIEW, to_scale=True),
        title=lambda: f"Decision map at k = {k()}",
        alt=lambda: f"The decision map of {SIZES[STEP()]:,} training points at k = {k()}",
        map=lambda: pictures[STEP()].maps[k()],
        points=lambda: [pictures[STEP()].dots],
        numbers=lambda: pictures[STEP()].drawing.table,
        height=340,
    )


def _pictures(progress: Progress = SILENT) -> list[Picture]:
    """One picture for each of the `SIZES`."""
    whole, ends, pictures = Drawing.of_sample(MOONS), tuple(VIEW.ravel()), []
    for size, _ in progress.over(SIZES):
        some = whole.with_points(whole.points[:size], whole.targets[:size])
        maps = {k: plane.maps(some, Model(k), ends, (260, 260))[0] for k in (1, growing_k(size))}
        first = whole.with_points(some.points[:MOST_DOTS], some.targets[:MOST_DOTS])
        dots = plane.dots(first) | {"size": round(min(45 / len(first) ** 0.5, 4.5), 1)}
        pictures.append(Picture(some, dots, maps))
    return pictures
