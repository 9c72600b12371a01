"""Choosing k: drag along the curve, and watch the boundary go from ragged to blurred."""

import streamlit as st

from knn_core.scoring.curves import validation_curves
from pages.choosing_k import boundary, curve, peeking
from pages.choosing_k.exported import ChoosingK
from pages.shared.export.section import export_code
from pages.shared.figures import html
from pages.shared.figures.slider import k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study, is_tested
from pages.shared.session.workspace import current_model
from pages.shared.widgets import classic, frame

with frame.header("Choosing k"):
    options = st.popover("Curve", icon=":material/show_chart:")
    classic.button()

dataset, study, rules = current_dataset(), current_study(), current_model(k=1)
with options:
    choices = curve.choose(study, rules)
classic.panel()

# One search of each fold scores every k.
curves = jobs.result("Scoring every k", validation_curves, study, rules, *choices.scored)
every = curves[choices.measure]
shown = every.only(choices.ks)

with frame.pinned():
    k = k_slider(int(every.ks[-1]), "the curve goes no further")
html.lead(lambda: curve.sentence(dataset.name, study, every, shown.best_k, k()))

left, right = st.columns(2, gap="medium")
with left:
    curve.show(dataset, study, rules, choices, every, k)
with right, frame.or_reason():
    boundary.show(dataset, study, rules, choices, k)

peeking.show(study, rules, choices)
frame.notes([frame.describe_split(study), *study.notes, *every.notes])


def experiment() -> ChoosingK:
    drawn = shown.measure, choices.ks, shown.best_k
    tested = is_tested(dataset, study)
    return ChoosingK(dataset, study, FOLDS.get(), rules.with_k(k()), *drawn, tested)


export_code("choosing_k", experiment)
