"""The section on each feature's contribution to the distance, before and after scaling."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.distance import METRICS
from knn_core.experiments.scaling import PAIRS
from knn_core.support.checks import Floats
from pages.scaling.scores import COLOURS, NAMES, Results, about_every_scaling, largest_share
from pages.shared.figures import charts, figure, html, marks
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

OPEN = Setting("scaling-shares", False)
MOST_BARS = 13
DIFFERENCES = {
    "euclidean": "squared differences",
    "manhattan": "absolute differences",
    "cosine": "squared differences in direction",
}


def show(results: Results, k: Slider[int]) -> None:
    if not (section := controls.section("Which features decide the distance?", OPEN)):
        return
    names, order = [str(name) for name in results.study.features.names], _largest(results)
    ticks = [names[place] for place in order]
    if len(order) < len(names):
        ticks.append(f"{len(names) - len(order):,} other features")

    def current() -> dict[str, Floats]:
        unscaled = results.unscaled(k())[1]
        if unscaled is None:
            unscaled = np.full(len(names), np.nan)
        return {**results.shares, "none": unscaled}

    def bars() -> list[Mark]:
        drawn = []
        for top, (name, shares) in zip((-0.4, 0), current().items(), strict=True):
            widths = np.nan_to_num(np.append(shares[order], np.delete(shares, order).sum()))
            low = np.column_stack([np.zeros(len(ticks)), np.arange(len(ticks)) + top])
            high = np.column_stack([widths[: len(ticks)], low[:, 1] + 0.4])
            drawn.append(marks.boxes(low, high, COLOURS[name]))
        return drawn

    def numbers() -> pd.DataFrame:
        by_scaling = {NAMES[name]: shares for name, shares in current().items()}
        return pd.DataFrame({"Feature": names} | by_scaling)

    x = charts.axis("Contribution to the distance", tickformat=".0%", range=[0, 1], showgrid=True)
    with section:
        picture, words = st.columns([3, 2], gap="medium")
        with picture:
            figure.show(
                "share-of-distance",
                charts.chart([], x, charts.named_axis("", ticks, range=[len(ticks) - 0.5, -0.5])),
                title="Each feature's contribution to the distance",
                alt="A bar chart of each feature's contribution to the distance, before and "
                "after scaling.",
                legend=[((COLOURS[name], "square"), NAMES[name]) for name in results.shares],
                marks=bars,
                numbers=numbers,
                height=400,
                beside=["shares-key", *results.units_slider],
                about=about_every_scaling,
            )
        with words:
            html.finding("shares-key", lambda: largest_share(results, k()))
            prose.paragraph(
                "Each feature has two bars: one without scaling, and one with scaling. A feature "
                "with a very short bar has almost no effect on which rows are neighbours."
            )
            prose.paragraph(_definition(results.scaled.metric))


def _largest(results: Results) -> np.ndarray:
    """The features that get bars of their own. The one whose units can change is always one."""
    priority = np.fmax(*results.shares.values())
    if results.column is not None:
        priority[results.column] += 1
    # If they do not all fit, the last bar is for the others together.
    count = MOST_BARS if len(priority) <= MOST_BARS else MOST_BARS - 1
    order = np.argsort(-priority, kind="stable")[:count]
    return order[np.argsort(-results.shares["none"][order], kind="stable")]


def _definition(metric: str) -> str:
    if metric == "chebyshev":
        return (
            "A bar shows how often the feature has the largest difference, in "
            f"{PAIRS:,} random pairs of training rows."
        )
    if METRICS[metric].power > 2:
        return (
            f"A bar shows the feature's mean contribution to the {METRICS[metric].sum_of_parts}, "
            f"in {PAIRS:,} random pairs of training rows."
        )
    return (
        f"We add the {DIFFERENCES.get(metric, 'differences')} between all pairs of training rows. "
        "A bar shows the part of that sum which comes from one feature."
    )
