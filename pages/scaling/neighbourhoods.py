"""The strip against the ellipse: one query among raw and among scaled points, on two features.

A change of units moves no point on the screen. It changes the axis, and so who is near.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.projection import Projection
from knn_core.explanation import Explanation
from knn_core.model import Model
from knn_core.scoring.curves import KCurve, leading_curve
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted, figures
from pages.scaling import units
from pages.scaling.scores import NAMES, Results
from pages.shared.figures import html, marks, plane, projected
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place, place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame, text

# As parts of the picture's width and height, so that it stays in view when the features change.
QUERY = Setting[Place | None]("scaling-query", None, place, of_data=True)
MAPS = Setting("scaling-maps", False)


def show(dataset: Dataset, results: Results, columns: tuple[int, ...], k: Slider[int]) -> None:
    if len(columns) < 2:
        raise InputError("The pictures of neighbours need two numeric features, one with units.")
    study, rules, ks = results.study, results.scaled, results.ks
    projection = jobs.cached(Projection.of, study, columns)
    scaled = jobs.cached(projected.drawing_of, projection, dataset.target, rules.scaling)
    ks = ks[: projection.study.split.largest_k]
    low, size = np.array(scaled.view.low), np.subtract(scaled.view.high, scaled.view.low)
    usual = jobs.cached(Projection.telling_place, projection, replace(rules, k=5))
    scored = jobs.start("Scoring the scaled picture", leading_curve, projection.study, rules, ks)

    maps, measure = MAPS.get(), measures_for(projection.study.target)[0]

    def raw() -> Drawing:
        return jobs.cached(_raw, scaled, units.factor())

    def query() -> Place:
        at = QUERY.get()
        return scaled.view.snapped(usual if at is None else low + size * np.clip(at, 0, 1))

    def model() -> Model:
        return replace(rules, k=k())

    def raw_curve() -> KCurve | None:
        found = units.at_k("Scoring the raw picture", projection.study, rules, 0, ks, k())
        return found.curve if found else None

    def scaled_curve() -> KCurve | None:
        return scored.final

    def panel(
        scaling: str,
        own: Callable[[], Drawing],
        other: Callable[[], Drawing],
        curve: Callable[[], KCurve | None],
    ) -> None:
        name = "raw" if scaling == "none" else "scaled"
        title = NAMES[scaling] + " scaling" * (scaling != "none")

        def one() -> Explanation:
            return plane.explain(own(), query(), model())

        def swapped() -> Floats:
            theirs = plane.explain(other(), query(), model()).rows
            return scaled.points[np.setdiff1d(one().rows, theirs)]

        def caption() -> html.Content:
            found, shown = curve(), MEASURES[measure]
            score = shown.text(found.at(min(k(), ks[-1]))) if found else "…"
            answer = plane.sentence(own(), one())
            return [
                f"{answer} On these two features alone, {shown.name} is ",
                html.bold(score),
                ".",
            ]

        def numbers() -> pd.DataFrame:
            table, across = plane.neighbour_table(own(), one()), scaled.names[0]
            table[across] *= units.factor()
            return table.rename(columns={across: units.renamed(across)})

        chart = plane.axes([" ", scaled.names[1]], scaled.view.ends)
        chart["layout"]["xaxis"] |= {"showticklabels": False, "showgrid": False}
        plane.show(
            f"neighbours-{name}",
            own,
            model,
            query=query,
            move_query=lambda at: QUERY.set(place((at - low) / size)),
            map=maps,
            chart=chart,
            points=[jobs.cached(plane.dots, scaled)],
            over=lambda: [*_axis(scaled), marks.rings(swapped()[: plane.MOST_RINGS * 2], size=8)],
            legend=plane.legend(scaled),
            title=title,
            alt=lambda: f"{title}: the query and its {counted(k(), 'neighbour')}",
            numbers=numbers,
            height=350,
        )
        html.show(f"{name}-key", caption)

    def key() -> str:
        before, after = (plane.explain(each, query(), model()).rows for each in (raw(), scaled))
        replaced = len(np.setdiff1d(before, after))
        return (
            f"Drag the query, or change the units. Scaling replaces {replaced:,} of its "
            f"{counted(len(before), 'neighbour')}. The outline reaches the last one; a ring marks "
            "one that the other picture lacks."
        )

    left, right = st.columns(2, gap="medium")
    with left:
        panel("none", raw, lambda: scaled, raw_curve)
    with right:
        panel(rules.scaling, lambda: scaled, raw, scaled_curve)
    with st.container(horizontal=True):
        html.show("neighbours-key", key, "note")
        why = "Stripes mean that one feature has no say."
        controls.toggle("Colour by prediction", MAPS, help=why)
    frame.notes([projected.sample_note(study, projection)])


def _raw(drawing: Drawing, factor: float) -> Drawing:
    return replace(drawing, fixed_scaler=Scaler(np.zeros(2), np.array([1 / factor, 1])))


def _axis(drawing: Drawing) -> list[Mark]:
    """The x axis in the new units. It is marks, because Plotly's own could not keep up."""
    (left, bottom), (right, _), factor = drawing.view.low, drawing.view.high, units.factor()
    least = (right - left) * factor / 5
    unit = 10 ** np.floor(np.log10(2 * least))
    step = next(each * unit for each in (1, 2, 5) if each * unit >= least)
    ticks = np.arange(np.ceil(left * factor / step), np.floor(right * factor / step) + 1) * step
    digits = [int(np.log10(max(abs(tick) / unit, 1)) + 1 + 1e-9) for tick in ticks]
    places = np.column_stack([ticks / factor, np.full(len(ticks), bottom)])
    title = units.renamed(text.shortened(drawing.names[0], 30))
    return [
        marks.text(places, list(map(figures, ticks, digits)), size=13, shift=(0, -11)),
        marks.text(((left + right) / 2, bottom), [title], size=15, shift=(0, -33)),
    ]
