"""The last chapter: every term of the glossary, in alphabetical order."""

import streamlit as st

from pages.lesson import layout
from pages.shared import glossary


def show() -> None:
    layout.introduce(
        "Glossary",
        "On every page, most of these terms have a dotted line under them. Point at a term, or "
        "tap it, to see its definition.",
    )
    terms = sorted(glossary.TERMS, key=lambda term: term.name.lower())
    middle = (len(terms) + 1) // 2
    halves = terms[:middle], terms[middle:]
    for column, half in zip(st.columns(2, gap="medium"), halves, strict=True):
        column.markdown("\n\n".join(f"**{term.name}**  \n{term.definition}" for term in half))
