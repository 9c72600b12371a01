"""The score on all the features, raw and under each scaling."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knn_core.experiments.scaling import ScalingComparison, Unscaled, Verdict, preview_scalings
from knn_core.model import SCALINGS, Model
from knn_core.scoring.curves import KCurve, baseline
from knn_core.scoring.measures import EQUAL, MEASURES, Measure, measures_for
from knn_core.scoring.preparation import encoded_width
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats
from pages.scaling import units
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.tracking import Reads
from pages.shared.widgets import controls, tuned

NAMES = controls.CHOICES["scaling"][1]
COLOURS = dict(zip(SCALINGS, map(palette.colour, (5, 8, 2, 4)), strict=True))
RESCORING = "Scoring the new units"
QUICK_CELLS = 100_000  # of training rows, which are scored at one k sooner than the page is drawn


@dataclass(frozen=True)
class Results:
    """What is known so far. Whoever reads it follows the work, and the units."""

    study: Study
    scaled: Model
    ks: range
    comparison: Job[ScalingComparison]
    shares: Mapping[str, Floats]  # raw and scaled, in the data's own units
    column: int | None  # whose units can change

    @property
    def measure(self) -> Measure:
        return MEASURES[measures_for(self.study.target)[0]]

    @property
    def guess(self) -> float:
        return jobs.cached(baseline, self.study, measures_for(self.study.target)[0])

    @property
    def curves(self) -> Mapping[str, KCurve]:
        """By scaling, in the data's own units."""
        return found.curves if (found := self.comparison.latest) else {}

    @property
    def changed(self) -> bool:
        return self.column is not None and bool(units.POWER())

    def in_new_units(self, k: int | None = None) -> Unscaled | None:
        """At every k or, which may come sooner, at least at this one."""
        if self.column is None or not self.changed:
            return None
        given = RESCORING, self.study, self.scaled, self.column, self.ks
        return units.at_k(*given, k) if k else units.every_k(*given)

    def raw(self, k: int) -> tuple[KCurve | None, Floats | None]:
        """The curve and the shares of raw features, in the units that the slider has set."""
        if not self.changed:
            return self.curves.get("none"), self.shares["none"]
        return (found.curve, found.shares) if (found := self.in_new_units(k)) else (None, None)


def show_lead(name: str, results: Results, k: Slider[int]) -> None:
    """The headline. A small table's two scores are found ahead of the curves, and go with it."""
    study, previews = results.study, dict[int, Mapping[str, KCurve]]()
    with Reads().recording():  # so that the script does not run again when k moves
        is_quick = len(study.split.train) * encoded_width(study.features) <= QUICK_CELLS
        if is_quick and not results.comparison.done:
            model = replace(results.scaled, k=k())
            previews[model.k] = jobs.result("Scoring this k", preview_scalings, study, model)
    html.lead(lambda: _sentence(name, results, k(), previews.get(k(), {})))


def _sentence(name: str, results: Results, k: int, preview: Mapping[str, KCurve]) -> str:
    features, measure, scaling = results.study.features, results.measure, results.scaled.scaling
    if results.column is None and len(features.flags) in (0, len(features.names)):
        return f"Scaling changes nothing on {name}, whose features have no units."
    (raw, shares), scaled = results.raw(k), results.curves.get(scaling) or preview.get(scaling)
    if not results.changed:
        raw = raw or preview.get("none")
    score, how = f"cross-validated {measure.name} at k = {k}", f"{NAMES[scaling].lower()} scaling"
    if len(features.names) > 2:  # the pictures below have scores of their own
        name = f"{name} (all {len(features.names):,} features)"
    if results.changed and results.column is not None:
        name = f"{name} with {units.renamed(features.numeric[results.column])}"
    if (whole := results.comparison.final) and not {"none", scaling} <= whole.curves.keys():
        return f"Raw features cannot be compared with {how} on {name}. {whole.notes[0]}"
    verdict = raw and scaled and Verdict.of(raw, scaled, k)
    before, after = (measure.text(curve.at(k)) if curve else "…" for curve in (raw, scaled))
    both = f"{score} is {before} raw, and {after} with {how}"
    if not verdict:
        said = f"On {name}, {both}."
    elif (
        2 * k > results.study.split.largest_k
        and max(verdict.raw, verdict.scaled) <= results.guess + EQUAL
    ):
        return f"On {name}, {both}. With so many rows voting, neither beats guessing: lower k."
    elif verdict.helps:
        said = f"On {name}, {how} lifts {score} from {before} to {after}."
    else:
        finding = "makes no clear difference" if verdict.scaled > verdict.raw else "does not help"
        said = f"Scaling {finding} on {name}: {both}."
    if shares is None or len(shares) == 1 or np.isnan(shares).any():
        return said
    if shares.max() < 0.25 and not (verdict and verdict.helps):
        return f"{said} No feature makes up more than {percent(shares.max())} of the raw distance."
    top = features.names[shares.argmax()]
    return f"{said} Unscaled, {top} makes up {percent(shares.max())} of the distance."


