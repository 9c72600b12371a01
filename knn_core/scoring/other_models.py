"""Other kinds of model, scored on the same folds and the same points as KNN.

A forest is slow to fit on a large table, so a small forest is shown until the full one is ready.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knn_core.kernels.threads import THREADS, in_parallel
from knn_core.scoring.cross_validation import Evaluation, scorable_folds
from knn_core.scoring.linear import LinearModel
from knn_core.scoring.measures import MEASURES, measures_for, score, score_either
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.splits import Fold, some_rows
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import by_threshold, positive_class

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 12_000, 1000, 500_000  # that each model learns from
TREES = 100  # scikit-learn's default
SMALL_TREES, SMALL_ROWS, SMALL_CELLS = 20, 1500, 25_000  # the most that the small forest has
SLOW_CELLS = 50_000  # in a fold's training rows, above which a forest of classes is slow to grow
FAR = 1e30  # a forest works in single precision, and refuses what that cannot hold
STEP = 0.04  # seconds of growing trees between reports of progress

LINEAR, FOREST, SMALL_FOREST = "linear model", "random forest", "small random forest"
# Takes encoded rows, their targets and queries. Returns class probabilities, or values.
Predictor = Callable[[Encoder, Target, Floats, Progress], Floats]


@dataclass(frozen=True, eq=False)
class OtherModels:
    """Each other model's score in each fold, as far as known. Sentences are plain text."""

    measure: str
    scores: Mapping[str, Floats]
    note: str = ""  # on the sample, if they learnt from one
    # For two classes: each fold's actual classes, and each model's positive probabilities.
    actual: tuple[Target, ...] = ()
    chances: Mapping[str, tuple[Floats, ...]] = field(default_factory=dict)
    positive: int = 1
    provisional: str = ""  # describes the small forest, while it replaces the full one

    def at(self, threshold: float | None) -> "OtherModels":
        """Their scores when, like KNN, they predict the positive class from this threshold up."""
        if threshold is None or not self.chances or MEASURES[self.measure].of_shares:
            return self

        def fold_score(actual: Target, chances: Floats) -> float:
            return score(actual, by_threshold(chances, threshold, self.positive), self.measure)[0]

        scores = {
            name: np.array(list(map(fold_score, self.actual, folds)))
            for name, folds in self.chances.items()
        }
        return replace(self, scores=scores)

    def beside(self, knn: Evaluation) -> dict[str, float]:
        """The mean score of each model, including KNN and the baseline."""
        means = {name: float(scores.mean()) for name, scores in self.scores.items()}
        return {"baseline": knn.baseline, "KNN": knn.score, **means}

    def sentence(self, knn: Evaluation) -> str:
        """Say which models are significantly better or worse than KNN.

        KNN is never said to equal or beat the small forest, since the full one may be better.
        """
        text, means = MEASURES[self.measure].text, self.beside(knn)

        def named(names: list[str]) -> str:
            return " and ".join(f"the {name} ({text(means[name])})" for name in names)

        beats = partial(clearly_above, test_to_train=knn.test_to_train)
        ahead = [name for name, theirs in self.scores.items() if beats(theirs, knn.scores)]
        others = [name for name in self.scores if name not in (*ahead, SMALL_FOREST)]
        behind = [name for name in others if beats(knn.scores, self.scores[name])]
        level = [name for name in others if name not in behind]
        sentences = [f"On these folds, KNN scores {text(knn.score)}."]
        for relation, names in [
            ("is worse than", ahead),
            ("is better than", behind),
            ("is not clearly different from", level),
        ]:
            if names:
                sentences.append(f"It {relation} {named(names)}.")
        if SMALL_FOREST in self.scores and SMALL_FOREST not in ahead:
            sentences.append(
                f"It is not clearly worse than {named([SMALL_FOREST])}, but it may be worse than "
                "the full forest."
            )
        if self.note:
            sentences.append("However, KNN used more training rows.")
        return " ".join(sentences)


