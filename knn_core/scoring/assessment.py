"""The verdict on a model: its score, what to compare that with, and what could mislead."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knn_core.model import Model
from knn_core.scoring.cross_validation import Evaluation, Evaluations, check_ks
from knn_core.scoring.dependence import CLEARLY_LOWER
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Scheme, Study
from knn_core.support.checks import InputError
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import listed, quoted

if TYPE_CHECKING:
    from knn_core.datasets import Dataset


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

    def at(self, k: int) -> Assessment:
        study, result = self.study, self.in_folds.at(k)
        measure = MEASURES[result.measure]
        score = measure.text(result.score)
        guess = "the commonest class" if study.target.is_classes else "the mean"
        headline = (
            f"With k = {result.k:,}, KNN predicts {quoted(study.target_name)} with a "
            f"cross-validated {measure.name} of {score}"
        )
        if study.split.forward:
            headline += ", from past to future"
        elif study.grouped:
            headline += ", on groups that it has not seen"
        cautions = _cautions(study, result, guess)
        lower = self.in_blocks.at(k).score if self.in_blocks else None
        if lower is not None and result.score - lower > CLEARLY_LOWER / 10:
            headline += (
                f" for rows mixed in among those it knows, but {measure.text(lower)} for a new "
                "run of rows, such as another person, place or period"
            )
            cautions.append(
                f"Blocks of consecutive rows score {measure.text(lower)}, against {score} "
                "shuffled, so rows that are close in the file resemble each other. If a column "
                "says who or when, make it the group or the time."
            )
        else:
            lower = None
        headline += f". Always guessing {guess} scores {measure.text(result.baseline)}."
        return Assessment(
            result.score, result.baseline, study.scheme, headline, tuple(cautions), lower, result
        )


def assess(dataset: "Dataset", model: Model = Model()) -> Assessment:  # noqa: B008
    """Cross-validate a model under the split that fits the data. The test rows are not touched."""
    if not hasattr(dataset, "is_test"):
        raise InputError("Give a Dataset, such as Dataset.from_table(table).")
    return assess_ks(Study.of(dataset), model, [model.k]).at(model.k)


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


def beats_baseline(evaluation: Evaluation) -> bool:
    """Whether the score is above the baseline by more than twice its standard error."""
    error = evaluation.spread / np.sqrt(max(len(evaluation.scores) - 1, 1))
    return evaluation.score - evaluation.baseline > 2 * error + 1e-12


def _cautions(study: Study, result: Evaluation, guess: str) -> list[str]:
    if result.score <= result.baseline:
        return [f"This model is no better than guessing {guess}."]
    if not beats_baseline(result):
        return [
            f"This model may be no better than guessing {guess}: its lead is small beside the "
            "differences between folds."
        ]
    if study.target.is_classes:
        sizes = np.bincount(result.actual)
        found = np.bincount(result.actual, result.predicted == result.actual)
        missed = np.flatnonzero((5 * found < sizes) & (sizes >= 5))
        if names := [quoted(label) for label in study.target.labels[missed]]:
            return [f"The score hides that the model finds under a fifth of {listed(names)}."]
    return []
