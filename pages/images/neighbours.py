"""The digit's nearest neighbours, their vote, and the pixels that part it from one of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.images import FULL_INK, MOST_K, SIDE, Reader, by_learned_features, digits
from knn_core.explanation import Ranking
from knn_core.support.checks import Floats
from pages.images import pad
from pages.shared.figures import digit_tiles, figure, html, marks, palette
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.queue import Job
from pages.shared.session.settings import Setting

PIXELS, LEARNED = "Pixels", "Learned features"
COMPARED = Setting("digit-compared-by", PIXELS)
PICKED = Slider("Neighbour", Setting("digit-neighbour", 0), 0, MOST_K - 1, 1)
COLUMNS, WORST = 5, 8
PLACES = digit_tiles.places(MOST_K, COLUMNS)
FULL, FAINT, GAP = range(len(digit_tiles.INKS))


def learning() -> Job[Reader]:
    """Everyone shares the one network, and the page does not wait for it."""
    return jobs.start("Training the network", by_learned_features)


@dataclass(frozen=True)
class Search:
    pixels: Reader
    compared: str
    k: Slider[int]

    def reader(self) -> Reader | None:
        return self.pixels if self.compared == PIXELS else learning().final

    def ranking(self) -> Ranking | None:
        """None while the pad is empty, or the network is being trained."""
        image, reader = pad.seen(), self.reader()
        if image is None or reader is None:
            return None
        return jobs.cached(_rank, reader, tuple(image.ravel().tolist()))

    def sentence(self) -> str:
        k, row = self.k(), pad.sample()
        if not (ranking := self.ranking()):
            return "Draw a digit, or pick one." if self.reader() else "The network is learning…"
        said = ranking.explain(k).sentence(f"by {self.compared.lower()}, it")
        return said if row is None else f"{said} Its writer meant {digits()[1].labels[row]}."


def show(search: Search) -> None:
    def gallery() -> list[Mark]:
        k, ranking = search.k(), search.ranking()
        if not ranking:
            return [digit_tiles.image(np.zeros((MOST_K, SIDE, SIDE)), COLUMNS)]
        voters, rows = min(len(ranking.explain(k).rows), MOST_K), ranking.rows[:MOST_K]
        labels = digits()[0].labels[rows]
        frame = PLACES[PICKED()] + np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)]) * SIDE
        inks = np.where(np.arange(MOST_K) < voters, FULL, FAINT)
        under = PLACES[:voters] + np.array([SIDE / 2 - 1.6, -1.4])
        return [
            digit_tiles.image(digits()[0].images[rows], COLUMNS, inks),
            marks.dots(under, palette.looks(range(10)), labels[:voters], size=5.5),
            marks.text(under, [*map(str, labels[:voters])], bold=True, size=17, shift=(17, -1)),
            marks.path(frame, digit_tiles.INKS["gap"], 3),
        ]

    def vote() -> html.Content:
        if not (ranking := search.ranking()):
            return None
        totals = ranking.explain(search.k()).totals
        shares, counts = [], []
        for digit, votes in totals.items():
            shares.append(
                html.tag("span", style=f"flex:{votes};background:{palette.colour(digit)}")
            )
            marker = html.swatch(palette.look(digit))
            counts.append(html.tag("span", marker, f"{votes:.3g} for ", html.bold(str(digit))))
        return [
            html.tag("div", shares, kind="knn-shares"),
            html.tag("div", html.bold("The vote"), counts, kind="knn-votes"),
        ]

    def score() -> str:
        if not (reader := search.reader()):
            return ""
        right, moved = (
            reader.accuracy(pad.SHIFT(), search.k()),
            " moved like this" * bool(pad.SHIFT()),
        )
        faint = "The faint ones have no vote. " * (search.k() < MOST_K and pad.seen() is not None)
        return (
            f"{faint}Of {len(digits()[1].labels)} new digits{moved}, {right:.0%} are read rightly."
        )

    def numbers() -> pd.DataFrame:
        if not (ranking := search.ranking()):
            return pd.DataFrame(columns=["digit", "distance"])
        one = ranking.explain(search.k())
        return pd.DataFrame({"digit": one.targets, "distance": one.distances})

    figure.show(
        "nearest-digits",
        digit_tiles.axes(MOST_K, COLUMNS),
        title=f"The nearest of {len(digits()[0].labels):,} known digits",
        alt=search.sentence,
        marks=gallery,
        numbers=numbers,
        pointer=_pick,
        handle=lambda: tuple(PLACES[PICKED()] + SIDE / 2),
        height=320,
    )
    html.show("digit-vote", vote)
    html.show("digit-score", score, "note")


def show_gaps(search: Search) -> None:
    def pair() -> tuple[Floats, Floats, Ranking] | None:
        image, ranking = pad.seen(), search.ranking()
        if image is None or not ranking:
            return None
        return image, digits()[0].images[ranking.rows[PICKED()]], ranking

    def pictures() -> list[Mark]:
        three = np.zeros((3, SIDE, SIDE))
        if found := pair():
            squares = (found[0] - found[1]) ** 2
            three[:] = *found[:2], FULL_INK * squares / (squares.max() or 1)
        names = ["The digit", f"Neighbour {PICKED() + 1}", "Squared gaps"]
        return [
            digit_tiles.image(three, 3, (FULL, FULL, GAP)),
            digit_tiles.captions(digit_tiles.places(3, 3), names),
        ]

    def working() -> str:
        if not (found := pair()):
            return ""
        squares = np.sort((found[0] - found[1]) ** 2, axis=None)
        total = squares.sum()
        said = (
            f"The 64 squared gaps add up to {total:,.0f}. The distance by pixels is the root of "
            f"that, {total**0.5:.1f}."
        )
        if search.compared == LEARNED:
            nearer = (((digits()[0].images - found[0]) ** 2).sum(axis=(1, 2)) < total - 1e-9).sum()
            return (
                f"{said} By pixels this would be neighbour {nearer + 1:,}, and by learned features "
                f"it is neighbour {PICKED() + 1}."
            )
        if not total:
            return said
        worst = squares[-WORST:].sum() / total
        return f"{said} The {WORST} reddest pixels give {worst:.0%} of the sum."

    def numbers() -> pd.DataFrame:
        ours, theirs = (
            (image.ravel() for image in found[:2]) if (found := pair()) else np.empty((2, 0))
        )
        return pd.DataFrame(
            {"digit": ours, "neighbour": theirs, "squared gap": (ours - theirs) ** 2}
        )

    st.subheader("What makes up the distance", anchor=False)
    st.markdown(
        f"A pixel holds from 0 to {FULL_INK} of ink, and is compared only with the pixel in the "
        "same place. **Pick any neighbour above** to see where it differs."
    )
    figure.show(
        "pixel-gaps",
        digit_tiles.axes(3, 3),
        alt=lambda: f"The digit, neighbour {PICKED() + 1}, and the squared gap at each pixel",
        marks=pictures,
        numbers=numbers,
        height=220,
    )
    html.show("pixel-gaps-words", working)


def _rank(reader: Reader, pixels: tuple[float, ...]) -> Ranking:
    return reader.rank(np.array(pixels))


def _pick(pointer: Pointer) -> None:
    across, up = pointer.arrow
    under = np.abs(PLACES + SIDE / 2 - pointer.place).sum(axis=1).argmin()
    PICKED.set(PICKED() + across - up * COLUMNS if across or up else int(under))
