"""The verdict on a model: its score, what to compare that with, and what could mislead."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, Evaluations, check_ks, predict_folds
from knn_core.scoring.dependence import CLEARLY_LOWER
from knn_core.scoring.measures import MEASURES, can_score, measures_for, score_answers
from knn_core.scoring.splits import Fold, Split
from knn_core.scoring.study import Scheme, Study
from knn_core.scoring.tuning import tune_rows
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import listed, quoted
from knn_core.voting import Answers, positive_class


@dataclass(frozen=True, eq=False)
class Assessment:
    """A cross-validated score on the training rows. Its sentences are plain text."""

    score: float
    baseline: float
    scheme: Scheme
    headline: str
    cautions: tuple[str, ...]  # what would change the conclusion
    block_score: float | None  # in blocks of consecutive rows, where that is clearly lower
    evaluation: Evaluation


@dataclass(frozen=True, eq=False)
class Assessments:
    """An `Assessment` at each of several k, with no further search."""

    study: Study
    in_folds: Evaluations
    in_blocks: Evaluations | None
    # If each fold had a model of its own, those models: the folds' and then the blocks'.
    tuned: tuple[Model, ...] = ()

    def at(self, k: int, threshold: float | None = None) -> Assessment:
        study, result = self.study, self.in_folds.at(k, threshold)
        cautions, text = _cautions(study, result), MEASURES[result.measure].text
        lower = self.in_blocks.at(k, threshold).score if self.in_blocks else None
        if lower is not None and result.score - lower > CLEARLY_LOWER / 10:
            cautions.append(
                f"Blocks of consecutive rows score {text(lower)}, against {text(result.score)} "
                "shuffled, so rows that are close in the file resemble each other. If a column "
                "says who or when, make it the group or the time."
            )
        else:
            lower = None
        headline = headline_of(study, result, bool(self.tuned), lower)
        return Assessment(
            result.score, result.baseline, study.scheme, headline, tuple(cautions), lower, result
        )


@dataclass(frozen=True, eq=False)
class Tuning:
    """The tuned model and its honest score, as far as they have got."""

    model: Model
    measure: str
    chosen: bool = False  # whether `model` is final
    fold_models: tuple[Model, ...] = ()  # each chosen without the rows of its fold
    scores: tuple[float, ...] = ()  # of those models, on those rows
    assessments: Assessments | None = None

    @property
    def assessment(self) -> Assessment | None:
        return self.at(None)

    def at(self, threshold: float | None) -> Assessment | None:
        return self.assessments.at(self.model.k, threshold) if self.assessments else None


def tune_and_assess(study: Study, start: Model = Model(), progress: Progress = SILENT) -> Tuning:  # noqa: B008
    """Tune on all the training rows, and then in each fold to score that way of choosing.

    The scaling, tie rule and threshold of `start` are kept.
    """
    result = Tuning(start, measures_for(study.target)[0])

    def report(**news: Any) -> None:
        nonlocal result
        progress.show(result := replace(result, **news))

    def add_fold(model: Model, scores: Iterable[float]) -> None:
        report(fold_models=(*result.fold_models, model), scores=(*result.scores, *scores))

    first = 1 / (1 + study.split.n_folds)
    choosing = Progress(lambda done: progress.advance(first * done), lambda m: report(model=m))
    report(model=tune_rows(study, study.split.train, start, choosing), chosen=True)
    scoring = Progress(lambda done: progress.advance(first + (1 - first) * done))
    found = assess_tuned(study, replace(start, k=result.model.k), scoring, add_fold)
    return replace(result, assessments=found)


def assess_fold_models(
    study: Study, k: int, models: Sequence[Model], progress: Progress = SILENT
) -> Assessments:
    """Repeat the assessment of a tuned model, from its `Assessments.tuned`, without tuning."""
    return assess_tuned(study, Model(k), progress, known=models)


def assess_tuned(
    study: Study,
    start: Model,
    progress: Progress = SILENT,
    on_fold: Callable[[Model, list[float]], None] | None = None,
    known: Sequence[Model] = (),
    left_out: Collection[Any] = (),
) -> Assessments:
    """Tune afresh in each fold. Results are filed under the k of `start`, whatever was chosen."""
    target, measure = study.target, measures_for(study.target)[0]
    models = list[Model]()

    def answers(split: Split, progress: Progress) -> Iterator[tuple[Fold, Answers]]:
        for fold, part in progress.over(split.folds()):
            if len(models) < len(known):
                model = known[len(models)]
            else:
                model = tune_rows(study, fold.train, start, Progress(part.advance), left_out)
            models.append(model)
            ks, waiting = np.array([model.k]), Progress(lambda _, part=part: part.advance(1))  # type: ignore[misc]
            ((_, found),) = predict_folds(
                study.features, target, [fold], model, ks, waiting, positive_shares=True
            )
            if on_fold and split is study.split:
                actual = target.take(fold.scored)
                scores = score_answers(actual, found, measure, positive_class(target, model))
                on_fold(model, scores.tolist() if can_score(actual, measure) else [])
            yield fold, found

    found = [
        Evaluations.gather(target, split.folds(), answers(split, part), start, np.array([start.k]))
        for split, part in progress.over([study.split, *filter(None, [study.blocks])])
    ]
    return Assessments(study, found[0], found[1] if study.blocks else None, tuple(models))


def assess_ks(
    study: Study, model: Model, ks: Iterable[int], progress: Progress = SILENT
) -> Assessments:
    """Search once per fold for all of `ks`. The model's own k plays no part."""
    asked = check_ks(ks)
    splits = [study.split, *filter(None, [study.blocks])]
    found = [
        Evaluations.of(study, split.folds(), model, asked, progress=part)
        for split, part in progress.over(splits)
    ]
    return Assessments(study, found[0], found[1] if study.blocks else None)


