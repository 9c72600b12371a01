"""Whether KNN is the right tool: other kinds of model, on the same folds and the same points."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from knn_core.scoring.cross_validation import Evaluation, telling_folds
from knn_core.scoring.measures import MEASURES, measures_for, score, score_either
from knn_core.scoring.preparation import Encoder, encoded_width
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.splits import some_rows
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.progress import SILENT, Progress
from knn_core.support.target import Target
from knn_core.voting import by_threshold, positive_class

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 12_000, 1000, 500_000  # that a rival learns from
TREES = 100  # scikit-learn's default
FAR = 1e30  # a forest works in single precision, and refuses what that cannot hold
STEP = 0.04  # seconds of growing trees between reports of progress


@dataclass(frozen=True, eq=False)
class Rivals:
    """Each rival's score in each fold, as far as they have got. Sentences are plain text."""

    measure: str
    scores: Mapping[str, Floats]
    note: str = ""  # on the sample, if they learnt from one
    # Of two classes: each fold's actual classes, and each rival's chances of the positive one.
    actual: tuple[Target, ...] = ()
    chances: Mapping[str, tuple[Floats, ...]] = field(default_factory=dict)
    positive: int = 1

    def at(self, threshold: float | None) -> "Rivals":
        """Their scores when, like KNN, they predict the positive class from this chance up."""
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
        """Everyone's mean score."""
        means = {name: float(scores.mean()) for name, scores in self.scores.items()}
        return {"baseline": knn.baseline, "KNN": knn.score, **means}

    def sentence(self, knn: Evaluation) -> str:
        """Who does better, where the folds leave little doubt."""
        text, means = MEASURES[self.measure].text, self.beside(knn)

        def named(names: list[str]) -> str:
            return " and ".join(f"the {name} ({text(means[name])})" for name in names)

        beats = partial(clearly_above, test_to_train=knn.test_to_train)
        ahead = [name for name, theirs in self.scores.items() if beats(theirs, knn.scores)]
        behind = [name for name, theirs in self.scores.items() if beats(knn.scores, theirs)]
        level = [name for name in self.scores if name not in ahead + behind]
        findings = [
            f"{relation} {named(names)}"
            for relation, names in [
                ("does worse than", ahead),
                ("does better than", behind),
                ("cannot be told apart from", level),
            ]
            if names
        ]
        sample = ", though KNN learnt from more rows" if self.note else ""
        return f"On these folds, KNN ({text(knn.score)}) {', and '.join(findings)}{sample}."


def score_rivals(study: Study, progress: Progress = SILENT) -> Rivals:
    """Cross-validate a linear model and then a random forest, on standardised points."""
    target, measure = study.target, measures_for(study.target)[0]
    folds, positive = study.split.folds(), positive_class(target)
    folds = [folds[place] for place in telling_folds(target, folds, measure)]
    breadth = max(encoded_width(study.features), len(target.labels))
    most = int(np.clip(MOST_CELLS // breadth, FEWEST_ROWS, MOST_ROWS))
    answers = tuple(target.take(fold.scored) for fold in folds)
    result = Rivals(measure, {}, actual=answers, positive=positive)
    if any(len(fold.train) > most for fold in folds):
        note = f"In each fold, the rivals learn from a sample of {most:,} of the training rows."
        result = replace(result, note=note)

    for (name, predict), share in progress.over(list(RIVALS.items())):
        scores, chances = [], []
        for fold, part in share.over(folds):
            rows = some_rows(fold.train, most)
            encoder, known = Encoder(study.features, rows, "standard"), target.take(rows)
            queries = encoder.transform(study.features.take(fold.scored))
            queries = queries.clip(-FAR, FAR)
            present = np.unique(known.values)
            if len(present) == 1:  # which a linear classifier refuses
                found = np.full((len(queries), 1), 1.0 if target.is_classes else present[0])
            else:
                found = predict(encoder.points, known, queries, part).reshape(len(queries), -1)
            predicted = shares = found
            if target.is_classes:
                predicted = present[found.argmax(axis=1), None]
                shares = found[:, present == positive].sum(axis=1, keepdims=True).round(12)
            actual = target.take(fold.scored)
            scores.append(score_either(actual, predicted, shares, measure, positive)[0])
            chances.append(shares)
        result = replace(result, scores={**result.scores, name: np.array(scores)})
        if len(target.labels) == 2:
            result = replace(result, chances={**result.chances, name: tuple(chances)})
        progress.show(result)
    return result


def _linear(points: Floats, known: Target, queries: Floats, progress: Progress) -> Floats:
    """Logistic or ridge regression: the chance of each class that is present, or the value."""
    from sklearn.linear_model import LogisticRegression, Ridge

    if not known.is_classes:
        return Ridge().fit(points, known.values).predict(queries)
    return LogisticRegression(max_iter=1000).fit(points, known.values).predict_proba(queries)


def _forest(points: Floats, known: Target, queries: Floats, progress: Progress) -> Floats:
    """The default forest with seed 0, a few trees at a time, so that it can be stopped.

    The trees draw their seeds from one stream, so they are the same however they are batched.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if known.is_classes else RandomForestRegressor
    seeds, grown, batch, total = np.random.RandomState(0), 0, 1, np.zeros(())
    while grown < TREES:
        start = time.perf_counter()
        forest = kind(batch, random_state=seeds).fit(points, known.values)
        found = forest.predict_proba(queries) if known.is_classes else forest.predict(queries)
        total, grown = total + batch * found, grown + batch
        batch = min(max(int(batch * STEP / (time.perf_counter() - start)), 1), TREES - grown)
        progress.advance(grown / TREES)
    return (total / TREES).round(12) if known.is_classes else total / TREES


RIVALS: dict[str, Callable[[Floats, Target, Floats, Progress], Floats]] = {
    "linear model": _linear,
    "random forest": _forest,
}
