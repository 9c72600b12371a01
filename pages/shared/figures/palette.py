"""How classes and values look, on every page and in both themes.

A class is known by its place in the sorted labels. Ten colours, the first seven after Okabe and
Ito's palette for colour-blind readers, are paired with eight shapes so that 80 classes all differ.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from plotly.colors import convert_to_RGB_255, hex_to_rgb, sample_colorscale, sequential

Look = tuple[str, str]  # a colour, and a symbol that Plotly and `marks.js` both know

COLOURS = (
    *("#2f7fd1", "#e8890c", "#0aa37a", "#cc6fa8", "#62c2ee"),
    *("#c8431c", "#cdb91e", "#8a8f99", "#7b52d6", "#8c5e2a"),
)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")
VALUES = tuple(  # regression, from low to high. The darkest would not show on a dark page
    "#" + bytes(convert_to_RGB_255(colour)).hex()
    for colour in sample_colorscale(
        sequential.Viridis, list(np.linspace(0.25, 1, 64)), colortype="tuple"
    )
)
NEUTRAL = "#7d8696"  # baselines, guides and outlines: legible on light and dark
TEXT, PAPER = "text", "paper"  # for marks: the theme's own colours
LETTERS = tuple("ABCDEFGH")  # the classes that can be drawn


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def look(index: int) -> Look:
    rounds, place = divmod(index, len(COLOURS))
    return COLOURS[place], SYMBOLS[(place + rounds) % len(SYMBOLS)]


def looks(labels: Sequence[object] | NDArray) -> list[Look]:
    """For each of the sorted labels or, with none, each of `VALUES`. C looks like C with no B."""
    if not len(labels):
        return [(value, "circle") for value in VALUES]
    drawn = all(label in LETTERS for label in labels)
    return [look(LETTERS.index(label) if drawn else at) for at, label in enumerate(labels)]


def value_steps(values: ArrayLike, low: float, high: float) -> NDArray[np.uint8]:
    """Each value's place among `VALUES`."""
    shares = np.clip((np.asarray(values) - low) / (high - low), 0, 1)
    return (shares * (len(VALUES) - 1) + 0.5).astype(np.uint8)


@cache
def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = hex_to_rgb(hex_colour)
    return f"rgba({red},{green},{blue},{opacity})"
