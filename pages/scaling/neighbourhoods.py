"""The main figure: one query's neighbours on two features, without scaling and with it.

A change of units moves no point on the screen. It changes the axis, and so which points are near.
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
from knn_core.scoring.curves import main_curve
from knn_core.scoring.measures import MEASURES, measures_for
from knn_core.scoring.scaler import Scaler
from knn_core.support.checks import InputError
from knn_core.support.wording import figures, quoted
from pages.scaling import scores, units
from pages.scaling.scores import Results
from pages.shared.figures import html, marks, palette, plane, projected, sharing
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place, place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame, text

# As fractions of the figure's width and height, so that it stays in view when the features change.
QUERY = Setting[Place | None]("scaling-query", None, place, of_data=True)
MAPS = Setting("scaling-maps", False)
CONTROLS = "slider-k", "slider-units", "units-shortcuts"


def show(dataset: Dataset, results: Results, columns: tuple[int, ...], k: Slider[int]) -> None:
    if len(columns) < 2:
        raise InputError("This figure needs two numeric features. One of them must have units.")
    study, rules = results.study, results.scaled
    projection = jobs.cached(Projection.of, study, columns)
    scaled = jobs.cached(projected.drawing_of, projection, dataset.target, rules.scaling)
    ks = results.ks[: projection.study.split.largest_k]
    low, size = np.array(scaled.view.low), np.subtract(scaled.view.high, scaled.view.low)
    example = jobs.cached(Projection.example_query, projection, replace(rules, k=5))
    maps = MAPS.get()

    def unscaled() -> Drawing:
        return jobs.cached(_unscaled, scaled, units.factor())

    def query() -> Place:
        at = QUERY.get()
        return scaled.view.snapped(example if at is None else low + size * np.clip(at, 0, 1))

    def model() -> Model:
        return replace(rules, k=k())

    def score(scaling: str) -> str:
        """The cross-validated score of one decision map."""
        if scaling == "none":
            found = units.at_k("Scoring the unscaled map", projection.study, rules, 0, ks, k())
            curve = found.curve if found else None
        else:
            given = main_curve, projection.study, rules, ks
            curve = jobs.start("Scoring the scaled map", *given).final
        measure = MEASURES[measures_for(projection.study.target)[0]]
        value = measure.text(curve.at(min(k(), ks[-1]))) if curve else "…"
        return f"With only these two features, {measure.name} is {value}."

    def panel(scaling: str, own: Callable[[], Drawing], other: Callable[[], Drawing]) -> None:
        name = "unscaled" if scaling == "none" else "scaled"
        partner = "scaled" if scaling == "none" else "unscaled"
        how = (
            "without scaling"
            if scaling == "none"
            else f"with {scores.method_name(scaling).lower()}"
        )

        def one() -> Explanation:
            return plane.explain(own(), query(), model())

        def rings() -> Mark:
            """Around the neighbours that the other figure does not have."""
            only_here = np.setdiff1d(one().rows, plane.explain(other(), query(), model()).rows)
            return marks.rings(scaled.points[only_here[: plane.MOST_RINGS * 2]], size=8)

        def caption() -> str:
            vote = f"{how.capitalize()}, {plane.sentence(own(), one())}"
            return f"{vote} {score(scaling)}" if maps else vote

        def numbers() -> pd.DataFrame:
            table, across = plane.vote_table(own(), one()), scaled.names[0]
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
            over=lambda: [*_axis(scaled), rings()],
            title=f"Neighbours {how}",
            alt=lambda: f"The query and its neighbours at k = {k()}, {how}.",
            numbers=numbers,
            height=316,
            beside=[f"neighbours-{partner}", "unscaled-key", "scaled-key", *CONTROLS],
            data_only={
                "title": f"{sharing.data_name()}, {how}",
                "marks": lambda: [*_axis(scaled), marks.query(query(), palette.NEUTRAL)],
            },
            about=lambda: [sharing.data_name(), *sharing.model_settings(scaling)],
        )
        html.show(f"{name}-key", caption, announced=True)

    def guide() -> html.Content:
        before, after = (
            plane.explain(each, query(), model()).rows for each in (unscaled(), scaled)
        )
        replaced, features = len(np.setdiff1d(before, after)), len(study.features.names)
        points = "Each point is a training row. The axes show the values before scaling."
        if features > 2:
            points += f" The figures use only 2 features. The score above uses all {features:,}."
        shape = "oval" if rules.metric == "euclidean" else "outline"
        outline = (
            f"Drag the query (“?”). Its nearest neighbours are inside the {shape}. If the {shape} "
            "is so thin that it looks like two lines, only one feature matters."
        )
        effect = _effect(replaced, len(before))
        new_units = (
            f"{scores.largest_share(results, k())} Change the units of {quoted(scaled.names[0])}, "
            "as from grams to milligrams:"
        )
        return [html.tag("p", words) for words in (points, outline, effect, new_units)]

    left, right, words = st.columns([4, 4, 3])
    with left:
        panel("none", unscaled, lambda: scaled)
    with right:
        panel(rules.scaling, lambda: scaled, unscaled)
    with words:
        html.show("neighbours-key", guide)
        units.show_shortcuts(study.features.numeric[columns[0]])
        why = (
            "The background then shows the prediction at each position. Stripes mean that one "
            "feature has no effect."
        )
        controls.toggle("Show the decision map", MAPS, help=why)
    frame.notes([projected.sample_note(study, projection)])


def _effect(replaced: int, neighbours: int) -> str:
    which = "nearest neighbour" if neighbours == 1 else "nearest neighbours"
    if not replaced:
        return f"Scaling does not change the {which}."
    if neighbours == 1:
        return "Scaling replaces the nearest neighbour, which has a ring."
    marked = "A ring marks only that one." if replaced == 1 else f"Rings mark those {replaced:,}."
    return f"Scaling replaces {replaced:,} of the {neighbours:,} neighbours. {marked}"


def _unscaled(drawing: Drawing, factor: float) -> Drawing:
    return replace(drawing, fixed_scaler=Scaler(np.zeros(2), np.array([1 / factor, 1])))


def _axis(drawing: Drawing) -> list[Mark]:
    """The x axis in the new units. It is drawn as marks, because Plotly is too slow for a drag."""
    (left, bottom), (right, _), factor = drawing.view.low, drawing.view.high, units.factor()
    least = (right - left) * factor / 5
    unit = 10 ** np.floor(np.log10(2 * least))
    step = next(each * unit for each in (1, 2, 5) if each * unit >= least)
    ticks = np.arange(np.ceil(left * factor / step), np.floor(right * factor / step) + 1) * step
    digits = [int(np.log10(max(abs(tick) / unit, 1)) + 1 + 1e-9) for tick in ticks]
    places = np.column_stack([ticks / factor, np.full(len(ticks), bottom)])
    title = units.renamed(text.shortened(drawing.names[0], 42))
    return [
        marks.text(places, list(map(figures, ticks, digits)), size=13, shift=(0, -11)),
        marks.text(((left + right) / 2, bottom), [title], size=15, shift=(0, -33)),
    ]
