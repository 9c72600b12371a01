"""What happens around every page."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from knn_core import InputError
from knn_core.datasets import Dataset
from knn_core.table import read_table
from pages.shared.server import precompile
from pages.shared.session import data
from pages.shared.widgets import text

_first_file: tuple[str, bytes] | None = None


def start_with(path: Path) -> str | None:
    """Give every new visitor this file as their data, or say why it cannot be used."""
    global _first_file
    try:
        Dataset.from_table(read_table(path))
        _first_file = path.name, path.read_bytes()
    except (InputError, OSError) as error:
        return f"cannot use {path}: {error}"
    return None


def run(page: StreamlitPage) -> None:
    st.set_page_config(page_title=f"{page.title} · KNN Explorer")
    precompile.wait_for("the neighbour search" if page.url_path else "the decision maps")
    try:
        if _first_file and not data.uploaded():
            data.load_file(*_first_file)
        page.run()
    except InputError as error:
        st.warning(text.markdown(error))
