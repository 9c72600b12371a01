"""Paragraphs of Markdown that do not change during a drag, with the glossary's terms defined."""

from typing import Any

import streamlit as st

from pages.shared import glossary
from pages.shared.session.workspace import workspace


def paragraph(markdown: str, **layout: Any) -> None:
    st.markdown(with_definitions(markdown), **layout)


def caption(markdown: str, **layout: Any) -> None:
    """The same, in smaller print."""
    st.caption(with_definitions(markdown), **layout)


def with_definitions(markdown: str) -> str:
    return "".join(
        f"[{words}]({term.address})" if term else words
        for words, term in glossary.pieces(markdown, set(workspace().own_terms))
    )
