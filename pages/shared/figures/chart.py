"""A Plotly figure that is redrawn in place.

`st.plotly_chart` throws a figure away and builds it again whenever its numbers change, which
flickers and takes the browser several times as long.
"""

from collections.abc import Callable, Mapping
from typing import Any

import plotly.graph_objects as go
import plotly.io
import streamlit as st
from plotly.io.json import to_json_plotly

from pages.shared.export.downloads import Numbers, download_numbers
from pages.shared.figures import component

USUAL_HEIGHT = 400

# The browser knows the theme, and copying a template is most of the cost of making a figure.
plotly.io.templates.default = None


def show_chart(
    figure: go.Figure,
    numbers: Numbers,
    name: str,
    *,
    alt: str,
    on_click: Callable[[Mapping[str, Any]], None] | None = None,
) -> None:
    """Draw `figure`, with a camera button that saves it and a button that saves its numbers.

    `name` names both files and must be unique on the page. `on_click` is called, before the page
    runs again, with the `x`, `y` and any `customdata` of a point that is clicked.
    """
    key, parts = f"chart-{name}", figure.to_dict()
    data = {
        "figure": to_json_plotly(parts),
        "height": parts["layout"].setdefault("height", USUAL_HEIGHT),
        "name": name,
        "alt": alt,
        "clickable": on_click is not None,
    }

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")):
            on_click(point)

    with st.container(gap=None):
        component.mount(
            "shared/figures/chart.js", data, key=key, height=data["height"], on_click_change=clicked
        )
        download_numbers(numbers, name)
