"""Buttons that open another page, set up to go on from where the lesson is."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from knn_core import Model
from pages.shared.server.assets import PAGES
from pages.shared.session.canvas import Scene
from pages.shared.session.data import use_builtin
from pages.shared.session.workspace import workspace
from pages.shared.widgets import controls


def to_page(
    label: str, page: str, prepare: Callable[[], object], key: str = "", help: str | None = None
) -> None:
    look = {"icon": ":material/arrow_forward:", "icon_position": "right"}
    if controls.button(label, prepare, key=f"open-{key or label}", help=help, **look):
        st.switch_page(PAGES / page / "page.py")


def to_playground(name: str, scene: Callable[[], Scene], model: Callable[[], Model]) -> None:
    """The scene and the model are read at the click, so they are those on the screen."""

    def prepare() -> None:
        space = workspace()
        space.untune()
        space.model = replace(model(), scaling=space.model.scaling)
        space.canvas.open(scene())
        space.data.unseen = False  # or the playground would draw that data over the scene

    undo = "This replaces the playground's points. Undo there brings them back."
    to_page("Try it in the playground", "playground", prepare, name, help=undo)


def on_wine() -> None:
    use_builtin("wine")
    workspace().model = Model()
