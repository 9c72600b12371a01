"""Regression on one feature, where the whole model can be seen: a curve of steps."""

import numpy as np
from numpy.typing import ArrayLike

from knn_core.model import Model
from knn_core.support.checks import Floats, InputError
from knn_core.support.wording import counted, figures
from pages.lesson import layout
from pages.lesson.pictures import HEIGHT
from pages.lesson.theory import parts
from pages.shared.figures import html, marks, plane, steps
from pages.shared.figures.figure import Pointer
from pages.shared.figures.marks import Mark
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Drawing, Place
from pages.shared.session.settings import Setting
from pages.shared.widgets import controls

START: tuple[Place, ...] = (
    *((1.6, 1.7), (2.1, 3.2), (2.5, 2.6), (3.2, 4.9), (3.6, 5.8), (4.3, 5.0)),
    *((4.9, 3.9), (5.3, 4.6), (6.0, 6.3), (6.7, 6.1), (7.1, 7.7), (7.7, 8.6)),
)
MOST_POINTS = 60
SLIP, REACH = 4, 12  # pixels: how far a click may move, and how near a point it must be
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
    words, picture = layout.step(
        "Regression on a line",
        "To predict a number, KNN averages its neighbours' values. **Drag the query**: the "
        "shaded window holds its k nearest points, and the answer changes only when one point "
        "leaves and another enters. So the curve is made of steps. Weights favour the nearer "
        "points, which smooths the steps into slopes. Beyond the data the neighbours never "
        "change, so KNN cannot follow a trend.",
    )
    with words:
        weights = layout.choose("Weights", WEIGHTS, controls.CHOICES["weights"][1])
        K.show(
            note=lambda: f"There is room for only k = {len(_drawing())}." * (K() > len(_drawing()))
        )

        def model() -> Model:
            return Model(min(K(), len(_drawing())), weights=weights, scaling="none")

        html.finding("line-words", lambda: _sentence(model()))
        again = html.button("Start again", sends=None)
        html.show("line-buttons", again, on_click=lambda _: POINTS.set(None))
    with picture:
        steps.show(
            "regression-line",
            _drawing,
            model,
            title="Click to add a point, or to remove one",
            alt=lambda: (
                f"{counted(len(_drawing()), 'point')}, and the prediction at k = {model().k}"
            ),
            query=QUERY,
            move_query=QUERY.set,
            points=lambda: [parts.plain_dots(_drawing())],
            over=lambda: _mean(model()),
            pointer=lambda pointer: _point(pointer, model()),
            height=HEIGHT,
        )


def _drawing() -> Drawing:
    return jobs.cached(_plotted, POINTS.get())


def _plotted(points: tuple[Place, ...]) -> Drawing:
    return parts.on_a_line(*np.transpose(points))


def _sentence(model: Model) -> str:
    drawing, x = _drawing(), QUERY()
    said = plane.sentence(drawing, steps.explain_at(drawing, x, model), f"at x = {x:g}, y")
    if drawing.points[:, 0].min() <= x <= drawing.points[:, 0].max():
        return said
    if model.power and model.k > 1:
        return f"{said} Beyond the data, it levels off towards their plain average."
    return f"{said} Beyond the data, it stays flat."


def _mean(model: Model) -> list[Mark]:
    """The answer as a level across the window, and each neighbour's pull on it."""
    one = steps.explain_at(_drawing(), QUERY(), model)
    level, reach, near = one.prediction, one.distances[-1], _drawing().places[one.rows]
    pulls = [((x, y), (x, level)) for x, y in near]
    label = f"{'weighted ' * bool(model.power)}mean {figures(level)}"
    side, inwards = ("left", 6) if QUERY() < 5 else ("right", -6)
    return [
        marks.paths(pulls, width=1, opacity=0.5),
        marks.path([(QUERY() - reach, level), (QUERY() + reach, level)], width=1.5, dash=True),
        marks.rule(QUERY(), opacity=0.6),
        marks.text((QUERY(), 9.6), [label], bold=True, align=side, shift=(inwards, 0)),
    ]


def _point(pointer: Pointer, model: Model) -> None:
    """A drag or a key moves the query. A click adds a point, or removes the one that it is on."""

    def pixels_to(places: ArrayLike) -> Floats:
        return np.hypot(*((np.reshape(places, (-1, 2)) - pointer.place) / pointer.pixel).T)

    dragging = pointer.phase != "down" and (DRAGGING.get() or pixels_to(pointer.start)[0] > SLIP)
    DRAGGING.set(bool(dragging) and pointer.phase == "move")
    if dragging or any(pointer.arrow):
        QUERY.drag(pointer)
    elif pointer.phase == "up":
        points, query = (
            POINTS.get(),
            (QUERY(), steps.explain_at(_drawing(), QUERY(), model).prediction),
        )
        gaps = pixels_to([query, *points])
        if gaps.min() > REACH:
            if len(points) == MOST_POINTS:
                raise InputError(f"This figure holds {MOST_POINTS} points. Click one to remove it.")
            POINTS.set((*points, _drawing().view.snapped(pointer.place)))
        elif (at := int(gaps.argmin())) and len(points) > 1:
            POINTS.set(points[: at - 1] + points[at:])
