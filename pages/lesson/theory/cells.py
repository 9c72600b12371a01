"""At k = 1 the model is a mosaic, with a cell for each point."""

import numpy as np

from knn_core.model import Model
from pages.lesson import layout
from pages.lesson.pictures import HEIGHT
from pages.lesson.theory import parts
from pages.shared.figures import html, marks, overlays, plane
from pages.shared.figures.figure import Pointer
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls

START: tuple[Place, ...] = (
    *((4.6, 3.7), (6.4, 4.6), (5.7, 1.9), (1.2, 5.6), (8.7, 5.9), (8.1, 0.9)),
    *((2.5, 2.9), (4.3, 6.2), (3.4, 0.8), (0.9, 1.4), (9.2, 3.6), (7.4, 2.7)),
)
# Off the origin, which has no direction for cosine distance.
ROOM = parts.PLANE + np.array([0.1, -0.1])
POINTS = Setting(
    "cells-points",
    START,
    lambda given: parts.places(given, ROOM, len(START)),
    step="the change to the figure's points",
)
HELD = Setting("cells-held", 0)
METRIC = Setting("cells-metric", "euclidean")
K = Slider("k", Setting("cells-k", 1), 1, 7, 1)
SHAPES = {
    "euclidean": "Each border is straight, and half-way between two points.",
    "manhattan": "Borders run only across, up or diagonally.",
    "chebyshev": "Borders run only diagonally, across or up.",
    "cosine": "Only the direction from (0, 0) counts, so the cells are wedges.",
}


def show() -> None:
    words, picture = layout.step(
        "Every point has a cell",
        "KNN fits no formula: the points are the model. At k = 1 each point rules the places "
        "that are nearer to it than to any other, its **Voronoi cell**. The boundary between "
        "classes is made of the cells' borders. **Drag a point**, and only the cells around "
        "it change. Choose another distance, and they all do.",
    )
    with words:
        metric = layout.choose("Distance", METRIC, controls.CHOICES["metric"][1])
        K.show()

        def model() -> Model:
            return Model(K(), metric, scaling="none")

        shape = SHAPES.get(metric, "")
        html.show("cells-words", lambda: f"{overlays.cells_sentence(model())} {shape}")
        buttons = [html.button(words, sends=words) for words in ("Next point", "Start again")]
        html.show("cells-buttons", [buttons[0], " ", buttons[1]], on_click=_press)
    with picture:
        plane.show(
            "cells",
            _drawing,
            model,
            alt=lambda: f"The points' Voronoi cells by {metric} distance, on the map at k = {K()}",
            size=parts.SHAPE,
            points=lambda: [
                *overlays.cells(_drawing(), metric, parts.PLANE),
                plane.dots(_drawing()),
            ],
            over=lambda: [marks.rings(_held(), size=14, width=2.5)],
            pointer=_drag,
            handle=_held,
            height=HEIGHT,
        )


def _drawing() -> Drawing:
    return jobs.cached(_classed, POINTS.get())


def _classed(points: tuple[Place, ...]) -> Drawing:
    return Drawing(np.array(points), np.resize([0.0, 1, 2], len(points)))


def _held() -> Place:
    return POINTS.get()[HELD.get() % len(POINTS.get())]


def _drag(pointer: Pointer) -> None:
    points = list(POINTS.get())
    if pointer.phase == "down":
        HELD.set(int(plane.explain(_drawing(), pointer.place, Model(1)).rows[0]))
    elif pointer.phase == "move" or pointer.place != pointer.start:  # a tap only chooses
        points[HELD.get() % len(points)] = _drawing().view.snapped(pointer.place)
        POINTS.set(tuple(points))


def _press(button: str) -> None:
    if button == "Next point":
        HELD.set(HELD.get() + 1)
    else:
        POINTS.set(None)
