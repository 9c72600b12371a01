"""Scaling: a feature's say in the distance follows its units, until the features are scaled."""

from dataclasses import replace

import streamlit as st

from knn_core.experiments.scaling import compare_scalings, compare_shares
from pages.scaling import neighbourhoods, scores, shares, units
from pages.scaling.exported import Scaling
from pages.shared.export.section import export_code
from pages.shared.figures.slider import fold_k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study
from pages.shared.session.workspace import current_model
from pages.shared.widgets import classic, frame

LARGEST_K = 100

with frame.header("Scaling", "Do the units of the features change what KNN predicts?"):
    options = st.popover("Features", icon=":material/swap_horiz:")
    classic.button()

dataset, study, chosen = current_dataset(), current_study(), current_model(k=1)
classic.panel()

rules = chosen.plain()
scaled = replace(rules, scaling="standard") if rules.scaling == "none" else rules
ks = range(1, min(LARGEST_K, study.split.largest_k) + 1)
usual = jobs.result(
    "Measuring each feature's share", compare_shares, study, scaled.scaling, rules.metric
)
comparison = jobs.start(
    "Scoring each scaling", compare_scalings, study, replace(rules, scaling="none"), ks
)
with options:
    columns = units.choose_features(study, usual["none"])
results = scores.Results(study, scaled, ks, comparison, usual, columns[0] if columns else None)

left, right = frame.pinned().columns([1, 2], gap="medium")
with left:
    k = fold_k_slider(LARGEST_K, study.split)
if columns:
    with right:
        units.show_slider(study.features.numeric[columns[0]])
scores.show_lead(dataset.name, results, k)
frame.notes(scores.departures(chosen))

with frame.or_reason():
    neighbourhoods.show(dataset, results, columns, k)

left, right = st.columns(2, gap="medium")
with left:
    scores.show(results, k)
with right:
    shares.show(results, k)

frame.notes([frame.describe_split(study), *study.notes])


def experiment() -> Scaling:
    changed = results.changed and (study.features.numeric[columns[0]], units.factor())
    return Scaling(dataset, study, FOLDS.get(), replace(rules, k=k()), changed or None)


export_code("scaling", experiment)
