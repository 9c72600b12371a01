"""Predictions for a second file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.prediction import Predicted, predict_table
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from knn_core.support.wording import counted
from knn_core.table import Format, Reading, read_file
from pages.shared.export.downloads import download_numbers
from pages.shared.session import jobs
from pages.shared.session.data import File, Source, take_file
from pages.shared.session.study import show_notes
from pages.shared.widgets import text
from pages.your_data.understanding import describe_reading, format_controls, preview

KEY = "file-to-predict"


def show_predictions(source: Source, model: Model) -> None:
    dataset = source.dataset
    if given := take_file("predict", "Upload rows to predict"):
        st.session_state[KEY] = given
    file = st.session_state.get(KEY)
    if file is None:
        st.caption(
            "The file needs the model's features, under the same names and in any order. Each "
            f"row is predicted from all {len(dataset.y):,} rows of the data."
        )
        return
    reading = None
    try:
        reading = jobs.background("Reading the file", _read, file, source, keep=1)
        result = reading and jobs.background(
            "Predicting", _predict, dataset, reading, model, keep=1
        )
        if reading and result:
            _show(file, reading, result, len(dataset.y))
    except InputError as error:
        st.error(text.markdown(f"Could not predict {file.name}. {error}"))
    with st.expander("Correct how this file is read"):
        format_controls(file, reading, _reread, "predict-format")


def _read(file: File, source: Source, progress: Progress) -> Reading:
    """Read as the first file was, where this one gives no clue of its own."""
    worded = [name for name, column in source.plan.columns.items() if not column.is_numbers]
    first = source.reading.format if source.reading else Format()
    reading = read_file(file.data, file.format, worded, like=first)
    features = list(source.dataset.X)
    if reading.format.header == 0 == first.header:
        # With no names to match, a file that lacks just the target has the others in order.
        others = [name for name in source.table if name != source.dataset.target]
        for names in (others, features):
            if reading.table.shape[1] == len(names):
                note = "With no header, the columns were taken in the order of the first file."
                table = reading.table.set_axis(names, axis=1)
                return replace(reading, table=table, notes=(*reading.notes, note))
    return reading


def _predict(dataset: Dataset, reading: Reading, model: Model, progress: Progress) -> Predicted:
    return predict_table(dataset, reading.table, model, reading.format.decimal or ".", progress)


def _reread(file: File, format: Format) -> None:
    st.session_state[KEY] = replace(file, format=format)


def _show(file: File, reading: Reading, result: Predicted, known: int) -> None:
    rows = counted(len(result.answers), "row")
    st.markdown(
        text.markdown(f"Predicted {rows} of {file.name}, from all {known:,} rows of the data.")
    )
    for doubt in reading.doubts:
        st.warning(text.markdown(doubt))
    show_notes([describe_reading(reading), *reading.notes, *result.notes])
    preview(pd.concat([result.answers, reading.table], axis=1), "The predictions")
    download_numbers(
        lambda: pd.concat([reading.table, result.answers], axis=1),
        "predictions",
        "Download the predictions (CSV)",
    )
