"""One visitor's canvas: what is on it, how edits change it, and how they are undone."""

import threading
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from knn_core.support.checks import Floats, InputError, as_numbers
from pages.playground.drawing import Drawing, Place

UNDO_STEPS = 100
MISTAKES = ("hidden", "training", "left_out")


@dataclass(frozen=True)
class Scene:
    """Everything that the playground shows, apart from the model."""

    drawing: Drawing
    query: Place
    bayes: bool = False
    mistakes: str = "hidden"


OPENING = Scene(Drawing.of_sample(Sample(seed=4)), query=(7.5, 4.9))


class Canvas:
    """The page's script and the socket both edit it, from different threads."""

    def __init__(self) -> None:
        self.scene = OPENING
        self.undone: list[Scene] = []
        self.past: deque[Scene] = deque(maxlen=UNDO_STEPS)
        self._gesture: object = None
        self._lock = threading.RLock()

    def change(self, **changes: Any) -> None:
        """Change the scene without a step to undo."""
        with self._lock:
            self.scene = replace(self.scene, **changes)

    def set_scaled(self, scaled: bool) -> None:
        with self._lock:
            self.change(drawing=replace(self.scene.drawing, scaled=scaled))

    def show(self, drawing: Drawing, query: Place | None = None, gesture: object = None) -> None:
        """Replace the drawing. Changes that share a `gesture` are undone together."""
        with self._lock:
            if gesture is None or gesture != self._gesture:
                self.past.append(self.scene)
            self._gesture = gesture
            self.undone.clear()
            self.change(drawing=drawing, query=query or self._query_in(drawing))

    def start_from(self, sample: Sample) -> None:
        worked = sample.name == generated.WORKED_EXAMPLE
        self.show(Drawing.of_sample(sample), (3.0, 3.0) if worked else None)

    def add(self, points: list[Any], target: float, gesture: object = None) -> None:
        with self._lock:
            drawing, new = self.scene.drawing, _places(points)
            targets = np.full(len(new), as_numbers(target, "value"))
            if drawing.labels and target not in range(len(drawing.labels)):
                raise InputError("That class is not on the canvas.")
            both = np.vstack([drawing.points, new]), np.append(drawing.targets, targets)
            self.show(drawing.with_points(*both), gesture=gesture)

    def move(self, row: int, start: Place, end: Place, gesture: object = None) -> None:
        """Move the point at `start`. Rows may have shifted, so `row` only tells copies apart."""
        with self._lock:
            drawing = self.scene.drawing
            there = np.flatnonzero((drawing.points == _places([start])).all(axis=1))
            if len(there):
                points = drawing.points.copy()
                points[row if row in there else there[-1]] = _places([end])
                self.show(drawing.with_points(points, drawing.targets), gesture=gesture)

    def erase(self, points: list[Any], gesture: object = None) -> None:
        with self._lock:
            drawing = self.scene.drawing
            stay = ~np.isin(drawing.points @ [1, 1j], _places(points) @ [1, 1j])
            if not stay.all():
                rest = drawing.with_points(drawing.points[stay], drawing.targets[stay])
                self.show(rest, gesture=gesture)

    def clear(self) -> None:
        with self._lock:
            self.show(Drawing.blank(classes=bool(self.scene.drawing.labels)))

    def undo(self) -> None:
        self._step(self.past, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.past)

    def _step(self, source: deque[Scene] | list[Scene], sink: deque[Scene] | list[Scene]) -> None:
        with self._lock:
            if source:
                sink.append(self.scene)
                then, self._gesture = source.pop(), None
                same_view = then.drawing.view == self.scene.drawing.view
                self.change(drawing=then.drawing, query=(self.scene if same_view else then).query)

    def _query_in(self, drawing: Drawing) -> Place:
        """The query stays where it is, unless that would be out of sight."""
        view, query = drawing.view, self.scene.query
        inside = (np.less(view.low, query) & np.less(query, view.high)).all()
        return query if inside or view == self.scene.drawing.view else view.middle


def _places(points: list[Any]) -> Floats:
    return as_numbers(points, "points").reshape(-1, 2)
