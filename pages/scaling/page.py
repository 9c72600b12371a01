"""Scaling: until features are scaled, their units decide how much each adds to the distance."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.scaling import compare_shares, score_scalings
from pages.scaling import methods, neighbourhoods, scores, shares, units
from pages.scaling.exported import Scaling
from pages.shared.export.section import export_code
from pages.shared.figures.slider import fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study
from pages.shared.session.workspace import current_model
from pages.shared.widgets import about_data, classic, frame

LARGEST_K = 100

with frame.header("Scaling", "Do the units of the features change what KNN predicts?"):
    options = st.popover("Options")

dataset, study, chosen = current_dataset(), current_study(), current_model(k=1)
classic.panel()

frame.introduce(
    "Scaling gives all features a similar range. Without it, the feature with the largest "
    "range decides the distance.",
    about_data.introduction(dataset),
)

rules = chosen.plain()
unscaled = replace(rules, scaling="none")
scaled = replace(rules, scaling="standard") if rules.scaling == "none" else rules
ks = range(1, min(LARGEST_K, study.split.largest_k) + 1)
contributions = jobs.result(
    "Measuring each feature's contribution", compare_shares, study, scaled.scaling, rules.metric
)
comparison = jobs.start(
    "Scoring with and without scaling",
    score_scalings,
    study,
    unscaled,
    ks,
    ("none", scaled.scaling),
)
with options:
    columns = units.choose_features(study, contributions["none"])
    classic.button()
column = columns[0] if columns else None
results = scores.Results(study, scaled, ks, comparison, contributions, column)

with frame.pinned():
    left, right = st.columns(2, gap="medium")
    with left:
        k = fold_k_slider(LARGEST_K, study.split)
    if column is not None:
        with right:
            units.show_slider(study.features.numeric[column])
    scores.show_lead(dataset.name, results, k)

with frame.main_figure(), frame.or_reason():
    neighbourhoods.show(dataset, results, columns, k)
frame.notes(scores.ignored_settings(chosen))

shares.show(results, k)
# If the main figure cannot be drawn, this one takes its place.
methods.show(results, k, starts_open=len(columns) < 2)


def experiment() -> Scaling:
    new_units = None
    if results.changed:
        new_units = study.features.numeric[columns[0]], units.factor()
    return Scaling(dataset, study, FOLDS.get(), replace(rules, k=k()), new_units)


export_code("scaling", experiment)
frame.notes([frame.describe_split(study), *study.notes])
