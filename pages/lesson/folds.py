"""Cross-validation, drawn: training rows, folds and test rows, one round at a time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from knn_core import Model
from knn_core.scoring.cross_validation import Evaluations, score_test_rows
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, Ints
from pages.lesson import alone, layout
from pages.lesson.penguins import DEPTH, KNOWN, LENGTH, SPECIES, TABLE
from pages.lesson.stepper import Stepper
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.settings import Setting

FOLDS = 5
SPLIT, DIVIDE, FIRST_TURN = 1, 2, 3
MEAN, TEST = FIRST_TURN + FOLDS, FIRST_TURN + FOLDS + 1
STEP = Stepper("folds", Setting("lesson-folds-step", 1), TEST)
K = Slider("k", Setting("lesson-folds-k", 5), 1, 25, 1)
STORED, PREDICTED, UNUSED = palette.colour(4), palette.colour(8), palette.NEUTRAL
PALE = 0.4  # the opacity of the rows that are not predicted
LEGEND = (
    ((palette.translucent(STORED, PALE), "square"), "Stored by KNN"),
    ((PREDICTED, "square"), "Predicted"),
    ((palette.translucent(UNUSED, PALE), "square"), "Not used"),
)
LABEL_ROOM = 75  # left of the bars, in rows of the table, which are the x axis' unit


@dataclass(frozen=True, eq=False)
class Scores:
    sizes: Ints  # of the folds
    test_rows: int
    accuracies: Floats  # one row for each fold, and one column for each k from 1
    best_k: int
    test_accuracy: float  # at the best k only: the test rows do not follow the slider

    @property
    def training_rows(self) -> int:
        return int(self.sizes.sum())


def score_penguins() -> Scores:
    """The library's own split and scores, for the two bill features with standard scaling."""
    study = Study.from_columns(TABLE[[LENGTH, DEPTH]], TABLE[SPECIES], "classification", FOLDS)
    folds, ks = study.split.folds(), range(1, K.high + 1)
    accuracies = Evaluations.of(study, folds, Model(), ks, "accuracy").scores
    best_k = int(accuracies.mean(axis=0).round(12).argmax()) + 1
    tested = score_test_rows(study, Model(best_k), "accuracy")
    sizes = np.array([len(fold.scored) for fold in folds])
    return Scores(sizes, len(study.split.test), accuracies, best_k, tested.score)


def show() -> None:
    picture, words = layout.step(
        "Cross-validation, step by step",
        "**Cross-validation** divides the training rows into groups, called folds. We hide one "
        "fold, and KNN uses the other folds to predict the species of each hidden penguin. We do "
        "this for each fold, and average the accuracies.\n\n"
        f"Here there are {FOLDS} folds. The slider does not change that: k is still the number of "
        f"neighbours. The earlier figures showed only {len(KNOWN)} penguins. We now use the full "
        f"table of {len(TABLE)}, with standard scaling of bill length and bill depth.",
    )
    with picture:
        K.show()
        figure.show(
            "folds",
            charts.bare([(-LABEL_ROOM, float(len(TABLE))), (-FOLDS - 2.5, 1.1)]),
            title="How cross-validation uses the rows",
            alt="One bar for each round. It shows which rows KNN stores, and which it predicts.",
            marks=_marks,
            legend=LEGEND,
            numbers=_numbers,
            beside=alone.beside("folds-result", "folds-buttons", K),
            about=["Palmer penguins", f"{FOLDS} folds", *alone.rules(scaling="standard")],
            height=340,
        )
    with words:
        STEP.show(_words)
        html.finding("folds-result", _result)


def _scores() -> Scores:
    return jobs.cached(score_penguins)


def _accuracies() -> Floats:
    return _scores().accuracies[:, K() - 1]


def _words() -> tuple[str, str]:
    if STEP() == SPLIT:
        return (
            "First, hide some rows for a final test",
            "We choose 30% of the rows at random. These are the test rows, and we do not use them "
            "until the last step. The other rows are the training rows. The pale bars show the "
            f"{FOLDS} rounds of cross-validation, which come next.",
        )
    if STEP() == DIVIDE:
        return (
            "Divide the training rows into folds",
            f"We divide the training rows into {FOLDS} parts of almost equal size. Each part is "
            "called a fold.",
        )
    if STEP() < MEAN:
        turn = STEP() - FIRST_TURN + 1
        return (
            f"Round {turn}: predict fold {turn}",
            f"KNN stores the other {FOLDS - 1} folds, and predicts each row of fold {turn}. No row "
            "can vote for itself. The number in the box is the accuracy on this fold.",
        )
    if STEP() == MEAN:
        return (
            "Take the mean",
            "Every training row has now been predicted once. The mean of the accuracies is the "
            "cross-validated accuracy. Change k, and look for the highest mean.",
        )
    return (
        "Use the test rows once",
        "We choose the k with the highest mean. This mean can be a little too high, because we "
        "chose the best of many. So KNN stores all the training rows, and predicts the test rows "
        "once. The test accuracy is our estimate for new penguins.",
    )


