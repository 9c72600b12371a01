"""What follows one visitor from page to page."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd
import streamlit as st

from knn_core.model import Model
from pages.playground.canvas import Canvas

# Each setting's label, and its options as people read them.
CHOICES = {
    "metric": (
        "Distance",
        {
            "euclidean": "Euclidean",
            "manhattan": "Manhattan",
            "chebyshev": "Chebyshev",
            "cosine": "Cosine",
        },
    ),
    "weights": ("Weights", {"uniform": "Equal", "distance": "1/d", "distance_squared": "1/d²"}),
    "ties": ("Tie rule", {"first": "First label", "nearest": "Nearest class"}),
    "scaling": (
        "Scaling",
        {"none": "Raw", "standard": "Standard", "minmax": "Min-max", "robust": "Robust"},
    ),
}


@dataclass(eq=False)
class Workspace:
    model: Model = field(default_factory=Model)
    canvas: Canvas = field(default_factory=Canvas)
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to its own browser
    last_edit: tuple[str, int] = ("", 0)  # a browser's name for itself, and its edit's number
    wake: Callable[[], object] | None = None  # has the playground's socket look for changes


# How a socket finds its visitor. An entry goes when the session that holds it does.
WORKSPACES: WeakValueDictionary[str, Workspace] = WeakValueDictionary()


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        space = st.session_state.workspace = Workspace()
        WORKSPACES[space.token] = space
    return st.session_state.workspace


def set_model(**changes: Any) -> None:
    """Change the settings on every page."""
    workspace().model = replace(workspace().model, **changes)


def model_controls(*fields: str) -> Model:
    """A row of widgets for the named settings of `Model`, or for all of them."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in fields or ("k", *CHOICES):
            key = f"model-{name}"
            st.session_state[key] = getattr(workspace().model, name)
            common: dict[str, Any] = {"key": key, "on_change": _take, "args": (name, key)}
            if name == "k":
                st.number_input("k", min_value=1, step=1, width=130, **common)
            else:
                label, options = CHOICES[name]
                st.selectbox(label, options, format_func=options.__getitem__, width=147, **common)
    return workspace().model


def _take(name: str, key: str) -> None:
    set_model(**{name: st.session_state[key]})


def drawn_table() -> pd.DataFrame:
    """The playground's points, target last."""
    return workspace().canvas.scene.drawing.table
