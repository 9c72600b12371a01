"""Work and time, tree against brute force, as the points or the dimensions grow."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from knn_core.experiments.tree_timing import DIMENSIONS, QUERIES, SIZES, Timing, race
from knn_core.search.tree import LEAF_SIZE
from knn_core.support.progress import Progress
from knn_core.support.wording import counted, figures
from pages.shared.figures import charts, figure, html, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import K, Setting

_LINES = {
    "KD-tree": (palette.colour(0), "solid"),
    "Brute force": (palette.NEUTRAL, "dash"),
    "Building the tree": (palette.colour(0), "dot"),
}
MOST_K = 200
# The k and the turn. A race takes seconds, so it follows the slider only when asked to, and
# everyone who opens the page shares the first.
RACE = Setting("kd-race", (K.default, 0), lambda race: (int(race[0]), int(race[1])))


def show(slider: Slider[int], metric: str) -> None:
    st.header("When does the tree help?", anchor=False)
    k, turn = RACE.get()
    k = min(max(k, 1), MOST_K)
    job = jobs.start("Timing both ways", _race, k, metric, turn)
    html.progress(job)
    if not (timings := job.final):
        return
    by_size, by_dimensions = timings[: len(SIZES)], timings[len(SIZES) :]
    st.markdown(f"**More points**, at k = {k}. {size_sentence(by_size)}")
    _show_pair(by_size, "points")
    st.markdown(f"**More dimensions.** {dimensions_sentence(by_dimensions)}")
    _show_pair(by_dimensions, "dimensions")
    st.caption(
        f"Timed on one core of the computer that runs this app: {QUERIES} queries among normally "
        f"distributed points, with {metric.capitalize()} distance and leaves of up to {LEAF_SIZE} "
        "points. Brute force reads memory in order and does many sums at once, so each of its "
        "distances is cheaper. Real columns are often related, which lets a tree help in more "
        "dimensions."
    )
    html.show(
        "time-again",
        lambda: html.button(f"Time again at k = {slider()}", sends=None),
        on_click=lambda _: RACE.set((slider(), turn + 1)),
    )


def size_sentence(timings: Sequence[Timing]) -> str:
    small, large = timings[1], timings[-1]
    work = (
        f"With {large.points // small.points} times as many points in a plane, the tree's work per "
        f"query goes from {small.measured:,.0f} distances to {large.measured:,.0f}."
    )
    if not large.break_even:
        return work
    return (
        f"{work} At {large.points:,} points it answers "
        f"{figures(large.brute_seconds / large.tree_seconds, 2)} times as fast as brute force, and "
        f"repays its building in about {counted(large.break_even, 'query', 'queries')}."
    )


def dimensions_sentence(timings: Sequence[Timing]) -> str:
    last = timings[-1]
    won = [timing.features for timing in timings if timing.tree_seconds < timing.brute_seconds]
    verdict = (
        f"the tree stops answering faster after {max(won)} dimensions"
        if won and max(won) < last.features
        else f"the tree answers {'faster' if won else 'more slowly'} at {last.features} dimensions"
    )
    return (
        f"Among {last.points:,} points, {verdict}. At {last.features} it measures "
        f"{last.measured / last.points:.0%} of them: the more dimensions, the fewer "
        "boxes lie out of reach."
    )


def _race(k: int, metric: str, turn: int, progress: Progress) -> tuple[Timing, ...]:
    """`turn` only tells the cache that a new measurement is wanted."""
    return race(SIZES + DIMENSIONS, k, metric, progress=progress)


def _show_pair(timings: tuple[Timing, ...], along: str) -> None:
    both = jobs.cached(_charts, timings, along)
    for column, (name, (chart, numbers)) in zip(st.columns(2), both.items(), strict=True):
        alt = f"The {name} of the tree and of brute force, against the number of {along}"
        with column:
            figure.show(f"{name}-against-{along}", chart, alt=alt, numbers=numbers, height=280)


def _charts(
    timings: tuple[Timing, ...], along: str
) -> dict[str, tuple[figure.Chart, pd.DataFrame]]:
    x = [timing.points if along == "points" else timing.features for timing in timings]
    work = [(timing.measured, timing.points) for timing in timings]
    times = [
        (timing.tree_seconds, timing.brute_seconds, timing.build_seconds) for timing in timings
    ]
    return {
        "work": _chart(pd.DataFrame(work, x), along, "distances per query"),
        "time": _chart(pd.DataFrame(times, x) * 1000, along, "milliseconds"),
    }


def _chart(numbers: pd.DataFrame, along: str, title: str) -> tuple[figure.Chart, pd.DataFrame]:
    numbers.columns = list(_LINES)[: numbers.shape[1]]
    log = {"type": "log", "dtick": 1, "tickformat": ",~r"}
    across = charts.axis("points (log scale)", **log) if along == "points" else charts.axis(along)
    lines = [charts.line(way, numbers.index, numbers[way], *_LINES[way]) for way in numbers.columns]
    up = charts.axis(f"{title} (log scale)", hoverformat=",.3~r", **log)
    table = numbers.add_suffix(f" ({title})").reset_index(names=along)
    return charts.chart(lines, across, up), table
