"""The axes that several steps of the lesson share, and ways to put points on them."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knn_core.datasets.generated import HEIGHT, WIDTH
from knn_core.support.checks import Floats, as_numbers
from pages.shared.figures import marks, palette
from pages.shared.figures.marks import SHADES, Mark
from pages.shared.session.drawing import BLANKS, Drawing, Place, View, pair

PLANE = np.array([[0, WIDTH], [0, HEIGHT]])  # the ends of each axis
LINE = np.array([[0, WIDTH], [0, 10.0]])  # the same, for a target y against one feature x
SHAPE = (int(WIDTH), int(HEIGHT))
BEST = palette.colour(2)  # the colour of the true pattern, and of the Bayes error


def on_a_line(xs: Floats, ys: Floats) -> Drawing:
    view = View(pair(LINE[:, 0]), pair(LINE[:, 1]))
    return replace(BLANKS["line"], view=view).with_places(np.column_stack([xs, ys]), ys)


def plain_dots(drawing: Drawing) -> Mark:
    """Dots of one colour. With one feature, a point's height already shows its value."""
    return marks.dots(drawing.places, [palette.look(0)], size=5)


def two_class_map(classes: NDArray[Any]) -> Mark:
    """A decision map that fills `PLANE`, in one shade for each class."""
    codes = classes.astype(np.uint8) * SHADES + SHADES // 2
    return marks.image(codes, PLANE, palette.COLOURS[:2], shades=SHADES)


def places(given: Any, ranges: Floats, most: int) -> tuple[Place, ...]:
    """Read from 1 to `most` points from a link, and move them inside these axes."""
    points = as_numbers(given, "points").reshape(-1, 2)
    if not 1 <= len(points) <= most:
        raise ValueError(len(points))
    return tuple(map(tuple, points.clip(*ranges.T).tolist()))
