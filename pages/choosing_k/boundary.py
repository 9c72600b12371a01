"""What the model looks like at the chosen k: a map on two features, or a step curve on one."""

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
from pages.shared.widgets import controls, frame, tuned

AXES = {name: Setting(f"boundary-{name}", "", of_data=True) for name in ("Across", "Up")}
ONE_FEATURE = Setting("one-feature", False, of_data=True)


def show(dataset: Dataset, study: Study, rules: Model, choices: Choices, k: Slider[int]) -> None:
    usual = jobs.result("Choosing two features", suggest_columns, study).telling
    omitted = [tuned.left_out(rules, "the picture")]
    if rules.feature_weights or rules.threshold is not None:
        omitted.insert(0, "The picture has no column weights and no threshold.")
    rules = rules.plain()
    picture, row = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        usual = usual[:1] if ONE_FEATURE.get() else usual
        columns = frame.pick_columns(study.features.numeric, AXES, usual, width=170)
        if len(study.features.numeric) > 1:
            controls.toggle("One feature", ONE_FEATURE)
    projection = jobs.cached(Projection.of, study, tuple(columns))
    drawing = jobs.cached(projected.drawing_of, projection, dataset.target, rules.scaling)
    own = jobs.start(
        "Scoring the picture", validation_curves, projection.study, rules, *choices.scored
    )

    def caption() -> str:
        said = "A small k follows every stray row; a large one blurs the pattern."
        if len(columns) == 1 and rules.metric == "cosine":
            said = "Cosine compares directions, and one feature has only two: it sees just a sign."
        if len(columns) < len(study.features.names) and (curves := own.final):
            curve, measure = curves[choices.measure], MEASURES[choices.measure]
            which = "this feature" if len(columns) == 1 else "these two features"
            said += (
                f" The curve is for all {len(study.features.names):,} features. On {which} alone, "
                f"{measure.name} is {measure.text(curve.at(min(k(), curve.ks[-1])))}."
            )
        return " ".join(filter(None, [said, *omitted, projected.sample_note(study, projection)]))

    with picture:
        (steps if len(columns) == 1 else plane).show(
            "boundary",
            drawing,
            lambda: replace(rules, k=k()),
            title=lambda: f"k = {k()}",
            alt=lambda: f"The model's predictions at k = {k()}",
        )
        html.show("boundary-key", caption, "note")
