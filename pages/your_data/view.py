"""The training rows in two dimensions, with lines from the query to its true neighbours."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.experiments.inspection import FlatView, flat_view
from knn_core.experiments.projection import Projection, suggest_columns
from knn_core.scoring.study import Study
from knn_core.support.checks import Floats, Ints
from knn_core.voting import pinned
from pages.shared.figures import figure, html, marks, palette, plane, projected, steps
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place, View, pair
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame, tuned
from pages.your_data.query import BESIDE_QUERY, Query
from pages.your_data.state import choose_row

COLUMNS, PCA = "Two columns", "PCA"
KIND = Setting("view", "", of_data=True)
KINDS = {COLUMNS: "Two features", PCA: "PCA"}  # by the values that links store
AXES = {
    "Horizontal axis": Setting("view-Across", "", of_data=True),
    "Vertical axis": Setting("view-Up", "", of_data=True),
}
HEIGHT = 310
REACH = 16  # pixels, within which a click chooses a point


def show(query: Query) -> None:
    features = query.scoring.study.features
    if len(features.names) > 1 or features.worded:
        _show_plane(query)
    elif features.numeric:
        _show_steps(query)
    else:
        why = "There is no figure, because the only feature is a category."
        html.show("view-key", why, "note")


def _show_plane(query: Query) -> None:
    study, dataset, k = query.scoring.study, query.loaded.dataset, query.scoring.k
    picture, columns = st.container(), _choose_columns(study)
    model = replace(query.scoring.rules, k=k.high)
    view = jobs.result("Drawing the view", flat_view, study, model, columns, keep=2)
    drawing = jobs.cached(_drawing, study, view, keep=2)

    def place_rows(rows: Ints) -> Floats:
        return view.place(study.features.take(rows))

    def at() -> Place | None:
        around = query.surroundings()
        return pair(view.place(around.query)[0]) if around else None

    def chart() -> figure.Chart:
        box = View.around(np.vstack([drawing.points, at() or drawing.points[0]]))
        return plane.axes(drawing.names, np.column_stack([box.low, box.high]))

    def numbers() -> pd.DataFrame:
        near = found.rows if (found := query.found()) else view.rows[:0]
        rows = np.concatenate([near, np.setdiff1d(view.rows, near)])
        cells = [dataset.rows[rows] + 1, *place_rows(rows).T, dataset.y.to_numpy()[rows]]
        table = pd.DataFrame(dict(enumerate([*cells, np.isin(rows, near)])))
        return table.set_axis(["row", *drawing.names, "is a neighbour"], axis=1)

    tips = [f"Row {number:,}" for number in dataset.rows[view.rows] + 1]
    with picture:
        figure.show(
            "view",
            chart,
            title=lambda: f"The neighbours of {query.name()}",
            alt=lambda: f"A scatter plot of the training rows, with {query.name()} as the query",
            points=[plane.dots(drawing) | {"tips": tips}],
            legend=plane.legend(drawing),
            marks=lambda: _around(query, drawing, place_rows, at()),
            pointer=lambda pointer: _pick(pointer, drawing.points, view.rows, at()),
            handle=at,
            vertical_drag=False,
            numbers=numbers,
            height=HEIGHT,
            **_stage_options(query, at, has_every_feature=_has_every_feature(study, view)),
        )
        html.show("view-key", lambda: _caption(study, view, k()), "note")


def _choose_columns(study: Study) -> tuple[int, ...] | None:
    names = study.features.numeric
    if len(names) < 2:
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = COLUMNS if len(study.features.names) <= 4 else PCA
        if controls.choose("View", KIND, KINDS, first, st.segmented_control) == PCA:
            return None
        usual = jobs.result("Choosing two features", suggest_columns, study).most_predictive
        return tuple(frame.pick_columns(names, AXES, usual if len(names) > 2 else (0, 1), 150))


def _drawing(study: Study, view: FlatView) -> Drawing:
    names = [study.features.numeric[column] for column in view.columns or ()]
    names = names or ["Principal component 1", "Principal component 2"]
    points, target = view.place(study.features.take(view.rows)), study.target.take(view.rows)
    return Drawing.of_rows(points, target, [*names, study.target_name], origin="the table")


def _has_every_feature(study: Study, view: FlatView) -> bool:
    return bool(view.columns) and len(study.features.names) <= 2


def _caption(study: Study, view: FlatView, k: int) -> html.Content:
    train = len(study.split.train)
    said = ["Lines join the query to its nearest neighbours. Click a point to make it the query."]
    details = []
    if not _has_every_feature(study, view):
        said.append("KNN uses all the features, so a neighbour can look far away in this figure.")
        kept = view.kept[min(k, len(view.kept)) - 1]
        details.append(f"On average, {kept:.0%} of a row's neighbours also look nearest here.")
        if view.checked < train:
            details.append(f"This was measured on a sample of {view.checked} rows.")
    if not view.columns:
        details.append(
            "PCA shows the two directions in which the rows differ most. They contain "
            f"{view.variance:.0%} of the total variation."
        )
    if len(view.rows) < train:
        said.append(f"The figure shows a sample of {len(view.rows):,} rows.")
    summary = html.tag("summary", "How much does this figure hide?")
    more = html.tag("details", summary, html.tag("p", " ".join(details))) if details else None
    return [html.tag("p", " ".join(said)), more]


def _show_steps(query: Query) -> None:
    study, scoring = query.scoring.study, query.scoring
    projection = jobs.cached(Projection.of, study, (0,))
    drawing = jobs.cached(
        projected.drawing_of, projection, study.target_name, scoring.rules.scaling
    )
    xs = study.features.numbers[:, 0]
    filled = np.median(drawing.points[:, 0])

    def place_rows(rows: Ints) -> Floats:
        return np.c_[np.nan_to_num(xs[rows], nan=filled), study.target.values[rows]]

    def at() -> Place | None:
        if not (around := query.surroundings()):
            return None
        x = np.nan_to_num(around.query.numbers[0, 0], nan=filled)
        return float(x), float(around.ranking.outcomes[: query.model().k][-1])

    train = study.split.train
    steps.show(
        "view",
        drawing,
        lambda: pinned(scoring.model(), study.target),
        alt=lambda: f"The predictions at k = {scoring.k()}, with {query.name()} as the query",
        over=lambda: _around(query, drawing, place_rows, at()),
        pointer=lambda pointer: _pick(pointer, place_rows(train), train, at()),
        handle=at,
        height=HEIGHT,
        title=lambda: f"The neighbours of {query.name()}",
        **_stage_options(query, at, has_height=False),
    )
    said = (
        "The line shows the prediction from all the training rows. A row is not its own neighbour, "
        "so the query can be off the line. Click a point to make it the query. "
    )
    if omitted := tuned.left_out(scoring.rules, "this curve"):
        said = f"{omitted} Click a point to make it the query. "
    html.show("view-key", said + projected.sample_note(study, projection), "note")


def _stage_options(
    query: Query,
    at: Callable[[], Place | None],
    has_height: bool = True,
    has_every_feature: bool = True,
) -> dict[str, Any]:
    """With one feature, the query's height is its prediction, so a question shows only its x.

    A student can estimate the prediction only from a figure that has every feature.
    """

    def open_query() -> list[Mark]:
        if not (place := at()):
            return []
        return [marks.query(place, palette.NEUTRAL) if has_height else marks.rule(place[0])]

    return {
        "beside": BESIDE_QUERY,
        "data_only": {
            "title": lambda: f"The training rows, with {query.name()} as the query",
            "marks": open_query,
        },
        "prediction": query.prediction if has_every_feature else lambda: None,
    }


def _around(
    query: Query, drawing: Drawing, place_rows: Callable[[Ints], Floats], at: Place | None
) -> list[Mark]:
    """The query, a line to each neighbour, and a dashed ring on neighbours that are tied."""
    k, around = query.model().k, query.surroundings()
    if not around or not at:
        return []
    one, looks = around.at(k), palette.looks(drawing.labels)
    some = slice(None, None, math.ceil(len(one.rows) / plane.MOST_SPOKES))
    ends, shared = place_rows(one.rows[some]), one.places[some] < 1
    which = plane.look_of(drawing, query.scoring.study.target.values[one.rows[some]])
    answer = plane.look_of(drawing, around.ranking.outcomes[one.model.k - 1])
    return [
        marks.spokes(at, ends),
        marks.dots(ends, looks, which, size=5),
        marks.rings(ends[~shared], size=8, opacity=0.7),
        marks.rings(ends[shared][: plane.MOST_RINGS], size=11, dash=True),
        marks.query(at, looks[answer][0]),
    ]


def _pick(pointer: Pointer, places: Floats, rows: Ints, at: Place | None) -> None:
    if (found := pointed_at(pointer, places, at)) is not None:
        choose_row(rows[found])


def pointed_at(pointer: Pointer, places: Floats, at: Place | None) -> int | None:
    """The point under the pointer or, for an arrow key, the next point in that direction."""
    keyed = any(pointer.arrow) and at is not None
    offsets = (places - np.array(at if keyed else pointer.place)) / pointer.pixel
    distances = np.hypot(*offsets.T)
    allowed = offsets @ pointer.arrow > 0.7 * distances + 1e-6 if keyed else distances <= REACH
    return int(np.where(allowed, distances, np.inf).argmin()) if allowed.any() else None
