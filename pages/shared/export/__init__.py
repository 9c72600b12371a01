"""The "Export code" section: a scikit-learn script that prints the page's numbers."""

from collections.abc import Callable

import streamlit as st

from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.scoring.study import Study
from pages.shared.export.downloads import safe_csv
from pages.shared.export.script import CSV_NAME, ScriptData, assemble
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls


def show(
    title: str,
    dataset: Dataset,
    study: Study,
    body: Callable[[], str],
    prints: str = "the scores above",
    model: Model | None = None,
) -> None:
    """`body` is called only while the section is open. The model is the visitor's, unless given."""
    name = "knn_" + title.lower().replace(" ", "_")
    is_open = Setting(name, False, linked=False)
    if not (section := controls.section("Export code", is_open, icon=":material/code:")):
        return
    rows = ScriptData(dataset, study)
    script = assemble(title, rows, model or current_model(k=1), body())
    with section:
        needs = " Save both files in one folder." if rows.needs_csv else ""
        st.caption(f"This script prints {prints} with scikit-learn and pandas alone.{needs}")
        with st.container(horizontal=True):
            st.download_button(
                "Script", script, f"{name}.py", "text/x-python", f"script-{name}", on_click="ignore"
            )
            if rows.needs_csv:
                st.download_button(
                    "Cleaned data, with folds",
                    lambda: safe_csv(rows.table()),
                    CSV_NAME,
                    "text/csv",
                    f"data-{name}",
                    on_click="ignore",
                )
        st.code(script, "python")
