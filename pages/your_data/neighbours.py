"""The Neighbours tab: one row, who its neighbours are, and what made them near."""

from math import isqrt

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from knn_core.explanation import Explanation
from knn_core.support.checks import Floats
from knn_core.support.wording import counted, figures
from pages.shared.export.downloads import safe_csv
from pages.shared.figures import charts, figure, html, marks, palette
from pages.shared.figures.marks import Mark
from pages.shared.session.holdings import Loaded
from pages.shared.session.screen import Reply
from pages.shared.widgets import text
from pages.your_data import rows, view
from pages.your_data.query import Query
from pages.your_data.state import TYPING
from pages.your_data.verdict import Verdict

MOST_BARS, MOST_PICTURES, MOST_LISTED, MOST_TIED, MOST_FEATURES = 6, 15, 25, 5, 12
GREYS = [f"#{level:02x}{level:02x}{level:02x}" for level in range(245, 20, -14)]


def show(loaded: Loaded, verdict: Verdict) -> None:
    query = Query(loaded, verdict)
    left, right = st.columns([5, 6], gap="medium")
    with right:
        query.show_chooser()
        show_answer(query)
        _show_pictures(query)
        show_table(query, MOST_FEATURES)
        html.show("shares", lambda: _shares(query), on_click=lambda _: _save_shares(query))
    with left:
        view.show(query)


def show_answer(query: Query) -> None:
    loaded, target = query.loaded, query.verdict.study.target

    def content() -> html.Content:
        if not (found := query.found()):
            return "Searching…"
        subject = "the prediction for " * target.is_classes + query.name()
        said: list[html.Content] = [html.bold(found.explanation.sentence(subject))]
        if query.is_sealed():
            said.append(" It is a test row, so its answer stays hidden until those are scored.")
        elif not TYPING.get():
            actual = rows.answers(target, target.values[[query.row()]])
            said += [" In the data it is ", html.tag("span", actual, ".", kind="knn-whole")]
        names = [] if TYPING.get() else rows.names_of(loaded)[: rows.MOST_NAMES]
        (cells,) = rows.cells_of(loaded, np.array([query.row()]), names)
        known = " · ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True))
        return [html.tag("p", said), html.tag("p", known, kind="knn-note") if known else None]

    html.show("answer", content)


def _shares(query: Query) -> html.Content:
    if not (found := query.found()):
        return None
    study, one, parts = query.verdict.study, found.explanation, list[html.Content]()
    if study.target.is_classes:
        votes = np.bincount(study.target.values[one.rows], one.shares)
        colours = [colour for colour, _ in palette.looks(study.target.labels)]
        parts.append(_bars("Share of the vote", study.target.labels.tolist(), votes, colours))
    if not found.feature_shares.any():
        return [*parts, "Every neighbour is at distance 0, so no feature has a share of it."]
    title = f"Share of the {'squared ' * (one.model.metric == 'euclidean')}distance"
    names = list(study.features.names)
    parts.append(_bars(title, names, found.feature_shares, [palette.NEUTRAL] * len(names)))
    save = html.button("Save every feature's share (CSV)", sends="save", kind="knn-link")
    return [html.tag("div", parts, kind="knn-shares"), html.tag("p", save, kind="knn-note")]


def _save_shares(query: Query) -> Reply | None:
    if not (found := query.found()):
        return None
    names = query.verdict.study.features.names
    table = pd.DataFrame({"feature": names, "share of the distance": found.feature_shares})
    return figure.download("share-of-distance.csv", safe_csv(table))


def _bars(title: str, names: list[object], shares: NDArray, colours: list[str]) -> html.Node:
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    bars = [(str(names[at]), shares[at], colours[at]) for at in order[:MOST_BARS]]
    if len(order) > MOST_BARS:
        rest = order[MOST_BARS - 1 :]
        bars[-1] = f"{len(rest):,} others", shares[rest].sum(), palette.NEUTRAL
    cells = [
        [
            html.tag("span", name, title=name),
            html.bar(share, colour),
            html.tag("span", f"{share:.0%}"),
        ]
        for name, share, colour in bars
    ]
    return html.tag("div", html.bold(title), cells, kind="knn-bars")