def _result() -> str:
    scores, accuracies = _scores(), _accuracies()
    if STEP() == SPLIT:
        return (
            f"KNN with k = {K()} will use {scores.training_rows} training rows. The "
            f"{scores.test_rows} test rows are hidden."
        )
    if STEP() == DIVIDE:
        return (
            f"Each fold has {scores.sizes.min()} or {scores.sizes.max()} rows. Next, we measure "
            f"the accuracy of k = {K()} on each fold."
        )
    if STEP() < MEAN:
        fold = STEP() - FIRST_TURN
        size, accuracy = scores.sizes[fold], accuracies[fold]
        return (
            f"At k = {K()}, {accuracy * size:.0f} of {size} predictions are correct. The accuracy "
            f"is {accuracy:.3f}."
        )
    mean = f"At k = {K()}, the cross-validated accuracy is {accuracies.mean():.3f}."
    if STEP() == MEAN:
        return mean
    return f"{mean} The best k is {scores.best_k}. Its test accuracy is {scores.test_accuracy:.3f}."


def _marks() -> list[Mark]:
    """A bar for the table, and below it one for each turn so far, the mean and the test."""
    scores, accuracies = _scores(), _accuracies()
    edges, end = np.append(0, scores.sizes.cumsum()), scores.training_rows
    folds, training, test = list(pairwise(edges)), (0, end), (end, len(TABLE))
    drawn = [
        _label(0, "Table"),
        marks.text([(end / 2, 0.75)], [f"{end} training rows"], bold=True),
        marks.text(
            [(len(TABLE), 0.75)], [f"{scores.test_rows} test rows"], bold=True, align="right"
        ),
        *_box(0, test, UNUSED),
    ]
    # The rounds still to come are faint, so that the whole plan is visible from the first step.
    for line in range(max(STEP() - DIVIDE, 0) + 1, FOLDS + 1):
        drawn.append(_label(line, f"Round {line}"))
        for number, (start, stop) in enumerate(folds, 1):
            colour, opacity = (PREDICTED, 0.3) if number == line else (STORED, 0.15)
            corners = [(start + 1, -line - 0.4)], [(stop - 1, 0.4 - line)]
            drawn.append(marks.boxes(*corners, colour, opacity))
        drawn.append(marks.text([(sum(folds[line - 1]) / 2, -line)], [f"Fold {line}"], size=13))
    if STEP() == SPLIT:
        return [*drawn, *_box(0, training, STORED)]
    for number, fold in enumerate(folds, 1):
        drawn += _box(0, fold, STORED, f"Fold {number}")
    for turn in range(min(STEP() - DIVIDE, FOLDS)):
        line = turn + 1
        drawn += [_label(line, f"Round {line}"), *_box(line, test, UNUSED)]
        for number, fold in enumerate(folds):
            if number == turn:
                drawn += _box(line, fold, PREDICTED, f"{accuracies[turn]:.3f}")
            else:
                drawn += _box(line, fold, STORED)
    if STEP() >= MEAN:
        mean = f"{accuracies.mean():.3f} at k = {K()}"
        line = FOLDS + 1
        drawn += [_label(line, "Mean"), marks.text([(end / 2, -line)], [mean], bold=True, size=17)]
    if STEP() == TEST:
        line = FOLDS + 2
        drawn += [
            _label(line, "Test"),
            *_box(line, training, STORED, f"k = {scores.best_k} (the best k)"),
            *_box(line, test, PREDICTED, f"{scores.test_accuracy:.3f}"),
        ]
    return drawn


def _label(line: int, words: str) -> Mark:
    return marks.text([(-LABEL_ROOM, -line)], [words], align="left")


def _box(line: int, rows: tuple[int, int], colour: str, words: str = "") -> list[Mark]:
    start, stop = rows
    corners = [(start + 1, -line - 0.4)], [(stop - 1, -line + 0.4)]
    middle = [((start + stop) / 2, -line)]
    if colour == PREDICTED:
        return [marks.boxes(*corners, colour), marks.text(middle, [words], "#fff", bold=True)]
    return [marks.boxes(*corners, colour, PALE), marks.text(middle, [words], size=13)]


def _numbers() -> pd.DataFrame:
    scores = _scores()
    return pd.DataFrame(
        {
            "fold": np.arange(FOLDS) + 1,
            "rows stored": scores.training_rows - scores.sizes,
            "rows predicted": scores.sizes,
            "accuracy": _accuracies(),
        }
    )
