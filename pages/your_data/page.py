"""Your data: build a KNN model for any table, and estimate how well it predicts new rows."""

from pathlib import Path

import streamlit as st

from pages.shared.session import data, uploads
from pages.shared.session.study import current_study
from pages.shared.session.workspace import analysed
from pages.shared.widgets import about_data, controls, data_picker, frame, prose
from pages.your_data import (
    columns,
    defaults,
    neighbours,
    other_models,
    predict,
    reading,
    saving,
    score,
    similar,
    target,
    threshold,
    tuning_controls,
)
from pages.your_data.scoring import Scoring
from pages.your_data.state import OTHER_MODELS, SIMILAR, TAB, TABS, TABS_WITH_NO_TARGET, THRESHOLDS

st.html(Path(__file__).with_name("your_data.css"))
question = "How well can KNN predict a column of your table?"
if analysed(lambda analysis: analysis.choices.no_target):
    question = "Which rows of your table are similar to each other?"
with frame.header("Your data", question):
    with st.container(width="content", key="knn-upload"):
        data_picker.uploader("table", "Upload a table", uploads.offer, label_visibility="collapsed")
    data_picker.forget_button()
with st.container(key="knn-refusal"):
    reading.show_refusal()

loaded = data.current()
with st.container(key="knn-target"):
    target.ask(loaded)
data_row = st.container(horizontal=True, vertical_alignment="center", key="knn-data-row")
with data_row:
    prose.paragraph(about_data.introduction(loaded.prepared))
    target.choose(loaded.plan)
with frame.pinned():
    k_row = st.container(horizontal=True, vertical_alignment="center", key="knn-k-row")

# A table that cannot be scored can still be viewed and corrected.
has_target, scoring, comparison = loaded.plan.has_target, None, None
with frame.or_reason():
    if has_target:
        scoring = Scoring.of(loaded.dataset, current_study(), k_row)
        tuning_controls.show_progress()
        scoring.show()
    else:
        comparison = similar.RowComparison.of(loaded, k_row)
        comparison.show_lead()
with data_row:
    saving.show(scoring or comparison)
defaults.show_cautions(loaded, scoring)

tabs = dict(TABS if has_target else TABS_WITH_NO_TARGET)
if not (scoring and scoring.has_threshold):
    tabs.pop(THRESHOLDS, None)
with st.container(key="knn-tabs"):
    tab = controls.tab(TAB, tabs)
with frame.or_reason():
    if tab == SIMILAR:
        similar.show(loaded, comparison)
    elif tab == "Columns" and not has_target:
        similar.show_columns(loaded, comparison)
    elif tab == "Columns":
        columns.show(loaded, scoring)
    elif tab == "Table":
        reading.show_table(loaded)
    elif tab == "Predict":
        predict.show(loaded, scoring)
    elif scoring is None:
        defaults.show_all(loaded, ())
    elif tab == "Score":
        score.show(loaded, scoring)
    elif tab == THRESHOLDS:
        threshold.show(loaded, scoring)
    elif tab == OTHER_MODELS:
        other_models.show(scoring)
    else:
        neighbours.show(loaded, scoring)
