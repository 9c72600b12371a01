"""Is KNN the right tool? Other kinds of model, on the same folds."""

import pandas as pd

from knn_core.scoring.measures import MEASURES
from knn_core.scoring.rivals import Rivals, score_rivals
from knn_core.support.checks import Floats
from pages.shared.figures import comparison, figure, html
from pages.shared.session import jobs
from pages.shared.session.workspace import current_model
from pages.your_data.verdict import Verdict


def show(verdict: Verdict) -> None:
    job = jobs.start("Scoring the other models", score_rivals, verdict.study)
    own = verdict.every.in_folds

    def so_far() -> Rivals | None:
        return rivals.at(current_model(k=1).threshold) if (rivals := job.latest) else None

    def scores() -> dict[str, Floats]:
        return comparison.fold_scores(verdict().evaluation, so_far())

    def sentence() -> html.Content:
        if not (rivals := so_far()):
            return None
        unfair = " That may not be a fair race: KNN's score may flatter." * verdict.is_flattered()
        said = [rivals.provisional, rivals.note, _threshold_note(verdict)]
        return [html.bold(rivals.sentence(verdict().evaluation)), " ".join([unfair, *said])]

    def numbers() -> pd.DataFrame:
        folds = {name: each for name, each in scores().items() if name != "baseline"}
        return pd.DataFrame(folds).assign(baseline=own.baseline)

    html.show("rivals", sentence)
    html.progress(job)
    figure.show(
        "other-models",
        lambda: comparison.chart(own, job.latest),
        title=comparison.TITLE,
        alt=comparison.alt(own),
        marks=lambda: comparison.bars(own, scores()),
        numbers=numbers,
        height=comparison.HEIGHT,
    )
    key = comparison.KEY
    if verdict.rules.adjusted:
        key += " Your KNN adjusts its neighbours with a ridge regression, so it combines the two."
    html.show("rivals-key", key, "note")


def _threshold_note(verdict: Verdict) -> str:
    threshold, measure = current_model(k=1).threshold, MEASURES[verdict.every.in_folds.measure]
    if threshold is None or not verdict.has_threshold or measure.of_shares:
        return ""
    return f"Every model uses your threshold of {threshold:.3f}."
