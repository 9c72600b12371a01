"""How each pixel contributes to the distance between the digit and one of its neighbours."""

import numpy as np
import pandas as pd

from knn_core.experiments.images import FULL_INK, MOST_K, SIDE, digits
from knn_core.ranking import Ranking
from knn_core.support.checks import Floats
from pages.images import pad
from pages.images.search import LEARNED, DigitSearch
from pages.shared.figures import digit_tiles, figure, html
from pages.shared.figures.digit_tiles import DIFFERENCE, FULL
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

OPEN = Setting("digit-distance-open", False)
PICKED = Slider("Neighbour", Setting("digit-neighbour", 0), 0, MOST_K - 1, 1)
LARGEST = 8  # the sentence gives the contribution of this many pixels


def show(search: DigitSearch) -> None:
    if not (section := controls.section("How is the distance computed?", OPEN)):
        return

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
        names = ["Query", f"Neighbour {PICKED() + 1}", "Difference²"]
        return [
            digit_tiles.image(three, 3, (FULL, FULL, DIFFERENCE)),
            digit_tiles.captions(digit_tiles.places(3, 3), names),
        ]

    def working() -> str:
        if not (found := pair()):
            return ""
        squares = np.sort((found[0] - found[1]) ** 2, axis=None)
        total = squares.sum()
        said = (
            f"The sum of the 64 squared differences is {total:,.0f}. The Euclidean distance is the "
            f"square root of that sum: {total**0.5:.1f}."
        )
        if search.compared == LEARNED:
            nearer = (((digits()[0].images - found[0]) ** 2).sum(axis=(1, 2)) < total - 1e-9).sum()
            return (
                f"{said} With pixels as features, this image is neighbour {nearer + 1:,}. With "
                f"learned features, it is neighbour {PICKED() + 1}."
            )
        if not total:
            return said
        share = squares[-LARGEST:].sum() / total
        return f"{said} The {LARGEST} largest differences contribute {share:.0%} of the sum."

    def numbers() -> pd.DataFrame:
        query, neighbour = np.empty((2, 0))
        if found := pair():
            query, neighbour = found[0].ravel(), found[1].ravel()
        rows, columns = np.divmod(np.arange(len(query)), SIDE)
        return pd.DataFrame(
            {
                "row": rows + 1,
                "column": columns + 1,
                "query": query,
                "neighbour": neighbour,
                "squared difference": (query - neighbour) ** 2,
            }
        )

    left, right = section.columns(2, gap="medium")
    with left:
        figure.show(
            "pixel-differences",
            digit_tiles.axes(3, 3),
            title="The squared difference at each pixel",
            alt=lambda: f"The query, neighbour {PICKED() + 1}, and their squared differences",
            marks=pictures,
            numbers=numbers,
            height=220,
            beside=["pixel-differences-words", "slider-digit-shift", "pad-buttons"],
            about=search.about,
        )
    with right:
        prose.paragraph(
            f"Each pixel has a value from 0 (no ink) to {FULL_INK} (full of ink). KNN compares it "
            "only with the pixel at the same position in the other image. Dark red marks a large "
            "difference. Click another neighbour above to compare it with the query."
        )
        html.show("pixel-differences-words", lambda: html.tag("p", working()), announced=True)
