"""What the pages have in common: their first row, and their small print."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.scoring.study import Study
from knn_core.support.checks import InputError
from pages.shared.classroom import list_panel
from pages.shared.figures import html
from pages.shared.session import link
from pages.shared.session.loading import NeedsTarget
from pages.shared.session.screen import Reply
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import analysed, workspace
from pages.shared.widgets import controls, prose, target_picker, text, tuned, undo
from pages.shared.widgets.data_picker import data_picker


@contextmanager
def heading(title: str, question: str) -> Iterator[None]:
    """The page's title and the question that it answers, and beside them the block's controls."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="knn-header"):
        with st.container(gap=None, key="knn-title"):
            st.title(title, anchor=False)
            prose.paragraph(question)
        with st.container(
            horizontal=True,
            vertical_alignment="center",
            gap="xsmall",
            width="content",
            key="knn-tools",
        ):
            yield


@contextmanager
def header(
    title: str, question: str, *, dataset: bool = True, drawing: bool = False
) -> Iterator[None]:
    """A heading with the usual controls: the data, the block's own, the settings, Undo, a link."""
    with heading(title, question):
        if dataset:
            data_picker(label_visibility="collapsed")
        yield
        if dataset:
            no_vote = analysed(lambda analysis: analysis.choices.no_target)
            fields = ["metric", "scaling"] if no_vote else list(controls.CHOICES)
            label = controls.with_changes("Model settings", *fields)
            with st.popover(label, icon=":material/tune:"):
                controls.model_controls(*fields)
        undo.buttons()
        link_button(drawing, dataset)
    if dataset:
        tuned.notice()


def plain_header(title: str, question: str, *, dataset: bool = True) -> None:
    """The header of a page that has no controls of its own there."""
    with header(title, question, dataset=dataset):
        pass


def introduce(subject: str, data: str) -> None:
    """What the page is about, and beside it what its data is. Both are Markdown."""
    for column, words in zip(st.columns(2, gap="medium"), (subject, data), strict=True):
        with column:
            prose.paragraph(words)


def pinned() -> DeltaGenerator:
    """For a page's sliders. On a phone they stay in view, above whichever picture they move."""
    return st.container(key="knn-pinned")


def main_figure() -> DeltaGenerator:
    """For the page's one main figure. Call it, like `pinned`, outside any other container.

    In a low window, as at 200% zoom, it moves up to follow the title and the pinned sliders.
    """
    return st.container(key="knn-main")


def link_button(drawing: bool, dataset: bool) -> None:
    """Share and Teach. The page's scenes hold the canvas's drawing, the chosen data or both."""
    screen = workspace().screen
    screen.has_canvas, screen.has_table = drawing, dataset
    face = html.button("Share", sends=None, aria_label="Share as a link", title="Share as a link")

    def clicked(_: object) -> Reply:
        figures = (name for name, element in screen.elements.items() if element.exhibit)
        in_view = next((name for name in figures if name not in screen.hidden), "")
        return {"link": link.make_link(in_view)}

    html.show("link", face, on_click=clicked, width="content")
    list_panel.show()


@contextmanager
def or_reason() -> Iterator[None]:
    """A part of a page that gives its reason, and lets the rest go on, if it cannot be drawn."""
    try:
        yield
    except NeedsTarget:
        target_picker.ask_for_one()
    except InputError as error:
        st.info(text.markdown(error))


def pick_columns(
    names: Sequence[Any], settings: dict[str, Setting[str]], usual: Sequence[int], width: int = 200
) -> list[int]:
    """A select box for each label in `settings`, and the different places that they choose."""
    titles, chosen = [str(name) for name in names], list[int]()
    for (label, setting), default in zip(settings.items(), usual, strict=False):
        options = [title for place, title in enumerate(titles) if place not in chosen]
        picked = controls.choose(label, setting, options, titles[default], width=width)
        chosen.append(titles.index(picked))
    return chosen


def describe_split(study: Study) -> str:
    """A short sentence on how the rows are divided."""
    split = study.split
    held = f" Another {len(split.test):,} rows are test rows." if len(split.test) else ""
    return f"The {len(split.train):,} training rows are divided into {split.n_folds} folds.{held}"


def notes(lines: Iterable[str]) -> None:
    """Plain notes from `knn_core`, as small print."""
    if escaped := [text.markdown(line) for line in dict.fromkeys(lines) if line]:
        prose.caption("  \n".join(escaped))
