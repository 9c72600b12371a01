"""Scoring and tuning a `Dataset`. The work is done in `scoring`, on its features and target.

A `Doubt` is another plausible way to read the table. It is scored too. If the two scores clearly
differ, the headline gives both.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.arguments import check_arguments
from knn_core.datasets import Dataset, Doubt
from knn_core.model import Model
from knn_core.scoring.assessment import Assessment, Assessments, assess_ks, assess_tuned
from knn_core.scoring.cross_validation import Evaluation, Evaluations
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.significance import clearly_above
from knn_core.scoring.study import Study
from knn_core.scoring.tuning import tune_study
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress

MOST_DOUBTS = 3  # that are scored, since each takes as long as the dataset itself
SMALLEST_DIFFERENCE = 0.05  # in accuracy, AUC or R², that belongs in a headline


@dataclass(frozen=True, eq=False)
class ScoredDoubt:
    """A doubt whose other reading scores clearly higher or lower."""

    doubt: Doubt
    score: float  # of the other reading
    sentence: str  # the doubt's part of the headline


@dataclass(frozen=True, eq=False)
class DatasetAssessment(Assessment):
    """The score is that of the dataset's own reading. The headline ends with its doubts."""

    doubts: tuple[ScoredDoubt, ...]


@dataclass(frozen=True, eq=False)
class _OtherReading:
    doubt: Doubt
    evaluations: Evaluations
    # The rows that both readings score, as positions among the scored rows of each.
    own_places: Ints
    places: Ints


@dataclass(frozen=True, eq=False)
class Readings:
    """Scores at several k for the dataset as it was read, and for its other plausible readings."""

    own: Assessments
    others: tuple[_OtherReading, ...]

    def at(self, k: int, threshold: float | None = None) -> DatasetAssessment:
        own, doubts = self.own.at(k, threshold), []
        for other in self.others:
            result = other.evaluations.at(own.evaluation.k, threshold)
            if _clearly_differ(own.evaluation, result, other):
                doubt, measure = other.doubt, MEASURES[result.measure]
                sentence = (
                    f"{doubt.reading}, {measure.name} is {measure.text(result.score)} instead of "
                    f"{measure.text(own.score)}. This was checked because {doubt.evidence}."
                )
                doubts.append(ScoredDoubt(doubt, result.score, sentence))
        headline = " ".join([own.headline, *(doubt.sentence for doubt in doubts)])
        return DatasetAssessment(**vars(replace(own, headline=headline)), doubts=tuple(doubts))


def assess(
    dataset: Dataset,
    model: Model = Model(),  # noqa: B008
    *,
    tuned: bool = False,
    folds: int = 5,
) -> DatasetAssessment:
    """Cross-validate a model under the split that fits the data. The test rows are not touched.

    With `tuned`, tuning is repeated inside each fold (nested cross-validation).
    """
    check_arguments(dataset, model)
    study, left_out = Study.of(dataset, folds), _left_out(model)
    if tuned:
        own = assess_tuned(study, model, left_out=left_out)
    else:
        own = assess_ks(study, model, [model.k])
    return assess_doubts(dataset, own, model, left_out=left_out).at(model.k)


def assess_doubts(
    dataset: Dataset,
    own: Assessments,
    model: Model,
    progress: Progress = SILENT,
    left_out: Collection[Any] = (),
) -> Readings:
    """Score each other reading as `own` was scored: at the same k, or tuned in each fold."""
    others = []
    for doubt, part in progress.over(dataset.doubts[:MOST_DOUBTS]):
        with suppress(InputError):  # a reading that cannot be scored is not a plausible one
            other, study = _other_reading(doubt, dataset, own.study)
            found = _evaluate(study, own, model, part, left_out)
            if found.measure == own.in_folds.measure:
                rows = dataset.rows[own.in_folds.rows], other.rows[found.rows]
                _, own_places, places = np.intersect1d(*rows, return_indices=True)
                others.append(_OtherReading(doubt, found, own_places, places))
    return Readings(own, tuple(others))


def _other_reading(doubt: Doubt, dataset: Dataset, own: Study) -> tuple[Dataset, Study]:
    """Return the doubt's dataset and study. They never use the test rows of `own`."""
    other = Dataset.from_plan(doubt.change(doubt.plan))
    is_held_out = np.isin(other.rows, dataset.rows[own.split.test])
    study = Study.of(other, own.split.n_folds)
    if not is_held_out[study.split.train].any():
        return other, study
    # Remove those rows. If they were only marked for testing, they could be moved to the training
    # rows to join a copy or a group.
    kept = np.flatnonzero(~is_held_out)
    other = replace(
        other,
        X=other.X.take(kept),
        y=other.y.take(kept),
        rows=other.rows[kept],
        groups=None if other.groups is None else other.groups[kept],
        times=None if other.times is None else other.times[kept],
        is_test=np.zeros(len(kept), np.bool_),
    )
    return other, Study.of(other, own.split.n_folds)


def _evaluate(
    study: Study, own: Assessments, model: Model, progress: Progress, left_out: Collection[Any]
) -> Evaluations:
    ks = own.in_folds.ks
    if own.tuned:
        return assess_tuned(
            study, replace(model, k=int(ks[0])), progress, left_out=left_out
        ).in_folds
    # A column that is a number in one reading may be a category in another.
    model = replace(model, ranked=set(model.ranked) & set(study.features.numeric))
    return Evaluations.of(study, study.split.folds(), model, ks, progress=progress)


def _clearly_differ(own: Evaluation, result: Evaluation, other: _OtherReading) -> bool:
    """Whether the difference is large and significant, by fold or on the rows that both score."""
    lead = own.score - result.score
    if abs(lead) < SMALLEST_DIFFERENCE:
        return False
    sign = np.sign(lead)
    if len(own.scores) == len(result.scores) and clearly_above(
        sign * own.scores, sign * result.scores, own.test_to_train
    ):
        return True
    own_rows, other_rows = _row_scores(own)[other.own_places], _row_scores(result)[other.places]
    return len(other.places) > 1 and clearly_above(sign * own_rows, sign * other_rows, 0)


def _row_scores(result: Evaluation) -> Floats:
    """How well each row was predicted. Higher is better."""
    if result.actual.dtype.kind == "f":
        return -np.abs(result.predicted - result.actual)
    if result.shares is None or not MEASURES[result.measure].of_shares:
        return (result.predicted == result.actual).astype(np.float64)
    # The rare class counts as much as the common one, as it does in the measure.
    correct = np.where(result.actual == result.positive, result.shares, 1 - result.shares)
    return correct * len(correct) / np.bincount(result.actual)[result.actual]


def tune(dataset: Dataset, start: Model = Model()) -> Model:  # noqa: B008
    """The best model found on the training rows, with a weight for every column.

    The scaling, tie rule and threshold of `start` are kept, and so is any weight of 0.
    """
    check_arguments(dataset, start)
    return tune_study(Study.of(dataset), start=start, left_out=_left_out(start))


def _left_out(model: Model) -> set[Any]:
    return {name for name, weight in model.feature_weights.items() if not weight}
