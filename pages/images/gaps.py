"""The pixels that part the digit from one of its neighbours."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.images import FULL_INK, SIDE, digits
from knn_core.explanation import Ranking
from knn_core.support.checks import Floats
from pages.images import pad
from pages.images.neighbours import PICKED
from pages.images.search import LEARNED, Search
from pages.shared.figures import digit_tiles, figure, html
from pages.shared.figures.digit_tiles import FULL, GAP
from pages.shared.figures.marks import Mark

WORST = 8


def show(search: Search) -> None:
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
