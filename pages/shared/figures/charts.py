"""Plotly figures as plain dicts, which cost nothing to make, in the app's one style.

Titles and ticks are escaped here. Any other string that Plotly shows needs `text.plotly`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pages.shared.figures import palette
from pages.shared.figures.figure import Chart
from pages.shared.widgets import text

Trace = dict[str, Any]
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def chart(traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Chart:
    """A figure with these axes. It has a legend if several traces have names."""
    named = sum("name" in trace for trace in traces) > 1
    usual = {
        # Wide enough for most ticks, because Plotly draws a figure twice if it has to make room.
        "margin": {"l": 62, "r": 12, "t": 30 if named else 4, "b": 48},
        "showlegend": named,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "x unified",
    }
    return {"data": traces, "layout": usual | {"xaxis": x, "yaxis": y} | layout}


def bare(ranges: ArrayLike, to_scale: bool = False) -> Chart:
    """Hidden axes with these ends. Drawn `to_scale`, a unit is as wide as it is tall."""
    x, y = (axis(range=ends, visible=False) for ends in np.array(ranges))
    if to_scale:
        x["constrain"] = "domain"
        y |= {"constrain": "domain", "scaleanchor": "x", "constraintoward": "top"}
    return chart([], x, y, margin=dict.fromkeys("lrtb", 2))


def axis(title: object = "", **more: Any) -> dict[str, Any]:
    """An axis. Give it a `range` if only marks are drawn on it."""
    return {"title": {"text": text.plotly(text.shortened(title, 40))}, "fixedrange": True, **more}


def named_axis(title: object, names: Sequence[object], **more: Any) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2…, so that Plotly never reads one as a number or a date."""
    ticks = [text.plotly(name) for name in text.told_apart(names, 18)]
    return axis(title, tickvals=list(range(len(ticks))), ticktext=ticks, showgrid=False, **more)


def k_axis() -> dict[str, Any]:
    ticks = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000]
    return axis("k (log scale)", type="log", tickvals=ticks)


def line(name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid") -> Trace:
    return {
        "name": text.plotly(name),
        "legendgroup": name,
        "x": x,
        "y": y,
        "mode": "lines+markers" if np.size(x) <= 12 else "lines",
        "marker": {"size": 5},
        "line": {"color": colour, "dash": dash, "width": 2.5},
    }


def band(name: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Trace:
    """A shaded band, which is shown and hidden with the line of the same name."""
    return {
        "legendgroup": name,
        "showlegend": False,
        "hoverinfo": "skip",
        "x": np.concatenate([x, np.flip(x)]),
        "y": np.concatenate([high, np.flip(low)]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": palette.translucent(colour, 0.14),
    }


def border(xs: ArrayLike, ys: ArrayLike, lead: ArrayLike, **line: Any) -> Trace:
    """The line along which a class's lead, given on this grid, is zero."""
    return {
        "type": "contour",
        "x": xs,
        "y": ys,
        "z": lead,
        "showscale": False,
        "hoverinfo": "skip",
        "contours": {"coloring": "none", "start": 0, "end": 0, "size": 1},
        "line": line,
    }


def level(name: str, x: ArrayLike, y: float) -> Trace:
    """A flat guide, such as the baseline."""
    return line(name, x, np.full(np.size(x), y), palette.NEUTRAL, "dot") | {"mode": "lines"}
