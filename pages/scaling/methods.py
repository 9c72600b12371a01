"""The section that compares all the scaling methods, at every k."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.scaling import compare_scalings
from knn_core.scoring.curves import KCurve
from knn_core.scoring.measures import MEASURES
from pages.scaling import units
from pages.scaling.scores import COLOURS, NAMES, Results, about_every_scaling
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

OPEN = Setting("scaling-methods", False)
GUIDE = """\
Standard scaling divides each feature by its standard deviation. Min-max scaling divides it by its \
range. Robust scaling divides it by the range of the middle half of its values.

Drag in the figure to change k. The bands and the ± numbers show one standard deviation over the \
folds. A useful model is above the baseline."""


def show(results: Results, k: Slider[int], starts_open: bool) -> None:
    label = "Which scaling method is best?"
    if not (section := controls.section(label, OPEN, starts_open=starts_open)):
        return
    measure, baseline = results.measure, results.baseline
    given = results.study, replace(results.scaled, scaling="none"), results.ks
    job = jobs.start("Scoring each scaling method", compare_scalings, *given)

    def curves() -> Mapping[str, KCurve]:
        """By scaling, in the data's own units."""
        return found.curves if (found := job.latest) else {}

    def current() -> dict[str, KCurve | None]:
        """The same, in the units that the slider has set."""
        return {**curves(), "none": results.unscaled(k())[0]}

    def stats() -> html.Content:
        return [_stat(name, curve, k()) for name, curve in current().items() if name in curves()]

    def chart() -> figure.Chart:
        traces = []
        for (name, curve), dash in zip(curves().items(), charts.DASHES, strict=False):
            low, high = curve.mean - curve.spread, curve.mean + curve.spread
            traces.append(charts.band(NAMES[name], curve.ks, low, high, COLOURS[name]))
            traces.append(charts.line(NAMES[name], curve.ks, curve.mean, COLOURS[name], dash))
        traces.append(charts.level("Baseline", results.ks, baseline))
        return charts.chart(traces, charts.k_axis(), charts.axis(measure.title, hoverformat=".3f"))

    def in_new_units() -> list[Mark]:
        found = results.in_new_units()
        return [marks.path(np.column_stack([found.curve.ks, found.curve.mean]))] if found else []

    def legend() -> figure.Legend:
        return [((palette.TEXT, "circle"), "Unscaled, in the new units")] if results.changed else []

    def rings() -> list[Mark]:
        here = [(k(), curve.at(k())) for curve in current().values() if curve]
        return [marks.rule(k()), marks.rings(here, size=6, width=2)]

    def handle() -> Place:
        curve = curves().get("none")
        return k(), curve.at(k()) if curve else baseline

    def notes() -> str:
        return " ".join(found.notes) if (found := job.latest) else ""

    def numbers() -> pd.DataFrame:
        table: dict[str, object] = {"k": results.ks}
        for name, curve in curves().items():
            table[NAMES[name]] = curve.mean
            table[f"{NAMES[name]}, standard deviation"] = curve.spread
        if found := results.in_new_units():
            table[f"Unscaled, {units.times(units.POWER())}"] = found.curve.mean
        return pd.DataFrame(table | {"Baseline": baseline})

    with section:
        picture, words = st.columns([3, 2], gap="medium")
        with picture:
            figure.show(
                "score-by-scaling",
                chart,
                title=f"Cross-validated {measure.name} of each scaling method",
                alt=f"A line chart of cross-validated {measure.name} at each k. "
                "Each scaling method has one line.",
                legend=legend,
                points=in_new_units,
                marks=rings,
                pointer=k.drag,
                handle=handle,
                vertical_drag=False,
                numbers=numbers,
                beside=["scores", "slider-k", *results.units_slider],
                about=about_every_scaling,
            )
            html.progress(job)
        with words:
            html.show("scores", stats)
            prose.paragraph(GUIDE)
            html.show("scores-key", notes, "note")


def _stat(scaling: str, curve: KCurve | None, k: int) -> html.Node:
    if not curve:
        return html.stat(NAMES[scaling], "…", "…")
    written = MEASURES[curve.measure].text
    spread = curve.only([k]).spread[0]
    return html.stat(NAMES[scaling], written(curve.at(k)), f"± {written(spread)}")
