"""The chosen dataset on the canvas: which two columns, and which label."""

from dataclasses import dataclass

import streamlit as st

from knn_core.datasets.builtin import builtin
from knn_core.support.checks import InputError
from pages.playground.controls import bound
from pages.playground.from_table import drawing_of, numeric_columns
from pages.shared.session import data
from pages.shared.session.workspace import workspace
from pages.shared.widgets import text


@dataclass
class Columns:
    key: str  # of the dataset
    chosen: dict[str, str]
    fault: str = ""


def follow_chosen_data() -> None:
    """Draw data that was chosen on another page, unless that would cover the visitor's own work."""
    source = _source()
    if source and _is_news(source):
        if workspace().canvas.scene.drawing.edited:
            st.toast(
                text.markdown(f"Your points are kept. To draw {source.name}, open Upload data.")
            )
            _columns(source)
        else:
            _draw(source)


def keep_canvas() -> None:
    """Leave the canvas as it is, whatever data has been chosen since it was last seen."""
    if source := _source():
        _columns(source)


def panel() -> None:
    fresh = data.upload_widget("playground-upload", "Upload a CSV file or a workbook")
    data.data_picker()
    source = _source()
    if source is None:
        return
    if fresh or _is_news(source):
        _draw(source)
    columns, numeric = _columns(source), numeric_columns(source.plan)
    if len(columns.chosen) == 3:
        with st.container(horizontal=True):
            for role, name in columns.chosen.items():
                options = list(source.plan.columns) if role == "Label" else numeric
                change = bound(f"plot-{role}", name, lambda new, r=role: _choose(source, r, new))  # type: ignore[misc]
                st.selectbox(role, options, **change)
        st.button("Draw on the canvas", on_click=_draw, args=(source,))
    if columns.fault:
        st.warning(text.markdown(columns.fault))


def _source() -> data.Source | None:
    return None if data.chosen() == data.DRAWN else data.current_source()


def _is_news(source: data.Source) -> bool:
    known = st.session_state.get("plotted")
    return source.dataset.key != (known.key if known else builtin("wine").key)


def _columns(source: data.Source) -> Columns:
    known = st.session_state.get("plotted")
    if known is None or known.key != source.dataset.key:
        label = source.plan.target.choice
        axes = [name for name in numeric_columns(source.plan) if name != label]
        chosen = dict(zip(("Across", "Up"), axes, strict=False)) | {"Label": label}
        known = st.session_state["plotted"] = Columns(source.dataset.key, chosen)
    return known


def _choose(source: data.Source, role: str, name: str) -> None:
    """If the column already has another role, the two swap."""
    chosen, numeric = _columns(source).chosen, numeric_columns(source.plan)
    for other, taken in chosen.items():
        if taken == name and other != role and (other == "Label" or chosen[role] in numeric):
            chosen[other] = chosen[role]
    chosen[role] = name
    _draw(source, keep_scaling=True)


def _draw(source: data.Source, keep_scaling: bool = False) -> None:
    columns, canvas = _columns(source), workspace().canvas
    before = canvas.scene.drawing
    try:
        if len(columns.chosen) < 3:
            raise InputError(
                f"The canvas needs two numeric columns besides the label, and {source.name} has "
                f"{len(columns.chosen) - 1}. The other pages can still use it."
            )
        x, y, label = columns.chosen.values()
        drawing = drawing_of(source.plan, x, y, label, source.name, source.file is not None)
        canvas.show(drawing, drawing.view.middle)
        canvas.set_scaled(before.scaled if keep_scaling and before.origin else True)
        columns.fault = ""
    except InputError as error:
        columns.fault = str(error)
