"""The playground: place points, drag k, and watch the boundary and the vote."""

import streamlit as st

from pages.playground import controls, editor, own_data
from pages.shared.session.workspace import workspace

PANEL = 310  # pixels: an open panel covers the vote, never the plot

own_data.follow_chosen_data()

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.markdown(
        "**k-nearest neighbours.** Click to place a point. Drag a point, the **?** or k.",
        width="stretch",
    )
    starting_sets = st.popover("Starting sets").container(width=PANEL)
    data = st.popover("Upload data").container(width=PANEL)
    settings = st.popover("Settings").container(width=PANEL)

canvas = st.container()
table = st.expander("Points as a table, and downloads", key="point-table", on_change="rerun")

with canvas:
    controls.live_canvas(watched=bool(table.open))
with data:
    own_data.panel()
if table.open:
    with table:
        editor.point_table()
        controls.downloads()
with starting_sets:
    controls.starting_sets()
with settings:
    controls.settings()

if wake := workspace().wake:
    wake()
