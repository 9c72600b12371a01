"""Handwritten digits in rows, as one image, with room for a caption under each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.colors import hex_to_rgb

from knn_core.experiments.images import FULL_INK, SIDE
from knn_core.support.checks import Floats
from pages.shared.figures import charts, marks, palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.marks import Mark

TILE = (SIDE + 2, SIDE + 4)  # the room for a digit, in its own pixels
FULL, FAINT, DIFFERENCE = range(3)
INKS = "#14171c", "#b9bec7", "#c8431c"  # the tiles are light in both themes
_SHADES = (
    palette.PAPER,
    *(
        "#" + bytes(np.rint(mixed).astype(np.uint8)).hex()
        for ink in INKS
        for mixed in np.linspace(hex_to_rgb("#eef0f4"), hex_to_rgb(ink), FULL_INK + 1)
    ),
)


def image(images: ArrayLike, columns: int, inks: ArrayLike = FULL) -> Mark:
    """`inks` gives each digit's index in `INKS`."""
    levels = np.rint(images).astype(np.uint8)
    levels += 1 + (FULL_INK + 1) * np.reshape(inks, (-1, 1, 1)).astype(np.uint8)
    rows, (wide, tall) = -(-len(levels) // columns), TILE
    sheet = np.pad(
        levels, ((0, rows * columns - len(levels)), (1, tall - SIDE - 1), (1, wide - SIDE - 1))
    )
    codes = sheet.reshape(rows, columns, tall, wide).swapaxes(1, 2).reshape(rows * tall, -1)
    return marks.image(codes, _sheet(len(levels), columns), _SHADES)


def places(count: int, columns: int) -> Floats:
    """The bottom left corner of each digit. A pixel is one unit."""
    down, across = np.divmod(np.arange(count), columns)
    return np.column_stack([across * TILE[0] + 1.0, -down * TILE[1] - 1.0 - SIDE])


def axes(count: int, columns: int) -> Chart:
    return charts.bare(_sheet(count, columns), to_scale=True)


def captions(corners: Floats, words: Sequence[str], **style: Any) -> Mark:
    return marks.text(corners + np.array([SIDE / 2, 0]), words, shift=(0, -11), **style)


def _sheet(count: int, columns: int) -> list[list[int]]:
    return [[0, columns * TILE[0]], [-count // columns * TILE[1], 0]]
