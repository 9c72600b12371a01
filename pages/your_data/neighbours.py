"""The Neighbours tab: one row, its neighbours, and why they are the nearest."""

import numpy as np
import pandas as pd

from knn_core.explanation import Explanation
from knn_core.intervals import LEVEL, Calibration
from knn_core.scoring.ranges import FAR
from knn_core.support.wording import counted, figures, quoted
from knn_core.surroundings import Surroundings
from pages.shared.figures import html
from pages.shared.server import downloads
from pages.shared.session.loading import Loaded
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, frame
from pages.shared.widgets.text import shortened
from pages.your_data import parts, pictures, rows, shares, tuning_controls, view
from pages.your_data.query import Query
from pages.your_data.scoring import Scoring
from pages.your_data.state import TYPING

MOST_LISTED, MOST_TIED, MOST_FEATURES, MOST_WORDS = 25, 5, 12, 6
INTERVAL = f"{LEVEL:.0%} prediction interval"
OPEN = Setting("neighbour-figures", False)


def show(loaded: Loaded, scoring: Scoring) -> None:
    query = Query(loaded, scoring)
    left, right = frame.main_figure().columns([5, 6], gap="medium")
    with right:
        query.show_chooser()
        show_answer(query)
        show_table(query, MOST_FEATURES)
    with left:
        view.show(query)
    if section := controls.section("Why are these rows the nearest?", OPEN):
        with section:
            pictures.show(query)
            shares.show(query)


def show_answer(query: Query) -> None:
    loaded, target = query.loaded, query.scoring.study.target

    def content() -> html.Content:
        if not (around := query.surroundings()):
            return "Searching…"
        one = around.at(query.model().k)
        subject = query.name()
        said: list[html.Content] = [html.bold(one.sentence(subject))]
        if not target.is_classes:
            said += [" ", _interval(query.calibration(), around, one)]
        if around.far:
            said += [" ", html.tag("mark", FAR)]
        if query.is_hidden_test_row():
            said.append(" This is a test row. Its target is hidden until you score the test rows.")
        elif not TYPING.get():
            actual = rows.answers(target, target.values[[query.row()]])
            said.append(" The actual class is " if target.is_classes else " The actual value is ")
            said.append(html.tag("span", html.literal(actual), ".", kind="knn-whole"))
        elif query.is_in_table():
            said.append(f" The actual {quoted(loaded.dataset.target)} is missing.")
        names = rows.names_of(loaded)[: rows.MOST_NAMES] if query.is_in_table() else []
        cells = [rows.written(query.own_cell(name)) for name in names]
        known = [f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell]
        notes = [html.literal(" · ".join(known)) if known else None, _in_fold(query)]
        return [
            html.tag("p", said),
            [html.tag("p", warning, kind="knn-warning") for warning in around.far],
            [html.tag("p", note, kind="knn-note") for note in notes if note],
        ]

    html.show("answer", content, on_click=query.command, announced=True)


def _interval(calibration: Calibration | None, around: Surroundings, one: Explanation) -> str:
    if not calibration:
        return f"The {INTERVAL} is being computed…"
    if refusal := calibration.refusal():
        return refusal
    disagreement = around.disagreement[[one.model.k - 1]]
    low, high = calibration.around(np.array([one.prediction]), disagreement)
    return f"The {INTERVAL} is {rows.span(low.item(), high.item())}."


def _in_fold(query: Query) -> html.Content:
    if not query.in_fold():
        return None
    said = "This row is predicted from the other folds, as in cross-validation. "
    if query.scoring.tuning():
        said += f"The model was tuned on them, with {tuning_controls.described(query.model())}. "
    return [said, parts.text_button("Use all the training rows", "among all")]


def show_table(query: Query, features: int) -> None:
    """The query above its neighbours. It shows this many features, the largest weight first."""
    loaded, dataset, target = query.loaded, query.loaded.dataset, query.scoring.study.target

    def content() -> html.Content:
        if not (around := query.surroundings()):
            return None
        one = around.at(query.model().k)
        shown, listed = rows.columns_to_show(loaded, one.model, features), _listed(one)
        near = one.rows[:listed]
        cells = rows.cells_of(loaded, near, shown)
        answer = rows.answers(target, target.values[[query.row()]])
        if query.is_in_table():
            own = [rows.written(query.own_cell(name)) for name in shown]
        else:
            typed = query.cells() | {name: query.written(name) for name in dataset.conversions}
            own = [rows.written(typed.get(name)) for name in shown]
        hidden = TYPING.get() or query.is_hidden_test_row()
        title, worded = html.bold(query.name().capitalize()), list(around.query_terms)
        adjusting = [] if one.adjustments is None else ["Adjustment", "Adjusted value"]
        matches = [f"Shared words in {name}" for name in worded]
        blanks = [""] * len([*adjusting, "Distance", "Vote", *matches])
        lines: list[list[html.Content]] = [[title, "?" if hidden else answer, *blanks, *own]]
        for at, label in enumerate(rows.answers(target, target.values[near])):
            share = f"{one.shares[at]:.1%}" + (" (tied)" if one.places[at] < 1 else "")
            words = around.shared_words(query.scoring.study.features, near[at]).values()
            facts = [*_adjusted(one, at), figures(one.distances[at], 3), share]
            link = rows.row_link(loaded, near[at])
            lines.append([link, label, *facts, *map(_matched, words), *cells[at]])
        share_head = "Vote" if target.is_classes else "Weight"
        heads = ["Row", dataset.target, *adjusting, "Distance", share_head, *matches, *shown]
        save = parts.text_button("Download the neighbours (CSV)", "save")
        return [
            html.table("The neighbours, nearest first", heads, lines),
            html.tag("p", _unlisted(one), save, kind="knn-note"),
            html.tag(
                "details",
                html.tag("summary", "How were the neighbours found?"),
                html.tag("p", _among(query), _method(query)),
                kind="knn-note",
            ),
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
    """The first few shared words, which are the rarest."""
    some = ", ".join(shortened(word, 30) for word in words[:MOST_WORDS])
    return f"{some}, …" if len(words) > MOST_WORDS else some or "none"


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
        f"The table omits {counted(len(rest), 'more neighbour')} at distance {ends}, with "
        f"{share:.1%} of the vote. "
    )


def _among(query: Query) -> str:
    study = query.scoring.study
    among = "the other training rows"
    if query.in_fold():
        among = "the rows that were used to predict this row's fold"
    elif TYPING.get():
        among = f"all {len(study.target):,} rows, including the test rows"
    elif study.times is not None:
        among = "the earlier training rows (for the earliest rows, those with the same time)"
    elif study.grouped or study.copies:
        among += f", except for this row's {'group' if study.grouped else 'copies'}"
    return f"KNN searched {among}. {rows.HOW_DISTANCES_ARE_COMPUTED} "


def _method(query: Query) -> str:
    """Where a regression's adjustments and interval come from."""
    if query.scoring.study.target.is_classes:
        return ""
    said, calibration = "", query.calibration()
    if query.model().adjusted:
        said += "A ridge regression estimates each adjustment from the two rows' differences. "
    return f"{said}{calibration.sentence()} " if calibration and not calibration.refusal() else said
