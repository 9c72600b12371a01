"""The Neighbours tab: one row, who its neighbours are, and what made them near."""

import numpy as np
import pandas as pd
import streamlit as st

from knn_core.explanation import Explanation
from knn_core.intervals import NAME, Calibration
from knn_core.scoring.ranges import FAR
from knn_core.support.wording import counted, figures, quoted
from knn_core.surroundings import Surroundings
from pages.shared.figures import html
from pages.shared.server import downloads
from pages.shared.session.loading import Loaded
from pages.shared.widgets.text import shortened
from pages.your_data import parts, pictures, rows, search, shares, view
from pages.your_data.query import Query
from pages.your_data.state import TYPING
from pages.your_data.verdict import Verdict

MOST_LISTED, MOST_TIED, MOST_FEATURES, MOST_WORDS = 25, 5, 12, 6


def show(loaded: Loaded, verdict: Verdict) -> None:
    query = Query(loaded, verdict)
    left, right = st.columns([5, 6], gap="medium")
    with right:
        query.show_chooser()
        show_answer(query)
        pictures.show(query)
        show_table(query, MOST_FEATURES)
        shares.show(query)
    with left:
        view.show(query)


def show_answer(query: Query) -> None:
    loaded, target = query.loaded, query.verdict.study.target

    def content() -> html.Content:
        if not (around := query.surroundings()):
            return "Searching…"
        one = around.at(query.model().k)
        subject = f"the prediction for {query.name()}" if target.is_classes else query.name()
        said: list[html.Content] = [html.bold(one.sentence(subject))]
        if not target.is_classes:
            said += [" ", _interval(query.calibration(), around, one)]
        if around.far:
            said += [" ", html.tag("mark", FAR)]
        if query.is_sealed():
            said.append(" It is a test row, so its answer stays hidden until those are scored.")
        elif not TYPING.get():
            actual = rows.answers(target, target.values[[query.row()]])
            said += [" In the data it is ", html.tag("span", actual, ".", kind="knn-whole")]
        elif query.is_in_table():
            said.append(f" In the data it has no {quoted(loaded.dataset.target)}.")
        names = rows.names_of(loaded)[: rows.MOST_NAMES] if query.is_in_table() else []
        cells = [rows.written(query.own_cell(name)) for name in names]
        known = [f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell]
        notes = [" · ".join(known), _in_fold(query)]
        return [
            html.tag("p", said),
            [html.tag("p", warning, kind="knn-warning") for warning in around.far],
            [html.tag("p", note, kind="knn-note") for note in notes if note],
        ]

    html.show("answer", content, on_click=query.command)


def _interval(calibration: Calibration | None, around: Surroundings, one: Explanation) -> str:
    if not calibration:
        return f"Its {NAME} is being worked out…"
    if refusal := calibration.refusal():
        return refusal
    disagreement = around.disagreement[[one.model.k - 1]]
    low, high = calibration.around(np.array([one.prediction]), disagreement)
    return f"Its {NAME} is {rows.span(low.item(), high.item())}."


def _in_fold(query: Query) -> html.Content:
    if not query.in_fold():
        return None
    own = f", by the model that was tuned on them, with {search.described(query.model())}"
    said = f"As it was scored: from the other folds{own * bool(query.verdict.tuning())}. "
    return [said, parts.text_button("Ask all the training rows", "among all")]


def show_table(query: Query, features: int) -> None:
    """The query above its neighbours, with so many of their features, the heaviest first."""
    loaded, dataset, target = query.loaded, query.loaded.dataset, query.verdict.study.target

    def content() -> html.Content:
        if not (around := query.surroundings()):
            return None
        one = around.at(query.model().k)
        shown, listed = rows.columns_to_show(loaded, one.model, features), _listed(one)
        near, place = one.rows[:listed], f"{one.places[-1]:.2g} of a place"
        cells = rows.cells_of(loaded, near, shown)
        answer = rows.answers(target, target.values[[query.row()]])
        if query.is_in_table():
            own = [rows.written(query.own_cell(name)) for name in shown]
        else:
            typed = query.cells() | {name: query.written(name) for name in dataset.conversions}
            own = [rows.written(typed.get(name)) for name in shown]
        hidden = TYPING.get() or query.is_sealed()
        title, worded = html.bold(query.name().capitalize()), list(around.query_terms)
        adjusting = [] if one.adjustments is None else ["Adjustment", "Adjusted"]
        matches = [f"Shared in {name}" for name in worded]
        blanks = [""] * len([*adjusting, "Distance", "Vote", *matches])
        lines: list[list[html.Content]] = [[title, "?" if hidden else answer, *blanks, *own]]
        for at, label in enumerate(rows.answers(target, target.values[near])):
            share = f"{one.shares[at]:.1%}" + (f" ({place})" if one.places[at] < 1 else "")
            words = around.shared_words(query.verdict.study.features, near[at]).values()
            facts = [*_adjusted(one, at), figures(one.distances[at], 3), share]
            link = rows.row_link(loaded, near[at])
            lines.append([link, label, *facts, *map(_matched, words), *cells[at]])
        heads = ["Row", dataset.target, *adjusting, "Distance", "Vote", *matches, *shown]
        save = parts.text_button("Save them all (CSV)", "save")
        return [
            html.table("The neighbours, nearest first", heads, lines),
            html.tag("p", _unlisted(one), _among(query), _method(query), save, kind="knn-note"),
        ]

    def clicked(sent: object) -> None:
        query.command(sent)
        if sent != "save" or not (one := query.found()):
            return
        places = dataset.rows[one.rows]
        facts = {"row": places + 1, "distance": one.distances, "share of the vote": one.shares}
        if one.adjustments is not None:
            facts["adjustment"] = one.adjustments
            facts[f"adjusted {dataset.target}"] = one.adjusted_targets
        table = pd.concat([pd.DataFrame(facts, places), loaded.table.iloc[places]], axis=1)
        downloads.save_csv("neighbours.csv", table)

    html.show("neighbours", content, on_click=clicked)


def _adjusted(one: Explanation, at: int) -> list[str]:
    """A neighbour's adjustment and its adjusted value, with the same decimals in every row."""
    if one.adjustments is None:
        return []
    size = max(np.abs(one.adjusted_targets).max(), np.abs(one.adjustments).max())
    change, result = rows.aligned([one.adjustments[at], one.adjusted_targets[at]], size)
    return [f"+{change}" if one.adjustments[at] > 0 else change, result]


def _matched(words: list[str]) -> str:
    """The first few, which are the rarest."""
    some = ", ".join(shortened(word, 30) for word in words[:MOST_WORDS])
    return f"{some}, …" if len(words) > MOST_WORDS else some or "nothing"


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


def _among(query: Query) -> str:
    study = query.verdict.study
    among = "the other training rows"
    if query.in_fold():
        among = "the rows that its fold learnt from"
    elif TYPING.get():
        among = f"all {len(study.target):,} rows, test rows included"
    elif study.times is not None:
        among = "the earlier training rows (or, for the earliest, those of the same moment)"
    elif study.grouped or study.copies:
        among += f", apart from its {'group' if study.grouped else 'copies'}"
    return f"Found among {among}. Distances are taken after filling, scaling and any weights. "


def _method(query: Query) -> str:
    """Where a regression's adjustments and interval come from."""
    if query.verdict.study.target.is_classes:
        return ""
    said, calibration = "", query.calibration()
    if query.model().adjusted:
        said += (
            "An adjustment is what a ridge regression says the two rows' differences are worth. "
        )
    return f"{said}{calibration.sentence()} " if calibration and not calibration.refusal() else said
