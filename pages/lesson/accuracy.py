"""Accuracy, measured twice on the known penguins: training accuracy, and leave-one-out."""

import numpy as np
import pandas as pd

from knn_core import Model
from knn_core.support.checks import Ints
from pages.lesson import alone, layout
from pages.lesson.penguins import BILLS, SHAPE
from pages.lesson.pictures import own_predictions
from pages.shared.figures import html, marks, plane
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

K = Slider("k", Setting("lesson-accuracy-k", 1), 1, 15, 1)
MEASURE = Setting("lesson-accuracy", "")
MEASURES = {"training": "Training accuracy", "left_out": "Leave-one-out accuracy"}
EXPLANATIONS = {
    "training": "For **training accuracy**, we use each stored penguin as a query. If k is 1, "
    "its nearest neighbour is the same penguin, at distance 0. So the prediction is correct, "
    "unless a penguin of another species has the same measurements. This tells us nothing about "
    "a new penguin.\n\n"
    "Now choose **Leave-one-out accuracy**, which hides the penguin that it predicts.",
    "left_out": "For **leave-one-out accuracy**, we remove one penguin, and predict it from all "
    "the others. We repeat this for every penguin.\n\n"
    "No penguin votes for itself, so the result is a good estimate for new penguins.",
}


def show() -> None:
    picture, words = layout.step(
        "How often is KNN correct?",
        "Each training point is one row of a table, so it is also called a **training row**. We "
        "can predict the species of each row, and compare it with the real species. The fraction "
        "of correct predictions is the **accuracy**.",
        main=True,
    )

    def predicted() -> Ints:
        found = jobs.cached(own_predictions, BILLS, K.high)
        return (found.training if measure == "training" else found.left_out)[:, K() - 1]

    def sentence() -> str:
        correct = int((predicted() == BILLS.numbers).sum())
        accuracy = correct / len(BILLS)
        return (
            f"At k = {K()}, {correct} of {len(BILLS)} predictions are correct. The "
            f"{MEASURES[measure].lower()} is {accuracy:.3f}, or {accuracy:.1%}."
        )

    def about() -> list[str]:
        return ["Palmer penguins", *alone.settings(Model(K())), MEASURES[measure].lower()]

    def rings() -> list[marks.Mark]:
        wrong = BILLS.points[predicted() != BILLS.numbers]
        return [marks.rings(wrong, size=11)] if len(wrong) else []

    def numbers() -> pd.DataFrame:
        return BILLS.table.assign(prediction=np.array(BILLS.labels)[predicted()])

    title = "Penguins, with a ring on each wrong prediction"
    with picture:
        with layout.row():
            measure = layout.choose("Kind of accuracy", MEASURE, MEASURES)
            K.show()
        plane.show(
            "accuracy",
            BILLS,
            lambda: Model(K()),
            title=title,
            alt=lambda: f"The known penguins. A ring marks each wrong prediction at k = {K()}.",
            numbers=numbers,
            map=False,
            over=rings,
            size=SHAPE,
            beside=alone.beside("accuracy-result", MEASURE, K),
            about=about,
            data_only={"title": alone.question_title("Known penguins", about)},
            height=320,
        )
    with words:
        html.finding("accuracy-result", sentence)
        prose.paragraph(EXPLANATIONS[measure])
