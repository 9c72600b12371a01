"""The digit's nearest neighbours, and their vote."""

import numpy as np
import pandas as pd

from knn_core.experiments.images import MOST_K, SIDE, digits
from pages.images import differences, pad
from pages.images.differences import PICKED
from pages.images.search import DigitSearch
from pages.shared.figures import digit_tiles, figure, html, marks, palette
from pages.shared.figures.digit_tiles import DIFFERENCE, FAINT, FULL
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark

COLUMNS = 5
PLACES = digit_tiles.places(MOST_K, COLUMNS)


def show(search: DigitSearch) -> None:
    def gallery() -> list[Mark]:
        k, ranking = search.k(), search.ranking()
        if not ranking:
            return [digit_tiles.image(np.zeros((MOST_K, SIDE, SIDE)), COLUMNS)]
        voters, rows = min(len(ranking.explain(k).rows), MOST_K), ranking.rows[:MOST_K]
        labels = digits()[0].labels[rows]
        frame = PLACES[PICKED()] + np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)]) * SIDE
        inks = np.where(np.arange(MOST_K) < voters, FULL, FAINT)
        under = PLACES[:voters] + np.array([SIDE / 2 - 1.6, -1.4])
        drawn = [
            digit_tiles.image(digits()[0].images[rows], COLUMNS, inks),
            marks.dots(under, palette.looks(range(10)), labels[:voters], size=5.5),
            marks.text(under, [*map(str, labels[:voters])], bold=True, size=17, shift=(17, -1)),
        ]
        if _has_picked():
            drawn.append(marks.path(frame, digit_tiles.INKS[DIFFERENCE], 3))
        return drawn

    def note() -> str:
        if not search.ranking():
            return ""
        pale = "The pale images do not vote. " if search.k() < MOST_K else ""
        if _has_picked():
            return f"{pale}The frame marks the selected image."
        return f"{pale}Click an image to see its distance."

    def numbers() -> pd.DataFrame:
        if not (ranking := search.ranking()):
            return pd.DataFrame(columns=["digit", "distance"])
        one = ranking.explain(search.k())
        return pd.DataFrame({"digit": one.targets, "distance": one.distances})

    figure.show(
        "nearest-digits",
        digit_tiles.axes(MOST_K, COLUMNS),
        title="The nearest neighbours, in order",
        alt="The training images that are nearest to the query. Those that vote have a label.",
        marks=gallery,
        numbers=numbers,
        pointer=_pick,
        vertical_drag=False,
        handle=lambda: tuple(PLACES[PICKED()] + SIDE / 2),
        height=340,
        beside=["pad", "lead", *pad.CONTROLS],
        data_only=pad.query_only(),
        prediction=search.prediction,
        about=search.about,
    )
    html.show("digit-note", note, "note")


def show_vote(search: DigitSearch) -> None:
    def vote() -> html.Content:
        ranking = search.ranking()
        totals = ranking.explain(search.k()).totals if ranking else {}
        shares, counts = [], []
        for digit, votes in totals.items():
            shares.append(
                html.tag("span", style=f"flex:{votes};background:{palette.colour(digit)}")
            )
            marker = html.swatch(palette.look(digit))
            count = f" has {votes:.3g} {'vote' if votes == 1 else 'votes'}"
            counts.append(html.tag("span", marker, html.bold(f"“{digit}”"), count))
        return [
            html.tag("div", shares, kind="knn-vote-bar"),
            html.tag("div", counts or "No votes", kind="knn-votes"),
        ]

    html.show("digit-vote", vote)


def _has_picked() -> bool:
    return differences.OPEN.get() or PICKED() > 0


def _pick(pointer: Pointer) -> None:
    across, up = pointer.arrow
    under = np.abs(PLACES + SIDE / 2 - pointer.place).sum(axis=1).argmin()
    if across or up:
        PICKED.set(PICKED() + across - up * COLUMNS)
    else:
        PICKED.set(int(under))
    if pointer.phase == "up":
        differences.OPEN.set(True)
