"""What near means: unequal units, or too many features, can make strangers of neighbours."""

from functools import cache

import numpy as np
import pandas as pd
import streamlit as st

from knn_core import Model, plain
from knn_core.experiments.concentration import DIMENSIONS
from knn_core.experiments.projection import Projection
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.lesson import examples, layout, pictures
from pages.lesson.pictures import HEIGHT, Vote, own_scores
from pages.shared.figures import charts, figure, html, marks, palette, projected
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.state import State

K = 5
WINE_COLUMNS = "proline", "flavanoids"
SCALING = Setting("lesson-scaling", "")
CLOUD = 300
STOP = Slider("Features", Setting("lesson-features", 1), 1, len(DIMENSIONS) - 1, 1)


def scaling() -> None:
    words, picture = layout.step(
        "Units decide who is near",
        "A distance adds up gaps without knowing their units. These wines differ by hundreds in "
        "proline and by ones in flavanoids, so on raw numbers the neighbourhood is a thin strip. "
        "**Standardising** divides each feature by its standard deviation, learnt from the "
        "training rows, and gives them an equal say.",
    )
    with picture:
        way = layout.choose("Scaling", SCALING, {"none": "Raw", "standard": "Standardised"})
        wines = jobs.cached(_wines, pictures.study("wine"), way)
        vote = Vote("units", lambda: wines, (450.0, 0.7), lambda: Model(K))
        vote.show(size=None, map=False)
    with words:
        spreads, right = wines.scaled.var(axis=0), jobs.cached(own_scores, wines, K)[1][-1]
        scores = [
            html.stat("Proline’s say", f"{spreads[0] / spreads.sum():.3%}", "of squared distance"),
            html.stat("Right when hidden", f"{right} of {len(wines)}", f"wines, at k = {K}"),
        ]
        html.show("units-scores", scores)
        vote.show_sentence()
        examples.to_page("Change the units yourself", "scaling", State())


def _wines(study: Study, scaling: str) -> Drawing:
    columns = [study.features.numeric.index(name) for name in WINE_COLUMNS]
    return projected.drawing_of(Projection.of(study, columns), "cultivar", scaling)


def dimensions() -> None:
    words, picture = layout.step(
        "With many features, nobody is near",
        f"Here are {CLOUD} random points, each drawn at its true distance from the query. Add "
        "features, and every one adds its gap, whether or not it matters. The sums even out, "
        "until all the points lie about equally far away: the **curse of dimensionality**.",
    )

    def distances() -> Floats:
        return _distances(DIMENSIONS[STOP()])

    def sentence() -> str:
        return (
            f"With {DIMENSIONS[STOP()]:,} features, the nearest point is "
            f"{distances().min() / distances().max():.0%} as far away as the farthest."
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
            title="The rings pass through the nearest and the farthest",
            alt=sentence,
            marks=drawn,
            numbers=lambda: pd.DataFrame({"distance": distances()}),
            height=HEIGHT,
        )
    with words:
        html.finding("curse-answer", sentence)
        st.markdown("So drop the features that do not help, or compress them into a few.")
        examples.to_page("Add dimensions yourself", "dimensions", State())


@cache
def _distances(features: int) -> Floats:
    return plain.measure(_cloud()[:, :features], np.zeros(1))


@cache
def _cloud() -> Floats:
    """Points spread evenly through a cube, with the query at its centre."""
    return np.random.default_rng(0).uniform(-1, 1, (CLOUD, max(DIMENSIONS)))
