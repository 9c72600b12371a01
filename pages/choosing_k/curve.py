"""The main figure: the score at each k. Also the options that change that curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.classic import CLASSIC_KS
from knn_core.model import Model
from knn_core.scoring.curves import KCurve, baseline, training_curves, validation_curves
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.study import Study
from knn_core.support.wording import listed
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.analysis import FEWEST_FOLDS, MOST_FOLDS
from pages.shared.session.settings import Setting
from pages.shared.session.study import FOLDS
from pages.shared.session.workspace import current_model
from pages.shared.widgets import controls
from pages.shared.widgets.classic import MEASURE, WHICH_KS

# The time of a search grows with k, so a large table starts with fewer.
LARGEST_K, LARGEST_K_WHEN_LARGE, LARGE, FURTHEST_K = 300, 100, 5_000, 1_000
OTHERS: dict[str, dict[str, Any]] = {
    f"{label} {'distance' if name == 'metric' else 'weights'}": {name: value}
    for name in ("metric", "weights")
    for value, label in controls.CHOICES[name][1].items()
}
COMPARED = Setting[list[str]]("compared-with", [], lambda names: [n for n in names if n in OTHERS])
FURTHER = Setting("further", False, of_data=True)
KS = {"Every": "Every k", "Odd only": "Odd values only", "Classic": listed(CLASSIC_KS, 8)}
BLUE = palette.colour(0)


@dataclass(frozen=True)
class Choices:
    measure: str
    measures: tuple[str, ...]  # all that are computed
    searched: range  # every k that is computed
    ks: tuple[int, ...]  # those that are drawn, and chosen from
    others: Mapping[str, Model]  # to compare with

    @property
    def scored(self) -> tuple[range, tuple[str, ...]]:
        """The values of k and the measures, as every curve is asked for them."""
        return self.searched, self.measures


def choose(study: Study, rules: Model) -> Choices:
    why = "Cross-validation divides the training rows into this number of parts."
    folds: Any = {"min_value": FEWEST_FOLDS, "max_value": MOST_FOLDS, "help": why}
    controls.control(st.number_input, "Folds", FOLDS.get(), FOLDS.set, **folds)
    titles = {name: MEASURES[name].title for name in measures_for(study.target)}
    f1 = "F1 is the mean of each class's F1." if study.target.is_classes else None
    measure = controls.choose("Score", MEASURE, titles, help=f1)
    which = controls.choose("Values of k", WHICH_KS, KS)
    hint = "Other distance metrics and vote weights"
    compared = controls.control(
        st.multiselect, "Compare with", COMPARED.get(), COMPARED.set, list(OTHERS), placeholder=hint
    )
    largest = LARGEST_K if len(study.split.train) <= LARGE else LARGEST_K_WHEN_LARGE
    extend = f"Extend the curve to k = {FURTHEST_K:,}"
    if largest < study.split.largest_k and controls.toggle(extend, FURTHER):
        largest = FURTHEST_K
    searched = range(1, min(largest, study.split.largest_k) + 1)
    ks = {"Every": searched, "Odd only": searched[::2], "Classic": CLASSIC_KS}[which]
    others = {name: replace(rules, **OTHERS[name]) for name in compared}
    drawn = tuple(k for k in ks if k in searched)
    return Choices(measure, _measures_beside(measure, study), searched, drawn, others)


def _measures_beside(chosen: str, study: Study) -> tuple[str, ...]:
    """The measures to compute from one search, so that choosing another needs no new search.

    On a small table, ranking the rows for ROC AUC and average precision takes longer than the
    search, so it waits until one of them is chosen.
    """
    with_ranking = MEASURES[chosen].of_shares or len(study.split.train) > LARGE
    names = measures_for(study.target)
    return tuple(name for name in names if with_ranking or not MEASURES[name].of_shares)


def sentence(name: str, study: Study, curve: KCurve, tried: KCurve, k: int) -> str:
    """`tried` is the part of the curve from which the best k is chosen."""
    best, count = tried.best_k, len(tried.ks)
    among = "" if count == len(curve.ks) else f" of the {count} that were tried"
    measure = MEASURES[curve.measure]
    level = jobs.cached(baseline, study, curve.measure, current_model(k=1))
    here = f"On {name}, k = {k} has a cross-validated {measure.name} of {measure.text(curve.at(k))}"
    if measure.sign * (curve.at(best) - level) <= 1e-9 * abs(level):
        return f"{here}. No k is better than the baseline, which scores {measure.text(level)}."
    if k == best:
        return f"{here}. This is the best k{among}."
    return f"{here}. The best k{among} is {best}, with {measure.text(curve.at(best))}."


def guide(study: Study, choices: Choices) -> str:
    """What to do with the figure, and what its marks mean."""
    measure = MEASURES[choices.measure]
    better = "Higher" if measure.sign > 0 else "Lower"
    return (
        f"Drag the slider or the ring to change k. {better} {measure.name} is better. The axis "
        "gives more space to small values of k (a log scale).\n\n"
        f"The solid line estimates the {measure.name} on new data. It is the mean of "
        f"{study.split.n_folds} scores, one for each fold. The pale area is wide where these "
        "scores differ (one standard deviation on each side). The baseline is a model that "
        "ignores the features.\n\n"
        f"Training {measure.name} tests KNN on the examples that it has stored. Each one finds "
        "itself as a neighbour, so at a small k the model looks better than it really is.\n\n"
        "If k is too small, KNN overfits. If k is too large, it underfits."
    )


def show(study: Study, rules: Model, choices: Choices, every: KCurve, k: Slider[int]) -> None:
    curve, measure = every.only(choices.ks), MEASURES[choices.measure]
    best, level = curve.best_k, jobs.cached(baseline, study, choices.measure, rules)
    validation, training = f"Cross-validated {measure.name}", f"Training {measure.name}"
    lines = {training: jobs.start(training, training_curves, study, rules, *choices.scored)}
    for name, model in choices.others.items():
        lines[name] = jobs.start(name, validation_curves, study, model, *choices.scored)

    def finished() -> dict[str, KCurve]:
        found = {name: job.final for name, job in lines.items()}
        return {name: one[choices.measure].only(choices.ks) for name, one in found.items() if one}

    def chart(names_best: bool = True) -> figure.Chart:
        low, high = curve.mean - curve.spread, curve.mean + curve.spread
        traces = [
            charts.band(validation, curve.ks, low, high, BLUE),
            charts.line(validation, curve.ks, curve.mean, BLUE),
        ]
        for name, other in finished().items():
            place = list(lines).index(name) + 1  # in whatever order they finish
            label = name
            if names_best and name != training:
                label += f" (best: {measure.text(other.at(other.best_k))} at k = {other.best_k})"
            look = palette.colour(place), charts.DASHES[1 + (place - 1) % 5]
            traces.append(charts.line(label, other.ks, other.mean, *look))
        traces.append(charts.level("Baseline", curve.ks, level))
        up = charts.axis(measure.title, hoverformat=measure.format.lstrip("z"))
        # Room for the star and its label at either end.
        ends = np.array([-0.06, 1.06]) * np.log10(max(every.ks[-1], 2))
        return charts.chart(traces, charts.k_axis() | {"range": ends}, up)

    def numbers() -> pd.DataFrame:
        table = {"k": curve.ks, validation: curve.mean, "Standard deviation": curve.spread}
        table |= {f"Fold {number}": scores for number, scores in enumerate(curve.scores, 1)}
        table |= {name: other.mean for name, other in finished().items()}
        return pd.DataFrame(table | {"Baseline": level})

    star, arrow = (best, curve.at(best)), "↑" if measure.sign > 0 else "↓"
    alt = f"A line chart of training and cross-validated {measure.name} at each k."
    figure.show(
        "score-by-k",
        chart,
        title=f"{measure.title} at each k",
        alt=f"{alt} The best k is {best}.",
        points=[
            marks.dots(star, [(BLUE, "star")], size=8),
            marks.text(star, [arrow], BLUE, bold=True, shift=(0, -21 * measure.sign)),
            marks.text(star, ["best k"], BLUE, bold=True, shift=(0, -38 * measure.sign)),
        ],
        numbers=numbers,
        beside=["lead", "slider-k"],
        without_words={"chart": lambda: chart(names_best=False), "points": [], "alt": alt},
        **k.cursor(lambda: [every.at(k())]),
    )
    for job in lines.values():
        html.progress(job)
