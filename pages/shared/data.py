"""The one dataset that follows a visitor from page to page."""

from dataclasses import dataclass
from io import BytesIO

import pandas as pd
import streamlit as st

from knn_core.datasets import BUILTINS, Dataset, builtin
from knn_core.table import read_table


@dataclass(frozen=True)
class Upload:
    name: str
    table: pd.DataFrame
    dataset: Dataset


def uploaded() -> Upload | None:
    return st.session_state.get("upload")


def current_dataset() -> Dataset:
    source, upload = st.session_state.get("source", "wine"), uploaded()
    return upload.dataset if source == "upload" and upload else builtin(source)


def use_builtin(name: str) -> None:
    st.session_state["source"] = name


def load_file(name: str, data: bytes) -> None:
    table = read_table(BytesIO(data))
    st.session_state["upload"] = Upload(name, table, Dataset.from_table(table, name=name))
    st.session_state["source"] = "upload"


def data_picker() -> None:
    st.session_state["data_picker"] = st.session_state.get("source", "wine")
    st.selectbox(
        "Data",
        [*BUILTINS, *(["upload"] if uploaded() else [])],
        key="data_picker",
        on_change=lambda: use_builtin(st.session_state["data_picker"]),
    )


def upload_widget(key: str) -> bool:
    file = st.file_uploader("Upload a table", key=key)
    if file is None or st.session_state.get("upload_id") == file.file_id:
        return False
    st.session_state["upload_id"] = file.file_id
    load_file(file.name, file.getvalue())
    return True
