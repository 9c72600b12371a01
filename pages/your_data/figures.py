"""The figures of the "Your data" page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from knn_core.experiments.inspection import Confusion
from knn_core.support.checks import Floats, Ints
from knn_core.support.target import Target
from pages.shared.figures import palette
from pages.shared.widgets import text

MOST_LABELLED = 15  # a larger confusion matrix has no room for its counts
MOST_IN_LEGEND = 64  # beyond this, colours and shapes repeat
ACCENT = palette.COLOURS[0]
QUERY = "#e5195f"  # no class has this colour


def _figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    return go.Figure(
        traces,
        {"height": height, "margin": margin, "showlegend": False, "dragmode": False, **layout},
    )


def _axis(title: object, **more: Any) -> dict[str, Any]:
    return {"title": {"text": text.plotly(title)}, "zeroline": False, "automargin": True, **more}


def _ticks(labels: Sequence[object] | NDArray, longest: int = 28) -> dict[str, Any]:
    """Ticks by place, so that Plotly never reads a label as a number or a date."""
    names = [str(label) for label in labels]
    names = [name if len(name) <= longest else name[: longest - 1] + "…" for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(text.plotly, names))}
    return ticks | {"showgrid": False, "fixedrange": True, "ticks": ""}


def confusion_matrix(confusion: Confusion, labels: NDArray, shown: Ints) -> go.Figure:
    """Counts, shaded by their share of the row, with each class's recall at the row's end."""
    sizes = confusion.counts.sum(axis=1)[shown]
    counts = confusion.counts[np.ix_(shown, shown)]
    names = [text.plotly(label) for label in labels[shown]]
    heat = {
        "type": "heatmap",
        "z": counts / np.maximum(sizes, 1)[:, None],
        "zmin": 0,
        "zmax": 1,
        "colorscale": [
            [0, palette.translucent(ACCENT, 0.05)],
            [1, palette.translucent(ACCENT, 0.55 if len(shown) <= MOST_LABELLED else 1)],
        ],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertext": [
            [
                f"{count:,} of {actual} predicted as {name}"
                for count, name in zip(row, names, strict=True)
            ]
            for row, actual in zip(counts, names, strict=True)
        ],
        "hoverinfo": "text",
    }
    places = np.arange(len(shown))
    recall = ["–" if np.isnan(share) else f"{share:.0%}" for share in confusion.recall[shown]]
    end = len(shown) - 0.5 + max(0.35, len(shown) / 14)
    words = {"type": "scatter", "mode": "text", "hoverinfo": "skip", "cliponaxis": False}
    words["textfont"] = {"size": 14 if len(shown) <= 10 else 11}
    traces = [heat, words | {"x": np.full(len(shown), end), "y": places, "text": recall}]
    if len(shown) <= MOST_LABELLED:
        rows, columns = np.nonzero(counts)
        written = [f"{count:,}" for count in counts[rows, columns]]
        traces.append(words | {"x": columns, "y": rows, "text": written})
    ticks = _ticks(labels[shown])
    across = _axis("Predicted", range=[-0.5, 2 * end - len(shown) + 0.5], **ticks)
    across |= {
        "tickvals": [*ticks["tickvals"], end],
        "ticktext": [*ticks["ticktext"], "<b>Recall</b>"],
    }
    down = _axis("Actual", range=[len(shown) - 0.5, -0.5], **ticks)
    return _figure(traces, max(330, 130 + 19 * len(shown)), xaxis=across, yaxis=down)


def predicted_against_actual(actual: Floats, predicted: Floats, target: str) -> go.Figure:
    ends = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
    line = {"color": palette.NEUTRAL, "dash": "dash", "width": 1}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": actual,
        "y": predicted,
        "marker": {"color": ACCENT, "size": 6, "opacity": 0.6},
        "hovertemplate": "actual %{x}, predicted %{y}<extra></extra>",
    }
    perfect = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    axes = {"xaxis": _axis(f"Actual {target}"), "yaxis": _axis(f"Predicted {target}")}
    return _figure([perfect | {"line": line}, dots], 400, **axes)


def flat_picture(
    places: Floats,
    target: Target,
    numbers: Ints,
    query: Floats,
    axes: Sequence[str],
    neighbours: int,
    target_name: str,
) -> go.Figure:
    """Rows by class or value, with a line from the query to each of the first `neighbours`."""
    near = places[:neighbours]
    spokes = np.stack([np.broadcast_to(query, near.shape), near, near * np.nan], 1).reshape(-1, 2)
    guide = {"type": "scatter", "hoverinfo": "skip", "showlegend": False}
    traces = []
    size, opacity = (8, 0.8) if len(places) < 500 else (6, 0.6)

    def dots(rows: NDArray, name: str, marker: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "x": places[rows, 0],
            "y": places[rows, 1],
            "customdata": numbers[rows].tolist(),
            "name": name,
            "marker": marker | {"opacity": opacity},
            "hovertemplate": f"Row %{{customdata}}: {name}<extra></extra>",
        }

    if target.is_classes:
        looks = palette.places(list(target.labels))
        for place in np.unique(target.values):
            name, marker = text.plotly(target.labels[place]), palette.marker(looks[place], size)
            traces.append(dots(target.values == place, name, marker))
    else:
        bar = {"thickness": 10, "title": {"text": text.plotly(target_name), "side": "right"}}
        marker = {"color": target.values, "colorscale": palette.VALUES, "colorbar": bar}
        traces.append(dots(np.arange(len(places)), "%{marker.color}", marker | {"size": size}))
    line = {"color": QUERY, "width": 1}
    traces.append(guide | {"mode": "lines", "x": spokes[:, 0], "y": spokes[:, 1], "line": line})
    ring = {"color": QUERY, "line": {"width": 2}}
    for points, symbol, width in ((near, "circle-open", 15), (query, "hexagram-open", 26)):
        marker = ring | {"symbol": symbol, "size": width}
        style = {"mode": "markers", "marker": marker}
        traces.append(guide | {"x": points[:, 0], "y": points[:, 1]} | style)
    across = len(target.labels) <= 10
    return _figure(
        traces,
        430 if across else 520,
        xaxis=_axis(axes[0]),
        yaxis=_axis(axes[1]),
        showlegend=0 < len(target.labels) <= MOST_IN_LEGEND,
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "maxheight": 0.3,
        },
    )


def share_bars(labels: Sequence[object], shares: Floats, colours: list[str] | str) -> go.Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": np.arange(len(shares)),
        "marker": {"color": colours},
        "text": [f"{share:.0%}" for share in shares],
        "textposition": "outside",
        "hovertext": [text.plotly(label) for label in labels],
        "hoverinfo": "text",
    }
    across = {"visible": False, "fixedrange": True, "range": [0, 1.25 * (shares.max() or 1)]}
    down = {"range": [len(shares) - 0.5, -0.5], "automargin": True, **_ticks(labels)}
    return _figure([bars], 40 + 26 * len(shares), xaxis=across, yaxis=down)


def pictures(images: NDArray, captions: Sequence[str], across: int = 6) -> go.Figure:
    """Small grey pictures in rows, each above its caption."""
    side = images.shape[1]
    step, rows = round(side * 1.2), -(-len(images) // across)
    drop = round(side * 1.7)
    sheet = np.full((rows * drop, min(across, len(images)) * step), np.nan)
    tops, lefts = np.divmod(np.arange(len(images)), across) * np.array([[drop], [step]])
    for image, top, left in zip(images, tops, lefts, strict=True):
        sheet[top : top + side, left : left + side] = image
    heat = {"type": "heatmap", "z": sheet, "showscale": False, "hoverinfo": "skip"}
    words: dict[str, Any] = {
        "type": "scatter",
        "mode": "text",
        "hoverinfo": "skip",
        "textposition": "bottom center",
    }
    words |= {"x": lefts + side / 2 - 0.5, "y": tops + side - 0.2, "text": list(captions)}
    hidden = {"visible": False, "fixedrange": True}
    return _figure(
        [heat | {"colorscale": [[0, "#f3f5f8"], [1, "#1f2633"]]}, words],
        30 + 120 * rows,
        xaxis=hidden,
        yaxis=hidden | {"autorange": "reversed", "scaleanchor": "x"},
    )
