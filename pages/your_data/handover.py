"""The one panel for what is taken away: a report, and a project to save or to open."""

import re
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.project import archive, opening
from pages.shared.project.contents import Project, Saving
from pages.shared.server import downloads
from pages.shared.session import data
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, data_picker
from pages.your_data import report
from pages.your_data.similar import Comparison
from pages.your_data.verdict import Verdict

LONGEST_NAME = 80  # characters of a table's name that go into a file's


def show() -> DeltaGenerator:
    """Gives the place for the report's button, which waits for the page's result."""
    # A new key closes the panel, which would otherwise cover the project that it opened.
    key = f"handover-{data_picker.uploads_so_far('project')}"
    with st.popover("Save or open", icon=":material/folder_open:", key=key):
        place = st.container(width=330, gap="xsmall")
        with st.container(width=330, gap="xsmall"):
            controls.button("Save the project", _save_project, icon=":material/save:")
            st.caption("Your table and all your settings for it, in one file to open later.")
            with st.container(key="knn-upload-project"):
                label = "Open a project"
                data_picker.uploader("project", label, opening.offer, label_visibility="collapsed")
    return place


def offer_report(place: DeltaGenerator, result: Verdict | Comparison | None) -> None:
    def download() -> None:
        if result:
            downloads.prepare(f"{_stem()} report.html", report.of(data.current(), result))

    said = "The data, the model and its results in plain words, to print or to send to a client."
    with place:
        icon = ":material/description:"
        controls.button("Download the report", download, icon=icon, disabled=not result)
        st.caption(said if result else "There is no report until the table has a result.")


def _save_project() -> None:
    state = workspace().state
    downloads.prepare(_stem() + archive.ENDING, Saving(Project.showing(state)))


def _stem() -> str:
    """The table's name, as the start of a file's. Raises InputError for an empty canvas."""
    file = data.current().file
    name = PurePath(file.name).stem if file else data.chosen()
    return " ".join(re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", name).split())[:LONGEST_NAME] or "table"
