"""A model's assessment: its score, its baseline, and cautions about that score."""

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
                f"In blocks of consecutive rows, the score is {text(lower)}. In random folds, it "
                f"is {text(result.score)}. So rows that are close together in the file are "
                "similar. If a column identifies a person or a date, make it the group or the "
                "time."
            )
        else:
            lower = None
        headline = headline_of(study, result, bool(self.tuned), lower)
        return Assessment(
            result.score, result.baseline, study.scheme, headline, tuple(cautions), lower, result
        )


@dataclass(frozen=True, eq=False)
class Tuning:
    """The tuned model and its nested cross-validation, with the results found so far."""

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
    """Tune on all the training rows. Then tune in each fold, to estimate the score on new data.

    The scaling, tie rule and threshold of `start` are kept.
    """
    result = Tuning(start, measures_for(study.target)[0])

    def report(**changes: Any) -> None:
        nonlocal result
        progress.show(result := replace(result, **changes))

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
    """Tune again in each fold. Results are stored under `start.k`, whichever k was chosen."""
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
        for split, part in progress.over(_splits_of(study))
    ]
    return Assessments(study, found[0], found[1] if study.blocks else None, tuple(models))


def assess_ks(
    study: Study, model: Model, ks: Iterable[int], progress: Progress = SILENT
) -> Assessments:
    """Search once per fold for all of `ks`. The model's own k is ignored."""
    asked = check_ks(ks)
    found = [
        Evaluations.of(study, split.folds(), model, asked, progress=part)
        for split, part in progress.over(_splits_of(study))
    ]
    return Assessments(study, found[0], found[1] if study.blocks else None)


def _splits_of(study: Study) -> list[Split]:
    """The study's own split, followed by its split into blocks if it has one."""
    return [study.split] if study.blocks is None else [study.split, study.blocks]


def headline_of(
    study: Study, result: Evaluation, tuned: bool = False, block_score: float | None = None
) -> str:
    """The score and its baseline in words. For a regression, the error comes first."""
    measure, name = MEASURES[result.measure], quoted(study.target_name)
    how = "With tuning repeated in each fold" if tuned else f"With k = {result.k:,}"
    score = f"a cross-validated {measure.name} of {measure.text(result.score)}"
    if study.target.is_classes:
        sentences = [f"{how}, KNN predicts {name} with {score}."]
    else:
        error, baseline_error = result.error_texts
        sentences = [
            f"{how}, KNN predicts {name} with a typical error (RMSE) of {error}.",
            f"The baseline always predicts the mean, and its error is {baseline_error}.",
            f"KNN has {score}.",
        ]
    if study.split.forward:
        sentences.append("Each row is predicted from earlier rows only.")
    elif study.grouped:
        sentences.append("Each row is predicted from other groups only.")
    if block_score is not None:
        sentences.append(
            "For a new block of consecutive rows, such as another person, place or period, the "
            f"score is only {measure.text(block_score)}."
        )
    if study.target.is_classes:
        sentences.append(
            "The baseline always predicts the most common class, and scores "
            f"{measure.text(result.baseline)}."
        )
    return " ".join(sentences)


def _cautions(study: Study, result: Evaluation) -> list[str]:
    if study.target.is_classes:
        constant, gain = "the most common class", result.score - result.baseline
    else:
        constant, gain = "the mean", result.baseline_errors.mean() - result.errors.mean()
    baseline = f"the baseline, which always predicts {constant}"
    if gain <= 0:
        return [f"This model is no better than {baseline}."]
    cautions = []
    if not result.beats_baseline:
        cautions.append(
            f"This model may be no better than {baseline}. The difference is small compared with "
            "the variation between folds."
        )
    elif study.target.is_classes:
        cautions += _missed_classes(study, result)
    if result.score < 0:
        cautions.append(
            "R² is below 0, although the errors are smaller than those of the baseline. R² "
            "compares the model with the mean of each fold, which is not known in advance. That "
            "mean is a very good prediction if the fold has few rows or covers only one period."
        )
    return cautions


def _missed_classes(study: Study, result: Evaluation) -> list[str]:
    """A caution about the classes whose recall is below 0.2, if there are any."""
    sizes = np.bincount(result.actual)
    found = np.bincount(result.actual, result.predicted == result.actual)
    missed = np.flatnonzero((5 * found < sizes) & (sizes >= 5))
    if not (names := [quoted(label) for label in study.target.labels[missed]]):
        return []
    caution = (
        f"The model correctly predicts less than 20% of the rows of {listed(names)}. The overall "
        "score does not show this."
    )
    if result.positive in missed:
        caution += " A lower threshold finds more of those rows."
    return [caution]
