"""A figure as SVG, for a document that has no script. It takes what `figure.show` takes.

Only the axes of the chart are drawn, and each must have a range. The result is a tree of nodes
like those of `html.py`, so its strings are text and whoever writes it out escapes them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knn_core.support.checks import Floats
from knn_core.support.wording import formatted
from pages.shared.figures import palette
from pages.shared.figures.figure import Chart
from pages.shared.figures.html import Node, tag
from pages.shared.figures.marks import Mark

WIDTH = 660
FONT = 12
LETTER = 0.6  # a letter's usual width, as a share of the font's size
MOST_TICKS = 7
GRID = "#e3e6eb"
_THEME = {palette.TEXT: "#1f2633", palette.PAPER: "#ffffff"}


@dataclass(frozen=True)
class _Axis:
    """A Plotly axis, laid between two pixels."""

    given: dict[str, Any]
    start: float = 0
    end: float = 1

    def pixels(self, values: ArrayLike) -> Floats:
        places = np.asarray(values, float)
        if self.given.get("type") == "log":  # whose range Plotly takes in logarithms
            places = np.log10(places)
        low, high = self.given["range"]
        return (self.start + (places - low) / (high - low) * (self.end - self.start)).round(1)

    @property
    def title(self) -> str:
        return unescape(self.given["title"]["text"])

    @property
    def font(self) -> float:
        return self.given.get("tickfont", {}).get("size", FONT)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = self.given["tickvals"] if "tickvals" in self.given else self._round_values()
        words = self.given.get("ticktext") or [formatted(v, ",.12g") for v in values]
        low, high = sorted((self.start, self.end))
        ticks = zip(self.pixels(values).tolist(), map(unescape, words), strict=True)
        return [(pixel, label) for pixel, label in ticks if low <= pixel <= high]

    @property
    def longest_tick(self) -> float:
        """The width of the longest tick label, in pixels."""
        ticks = _Axis(self.given, 0, WIDTH).ticks
        return LETTER * self.font * max((len(label) for _, label in ticks), default=0)

    @property
    def is_crowded(self) -> bool:
        """Whether any two tick labels would touch if they were written along the axis."""
        return any(
            abs(b - a) < LETTER * self.font * (len(first) + len(second)) / 2 + 4
            for (a, first), (b, second) in pairwise(self.ticks)
        )

    def _round_values(self) -> Floats:
        low, high = sorted(self.given["range"])
        least = (high - low) / MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = self.given.get("dtick") or next(
            each * power for each in (1, 2, 5, 10) if each * power >= least
        )
        return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step


def draw(chart: Chart, marks: Sequence[Mark], alt: str, height: int, width: int = WIDTH) -> Node:
    layout = chart["layout"]
    across, up, margin = _Axis(layout["xaxis"]), _Axis(layout["yaxis"]), layout["margin"]
    left = max(margin["l"], up.longest_tick + (34 if up.title else 12))
    x = _Axis(across.given, left, width - max(margin["r"], across.longest_tick / 2))
    turned = x.is_crowded
    bottom = max(margin["b"], x.longest_tick + 38) if turned else margin["b"]
    y = _Axis(up.given, height - bottom, max(margin["t"], 8))
    box: dict[str, Any] = {
        "x": x.start,
        "y": y.end,
        "width": x.end - x.start,
        "height": y.start - y.end,
    }
    shapes = [node for mark in marks if mark["type"] != "text" for node in _shapes(mark, x, y)]
    return tag(
        "svg",
        list(_axes(x, y, turned, height)),
        # An inner picture clips what it holds. As on the screen, only words may leave the axes.
        tag("svg", shapes, viewBox=" ".join(map(str, box.values())), aria_hidden="true", **box),
        [node for mark in marks if mark["type"] == "text" for node in _words(mark, x, y)],
        viewBox=f"0 0 {width} {height}",
        width=width,
        role="img",
        aria_label=alt,
    )


def _axes(x: _Axis, y: _Axis, turned: bool, height: int) -> Iterator[Node]:
    grid = ""
    for pixel, label in x.ticks:
        grid += f"M{pixel},{y.start}V{y.end}" if x.given.get("showgrid", True) else ""
        if turned:
            yield _text(label, pixel, y.start + 8, x.font, "end", turn=-90)
        else:
            yield _text(label, pixel, y.start + 13, x.font)
    for pixel, label in y.ticks:
        grid += f"M{x.start},{pixel}H{x.end}" if y.given.get("showgrid", True) else ""
        yield _text(label, x.start - 6, pixel, y.font, "end")
    yield tag("path", d=grid, stroke=GRID, fill="none")
    yield _text(x.title, (x.start + x.end) / 2, height - 12, FONT + 1)
    yield _text(y.title, 11, (y.start + y.end) / 2, FONT + 1, turn=-90)


def _shapes(mark: Mark, x: _Axis, y: _Axis) -> Iterator[Node]:
    if mark["type"] == "boxes":
        corners = np.hstack([np.reshape(mark[end], (-1, 2)) for end in ("low", "high")])
        xs, ys = x.pixels(corners[:, ::2]), y.pixels(corners[:, 1::2])
        opacities = np.broadcast_to(mark["opacities"], len(corners))
        for (left, right), (bottom, top), opacity in zip(xs, ys, opacities, strict=True):
            outline = f"M{left},{bottom}H{right}V{top}H{left}Z"
            yield tag("path", d=outline, fill=_colour(mark["colour"]), opacity=opacity)
        return
    places = list(zip(x.pixels(mark["x"]), y.pixels(mark["y"]), strict=True))
    if mark["type"] == "path":
        yield tag("polyline", points=" ".join(f"{a},{b}" for a, b in places), **_stroke(mark))
    elif mark["type"] == "rings":
        circles = [tag("circle", cx=a, cy=b, r=mark["size"]) for a, b in places]
        yield tag("g", circles, **_stroke(mark))
    elif mark["type"] == "dots" and [symbol for _, symbol in mark["looks"]] == ["circle"]:
        radius = mark["size"] or (4 if len(places) <= 400 else 2.5)
        circles = [tag("circle", cx=a, cy=b, r=radius) for a, b in places]
        yield tag("g", circles, fill=_colour(mark["looks"][0][0]), stroke="#fff", stroke_width=0.6)
    else:
        raise NotImplementedError(f"These {mark['type']} cannot be drawn as SVG.")


def _stroke(mark: Mark) -> dict[str, Any]:
    width = mark["width"]
    return {
        "stroke": _colour(mark["colour"]),
        "stroke_width": width,
        "stroke_linejoin": "round",
        "stroke_dasharray": f"{3 * width} {2 * width}" if mark.get("dash") else "none",
        "fill": mark.get("fill", "none"),
        "opacity": mark.get("opacity", 1),
    }


def _words(mark: Mark, x: _Axis, y: _Axis) -> Iterator[Node]:
    (right, up), size = mark.get("shift", (0, 0)), mark.get("size", 14)
    anchor = {"left": "start", "center": "middle", "right": "end"}[mark.get("align", "center")]
    look: dict[str, Any] = {
        "fill": _colour(mark["colour"]),
        "font_weight": 700 if mark.get("bold") else 400,
    }
    for label, a, b in zip(mark["words"], x.pixels(mark["x"]), y.pixels(mark["y"]), strict=True):
        yield _text(label, a + right, b - up, size, anchor, **look)


def _text(
    label: str, x: float, y: float, size: float, anchor: str = "middle", turn: int = 0, **more: Any
) -> Node:
    place = f"translate({x:.1f} {y:.1f}) rotate({turn})"
    return tag(
        "text", label, transform=place, dy="0.35em", font_size=size, text_anchor=anchor, **more
    )


def _colour(colour: str) -> str:
    return _THEME.get(colour, colour)