def headline_of(
    study: Study, result: Evaluation, tuned: bool = False, block_score: float | None = None
) -> str:
    """The score and its baseline in words. A regression's begins in the target's own units."""
    measure, name = MEASURES[result.measure], quoted(study.target_name)
    how = "Tuned afresh in each fold" if tuned else f"With k = {result.k:,}"
    score = f"a cross-validated {measure.name} of {measure.text(result.score)}"
    if study.split.forward:
        score += ", from past to future"
    elif study.grouped:
        score += ", on groups that it has not seen"
    if block_score is not None:
        score += (
            f" for rows mixed in among those it knows, but {measure.text(block_score)} for a new "
            "run of rows, such as another person, place or period"
        )
    if not study.target.is_classes:
        errors = result.errors_in_words
        return (
            f"{how}, KNN predicts {name}, and its typical error (RMSE) is {errors}. It has {score}."
        )
    return (
        f"{how}, KNN predicts {name} with {score}. Always guessing the commonest class scores "
        f"{measure.text(result.baseline)}."
    )


def _cautions(study: Study, result: Evaluation) -> list[str]:
    guess, lead = "the commonest class", result.score - result.baseline
    if not study.target.is_classes:
        guess, lead = "the mean", result.baseline_errors.mean() - result.errors.mean()
    if lead <= 0:
        return [f"This model is no better than guessing {guess}."]
    cautions = []
    if not result.beats_baseline:
        cautions.append(
            f"This model may be no better than guessing {guess}: its lead is small beside the "
            "differences between folds."
        )
    elif study.target.is_classes:
        cautions += _missed_classes(study, result)
    if result.score < 0:
        cautions.append(
            "R² is below 0, though the errors are smaller than those of guessing. R² compares the "
            "model with each fold's own mean, which is not known in advance, and is hard to beat "
            "in a fold of a few rows or of one period."
        )
    return cautions


def _missed_classes(study: Study, result: Evaluation) -> list[str]:
    sizes = np.bincount(result.actual)
    found = np.bincount(result.actual, result.predicted == result.actual)
    missed = np.flatnonzero((5 * found < sizes) & (sizes >= 5))
    if not (names := [quoted(label) for label in study.target.labels[missed]]):
        return []
    remedy = " A lower threshold finds more." if result.positive in missed else ""
    return [f"The score hides that the model finds under a fifth of {listed(names)}.{remedy}"]
