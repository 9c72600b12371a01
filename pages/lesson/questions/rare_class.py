"""What a rare class does to a vote: accuracy stays high while recall falls."""

import numpy as np
import pandas as pd

from knn_core.datasets.generated import Sample
from knn_core.experiments.rare_class import RareClassScores, rare_class_maps, score_rare_class
from pages.lesson import introduction, layout
from pages.lesson.theory import parts
from pages.shared.figures import figure, html, marks, palette, plane
from pages.shared.figures.marks import SHADES, Mark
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
    introduction.show(
        "A rare class",
        "What does a rare class do to a vote?",
        f"Class A has {common} training points, and class B has only {rare}. This is **class "
        "imbalance**. Imagine that B is a disease. With a large k, most neighbours are A, even "
        "near the B points.\n\n"
        "Accuracy hides this problem, so we also measure **recall**: the fraction of the real B "
        "points that the model predicts as B.",
        "Increase k. The area where the model predicts B disappears, and recall falls to 0. "
        "But accuracy stays near 0.9.\n\n"
        "Then choose the threshold of 10%. The model now predicts B if at least 10% of the "
        "neighbours are B.",
    )
    words, picture = layout.columns()
    with words:
        threshold = THRESHOLDS[layout.choose("Voting rule", RULE, RULES)]
    scores = jobs.cached(score_rare_class, TRAINING, TEST, K.high, threshold)
    maps = jobs.cached(_maps, threshold)
    with picture:
        K.show()
        html.show("rare-class-scores", lambda: _stats(scores))
        figure.show(
            "rare-class",
            plane.axes(("x", "y"), parts.PLANE, parts.SHAPE),
            title="The background shows the predicted class",
            alt=lambda: f"The training points and the decision map. {_sentence(scores)}",
            map=lambda: maps[K()],
            points=[plane.dots(drawing) | {"size": 3.5}],
            legend=list(zip(palette.looks("AB"), ("A (common)", "B (rare)"), strict=True)),
            numbers=lambda: _table(scores),
            height=340,
        )
    with words:
        html.finding("rare-class-words", lambda: _sentence(scores))
        prose.paragraph(
            "A lower threshold finds more of the B points. It also predicts B for more of the A "
            "points, so accuracy falls. This is acceptable when it is dangerous to miss a B.\n\n"
            "With class imbalance, compare models by F1 or balanced accuracy."
        )


def _stats(scores: RareClassScores) -> html.Content:
    return [
        html.stat("Test accuracy", f"{scores.accuracy[K() - 1]:.3f}"),
        html.stat("Recall of class B", f"{scores.recall[K() - 1]:.3f}"),
    ]


def _sentence(scores: RareClassScores) -> str:
    return (
        f"At k = {K()}, the model predicts B for {scores.true_positives[K() - 1]} of the "
        f"{scores.rare} test points of class B, and for {scores.false_positives[K() - 1]} of the "
        f"{scores.common} test points of class A. Its accuracy is {scores.accuracy[K() - 1]:.3f}. "
        f"The baseline, which always predicts A, has accuracy {scores.baseline:.3f}."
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
    codes, colours = is_rare.astype(np.uint8) * SHADES + SHADES // 2, palette.COLOURS[:2]
    return {
        k: marks.image(codes[k - 1], parts.PLANE, colours, shades=SHADES)
        for k in range(K.low, K.high + 1, K.step)
    }
