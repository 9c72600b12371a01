"""Prediction intervals for a regression, by conformal prediction on out-of-fold errors.

Each held-out row's error is divided by a scale. The scale is the standard deviation of its
neighbours' values (their *disagreement*) plus the median error. Adding the median error stops
neighbours that agree by chance from giving an interval of width 0. A new row's interval
is its prediction ± its own scale × the ratio that 90% of the held-out rows stayed within.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from numbers import Real

import numpy as np

from knn_core.model import Model
from knn_core.predictor import Predictor
from knn_core.scoring.cross_validation import check_ks
from knn_core.scoring.splits import TEST, Fold, some_rows
from knn_core.scoring.study import Labelled, Study
from knn_core.support.checks import Floats, InputError, Ints
from knn_core.support.progress import SILENT, Progress
from knn_core.support.wording import counted, quoted

LEVEL = 0.9
NAME = f"{LEVEL:.0%} interval"
LOW, HIGH = f"{NAME} low", f"{NAME} high"  # the columns of a download
MOST_ERRORS = 6000  # enough to fix the coverage to within half a percentage point
FEW = 100  # with fewer errors or groups, the coverage is uncertain by over three points


@dataclass(frozen=True, eq=False)
class Calibration:
    """One model's out-of-fold errors, each as a multiple of its scale."""

    ratios: Floats  # in increasing order
    median_error: float = 1.0
    lowest: float = -np.inf  # 0 if no known value is negative
    forward: bool = False  # whether the errors were made from past to future
    groups: int | None = None  # that the held-out rows belong to, under a split by group
    failure: str = ""  # why the table could not be cross-validated

    @classmethod
    def of(
        cls, study: Study, errors: Floats, disagreement: Floats, groups: int, known: Floats
    ) -> "Calibration":
        """`known` are the target's values in the rows that may be looked at."""
        median = float(np.median(errors) or errors.mean() or 1)
        return cls(
            np.sort(errors / (disagreement + median)),
            median,
            0.0 if known.min() >= 0 else -np.inf,
            study.split.forward,
            groups if study.grouped and not study.split.forward else None,
        )

    def refusal(self, level: float = LEVEL) -> str:
        """Why there is no interval at this level, if there is none."""
        if self._rank(level) <= len(self.ratios):
            return ""
        needed = ceil(round(level / (1 - level), 9))
        cause = self.failure or (
            f"An interval needs the prediction errors of at least {counted(needed, 'row')}. "
            f"This table gives only {len(self.ratios):,}."
        )
        return f"There is no {100 * float(level):.10g}% interval. {cause}"

    def around(
        self, predicted: Floats, disagreement: Floats, level: float = LEVEL
    ) -> tuple[Floats, Floats]:
        """The low and the high end for each prediction. One below `lowest` counts as `lowest`."""
        if refusal := self.refusal(level):
            raise InputError(refusal)
        margin = self.ratios[self._rank(level) - 1] * (disagreement + self.median_error)
        centre = np.maximum(predicted, self.lowest)  # an adjusted prediction can be lower
        return np.maximum(centre - margin, self.lowest), centre + margin

    def sentence(self) -> str:
        """How the 90% intervals were made and when to doubt them, or why there is none."""
        if refusal := self.refusal():
            return refusal
        text = (
            f"The prediction intervals are set to contain {LEVEL:.0%} of the actual values of "
            f"{counted(len(self.ratios), 'row')}. Each of those rows was predicted from other "
            "rows. An interval is wider when the neighbours' values differ more."
        )
        if self.forward:
            text += " If the data changes faster in the future, fewer values will be inside."
        if len(self.ratios) < FEW:
            text += " With so few rows, the percentage for new rows may be very different."
        elif self.groups is not None and self.groups < FEW:
            text += (
                f" Those rows come from only {counted(self.groups, 'group')}, so the percentage "
                "for a new group may be different."
            )
        return text

    def _rank(self, level: float) -> int:
        """A new row's ratio is as likely to fall in any of the n + 1 gaps that the others leave."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"The level must be above 0 and below 1, not {quoted(level)}.")
        return max(ceil(round((len(self.ratios) + 1) * float(level), 9)), 1)


def calibrate_for_new_rows(
    dataset: Labelled, model: Model, ks: Iterable[int], progress: Progress = SILENT
) -> dict[int, Calibration]:
    """By k, for a model that learns from every row: on the folds and the test rows too."""
    try:
        study = Study.of(dataset)
        folds = [*study.split.folds(), study.split.fold(TEST)]
        return _calibrate(study, folds, study.target.values, model, ks, progress)
    except InputError as error:
        failure = f"The table cannot be cross-validated. {error}"
        return dict.fromkeys(ks, Calibration(np.empty(0), failure=failure))


def calibrate_on_folds(
    study: Study, model: Model, ks: Iterable[int], progress: Progress = SILENT
) -> dict[int, Calibration]:
    """By k, for the table's own rows. The test rows are not touched."""
    known = study.target.values[study.split.train]
    return _calibrate(study, study.split.folds(), known, model, ks, progress)


def out_of_fold_intervals(
    study: Study, models: Sequence[Model], progress: Progress = SILENT
) -> Floats:
    """The low and high ends (columns) for the scored training rows, under each fold's model.

    They are NaN if there are too few rows.
    """
    folds, calibrations = study.split.folds(), dict[Model, Calibration]()
    rows = np.sort(np.concatenate([fold.scored for fold in folds]))
    ends = np.full((len(rows), 2), np.nan)
    for (fold, model), part in progress.over(list(zip(folds, models, strict=True))):
        if model not in calibrations:
            calibrations[model] = calibrate_on_folds(study, model, [model.k], part)[model.k]
        if not calibrations[model].refusal():
            predicted, disagreement = _held_out(study, fold, model, np.array([model.k]))
            found = calibrations[model].around(predicted, disagreement)
            ends[rows.searchsorted(fold.scored)] = np.hstack(found)
    return ends


def _held_out(
    study: Study, fold: Fold, model: Model, ks: Ints, progress: Progress = SILENT
) -> tuple[Floats, Floats]:
    """The predictions for a fold's scored rows at each k, and their neighbours' disagreement."""
    predictor = Predictor.learn(study.features, study.target, fold.train, model)
    queries = predictor.encoder.transform(study.features.take(fold.scored))
    return predictor.answer(queries, ks).predicted, predictor.disagreement(queries, ks, progress)


def _calibrate(
    study: Study,
    folds: Sequence[Fold],
    known: Floats,
    model: Model,
    ks: Iterable[int],
    progress: Progress,
) -> dict[int, Calibration]:
    asked = check_ks(ks)
    rows = some_rows(np.concatenate([fold.scored for fold in folds]), MOST_ERRORS)
    errors, disagreements = [], []
    for fold, part in progress.over(folds):
        if len(scored := np.intersect1d(fold.scored, rows)):
            predicted, disagreement = _held_out(study, Fold(fold.train, scored), model, asked, part)
            errors.append(np.abs(predicted - study.target.values[scored, None]))
            disagreements.append(disagreement)
    groups = len(np.unique(study.units[rows]))
    by_k = zip(asked.tolist(), np.vstack(errors).T, np.vstack(disagreements).T, strict=True)
    return {k: Calibration.of(study, own, spread, groups, known) for k, own, spread in by_k}