def show_table(query: Query, features: int) -> None:
    """The query above its neighbours, with so many of their features."""
    loaded, dataset, target = query.loaded, query.loaded.dataset, query.verdict.study.target

    def content() -> html.Content:
        if not (found := query.found()):
            return None
        one, names = found.explanation, rows.names_of(loaded)[: rows.MOST_NAMES]
        shown, listed = [*names, *dataset.X.columns[:features]], _listed(one)
        near, place = one.rows[:listed], f"{one.places[-1]:.2g} of a place"
        own, *cells = rows.cells_of(loaded, np.append(query.row(), near), shown)
        answer = rows.answers(target, target.values[[query.row()]])
        if TYPING.get():
            typed = query.cells()
            own = [rows.written(typed.get(name)) for name in shown]
        hidden = TYPING.get() or query.is_sealed()
        title = html.bold(query.name().capitalize())
        lines: list[list[html.Content]] = [[title, "?" if hidden else answer, "", "", *own]]
        for at, label in enumerate(rows.answers(target, target.values[near])):
            share = f"{one.shares[at]:.1%}" + f" ({place})" * bool(one.places[at] < 1)
            distance = figures(one.distances[at], 3)
            lines.append([rows.row_link(loaded, near[at]), label, distance, share, *cells[at]])
        heads = ["Row", dataset.target, "Distance", "Vote", *shown]
        save = html.button("Save them all (CSV)", sends="save", kind="knn-link")
        return [
            html.table("The neighbours, nearest first", heads, lines),
            html.tag("p", _unlisted(one), _among(query), save, kind="knn-note"),
        ]

    def clicked(sent: object) -> Reply | None:
        query.command(sent)
        if sent != "save" or not (found := query.found()):
            return None
        one, places = found.explanation, dataset.rows[found.explanation.rows]
        facts = {"row": places + 1, "distance": one.distances, "share of the vote": one.shares}
        table = pd.concat([pd.DataFrame(facts, places), loaded.table.iloc[places]], axis=1)
        return figure.download("neighbours.csv", safe_csv(table))

    html.show("neighbours", content, on_click=clicked)


def _listed(one: Explanation) -> int:
    tied = len(one.distance_tie.rows) if one.distance_tie else 0
    return min(len(one.rows) - max(tied - MOST_TIED, 0), MOST_LISTED)


def _unlisted(one: Explanation) -> str:
    rest = one.distances[_listed(one) :]
    if not len(rest):
        return ""
    ends = " to ".join(dict.fromkeys(figures(end, 3) for end in rest[[0, -1]]))
    share = one.shares[-len(rest) :].sum()
    return (
        f"And {counted(len(rest), 'more row')} at distance {ends}, with {share:.1%} of the vote. "
    )


def _among(query: Query) -> html.Content:
    study = query.verdict.study
    if query.in_fold():
        own = ", by the model that was tuned on them" * bool(query.verdict.tuning())
        wider = html.button("Ask all the training rows", sends="among all", kind="knn-link")
        return [f"Found in the other folds{own}, as when it was scored. ", wider, " · "]
    among = "the other training rows"
    if TYPING.get():
        among = f"all {len(study.target):,} rows, test rows included"
    elif study.times is not None:
        among = "the earlier training rows (or, for the earliest, those of their own period)"
    elif study.grouped or study.copies:
        among += f", apart from its {'group' if study.grouped else 'copies'}"
    return f"Found among {among}. Distances are taken after filling, scaling and any weights. "


def _show_pictures(query: Query) -> None:
    """Where the columns are the pixels of a square, as for digits."""
    dataset, table = query.loaded.dataset, query.loaded.table
    pixels = [name for name in table if name.lower().startswith("pixel")]
    side = isqrt(len(pixels))
    if side < 4 or side**2 != len(pixels) or any(table[n].dtype.kind not in "iuf" for n in pixels):
        return
    places, across = table.columns.get_indexer(pixels), 8

    def images() -> tuple[Floats, list[str], list[str]]:
        found = query.found()
        near = found.explanation.rows[:MOST_PICTURES] if found else np.empty(0, np.int64)
        at = dataset.rows[np.append(query.row(), near)]
        values = table.iloc[at].iloc[:, places].to_numpy(float, copy=True)
        if TYPING.get():
            values[0] = pd.Series(query.cells(), dtype=object).reindex(pixels).astype(float)
        captions = ["Query", *(text.shortened(label, 7) for label in dataset.y.iloc[near])]
        return np.nan_to_num(values), captions, [query.name(), *(f"row {n + 1}" for n in at[1:])]

    def drawn() -> list[Mark]:
        values, captions, _ = images()
        levels = (values - values.min()) / (np.ptp(values) or 1) * (len(GREYS) - 1)
        tops, lefts = np.divmod(np.arange(len(values)), across) * np.array([[-1.3], [1]])
        pictures = [
            marks.image(grey.reshape(side, side), [[x, x + 0.9], [y - 0.9, y]], GREYS)
            for grey, x, y in zip(levels.round().astype(np.uint8), lefts, tops, strict=True)
        ]
        return [*pictures, marks.text(np.c_[lefts + 0.45, tops - 1.08], captions, bold=True)]

    def numbers() -> pd.DataFrame:
        values, _, names = images()
        return pd.DataFrame(values, names, pixels).reset_index(names="picture")

    x = charts.axis(range=[0, across], visible=False, constrain="domain")
    y = charts.axis(range=[-2.6, 0], visible=False, constrain="domain", scaleanchor="x")
    figure.show(
        "pictures",
        charts.chart([], x, y, margin=dict.fromkeys("lrtb", 0)),
        title="The query, then its nearest neighbours",
        alt="The query and its nearest neighbours as pictures",
        marks=drawn,
        numbers=numbers,
        height=170,
    )
