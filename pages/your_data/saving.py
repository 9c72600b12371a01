"""The panel that downloads a report, and saves or opens a project."""

import re
from pathlib import PurePath

import streamlit as st

from pages.shared.project import archive, opening
from pages.shared.project.contents import Project, Saving
from pages.shared.server import downloads
from pages.shared.session import data
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls, data_picker
from pages.your_data import report
from pages.your_data.scoring import Scoring
from pages.your_data.similar import RowComparison

LONGEST_NAME = 80  # characters of a table's name that go into a file's


def show(result: Scoring | RowComparison | None) -> None:
    # A new key closes the panel, which would otherwise cover the project that it opened.
    key = f"handover-{data_picker.uploads_so_far('project')}"
    panel = st.popover("Save or open", icon=":material/folder_open:", key=key)
    with panel, st.container(width=330, gap="xsmall"):
        _offer_report(result)
        controls.button("Save the project", _save_project, icon=":material/save:")
        st.caption(
            "A project is one file with your table and your settings. You can open it later."
        )
        with st.container(key="knn-upload-project"):
            label = "Open a project"
            data_picker.uploader("project", label, opening.offer, label_visibility="collapsed")


def _offer_report(result: Scoring | RowComparison | None) -> None:
    def download() -> None:
        if result:
            downloads.prepare(f"{_stem()} report.html", report.of(data.current(), result))

    icon = ":material/description:"
    controls.button("Download the report", download, icon=icon, disabled=not result)
    said = "The report explains the data, the model and the results. You can print or send it."
    st.caption(said if result else "There is no report until the table has a result.")


def _save_project() -> None:
    state = workspace().state
    downloads.prepare(_stem() + archive.ENDING, Saving(Project.showing(state)))


def _stem() -> str:
    """The table's name, as the start of a file's."""
    file = data.current().file
    name = PurePath(file.name).stem if file else data.chosen()
    return " ".join(re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", name).split())[:LONGEST_NAME] or "table"
