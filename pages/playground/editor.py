"""The canvas's points as a table to type into."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from knn_core.support.checks import InputError, as_numbers
from knn_core.support.wording import counted
from pages.playground.drawing import Drawing
from pages.shared.session.workspace import workspace
from pages.shared.widgets import text


@dataclass
class Sheet:
    """The editor reports changes against the table that it began with, so that one must stay."""

    number: int
    start: pd.DataFrame
    drawing: Drawing  # what the editor's complete rows stand for


def point_table() -> None:
    canvas, sheet = workspace().canvas, st.session_state.get("sheet")
    drawing = canvas.scene.drawing
    closed = sheet and f"sheet-{sheet.number}" not in st.session_state
    if not sheet or closed or sheet.drawing is not drawing:
        start = drawing.table.set_axis(["x", "y", "target"], axis=1)
        sheet = st.session_state["sheet"] = Sheet(sheet.number + 1 if sheet else 0, start, drawing)

    x, y, target = drawing.names
    kinds = st.column_config
    columns = {
        "x": kinds.NumberColumn(x, format="plain"),
        "y": kinds.NumberColumn(y, format="plain"),
        "target": kinds.SelectboxColumn(target, options=drawing.labels, default=drawing.labels[0])
        if drawing.labels
        else kinds.NumberColumn(target, format="plain"),
    }
    typed = st.data_editor(
        sheet.start,
        key=f"sheet-{sheet.number}",
        column_config=columns,
        num_rows="dynamic",
        hide_index=True,
        height=280,
        alt="The points on the canvas",
    )
    rows = typed.dropna()
    if waiting := len(typed) - len(rows):
        st.caption(f"{counted(waiting, 'row')} will be drawn once every cell is filled in.")
    try:
        points = as_numbers(rows[["x", "y"]], "points")
        targets = rows["target"].map(drawing.labels.index) if drawing.labels else rows["target"]
        new = drawing.with_points(points, as_numbers(targets, "values"))
    except InputError as error:
        st.warning(text.markdown(error))
        return
    if new.table.to_numpy().tolist() != drawing.table.to_numpy().tolist():
        sheet.drawing = replace(new, view=drawing.view.holding(points))
        canvas.show(sheet.drawing)
