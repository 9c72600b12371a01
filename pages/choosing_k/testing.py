"""The buttons that choose the best k and score the test rows, which is done only on request."""

from knn_core.datasets import Dataset
from knn_core.scoring.cross_validation import score_test_rows
from knn_core.scoring.curves import KCurve
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.shared.figures import html
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.study import repeated_test_warning, reveal_test, test_revealed
from pages.shared.session.workspace import current_model


def show(dataset: Dataset, study: Study, curve: KCurve, k: Slider[int]) -> None:
    measure, rows = MEASURES[curve.measure], counted(len(study.split.test), "test row")

    def content() -> html.Content:
        best = html.button(f"Use the best k ({curve.best_k})", sends="best")
        if not len(study.split.test):
            return [best, " This table has no test rows, so there is no test score."]
        if not test_revealed(dataset):
            return [best, " ", html.button(f"Show the test score for k = {k()}", sends="test")]
        given = study, current_model(), curve.measure
        if not (test := jobs.start("Scoring the test rows", score_test_rows, *given).final):
            return "Scoring the test rows…"
        note = f"on {rows}, where {test.baseline_clause}"
        stat = html.stat(f"Test {measure.name} at k = {test.k}", measure.text(test.score), note)
        return [stat, best, html.tag("p", repeated_test_warning(dataset))]

    def clicked(what: str) -> None:
        k.set(curve.best_k if what == "best" else k())
        if what == "test":
            reveal_test(dataset)

    html.show("commit", content, on_click=clicked)
