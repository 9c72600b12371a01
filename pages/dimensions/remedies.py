"""The section on two ways to reduce the number of features: feature selection and PCA."""

from typing import Any

import streamlit as st

from knn_core.experiments.dimensions import DRAWS, NOISE_COLUMNS, add_noise, usual_keep
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.dimensions import curves
from pages.dimensions.curves import PLACE, Line
from pages.dimensions.noise import Draws, count_text
from pages.shared.figures import html, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

MOST_KEPT = 100
OPEN = Setting("remedies", False)
KEEP = Setting("keep", 0, lambda keep: min(max(int(keep), 1), MOST_KEPT), of_data=True)
LOOKS = {"selection": ("Feature selection", palette.look(2)), "pca": ("PCA", palette.look(3))}
GUIDE = """\
Feature selection keeps the features that are most related to the target.

PCA keeps the directions in which the rows vary most. It does not use the target, so it also keeps \
noise.

Both methods learn only from the training rows of each fold."""


def kept(study: Study) -> int:
    """How many features each method keeps."""
    return KEEP.get() or usual_keep(study)


def show(study: Study, draws: Draws, model: Model, k: Slider[int]) -> None:
    if not (section := controls.section("Does it help to keep fewer features?", OPEN)):
        return
    measure, keep = MEASURES[draws.first.measure], kept(study)
    given = study, model, keep, NOISE_COLUMNS, DRAWS, tuple(LOOKS)
    job = jobs.start("Scoring feature selection and PCA", add_noise, *given)

    def reduced() -> list[Line]:
        scores = result.scores if (result := job.latest) else {}
        return [Line(*LOOKS[name], each[..., k() - 1]) for name, each in scores.items()]

    def lines() -> list[Line]:
        baseline = curves.guide("Baseline", draws.first.baseline)
        return [draws.line("All features", k()), *reduced(), baseline]

    def sentence() -> html.Content:
        if not (means := [line.draws[:, PLACE()].mean() for line in reduced()]):
            return None
        selection, pca = (html.bold(measure.text(mean)) for mean in means)
        return [
            f"We add {count_text(PLACE())}, and then keep {counted(keep, 'feature')}. "
            f"Cross-validated {measure.name} is ", selection, " with feature selection, and ",
            pca, " with PCA.",
        ]  # fmt: skip

    picture, words = section.columns([3, 2], gap="medium")
    with picture:
        curves.show(
            "remedies",
            lines,
            draws.score_axis(),
            "remedies-key",
            title=f"{measure.title} of KNN with fewer features",
            alt=f"A line chart of cross-validated {measure.name} as noise features are added. "
            "The lines are for all features, feature selection and PCA.",
        )
        html.progress(job)
    with words:
        html.show("remedies-key", sentence, announced=True)
        prose.paragraph(GUIDE)
        limits: Any = {"min_value": 1, "max_value": MOST_KEPT, "width": 150}
        controls.control(st.number_input, "Features to keep", keep, KEEP.set, name="keep", **limits)
