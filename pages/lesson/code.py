"""KNN as a program: first in ten lines, and then in full."""

from pathlib import Path

import streamlit as st

from knn_core import plain
from pages.lesson import layout
from pages.lesson.listings import ten_lines as short_program
from pages.lesson.pictures import listing
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

FULL_PROGRAM = Setting("lesson-full-program", False)


def ten_lines() -> None:
    words, picture = layout.step(
        "KNN in ten lines of Python",
        "This program follows the same steps as the figure: it measures the distances, takes the k "
        "nearest neighbours, and counts their votes.",
    )
    with picture:
        st.code(Path(short_program.__file__).read_text(encoding="utf-8"), line_numbers=True)
    with words:
        prose.paragraph(
            "`X` has one row of features for each known penguin. `y` has the class of each row.\n\n"
            "- **Lines 5 and 6** measure the distance from the query to every row.\n"
            "- **Line 7** sorts the rows by distance, and keeps the first k.\n"
            "- **Line 8** counts the votes for each class.\n"
            "- **Lines 9 and 10** return the class with the most votes."
        )
    full_program()


def full_program() -> None:
    if box := controls.section("Show the complete program, `plain.py`", FULL_PROGRAM):
        with box:
            prose.paragraph(
                "This is the file `knn_core/plain.py`. It adds everything in the chapter "
                "“Distances and votes”. Start reading at the function `classify`. The rest of this "
                "app gives the same predictions, but faster."
            )
            listing(Path(plain.__file__))
