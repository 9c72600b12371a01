"""The tab that compares KNN with other models, on the same folds."""

import pandas as pd

from knn_core.scoring.measures import MEASURES
from knn_core.scoring.other_models import OtherModels, score_other_models
from knn_core.support.checks import Floats
from pages.shared.figures import comparison, figure, html
from pages.shared.session import jobs
from pages.shared.session.workspace import current_model
from pages.shared.widgets import frame
from pages.your_data.scoring import Scoring


def show(scoring: Scoring) -> None:
    job = jobs.start("Scoring the other models", score_other_models, scoring.study)
    own = scoring.every.in_folds

    def so_far() -> OtherModels | None:
        return others.at(current_model(k=1).threshold) if (others := job.latest) else None

    def scores() -> dict[str, Floats]:
        return comparison.fold_scores(scoring().evaluation, so_far())

    def sentence() -> html.Content:
        if not (others := so_far()):
            return None
        notes = [others.provisional, others.note, _threshold_note(scoring)]
        if scoring.is_optimistic():
            notes.insert(0, "The comparison may be unfair, because KNN's score may be too high.")
        result = html.bold(others.sentence(scoring().evaluation))
        return html.tag("p", result, [f" {note}" for note in notes if note])

    def numbers() -> pd.DataFrame:
        folds = {name: each for name, each in scores().items() if name != "baseline"}
        return pd.DataFrame(folds).assign(baseline=own.baseline)

    key = comparison.KEY
    if scoring.rules.adjusted:
        key += " Your KNN model also uses a ridge regression, to adjust the neighbours' values."
    method = html.tag(
        "details",
        html.tag("summary", "When is a difference significant?"),
        html.tag("p", comparison.SIGNIFICANCE),
    )
    left, right = frame.main_figure().columns(2, gap="large")
    with left:
        figure.show(
            "other-models",
            lambda: comparison.chart(own, job.latest),
            title=comparison.TITLE,
            alt=comparison.alt(own),
            marks=lambda: comparison.bars(own, scores()),
            numbers=numbers,
            height=comparison.HEIGHT,
            beside=["comparison", "slider-k"],
        )
        html.progress(job)
    with right:
        html.show("comparison", sentence, announced=True)
        html.show("other-models-key", [html.tag("p", key), method])


def _threshold_note(scoring: Scoring) -> str:
    threshold, measure = current_model(k=1).threshold, MEASURES[scoring.every.in_folds.measure]
    if threshold is None or not scoring.has_threshold or measure.of_shares:
        return ""
    return f"Every model uses your threshold of {threshold:.3f}."
