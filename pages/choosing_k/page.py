"""Choosing k: the cross-validated score at every k, from overfitting to underfitting."""

import streamlit as st

from knn_core.scoring.curves import validation_curves
from pages.choosing_k import boundary, curve, optimism, testing
from pages.choosing_k.exported import ChoosingK
from pages.shared.export.section import export_code
from pages.shared.figures import html
from pages.shared.figures.slider import k_slider
from pages.shared.session import jobs
from pages.shared.session.data import current_dataset
from pages.shared.session.study import FOLDS, current_study, is_tested
from pages.shared.session.workspace import current_model
from pages.shared.widgets import about_data, classic, frame, prose

with frame.header("Choosing k", "How many neighbours give the best predictions?"):
    options = st.popover("Options")

dataset, study, rules = current_dataset(), current_study(), current_model(k=1)
with options:
    choices = curve.choose(study, rules)
    classic.button()
classic.panel()

frame.introduce(
    "k is the number of nearest neighbours that KNN uses. To choose it, we try each k and "
    "compare the scores from cross-validation.",
    about_data.introduction(dataset),
)

# One search of each fold scores every k.
curves = jobs.result("Scoring every k", validation_curves, study, rules, *choices.scored)
every = curves[choices.measure]
shown = every.only(choices.ks)

with frame.pinned():
    k = k_slider(int(every.ks[-1]), "the curve ends here")
    html.lead(lambda: curve.sentence(dataset.name, study, every, shown, k()))

picture, words = frame.main_figure().columns([3, 2], gap="medium")
with picture:
    curve.show(study, rules, choices, every, k)
with words:
    prose.paragraph(curve.guide(study, choices))
    testing.show(dataset, study, shown, k)

boundary.show(dataset, study, rules, choices, k)
optimism.show(study, rules, choices)


def experiment() -> ChoosingK:
    drawn = shown.measure, choices.ks, shown.best_k
    tested = is_tested(dataset, study)
    return ChoosingK(dataset, study, FOLDS.get(), rules.with_k(k()), *drawn, tested)


export_code("choosing_k", experiment)
frame.notes([frame.describe_split(study), *study.notes, *every.notes])
