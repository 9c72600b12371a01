"""With no target: any row's most similar rows, and the rows that are least like any others."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from knn_core.model import Model
from knn_core.similarity import Similarity, SimilarRows, largest
from knn_core.support.checks import Ints
from knn_core.support.wording import counted, figures
from pages.shared.figures import html
from pages.shared.figures.slider import Slider, k_slider
from pages.shared.server import downloads
from pages.shared.session import jobs
from pages.shared.session.job import Job
from pages.shared.session.loading import Loaded
from pages.shared.session.screen import Reply
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import current_model
from pages.shared.widgets import frame
from pages.your_data import columns, defaults, finder, parts, rows
from pages.your_data.similar_file import SimilarFile
from pages.your_data.state import ROW, TAB, soon

LARGEST_K, K_STEP = 50, 10
MOST_KEPT = 2_000_000  # neighbours, beyond which a table is searched for no more than k needs
MOST_FEATURES, PER_PAGE = 12, 8

START = Setting("first-outlier", 0, of_data=True, linked=False)
# The largest k for which every row has been searched, which serves any smaller k too.
SEARCHED = Setting("searched-k", 0, of_data=True, linked=False)


@dataclass(frozen=True, eq=False)
class RowComparison:
    """The rows, ready to be compared. Its methods are for live functions."""

    loaded: Loaded
    rules: Model  # as the script last saw them
    similarity: Similarity
    k: Slider[int]

    @classmethod
    def of(cls, loaded: Loaded, place: DeltaGenerator) -> "RowComparison":
        """Prepare the rows, and put the slider for k in this place."""
        others, rules = len(loaded.table) - 1, current_model(k=1)
        with place:
            if others < LARGEST_K:
                k = k_slider(max(others, 1), "the table has no more rows")
            else:
                k = k_slider(LARGEST_K)
        # A progress bar must not move the weights while one is dragged.
        with st.container(key="knn-aside" if TAB.get() == "Columns" else "knn-waiting"):
            ready = jobs.result("Preparing the rows", Similarity, loaded.prepared, rules, keep=1)
        return cls(loaded, rules, ready, k)

    def show_lead(self) -> None:
        def sentence() -> html.Content:
            found = counted(self.k(), "most similar row")
            among = f"the {len(self.loaded.table):,} rows of "
            name = html.literal(self.loaded.name)
            return [f"With no target, KNN finds the {found} for each of {among}", name, "."]

        html.lead(sentence)

    def row(self) -> int:
        return ROW.get() if 0 <= ROW.get() < len(self.loaded.table) else 0

    def of_chosen_row(self) -> SimilarRows | None:
        cells = self.similarity.points.size
        found = soon("Searching", cells, _of_row, self.similarity, self.row(), self.k.high)
        return found.first(self.k()) if found else None

    def search_of_every_row(self) -> Job[SimilarRows]:
        label, search = "Comparing every row", Similarity.of_every_row
        job = jobs.start(label, search, self.similarity, depth := self.depth(), keep=1, lazily=True)
        if job.final:
            SEARCHED.set(depth)
        return job

    def depth(self) -> int:
        """At least k, and enough that most moves of k need no new search of every row."""
        if len(self.loaded.table) * self.k.high <= MOST_KEPT:
            return self.k.high
        return min(max(math.ceil(self.k() / K_STEP) * K_STEP, SEARCHED.get()), self.k.high)

    def command(self, sent: Any) -> None:
        match sent:
            case {"start": int(start)}:
                START.set(max(start, 0))
            case _:
                finder.command(self.loaded, sent)

    def download(self, _: object) -> Reply | None:
        if not (every := self.search_of_every_row().final):
            return {
                "notice": "The rows are being compared. Download them when the outliers appear."
            }
        downloads.prepare("similar-rows.csv", SimilarFile(self.loaded.plan, every.first(self.k())))
        return None


def show(loaded: Loaded, comparison: RowComparison | None) -> None:
    if comparison:
        left, right = frame.main_figure().columns([6, 5], gap="medium")
        with left:
            _show_similar(comparison, MOST_FEATURES)
            save = html.button("Download the similar rows of every row (CSV)", sends="save")
            html.show("download-similar", save, on_click=comparison.download)
        with right:
            html.show("outliers", lambda: _outliers(comparison), on_click=comparison.command)
    defaults.show_all(loaded, ())


def show_columns(loaded: Loaded, comparison: RowComparison | None) -> None:
    left, right = frame.main_figure().columns([3, 2], gap="medium")
    with left:
        columns.show_roles(loaded, with_weights=True)
    if comparison:
        with right:
            _show_similar(comparison, features=0)


def _of_row(similarity: Similarity, row: int, k: int) -> SimilarRows:
    return similarity.of_rows(np.array([row]), k)


def _show_similar(comparison: RowComparison, features: int) -> None:
    """The chosen row above its similar rows, with this many features, largest weight first."""
    loaded = comparison.loaded
    shown = rows.columns_to_show(loaded, comparison.rules, features)

    def chooser() -> html.Content:
        title = html.bold(f"The rows most similar to row {comparison.row() + 1:,}")
        return [
            html.tag("div", title, finder.field(), kind="knn-row knn-titled"),
            finder.other_matches(loaded),
        ]

    def table() -> html.Content:
        if not (found := comparison.of_chosen_row()):
            return parts.waiting("Searching")
        row, near = comparison.row(), found.neighbours[0]
        own, *cells = rows.cells_of(loaded, np.append(row, near), shown)
        lines: list[list[html.Content]] = [[html.bold(f"Row {row + 1:,}"), "", *own]]
        for other, distance, line in zip(near, found.distances[0], cells, strict=True):
            lines.append([rows.row_link(loaded, other), figures(distance, 3), *line])
        said = f"{rows.HOW_DISTANCES_ARE_COMPUTED} At equal distances, the earlier row is first."
        return [
            html.table("The most similar rows, nearest first", ["Row", "Distance", *shown], lines),
            html.tag("p", said, kind="knn-note"),
        ]

    html.show("choose-row", chooser, on_click=comparison.command, announced=True)
    html.show("similar-rows", table, on_click=comparison.command)


def _outliers(comparison: RowComparison) -> html.Content:
    title = html.tag("div", html.bold("Outliers"), kind="knn-row knn-titled")
    job, k = comparison.search_of_every_row(), comparison.k()
    if not (every := job.final):
        return [title, parts.waiting(job.status, job.fraction)]
    means = (found := every.first(k)).mean_distances()
    start = START.get() if START.get() < len(means) else 0
    listed = largest(means, start + PER_PAGE)[start:]
    nearest = "its most similar row" if k == 1 else f"its {k} most similar rows"
    said = f"An outlier is far even from {nearest}. It may be an error in the data, or a rare case."
    typical = (
        f"For a typical row (the median), the mean distance is {figures(np.median(means), 3)}. "
    )
    return [
        title,
        html.tag("p", said),
        _table_of_outliers(comparison, found, listed),
        parts.pager(start, PER_PAGE, len(means), typical),
    ]


def _table_of_outliers(comparison: RowComparison, found: SimilarRows, listed: Ints) -> html.Node:
    loaded, lines = comparison.loaded, []
    heads, described = describe_outliers(loaded, comparison.similarity, found, listed)
    for row, (mean, difference, *cells) in zip(listed, described, strict=True):
        link = html.tag("mark" if row == comparison.row() else "span", rows.row_link(loaded, row))
        lines.append([link, mean, html.tag("span", difference, title=difference), *cells])
    return html.table("The outliers, largest mean distance first", heads, lines)


def describe_outliers(
    loaded: Loaded, similarity: Similarity, found: SimilarRows, listed: Ints
) -> tuple[list[str], list[list[str]]]:
    """The table's headings, and each row's cells except for its number."""
    names, lines = rows.names_of(loaded)[: rows.MOST_NAMES], []
    for row, cells in zip(listed, rows.cells_of(loaded, listed, names), strict=True):
        difference = ""
        if (name := similarity.differs_most_in(row, found.neighbours[row])) is not None:
            ((cell,),) = rows.cells_of(loaded, np.array([row]), [name])
            difference = f"{name}: {cell or 'missing'}"
        lines.append([figures(found.distances[row].mean(), 3), difference, *cells])
    return ["Row", "Mean distance", "Most unusual feature", *names], lines
