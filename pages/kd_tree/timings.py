"""The work and the time of a KD-tree and of brute force, as the points or dimensions increase."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

from knn_core.experiments.tree_timing import DIMENSIONS, QUERIES, SIZES, Timing, time_searches
from knn_core.search.tree import LEAF_SIZE
from knn_core.support.progress import Progress
from knn_core.support.wording import counted, figures
from pages.shared.figures import charts, figure, html, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import K, Setting
from pages.shared.widgets import controls, prose


class View(NamedTuple):
    """One of the charts."""

    label: str
    along: str  # "points" or "dimensions"
    is_time: bool  # otherwise it counts distances


VIEWS = {
    "work-against-points": View("More points: distances", "points", False),
    "time-against-points": View("More points: time", "points", True),
    "work-against-dimensions": View("More dimensions: distances", "dimensions", False),
    "time-against-dimensions": View("More dimensions: time", "dimensions", True),
}
_LINES = {
    "KD-tree": (palette.colour(0), "solid"),
    "Brute force": (palette.NEUTRAL, "dash"),
    "Building the tree": (palette.colour(0), "dot"),
}
MOST_K = 200
OPEN, VIEW = Setting("kd-timings-open", False), Setting("kd-timing-chart", "")
# The k, and how often the visitor has asked for new timings. Timing takes seconds, so it follows
# the slider only on request, and all visitors share the first result.
RUN = Setting("kd-race", (K.default, 0), lambda run: (int(run[0]), int(run[1])))


def show(slider: Slider[int], metric: str) -> None:
    if section := controls.section("When is a KD-tree faster than brute force?", OPEN):
        with section:
            _show_timings(slider, metric)


def _show_timings(slider: Slider[int], metric: str) -> None:
    name = controls.tab(VIEW, {name: view.label for name, view in VIEWS.items()})
    view, (k, repeat) = VIEWS[name], RUN.get()
    k = min(max(k, 1), MOST_K)
    job = jobs.start("Timing both methods", _measure, view.along, k, metric, repeat, keep=2)
    html.progress(job)

    def result() -> html.Content:
        describe = size_sentence if view.along == "points" else dimensions_sentence
        return html.tag("p", describe(job.final, view.is_time)) if job.final else None

    def measured() -> tuple[figure.Chart, pd.DataFrame]:
        if not job.final:
            return charts.bare([[0, 1], [0, 1]]), pd.DataFrame()
        return jobs.cached(_chart, job.final, view)

    left, right = st.columns(2, gap="medium")
    with right:
        html.show("kd-timing-words", result, announced=True)
        prose.caption(
            f"The measurement uses {QUERIES} queries and k = {k}. The points are random, with "
            f"a normal distribution. It uses {metric.capitalize()} distance, a leaf size of "
            f"{LEAF_SIZE}, and one core of the computer that runs this app."
        )
        html.show(
            "time-again",
            lambda: html.button(f"Measure again with k = {slider()}", sends=None),
            on_click=lambda _: RUN.set((slider(), repeat + 1)),
        )
    with left:
        title = f"Time for {QUERIES} queries" if view.is_time else "Distances computed per query"
        figure.show(
            name,
            lambda: measured()[0],
            title=title,
            alt=f"{title}, for the KD-tree and for brute force.",
            numbers=lambda: measured()[1],
            height=300,
            beside=["kd-timing-words"],
            about=["Random points", f"k = {k}", f"{metric.capitalize()} distance"],
        )


def size_sentence(timings: Sequence[Timing], is_time: bool) -> str:
    small, large = timings[1], timings[-1]
    if not is_time:
        return (
            f"With {small.points:,} points in 2 dimensions, the KD-tree computes "
            f"{small.measured:,.0f} distances per query. With {large.points:,} points, it computes "
            f"{large.measured:,.0f}. Brute force computes one distance for every point."
        )
    if not large.break_even:
        return f"With {large.points:,} points, the KD-tree is not faster than brute force."
    return (
        f"With {large.points:,} points in 2 dimensions, the KD-tree is "
        f"{figures(large.brute_seconds / large.tree_seconds, 2)} times as fast as brute force. "
        f"Building the tree also takes time. The tree saves that much time after about "
        f"{counted(large.break_even, 'query', 'queries')}."
    )


def dimensions_sentence(timings: Sequence[Timing], is_time: bool) -> str:
    last = timings[-1]
    if not is_time:
        return (
            f"With {last.features} dimensions, the KD-tree computes the distances to "
            f"{last.measured / last.points:.0%} of the {last.points:,} points. With more "
            "dimensions, it can skip fewer cells. Real features are often correlated, and then "
            "the tree skips more."
        )
    faster = [timing.features for timing in timings if timing.tree_seconds < timing.brute_seconds]
    if not faster:
        result = "slower than brute force for every number of dimensions"
    elif max(faster) < last.features:
        result = f"faster than brute force only up to {max(faster)} dimensions"
    else:
        result = f"still faster than brute force with {last.features} dimensions"
    return (
        f"With {last.points:,} points, the KD-tree is {result}. Brute force needs less time for "
        "each distance, because it computes many distances together."
    )


def _measure(
    along: str, k: int, metric: str, repeat: int, progress: Progress
) -> tuple[Timing, ...]:
    """`repeat` only tells the cache that a new measurement is wanted."""
    return time_searches(SIZES if along == "points" else DIMENSIONS, k, metric, progress=progress)


def _chart(timings: tuple[Timing, ...], view: View) -> tuple[figure.Chart, pd.DataFrame]:
    log = {"type": "log", "dtick": 1, "tickformat": ",~r"}
    if view.along == "points":
        x = [timing.points for timing in timings]
        x_axis = charts.axis("Number of points (log scale)", **log)
    else:
        x = [timing.features for timing in timings]
        x_axis = charts.axis("Number of dimensions")
    if view.is_time:
        seconds = [(one.tree_seconds, one.brute_seconds, one.build_seconds) for one in timings]
        numbers, unit = pd.DataFrame(seconds, x) * 1000, "milliseconds"
    else:
        counts = [(one.measured, one.points) for one in timings]
        numbers, unit = pd.DataFrame(counts, x), "distances per query"
    numbers.columns = list(_LINES)[: numbers.shape[1]]
    lines = [charts.line(name, x, numbers[name], *_LINES[name]) for name in numbers.columns]
    y_axis = charts.axis(f"{unit.capitalize()} (log scale)", hoverformat=",.3~r", **log)
    table = numbers.add_suffix(f" ({unit})").reset_index(names=view.along)
    return charts.chart(lines, x_axis, y_axis), table
