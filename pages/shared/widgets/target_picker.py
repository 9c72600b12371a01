"""Choosing the target, or none, and asking for one on a page that needs it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from knn_core.datasets import Plan
from pages.shared.session import data
from pages.shared.widgets import controls, text

NO_TARGET = "No target"


def select(
    label: str,
    plan: Plan,
    command: Callable[[str | None], object],
    empty: bool = False,
    **options: Any,
) -> None:
    """The columns, and "No target", for which `command` gets None. An `empty` box shows none."""
    none = NO_TARGET
    while none in plan.columns:
        none += " at all"

    def choose(name: str) -> None:
        command(None if name == none else name)

    shown = plan.target.choice if plan.has_target else none
    names = [none, *plan.columns]
    controls.control(
        st.selectbox, label, "" if empty else shown, choose, names, width=190, **options
    )


def ask_for_one(what: str = "This page", then: Callable[[], object] = lambda: None) -> None:
    """Shown in place of something that needs a target, while the chosen data has none."""
    loaded = data.current()

    def choose(name: str | None) -> None:
        data.choose_target(name)
        then()

    said = (
        f"{what} needs a target, which is the column to predict. You chose no target for "
        f"{loaded.name}. Choose one here. Without a target, the page “Your data” can still find "
        "similar rows."
    )
    st.info(text.markdown(said))
    select("Target", loaded.plan, choose)
