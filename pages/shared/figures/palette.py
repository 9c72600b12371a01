"""How classes and values look, on every page and in both themes.

A class is known by its place in the sorted labels. Eight colours, after Okabe and Ito's palette
for colour-blind readers, are paired with eight shapes so that 64 classes all differ.
"""

from collections.abc import Sequence

import numpy as np
from plotly.colors import hex_to_rgb, sequential

COLOURS = ("#2f7fd1", "#e8890c", "#0aa37a", "#cc6fa8", "#62c2ee", "#c8431c", "#cdb91e", "#8a8f99")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")
VALUES = sequential.Viridis  # regression, from low to high
NEUTRAL = "#7d8696"  # baselines, guides and outlines: legible on light and dark
LETTERS = tuple("ABCDEFGH")  # the classes that can be drawn


def places(labels: Sequence[object]) -> list[int]:
    """The index to use for each of the sorted labels. A drawn C looks like C even with no B."""
    if all(label in LETTERS for label in labels):
        return [LETTERS.index(label) for label in labels]
    return list(range(len(labels)))


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def symbol(index: int) -> str:
    """A Plotly marker symbol."""
    return SYMBOLS[(index + index // len(COLOURS)) % len(SYMBOLS)]


def marker(index: int, size: float = 8) -> dict[str, object]:
    """The `marker` of a Plotly trace that holds one class."""
    return {"color": colour(index), "symbol": symbol(index), "size": size}


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = hex_to_rgb(hex_colour)
    return f"rgba({red},{green},{blue},{opacity})"


def _polygon(radii: list[float], repeats: int, turn: float = 0) -> str:
    reach = np.tile(radii, repeats)
    angles = 2 * np.pi * (np.arange(len(reach)) / len(reach) + turn)
    corners = zip(reach * np.sin(angles), -reach * np.cos(angles), strict=True)
    return "M" + "L".join(f"{x:.2f},{y:.2f}" for x, y in corners) + "Z"


# The same symbols as SVG paths of radius about 1, for what the browser draws without Plotly.
OUTLINES = {
    "circle": "M1,0A1,1 0 1 1 -1,0A1,1 0 1 1 1,0Z",
    "square": _polygon([1.27], 4, 1 / 8),
    "diamond": _polygon([1.3], 4),
    "triangle-up": _polygon([1.35], 3),
    "cross": "M-.4,-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8Z",
    "x": "M0,-.57l.57,-.57l.57,.57l-.57,.57l.57,.57l-.57,.57l-.57,-.57l-.57,.57l-.57,-.57"
    "l.57,-.57l-.57,-.57l.57,-.57Z",
    "triangle-down": _polygon([1.35], 3, 1 / 2),
    "star": _polygon([1.45, 0.62], 5),
}
