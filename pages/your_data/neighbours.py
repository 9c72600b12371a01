"""One row at a time: where it lies, who its neighbours are, and what made them near."""

from collections.abc import Mapping
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.datasets import Dataset
from knn_core.experiments.inspection import (
    FlatView,
    Inspection,
    flat_view,
    inspect_new,
    inspect_row,
)
from knn_core.experiments.projection import suggest_columns
from knn_core.model import Model
from knn_core.prediction import unused
from knn_core.scoring.study import Study
from knn_core.support.checks import Ints
from knn_core.support.progress import Progress
from knn_core.support.wording import as_given, counted, figures
from pages.shared.figures import palette
from pages.shared.figures.chart import show_chart
from pages.shared.session import jobs
from pages.shared.session.data import Source
from pages.shared.widgets import text
from pages.your_data import figures as draw

KNOWN, NEW = "A row of the data", "A new row"
COLUMNS, PCA = "Two columns", "PCA"
MOST_BARS, MOST_PICTURES, MOST_LISTED, MOST_INPUTS = 8, 17, 500, 40

Cells = tuple[float | str | None, ...]  # a typed row, in the order of the features


def show_neighbours(source: Source, study: Study, model: Model) -> None:
    dataset = source.dataset
    left, right = st.columns([3, 2], gap="large")
    with right:
        kind = st.segmented_control(
            "Explain", [KNOWN, NEW], default=KNOWN, required=True, key="explain"
        )
        row = _chosen_row(dataset, study)
        known = None if kind == NEW else row
        if kind == NEW:
            subject, cells = "the new row", _type_row(dataset, row)
            found = jobs.background("Searching", _inspect_typed, dataset, study, cells, model)
        else:
            subject = f"row {dataset.rows[row] + 1:,}"
            found = jobs.background("Searching", inspect_row, study, row, model, keep=4)
    with left:
        columns = _view_controls(dataset, study)
        view = jobs.background("Drawing the view", flat_view, study, model, columns, keep=2)
        if view and found:
            _show_view(dataset, study, view, found)
    if found is None:
        return
    with right:
        classes = study.target.is_classes
        said = found.explanation.sentence(f"the prediction for {subject}" if classes else subject)
        if kind == KNOWN:
            actual = dataset.y.iloc[row]
            said += f" In the data it is {actual if classes else as_given(actual)}."
        st.markdown(text.markdown(said))
        _show_pictures(source, found, known)
        _show_shares(study, found, model)
    with left:
        _show_rows(dataset, found, known)
        if view and kind == KNOWN:
            _pick_from_table(dataset, view.rows)


def _chosen_row(dataset: Dataset, study: Study) -> int:
    key, row = st.session_state.get("chosen-row", (None, 0))
    train = study.split.train
    return row if key == dataset.key and row in train else int(train[0])


def _choose_row(dataset: Dataset, row: int) -> None:
    st.session_state["chosen-row"] = dataset.key, int(row)
    st.session_state["explain"] = KNOWN


def _type_row(dataset: Dataset, row: int) -> Cells:
    """Inputs for a new row, which start from the chosen one."""
    start = {name: None if pd.isna(value) else value for name, value in dataset.X.iloc[row].items()}
    names = list(start)
    if len(names) > MOST_INPUTS:
        names = st.multiselect("Features to change", names, names[:3], key=f"edit-{dataset.key}")
    tall = len(names) > 9
    with st.container(horizontal=True, height=230 if tall else "content", border=tall):
        for name in names:
            label, key = (
                text.markdown(name),
                _preset(f"new-{dataset.key}-{row}-{name}", start[name]),
            )
            if name in dataset.numeric:
                start[name] = st.number_input(label, value=None, format="%g", key=key, width=108)
            else:
                options = list(dataset.X[name].cat.categories)
                start[name] = st.selectbox(label, options, None, key=key, width=170)
    st.caption(f"It starts as a copy of row {dataset.rows[row] + 1:,}. An empty cell is filled.")
    return tuple(start.values())