def score_other_models(study: Study, progress: Progress = SILENT) -> OtherModels:
    """Cross-validate a linear model and then a random forest, on standardised points.

    The results so far are shown to `progress`. On a large table they include a small forest.
    """
    target, measure = study.target, measures_for(study.target)[0]
    folds, positive = study.split.folds(), positive_class(target)
    folds = [folds[place] for place in scorable_folds(target, folds, measure)]
    breadth = max(encoded_width(study.features), len(target.labels))
    most = int(np.clip(MOST_CELLS // breadth, FEWEST_ROWS, MOST_ROWS))
    longest = max(len(fold.train) for fold in folds)
    answers = tuple(target.take(fold.scored) for fold in folds)
    result = OtherModels(measure, {}, actual=answers, positive=positive)
    if longest > most:
        note = f"In each fold, the other models use a sample of {most:,} of the training rows."
        result = replace(result, note=note)

    def adding(name: str, predict: Predictor, rows: int, progress: Progress) -> OtherModels:
        scores, chances = [], []
        for fold, part in progress.over(folds):
            sample = Fold(some_rows(fold.train, rows), fold.scored)
            predicted, shares = _predict_fold(study, sample, predict, positive, part)
            actual = target.take(fold.scored)
            scores.append(score_either(actual, predicted, shares, measure, positive)[0])
            chances.append(shares)
        added = replace(result, scores={**result.scores, name: np.array(scores)})
        if len(target.labels) != 2:
            return added
        return replace(added, chances={**result.chances, name: tuple(chances)})

    # The full forest takes nearly all the time, so the fraction that is reported is its own.
    beforehand = Progress(lambda _: progress.advance(0))
    progress.show(result := adding(LINEAR, _linear, most, beforehand))
    if _is_slow(longest * breadth, target):
        rows = min(int(np.clip(SMALL_CELLS // breadth, SMALL_ROWS // 10, SMALL_ROWS)), longest)
        first = adding(SMALL_FOREST, partial(_forest, SMALL_TREES), rows, beforehand)
        provisional = (
            f"This is a first comparison. The small forest has {SMALL_TREES} trees, and uses "
            f"{rows:,} training rows in each fold. The full forest will replace it."
        )
        progress.show(replace(first, provisional=provisional))
    return adding(FOREST, partial(_forest, TREES), most, progress)


def _is_slow(cells: int, target: Target) -> bool:
    """A regression's trees try every column at each split, and take about three times as long."""
    return cells * (1 if target.is_classes else 3) > SLOW_CELLS


def _predict_fold(
    study: Study, fold: Fold, predict: Predictor, positive: int, progress: Progress
) -> tuple[NDArray, Floats]:
    """Return a column of predictions, and a column of probabilities of the positive class."""
    encoder, known = Encoder(study.features, fold.train, "standard"), study.target.take(fold.train)
    queries = encoder.transform(study.features.take(fold.scored)).clip(-FAR, FAR)
    present = np.unique(known.values)
    if len(present) == 1:  # which a linear classifier refuses
        found = np.full((len(queries), 1), 1.0 if known.is_classes else present[0])
    else:
        found = predict(encoder, known, queries, progress).reshape(len(queries), -1)
    if not known.is_classes:
        return found, found
    chances = found[:, present == positive].sum(axis=1, keepdims=True).round(12)
    return present[found.argmax(axis=1), None], chances


def _linear(encoder: Encoder, known: Target, queries: Floats, progress: Progress) -> Floats:
    """Logistic regression, or the ridge regression that adjusts neighbours."""
    model = LinearModel.fit(encoder.points, known, encoder.owners, ridge=True)
    return model.probabilities(queries) if known.is_classes else model.predict(queries)


def _forest(
    trees: int, encoder: Encoder, known: Target, queries: Floats, progress: Progress
) -> Floats:
    """The default forest with seed 0, a few trees at a time, so that it can be stopped.

    The trees draw their seeds from one stream, so they are the same however they are batched.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if known.is_classes else RandomForestRegressor
    # Converted once, for all batches.
    single, asked = encoder.points.astype(np.float32), queries.astype(np.float32)
    # Small trees spend their time in Python, where a second thread would only wait.
    threads = THREADS if _is_slow(single.size, known) else 1
    grown, batch, total = 0, 1, np.zeros(())
    sums: dict[int, Floats] = {}

    def grow(start: int, stop: int) -> None:
        seeds = np.random.RandomState(0)
        seeds.randint(np.iinfo(np.int32).max, size=grown + start)  # those of the earlier trees
        forest = kind(stop - start, random_state=seeds).fit(single, known.values)
        found = forest.predict_proba(asked) if known.is_classes else forest.predict(asked)
        sums[start] = (stop - start) * found

    while grown < trees:
        began, count = time.perf_counter(), min(threads * batch, trees - grown)
        in_parallel(grow, count, batch)
        total = total + sum(sums.pop(start) for start in sorted(sums))
        grown += count
        batch = max(int(batch * STEP / (time.perf_counter() - began)), 1)
        progress.advance(grown / trees)
    return (total / trees).round(12) if known.is_classes else total / trees
