"""The scores on all the features, with and without scaling, and the sentences that give them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from knn_core.experiments.scaling import (
    ScalingComparison,
    ScalingEffect,
    Unscaled,
    preview_scalings,
)
from knn_core.model import SCALINGS, Model
from knn_core.scoring.curves import KCurve, baseline
from knn_core.scoring.measures import EQUAL, MEASURES, Measure, measures_for
from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from knn_core.support.wording import quoted
from pages.scaling import units
from pages.shared.figures import html, palette, sharing
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.tracking import Reads
from pages.shared.widgets import controls, tuned

NAMES = controls.CHOICES["scaling"][1]
COLOURS = dict(zip(SCALINGS, map(palette.colour, (5, 8, 2, 4)), strict=True))
RESCORING = "Scoring the new units"
QUICK_CELLS = 100_000  # a table of this size is scored at one k before the page is drawn
DOMINANT = 0.25  # a feature with this share of the distance is named


@dataclass(frozen=True)
class Results:
    """The results so far. A live function that reads them follows the jobs and the units."""

    study: Study
    scaled: Model
    ks: range
    comparison: Job[ScalingComparison]  # unscaled, and with the scaling of `scaled`
    shares: Mapping[str, Floats]  # unscaled and scaled, in the data's own units
    column: int | None  # the feature whose units can change

    @property
    def measure(self) -> Measure:
        return MEASURES[measures_for(self.study.target)[0]]

    @property
    def baseline(self) -> float:
        return jobs.cached(baseline, self.study, measures_for(self.study.target)[0])

    @property
    def curves(self) -> Mapping[str, KCurve]:
        """By scaling, in the data's own units."""
        return found.curves if (found := self.comparison.latest) else {}

    @property
    def changed(self) -> bool:
        return self.column is not None and bool(units.POWER())

    @property
    def units_slider(self) -> list[str]:
        """Its element's name, if the page has it."""
        return [] if self.column is None else ["slider-units"]

    def in_new_units(self, k: int | None = None) -> Unscaled | None:
        """The unscaled result at every k. Given a k, it may cover only that k, and come sooner."""
        if self.column is None or not self.changed:
            return None
        given = RESCORING, self.study, self.scaled, self.column, self.ks
        return units.at_k(*given, k) if k else units.every_k(*given)

    def unscaled(self, k: int) -> tuple[KCurve | None, Floats | None]:
        """The curve and the shares of unscaled features, in the units that the slider has set."""
        if not self.changed:
            return self.curves.get("none"), self.shares["none"]
        return (found.curve, found.shares) if (found := self.in_new_units(k)) else (None, None)


def show_lead(name: str, results: Results, k: Slider[int]) -> None:
    """The headline. On a small table, its two scores are computed before the whole curves."""
    study, previews = results.study, dict[int, Mapping[str, KCurve]]()
    with Reads().recording():  # so that the script does not run again when k moves
        is_quick = len(study.split.train) * encoded_width(study.features) <= QUICK_CELLS
        if is_quick and not results.comparison.done:
            model = replace(results.scaled, k=k())
            previews[model.k] = jobs.result("Scoring this k", preview_scalings, study, model)
    html.lead(lambda: _sentence(name, results, k(), previews.get(k(), {})))


def _sentence(name: str, results: Results, k: int, preview: Mapping[str, KCurve]) -> str:
    features, measure, scaling = results.study.features, results.measure, results.scaled.scaling
    unscaled, scaled = results.unscaled(k)[0], results.curves.get(scaling) or preview.get(scaling)
    if not results.changed:
        unscaled = unscaled or preview.get("none")
    score, method = f"cross-validated {measure.name} at k = {k}", method_name(scaling).lower()
    if results.changed and results.column is not None:
        name = f"{name} with {units.renamed(quoted(features.numeric[results.column]))}"
    if (whole := results.comparison.final) and whole.notes:
        return f"On {name}, unscaled features cannot be compared with {method}. {whole.notes[0]}"
    before, after = (measure.text(curve.at(k)) if curve else "…" for curve in (unscaled, scaled))
    if results.column is None and len(features.flags) in (0, len(features.names)):
        return f"Scaling changes nothing on {name}, which has no units. The {score} is {before}."
    both = f"On {name}, {score} is {before} unscaled, and {after} with {method}."
    if not (unscaled and scaled):
        return both
    effect = ScalingEffect.of(unscaled, scaled, k)
    most_rows_vote = 2 * k > results.study.split.largest_k
    if most_rows_vote and max(effect.unscaled, effect.scaled) <= results.baseline + EQUAL:
        return f"{both} Neither is better than the baseline. Try a smaller k."
    if effect.helps:
        return f"On {name}, {method} raises {score} from {before} to {after}."
    if effect.scaled > effect.unscaled:
        return f"{both} The difference may be due to chance."
    return f"{both} Scaling does not help here."


def largest_share(results: Results, k: int) -> str:
    """A sentence on the feature that contributes most to the unscaled distance."""
    shares = results.unscaled(k)[1]
    if shares is None or len(shares) == 1 or np.isnan(shares).any():
        return ""
    share = "over 99.9%" if 0.9995 < shares.max() < 1 else f"{shares.max():.1%}"
    if shares.max() < DOMINANT:
        return f"Without scaling, no feature contributes more than {share} of the distance."
    name = quoted(results.study.features.names[shares.argmax()])
    return f"Without scaling, {name} contributes {share} of the distance."


def about_every_scaling() -> list[str]:
    """The data and the settings of a figure that compares scaling methods."""
    _, *settings = sharing.model_settings()
    return [sharing.data_name(), *settings]


def method_name(scaling: str) -> str:
    return NAMES[scaling] if scaling == "none" else f"{NAMES[scaling]} scaling"


def ignored_settings(model: Model) -> Iterator[str]:
    """A sentence for each of the visitor's settings that this page does not follow."""
    if model.scaling == "none":
        yield "Your model is unscaled, so this page compares it with standard scaling."
    if any(weight != 1 for weight in model.feature_weights.values()):
        yield "This page does not use your feature weights, so that it shows only scaling."
    if sentence := tuned.left_out(model, "this page"):
        yield sentence
    if model.threshold is not None:
        yield "This page does not use your threshold. KNN predicts the class with the most votes."
