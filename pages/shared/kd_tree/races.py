"""Work and time, tree against brute force, as the points or the dimensions grow."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from knn_core.kdtree import LEAF_SIZE
from knn_core.progress import Progress
from knn_core.race import DIMENSIONS, QUERIES, SIZES, Heat, race
from knn_core.wording import figures
from pages.shared import jobs, palette
from pages.shared.charts import show_chart
from pages.shared.labs import frame

MOST_K = SIZES[0][0]
_ROUND = "kd-race-round"


def show(k: int, metric: str) -> None:
    k = min(k, MOST_K)
    st.header("When does the tree help?", anchor=False)
    turn = st.session_state.get(_ROUND, 0)
    heats = jobs.background("Timing both ways", _race, k, metric, turn, patience=0)
    if not heats:
        return
    by_size, by_dimensions = heats[: len(SIZES)], heats[len(SIZES) :]
    st.markdown(f"**More points.** {size_sentence(by_size)}")
    _show_pair(by_size, "points")
    st.markdown(f"**More dimensions.** {dimensions_sentence(by_dimensions)}")
    _show_pair(by_dimensions, "dimensions")
    st.caption(
        f"Timed for you on one core of the computer that runs this app: {QUERIES} queries among "
        f"normally distributed points, with k = {k}, {frame.setting('metric', metric)} distance "
        f"and leaves of up to {LEAF_SIZE} points. The tree's time includes building it. Brute "
        "force reads memory in order and does many sums at once, so each of its distances is "
        "cheaper. Real columns are often related, which lets a tree help in more dimensions."
    )
    st.button("Time again", icon=":material/timer:", on_click=_next_round)


def _next_round() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1


def size_sentence(heats: Sequence[Heat]) -> str:
    small, large = heats[2], heats[-1]
    gain = large.brute_seconds / large.tree_seconds
    speed = f"is {figures(gain, 2)} times as fast as" if gain > 1 else "is no faster than"
    return (
        f"With {large.points // small.points} times as many points, the tree's work per query goes "
        f"from {small.measured:,.0f} distances to {large.measured:,.0f}. "
        f"At {large.points:,} points in a plane, it {speed} brute force."
    )


def dimensions_sentence(heats: Sequence[Heat]) -> str:
    last = heats[-1]
    won = [heat.features for heat in heats if heat.tree_seconds < heat.brute_seconds]
    verdict = (
        f"the tree stops being the faster way after {max(won)} dimensions"
        if won and max(won) < last.features
        else f"the tree is the {'faster' if won else 'slower'} way at {last.features} dimensions"
    )
    return (
        f"Among {last.points:,} points, {verdict}. At {last.features} it measures "
        f"{last.measured / last.points:.0%} of them: the more dimensions, the fewer "
        "boxes lie out of reach."
    )


def _race(k: int, metric: str, turn: int, progress: Progress) -> tuple[Heat, ...]:
    """`turn` only tells the cache that a new measurement is wanted."""
    return race(SIZES + DIMENSIONS, k, metric, progress)


def _show_pair(heats: Sequence[Heat], along: str) -> None:
    x = [heat.points if along == "points" else heat.features for heat in heats]
    panels = {
        "work": ("distances per query", ",.0f", [(heat.measured, heat.points) for heat in heats]),
        "time": (
            "milliseconds",
            ".3~r",
            [(heat.tree_seconds * 1000, heat.brute_seconds * 1000) for heat in heats],
        ),
    }
    log = {"type": "log", "dtick": 1, "tickformat": ",~r"}
    for column, (name, (title, style, pairs)) in zip(
        st.columns(2, gap="medium"), panels.items(), strict=True
    ):
        numbers = pd.DataFrame(pairs, columns=["KD-tree", "Brute force"])
        traces = [
            frame.line("KD-tree", x, numbers["KD-tree"], palette.colour(0)),
            frame.line("Brute force", x, numbers["Brute force"], palette.NEUTRAL, "dash"),
        ]
        figure = frame.figure(
            traces,
            280,
            xaxis=frame.axis("points (log scale)", **log)
            if along == "points"
            else frame.axis(along),
            yaxis=frame.axis(f"{title} (log scale)", hoverformat=style, **log),
        )
        numbers.insert(0, along, x)
        alt = f"{title.capitalize()} against the number of {along}, for the tree and brute force"
        with column:
            show_chart(figure, numbers, f"{name}-against-{along}", alt=alt)
