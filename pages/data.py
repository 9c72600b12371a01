"""Your data: a table of your own becomes an honest model."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from knn_core.checks import InputError
from pages.shared import data, text
from pages.shared.state import model_controls
from pages.shared.study import current_study, show_notes
from pages.shared.your_data import neighbours, predict, score, understanding


@contextmanager
def explained() -> Iterator[None]:
    """Say why one part cannot be shown, and go on to the controls that can put it right."""
    try:
        yield
    except InputError as error:
        st.warning(text.markdown(error))


st.title("Your data")

choices, upload = st.columns([3, 2], gap="large")
with upload:
    data.upload_widget("data")
if refused := data.refusal():
    with st.expander("Correct how the refused file is read"):
        understanding.format_controls(refused.file, None, name="refused")
with choices:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        data.data_picker()
        source = data.current_source()
        understanding.target_controls(source)
    if source.reading:
        st.caption(text.markdown(understanding.describe_reading(source.reading)))
    understanding.show_rejected_change()
dataset, reading = source.dataset, source.reading
model = model_controls()

study = result = None
with st.container():
    with explained():
        study = current_study()
        result = score.validation(study, model)
    cautions = [*(reading.doubts if reading else ()), *dataset.warnings]
    if study and result:
        st.subheader(score.headline(dataset, study, result), anchor=False)
        cautions += score.cautions(study, result)
    for caution in cautions:
        st.warning(text.markdown(caution))
    show_notes(
        [
            *understanding.describe_columns(source),
            *(reading.notes if reading else ()),
            *dataset.notes,
            *(study.notes if study else ()),
            *(result.notes if result else ()),
        ]
    )

tabs = ["Score", "Neighbours", "Columns", "Table", "Predict"]
scores, rows, columns, table, new = st.tabs(tabs, key="data-tab", on_change="rerun")
if scores.open and study and result:
    with scores, explained():
        score.show_score(dataset, study, model, result)
if rows.open and study:
    with rows, explained():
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
