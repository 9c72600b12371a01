"""How a step is laid out: a heading, a paragraph, and then its figure to the left of its result."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame, prose


def introduce(title: str, words: str) -> None:
    st.header(title, anchor=False)
    prose.paragraph(words)


def question(title: str, question: str, explanation: str, task: str) -> None:
    """How a harder step begins: its question, the ideas that it needs, and what to try."""
    introduce(title, f"**{question}**")
    left, right = columns()
    with left:
        prose.paragraph(explanation)
    with right:
        prose.paragraph(f"**Try it.** {task}")


def step(title: str, words: str, main: bool = False) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A heading and these words, above two `columns`."""
    introduce(title, words)
    return columns(main)


def columns(main: bool = False) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A column for the figure, and one for words. A chapter's first figure is its `main` one."""
    holder = frame.main_figure() if main else st
    picture, words = holder.columns([3, 2], gap="medium")
    return picture, words


def row() -> DeltaGenerator:
    """A container that puts a choice and a slider side by side."""
    return st.container(horizontal=True, vertical_alignment="center")


def choose(label: str, setting: Setting[str], options: Iterable[str], wrap: bool = False) -> str:
    """A choice for one step, with all its options in view. With `wrap`, on several lines."""
    widget = st.pills if wrap else st.segmented_control
    return controls.choose(label, setting, options, widget=widget, label_visibility="collapsed")
