"""Each feature's share of the distance, before and after scaling."""

import numpy as np
import pandas as pd

from knn_core.distance import METRICS
from knn_core.experiments.scaling import PAIRS
from knn_core.support.checks import Floats
from pages.scaling.scores import COLOURS, NAMES, Results
from pages.shared.figures import charts, figure, html, marks
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider

MOST_BARS = 13


def show(results: Results, k: Slider[int]) -> None:
    names, usual = [str(name) for name in results.study.features.names], results.shares
    merit = np.fmax(*usual.values()) + (np.arange(len(names)) == results.column)
    order = np.argsort(-merit, kind="stable")[: MOST_BARS - (len(names) > MOST_BARS)]
    order = order[np.argsort(-usual["none"][order], kind="stable")]
    rest = len(names) - len(order)
    ticks = [names[place] for place in order] + [f"{rest:,} others"] * bool(rest)

    def now() -> dict[str, Floats]:
        raw = results.raw(k())[1]
        return {**usual, "none": np.full(len(names), np.nan) if raw is None else raw}

    def bars() -> list[Mark]:
        drawn = []
        for top, (name, shares) in zip((-0.4, 0), now().items(), strict=True):
            widths = np.nan_to_num(np.append(shares[order], np.delete(shares, order).sum()))
            low = np.column_stack([np.zeros(len(ticks)), np.arange(len(ticks)) + top])
            high = np.column_stack([widths[: len(ticks)], low[:, 1] + 0.4])
            drawn.append(marks.boxes(low, high, COLOURS[name]))
        return drawn

    across = charts.axis("Share of the distance", tickformat=".0%", range=[0, 1], showgrid=True)
    figure.show(
        "share-of-distance",
        charts.chart([], across, charts.named_axis("", ticks, range=[len(ticks) - 0.5, -0.5])),
        title="Each feature's say",
        alt="Each feature's share of the distance, before and after scaling",
        legend=[((COLOURS[name], "square"), NAMES[name]) for name in usual],
        marks=bars,
        numbers=lambda: pd.DataFrame({"feature": names} | {NAMES[s]: v for s, v in now().items()}),
        height=400,
    )
    html.show("shares-key", _caption(results.scaled.metric), "note")


def _caption(metric: str) -> str:
    if metric == "chebyshev":
        return f"How often each feature has the largest gap, in {PAIRS:,} random pairs of rows."
    if METRICS[metric].power > 2:
        whole = METRICS[metric].sum_of_parts
        return (
            f"Each feature's mean contribution to the {whole}, in {PAIRS:,} random pairs of rows."
        )
    gaps = {"euclidean": "squared gaps", "manhattan": "gaps", "cosine": "squared gaps in direction"}
    return f"Each feature's part of the {gaps[metric]}, over all pairs of training rows."
