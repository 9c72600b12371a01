"""Put a live element on the page: a figure, a slider or some words that follow a drag.

An element's parts are values, or functions of no arguments. A function is called now, for the first
picture, and again by the socket whenever a setting or a job that it read has changed. It must be
quick, and must not call Streamlit. The script itself runs again only for what it read itself.

In the browser, a module's default export is `mount(root, tools)`, which returns `{draw(parts,
changed), destroy()}`. `tools` holds `Plotly`, and `send(edit)` for the element's `command`.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias, TypeVar

import streamlit as st

from pages.shared.server import assets
from pages.shared.session.screen import Command, Element, Exhibit
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

T = TypeVar("T")
Live: TypeAlias = T | Callable[[], T]

LOADER = (assets.PAGES / "shared/figures/loader.js").read_text(encoding="utf-8")


def element(
    name: str,
    module: str,
    parts: Mapping[str, object],
    command: Command | None = None,
    *,
    css: str | None = None,
    plotly: bool = False,
    room: int = 0,
    role: Literal["words", "control"] = "control",
    exhibit: Exhibit | None = None,
    **layout: Any,
) -> None:
    """Show `pages/{module}`, under a name that is unique on the page, in `room` pixels at first."""
    files = {"module": module, "css": css, "plotly": plotly, "role": "figure" if exhibit else role}
    made, space = Element(parts, command, files, exhibit), workspace()
    if space.screen.on_stage:  # which computes only the elements that it shows
        space.screen.elements[name] = made
        return
    frame = made.frame()
    space.screen.elements[name] = made
    mount(name, module, files | {"frame": frame, "room": room}, **layout)
    space.wake()


def mount(name: str, module: str, data: Mapping[str, object], **options: Any) -> None:
    # Registering again is free, and needed: the registry belongs to the runtime, not to an import.
    # Styles are not isolated because Plotly puts its own in the document's head.
    component = st.components.v2.component("knn_element", js=LOADER, isolate_styles=False)
    where = {"name": name, "folder": assets.FOLDER, "module": module}
    component(key=f"knn-{name}", data=where | dict(data), **options)


def now(value: Live[T]) -> T:
    return value() if callable(value) else value


def hurried() -> bool:
    """Whether something is being dragged. If so, the caller is called again once it is let go."""
    screen = workspace().screen
    return screen.held and watch(lambda: screen.held)
