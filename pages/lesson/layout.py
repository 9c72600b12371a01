"""How a step is laid out: a heading, a paragraph, and then its figure to the left of its result."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.figures import html
from pages.shared.session.settings import Setting
from pages.shared.widgets import frame, prose

CSS = "lesson/lesson.css"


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
    """A heading and these words, above two `columns`.

    A chapter's first step is its `main` one. Its heading and words stand beside its figure, so that
    the chapter starts with the figure even in a low window.
    """
    if not main:
        introduce(title, words)
        return columns()
    with frame.main_figure():
        picture, beside = columns()
    with beside:
        introduce(title, words)
    return picture, beside


def main_question(
    title: str, question: str, explanation: str, task: str
) -> tuple[DeltaGenerator, DeltaGenerator]:
    """A `question` as a chapter's first step."""
    return step(title, f"**{question}**\n\n{explanation}\n\n**Try it.** {task}", main=True)


def columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """A column for the figure, and one for words."""
    picture, words = st.columns([3, 2], gap="medium")
    return picture, words


def row() -> DeltaGenerator:
    """A container that puts a choice and a slider side by side."""
    return st.container(horizontal=True, vertical_alignment="center")


def choose(label: str, setting: Setting[str], options: Mapping[str, str]) -> str:
    """A row of buttons, and the key of the one that is pressed. It is live, so a stage has it."""
    chosen = setting.get() if setting.get() in options else next(iter(options))

    def press(sent: object) -> None:
        if isinstance(sent, str) and sent in options:
            setting.set(sent)

    buttons = [
        html.button(words, sends=key, aria_pressed=key == chosen) for key, words in options.items()
    ]
    name = html.tag("b", f"{label}:", aria_hidden=True)
    group = html.tag("div", name, buttons, kind="knn-choice", role="group", aria_label=label)
    html.show(choice_name(setting), group, on_click=press, css=CSS, width="content")
    return chosen


def choice_name(setting: Setting[str]) -> str:
    return f"choice-{setting.name}"
