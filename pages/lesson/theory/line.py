"""Regression on one feature, where the whole model can be seen: a curve of steps."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from knn_core.model import Model
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted, figures
from pages.lesson import alone, layout
from pages.lesson.pictures import HEIGHT
from pages.lesson.theory import parts
from pages.shared.figures import html, marks, steps
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import NO_AXIS, Drawing, Place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls, prose

START: tuple[Place, ...] = (
    *((1.6, 1.7), (2.1, 3.2), (2.5, 2.6), (3.2, 4.9), (3.6, 5.8), (4.3, 5.0)),
    *((4.9, 3.9), (5.3, 4.6), (6.0, 6.3), (6.7, 6.1), (7.1, 7.7), (7.7, 8.6)),
)
MOST_POINTS = 60
CLICK_MOVEMENT = 4  # pixels; a pointer that moves farther is dragging
CLICK_RADIUS = 12  # pixels; a click this near to a point is on that point
POINTS = Setting(
    "line-points",
    START,
    lambda given: parts.places(given, parts.LINE, MOST_POINTS),
    step="the change to the figure's points",
)
DRAGGING = Setting("line-dragging", False, linked=False)
WEIGHTS = Setting("line-weights", "uniform")
QUERY = Slider("x", Setting("line-query", 3.3), 0.0, 10.0, 0.05)
K = Slider("k", Setting("line-k", 3), 1, len(START), 1)


def show() -> None:
    layout.question(
        "Regression with one feature",
        "How does KNN predict a number?",
        "In **regression**, the target is a number. For example, x is the size of a house, and y "
        "is its price. KNN predicts the average price of the k nearest neighbours.\n\n"
        "The query has no price yet, so **the distance uses only x**. The neighbours are in the "
        "grey area, and the dashed line is their average.",
        "Drag the query. The thick line shows the prediction at every x. It changes only when "
        "the neighbours change.\n\n"
        "Then drag the query to the right of all the points. Larger houses usually cost more, "
        "but after the last point the prediction stays the same.",
    )
    picture, words = layout.columns()
    with words:
        weights = layout.choose("Weights", WEIGHTS, controls.CHOICES["weights"][1])
        K.show(note=_k_note)

        def model() -> Model:
            return Model(min(K(), len(_drawing())), weights=weights, scaling="none")

        def about() -> list[str]:
            data = counted(len(_drawing()), "example point")
            return [data, *alone.settings(model()), f"query x = {QUERY():g}"]

        html.finding("line-words", lambda: _sentence(model()))
        again = html.button("Reset the points", sends=None)
        html.show("line-buttons", again, on_click=lambda _: POINTS.set(None))
        prose.caption(
            "With the weights 1/d and 1/d², where d is the distance, a near neighbour counts "
            "more than a far one. KNN multiplies each price by its weight, adds the results, and "
            "divides by the sum of the weights. Click the figure to add a point. Click a point "
            "to remove it."
        )
    with picture:
        steps.show(
            "regression-line",
            _drawing,
            model,
            title="KNN regression with one feature",
            alt=lambda: (
                f"{counted(len(_drawing()), 'point')}, and the prediction at k = {model().k}"
            ),
            query=QUERY,
            move_query=QUERY.set,
            points=lambda: [parts.plain_dots(_drawing())],
            over=lambda: _mean(model()),
            pointer=lambda pointer: _point(pointer, model()),
            beside=alone.beside("line-words", WEIGHTS, K, "line-buttons"),
            about=about,
            data_only={
                "title": alone.question_title("Regression", about),
                "marks": lambda: steps.open_query(_drawing(), QUERY()),
            },
            height=HEIGHT,
        )


def _k_note() -> str:
    count = len(_drawing())
    if K() <= count:
        return ""
    return f"The figure has only {counted(count, 'point')}, so the model uses k = {count}."


def _drawing() -> Drawing:
    return jobs.cached(_plotted, POINTS.get())


def _plotted(points: tuple[Place, ...]) -> Drawing:
    return replace(parts.on_a_line(*np.transpose(points)), names=("size (x)", NO_AXIS, "price (y)"))


def _sentence(model: Model) -> str:
    drawing, x = _drawing(), QUERY()
    said = steps.explain_at(drawing, x, model).sentence(f"x = {x:g}", rows="points")
    if drawing.points[:, 0].min() <= x <= drawing.points[:, 0].max():
        return said
    if model.power and model.k > 1:
        return f"{said} Outside the data, the prediction approaches their unweighted mean."
    return f"{said} Outside the data, the prediction stays constant."


def _mean(model: Model) -> list[Mark]:
    """The prediction as a horizontal line, and a vertical line to it from each neighbour."""
    one = steps.explain_at(_drawing(), QUERY(), model)
    level, reach, near = one.prediction, one.distances[-1], _drawing().places[one.rows]
    residuals = [((x, y), (x, level)) for x, y in near]
    label = f"{'weighted average' if model.power else 'average'} {figures(level)}"
    above = np.clip(QUERY(), 3, 7), parts.LINE[1, 1]  # where a phone has room for the label
    return [
        marks.paths(residuals, width=1, opacity=0.5),
        marks.path([(QUERY() - reach, level), (QUERY() + reach, level)], width=1.5, dash=True),
        marks.rule(QUERY(), opacity=0.6),
        marks.text(above, [label], bold=True, shift=(0, -12)),
    ]


def _point(pointer: Pointer, model: Model) -> None:
    """A drag or a key moves the query. A click adds a point, or removes the one that it is on."""

    def pixels_to(places: ArrayLike) -> Floats:
        return np.hypot(*((np.reshape(places, (-1, 2)) - pointer.place) / pointer.pixel).T)

    has_moved = bool(pixels_to(pointer.start)[0] > CLICK_MOVEMENT)
    dragging = pointer.phase != "down" and (DRAGGING.get() or has_moved)
    DRAGGING.set(dragging and pointer.phase == "move")
    if dragging or any(pointer.arrow):
        QUERY.drag(pointer)
    elif pointer.phase == "up":
        points = POINTS.get()
        query = QUERY(), steps.explain_at(_drawing(), QUERY(), model).prediction
        to_query, to_points = pixels_to(query)[0], pixels_to(points)
        if min(to_query, to_points.min()) > CLICK_RADIUS:
            if len(points) == MOST_POINTS:
                raise InputError(
                    f"This figure holds at most {MOST_POINTS} points. Click a point to remove it."
                )
            POINTS.set((*points, _drawing().view.snapped(pointer.place)))
        elif to_points.min() < to_query and len(points) > 1:
            clicked = int(to_points.argmin())
            POINTS.set(points[:clicked] + points[clicked + 1 :])
