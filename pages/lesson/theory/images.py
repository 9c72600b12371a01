"""An image is a point too, but the distance between pixels does not measure shape."""

import pandas as pd

from knn_core.experiments import images
from knn_core.model import Model
from knn_core.support.checks import Floats
from pages.lesson import alone, examples, layout
from pages.shared.figures import digit_tiles, figure, html, marks
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.questions import Prediction
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

K, DIGIT, COLUMNS = 5, 4, 3  # DIGIT is a position among the test images
SHIFT = Slider("Shift", Setting("lesson-images-shift", 0.0), 0.0, images.FURTHEST, images.STRIDE)


def show() -> None:
    layout.question(
        "Images",
        "Can KNN recognise a handwritten digit?",
        "An image of 8 × 8 pixels is a point with 64 features: one for each pixel. The distance "
        "compares each pixel only with the pixel at the same position in the other image.\n\n"
        "These 64 features work well, because the pixels are not random. Together they show the "
        "digit.",
        "Drag the slider to move the digit to the right. You still see the same digit, but its "
        "nearest neighbours change, and the prediction becomes wrong.",
    )
    picture, words = layout.columns()
    reader = jobs.result("Classifying the digits", images.by_pixels)
    training, test = images.digits()

    def moved() -> Floats:
        return images.shifted(test.images[DIGIT], SHIFT())

    def sentence() -> str:
        prediction = reader.rank(moved()).explain(K).prediction
        images_are = "test images" if SHIFT() == 0 else "test images, all moved in the same way"
        return (
            f"The digit is {test.labels[DIGIT]}, and KNN predicts {prediction}. The accuracy is "
            f"{reader.accuracy(SHIFT(), K):.3f} on {len(test.labels)} {images_are}."
        )

    def gallery() -> list[Mark]:
        rows = reader.rank(moved()).rows[:K]
        places = digit_tiles.places(K + 1, COLUMNS)
        names = ["Query", *(f"Class {n}" for n in training.labels[rows])]
        return [
            digit_tiles.image([moved(), *training.images[rows]], COLUMNS),
            digit_tiles.captions(places, names),
            marks.query(places[0] + (0.5, 7.5)),
        ]

    def about() -> list[str]:
        return ["Digits data", *alone.settings(Model(K))]

    def prediction() -> Prediction:
        return Prediction(tuple("0123456789"), str(reader.rank(moved()).explain(K).prediction))

    def numbers() -> pd.DataFrame:
        vote = reader.rank(moved()).explain(K)
        return pd.DataFrame({"Class of the neighbour": vote.targets, "Distance": vote.distances})

    with words:
        html.finding("lesson-images-words", sentence)
        prose.paragraph(
            "A better way is to describe each image by its shape, not by its pixels. Another "
            "program turns the shape into a list of numbers, called an **embedding**. The "
            "embedding changes less when the digit moves."
        )
        examples.to_page("Draw your own digit", "images")
    with picture:
        SHIFT.show(lambda shift: f"Moved by {shift:.2f} pixels" if shift else "Not moved")
        figure.show(
            "digit-and-neighbours",
            digit_tiles.axes(K + 1, COLUMNS),
            title=f"A digit and its {K} nearest neighbours",
            alt=f"A handwritten digit, and the {K} training images that are nearest to it",
            marks=gallery,
            numbers=numbers,
            beside=alone.beside("lesson-images-words", SHIFT),
            about=about,
            prediction=prediction,
            data_only={
                "title": alone.question_title("The query", about),
                "chart": digit_tiles.axes(1, 1),
                "marks": lambda: [digit_tiles.image([moved()], 1)],
            },
        )
        prose.caption(
            "These images are not sharp. To see the digits better, move back from your screen."
        )
