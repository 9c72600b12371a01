"""Your data: a table of your own becomes an honest model."""

from pathlib import Path

import streamlit as st

from pages.shared.session import data, uploads
from pages.shared.session.study import current_study
from pages.shared.widgets import controls, data_picker, frame
from pages.your_data import (
    columns,
    defaults,
    handover,
    neighbours,
    predict,
    reading,
    rivals,
    score,
    search,
    similar,
    target,
    threshold,
)
from pages.your_data.state import RIVALS, SIMILAR, TAB, TABS, TABS_WITH_NO_TARGET, THRESHOLDS
from pages.your_data.verdict import Verdict

st.html(Path(__file__).with_name("your_data.css"))
with frame.header("Your data"):
    with st.container(width="content", key="knn-upload"):
        data_picker.uploader("table", "Upload a table", uploads.offer, label_visibility="collapsed")
    data_picker.forget_button()
with st.container(key="knn-refusal"):
    reading.show_refusal()

loaded = data.current()
with st.container(key="knn-target"):
    target.ask(loaded)
row = st.container(horizontal=True, vertical_alignment="center", key="knn-question")
with row:
    target.choose(loaded.plan)

# A table that cannot be scored can still be looked at, and put right.
has_target, verdict, comparison = loaded.plan.has_target, None, None
with frame.or_reason():
    if has_target:
        verdict = Verdict.of(loaded.dataset, current_study(), row)
        search.show_progress()
        verdict.show()
    else:
        comparison = similar.Comparison.of(loaded, row)
        comparison.show_lead()
with row:
    handover.show(verdict or comparison)
defaults.show_cautions(loaded, verdict)

tabs = [name for name in TABS if name != THRESHOLDS or (verdict and verdict.has_threshold)]
tab = controls.tab(TAB, tabs if has_target else TABS_WITH_NO_TARGET)
with frame.or_reason():
    if tab == SIMILAR:
        similar.show(loaded, comparison)
    elif tab == "Columns" and not has_target:
        similar.show_columns(loaded, comparison)
    elif tab == "Columns":
        columns.show(loaded, verdict)
    elif tab == "Table":
        reading.show_table(loaded)
    elif tab == "Predict":
        predict.show(loaded, verdict)
    elif verdict is None:
        defaults.show_all(loaded, ())
    elif tab == "Score":
        score.show(loaded, verdict)
    elif tab == THRESHOLDS:
        threshold.show(loaded, verdict)
    elif tab == RIVALS:
        rivals.show(verdict)
    else:
        neighbours.show(loaded, verdict)
