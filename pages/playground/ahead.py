"""Prefetches the maps and predictions for every k up to 50, so the slider never waits for Python.

They cost much more than one k does, and the next click makes them out of date. So they are computed
only when the browser asks, which is when the pointer or the focus reaches the slider.
"""

from typing import Any
from weakref import ref

from pages.playground import answer, shown
from pages.shared.figures import plane
from pages.shared.figures.marks import Mark
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing
from pages.shared.session.settings import Setting
from pages.shared.session.tracking import watch
from pages.shared.session.workspace import workspace

BATCHES = (range(1, 18), range(18, 35), range(35, shown.INSTANT + 1))
WANTED = Setting[ref[Drawing] | None]("maps-ahead", None, linked=False)


def want() -> None:
    WANTED.set(ref(workspace().canvas.drawing))


def answers() -> dict[str, Any] | None:
    drawing, screen = shown.drawing(), workspace().screen
    if not (is_wanted() and (screen.quiet or watch(lambda: screen.quiet))):  # not while dragging
        return None
    query, most = shown.seen("query"), min(len(drawing), shown.INSTANT)
    ranking = answer.rank(drawing, query, shown.rules(most))
    return answer.answer(drawing, query, ranking, range(1, most + 1))


def maps(batch: range) -> list[Mark] | None:
    drawing, size = shown.drawing(), shown.size()
    ks = batch[: max(len(drawing) - batch[0] + 1, 0)]
    if not (ks and size and is_wanted()) or drawing.on_line:
        return None
    given = drawing, shown.rules(ks[-1]), shown.ranges(), plane.fitted(size, plane.PIXELS), ks[0]
    made = jobs.start(f"Maps from {ks[0]}", plane.maps, *given, keep=len(BATCHES)).final
    return made and [mark | {"k": k} for k, mark in zip(ks, made, strict=True)]


def is_wanted() -> bool:
    wanted = WANTED.get()
    return bool(wanted and wanted() is shown.drawing())
