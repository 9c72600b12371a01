"""The report on a model that predicts a target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knn_core.assessing import Readings, assess_doubts
from knn_core.intervals import LEVEL, out_of_fold_intervals
from knn_core.model import Model
from knn_core.scoring.assessment import Assessments
from knn_core.scoring.cross_validation import Evaluation, score_test_rows
from knn_core.scoring.measures import MEASURES, rare_classes
from knn_core.scoring.other_models import OtherModels, score_other_models
from knn_core.support.progress import Progress
from knn_core.support.wording import figures, quoted
from pages.shared.figures import comparison, roc, scatter
from pages.shared.figures.html import Node
from pages.shared.figures.matrix import Matrix
from pages.shared.report import document, pictures
from pages.shared.report.document import Table
from pages.shared.report.overview import Overview
from pages.shared.widgets import text


@dataclass(frozen=True)
class Predictions:
    """The predictions for new rows. Their neighbours may be test rows, so only ids are given."""

    whose: str  # which follows "rows"
    notes: tuple[str, ...]  # or the reason why they could not be predicted
    count: int = 0
    listed: int = 0
    table: Node | None = None


@dataclass(frozen=True, eq=False)
class ScoreReport:
    """All that the screen shows, and what is needed to compute the rest as the screen would."""

    overview: Overview
    every: Assessments  # the model's other settings at every k
    own: Assessments  # that give the headline: `every`, or those of the tuned models
    fold_models: tuple[Model, ...]
    other_readings: Readings | Model  # if they are not yet scored, the model to score them with
    others: OtherModels | None  # if they have been scored
    optimism: str  # why the score may be too high, if the model was chosen on the scored rows
    is_tested: bool  # whether the visitor has scored the test rows with this model
    test_evaluations: int  # the number of different models that were scored on the test rows
    predict: Callable[[Progress], Predictions | None]

    def blocks(self, progress: Progress) -> Iterator[bytes]:
        study, model = self.own.study, self.overview.model
        readings, others = self.other_readings, self.others
        if isinstance(readings, Model):
            dataset = self.overview.loaded.dataset
            readings = assess_doubts(dataset, self.own, readings, progress.between(0, 0.2))
        others = others or score_other_models(study, progress.between(0.2, 0.7))
        test = None
        if self.is_tested:
            test = score_test_rows(study, model, progress=progress.between(0.7, 0.75))
        predictions = self.predict(progress.between(0.75, 0.85))
        assessment = self.own.at(model.k, model.threshold)
        result, others = assessment.evaluation, others.at(model.threshold)
        if study.target.is_classes:
            particulars = self._of_classes(result)
        else:
            particulars = self._of_values(result, progress.between(0.85, 0.95))
        yield document.render(
            "scores.html",
            report=self,
            overview=self.overview,
            model=model,
            study=study,
            assessment=assessment,
            result=result,
            measure=MEASURES[result.measure],
            score_text=MEASURES[result.measure].text,
            doubts=[doubt.sentence for doubt in readings.at(model.k, model.threshold).doubts],
            test=test,
            predictions=predictions,
            others=others,
            significance=comparison.SIGNIFICANCE,
            folds=_folds(result, others),
            comparison=pictures.of_other_models(self.every.in_folds, result, others),
            by_k=pictures.of_every_k(self.every.in_folds, model, progress.between(0.95, 1)),
            **particulars,
        )

    def _of_classes(self, result: Evaluation) -> dict[str, Any]:
        target = self.own.study.target
        matrix = Matrix.of(target.labels, result.actual)
        found: dict[str, Any] = {
            "errors": pictures.of_confusion(matrix, result),
            "errors_note": matrix.note,
            "counts": matrix.hidden_table(result),
            "correct": int((result.actual == result.predicted).sum()),
            "rare": target.labels[rare_classes(target)].tolist(),
            "curves": [],
        }
        if result.positive is not None:
            label = quoted(text.told_apart(target.labels, 24)[result.positive])
            rates = roc.Rates.of(result, result.positive)
            found["curves"] = pictures.of_thresholds(result, rates)
            found["positive"] = label
            found["rates"] = rates.sentence(label, self.overview.model.threshold)
        return found

    def _of_values(self, result: Evaluation, progress: Progress) -> dict[str, Any]:
        widths = np.diff(out_of_fold_intervals(self.own.study, self.fold_models, progress))
        widths = widths[~np.isnan(widths)]
        return {
            "errors": pictures.of_values(self.own.study, result),
            "errors_note": scatter.sample_note(len(result.rows)),
            "level": f"{LEVEL:.0%}",
            "median_width": figures(np.median(widths), 3) if len(widths) else "",
            "mean_error": scatter.mean_error(result),
            "curves": [],
        }


def _folds(result: Evaluation, others: OtherModels) -> Table:
    """Each model's score in each fold that could be scored."""
    written = MEASURES[result.measure].text
    scores = {"KNN": result.scores, **others.scores, "baseline": result.baselines}
    by_fold = np.column_stack([*scores.values()])
    lines = [[f"Fold {n}", *map(written, line)] for n, line in enumerate(by_fold, 1)]
    lines.append(["Mean", *(written(folds.mean()) for folds in scores.values())])
    return Table(["", *(name[0].upper() + name[1:] for name in scores)], lines)
