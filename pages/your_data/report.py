"""What the screen shows, gathered for a report. The job that writes it has no workspace to ask."""

from collections.abc import Sequence
from functools import partial

from knn_core.assessing import assess_doubts
from knn_core.model import Model
from knn_core.prediction import predict_table
from knn_core.scoring.rivals import score_rivals
from knn_core.similarity import Similarity
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from knn_core.support.wording import quoted
from pages.shared.report.overview import Overview
from pages.shared.report.scores import Predictions, ScoreReport
from pages.shared.server.downloads import Download
from pages.shared.session import jobs
from pages.shared.session.analysis import File
from pages.shared.session.loading import Loaded
from pages.shared.session.study import count_looks, is_tested
from pages.shared.session.workspace import current_model, workspace
from pages.your_data import defaults, predict, reading
from pages.your_data.similar import Comparison
from pages.your_data.similar_report import SimilarReport
from pages.your_data.verdict import Verdict

MOST_CELLS = 3  # of each predicted row, which is what fits across a page beside its answer
CHANGING = "The page is still catching up with your last change. Ask for the report again."


def of(loaded: Loaded, result: Verdict | Comparison) -> Download:
    if isinstance(result, Comparison):
        return _of_similar_rows(loaded, result)
    return _of_scores(loaded, result)


def _of_scores(loaded: Loaded, verdict: Verdict) -> ScoreReport:
    model = verdict.model()
    if verdict.dataset is not loaded.prepared or not verdict.is_up_to_date():
        raise InputError(CHANGING)
    own, start = verdict.way_of_scoring()
    return ScoreReport(
        _overview(loaded, model, verdict.study.notes),
        verdict.every,
        own,
        verdict.fold_models(),
        other_readings=jobs.finished(assess_doubts, verdict.dataset, own, start) or start,
        rivals=jobs.finished(score_rivals, verdict.study),
        optimism=verdict.why_flattered() if verdict.is_flattered() else "",
        is_tested=is_tested(verdict.dataset, verdict.study),
        looks=count_looks(),
        predict=partial(_predict, loaded, workspace().state.analysis.new_rows, model),
    )


def _predict(
    loaded: Loaded, file: File | None, model: Model, progress: Progress
) -> Predictions | None:
    """What the Predict tab shows: the rows of a second file, or else those with a blank target."""
    dataset = loaded.dataset
    if not file and len(dataset.rows) == len(loaded.table):
        return None
    whose = f"of {file.name}" if file else f"with no {quoted(dataset.target)}"
    try:
        new = predict.read_new_rows(dataset, file) if file else predict.blank_rows(loaded)
        result = predict_table(dataset, new, model, progress=progress)
    except InputError as error:
        return Predictions(whose, (str(error),))
    notes = tuple(filter(None, dict.fromkeys([*result.notes, result.interval_note])))
    count, table = len(result.answers), predict.first_answers(result, new, MOST_CELLS)
    return Predictions(whose, notes, count, min(count, predict.MOST_ROWS), table)


def _of_similar_rows(loaded: Loaded, comparison: Comparison) -> SimilarReport:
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