def _preset(key: str, value: object) -> str:
    """A key whose widget starts at `value` and can still be emptied, for a missing cell."""
    st.session_state.setdefault(key, value)
    return key


def _inspect_typed(
    dataset: Dataset, study: Study, cells: Cells, model: Model, progress: Progress
) -> Inspection:
    return inspect_new(study, pd.DataFrame([cells], columns=dataset.X.columns), model)


def _view_controls(dataset: Dataset, study: Study) -> tuple[int, int] | None:
    names = study.features.numeric
    if len(names) < 2:
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = COLUMNS if dataset.X.shape[1] <= 4 else PCA
        key = f"view-{dataset.key}"
        if (
            st.segmented_control("View", [COLUMNS, PCA], default=first, required=True, key=key)
            == PCA
        ):
            return None
        across, up = (
            st.selectbox(label, names, place, key=f"{label}-{key}", width=190)
            for label, place in zip(("Across", "Up"), jobs.cached(_suggest, study), strict=True)
        )
    return names.index(across), names.index(up)


def _suggest(study: Study) -> tuple[int, ...]:
    return (0, 1) if len(study.features.numeric) == 2 else suggest_columns(study).telling


def _show_view(dataset: Dataset, study: Study, view: FlatView, found: Inspection) -> None:
    near = found.explanation.rows[:MOST_LISTED]
    rows = np.concatenate([near, np.setdiff1d(view.rows, near)])
    places, numbers = view.place(study.features.take(rows)), dataset.rows[rows] + 1
    axes = ["Principal component 1", "Principal component 2"]
    if view.columns:
        axes = [study.features.numeric[column] for column in view.columns]

    def clicked(point: Mapping[str, Any]) -> None:
        if number := point.get("customdata"):
            _choose_row(dataset, int(np.searchsorted(dataset.rows, number - 1)))

    def table() -> pd.DataFrame:
        cells = [numbers, *places.T, dataset.y.to_numpy()[rows], np.isin(rows, near)]
        names = ["row", *axes, dataset.target, "is a neighbour"]
        return pd.DataFrame(dict(enumerate(cells))).set_axis(names, axis=1)

    figure = draw.flat_picture(
        places,
        study.target.take(rows),
        numbers,
        view.place(found.query),
        axes,
        len(near),
        dataset.target,
    )
    show_chart(figure, table, "view", alt="The training rows in two dimensions", on_click=clicked)

    features, train = dataset.X.shape[1], len(study.split.train)
    said = f"The model uses all {features:,} features, not just these two directions. "
    if features <= 2:
        said = f"The model uses {'one feature' if features == 1 else 'both features'}. "
    said += (
        f"The view keeps {figures(view.kept, 2)} of a row's {view.k:,} true neighbours on average"
    )
    said += f" (in a sample of {view.checked} rows)" * (view.checked < train)
    said += "." if view.columns else f", and {view.variance:.0%} of the variance."
    said += f" It shows a sample of {len(view.rows):,} training rows." * (len(view.rows) < train)
    st.caption(
        f"{said} The star is the row being explained, and lines lead to its true neighbours. "
        "Click any point to explain it."
    )


def _show_shares(study: Study, found: Inspection, model: Model) -> None:
    if totals := found.explanation.totals:
        labels = study.target.labels.tolist()
        looks = dict(zip(labels, palette.places(labels), strict=True))
        voted = sorted(totals, key=lambda label: -totals[label])
        shares = np.array([totals[label] for label in voted]) / sum(totals.values())
        st.markdown("**The vote**")
        colours = [palette.colour(looks[label]) for label in voted[:MOST_BARS]]
        show_chart(
            draw.share_bars(voted[:MOST_BARS], shares[:MOST_BARS], colours),
            pd.DataFrame({"class": voted, "share of the vote": shares}),
            "vote",
            alt="Each class's share of the vote",
        )
    if not found.feature_shares.any():
        st.caption("Every neighbour is at distance 0, so no feature has a share of the distance.")
        return
    order = np.argsort(-found.feature_shares, kind="stable")
    names, shares = [study.features.names[place] for place in order], found.feature_shares[order]
    numbers = pd.DataFrame({"feature": names, "share of the distance": shares})
    if len(names) > MOST_BARS:
        names = [*names[: MOST_BARS - 1], f"{len(names) - MOST_BARS + 1:,} others"]
        shares = np.append(shares[: MOST_BARS - 1], shares[MOST_BARS - 1 :].sum())
    squared = "squared " * (model.metric == "euclidean")
    st.markdown(f"**Each feature's share of the {squared}distance to them**")
    show_chart(
        draw.share_bars(names, shares, palette.NEUTRAL),
        numbers,
        "share-of-distance",
        alt="Each feature's share of the distance to the neighbours",
    )


