"""What the screen shows, gathered for a report, because its job cannot read the workspace."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from knn_core.assessing import assess_doubts
from knn_core.datasets import Dataset
from knn_core.model import Model
from knn_core.prediction import Predicted, predict_table
from knn_core.schema import Schema
from knn_core.scoring.features import Features
from knn_core.scoring.other_models import score_other_models
from knn_core.scoring.ranges import FAR, far_rows
from knn_core.similarity import Similarity
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from knn_core.support.wording import quoted
from knn_core.table import Reading
from pages.shared.report.overview import Overview
from pages.shared.report.scores import Predictions, ScoreReport
from pages.shared.server.downloads import Download
from pages.shared.session import jobs
from pages.shared.session.analysis import File
from pages.shared.session.loading import Loaded
from pages.shared.session.study import count_test_evaluations, is_tested
from pages.shared.session.workspace import current_model, workspace
from pages.your_data import defaults, predict, reading, rows
from pages.your_data.scoring import Scoring
from pages.your_data.similar import RowComparison
from pages.your_data.similar_report import SimilarReport

MOST_CELLS = 3  # of each predicted row, which is what fits across a page beside its answer
MOST_NEAREST = 5
CHANGING = "The page is still applying your last change. Wait, then download the report again."


def of(loaded: Loaded, result: Scoring | RowComparison) -> Download:
    if isinstance(result, RowComparison):
        return _of_similar_rows(loaded, result)
    return _of_scores(loaded, result)


def _of_scores(loaded: Loaded, scoring: Scoring) -> ScoreReport:
    model = scoring.model()
    if scoring.dataset is not loaded.prepared or not scoring.is_up_to_date():
        raise InputError(CHANGING)
    own, start = scoring.way_of_scoring()
    return ScoreReport(
        _overview(loaded, model, scoring.study.notes),
        scoring.every,
        own,
        scoring.fold_models(),
        other_readings=jobs.finished(assess_doubts, scoring.dataset, own, start) or start,
        others=jobs.finished(score_other_models, scoring.study),
        optimism=scoring.why_optimistic() if scoring.is_optimistic() else "",
        is_tested=is_tested(scoring.dataset, scoring.study),
        test_evaluations=count_test_evaluations(),
        predict=partial(
            _predict, loaded, scoring.study.features, workspace().state.analysis.new_rows, model
        ),
    )


def _predict(
    loaded: Loaded, features: Features, file: File | None, model: Model, progress: Progress
) -> Predictions | None:
    """What the Predict tab shows: the rows of a second file, or else those with a blank target."""
    dataset = loaded.dataset
    if not file and len(dataset.rows) == len(loaded.table):
        return None
    whose = f"of {quoted(file.name)}" if file else f"with a missing {quoted(dataset.target)}"
    try:
        new = predict.read_new_rows(dataset, file) if file else predict.blank_rows(loaded)
        result = predict_table(dataset, new, model, progress=progress)
    except InputError as error:
        return Predictions(whose, (str(error),))
    notes = tuple(filter(None, dict.fromkeys([*result.notes, result.interval_note])))
    count, far = len(result.answers), _far_columns(dataset, features, new, model, result)
    table = predict.first_answers(result, new, MOST_CELLS, far, _nearest(dataset, result))
    return Predictions(whose, notes, count, min(count, predict.MOST_ROWS), table)


def _nearest(dataset: Dataset, result: Predicted) -> dict[str, list[str]]:
    """A column that names each row's neighbours. Some are test rows, so it omits their targets."""
    comparables = result.comparables.head(predict.MOST_ROWS)
    ids: dict[str, str] = {}  # of the columns for each neighbour, the first has its id
    for name in comparables:
        if name.startswith("neighbour "):
            ids.setdefault(name.split()[1], name)
    named = comparables[list(ids.values())[:MOST_NEAREST]].to_numpy(object)
    head = f"Nearest neighbours, by {'row' if dataset.ids is None else dataset.ids.name}"
    return {head: [", ".join(filter(None, map(rows.written, line))) for line in named]}


def _far_columns(
    dataset: Dataset, features: Features, new: Reading, model: Model, result: Predicted
) -> dict[int, list[str]]:
    """For each row that is marked as far from the training rows, the columns in which it is."""
    found: dict[int, list[str]] = {}
    if not any(name.startswith(FAR) for name in result.answers):
        return found
    schema = Schema.of(dataset, features)
    answered = np.flatnonzero(result.answers.iloc[:, 0].notna())
    asked = schema.read(new).take(answered)
    for at, name in enumerate(features.numeric):
        far, _ = far_rows(schema.ranges.only([at]), asked.only([at]), model.feature_weights)
        for row in answered[far & (answered < predict.MOST_ROWS)].tolist():
            found.setdefault(row, []).append(name)
    return found


def _of_similar_rows(loaded: Loaded, comparison: RowComparison) -> SimilarReport:
    if comparison.loaded is not loaded or comparison.rules != current_model(k=1):
        raise InputError(CHANGING)
    overview = _overview(loaded, current_model(comparison.k()), ())
    found = jobs.finished(Similarity.of_every_row, comparison.similarity, comparison.depth())
    return SimilarReport(overview, comparison.similarity, comparison.row(), found)


def _overview(loaded: Loaded, model: Model, notes: Sequence[str]) -> Overview:
    read, warnings = loaded.reading, loaded.dataset.warnings if loaded.plan.has_target else ()
    return Overview(
        loaded,
        model,
        reading.describe(read) if read else "",
        defaults=tuple(sentence for sentence, _ in defaults.everything_done(loaded, notes)),
        cautions=(*(read.doubts if read else ()), *warnings),
    )
