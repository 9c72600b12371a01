"""The price of choosing k by its test score, filling in as the experiment runs."""

import numpy as np
import pandas as pd

from knn_core.experiments.peeking import SPLITS, Optimism, optimism
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.wording import counted
from pages.choosing_k.curve import Choices
from pages.shared.figures import charts, figure, html, palette
from pages.shared.session import jobs
from pages.shared.widgets import controls
from pages.shared.widgets.classic import PEEKING

WAYS = "k chosen by cross-validation", "k chosen by test score"


def show(study: Study, rules: Model, choices: Choices) -> None:
    if not (section := controls.section("Why not choose k by its test score?", PEEKING)):
        return
    job = jobs.start(
        "Splitting again and again", optimism, study, rules, choices.ks, choices.measure
    )
    with section:
        html.show("peeking", lambda: _sentence(job.latest, len(study.split.train)))
        html.progress(job)
        figure.show(
            "choosing-by-test-score",
            lambda: _chart(job.latest, MEASURES[choices.measure].name),
            alt="The test score in each split, with k chosen by cross-validation and by test score",
            numbers=lambda: _numbers(job.latest),
            height=300,
        )


def _sentence(result: Optimism | None, rows: int) -> html.Content:
    if not result:
        return None
    measure, count = MEASURES[result.measure], len(result.honest)
    peeked, honest, flattery = (
        html.bold(measure.text(scores.mean()))
        for scores in (result.peeked, result.honest, result.flattery)
    )
    some = f"a sample of {result.rows:,} of " if result.rows < rows else ""
    return [
        f"The best of many test scores is partly luck. Here {some}the {rows:,} training rows are "
        f"split 70/30 afresh, so your own test rows stay unseen. Over {counted(count, 'split')}, "
        f"picking the k with the best test score reports {measure.name} ", peeked,
        " on average. Choosing by cross-validation, and testing once, gives ", honest,
        ". Peeking flatters by ", flattery,
        f", and looks better in {np.count_nonzero(result.flattery > 1e-12)} of the {count}.",
    ]  # fmt: skip


def _chart(result: Optimism | None, measure: str) -> figure.Chart:
    traces = []
    if result:
        splits = np.arange(1, len(result.honest) + 1)
        stems = np.column_stack([result.honest, result.peeked, splits * np.nan]).ravel()
        grey = charts.line("", splits.repeat(3), stems, palette.translucent(palette.NEUTRAL, 0.5))
        traces.append(grey | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"})
        for place, (ks, scores) in enumerate(_ways(result)):
            colour, symbol = palette.look(place)
            dots = {"mode": "markers", "marker": {"symbol": symbol, "size": 8 - 2 * place}}
            hover = {"customdata": ks, "hovertemplate": "%{y:.4~g} at k = %{customdata}"}
            traces.append(charts.line(WAYS[place], splits, scores, colour) | dots | hover)
    across = charts.axis("Split", range=[0, SPLITS + 1])
    return charts.chart(traces, across, charts.axis(f"Test {measure}"))


def _numbers(result: Optimism | None) -> pd.DataFrame:
    table = dict[str, object]()
    for name, (ks, scores) in zip(WAYS, _ways(result) if result else (), strict=False):
        table |= {"split": np.arange(1, len(ks) + 1), name: ks, f"test score, {name}": scores}
    return pd.DataFrame(table)


def _ways(result: Optimism) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(result.honest_ks, result.honest), (result.peeked_ks, result.peeked)]
