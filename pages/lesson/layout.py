"""How a step is laid out: a heading, a paragraph, and then its figure to the left of its result."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.session.settings import Setting
from pages.shared.widgets import controls


def introduce(title: str, words: str) -> None:
    st.subheader(title, anchor=False)
    st.markdown(words)


def step(title: str, words: str) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A heading and these words, above two `columns`."""
    introduce(title, words)
    return columns()


def columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """One for what a figure shows, and one for the figure, which on a phone comes first."""
    picture, words = st.columns([3, 2], gap="medium")
    return words, picture


def row() -> DeltaGenerator:
    """For a choice and a slider, side by side."""
    return st.container(horizontal=True, vertical_alignment="center")


def choose(label: str, setting: Setting[str], options: Iterable[str], wrap: bool = False) -> str:
    """A choice for this step alone, with all its options in view. Many need to `wrap`."""
    widget = st.pills if wrap else st.segmented_control
    return controls.choose(label, setting, options, widget=widget, label_visibility="collapsed")
