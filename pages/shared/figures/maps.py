"""A still picture of a decision boundary. The playground draws its own, live."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from knn_core.support.checks import Floats
from pages.shared.figures import palette
from pages.shared.widgets import text


def grid(points: Floats, pixels: int = 120, margin: float = 0.08) -> tuple[Floats, Floats]:
    """The xs and ys of a map around `points`: the same picture in any units."""
    low, high = points.min(axis=0), points.max(axis=0)
    pad = np.where(high > low, (high - low) * margin, np.where(low == 0, 1, np.abs(low) / 2))
    xs, ys = np.linspace(low - pad, high + pad, pixels).T
    return xs, ys


def boundary_figure(
    xs: Floats,
    ys: Floats,
    surface: NDArray,
    points: Floats,
    targets: NDArray,
    labels: Sequence[object] | None,
    axes: Sequence[object],
    height: int = 340,
) -> go.Figure:
    """One layer of `decision_maps` or `value_maps`, under the points that it was made from.

    `surface` and `targets` hold places in `labels` or, if that is None, a regression's values.
    """
    heat = {"type": "heatmap", "x": xs, "y": ys, "z": surface, "hoverinfo": "skip"}
    dots = {"type": "scatter", "mode": "markers"}
    edge = {"line": {"width": 0.5, "color": "white"}}
    if labels is None:
        traces = [
            heat | {"coloraxis": "coloraxis", "opacity": 0.55},
            dots
            | {"x": points[:, 0], "y": points[:, 1], "showlegend": False}
            | {"hovertemplate": "(%{x}, %{y}): %{marker.color}<extra></extra>"}
            | {"marker": {"color": targets, "coloraxis": "coloraxis", "size": 7} | edge},
        ]
    else:
        count, looks = len(labels), palette.places(labels)
        steps = [
            [(place + side) / count, palette.translucent(palette.colour(look), 0.25)]
            for place, look in enumerate(looks)
            for side in (0, 1)
        ]
        traces = [
            heat | {"colorscale": steps, "zmin": -0.5, "zmax": count - 0.5, "showscale": False}
        ]
        for place, (label, look) in enumerate(zip(labels, looks, strict=True)):
            x, y = points[targets == place].T
            style = {"name": text.plotly(label), "marker": palette.marker(look, 7) | edge}
            traces.append(dots | {"x": x, "y": y} | style)

    def axis(name: object, values: Floats) -> dict[str, object]:
        ends = [values[0], values[-1]]
        return {"title": {"text": text.plotly(name)}, "range": ends, "showgrid": False}

    layout = {
        "height": height,
        # Room for the usual ticks and titles: if Plotly has to make more, it draws twice.
        "margin": {"l": 62, "r": 64 if labels is None else 16, "t": 42, "b": 58},
        "xaxis": axis(axes[0], xs),
        "yaxis": axis(axes[1], ys) | {"zeroline": False},
        "coloraxis": {"colorscale": palette.VALUES, "colorbar": {"thickness": 10}},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
    }
    return go.Figure(traces, layout)
