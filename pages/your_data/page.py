"""Your data: a table of your own becomes an honest model."""

import streamlit as st

from pages.shared.session import data
from pages.shared.session.study import current_study, show_notes
from pages.shared.session.workspace import CHOICES, model_controls
from pages.shared.widgets import text
from pages.shared.widgets.frame import lead, or_reason
from pages.your_data import neighbours, predict, score, understanding

st.title("Your data", anchor=False)
with st.container():
    data.upload_widget("data")
    if refused := data.refusal():
        with st.expander("Correct how that file is read"):
            understanding.format_controls(refused.file, None, name="refused")
with st.container(horizontal=True, vertical_alignment="bottom"):
    data.data_picker()
    source = data.current_source()
    understanding.target_controls(source)
    with st.container(width="content"):
        model_controls("k")
    with st.popover("Model settings", icon=":material/tune:"):
        model = model_controls(*CHOICES)
dataset, reading = source.dataset, source.reading

study = result = None
with st.container():
    understanding.show_rejected_change()
    with or_reason():
        study = current_study()
        result = score.validation(study, model)
    cautions = [f"{doubt} See the Table tab." for doubt in (reading.doubts if reading else ())]
    cautions += dataset.warnings
    if study and result:
        lead(score.headline(dataset, study, result))
        cautions += score.cautions(study, result)
    for caution in cautions:
        st.warning(text.markdown(caution))
    show_notes(
        [
            *([understanding.describe_reading(reading)] if reading else ()),
            *understanding.describe_columns(source, model),
            *(reading.notes if reading else ()),
            *dataset.notes,
            *(study.notes if study else ()),
            *(result.notes if result else ()),
        ]
    )

tabs = ["Score", "Neighbours", "Columns", "Table", "Predict"]
scores, rows, columns, table, new = st.tabs(tabs, key="data-tab", on_change="rerun")
if scores.open and study and result:
    with scores, or_reason():
        score.show_score(dataset, study, model, result)
if rows.open and study:
    with rows, or_reason():
        neighbours.show_neighbours(source, study, model)
if columns.open:
    with columns:
        understanding.show_columns(source)
if table.open:
    with table:
        understanding.show_table(source)
if new.open:
    with new:
        predict.show_predictions(source, model)
