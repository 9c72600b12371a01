"""At k = 1, the decision map is made of the training points' Voronoi cells."""

import numpy as np

from knn_core.model import Model
from pages.lesson import alone, layout
from pages.lesson.pictures import HEIGHT
from pages.lesson.theory import parts
from pages.shared.figures import html, marks, overlays, plane
from pages.shared.figures.figure import Pointer
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

START: tuple[Place, ...] = (
    *((4.6, 3.7), (6.4, 4.6), (5.7, 1.9), (1.2, 5.6), (8.7, 5.9), (8.1, 0.9)),
    *((2.5, 2.9), (4.3, 6.2), (3.4, 0.8), (0.9, 1.4), (9.2, 3.6), (7.4, 2.7)),
)
# Points are kept away from the origin, because cosine distance is not defined there.
ROOM = parts.PLANE + np.array([0.1, -0.1])
POINTS = Setting(
    "cells-points",
    START,
    lambda given: parts.places(given, ROOM, len(START)),
    step="the change to the figure's points",
)
SELECTED = Setting("cells-held", 0)
METRIC = Setting("cells-metric", "euclidean")
K = Slider("k", Setting("cells-k", 1), 1, 7, 1)
BORDERS = {
    "euclidean": "Each border is a straight line, halfway between two points.",
    "manhattan": "The borders are horizontal, vertical or diagonal.",
    "chebyshev": "The borders are diagonal, horizontal or vertical.",
    "cosine": "Only the direction from (0, 0) matters, so every border points to (0, 0).",
}


def show() -> None:
    picture, words = layout.main_question(
        "Voronoi cells",
        "What does the model look like when k = 1?",
        "KNN learns no formula. It only stores the training points.\n\n"
        "Each point has a **Voronoi cell**: all the positions that are nearer to this point than "
        "to any other point. At k = 1, every query in a cell gets the class of that point.",
        "Drag a point. Only the cells around it change.\n\n"
        "Then choose another distance metric. All the cells change their shape. For cosine "
        "distance, draw a line from (0, 0) to each point. A small angle between two lines means "
        "a small distance.",
    )
    with picture:
        metric = layout.choose("Distance", METRIC, controls.CHOICES["metric"][1])
        K.show()

    def model() -> Model:
        return Model(K(), metric, scaling="none")

    def about() -> list[str]:
        return [f"{len(POINTS.get())} example points", *alone.settings(model())]

    with words:
        html.finding("cells-words", _sentence)
        prose.paragraph(BORDERS.get(metric, overlays.cells_sentence(model())))
        select = html.button("Select the next point", sends="next")
        reset = html.button("Reset the points", sends="reset")
        html.show("cells-buttons", [select, " ", reset], on_click=_press)
        prose.caption(
            "The ring marks the selected point. You can move that point with the arrow keys."
        )
    with picture:
        plane.show(
            "cells",
            _drawing,
            model,
            title="Voronoi cells",
            alt=lambda: f"The cells by {metric} distance, on the decision map at k = {K()}",
            size=parts.SHAPE,
            points=lambda: [
                *overlays.cells(_drawing(), metric, parts.PLANE),
                plane.dots(_drawing()),
            ],
            over=lambda: [marks.rings(_selected(), size=14, width=2.5)],
            pointer=_drag,
            handle=_selected,
            beside=alone.beside("cells-words", METRIC, K, "cells-buttons"),
            about=about,
            data_only={
                "title": alone.question_title("Training points", about),
                "points": lambda: [plane.dots(_drawing())],
            },
            height=HEIGHT,
        )


def _sentence() -> str:
    if K() == 1:
        return (
            "At k = 1, each cell has the class of its point. So the decision boundary follows the "
            "borders of the cells."
        )
    return f"At k = {K()}, {K()} points vote. So one cell can contain several predicted classes."


def _drawing() -> Drawing:
    return jobs.cached(_with_classes, POINTS.get())


def _with_classes(points: tuple[Place, ...]) -> Drawing:
    return Drawing(np.array(points), np.resize([0.0, 1, 2], len(points)))


def _selected() -> Place:
    return POINTS.get()[SELECTED.get() % len(POINTS.get())]


def _drag(pointer: Pointer) -> None:
    points = list(POINTS.get())
    if pointer.phase == "down":
        SELECTED.set(int(plane.explain(_drawing(), pointer.place, Model(1)).rows[0]))
    elif pointer.phase == "move" or pointer.place != pointer.start:  # a tap only selects
        points[SELECTED.get() % len(points)] = _drawing().view.snapped(pointer.place)
        POINTS.set(tuple(points))


def _press(button: str) -> None:
    if button == "next":
        SELECTED.set(SELECTED.get() + 1)
    else:
        POINTS.set(None)
