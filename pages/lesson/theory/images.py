"""A picture is a point too, but the distance between pixels knows nothing of shapes."""

from knn_core.experiments import images
from knn_core.support.checks import Floats
from pages.lesson import examples, layout
from pages.shared.figures import digit_tiles, figure, html, marks
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting

K, DIGIT, COLUMNS = 5, 4, 3  # the digit is a row of those held out
SHIFT = Slider("Shift", Setting("lesson-images-shift", 0.0), 0.0, images.FURTHEST, images.STRIDE)


def show() -> None:
    words, picture = layout.step(
        "Images",
        "A picture of 8 × 8 pixels is a point with 64 features, so KNN can read handwriting. "
        "But it compares each pixel only with the one in the same place. **Slide the digit "
        "sideways**: to you it is unchanged, and to KNN it is something else. The cure is to "
        "measure distance between features that a network has learned, an **embedding**.",
    )
    reader = jobs.result("Reading the digits", images.by_pixels)
    known, held_out = images.digits()

    def moved() -> Floats:
        return images.shifted(held_out.images[DIGIT], SHIFT())

    def sentence() -> str:
        return (
            f"{reader.rank(moved()).explain(K).sentence('it')} Of {len(held_out.labels)} digits "
            f"moved like this, {reader.accuracy(SHIFT(), K):.0%} are read rightly."
        )

    def gallery() -> list[Mark]:
        rows = reader.rank(moved()).rows[:K]
        places = digit_tiles.places(K + 1, COLUMNS)
        names = [
            f"Really a {held_out.labels[DIGIT]}",
            *(f"labelled {n}" for n in known.labels[rows]),
        ]
        return [
            digit_tiles.image([moved(), *known.images[rows]], COLUMNS),
            digit_tiles.captions(places, names),
            marks.query(places[0] + (0.5, 7.5)),
        ]

    with words:
        html.finding("lesson-images-words", sentence)
        examples.to_page("Draw a digit of your own", "images")
    with picture:
        SHIFT.show(lambda shift: f"Moved {shift:.2f} pixels")
        figure.show(
            "digit-and-neighbours",
            digit_tiles.axes(K + 1, COLUMNS),
            title=f"The query, and its {K} nearest neighbours",
            alt=sentence,
            marks=gallery,
        )
