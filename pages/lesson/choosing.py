"""Why k matters: too small a k learns the noise, and too large a one misses the shape."""

import numpy as np
import streamlit as st

from knn_core import Model, vote_maps
from knn_core.datasets.generated import Sample
from knn_core.support.checks import Floats
from pages.lesson import examples, layout
from pages.lesson.pictures import SHAPE, Vote, own_scores
from pages.shared.figures import html, plane
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.state import State

NOISY = jobs.publish(Drawing.of_sample(Sample(noise=1.3, seed=9)))
K = Slider("k", Setting("lesson-noisy-k", 1), 1, 75, 1)


def overfitting() -> None:
    words, picture = layout.step(
        "Too few, or too many",
        "A small k follows every stray point: it **overfits**. A large k smooths away the real "
        "shape too. A score on the stored points cannot tell you which, since each votes for "
        "itself. So hide a point, and predict it from the rest: that is **cross-validation**.",
    )
    with picture:
        K.show()
        Vote("noisy", lambda: NOISY, (5.0, 3.5), lambda: Model(K())).show()
    with words:
        html.show("noisy-scores", _scores)
        html.show("noisy-ties", _ties)
        st.markdown("Keep the k that does best on hidden points.")
        examples.to_page("Choose k for the wine data", "choosing_k", State())


def _scores() -> html.Content:
    seen, hidden = (right[K() - 1] for right in jobs.cached(own_scores, NOISY, K.high))
    return [
        html.stat("Right when stored", f"{seen} of {len(NOISY)}"),
        html.stat("Right when hidden", f"{hidden} of {len(NOISY)}"),
    ]


def _ties() -> str:
    if K() % 2:
        return "The map has no stripes: an odd k cannot split evenly between two classes."
    share = jobs.cached(_tied_shares, NOISY)[K() - 1]
    part = f"about {share:.0%}" if share >= 0.01 else "under 1%"
    return f"An even k can tie: at k = {K()} it does on {part} of the map, which is striped."


def _tied_shares(drawing: Drawing) -> Floats:
    xs, ys = plane.pixel_centres(drawing.view.ranges(*SHAPE), 150, 90)
    votes = vote_maps(drawing.points, drawing.numbers, xs, ys, K.high)
    return np.mean(votes.shades == 0, axis=(1, 2))
