"""The canvas, its slider and its vote, as one live element."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from knn_core.ranking import Ranking
from knn_core.support.checks import InputError
from pages.playground import ahead, answer, bayes, description, hints, shown
from pages.playground.scores import Scores
from pages.playground.shown import ALL_K, CELLS, CURVE_OPEN, INSTANT, LINEAR_MODEL, SIZE, seen
from pages.shared.figures import live, overlays, palette, plane, steps
from pages.shared.figures.marks import Mark
from pages.shared.figures.numbers import Numbers
from pages.shared.session import jobs
from pages.shared.session.canvas import OPENING
from pages.shared.session.screen import Edit, Exhibit, Reply
from pages.shared.session.settings import K
from pages.shared.session.tracking import Derived
from pages.shared.widgets import text, undo

MOST_LIVE_CELLS = 1500  # more Voronoi cells are too slow for a drag, and are drawn when it ends
SCORES, SCORES_TITLE = "scores-by-k", "Scores for each k"

jobs.publish(OPENING.drawing)


def show(caution: str) -> None:
    """`caution` is shown beside the picture, with the picture's own cautions."""
    ranking, scored = Derived(_ranking), Derived(_scored)
    neighbours = Numbers("neighbours", "Nearest neighbours", _neighbour_table)
    scores = Numbers(SCORES, SCORES_TITLE, partial(_score_table, scored))
    always: dict[str, Callable[[], object]] = {
        "drawing": _drawing,
        "state": partial(_state, caution),
        "chart": _chart,
        "guide": hints.guide,
    }
    revealing: dict[str, Callable[[], object]] = {
        "answer": partial(_answer, ranking),
        "answers": ahead.answers,
        "track": lambda: answer.track(shown.drawing(), ranking()),
        "map": _map,
        **{f"maps{batch[0]}": partial(ahead.maps, batch) for batch in ahead.BATCHES},
        "overlays": _overlays,
        "comparison": _comparison,
        "scores": partial(_scores, scored),
        "mistakes": partial(_mistakes, scored),
        "neighbour_table": neighbours.content,
        "score_table": lambda: scores.content() if _scores_if_open(scored) else None,
    }
    parts = always | {name: partial(_once_measured, part) for name, part in revealing.items()}
    concealed = dict.fromkeys(revealing) | {
        "state": partial(_state, caution, concealed=True),
        "guide": hints.question_guide,
    }
    drawn = {name: parts[name] for name in ("map", "overlays", "mistakes")}
    neighbourhood = partial(_once_measured, partial(_neighbourhood, ranking))
    exhibit = Exhibit(
        description.title,
        data_only=concealed | {"chart": _axes},
        without_words=concealed | drawn | {"answer": neighbourhood},
        prediction=description.prediction,
        about=description.about,
    )
    files: Any = {"css": "playground/playground.css", "plotly": True, "exhibit": exhibit}
    command = partial(_command, {table.name: table for table in (neighbours, scores)})
    live.element(shown.FIGURE, "playground/main.js", parts, command, **files)


def _once_measured(part: Callable[[], object]) -> object:
    """No result goes with the page, because a link may ask a question about the same picture.

    The browser sends its link before the size of its axes.
    """
    try:
        return part() if shown.size() else None
    except InputError:  # the answer's prompt gives the cause
        return None


def _command(tables: dict[str, Numbers], edit: Edit) -> Reply | None:
    """Edits of the canvas itself go straight to it, so that none is lost on leaving the page."""
    match edit["op"]:
        case "k":
            if K.get() > INSTANT:  # keep the long slider while k is dragged back to small values
                ALL_K.set(True)
            K.set(edit["value"])
        case "range":
            ALL_K.set(bool(edit["all"]))
            K.set(K.get() if edit["all"] else min(K.get(), INSTANT))
        case "size":
            width, height = (min(max(int(side), 50), 4000) for side in edit["size"])
            SIZE.set((width, height))
        case "ahead":
            ahead.want()
        case "curve":
            CURVE_OPEN.set(bool(edit["open"]))
        case "numbers" | "save":
            tables[edit["table"]].obey(edit)
        case "scores-image":
            subtitle = " · ".join(description.about(with_k=False))
            return {"image": SCORES, "title": SCORES_TITLE, "subtitle": subtitle}
        case unknown:
            raise ValueError(unknown)
    return None


def _drawing() -> dict[str, Any]:
    drawing = shown.drawing()
    return {
        "x": drawing.places[:, 0],
        "y": drawing.places[:, 1],
        "targets": drawing.numbers,
        "labels": drawing.labels,
        "short_labels": text.told_apart(drawing.labels, 24),
        "names": drawing.names,
        "kind": drawing.kind,
        "steps": drawing.view.steps,
        "looks": palette.looks(drawing.labels),
        "lettered": drawing.labels == palette.LETTERS,
        "values": drawing.value_range,
    }


