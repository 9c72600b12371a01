"""Is KNN the right tool? Other kinds of model, on the same folds."""

import numpy as np
import pandas as pd

from knn_core.scoring.measures import MEASURES
from knn_core.scoring.rivals import FOREST, LINEAR, Rivals, score_rivals
from knn_core.support.checks import Floats
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.workspace import current_model
from pages.your_data.verdict import Verdict

NAMES = ("baseline", "KNN", LINEAR, FOREST)
COLOURS = (palette.NEUTRAL, *map(palette.colour, range(len(NAMES) - 1)))


def show(verdict: Verdict) -> None:
    job = jobs.start("Scoring the other models", score_rivals, verdict.study)
    own = verdict.every.in_folds
    measure = MEASURES[own.measure]

    def so_far() -> Rivals | None:
        return rivals.at(current_model(k=1).threshold) if (rivals := job.latest) else None

    def scores() -> dict[str, Floats]:
        """Each model's in each fold, as far as they have got."""
        knn, rivals = verdict().evaluation, so_far()
        found = {"baseline": np.array([knn.baseline]), "KNN": knn.scores}
        return found | dict(rivals.scores if rivals else {})

    def sentence() -> html.Content:
        if not (rivals := so_far()):
            return None
        unfair = " That may not be a fair race: KNN's score may flatter." * verdict.is_flattered()
        said = [rivals.provisional, rivals.note, _threshold_note(verdict)]
        return [html.bold(rivals.sentence(verdict().evaluation)), " ".join([unfair, *said])]

    low = max(min(own.baseline, own.scores.min(), 0), -1)

    def drawn() -> list[Mark]:
        found = []
        for row, folds in enumerate(scores().values()):
            mean, places = folds.mean(), np.c_[folds.clip(low), np.full(len(folds), row)]
            found += [
                marks.boxes([(0, row - 0.3)], [(mean, row + 0.3)], COLOURS[row], 0.45),
                marks.dots(places[: len(folds) * bool(row)], [(COLOURS[row], "circle")], size=4.5),
                marks.text((1.04, row), [measure.text(mean)], size=17, bold=True, align="left"),
            ]
        return found

    def numbers() -> pd.DataFrame:
        folds = {name: each for name, each in scores().items() if name != "baseline"}
        return pd.DataFrame(folds).assign(baseline=own.baseline)

    def chart() -> figure.Chart:
        across = charts.axis(measure.title, range=[low - 0.01, 1.02], tickvals=np.arange(-4, 5) / 4)
        titles = [name[0].upper() + name[1:] for name in NAMES]
        if (rivals := job.latest) and rivals.provisional:
            titles[NAMES.index(FOREST)] = "Small forest"
        down = charts.named_axis("", titles, range=[len(NAMES) - 0.5, -0.5])
        return charts.chart([], across, down, margin={"l": 100, "r": 64, "t": 4, "b": 48})

    html.show("rivals", sentence)
    html.progress(job)
    figure.show(
        "other-models",
        chart,
        title="Each bar is the mean of its dots, the folds",
        alt=f"The {measure.name} of a baseline, KNN, a linear model and a random forest",
        marks=drawn,
        numbers=numbers,
        height=260,
    )
    key = (
        "The baseline ignores the features. The linear model (logistic or ridge regression) adds "
        "them up, each times a weight. The random forest averages 100 decision trees. A difference "
        "counts only if it is steady from fold to fold."
    )
    if verdict.rules.adjusted:
        key += " Your KNN adjusts its neighbours with a ridge regression, so it combines the two."
    html.show("rivals-key", key, "note")


def _threshold_note(verdict: Verdict) -> str:
    threshold, measure = current_model(k=1).threshold, MEASURES[verdict.every.in_folds.measure]
    if threshold is None or not verdict.has_threshold or measure.of_shares:
        return ""
    return f"Every model uses your threshold of {threshold:.3f}."
