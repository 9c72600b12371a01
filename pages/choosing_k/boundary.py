"""The section that draws the model at this k: a map on two features, or a step curve on one."""

from dataclasses import replace

import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.projection import Projection, suggest_columns
from knn_core.model import Model
from knn_core.scoring.curves import validation_curves
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from pages.choosing_k.curve import Choices
from pages.shared.figures import html, plane, projected, steps
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame, prose, tuned

OPEN = Setting("boundary", False)
AXES = {
    "Horizontal axis": Setting("boundary-Across", "", of_data=True),
    "Vertical axis": Setting("boundary-Up", "", of_data=True),
}
ONE_FEATURE = Setting("one-feature", False, of_data=True)


def show(dataset: Dataset, study: Study, rules: Model, choices: Choices, k: Slider[int]) -> None:
    if section := controls.section("How does k change the predictions?", OPEN):
        with section, frame.or_reason():
            _show_figure(dataset, study, rules, choices, k)


def _show_figure(
    dataset: Dataset, study: Study, model: Model, choices: Choices, k: Slider[int]
) -> None:
    suggested = jobs.result("Choosing two features", suggest_columns, study).most_predictive
    rules = model.plain()
    picture, words = st.columns([3, 2], gap="medium")
    guide = words.container()
    with words, st.container(horizontal=True, vertical_alignment="bottom"):
        suggested = suggested[:1] if ONE_FEATURE.get() else suggested
        columns = frame.pick_columns(study.features.numeric, AXES, suggested, width=170)
        if len(study.features.numeric) > 1:
            controls.toggle("Use only one feature", ONE_FEATURE)
    projection = jobs.cached(Projection.of, study, tuple(columns))
    drawing = jobs.cached(projected.drawing_of, projection, dataset.target, rules.scaling)
    scored = jobs.start(
        "Scoring the figure's features", validation_curves, projection.study, rules, *choices.scored
    )

    def score() -> str:
        if len(columns) == len(study.features.names) or not (curves := scored.final):
            return ""
        curve, measure = curves[choices.measure], MEASURES[choices.measure]
        which = "this feature" if len(columns) == 1 else "these two features"
        return (
            f"The data has {len(study.features.names):,} features. With only {which}, "
            f"cross-validated {measure.name} is {measure.text(curve.at(min(k(), curve.ks[-1])))}."
        )

    with picture:
        (steps if len(columns) == 1 else plane).show(
            "boundary",
            drawing,
            lambda: replace(rules, k=k()),
            title=lambda: f"What KNN predicts at k = {k()}",
            alt=lambda: f"The training rows, and what KNN predicts around them at k = {k()}.",
            beside=["boundary-key", "slider-k"],
            data_only={"title": f"The training rows of {dataset.name}"},
        )
    with guide:
        prose.paragraph(_guide(study, rules, len(columns)))
        html.show("boundary-key", score)
        notes = [tuned.left_out(model, "this figure"), projected.sample_note(study, projection)]
        if model.feature_weights or model.threshold is not None:
            notes.insert(0, "This figure uses no feature weights and no threshold.")
        frame.notes(notes)


def _guide(study: Study, model: Model, features: int) -> str:
    predicted = "class" if study.target.is_classes else "value"
    mark = "line" if features == 1 else "background colour"
    marks = f"Each point is a training row. The {mark} shows the predicted {predicted}."
    if features == 1 and model.metric == "cosine":
        return f"{marks}\n\nWith one feature, cosine distance uses only the sign of the value."
    return (
        f"{marks}\n\nWith a small k, one unusual row changes the predictions near it. With a "
        "large k, the predictions are smoother, and they can miss the real pattern."
    )