def departures(model: Model) -> Iterator[str]:
    """Where the page does not follow the visitor's settings."""
    if model.scaling == "none":
        yield "Your model is set to Raw, so this page compares it with standard scaling."
    if any(weight != 1 for weight in model.feature_weights.values()):
        yield "Your column weights are left out here, so scaling alone sets each feature's say."
    if said := tuned.left_out(model, "this page"):
        yield said
    if model.threshold is not None:
        yield "Your threshold is left out here: the class with most votes wins."


def percent(share: float) -> str:
    return "over 99.9%" if 0.9995 < share < 1 else f"{share:.1%}"


def show(results: Results, k: Slider[int]) -> None:
    measure, guess = results.measure, results.guess

    def now() -> dict[str, KCurve | None]:
        return {**results.curves, "none": results.raw(k())[0]}

    def stats() -> html.Content:
        return [
            html.stat(NAMES[name], measure.text(curve.at(k())), _spread(curve, k()))
            if curve
            else html.stat(NAMES[name], "…", "…")
            for name, curve in now().items()
            if name in results.curves
        ]

    def chart() -> figure.Chart:
        traces = [charts.level("Guessing", results.ks, guess)]
        for (name, curve), dash in zip(results.curves.items(), charts.DASHES, strict=False):
            low, high = curve.mean - curve.spread, curve.mean + curve.spread
            traces.insert(-1, charts.band(NAMES[name], curve.ks, low, high, COLOURS[name]))
            traces.insert(-1, charts.line(NAMES[name], curve.ks, curve.mean, COLOURS[name], dash))
        return charts.chart(traces, charts.k_axis(), charts.axis(measure.title, hoverformat=".3f"))

    def changed() -> list[Mark]:
        found = results.in_new_units()
        return [marks.path(np.column_stack([found.curve.ks, found.curve.mean]))] if found else []

    def rings() -> list[Mark]:
        here = [(k(), curve.at(k())) for curve in now().values() if curve]
        return [marks.rule(k()), marks.rings(here, size=6, width=2)]

    def numbers() -> pd.DataFrame:
        table: dict[str, object] = {"k": results.ks}
        for name, curve in results.curves.items():
            table |= {NAMES[name]: curve.mean, f"{NAMES[name]} standard deviation": curve.spread}
        if found := results.in_new_units():
            table[f"Raw, {units.times(units.POWER())}"] = found.curve.mean
        return pd.DataFrame(table | {"Baseline": guess})

    def key() -> str:
        notes = found.notes if (found := results.comparison.latest) else ()
        said = (
            "Standard scaling divides each feature by its standard deviation, min-max by its "
            "range, and robust by the range of its middle half. ± and the bands are one standard "
            "deviation over the folds."
        )
        return " ".join([said, *notes])

    figure.show(
        "score-by-scaling",
        chart,
        title="Every scaling, on all the features",
        alt=f"Cross-validated {measure.name} against k, for each scaling",
        legend=lambda: [((palette.TEXT, "circle"), "Raw, in the new units")] * results.changed,
        points=changed,
        marks=rings,
        pointer=k.drag,
        handle=lambda: (k(), curve.at(k()) if (curve := results.curves.get("none")) else guess),
        vertical_drag=False,
        numbers=numbers,
        height=300,
    )
    html.show("scores", stats)
    html.show("scores-key", key, "note")
    html.progress(results.comparison)


def _spread(curve: KCurve, k: int) -> str:
    return f"± {MEASURES[curve.measure].text(curve.only([k]).spread[0])}"
