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
    picture, words = layout.step(
        "Optional: KNN in ten lines of Python",
        "This program follows the same steps as the figure. It uses NumPy (`np`), a library for "
        "tables of numbers. If you do not program, go to the next chapter.",
    )
    with picture:
        st.code(Path(short_program.__file__).read_text(encoding="utf-8"), line_numbers=True)
    with words:
        prose.paragraph(
            "`X` is a table with one row for each known penguin, and one column for each "
            "feature. `y` is the list of their classes. Here, `y` does not mean the vertical "
            "axis of a figure.\n\n"
            "- **Line 5** subtracts the query from every row.\n"
            "- **Line 6** adds the squares in each row (`axis=1`), and takes the square root.\n"
            "- **Line 7** finds the row numbers of the k smallest distances (`argsort`).\n"
            "- **Line 8** counts the classes of those rows.\n"
            "- **Lines 9 and 10** return the class with the most votes."
        )
    full_program()


def full_program() -> None:
    if box := controls.section("Optional: the whole method in Python, `plain.py`", FULL_PROGRAM):
        with box:
            prose.paragraph(
                "This is the file `knn_core/plain.py`. It adds everything in the chapter "
                "“Distances and votes”. Start reading at the function `classify`. The rest of "
                "this app gives the same predictions, but faster."
            )
            listing(Path(plain.__file__))
