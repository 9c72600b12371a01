"""More points: 1-NN stops improving, and a growing k goes on to the Bayes error."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets.generated import Sample
from knn_core.experiments.more_data import SAMPLES, growing_k, learning_curves
from knn_core.model import Model
from knn_core.support.progress import SILENT, Progress
from pages.lesson import layout
from pages.lesson.theory.parts import BEST
from pages.shared.figures import charts, figure, html, marks, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting

SIZES = (10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000)
MOONS = Sample("Moons", SIZES[-1], noise=1.2)
STEP = Slider("Points", Setting("more-data-step", 3), 0, len(SIZES) - 1, 1)  # a place in SIZES
VIEW = np.array([[0.5, 9.5], [-1, 8]])
MOST_DOTS = 500  # more would hide the two maps, and be slow to draw on both
NEAREST, GROWING = palette.colour(5), palette.colour(8)


def show() -> None:
    layout.introduce(
        "More data",
        "Does enough data cure everything? Not at k = 1: however near the nearest point comes, it "
        "may be one of the strays. Its error settles somewhere between the **Bayes error**, the "
        "least that any method can have, and twice that. But let k grow with the data, here as "
        "about √n for n points, and KNN closes in on the Bayes error itself.",
    )
    found = jobs.result("Growing twenty samples", learning_curves, MOONS, SIZES)
    pictures, floor = jobs.result("Drawing the maps", _pictures), found.bayes_error
    STEP.show(lambda step: f"{SIZES[step]:,} points")

    def size() -> int:
        return SIZES[STEP()]

    def sentence() -> str:
        return (
            f"With {size():,} points, k = 1 gets {found.nearest[STEP()]:.1%} of fresh points "
            f"wrong, and k = {growing_k(size())} gets {found.growing[STEP()]:.1%}. The Bayes error "
            f"is {floor:.1%}."
        )

    html.finding("more-data-words", sentence)
    left, *others = st.columns([4, 3, 3], gap="small")
    with left:
        ends = SIZES[0], SIZES[-1]
        traces = [
            charts.band("Bayes", ends, [floor] * 2, [2 * floor] * 2, BEST),
            charts.line("k = 1", SIZES, found.nearest, NEAREST),
            charts.line("Growing k", SIZES, found.growing, GROWING, "dash"),
        ]
        across = charts.axis(
            "Points (log scale)", type="log", tickvals=[10, 100, 1000], range=np.log10([8, 6000])
        )
        up = charts.axis(
            "Fresh points misclassified", tickformat=".0%", hoverformat=".1%", rangemode="tozero"
        )
        table = {"Points": SIZES, "k = 1": found.nearest, "Growing k": found.growing}
        figure.show(
            "error-by-size",
            charts.chart(traces, across, up),
            title="Drag along the curves",
            alt="The error against the number of points, at k = 1 and at a growing k",
            points=[
                marks.rule(y=floor, colour=BEST),
                marks.rule(y=2 * floor, colour=BEST, dash=True),
                marks.text((ends[1], floor), ["Bayes error"], align="right", shift=(-6, -12)),
                marks.text(
                    (ends[1], 2 * floor), ["Twice the Bayes error"], align="right", shift=(-6, 12)
                ),
            ],
            **STEP.cursor(lambda: [found.nearest[STEP()], found.growing[STEP()]], SIZES),
            numbers=lambda: pd.DataFrame(table | {"Bayes error": floor}),
            height=380,
        )
    for layer, (name, column) in enumerate(zip(("nearest", "growing"), others, strict=True), 1):
        with column:
            _map(name, pictures, layer)
    note = f"The errors are averages over {SAMPLES} samples, and the maps show one of them."
    html.show("more-data-key", f"{note} Only its first {MOST_DOTS} points are drawn.", "note")


def _map(name: str, pictures: list[tuple[Mark, ...]], layer: int) -> None:
    def title() -> str:
        return "k = 1" if layer == 1 else f"Growing k, now {growing_k(SIZES[STEP()])}"

    figure.show(
        f"map-of-{name}-k",
        charts.bare(VIEW, to_scale=True),
        title=title,
        alt=lambda: f"The map of {SIZES[STEP()]:,} points. {title()}",
        map=lambda: pictures[STEP()][layer],
        points=lambda: [pictures[STEP()][0]],
        height=340,
    )


def _pictures(progress: Progress = SILENT) -> list[tuple[Mark, ...]]:
    """At each size: the dots, the map at k = 1 and the map at the growing k."""
    whole, ends, pictures = Drawing.of_sample(MOONS), tuple(VIEW.ravel()), []
    for size, _ in progress.over(SIZES):
        some = whole.with_points(whole.points[:size], whole.targets[:size])
        maps = (plane.maps(some, Model(k), ends, (260, 260))[0] for k in (1, growing_k(size)))
        first = whole.with_points(some.points[:MOST_DOTS], some.targets[:MOST_DOTS])
        dots = plane.dots(first) | {"size": round(min(45 / len(first) ** 0.5, 4.5), 1)}
        pictures.append((dots, *maps))
    return pictures
