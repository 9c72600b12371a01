"""The test accuracy when every test digit is shifted left or right."""

import pandas as pd

from knn_core.experiments.images import FURTHEST, LAYERS, SHIFTS, DigitClassifier, digits
from pages.images.pad import SHIFT, shift_words
from pages.images.search import DATA, LEARNED, PIXELS, DigitSearch, learning
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

OPEN = Setting("digit-accuracy-open", False)
LOOKS = {PIXELS: palette.look(1), LEARNED: palette.look(0)}


def show(search: DigitSearch) -> None:
    if not (section := controls.section("How does a shift change the accuracy?", OPEN)):
        return

    def classifiers() -> dict[str, DigitClassifier]:
        learned = learning().final
        return {PIXELS: search.pixels} | ({LEARNED: learned} if learned else {})

    def table() -> dict[str, list[float]]:
        return {
            name: each.accuracies[:, search.k() - 1].tolist()
            for name, each in classifiers().items()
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
            f"{each.accuracy(SHIFT(), search.k()):.2f} for {name.lower()}"
            for name, each in classifiers().items()
        )
        return f"At k = {search.k()} and {shift_words()}, test accuracy is {' and '.join(scores)}."

    left, right = section.columns(2, gap="medium")
    with left:
        figure.show(
            "accuracy-by-shift",
            charts.chart(
                [],
                charts.axis(
                    "Shift to the right (pixels)", range=[-FURTHEST - 0.1, FURTHEST + 0.1], dtick=1
                ),
                charts.axis("Test accuracy", range=[0, 1.05]),
            ),
            title=f"Accuracy on {len(digits()[1].labels)} shifted test images",
            alt="A line chart of test accuracy at each shift, for pixels and for learned features.",
            legend=[(look, name) for name, look in LOOKS.items()],
            marks=curves,
            pointer=SHIFT.drag,
            vertical_drag=False,
            handle=lambda: (SHIFT(), search.pixels.accuracy(SHIFT(), search.k())),
            numbers=lambda: pd.DataFrame({"Shift": SHIFTS} | table()),
            height=280,
            beside=["shift-words", "slider-k", "slider-digit-shift"],
            about=[DATA, "Euclidean distance"],
        )
    with right:
        html.finding("shift-words", sentence)
        if search.compared != LEARNED:  # otherwise the top of the page shows the progress
            html.progress(learning())
        prose.paragraph(
            "A shift changes many pixels, so KNN on pixels loses accuracy. Learned features change "
            "much less.\n\n"
            "We trained a small neural network to classify shifted copies of the training images. "
            f"Its last hidden layer gives {LAYERS[-1]} numbers for each image. These numbers are "
            "an embedding: similar images get similar numbers.\n\n"
            "Vector search is KNN on embeddings. It finds similar photos, songs and texts."
        )