def _show_pictures(source: Source, found: Inspection, row: int | None) -> None:
    """Where the columns are the pixels of a square, as for digits."""
    dataset, table = source.dataset, source.table
    pixels = [name for name in table.select_dtypes("number") if name.lower().startswith("pixel")]
    side = isqrt(len(pixels))
    if side < 4 or side * side != len(pixels):
        return
    near = found.explanation.rows[:MOST_PICTURES]
    typed = dict(zip(found.query.numeric, found.query.numbers[0], strict=True))
    first = (
        pd.Series(typed).reindex(pixels) if row is None else table.iloc[dataset.rows[row]][pixels]
    )
    images = np.vstack([first, table.iloc[dataset.rows[near]][pixels]]).astype(float)
    captions = ["<b>The query</b>"] + [
        f"<b>{text.plotly(label)}</b><br>at {figures(distance, 3)}"
        for label, distance in zip(dataset.y.iloc[near], found.explanation.distances, strict=False)
    ]
    names = ["query", *(f"row {number}" for number in dataset.rows[near] + 1)]
    show_chart(
        draw.pictures(images.reshape(-1, side, side), captions),
        lambda: pd.DataFrame(images, names, pixels).reset_index(names="picture"),
        "pictures",
        alt="The query and its nearest neighbours as pictures",
    )


def _rows_of(dataset: Dataset, rows: Ints) -> pd.DataFrame:
    """Rows as the model sees them, target first, under their numbers in the table."""
    table = pd.concat([dataset.y.iloc[rows], dataset.X.iloc[rows]], axis=1)
    return table.set_axis(pd.Index(dataset.rows[rows] + 1, name=unused("row", table.columns)))


def _show_rows(dataset: Dataset, found: Inspection, row: int | None) -> None:
    explanation, listed = found.explanation, slice(MOST_LISTED)
    table = _rows_of(dataset, explanation.rows[listed])
    table.insert(0, unused("distance", table.columns), explanation.distances[listed])
    table.insert(1, unused("share of the vote", table.columns), explanation.shares[listed])
    among = f"all {len(dataset.y):,} rows, test rows included"
    if row is not None:
        among = "the other training rows, apart from its copies and its group"
        st.markdown(f"**Row {dataset.rows[row] + 1:,}**")
        st.dataframe(_rows_of(dataset, np.array([row])), placeholder="", alt="The chosen row")
    st.markdown(f"**Its {counted(len(explanation.rows), 'neighbour')}**")
    percent = {table.columns[1]: st.column_config.NumberColumn(format="percent")}
    st.dataframe(table, placeholder="", column_config=percent, alt="The neighbours, nearest first")
    some = f" The nearest {MOST_LISTED} are listed." * (len(explanation.rows) > MOST_LISTED)
    st.caption(f"Found among {among}. Distances are taken after filling and scaling.{some}")


def _pick_from_table(dataset: Dataset, rows: Ints) -> None:
    key = f"pick-{dataset.key}"

    def picked() -> None:
        for place, _ in st.session_state[key].selection.cells:
            _choose_row(dataset, rows[place])

    box = st.expander("Choose a row from the table", key="pick-from-table", on_change="rerun")
    if box.open:
        box.dataframe(
            _rows_of(dataset, rows),
            key=key,
            on_select=picked,
            selection_mode="single-cell",
            placeholder="",
            height=280,
            alt="Training rows to choose from",
        )
