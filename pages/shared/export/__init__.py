"""The "Export code" section: a scikit-learn script that prints the page's numbers."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.study import Study
from pages.shared.export.script import Body, Script, write
from pages.shared.figures import figure, html
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls


def show(
    title: str,
    dataset: Dataset,
    study: Study,
    body: Callable[[], Body],
    prints: str = "the scores above",
    model: Model | None = None,
) -> None:
    """`body` is called only while the section is open. The model is the visitor's, unless given."""
    name = "knn_" + title.lower().replace(" ", "_")
    is_open = Setting(name, False, linked=False)
    if not (section := controls.section("Export code", is_open, icon=":material/code:")):
        return
    with section:
        compute, wanted = partial(jobs.result, "Writing the script"), body()
        script = write(title, dataset, study, model or current_model(k=1), wanted, compute)
        st.caption(_caption(script, wanted, prints))
        with st.container(horizontal=True):
            st.download_button(
                "Script",
                script.code,
                f"{script.name}.py",
                "text/x-python",
                f"script-{name}",
                on_click="ignore",
            )
            if script.source.needs_csv:
                file_name, table = f"{script.name}.csv", script.source.table
                html.show(
                    f"data-{name}",
                    html.button("Cleaned data, with folds", sends="save"),
                    on_click=lambda _: figure.download(file_name, table()),
                )
        st.code(script.code, "python", height=480)


def _caption(script: Script, body: Body, prints: str) -> str:
    said = [f"This script prints {prints} using scikit-learn and pandas."]
    if not script.is_plain:
        said.append("It carries its own vote, in NumPy, so that rows that tie share their place.")
    if script.source.needs_csv:
        said.append("Save both files in one folder.")
    if body.predicts_at is not None and script.source.dataset.conversions:
        said.append("It cannot predict new rows: only the app reads ticks, dates and durations.")
    elif body.predicts_at is not None:
        said.append(f"To predict a file of new rows, run `python {script.name}.py new.csv`.")
    return " ".join(said)
