"""What a rare class does to a vote: accuracy stays high while recall falls."""

import numpy as np
import pandas as pd

from knn_core.datasets.generated import Sample
from knn_core.experiments.rare_class import RareClassScores, rare_class_maps, score_rare_class
from knn_core.model import Model
from pages.lesson import alone, layout
from pages.lesson.theory import parts
from pages.shared.figures import figure, html, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.widgets import prose

TRAINING, TEST = Sample("Imbalanced", 200), Sample("Imbalanced", 1000, seed=1)
K = Slider("k", Setting("rare-class-k", 5), 1, 49, 2)  # odd, so that a majority vote has a winner
RULE = Setting("rare-class-rule", "")
RULES = {"majority": "Majority vote", "threshold": "Threshold of 10%"}
THRESHOLDS = {"majority": 0.5, "threshold": 0.1}
MAP_SHAPE = 400, 280


def show() -> None:
    drawing = jobs.cached(Drawing.of_sample, TRAINING)
    common, rare = np.bincount(drawing.numbers)
    layout.question(
        "A rare class",
        "Can KNN find a class that has few points?",
        f"The figure shows {common} healthy people (class A) and only {rare} ill people (class "
        "B). This is **class imbalance**. With a large k, most neighbours are healthy, even near "
        "an ill person.\n\n"
        f"We test the model on {TEST.size:,} other people, who are not drawn. "
        f"{np.count_nonzero(TEST.draw()[1])} of them are ill. **Recall** is the fraction of the "
        "ill people that the model finds.",
        "Increase k. The orange area disappears, and recall falls to 0. But accuracy stays "
        "near 0.9, because most people are healthy.",
    )
    picture, words = layout.columns()
    with words:
        rule = layout.choose("Voting rule", RULE, RULES)
    threshold = THRESHOLDS[rule]
    scores = jobs.cached(score_rare_class, TRAINING, TEST, K.high, threshold)
    maps = jobs.cached(_maps, threshold)
    order = drawing.numbers.argsort(kind="stable")
    rare_on_top = drawing.with_points(drawing.points[order], drawing.targets[order])

    def about() -> list[str]:
        return [f"{len(drawing)} example people", *alone.settings(Model(K())), RULES[rule].lower()]

    with picture:
        K.show()
        html.show("rare-class-scores", lambda: _stats(scores))
        figure.show(
            "rare-class",
            plane.axes(("x", "y"), parts.PLANE, parts.SHAPE),
            title="Decision map with a rare class",
            alt=lambda: f"The training points and the decision map at k = {K()}",
            map=lambda: maps[K()],
            points=[plane.dots(rare_on_top) | {"size": 3.5}],
            legend=list(zip(palette.looks("AB"), ("A (healthy)", "B (ill)"), strict=True)),
            numbers=lambda: _table(scores),
            beside=alone.beside("rare-class-words", "rare-class-scores", RULE, K),
            about=about,
            data_only={"title": alone.question_title("A rare class", about)},
            height=340,
        )
    with words:
        html.finding("rare-class-words", lambda: _sentence(scores))
        prose.paragraph(
            "A majority vote predicts “ill” if most of the neighbours are ill. So its "
            "**threshold** is 50% of the votes. Choose the threshold of 10%. The model finds "
            "more ill people, but it also predicts “ill” more often for people who are "
            "healthy.\n\n"
            "So when a class is rare, check its recall as well as the accuracy."
        )


def _stats(scores: RareClassScores) -> html.Content:
    return [
        html.stat("Test accuracy", f"{scores.accuracy[K() - 1]:.3f}"),
        html.stat("Recall of class B", f"{scores.recall[K() - 1]:.3f}"),
    ]


def _sentence(scores: RareClassScores) -> str:
    return (
        f"At k = {K()}, the model finds {scores.true_positives[K() - 1]} of the {scores.rare} "
        "ill people in the test. It wrongly predicts “ill” for "
        f"{scores.false_positives[K() - 1]} of the healthy people."
    )


def _table(scores: RareClassScores) -> pd.DataFrame:
    columns = {
        "k": np.arange(1, K.high + 1),
        "Test accuracy": scores.accuracy,
        "Recall of class B": scores.recall,
        "B predicted as B": scores.true_positives,
        "A predicted as B": scores.false_positives,
    }
    return pd.DataFrame(columns).iloc[:: K.step]


def _maps(threshold: float) -> dict[int, Mark]:
    """The decision map at each k of the slider, in one shade for each class."""
    xs, ys = plane.pixel_centres(parts.PLANE, *MAP_SHAPE)
    is_rare = rare_class_maps(TRAINING, xs, ys, K.high, threshold)
    return {k: parts.two_class_map(is_rare[k - 1]) for k in range(K.low, K.high + 1, K.step)}
