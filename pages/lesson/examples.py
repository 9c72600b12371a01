"""Buttons that open an example on another page, without changing the visitor's own work."""

from collections.abc import Callable

import streamlit as st

from knn_core import Model
from pages.shared.server.assets import PAGES
from pages.shared.session.analysis import Analysis
from pages.shared.session.canvas import Canvas
from pages.shared.session.scene import Scene
from pages.shared.session.state import State
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls


def to_page(label: str, page: str, example: State | None = None, figure: str = "") -> None:
    """Open a page with an example's table. With no example, it opens as the visitor left it.

    If a `figure` is named, bookmark.js reads it from the button's key, and scrolls to it.
    """
    scene = Scene(page, figure, example, has_table=True) if example else None
    _button(label, f"figure-{figure}" if figure else label, page, lambda: scene)


def to_playground(name: str, canvas: Callable[[], Canvas], model: Callable[[], Model]) -> None:
    """The canvas and the model are read at the click, so they are those on the screen."""

    def scene() -> Scene:
        state = State.of(Analysis(model=model()), canvas())
        return Scene("playground", "playground", state, has_canvas=True)

    _button("Try it in the playground", name, "playground", scene)


def _button(label: str, name: str, page: str, scene: Callable[[], Scene | None]) -> None:
    def prepare() -> None:
        if example := scene():
            workspace().open_scene(example)

    icon = {"icon": ":material/arrow_forward:", "icon_position": "right"}
    if controls.button(label, prepare, key=f"open-{name}", **icon):
        st.switch_page(PAGES / page / "page.py")
