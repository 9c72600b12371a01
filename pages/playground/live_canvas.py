"""The canvas, its slider and its vote, as one live element.

The answer and the map for the current k come at once. After a pause come the scores, and the
answers and maps for every other k up to 50, so that the slider then needs no round trip.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from knn_core.datasets.generated import MIXTURES
from knn_core.model import Model
from knn_core.support.checks import InputError
from pages.playground import bayes, hints
from pages.playground.answer import answer
from pages.playground.scores import Scores
from pages.shared.figures import live, palette, plane
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs, link
from pages.shared.session.canvas import OPENING, Scene
from pages.shared.session.drawing import Drawing
from pages.shared.session.queue import Job
from pages.shared.session.screen import Edit
from pages.shared.session.settings import K, Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import current_model, workspace

INSTANT = 50
BATCHES = (range(1, 18), range(18, 35), range(35, INSTANT + 1))
SIZE = Setting[tuple[int, int] | None]("canvas-size", None, linked=False)  # of the axes, in pixels
ALL_K = Setting("all-k", False)  # the slider runs to n

jobs.publish(OPENING.drawing)


def show() -> None:
    if workspace().model.k > INSTANT:
        ALL_K.set(True)
    parts = {
        "drawing": _drawing,
        "state": _state,
        "chart": _chart,
        "answer": _answer,
        "map": _map,
        "scores": _scores,
        "mistakes": _mistakes,
        "answers": _answers_ahead,
    } | {f"maps{batch[0]}": partial(_maps_ahead, batch) for batch in BATCHES}
    files: Any = {"css": "playground/playground.css", "plotly": True}
    live.element("playground", "playground/main.js", parts, _command, **files)


def seen(field: str) -> Any:
    """One field of the scene, so that what reads it does not follow the others."""
    canvas = workspace().canvas
    return watch(lambda: getattr(canvas.scene, field))


def _command(edit: Edit) -> None:
    """Edits of the canvas itself go straight to it, so that none is lost on leaving the page."""
    match edit["op"]:
        case "k":
            K.set(edit["value"])
        case "range":
            ALL_K.set(bool(edit["all"]))
            K.set(K.get() if edit["all"] else min(K.get(), INSTANT))
        case "size":
            width, height = (min(max(int(side), 50), 4000) for side in edit["size"])
            SIZE.set((width, height))
        case unknown:
            raise ValueError(unknown)


def _rules(k: int) -> Model:
    """The canvas has its own scaling."""
    return replace(current_model(k), scaling="none")


def _k() -> int:
    return min(K.get(), len(seen("drawing")))


def _depth() -> int:
    """The slider's end."""
    space, count = workspace(), len(seen("drawing"))
    return count if ALL_K.get() or watch(lambda: space.model.k > INSTANT) else min(count, INSTANT)


def _ranges() -> tuple[float, ...]:
    return tuple(seen("drawing").view.ranges(*SIZE.get() or (700, 400)).ravel().tolist())


def _drawing() -> dict[str, Any]:
    drawing: Drawing = seen("drawing")
    return link.drawing_record(drawing) | {
        "steps": drawing.view.steps,
        "looks": palette.looks(drawing.labels),
        "lettered": drawing.labels == palette.LETTERS,
        "values": drawing.value_range,
    }


def _state() -> dict[str, Any]:
    canvas = workspace().canvas
    scene: Scene = watch(lambda: canvas.scene)
    return {
        "k": _k(),
        "depth": _depth(),
        "instant": INSTANT,
        "query": scene.query,
        "undo": watch(lambda: bool(canvas.past)),
        "redo": watch(lambda: bool(canvas.undone)),
        "hints": hints.cautions(scene.drawing, K.get()),
        "notes": hints.key(scene),
    }


def _chart() -> dict[str, Any]:
    drawing, ranges = seen("drawing"), _ranges()
    chart = plane.axes(drawing.names, np.reshape(ranges, (2, 2)))
    if seen("bayes") and drawing.sample and drawing.sample.name in MIXTURES:
        chart["data"] = jobs.cached(bayes.contours, drawing.sample, ranges, keep=2)
    return chart


def _answer() -> dict[str, Any]:
    drawing, k = seen("drawing"), _k()
    try:
        if not k:
            raise InputError("The canvas is empty. Click anywhere on it to place a point.")
        return answer(drawing, seen("query"), _rules(_depth()), range(k, k + 1))
    except InputError as error:
        return {"prompt": str(error)}


def _answers_ahead() -> dict[str, Any] | None:
    ks = range(1, min(_depth(), INSTANT) + 1)
    return _later("Answers", answer, seen("drawing"), seen("query"), _rules(_depth()), ks)


def _map() -> Mark | None:
    drawing, k, size = seen("drawing"), _k(), SIZE.get()
    batch = next((batch for batch in BATCHES if k in batch), None)
    if not (k and size) or (batch and _maps_ahead(batch)):
        return None
    # A map's cost grows with k, so beyond the instant range it is drawn coarser.
    pixels = plane.PIXELS_WHILE_HELD if live.hurried() else plane.PIXELS
    shape = plane.fitted(size, max(pixels * INSTANT // max(k, INSTANT), 2500))
    try:
        return jobs.cached(plane.maps, drawing, _rules(k), _ranges(), shape)[0] | {"k": k}
    except InputError:  # the answer's prompt gives the cause
        return None


def _maps_ahead(batch: range) -> list[Mark] | None:
    drawing, size = seen("drawing"), SIZE.get()
    ks = batch[: max(len(drawing) - batch[0] + 1, 0)]
    if not (ks and size):
        return None
    given = drawing, _rules(ks[-1]), _ranges(), plane.fitted(size, plane.PIXELS), ks[0]
    made = _later(f"Maps from {ks[0]}", plane.maps, *given, keep=len(BATCHES))
    return made and [mark | {"k": k} for k, mark in zip(ks, made, strict=True)]


def _scoring() -> Job[Scores]:
    given = seen("drawing"), _rules(_depth())
    return jobs.start("Scores", Scores.of, *given, keep=1, lazily=True)


def _scores() -> dict[str, Any] | None:
    try:
        scores = _scoring().final if _depth() else None
    except InputError as error:  # under cosine, leaving a point out can centre another
        return {"prompt": str(error)}
    return scores.message() if scores else None


def _mistakes() -> dict[int, str] | None:
    kind = seen("mistakes")
    if kind == "hidden" or not seen("drawing").labels or "training" not in (_scores() or ()):
        return None
    ks = range(1, INSTANT + 1) if _k() <= INSTANT else range(_k(), _k() + 1)
    return scores.mistakes(kind, ks) if (scores := _scoring().final) else None


def _later(label: str, function: Any, *args: Any, keep: int = 1) -> Any:
    try:
        return jobs.start(label, function, *args, keep=keep, lazily=True).final
    except InputError:
        return None
