"""The line that says a page shows someone else's scene, with the ways back to one's own work."""

from dataclasses import replace

import streamlit as st

from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls


def notice() -> None:
    space = workspace()
    if not watch(lambda: space.history is not space.own and space.history):
        return
    what = "a shared question" if space.state.question else "an example from the lesson"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"This is {what}. Your own points and settings are kept apart.")
        if not watch(lambda: space.is_locked):
            why = "Puts it in place of your own, which Undo brings back."
            controls.button("Keep this as my own", _keep, help=why)
        controls.button("Back to my own work", space.close_scene)


def _keep() -> None:
    space = workspace()
    if shared := space.shared:
        state, shown = shared.history.now, shared.scene
        has_table = shown.has_table or state.table != shown.state.table
        space.adopt(replace(shown, state=state, has_table=has_table), "the keeping of that picture")
