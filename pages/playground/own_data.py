"""The chosen dataset on the canvas: which two features, and which target."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from knn_core.support.checks import InputError
from pages.playground.from_table import drawing_of, numeric_columns, too_few_columns, usual_axes
from pages.shared.session import data
from pages.shared.session.analysis import DRAWN
from pages.shared.session.history import AUTOMATIC
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import change_canvas, workspace
from pages.shared.widgets import controls, data_picker, target_picker, text


@dataclass(frozen=True)
class Columns:
    of: Loaded
    chosen: dict[str, str]
    fault: str = ""


COLUMNS = Setting[Columns | None]("canvas-columns", None, of_data=True, linked=False)
ASKED = Setting("canvas-asked", False, linked=False)  # the data was chosen here, to be drawn
NOT_DRAWN = Setting("canvas-not-drawn", False, of_data=True, linked=False)
AXES, TARGET = ("Horizontal axis", "Vertical axis"), "Target to predict"


def follow_chosen_data() -> None:
    """Draw data that was chosen on another page, unless that would cover the visitor's own work."""
    space, asked = workspace(), ASKED.get()
    if not asked and (space.in_scene or not space.unseen):
        return
    loaded = _loaded() if asked else _chosen()
    with space.commanded():
        ASKED.set(False)
        space.unseen &= space.in_scene
        if asked and space.refusal and not _refused():
            return
        if loaded and loaded.plan.has_target and (asked or not space.canvas.drawing.edited):
            if not asked:
                space.begin_gesture()
                space.history.name_gesture(AUTOMATIC)
            COLUMNS.set(None)
            _draw(loaded)
        elif loaded:
            NOT_DRAWN.set(True)


def why_not_drawn() -> str:
    """A note that stays until the chosen data is drawn. A toast is lost if its run is cut short."""
    if workspace().in_scene or not NOT_DRAWN.get() or not (loaded := _loaded()):
        return ""
    if not loaded.plan.has_target:
        return f"The playground needs a target to draw {loaded.name}. Choose one in Upload data."
    kept = f"Your points were not replaced. To draw {loaded.name}, open Upload data."
    return _columns(loaded).fault or kept


def panel() -> None:
    data_picker.table_uploader("Upload a CSV or Excel file", then=partial(ASKED.set, True))
    data_picker.data_picker(then=partial(ASKED.set, True))
    if (loaded := _loaded()) and not loaded.plan.has_target:
        target_picker.ask_for_one("The playground", then=partial(ASKED.set, True))
    elif loaded:
        columns, numeric = _columns(loaded), numeric_columns(loaded.plan)
        if _refused() and not columns.fault:
            st.caption(text.markdown(f"The playground can still draw {loaded.name}."))
        if len(columns.chosen) > 1:
            with st.container(horizontal=True):
                for role, name in columns.chosen.items():
                    options = list(loaded.plan.columns) if role == TARGET else numeric
                    controls.control(
                        st.selectbox, role, name, partial(_choose, loaded, role), options
                    )
            controls.button("Draw this data", partial(_draw, loaded))
        if columns.fault:
            st.warning(text.markdown(columns.fault))
    data_picker.forget_button()


def _loaded() -> Loaded | None:
    """The table to draw. A table that cannot be scored can still be drawn."""
    return _refused() or _chosen()


def _refused() -> Loaded | None:
    loaded = refusal.loaded if (refusal := workspace().refusal) else None
    return loaded if loaded and loaded.plan.has_target else None


def _chosen() -> Loaded | None:
    return None if data.chosen() == DRAWN else data.current()


def _columns(loaded: Loaded) -> Columns:
    if (kept := COLUMNS.get()) and kept.of.table is loaded.table:
        return kept
    axes = dict(zip(AXES, usual_axes(loaded.plan), strict=False))
    return Columns(loaded, axes | {TARGET: loaded.plan.target.choice})


def _choose(loaded: Loaded, role: str, name: str) -> None:
    """If the column already has another role, the two swap."""
    chosen, numeric = dict(_columns(loaded).chosen), numeric_columns(loaded.plan)
    for other, taken in chosen.items():
        if taken == name and other != role and (other == TARGET or chosen[role] in numeric):
            chosen[other] = chosen[role]
    COLUMNS.set(Columns(loaded, chosen | {role: name}))
    _draw(loaded)


def _draw(loaded: Loaded) -> None:
    columns, fault = _columns(loaded), ""
    try:
        if len(names := [*columns.chosen.values()]) < 2:
            raise too_few_columns(loaded.name, 0)
        private = bool(loaded.file and loaded.file.private)
        drawing = drawing_of(loaded.plan, names, loaded.name, private)
        change_canvas(lambda canvas: canvas.showing(drawing, drawing.view.middle))
    except InputError as error:
        fault = str(error)
    COLUMNS.set(replace(columns, fault=fault))
    NOT_DRAWN.set(bool(fault))
