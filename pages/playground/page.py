"""The playground: place points, drag k, and watch the boundary and the vote."""

import streamlit as st

from pages.playground import editor, live_canvas, own_data, panels
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame

PANEL = 310  # pixels
TABLE = Setting("point-table", False, linked=False)

own_data.follow_chosen_data()

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.markdown(
        "**k-nearest neighbours.** Click to place a point. Drag a point, the **?** or k.",
        width="stretch",
    )
    with st.popover("Starting sets"), st.container(width=PANEL):
        panels.starting_sets()
    with st.popover("Upload data"), st.container(width=PANEL):
        own_data.panel()
    with st.popover("Settings"), st.container(width=PANEL):
        panels.settings()
    frame.link_button(drawing=True, dataset=False)

live_canvas.show()

if table := controls.section("Points as a table, and downloads", TABLE):
    with table:
        editor.point_table()
        panels.downloads()
