"""The one way in which a page shows a figure."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.shared.downloads import safe_csv

Numbers: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


def download_numbers(numbers: Numbers, name: str, label: str = "Numbers (CSV)") -> None:
    """A quiet button that saves a table. A callable is called on the click, in a thread."""
    st.download_button(
        label,
        lambda: safe_csv(numbers() if callable(numbers) else numbers),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_chart(
    figure: go.Figure | dict[str, Any], numbers: Numbers, name: str, *, alt: str, **options: Any
) -> Any:
    """Draw `figure`, with a camera button that saves it and a button that saves its numbers.

    `name` names both files and must be unique on the page. `options` go to `st.plotly_chart`.
    """
    config = {
        "displaylogo": False,
        "displayModeBar": True,  # a finger cannot hover
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    options.setdefault("key", f"chart-{name}")
    with st.container(gap=None):
        selection = st.plotly_chart(figure, config=config, alt=alt, **options)
        download_numbers(numbers, name)
    return selection
