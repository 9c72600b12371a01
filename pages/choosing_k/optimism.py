"""The section on how much the score is overestimated if the test rows choose k."""

import numpy as np
import pandas as pd

from knn_core.experiments.optimism import SPLITS, Optimism, optimism
from knn_core.model import Model
from knn_core.scoring.measures import EQUAL, MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.choosing_k.curve import Choices
from pages.shared.figures import charts, figure, html, palette
from pages.shared.session import jobs
from pages.shared.widgets import controls
from pages.shared.widgets.classic import BY_TEST_SCORE

METHODS = "k chosen by cross-validation", "k chosen by test score"


def show(study: Study, rules: Model, choices: Choices) -> None:
    if not (section := controls.section("Why not choose k by its test score?", BY_TEST_SCORE)):
        return
    job = jobs.start("Repeating the split", optimism, study, rules, choices.ks, choices.measure)
    measure = MEASURES[choices.measure].name
    picture, words = section.columns([3, 2], gap="medium")
    with picture:
        figure.show(
            "choosing-by-test-score",
            lambda: _chart(job.latest, measure),
            title=f"Test {measure} for two ways to choose k",
            alt="Each split has two test scores. One is for the k that cross-validation chose, "
            "and one is for the k with the best test score.",
            numbers=lambda: _numbers(job.latest),
            beside=["choosing-on-test-rows"],
        )
        html.progress(job)
    with words:
        html.show("repeated-splits", lambda: _method(job.latest, len(study.split.train)))
        html.show("choosing-on-test-rows", lambda: _result(job.latest))


def _method(result: Optimism | None, rows: int) -> html.Content:
    if not result:
        return None
    used = f"the {rows:,} training rows"
    if result.rows < rows:
        used = f"a sample of {result.rows:,} of {used}"
    return html.tag(
        "p",
        f"The best of many test scores is partly luck. To show this, we make "
        f"{counted(len(result.unbiased), 'random split')} of {used}. Each split keeps 30% for "
        "testing. Your own test rows are not used.",
    )


def _result(result: Optimism | None) -> html.Content:
    if not result:
        return None
    measure, count = MEASURES[result.measure], len(result.unbiased)
    by_test, by_folds, difference = (
        html.bold(measure.text(scores.mean()))
        for scores in (result.best_test, result.unbiased, result.overestimates)
    )
    error = "overestimates" if measure.sign > 0 else "underestimates"
    averages = [
        f"If cross-validation chooses k, the mean test {measure.name} is ", by_folds,
        ". If the best test score chooses k, it is ", by_test, ".",
    ]  # fmt: skip
    conclusion = [
        f"So choosing k by its test score {error} {measure.name} by ", difference,
        f". This happens in {(result.overestimates > EQUAL).sum()} of the {count} splits.",
    ]  # fmt: skip
    return [html.tag("p", part) for part in (averages, conclusion)]


def _chart(result: Optimism | None, measure: str) -> figure.Chart:
    traces = []
    if result:
        splits = np.arange(1, len(result.unbiased) + 1)
        stems = np.column_stack([result.unbiased, result.best_test, splits * np.nan]).ravel()
        grey = charts.line("", splits.repeat(3), stems, palette.translucent(palette.NEUTRAL, 0.5))
        traces.append(grey | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"})
        for place, (ks, scores) in enumerate(_by_method(result)):
            colour, symbol = palette.look(place)
            dots = {"mode": "markers", "marker": {"symbol": symbol, "size": 8 - 2 * place}}
            hover = {"customdata": ks, "hovertemplate": "%{y:.4~g} at k = %{customdata}"}
            traces.append(charts.line(METHODS[place], splits, scores, colour) | dots | hover)
    across = charts.axis("Split number", range=[0, SPLITS + 1])
    return charts.chart(traces, across, charts.axis(f"Test {measure}"))


def _numbers(result: Optimism | None) -> pd.DataFrame:
    if not result:
        return pd.DataFrame()
    table: dict[str, object] = {"Split": np.arange(1, len(result.unbiased) + 1)}
    for name, (ks, scores) in zip(METHODS, _by_method(result), strict=True):
        table |= {name: ks, f"Test score, {name}": scores}
    return pd.DataFrame(table)


def _by_method(result: Optimism) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each of `METHODS`, the k and the test score in each split."""
    return [(result.cross_validated_ks, result.unbiased), (result.best_test_ks, result.best_test)]
