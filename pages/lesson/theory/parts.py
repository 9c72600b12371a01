"""What these steps have in common."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import streamlit as st

from knn_core.datasets.generated import HEIGHT, WIDTH
from knn_core.support.checks import Floats, as_numbers
from pages.shared.figures import marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.session.drawing import Drawing, Place, View, pair
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls

PLANE = np.array([[0, WIDTH], [0, HEIGHT]])  # the ends of each axis
LINE = np.array([[0, WIDTH], [0, 10.0]])  # and those of y against x
SHAPE = (int(WIDTH), int(HEIGHT))
BEST = palette.colour(2)  # of the truth, and of what knowing it would achieve


def introduce(
    title: str, words: str, setting: Setting[str], label: str, options: Iterable[str]
) -> Any:
    """A heading and words, then a row with a choice. That is returned, and the room beside it."""
    st.subheader(title, anchor=False)
    st.markdown(words)
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with row:
        return (
            controls.choose(label, setting, options, widget=st.pills, label_visibility="collapsed"),
            row,
        )


def choose(field: str, setting: Setting[str]) -> str:
    """One of a model's rules, for this step alone."""
    label, options = controls.CHOICES[field]
    return controls.choose(label, setting, options, widget=st.segmented_control)


def on_a_line(xs: Floats, ys: Floats) -> Drawing:
    view = View(pair(LINE[:, 0]), pair(LINE[:, 1]))
    return Drawing(np.column_stack([xs, ys]), ys, (), ("x", "y", "value"), view)


def plain_dots(drawing: Drawing) -> Mark:
    """On a line, a point's height already gives its value."""
    return marks.dots(drawing.points, [palette.look(0)], size=5)


def places(given: Any, ranges: Floats, most: int) -> tuple[Place, ...]:
    """From one to `most` places within these axes, out of whatever a link held."""
    points = as_numbers(given, "points").reshape(-1, 2)
    if not 1 <= len(points) <= most:
        raise ValueError(len(points))
    return tuple(map(tuple, points.clip(*ranges.T).tolist()))
