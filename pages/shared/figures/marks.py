"""What can be drawn over a figure within a frame. Places are (x, y), in its axes' units.

A colour is a CSS colour, or `TEXT` or `PAPER` for the theme's own. Strings are drawn as text.
"""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knn_core.support.checks import Floats
from pages.shared.figures.palette import NEUTRAL, TEXT, Look

Mark = dict[str, Any]
SHADES = 8  # a class's pixel is class × SHADES + shade: 0 if tied, up to 7 if unanimous


def path(places: ArrayLike, colour: str = TEXT, width: float = 2, **style: Any) -> Mark:
    """A line, broken at each NaN. Its style may have a `dash`, a `fill` and an `opacity`."""
    return {"type": "path", **_xy(places), "colour": colour, "width": width, **style}


def paths(lines: ArrayLike, colour: str = TEXT, width: float = 2, **style: Any) -> Mark:
    """Separate lines, each of as many places, styled like a path."""
    gapped = np.pad(np.asarray(lines, float), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return path(gapped, colour, width, **style)


def ellipse(
    low: ArrayLike, high: ArrayLike, colour: str = TEXT, width: float = 2, **style: Any
) -> Mark:
    """The ellipse in the box with these corners, styled like a path."""
    return {"type": "ellipse", "low": low, "high": high, "colour": colour, "width": width, **style}


def spokes(start: ArrayLike, ends: Floats) -> Mark:
    """Thin lines from one place to many."""
    opacity = 0.18 if len(ends) > 60 else 0.6
    return path(ends, width=1, opacity=opacity) | {"type": "spokes", "start": start}


def rule(
    x: float | None = None, y: float | None = None, colour: str = NEUTRAL, **style: Any
) -> Mark:
    """A line right across the axes, styled like a path."""
    return {"type": "rule", "x": x, "y": y, "colour": colour, "width": 1.5, **style}


def dots(
    places: ArrayLike,
    looks: Sequence[Look],
    which: ArrayLike | None = None,
    size: float | None = None,
    tips: Sequence[str] | None = None,
) -> Mark:
    """Markers, `which` giving each its look. With no `size`, the more there are the smaller."""
    return {
        "type": "dots",
        **_xy(places),
        "looks": looks,
        "which": which,
        "size": size,
        "tips": tips,
    }


def rings(places: ArrayLike, colour: str = TEXT, size: float = 9, **style: Any) -> Mark:
    """Circles of `size` pixels' radius, styled like a path."""
    return path(places, colour, 1.5, size=size) | style | {"type": "rings"}


def boxes(low: ArrayLike, high: ArrayLike, colour: str, opacity: ArrayLike = 1) -> Mark:
    """Filled rectangles, from lists of low and high corners: bars, or a matrix's cells."""
    return {"type": "boxes", "low": low, "high": high, "colour": colour, "opacities": opacity}


def text(places: ArrayLike, words: Sequence[str], colour: str = TEXT, **style: Any) -> Mark:
    """Labels, which may have a `size`, `bold`, `align` and a `shift` in pixels, right and up."""
    return {"type": "text", **_xy(places), "words": words, "colour": colour, **style}


def query(place: ArrayLike, colour: str = NEUTRAL) -> Mark:
    """The query's one symbol, ringed in the colour of its answer."""
    return {"type": "query", "at": place, "colour": colour}


def image(codes: NDArray, ranges: ArrayLike, colours: Sequence[str], **more: Any) -> Mark:
    """Pixels, top row first, each a place among the `colours`, to fill these ranges of x and y."""
    packed = base64.b64encode(zlib.compress(np.ascontiguousarray(codes).data, 1)).decode()
    height, width = codes.shape
    shape = {"width": width, "height": height, "bytes": codes.itemsize}
    return (
        {"type": "image", "deflated": packed, "ranges": ranges, "colours": colours} | shape | more
    )


def _xy(places: ArrayLike) -> dict[str, NDArray]:
    x, y = np.reshape(places, (-1, 2)).T
    return {"x": x, "y": y}
