"""The canvas's points as a table to type into."""

from dataclasses import dataclass, replace
from uuid import uuid4

import pandas as pd
import streamlit as st

from knn_core.support.checks import InputError, as_numbers
from knn_core.support.wording import counted
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import Reads, watch
from pages.shared.session.workspace import change_canvas, workspace
from pages.shared.widgets import text


@dataclass
class Editing:
    """The editor reports changes relative to its first table, so that table is kept."""

    key: str
    start: pd.DataFrame
    drawing: Drawing  # what the editor's complete rows stand for


EDITING = Setting[Editing | None]("point-editor", None, of_data=True, linked=False)


def point_table() -> None:
    space = workspace()
    drawing = watch(lambda: space.canvas.drawing)
    with Reads().recording():  # the script sets this itself, and need not run again for that
        editing = EDITING.get()
    closed = editing and editing.key not in st.session_state
    if not editing or closed or editing.drawing is not drawing:
        start = drawing.table.set_axis(["x", "y", "target"][: drawing.table.shape[1]], axis=1)
        editing = Editing(uuid4().hex, start, drawing)
        EDITING.set(editing)

    x, y, target = drawing.names
    kinds = st.column_config
    columns = {
        "x": kinds.NumberColumn(x, format="plain"),
        "y": kinds.NumberColumn(target if drawing.on_line else y, format="plain"),
        "target": kinds.SelectboxColumn(target, options=drawing.labels, default=drawing.labels[0])
        if drawing.labels
        else kinds.NumberColumn(target, format="plain"),
    }
    typed = st.data_editor(
        editing.start,
        key=editing.key,
        column_config=columns,
        num_rows="dynamic",
        hide_index=True,
        height=280,
        alt="The points in the picture",
    )
    rows = typed.dropna()
    if waiting := len(typed) - len(rows):
        st.caption(f"{counted(waiting, 'row')} will be drawn when every cell has a value.")
    try:
        points = as_numbers(rows[["x", "y"]], "points")
        last = rows.iloc[:, -1]
        targets = last.map(drawing.labels.index) if drawing.labels else last
        new = drawing.with_places(points, as_numbers(targets, "values"))
    except InputError as error:
        st.warning(text.markdown(error))
        return
    if new.table.to_numpy().tolist() != drawing.table.to_numpy().tolist():
        editing.drawing = edited = replace(new, view=drawing.view.holding(points))
        with space.commanded():
            space.begin_gesture()
            change_canvas(lambda canvas: canvas.showing(edited))
