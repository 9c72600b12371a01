"""The scaling laboratory's sentences and figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.scaling import PAIRS, ScalingComparison, Verdict
from knn_core.model import SCALINGS
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.shared.figures import palette
from pages.shared.figures.chart import show_chart
from pages.shared.widgets import frame, text

COLOURS = dict(zip(SCALINGS, map(palette.colour, (1, 0, 2, 3)), strict=True))
MOST_BARS = 12


def sentence(
    name: str, study: Study, k: int, measure: str, verdict: Verdict, raw_shares: Floats | None
) -> str:
    shown, data = MEASURES[measure], text.markdown(name)
    raw, scaled = shown.text(verdict.raw), shown.text(verdict.scaled)
    scaling = f"{frame.setting('scaling', verdict.scaling).lower()} scaling"
    if not study.features.numeric:
        return f"Scaling changes nothing on {data}, whose features are all categories."
    score = f"cross-validated {shown.name} at k = {k}"
    if verdict.helps:
        result = f"On {data}, {scaling} lifts {score} from {raw} to {scaled}."
    else:
        finding = "makes no clear difference" if verdict.scaled > verdict.raw else "does not help"
        result = f"Scaling {finding} on {data}: {score} is {raw} raw, and {scaled} with {scaling}."
    if raw_shares is None or len(raw_shares) == 1:
        return result
    top, share = text.markdown(study.features.names[raw_shares.argmax()]), raw_shares.max()
    if share < 0.25 and not verdict.helps:
        return f"{result} No feature makes up more than {share:.1%} of the raw distance."
    return f"{result} Unscaled, {top} makes up {share:.1%} of the distance."


def side_by_side(comparison: ScalingComparison, k: int) -> None:
    """Each scaling's score at k, with its standard deviation over the folds."""
    with st.grid(4, min_column_width=130, gap="xsmall"):
        for scaling, whole in comparison.curves.items():
            curve, shown = whole.only([k]), MEASURES[whole.measure]
            st.metric(
                frame.setting("scaling", scaling),
                shown.text(curve.mean[0]),
                f"± {shown.text(curve.spread[0])} over folds",
                delta_color="off",
                delta_arrow="off",
            )


def show_curves(comparison: ScalingComparison, k: int, baseline: float) -> None:
    bands, lines, numbers = [], [], dict[str, object]()
    for (scaling, curve), dash in zip(comparison.curves.items(), frame.DASHES, strict=False):
        name, colour = frame.setting("scaling", scaling), COLOURS[scaling]
        low, high = curve.mean - curve.spread, curve.mean + curve.spread
        bands.append(frame.band(name, curve.ks, low, high, colour))
        lines.append(frame.line(name, curve.ks, curve.mean, colour, dash))
        numbers |= {"k": curve.ks, name: curve.mean, f"{name} standard deviation": curve.spread}
    measure = MEASURES[curve.measure].name
    figure = frame.figure(
        [*bands, *lines, frame.level("Baseline", curve.ks, baseline)],
        xaxis=frame.k_axis(),
        yaxis=frame.axis(f"cross-validated {measure}", hoverformat=".3f"),
        shapes=[frame.upright(k)],
    )
    alt = f"Cross-validated {measure} against k, for each scaling"
    show_chart(figure, pd.DataFrame(numbers | {"Baseline": baseline}), "score-by-scaling", alt=alt)


def show_shares(study: Study, shares: Mapping[str, Floats]) -> None:
    names = [str(name) for name in study.features.names]
    order = np.argsort(-np.maximum(*shares.values()), kind="stable")
    order = order if len(order) <= MOST_BARS + 1 else order[:MOST_BARS]
    order = order[np.argsort(-shares["none"][order], kind="stable")]
    full = [names[place] for place in order]
    if rest := len(names) - len(order):
        full.append(f"{rest:,} others together")
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": frame.setting("scaling", scaling),
            "x": np.append(share[order], np.delete(share, order).sum())[: len(full)],
            "customdata": [text.plotly(name) for name in full],
            "hovertemplate": "%{customdata}: %{x:.1%}",
            "marker": {"color": COLOURS[scaling]},
        }
        for scaling, share in shares.items()
    ]
    ticks = [text.plotly(name if len(name) <= 22 else name[:21] + "…") for name in full]
    figure = frame.figure(
        bars,
        xaxis=frame.axis("share of the distance", tickformat=".0%", showgrid=True),
        yaxis={"tickvals": np.arange(len(full)), "ticktext": ticks, "autorange": "reversed"}
        | {"showgrid": False, "zeroline": False},
        hovermode="closest",
    )
    numbers = {"feature": names} | {frame.setting("scaling", s): v for s, v in shares.items()}
    alt = "Each feature's share of the distance, before and after scaling"
    show_chart(figure, pd.DataFrame(numbers), "share-of-distance", alt=alt)


def shares_caption(metric: str) -> str:
    if metric == "chebyshev":
        return f"How often each feature has the largest gap, in {PAIRS:,} random pairs of rows."
    gaps = {"euclidean": "squared gaps", "manhattan": "gaps", "cosine": "squared gaps in direction"}
    return f"Each feature's part of the {gaps[metric]}, over all pairs of training rows."
