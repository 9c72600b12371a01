"""How every held-out digit fares when it is moved sideways."""

import pandas as pd
import streamlit as st

from knn_core.experiments.images import FURTHEST, LAYERS, SHIFTS, Reader, digits
from pages.images.pad import SHIFT
from pages.images.search import LEARNED, PIXELS, Search, learning
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark

LOOKS = {PIXELS: palette.look(1), LEARNED: palette.look(0)}


def show(search: Search) -> None:
    def readers() -> dict[str, Reader]:
        learned = learning().final
        return {PIXELS: search.pixels} | ({LEARNED: learned} if learned else {})

    def table() -> dict[str, list[float]]:
        return {
            name: each.accuracies[:, search.k() - 1].tolist() for name, each in readers().items()
        }

    def curves() -> list[Mark]:
        drawn = [marks.rule(SHIFT())]
        for name, scores in table().items():
            places = list(zip(SHIFTS, scores, strict=True))
            drawn.append(marks.path(places, LOOKS[name][0], 3))
            drawn.append(marks.dots(places[SHIFTS.index(SHIFT())], [LOOKS[name]], size=7))
        return drawn

    def sentence() -> str:
        scores = (
            f"{each.accuracy(SHIFT(), search.k()):.2f} by {name.lower()}"
            for name, each in readers().items()
        )
        moved = f"a shift of {SHIFT():g}".replace("-", "−") if SHIFT() else "no shift"
        return f"With {moved} and k = {search.k()}, accuracy is {' and '.join(scores)}."

    st.subheader("Pixels fail, and learned features hold", anchor=False)
    html.finding("shift-words", sentence)
    html.progress(learning())
    figure.show(
        "accuracy-by-shift",
        charts.chart(
            [],
            charts.axis(
                "Shift to the right, in pixels", range=[-FURTHEST - 0.1, FURTHEST + 0.1], dtick=1
            ),
            charts.axis(f"Accuracy on {len(digits()[1].labels)} new digits", range=[0, 1.05]),
        ),
        alt=sentence,
        legend=[(look, name) for name, look in LOOKS.items()],
        marks=curves,
        pointer=SHIFT.drag,
        vertical_drag=False,
        handle=lambda: (SHIFT(), search.pixels.accuracy(SHIFT(), search.k())),
        numbers=lambda: pd.DataFrame({"Shift": SHIFTS} | table()),
        height=260,
    )
    st.markdown(
        "A small neural network learned to name shifted copies of the known digits, and the "
        f"{LAYERS[-1]} numbers in its last hidden layer are an **embedding**: a place for each "
        "image, where near means alike. **Vector search**, which finds similar photos, songs and "
        "passages of text, is KNN on embeddings."
    )
