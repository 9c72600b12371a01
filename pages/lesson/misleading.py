"""When distance fails: with unequal units or many features, near points need not be similar."""

from functools import cache

import numpy as np
import pandas as pd

from knn_core import Model, plain
from knn_core.experiments.concentration import DIMENSIONS
from knn_core.experiments.projection import Projection
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.lesson import examples, layout, pictures
from pages.lesson.pictures import HEIGHT, SCALINGS, Vote, own_accuracies
from pages.shared.figures import charts, figure, html, marks, palette, projected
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
    words, picture = layout.step(
        "How much accuracy does scaling add?",
        "Each point is a wine, and its class is the type of grape. The features are the amounts of "
        "two chemicals. Proline is in the hundreds, and flavanoids are below 6. Without scaling, "
        "proline alone decides the distance, as body mass did for the penguins.",
    )
    with picture:
        chosen = layout.choose("Scaling", SCALING, SCALINGS)
        wines = jobs.cached(_wines, pictures.study("wine"), chosen)
        vote = Vote("units", lambda: wines, (450.0, 0.7), lambda: Model(K))
        vote.show(size=None, map=False, title="Wines by two features", height=330)
    with words:
        variances = wines.scaled.var(axis=0)
        _, left_out = jobs.cached(own_accuracies, wines, K)
        share = variances[0] / variances.sum()
        scores = [
            html.stat("Contribution of proline", f"{share:.3%}", "of the squared distance"),
            html.stat("Leave-one-out accuracy", f"{left_out[-1]:.3f}", f"at k = {K}"),
        ]
        html.show("units-scores", scores, announced=True)
        vote.show_sentence()
        examples.to_page("Change the units yourself", "scaling", State())


def _wines(study: Study, scaling: str) -> Drawing:
    columns = [study.features.numeric.index(name) for name in WINE_COLUMNS]
    return projected.drawing_of(Projection.of(study, columns), "cultivar", scaling)


def dimensions() -> None:
    words, picture = layout.step(
        "With many features, no point is near",
        f"The figure shows {CLOUD} random points. Each point is drawn at its real distance from "
        "the query. **Add features** with the slider. The distances become almost equal, so the "
        "nearest point is not much nearer than the others. This is the **curse of "
        "dimensionality**.",
    )

    def distances() -> Floats:
        return _distances(DIMENSIONS[STOP()])

    def sentence() -> str:
        return (
            f"With {DIMENSIONS[STOP()]:,} features, the smallest distance is "
            f"{distances().min() / distances().max():.0%} of the largest distance."
        )

    def drawn() -> list[marks.Mark]:
        radii, flat = distances() / distances().max(), _cloud()[:, :2]
        places, near = flat * (radii / np.hypot(*flat.T))[:, None], radii.min()
        return [
            marks.ellipse((-1, -1), (1, 1), palette.NEUTRAL, 1.5, dash=True),
            marks.ellipse((-near, -near), (near, near), width=1.5),
            marks.dots(places, [palette.look(0)], size=3.5),
            marks.query((0, 0)),
        ]

    with picture:
        STOP.show(lambda stop: f"{DIMENSIONS[stop]:,} features")
        figure.show(
            "curse",
            charts.bare([[-1.05, 1.05]] * 2, to_scale=True),
            title="The distance of each point from the query",
            alt=sentence,
            marks=drawn,
            numbers=lambda: pd.DataFrame({"distance": distances()}),
            height=HEIGHT,
        )
    with words:
        html.finding("curse-answer", sentence)
        prose.paragraph(
            "The solid circle passes through the nearest point. The dashed circle passes through "
            "the farthest point.\n\n"
            "Each feature is one **dimension**, and it adds to the distance even if it is useless. "
            "So remove the features that do not help to predict the class."
        )
        examples.to_page("Add dimensions yourself", "dimensions", State())


@cache
def _distances(features: int) -> Floats:
    return plain.measure(_cloud()[:, :features], np.zeros(1))


@cache
def _cloud() -> Floats:
    """Points spread evenly through a cube, with the query at its centre."""
    return np.random.default_rng(0).uniform(-1, 1, (CLOUD, max(DIMENSIONS)))
