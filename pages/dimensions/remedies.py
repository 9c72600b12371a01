"""Two ways to cut the columns back, and how each fares against the noise."""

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
from pages.shared.widgets import controls

MOST_KEPT = 100
KEEP = Setting("keep", 0, lambda keep: min(max(int(keep), 1), MOST_KEPT), of_data=True)
LOOKS = {"selection": ("Feature selection", palette.look(2)), "pca": ("PCA", palette.look(3))}


def show(study: Study, draws: Draws, model: Model, k: Slider[int]) -> int:
    """Returns how many columns are kept."""
    measure = MEASURES[draws.first.measure]
    keep = KEEP.get() or usual_keep(study)
    given = study, model, keep, NOISE_COLUMNS, DRAWS, tuple(LOOKS)
    job = jobs.start("Trying the remedies", add_noise, *given)

    def remedied() -> list[Line]:
        scores = result.scores if (result := job.latest) else {}
        return [Line(*LOOKS[name], each[..., k() - 1]) for name, each in scores.items()]

    def lines() -> list[Line]:
        guess = curves.guide("Guessing", draws.first.baseline)
        return [draws.line("No remedy", k()), *remedied(), guess]

    def key() -> html.Content:
        if not (means := [line.draws[:, PLACE()].mean() for line in remedied()]):
            return None
        selection, pca = (html.bold(measure.text(mean)) for mean in means)
        return [
            f"With {count_text(PLACE())}, and cut back to {counted(keep, 'column')} inside each "
            f"fold, {measure.name} is ", selection, " by feature selection, which keeps the "
            "columns that go with the target, and ", pca, " by PCA, which keeps the directions "
            "in which the rows vary most, and cannot tell signal from noise.",
        ]  # fmt: skip

    alt = f"Cross-validated {measure.name} against noise columns, with two remedies"
    curves.show("remedies", lines, draws.score_axis(), alt=alt, title="Two remedies", height=280)
    html.show("remedies-key", key)
    html.progress(job)
    limits: Any = {"min_value": 1, "max_value": MOST_KEPT, "width": 150}
    controls.control(st.number_input, "Columns to keep", keep, KEEP.set, name="keep", **limits)
    return keep
