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
from pages.lesson import alone, layout
from pages.lesson.theory.parts import BEST
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

SIZES = (10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000)
MOONS = Sample("Moons", SIZES[-1], noise=1.2)
STEP = Slider("Points", Setting("more-data-step", 3), 0, len(SIZES) - 1, 1)  # indexes SIZES
THEORY = Setting("more-data-theory", False)
VIEW = np.array([[0.5, 9.5], [-1, 8]])
MOST_DOTS = 500  # more would hide the two maps, and be slow to draw on both
BESIDE = alone.beside("more-data-words", STEP)
ABOUT = "Example points in two classes", *alone.rules()
NEAREST, GROWING = palette.colour(5), palette.colour(8)


@dataclass(frozen=True)
class Picture:
    """The first points of one training set, ready to draw, and their decision map at each k."""

    drawing: Drawing
    dots: Mark
    maps: dict[int, Mark]


def show() -> None:
    layout.question(
        "More data",
        "Does more training data always reduce the error?",
        "The **error** is the fraction of wrong predictions. An accuracy of 0.9 is an error of "
        "10%, so lower is better.\n\n"
        "In the maps above, the two classes are mixed near the green line. So every model makes "
        "some mistakes. The lowest possible error on new points is the **Bayes error**.",
        "Drag the slider to add training points. Watch which line comes near to the Bayes error.",
    )
    found = jobs.result("Training models of many sizes", learning_curves, MOONS, SIZES)
    bayes_error = found.bayes_error

    def sentence() -> str:
        size = SIZES[STEP()]
        return (
            f"With {size:,} points, the test error is {found.nearest[STEP()]:.1%} at k = 1, and "
            f"{found.growing[STEP()]:.1%} at k = {growing_k(size)}. The Bayes error is "
            f"{bayes_error:.1%}."
        )

    picture, words = layout.columns()
    with picture:
        STEP.show(lambda step: f"{SIZES[step]:,} points")
        _error_curves(found)
    with words:
        html.finding("more-data-words", sentence)
        prose.paragraph(
            "If k stays at 1 (the solid line), more data soon stops helping. One neighbour "
            "decides, and sometimes that neighbour is noise.\n\n"
            "For the dashed line, we choose a larger k when there are more points. We use about "
            "√(number of points). More neighbours vote, so the noise matters less."
        )
    if box := controls.section("Optional: the theory and the decision maps", THEORY):
        with box:
            _theory()


def _theory() -> None:
    prose.paragraph(
        "For n training points, k = √n is a common choice. It grows, but it stays a small part "
        "of n, so the neighbours stay near the query.\n\n"
        "With unlimited data, the error at k = 1 is less than twice the Bayes error. It has two "
        "causes: the query can be noise, and its neighbour can be noise."
    )
    pictures = jobs.result("Drawing the maps", _pictures)
    left, right = st.columns(2, gap="small")
    with left:
        _map("map-of-nearest-k", pictures, lambda: 1)
    with right:
        _map("map-of-growing-k", pictures, lambda: growing_k(SIZES[STEP()]))
    prose.caption(
        "With few points, both boundaries are rough. Add points, and compare them again. "
        "A pale colour means that the vote is close. The maps use one training set, and draw "
        f"no more than {MOST_DOTS} points. Each error above is the mean of {SAMPLES} "
        "experiments."
    )


def _error_curves(found: LearningCurves) -> None:
    bayes_error = found.bayes_error
    traces = [
        charts.line("k = 1", SIZES, found.nearest, NEAREST),
        charts.line("A larger k for more points", SIZES, found.growing, GROWING, "dash"),
    ]
    x_axis = charts.axis(
        "Number of training points (log scale)",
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
        title="Test error as the training set grows",
        beside=BESIDE,
        about=ABOUT,
        alt="The test error for each number of training points, at k = 1 and at a growing k",
        points=[
            marks.rule(y=bayes_error, colour=BEST),
            marks.text((SIZES[-1], bayes_error), ["Bayes error"], align="right", shift=(-6, -12)),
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
        beside=BESIDE,
        about=ABOUT,
        data_only={"title": lambda: f"{SIZES[STEP()]:,} training points, k = {k()}"},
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
