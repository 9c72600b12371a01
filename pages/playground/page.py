"""The playground: add points, drag k, and watch the decision boundary and the vote."""

from pathlib import Path

import streamlit as st

from pages.playground import editor, live_canvas, own_data, panels, question
from pages.shared.session.navigation import PAGES
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame

TABLE = Setting("point-table", False, linked=False)
LESSON = Path(__file__).parents[1] / "lesson" / "page.py"

guessing = question.is_guessing()  # a student cannot change the teacher's picture
if not guessing:
    own_data.follow_chosen_data()

with frame.heading("KNN Explorer", "How does KNN predict the class of a new point?"):
    lesson = st.Page(LESSON, url_path=PAGES["lesson"].path)
    st.page_link(lesson, label="**New to KNN? Start here**", icon=":material/school:")
    if not guessing:
        with st.popover("Starting sets"):
            panels.starting_sets()
        with st.popover("Upload data"):
            own_data.panel()
        with st.popover("Settings"):
            panels.settings()
    question.button()
    frame.link_button(drawing=True, dataset=False)

with frame.main_figure():
    live_canvas.show("" if guessing else own_data.why_not_drawn())

if not guessing and (table := controls.section("Points as a table", TABLE)):
    with table:
        editor.point_table()
        panels.download_button()
