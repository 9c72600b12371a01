"""The maps and answers for every k up to 50, with which the slider needs no round trip.

They cost many times what one k does, and the next click makes them useless. So they wait until the
browser asks: when a hand nears the slider, or has rested for some seconds.
"""

from collections.abc import Callable
from typing import Any
from weakref import ref

from knn_core.support.checks import InputError
from pages.playground import answer, shown
from pages.shared.figures import plane
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.workspace import workspace

BATCHES = (range(1, 18), range(18, 35), range(35, shown.INSTANT + 1))
WANTED = Setting[ref[Drawing] | None]("maps-ahead", None, linked=False)


def want() -> None:
    WANTED.set(ref(workspace().canvas.scene.drawing))


def answers() -> dict[str, Any] | None:
    drawing = shown.drawing()
    if not _wanted():
        return None
    model = shown.rules(min(len(drawing), shown.INSTANT))
    return _later("Answers", answer.answer, drawing, shown.seen("query"), model, 1, keep=1)


def maps(batch: range) -> list[Mark] | None:
    drawing, size = shown.drawing(), shown.SIZE.get()
    ks = batch[: max(len(drawing) - batch[0] + 1, 0)]
    if not (ks and size and _wanted()) or drawing.on_line:
        return None
    given = drawing, shown.rules(ks[-1]), shown.ranges(), plane.fitted(size, plane.PIXELS), ks[0]
    made = _later(f"Maps from {ks[0]}", plane.maps, *given, keep=len(BATCHES))
    return made and [mark | {"k": k} for k, mark in zip(ks, made, strict=True)]


def _wanted() -> bool:
    wanted = WANTED.get()
    return bool(wanted and wanted() is shown.drawing())


def _later(label: str, function: Callable[..., Any], *args: Any, keep: int) -> Any:
    try:
        return jobs.start(label, function, *args, keep=keep, lazily=True).final
    except InputError:  # the answer's prompt gives the cause
        return None
