"""What noise does to the score, to a straight line's, and to the neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.experiments.dimensions import (
    DRAWS,
    NOISE_COLUMNS,
    NoiseResult,
    add_noise,
    line_with_noise,
    preview_noise,
)
from knn_core.model import Model
from knn_core.scoring.measures import MEASURES
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted
from pages.dimensions import curves
from pages.dimensions.curves import PLACE, Line
from pages.shared.figures import charts, html, palette
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.tracking import Reads

# Not the first three, which the classes beside them have.
KNN, RIVAL = (palette.colour(5), "circle"), (palette.colour(8), "square")
LOWEST = -0.5  # on an axis of R², which has no floor
ADDING = "Adding noise"


@dataclass(frozen=True)
class Draws:
    """The first draw of the noise, and the work that goes on after it."""

    first: NoiseResult
    more: Job[NoiseResult]
    rival: Job[Floats]

    @classmethod
    def begin(cls, sample: Study, model: Model) -> "Draws":
        """Wait for the first draw."""
        return cls.after(jobs.result(ADDING, *_experiment(sample, model, 1)), sample, model)

    @classmethod
    def after(cls, first: NoiseResult, sample: Study, model: Model) -> "Draws":
        return cls(
            first,
            jobs.start("Drawing more noise", *_experiment(sample, model, DRAWS), first),
            jobs.start("Scoring a straight line", line_with_noise, sample),
        )

    @property
    def knn(self) -> NoiseResult:
        return self.more.latest or self.first

    def line(self, name: str, k: int) -> Line:
        return Line(name, KNN, self.knn.scores["none"][..., k - 1])

    def score_axis(self) -> dict[str, Any]:
        """One that suits every k, so that it stands still."""
        scores, classes = self.first.scores["none"], self.first.study.target.is_classes
        low = max(min(scores.min(), self.first.baseline) - 0.05, -0.02 if classes else LOWEST)
        high = 1.02 if classes else min(max(scores.max(), 0) + 0.25, 1.02)
        return charts.axis(MEASURES[self.first.measure].title, range=[low, high], showgrid=True)


def _experiment(sample: Study, model: Model, draws: int) -> tuple[Any, ...]:
    return add_noise, sample, model, 0, NOISE_COLUMNS, draws, ("none",)


def count_text(place: int) -> str:
    return counted(NOISE_COLUMNS[place], "noise column")


def show_lead(name: str, sample: Study, model: Model, k: Slider[int]) -> None:
    """The headline. It waits only for its own two scores, and then follows the draws."""
    first, preview = jobs.start(ADDING, *_experiment(sample, model, 1)), ""
    with Reads().recording():  # so that the script does not run again when a slider moves
        if not first.final:
            chosen, count = replace(model, k=k()), NOISE_COLUMNS[PLACE()]
            found = jobs.result("Scoring with noise", preview_noise, sample, chosen, count)
            preview = _sentence(name, found, None, chosen.k, count)

    def content() -> str:
        try:
            result = first.final
        except InputError:  # the script waits for the same job, and gives the cause
            return preview
        if not result:
            return preview
        draws = Draws.after(result, sample, model)
        return _sentence(name, draws.knn, draws.rival.latest, k(), NOISE_COLUMNS[PLACE()])

    html.lead(content)


def _sentence(name: str, result: NoiseResult, rival: Floats | None, k: int, count: int) -> str:
    measure, place = MEASURES[result.measure], result.counts.tolist().index(count)
    knn = result.scores["none"][..., k - 1]
    before, after = map(measure.text, knn.mean(axis=0)[[0, place]])
    score = f"cross-validated {measure.name} at k = {k}"
    if not count:
        said = f"On {name}, with no noise, {score} is {before}."
    else:
        verb, change = ("leave", "at") if before == after else ("take", f"from {before} to")
        noise = f"1 column of noise {verb}s" if count == 1 else f"{count} columns of noise {verb}"
        said = f"On {name}, {noise} {score} {change} {after}."
    if rival is not None:
        before, after = map(measure.text, rival.mean(axis=0)[[0, place]])
        change = f"For a straight line, it goes from {before} to {after}."
        said += f" {change}" if count else f" A straight line scores {before}."
    if count and (len(knn) < DRAWS or (rival is not None and len(rival) < DRAWS)):
        said += f" These scores may change until all {DRAWS} draws of the noise are in."
    return said


def show_scores(draws: Draws, k: Slider[int], scaling: str) -> None:
    classes = draws.first.study.target.is_classes

    def lines() -> list[Line]:
        rival = draws.rival.latest
        return [
            draws.line("KNN", k()),
            *([] if rival is None else [Line("Straight line", RIVAL, rival)]),
            curves.guide("Guessing", draws.first.baseline),
        ]

    def key() -> str:
        said = (
            "A noise column holds random numbers, which say nothing about the target. Bands span "
            f"{counted(len(draws.knn.survivors), 'draw')} of them. The straight line is "
            f"{'logistic' if classes else 'linear'} regression, which gives each column a weight."
        )
        if not classes and (rival := draws.rival.latest) is not None and rival.min() < LOWEST:
            said += " It fails when there are about as many columns as rows."
        if scaling == "none":
            said += " Unscaled, noise of spread 1 has little say beside a wider feature."
        return said

    name = MEASURES[draws.first.measure].name
    alt = f"Cross-validated {name} against noise columns, for KNN and for a straight line"
    curves.show("score-by-noise", lines, draws.score_axis(), alt=alt, height=350)
    html.show("score-key", key, "note")
    html.progress(draws.more)
    html.progress(draws.rival)


def show_survivors(draws: Draws, k: Slider[int]) -> None:
    def lines() -> list[Line]:
        kept = Line("True neighbours kept", KNN, draws.knn.survivors[..., k() - 1])
        return [kept, curves.guide("By chance", draws.first.chance[k() - 1])]

    def key() -> str:
        kept, chance = (np.mean(line.draws[:, PLACE()]) for line in lines())
        return (
            f"Over all rows, with {count_text(PLACE())}, {kept:.0%} of the neighbours are true "
            f"ones. Picking rows at random would give {chance:.1%}."
        )

    up = charts.axis("Share of the neighbours", tickformat=".0%", range=[-0.02, 1.04])
    alt = "The share of the neighbours that are true ones, against noise columns"
    curves.show("surviving-neighbours", lines, up, alt=alt, height=280)
    html.show("survivors-key", key)


def notes(study: Study, sample: Study, model: Model) -> Iterator[str]:
    if (used := len(sample.target)) < (rows := len(study.split.train)):
        yield f"This page uses a sample of {used:,} of the {rows:,} training rows."
    if any(weight != 1 for weight in model.feature_weights.values()):
        yield "KNN uses your column weights, and 1 for each noise column. The line uses none."
    if model.ranked:
        yield "KNN uses the ranks of the columns that you ranked. The line uses their values."
    if model.adjusted:
        yield "Your neighbours are not adjusted here, as that would mix the line into KNN's score."
    if model.threshold is not None:
        yield "Your threshold is left out here, so that KNN and the line are scored alike."
