"""How a step is laid out: a heading, a paragraph, and then its figure to the left of its result."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose


def introduce(title: str, words: str) -> None:
    st.subheader(title, anchor=False)
    prose.paragraph(words)


def step(title: str, words: str) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A heading and these words, above two `columns`."""
    introduce(title, words)
    return columns()


def columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """A column for words, and one for the figure. On a phone, the figure comes first."""
    picture, words = st.columns([3, 2], gap="medium")
    return words, picture


def row() -> DeltaGenerator:
    """A container that puts a choice and a slider side by side."""
    return st.container(horizontal=True, vertical_alignment="center")


def choose(label: str, setting: Setting[str], options: Iterable[str], wrap: bool = False) -> str:
    """A choice for one step, with all its options in view. With `wrap`, on several lines."""
    widget = st.pills if wrap else st.segmented_control
    return controls.choose(label, setting, options, widget=widget, label_visibility="collapsed")
