"""One visitor's canvas: what is on it, how edits change it, and how they are undone."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from knn_core.support.checks import Floats, InputError, as_numbers
from pages.shared.session.drawing import BLANKS, Drawing, Place, place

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
    def __init__(self) -> None:
        self.scene = OPENING
        self.undone: deque[Scene] = deque()
        self.past: deque[Scene] = deque(maxlen=UNDO_STEPS)
        self._gesture: object = None

    def apply(self, edit: dict[str, Any]) -> None:
        """Make an edit that the browser sent. Those that share a gesture are undone together."""
        gesture = edit.get("gesture")
        match edit["op"]:
            case "add":
                self.add(edit["points"], edit["target"], gesture)
            case "move":
                self.move(edit["row"], edit["from"], edit["to"], gesture)
            case "erase":
                self.erase(edit["points"], gesture)
            case "clear":
                self.show(BLANKS[edit.get("kind", self.scene.drawing.kind)])
            case "undo":
                self._step(self.past, self.undone)
            case "redo":
                self._step(self.undone, self.past)
            case "query":
                self.change(query=place(edit["to"]))
            case unknown if unknown != "release":
                raise ValueError(unknown)

    def change(self, **changes: Any) -> None:
        """Change the scene without a step to undo."""
        self.scene = replace(self.scene, **changes)

    def set_scaled(self, scaled: bool) -> None:
        self.change(drawing=replace(self.scene.drawing, scaling="standard" if scaled else "none"))

    def show(self, drawing: Drawing, query: Place | None = None, gesture: object = None) -> None:
        """Replace the drawing, as a step to undo."""
        if gesture is None or gesture != self._gesture:
            self.past.append(self.scene)
        self._gesture = gesture
        self.undone.clear()
        self._put(drawing, query or self._query_in(drawing))

    def open(self, scene: Scene) -> None:
        """Replace everything, settings too, as a step to undo."""
        self.show(scene.drawing)
        self.scene = scene

    def start_from(self, sample: Sample) -> None:
        worked = sample.name == generated.WORKED_EXAMPLE
        self.show(Drawing.of_sample(sample), (3.0, 3.0) if worked else None)

    def add(self, points: list[Any], target: float, gesture: object = None) -> None:
        drawing, new = self.scene.drawing, _places(points)
        targets = np.full(len(new), as_numbers(target, "value"))
        if drawing.labels and target not in range(len(drawing.labels)):
            raise InputError("That class is not on the canvas.")
        both = np.vstack([drawing.places, new]), np.append(drawing.targets, targets)
        self.show(drawing.with_places(*both), gesture=gesture)

    def move(self, row: int, start: Place, end: Place, gesture: object = None) -> None:
        """Move the point at `start`. Rows may have shifted, so `row` only tells copies apart."""
        drawing = self.scene.drawing
        there = np.flatnonzero((drawing.places == _places([start])).all(axis=1))
        if len(there):
            points = drawing.places.copy()
            points[row if row in there else there[-1]] = _places([end])
            self.show(drawing.with_places(points, drawing.targets), gesture=gesture)

    def erase(self, points: list[Any], gesture: object = None) -> None:
        drawing = self.scene.drawing
        stay = ~np.isin(drawing.places @ [1, 1j], _places(points) @ [1, 1j])
        if not stay.all():
            rest = drawing.with_points(drawing.points[stay], drawing.targets[stay])
            self.show(rest, gesture=gesture)

    def forget_private(self) -> None:
        """Drop every drawing that holds an upload's rows, and show the last that held none."""
        for scenes in (self.past, self.undone):
            kept = [scene for scene in scenes if not scene.drawing.private]
            scenes.clear()
            scenes.extend(kept)
        if self.scene.drawing.private:
            self.scene = self.past.pop() if self.past else OPENING

    def _step(self, source: deque[Scene], sink: deque[Scene]) -> None:
        if source:
            sink.append(self.scene)
            then, self._gesture = source.pop(), None
            same_view = then.drawing.view == self.scene.drawing.view
            self._put(then.drawing, (self.scene if same_view else then).query)

    def _put(self, drawing: Drawing, query: Place) -> None:
        """Scaling is a setting, not an edit: it changes only with the table that is drawn."""
        now = self.scene.drawing
        if drawing.origin == now.origin and drawing.scaling != now.scaling:
            drawing = replace(drawing, scaling=now.scaling)
        self.change(drawing=drawing, query=query)

    def _query_in(self, drawing: Drawing) -> Place:
        """The query stays where it is, unless that would be out of sight."""
        view, query = drawing.view, self.scene.query
        inside = (np.less(view.low, query) & np.less(query, view.high)).all()
        return query if inside or view == self.scene.drawing.view else view.middle


def _places(points: list[Any]) -> Floats:
    return as_numbers(points, "points").reshape(-1, 2)
