"""When distance fails: with unequal units or many features, near points need not be similar."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from knn_core import Model, plain
from knn_core.experiments.concentration import DIMENSIONS
from knn_core.experiments.projection import Projection
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.lesson import alone, examples, layout, pictures
from pages.lesson.pictures import HEIGHT, SCALINGS, Vote, own_accuracies
from pages.shared.figures import charts, figure, html, marks, palette, plane, projected
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import prose

K = 5
WINE_COLUMNS = "proline", "flavanoids"
SCALING = Setting("lesson-scaling", "")
CLOUD = 300
STOP = Slider("Features", Setting("lesson-features", 1), 1, len(DIMENSIONS) - 1, 1)


def scaling() -> None:
    picture, words = layout.step(
        "How much accuracy does scaling add?",
        "Each point is a wine, and its class is the type of grape (the cultivar). The two "
        "features are amounts of chemicals. One, proline, goes up to 1,680. The other, "
        "flavanoids, stays below 6. Without scaling, proline alone decides the distance, as "
        "body mass did for the penguins. **Choose Standard scaling**, and watch the "
        "neighbours change.",
        main=True,
    )
    with picture:
        chosen = layout.choose("Scaling", SCALING, SCALINGS)
        wines = jobs.cached(_wines, pictures.study("wine"), chosen)
        vote = Vote("units", "Wines by two features", lambda: wines, (450.0, 0.7), lambda: Model(K))
        vote.show(
            "Wine data",
            SCALING,
            size=None,
            map=False,
            legend=[(look, name) for look, name in plane.legend(wines) if look],
            over=lambda: [marks.rings(wines.points[vote.answer().rows])],
            height=330,
        )
    with words:
        scores = []
        for way, label in SCALINGS.items():
            drawing = jobs.cached(_wines, pictures.study("wine"), way)
            _, left_out = jobs.cached(own_accuracies, drawing, K)
            scores.append(html.stat(label, f"{left_out[-1]:.3f}"))
        prose.paragraph(f"Leave-one-out accuracy at k = {K}, with these two features:")
        html.show("units-scores", scores)
        vote.show_sentence()
        prose.caption(
            f"Rings mark the {K} nearest neighbours. A circle also surrounds them. Without "
            "scaling, it is drawn so tall and thin that it looks like two lines. The neighbours "
            "then have almost the same proline as the query, but very different flavanoids."
        )
        examples.to_page("Change the units yourself", "scaling", State())


def _wines(study: Study, scaling: str) -> Drawing:
    columns = [study.features.numeric.index(name) for name in WINE_COLUMNS]
    return projected.drawing_of(Projection.of(study, columns), "cultivar", scaling)


def dimensions() -> None:
    picture, words = layout.step(
        "With many features, no point is near",
        f"The figure shows {CLOUD} random points. With 2 features, some are very near the query. "
        "**Drag the slider to the right** to add features. Soon all the points are almost "
        "equally far from the query. This is the **curse of dimensionality**.\n\n"
        "Each feature is one dimension, but a screen has only two. So the figure shows only the "
        "distances, which use all the features. A point with a larger distance is drawn farther "
        "from the query, in any direction.",
    )

    on_stage: Any = {
        "beside": alone.beside("curse-answer", STOP),
        "about": [f"{CLOUD} random points", "Euclidean distance"],
    }

    def distances() -> Floats:
        return _distances(DIMENSIONS[STOP()])

    def sentence() -> str:
        return (
            f"With {DIMENSIONS[STOP()]:,} features, the smallest distance is "
            f"{distances().min() / distances().max():.0%} of the largest distance."
        )

    def extremes() -> dict[str, float]:
        return {"Nearest point": distances().min(), "Farthest point": distances().max()}

    def drawn() -> list[marks.Mark]:
        radii, flat = distances() / distances().max(), _cloud()[:, :2]
        places = flat * (radii / np.hypot(*flat.T))[:, None]
        bar_looks = [(colour, "circle") for colour in pictures.BAR_COLOURS[:2]]
        ends = places[[radii.argmin(), radii.argmax()]]
        return [
            marks.dots(places, [(palette.translucent(palette.NEUTRAL, 0.5), "circle")], size=3.5),
            marks.dots(ends, bar_looks, [0, 1], size=6),
            marks.query((0, 0)),
            marks.text(ends, ["nearest", "farthest"], bold=True, shift=(0, 22)),
        ]

    with picture:
        STOP.show(lambda stop: f"{DIMENSIONS[stop]:,} features")
        figure.show(
            "curse",
            charts.bare([[-1.2, 1.2]] * 2, to_scale=True),
            title="The distance of each point from the query",
            alt=f"The query is in the centre, and {CLOUD} points are at their distances from it.",
            marks=drawn,
            numbers=lambda: pd.DataFrame({"distance": distances()}),
            height=HEIGHT,
            **on_stage,
        )
    with words:
        pictures.bars("curse-extremes", "Distance from the query", extremes, ".2f", **on_stage)
        html.finding("curse-answer", sentence)
        prose.paragraph(
            "A point is near only if it is similar in every feature. With many features, that "
            "almost never happens. So remove the features that do not help to predict the "
            "class."
        )
        examples.to_page("Add dimensions yourself", "dimensions", State())


@cache
def _distances(features: int) -> Floats:
    return plain.measure(_cloud()[:, :features], np.zeros(1))


@cache
def _cloud() -> Floats:
    """Points spread evenly through a cube, with the query at its centre."""
    return np.random.default_rng(0).uniform(-1, 1, (CLOUD, max(DIMENSIONS)))
