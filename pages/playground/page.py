"""The playground: place points, drag k, and watch the boundary and the vote."""

import streamlit as st

from pages.playground import editor, live_canvas, own_data, panels, question
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame

TABLE = Setting("point-table", False, linked=False)

guessing = question.is_guessing()  # a student's scene stays as the teacher left it
if not guessing:
    own_data.follow_chosen_data()

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    hint = "Click to place a point. Drag a point, the **?** or k."
    hint = "Make your guess to see the answer." if guessing else hint
    st.markdown(f"**k-nearest neighbours.** {hint}", width="stretch")
    if not guessing:
        with st.popover("Starting sets"):
            panels.starting_sets()
        with st.popover("Upload data"):
            own_data.panel()
        with st.popover("Settings"):
            panels.settings()
    question.button()
    frame.link_button(drawing=True, dataset=False)

live_canvas.show()

if not guessing and (table := controls.section("Points as a table, and downloads", TABLE)):
    with table:
        editor.point_table()
        panels.download_buttons()
