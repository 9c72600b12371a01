"""The headline and the main figure: how noise changes the scores of KNN and a linear model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from knn_core.experiments.dimensions import (
    DRAWS,
    NOISE_COLUMNS,
    NoiseResult,
    add_noise,
    linear_with_noise,
    preview_noise,
)
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted
from pages.dimensions import curves
from pages.dimensions.curves import PLACE, Line
from pages.shared.figures import charts, html, overlays, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.tracking import Reads

# The first three colours are left for classes.
KNN, LINEAR = (palette.colour(8), "circle"), (overlays.LINEAR_MODEL, "square")
LOWEST = -1.5  # the bottom of an axis of R². It has no lower limit, but random neighbours give −1
FAILING = -0.5  # an R² below this is called a failure
ADDING = "Adding noise features"


@dataclass(frozen=True)
class Draws:
    """The first draw of the noise, and the jobs that compute the other draws."""

    first: NoiseResult
    more: Job[NoiseResult]
    linear: Job[Floats]

    @classmethod
    def begin(cls, sample: Study, model: Model) -> "Draws":
        """Wait for the first draw."""
        return cls.after(jobs.result(ADDING, *_experiment(sample, model, 1)), sample, model)

    @classmethod
    def after(cls, first: NoiseResult, sample: Study, model: Model) -> "Draws":
        return cls(
            first,
            jobs.start("Repeating the experiment", *_experiment(sample, model, DRAWS), first),
            jobs.start("Scoring the linear model", linear_with_noise, sample),
        )

    @property
    def knn(self) -> NoiseResult:
        return self.more.latest or self.first

    def line(self, name: str, k: int) -> Line:
        return Line(name, KNN, self.knn.scores["none"][..., k - 1])

    def score_axis(self) -> dict[str, Any]:
        """An axis that suits every k, so that it does not move with the slider."""
        scores, classes = self.first.scores["none"], self.first.study.target.is_classes
        margin, bottom = (0.05, -0.02) if classes else (0.25, LOWEST)  # later draws can be lower
        low = max(min(scores.min(), self.first.baseline) - margin, bottom)
        high = 1.02 if classes else min(max(scores.max(), 0) + 0.25, 1.02)
        return charts.axis(MEASURES[self.first.measure].title, range=[low, high], showgrid=True)


def _experiment(sample: Study, model: Model, draws: int) -> tuple[Any, ...]:
    return add_noise, sample, model, 0, NOISE_COLUMNS, draws, ("none",)


def count_text(place: int) -> str:
    return counted(NOISE_COLUMNS[place], "noise feature")


def show_lead(name: str, sample: Study, model: Model, k: Slider[int]) -> None:
    """The headline. It waits only for its own two scores, and then follows the draws."""
    first, preview = jobs.start(ADDING, *_experiment(sample, model, 1)), ""
    with Reads().recording():  # so that the script does not run again when a slider moves
        if not first.final:
            chosen, count = replace(model, k=k()), NOISE_COLUMNS[PLACE()]
            found = jobs.result("Scoring this k", preview_noise, sample, chosen, count)
            preview = _sentence(name, found, chosen.k, count)

    def content() -> str:
        try:
            result = first.final
        except InputError:  # the script waits for the same job, and gives the cause
            return preview
        if not result:
            return preview
        draws = Draws.after(result, sample, model)
        return _sentence(name, draws.knn, k(), NOISE_COLUMNS[PLACE()])

    html.lead(content)


def _sentence(name: str, result: NoiseResult, k: int, count: int) -> str:
    measure, place = MEASURES[result.measure], result.counts.tolist().index(count)
    knn = result.scores["none"][..., k - 1]
    before, after = map(measure.text, knn.mean(axis=0)[[0, place]])
    start, score = f"On {name} with k = {k},", f"the cross-validated {measure.name}"
    if not count:
        return f"{start} and with no noise features, {score} is {before}."
    adding = f"{start} adding {counted(count, 'noise feature')}"
    sentence = f"{adding} changes {score} from {before} to {after}."
    if before == after:
        sentence = f"{adding} leaves {score} at {after}."
    return sentence if len(knn) == DRAWS else f"{sentence} These scores are not final yet."


def _linear_sentence(result: NoiseResult, linear: Floats | None) -> str:
    name = _linear_name(result)
    if linear is None or len(linear) < DRAWS:
        return f"{name} is still being scored."
    before, after = map(MEASURES[result.measure].text, linear.mean(axis=0)[[0, PLACE()]])
    change = f"It scores {before} without noise"
    if PLACE():
        change += f", and {after} with {count_text(PLACE())}"
    return f"For comparison, the red line is another model, {name.lower()}. {change}."


def _linear_name(result: NoiseResult) -> str:
    return "Logistic regression" if result.study.target.is_classes else "Linear regression"


def show_scores(draws: Draws, k: Slider[int], scaling: str) -> None:
    """The main figure, and the words beside it."""
    measure, other = MEASURES[draws.first.measure], _linear_name(draws.first)

    def lines() -> list[Line]:
        found = [draws.line("KNN", k())]
        if (linear := draws.linear.latest) is not None:
            found.append(Line(other, LINEAR, linear))
        return [*found, curves.guide("Baseline", draws.first.baseline)]

    def guide() -> html.Content:
        knn = (
            "KNN uses every feature in the distance. With many noise features, the nearest "
            "neighbours are no longer similar to the query."
        )
        if scaling == "none":
            knn += " Your model is unscaled, so a feature with a large range can hide the noise."
        linear = draws.linear.latest
        comparison = (
            f"{_linear_sentence(draws.first, linear)} This model can learn which features matter. "
            "The baseline is a model that ignores all features."
        )
        if (
            not draws.first.study.target.is_classes
            and linear is not None
            and linear.min() < FAILING
        ):
            comparison += f" {other} fails when there are about as many features as rows."
        repeats = (
            f"The experiment is done {DRAWS} times, with new noise features each time. A line "
            "shows the mean score. The pale area goes from the lowest score to the highest."
        )
        action = "Drag the slider or the rings to add noise features."
        return [html.tag("p", words) for words in (action, knn, comparison, repeats)]

    picture, words = st.columns([3, 2], gap="medium")
    with picture:
        curves.show(
            "score-by-noise",
            lines,
            draws.score_axis(),
            "lead",
            title=f"{measure.title} with added noise features",
            alt=f"A line chart of cross-validated {measure.name} as noise features are added. "
            f"The lines are for KNN and {other.lower()}.",
            height=350,
        )
        html.progress(draws.more)
        html.progress(draws.linear)
    with words:
        html.show("score-key", guide)


def notes(study: Study, sample: Study, model: Model) -> Iterator[str]:
    if (used := len(sample.target)) < (rows := len(study.split.train)):
        yield f"This page uses a sample of {used:,} of the {rows:,} training rows."
    if any(weight != 1 for weight in model.feature_weights.values()):
        yield "Only KNN uses your feature weights. Each noise feature has weight 1."
    if model.ranked:
        yield "KNN uses ranks for the features that you ranked. The other model uses their values."
    if model.adjusted:
        yield "This page does not adjust the neighbours' values, so that it scores KNN alone."
    if model.threshold is not None:
        yield "This page does not use your threshold, so that both models are scored alike."
