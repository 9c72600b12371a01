"""What is on the playground's canvas. Each edit gives a new one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knn_core.datasets import generated
from knn_core.datasets.generated import Sample
from knn_core.support.checks import Floats, InputError, as_numbers
from pages.shared.session.drawing import BLANKS, Drawing, Place, place

MISTAKES = ("hidden", "training", "left_out")


@dataclass(frozen=True)
class Canvas:
    """Everything that the playground shows, apart from the model."""

    drawing: Drawing
    query: Place
    bayes: bool = False
    mistakes: str = "hidden"

    def edited(self, edit: dict[str, Any]) -> "Canvas":
        """After an edit that the browser sent."""
        match edit["op"]:
            case "add":
                return self._with_added(edit["points"], edit["target"])
            case "move":
                return self._with_moved(edit["row"], edit["from"], edit["to"])
            case "erase":
                return self._without(edit["points"])
            case "clear":
                return self.showing(BLANKS[edit.get("kind", self.drawing.kind)])
            case "query":
                return replace(self, query=place(edit["to"]))
            case "release":
                return self
            case unknown:
                raise ValueError(unknown)

    def showing(self, drawing: Drawing, query: Place | None = None) -> "Canvas":
        """With other points. The axes' scaling changes only with the table that is drawn."""
        if drawing.origin == self.drawing.origin and drawing.scaling != self.drawing.scaling:
            drawing = replace(drawing, scaling=self.drawing.scaling)
        return replace(self, drawing=drawing, query=query or self._query_in(drawing))

    def starting_from(self, sample: Sample) -> "Canvas":
        worked = sample.name == generated.WORKED_EXAMPLE
        return self.showing(Drawing.of_sample(sample), (3.0, 3.0) if worked else None)

    def scaled(self, on: bool) -> "Canvas":
        return replace(self, drawing=replace(self.drawing, scaling="standard" if on else "none"))

    def _with_added(self, points: list[Any], target: float) -> "Canvas":
        drawing, new = self.drawing, _places(points)
        targets = np.full(len(new), as_numbers(target, "value"))
        if drawing.labels and target not in range(len(drawing.labels)):
            raise InputError("This plot does not have that class.")
        both = np.vstack([drawing.places, new]), np.append(drawing.targets, targets)
        return self.showing(drawing.with_places(*both))

    def _with_moved(self, row: int, start: Place, end: Place) -> "Canvas":
        """Move the point at `start`. Rows may have shifted, so `row` only tells copies apart."""
        drawing = self.drawing
        there = np.flatnonzero((drawing.places == _places([start])).all(axis=1))
        if not len(there):
            return self
        points = drawing.places.copy()
        points[row if row in there else there[-1]] = _places([end])
        return self.showing(drawing.with_places(points, drawing.targets))

    def _without(self, points: list[Any]) -> "Canvas":
        drawing = self.drawing
        stay = ~np.isin(drawing.places @ [1, 1j], _places(points) @ [1, 1j])
        if stay.all():
            return self
        return self.showing(drawing.with_points(drawing.points[stay], drawing.targets[stay]))

    def _query_in(self, drawing: Drawing) -> Place:
        """The query stays where it is, unless that would be out of sight."""
        view = drawing.view
        if view == self.drawing.view:
            return self.query
        inside = (np.less(view.low, self.query) & np.less(self.query, view.high)).all()
        return self.query if inside else view.middle


OPENING = Canvas(Drawing.of_sample(Sample(seed=4)), query=(7.5, 4.9))


def _places(points: list[Any]) -> Floats:
    return as_numbers(points, "points").reshape(-1, 2)