def _state(caution: str, concealed: bool = False) -> dict[str, Any]:
    return {
        "k": shown.k(),
        "depth": shown.depth(),
        "instant": INSTANT,
        "ahead": ahead.is_wanted(),
        "query": seen("query"),
        **undo.titles(),
        "concealed": concealed,
        "curve_open": CURVE_OPEN.get(),
        "hints": [*hints.cautions(), caution] if caution else hints.cautions(),
    }


def _axes() -> dict[str, Any]:
    x, y, target = seen("drawing.names")
    names = x, target if seen("drawing.on_line") else y
    return plane.axes(names, np.reshape(shown.ranges(), (2, 2)), shown.stage_size())


def _chart() -> dict[str, Any]:
    chart = _axes()
    if shown.size() and (sample := shown.bayes()):
        chart["data"] = jobs.cached(bayes.contours, sample, shown.ranges(), keep=2)
    return chart


def _ranking() -> Ranking:
    """One search serves the answer and the slider's track."""
    return answer.rank(shown.drawing(), seen("query"), shown.rules(shown.depth()))


def _answer(ranking: Derived[Ranking]) -> dict[str, Any]:
    try:
        if not (k := shown.k()):
            raise InputError("There are no points. Click in the picture to add one.")
        return answer.answer(shown.drawing(), seen("query"), ranking(), range(k, k + 1))
    except InputError as error:
        return {"prompt": str(error)}


def _neighbourhood(ranking: Derived[Ranking]) -> dict[str, Any]:
    """The answer with only the marks that it draws on the map."""
    verdicts = _answer(ranking).get("verdicts", {})
    return {"verdicts": {k: {"marks": verdict["marks"]} for k, verdict in verdicts.items()}}


def _map() -> Mark | None:
    """The picture of the model at this k, unless the browser has it already."""
    drawing, k, size, ranges = shown.drawing(), shown.k(), shown.size(), shown.ranges()
    if not (k and size) or any(k in batch and ahead.maps(batch) for batch in ahead.BATCHES):
        return None
    if drawing.on_line:
        return steps.curve(drawing, shown.rules(k), *ranges[:2]) | {"k": k}
    return plane.live_map(drawing, shown.rules(k), ranges, size, plane.PIXELS) | {"k": k}


def _overlays() -> list[Mark]:
    found = []
    wanted = CELLS.get() and not seen("drawing.on_line")
    if wanted and (len(shown.drawing()) <= MOST_LIVE_CELLS or not live.hurried()):
        found += overlays.cells(shown.drawing(), shown.rules(1).metric, shown.ranges())
    if LINEAR_MODEL.get():
        found += overlays.linear_model(shown.drawing(), shown.ranges())
    return found


def _comparison() -> str | None:
    if not (LINEAR_MODEL.get() and shown.k()):
        return None
    return overlays.linear_sentence(shown.drawing(), shown.rules(shown.k()))


def _scored() -> Scores | None:
    if live.hurried():  # the job would not begin before a pause, and the next edit would replace it
        return None
    given = shown.drawing(), shown.rules(shown.depth())
    return jobs.start("Scores", Scores.of, *given, keep=1, lazily=True).final


def _scores_if_open(scored: Derived[Scores | None]) -> Scores | None:
    return scored() if CURVE_OPEN.get() and shown.depth() else None


def _score_table(scored: Derived[Scores | None]) -> pd.DataFrame:
    if not shown.depth():
        return pd.DataFrame(columns=["k"])
    return (scored() or Scores.of(shown.drawing(), shown.rules(shown.depth()))).table()


def _neighbour_table() -> pd.DataFrame:
    drawing = shown.drawing()
    if not (k := shown.k()):
        return drawing.table
    explanation = answer.rank(drawing, seen("query"), shown.rules(k)).explain(k)
    return plane.neighbour_table(drawing, explanation)


def _scores(scored: Derived[Scores | None]) -> dict[str, Any] | None:
    try:
        scores = _scores_if_open(scored)
    except InputError as error:  # with cosine, scaling without one point can move another to zero
        return {"note": str(error)}
    return scores.message() if scores else None


def _mistakes(scored: Derived[Scores | None]) -> dict[int, str] | None:
    kind = seen("mistakes")
    if kind == "hidden" or not seen("drawing.labels") or not (scores := scored()):
        return None
    k = shown.k()
    return scores.mistakes(kind, range(1, INSTANT + 1) if k <= INSTANT else range(k, k + 1))
