"""Each class's share of one row's vote, and each feature's share of its neighbours' distance."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from knn_core.distance import METRICS
from knn_core.explanation import Explanation
from knn_core.support.checks import Floats
from pages.shared.figures import charts, figure, marks, palette
from pages.shared.figures.live import Live
from pages.shared.figures.marks import Mark
from pages.shared.widgets import text
from pages.your_data.query import BESIDE_QUERY, Query

MOST_BARS, BAR_HEIGHT = 6, 26


def show(query: Query) -> None:
    target, features = query.scoring.study.target, query.scoring.study.features.names

    def votes(one: Explanation) -> NDArray:
        return np.bincount(target.values[one.rows], one.shares, len(target.labels))

    def distances(one: Explanation) -> Floats:
        return np.array([one.column_shares[name] for name in features])

    def title() -> str:
        return f"Each feature's contribution to the {METRICS[query.model().metric].sum_of_parts}"

    places = st.columns(2 if target.is_classes else 1)
    if target.is_classes:
        with places[0]:
            colours = [colour for colour, _ in palette.looks(target.labels)]
            _show_bars(
                "vote",
                "Each class's share of the vote",
                "class",
                target.labels,
                colours,
                query,
                votes,
            )
    with places[-1]:
        greys = [palette.NEUTRAL] * len(features)
        _show_bars("distance", title, "feature", features, greys, query, distances)


def _show_bars(
    whole: str,
    title: Live[str],
    heading: str,
    names: Sequence[object] | NDArray,
    colours: Sequence[str],
    query: Query,
    shares_of: Callable[[Explanation], Floats],
) -> None:
    short = text.told_apart(names, 30)

    def drawn() -> list[Mark]:
        return _bars(short, shares_of(found), colours) if (found := query.found()) else []

    def numbers() -> pd.DataFrame:
        shares = shares_of(found) if (found := query.found()) else np.nan
        return pd.DataFrame({heading: names, f"share of the {whole}": shares})

    lines = min(len(names), MOST_BARS)
    figure.show(
        f"share-of-{whole}",
        charts.bare([[0.0, 1.0], [lines - 0.5, -0.5]]),
        title=title,
        alt=lambda: f"Each {heading}'s share of the {whole}, for {query.name()}",
        marks=drawn,
        numbers=numbers,
        height=BAR_HEIGHT * lines + 4,
        beside=BESIDE_QUERY,
    )


def _bars(names: Sequence[str], shares: Floats, colours: Sequence[str]) -> list[Mark]:
    """The largest bar is first. Names are written on the bars, so a long name takes no width."""
    if not shares.any():
        return [marks.text((0, 0), ["Every neighbour is at distance 0."], align="left", size=15)]
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    bars = [(names[at], shares[at], colours[at]) for at in order[:MOST_BARS]]
    if len(order) > MOST_BARS:
        rest = order[MOST_BARS - 1 :]
        bars[-1] = f"{len(rest):,} others", shares[rest].sum(), palette.NEUTRAL
    drawn = []
    for y, (name, share, colour) in enumerate(bars):
        drawn += [
            marks.boxes([(0, y - 0.44)], [(1, y + 0.44)], palette.NEUTRAL, 0.08),
            marks.boxes([(0, y - 0.44)], [(share, y + 0.44)], colour, 0.45),
            marks.text((0.02, y), [name], align="left", size=15),
            marks.text((0.98, y), [f"{share:.0%}"], align="right", size=15, bold=True),
        ]
    return drawn
