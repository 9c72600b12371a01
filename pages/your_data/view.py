"""The training rows in two dimensions, with lines from the query to its true neighbours."""

from collections.abc import Callable
from dataclasses import replace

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
from pages.your_data.query import Query
from pages.your_data.state import choose_row

COLUMNS, PCA = "Two columns", "PCA"
KIND = Setting("view", "", of_data=True)
AXES = {name: Setting(f"view-{name}", "", of_data=True) for name in ("Across", "Up")}
HEIGHT = 310
REACH = 16  # pixels, within which a click chooses a point


def show(query: Query) -> None:
    features = query.verdict.study.features
    if len(features.names) > 1 or features.worded:
        _show_plane(query)
    elif features.numeric:
        _show_steps(query)
    else:
        why = "The one feature is a category, so there is nothing to draw: rows match or do not."
        html.show("view-key", why, "note")


def _show_plane(query: Query) -> None:
    study, dataset, k = query.verdict.study, query.loaded.dataset, query.verdict.k
    picture, columns = st.container(), _choose_columns(study)
    model = replace(query.verdict.rules, k=k.high)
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
            alt=lambda: f"The training rows in two dimensions, around {query.name()}",
            points=[plane.dots(drawing) | {"tips": tips}],
            legend=plane.legend(drawing),
            marks=lambda: _around(query, drawing, place_rows, at()),
            pointer=lambda pointer: _pick(pointer, drawing.points, view.rows, at()),
            handle=at,
            vertical_drag=False,
            numbers=numbers,
            height=HEIGHT,
        )
        html.show("view-key", lambda: _caption(study, view, k()), "note")


def _choose_columns(study: Study) -> tuple[int, ...] | None:
    names = study.features.numeric
    if len(names) < 2:
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = COLUMNS if len(study.features.names) <= 4 else PCA
        if controls.choose("View", KIND, (COLUMNS, PCA), first, st.segmented_control) == PCA:
            return None
        usual = jobs.result("Choosing two features", suggest_columns, study).telling
        return tuple(frame.pick_columns(names, AXES, usual if len(names) > 2 else (0, 1), 150))


def _drawing(study: Study, view: FlatView) -> Drawing:
    names = [study.features.numeric[column] for column in view.columns or ()]
    names = names or ["Principal component 1", "Principal component 2"]
    points, target = view.place(study.features.take(view.rows)), study.target.take(view.rows)
    return Drawing.of_rows(points, target, [*names, study.target_name], origin="the table")


def _caption(study: Study, view: FlatView, k: int) -> str:
    features, train = len(study.features.names), len(study.split.train)
    said = "Lines lead to the neighbours; click any point to explain it. "
    if features > 2 or not view.columns:
        kept = view.kept[min(k, len(view.kept)) - 1]
        some = f", in a sample of {view.checked} rows" * (view.checked < train)
        said += (
            f"The model does not measure distances in this plane, so it can mislead: {kept:.0%} "
            f"of the true neighbours also look nearest here{some}. "
        )
    if not view.columns:
        said += f"PCA shows the two widest directions, with {view.variance:.0%} of the variance. "
    return said + f"A sample of {len(view.rows):,} rows is drawn." * (len(view.rows) < train)


def _show_steps(query: Query) -> None:
    study, verdict = query.verdict.study, query.verdict
    projection = jobs.cached(Projection.of, study, (0,))
    drawing = jobs.cached(
        projected.drawing_of, projection, study.target_name, verdict.rules.scaling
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
        lambda: pinned(verdict.model(), study.target),
        alt=lambda: f"The model's step curve at k = {verdict.k()}, around {query.name()}",
        over=lambda: _around(query, drawing, place_rows, at()),
        pointer=lambda pointer: _pick(pointer, place_rows(train), train, at()),
        handle=at,
        height=HEIGHT,
    )
    said = (
        "The steps are what all the training rows predict. A row is explained without its own "
        "vote, so it can lie off them. Click any point to explain it. "
    )
    if omitted := tuned.left_out(verdict.rules, "this curve"):
        said = f"{omitted} Click any point to explain it. "
    html.show("view-key", said + projected.sample_note(study, projection), "note")


def _around(
    query: Query, drawing: Drawing, place_rows: Callable[[Ints], Floats], at: Place | None
) -> list[Mark]:
    """The query, a spoke to each neighbour, and a dashed ring on those that share a place."""
    k, around = query.model().k, query.surroundings()
    if not around or not at:
        return []
    one, looks = around.at(k), palette.looks(drawing.labels)
    some = slice(None, None, -(-len(one.rows) // plane.MOST_SPOKES))
    ends, shared = place_rows(one.rows[some]), one.places[some] < 1
    which = plane.look_of(drawing, query.verdict.study.target.values[one.rows[some]])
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
    """Which place is under the pointer or, for an arrow key, the next that way from `at`."""
    keyed = any(pointer.arrow) and at is not None
    gaps = (places - np.array(at if keyed else pointer.place)) / pointer.pixel
    distances = np.hypot(*gaps.T)
    allowed = gaps @ pointer.arrow > 0.7 * distances + 1e-6 if keyed else distances <= REACH
    return int(np.where(allowed, distances, np.inf).argmin()) if allowed.any() else None
