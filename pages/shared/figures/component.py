"""Mount one of the ES modules in `pages/` on a page.

A module's default export is `mount(root, tools)`, which returns `{update(data), destroy()}`.
`update` is called with Python's data at first, whenever it changes, and when the theme does.
`tools` holds `base` (the app's URL), `setStateValue`, `setTriggerValue` and `Plotly`.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import streamlit as st

from pages.shared.server import assets

LOADER = (assets.PAGES / "shared/figures/loader.js").read_text(encoding="utf-8")


def mount(
    module: str,
    data: Mapping[str, Any],
    *,
    key: str,
    css: str | None = None,
    plotly: bool = True,
    height: int | Literal["content"] = "content",
    **callbacks: Callable[[], None],
) -> Any:
    """Show `pages/{module}`. Each value it sets needs an `on_{name}_change` callback."""
    # Registering again is free, and needed: the registry belongs to the runtime, not to an import.
    # Styles are not isolated because Plotly puts its own in the document's head.
    component = st.components.v2.component("knn_module", js=LOADER, isolate_styles=False)
    files = {"folder": assets.FOLDER, "module": module, "css": css, "plotly": plotly}
    return component(key=key, data={"files": files, "data": data}, height=height, **callbacks)  # type: ignore[arg-type]
