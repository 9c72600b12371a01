"""The cells in the plane, and the same cells as a tree. Pointing at one marks it in both."""

from typing import Any

import numpy as np
import pandas as pd

from knn_core.support.checks import Floats
from pages.kd_tree import sentences
from pages.kd_tree.cloud import ASPECT, DrawnTree
from pages.kd_tree.walk import BUILDING, Walkthrough
from pages.shared.figures import charts, figure, marks, palette, plane, sharing
from pages.shared.figures.marks import Mark
from pages.shared.figures.palette import NEUTRAL, PAPER, TEXT
from pages.shared.session.drawing import Place

MEASURED, NEAREST, POINTED = (palette.colour(place) for place in (0, 1, 3))
KEY = [
    ((NEAREST, "circle"), "nearest so far"),
    ((MEASURED, "circle"), "distance computed"),
    ((NEUTRAL, "circle"), "not computed"),
]
NODES = {
    "waiting": (palette.translucent(NEUTRAL, 0.4), "circle"),
    "opened": (TEXT, "circle"),
    "measured": (MEASURED, "circle"),
    "skipped": (TEXT, "x"),
}
ACTIONS = {"opened": "visited", "measured": "distances computed", "skipped": "skipped"}
BESIDE = "lead", "kd-sentence", "slider-k", "slider-kd-step", "kd-buttons", "kd-clock"


def show_plane(walk: Walkthrough, data: str) -> None:
    drawn = walk.drawn
    names = [f"{name} (direction only)" if name else "" for name in drawn.cloud.names]
    titles = names if drawn.on_circle else drawn.cloud.titles

    def axes() -> figure.Chart:
        chart = plane.axes(titles, walk.window(), (round(10 * ASPECT), 10))
        for axis in ("xaxis", "yaxis"):
            chart["layout"][axis]["showgrid"] = False  # grid lines would look like cell borders
        return chart

    def top() -> list[Mark]:
        shown, cell = _building(walk) if BUILDING.get() else _searching(walk), walk.pointed()
        return shown if cell is None else [*shown, _outlines(drawn.regions[[cell]], POINTED, 3)]

    def cells_only() -> list[Mark]:
        if BUILDING.get():
            return _building(walk)
        return [marks.paths(drawn.cuts, NEUTRAL, 1), marks.query(walk.query())]

    def hover(at: Place | None) -> None:
        place = np.array(at or np.nan)  # a pointer that has left is in no cell
        holds = ((drawn.regions[:, 0] <= place) & (place <= drawn.regions[:, 1])).all(axis=1)
        walk.point_at(max(np.flatnonzero(holds & walk.built()).tolist(), default=None))

    figure.show(
        "kd-cells",
        axes,
        title="The cells of a KD-tree",
        alt="The points and the query, with lines that divide the points into cells.",
        points=[_dots(drawn, slice(None), NEUTRAL)],
        marks=top,
        legend=lambda: [] if BUILDING.get() else KEY,
        numbers=lambda: _steps_table(walk),
        pointer=walk.drag,
        handle=lambda: tuple(walk.query()),
        hover=hover,
        height=370,
        beside=["kd-diagram", *BESIDE],
        data_only={"marks": cells_only, "legend": []},
        about=_about(drawn, data),
    )


def show_diagram(walk: Walkthrough, data: str) -> None:
    drawn = walk.drawn
    parents = [cell.parent or 0 for cell in drawn.cells]
    branches = np.stack([drawn.nodes[parents], drawn.nodes], axis=1)
    root = f"root: all {len(drawn.points):,} points"
    size = float(np.clip(300 / len(parents), 2, 6.5))

    def top() -> list[Mark]:
        built, state, current = walk.built(), np.zeros(len(parents), np.int64), None
        if BUILDING.get():
            state[:] = np.where(drawn.levels == walk.now(), 2, 1)
        else:
            for step in walk.trace().steps[: walk.now()]:
                state[step.cell] = list(NODES).index(step.action)
                current = None if walk.ended() else step.cell
        return [
            marks.paths(branches[built], NEUTRAL, 1, opacity=0.5),
            marks.paths(branches[built & (state > 0)], NEUTRAL, 2),
            marks.dots(drawn.nodes[built], list(NODES.values()), state[built], size),
            marks.text(drawn.nodes[0], [root], size=13, align="left", shift=(14, 9)),
            *(
                marks.rings(drawn.nodes[cell], colour, size + 5, width=2.5)
                for cell, colour in [(current, TEXT), (walk.pointed(), POINTED)]
                if cell is not None
            ),
        ]

    def node_near(at: Place) -> int:
        # The diagram is about three times as wide as it is tall.
        distances = np.hypot(*((drawn.nodes - at) * [3, 1]).T)
        return int(np.where(walk.built(), distances, np.inf).argmin())

    figure.show(
        "kd-diagram",
        charts.bare([[-0.02, 1.02], [-0.1, 1.16]]),
        alt="The same cells as a tree. Each dot is one cell, and the root is at the top.",
        title="The cells as a tree",
        marks=top,
        legend=lambda: [] if BUILDING.get() else [(NODES[one], ACTIONS[one]) for one in ACTIONS],
        numbers=lambda: _cells_table(walk),
        pointer=lambda pointer: walk.go_to_cell(node_near(pointer.start)),
        hover=lambda at: walk.point_at(node_near(at) if at else None),
        height=150,
        beside=["kd-cells", *BESIDE],
        about=_about(drawn, data),
    )


def _about(drawn: DrawnTree, data: str) -> list[str]:
    scaling, metric, _ = sharing.model_settings(drawn.cloud.scaling)
    return [data, scaling, metric, f"leaf size {drawn.tree.leaf_size}"]


def _building(walk: Walkthrough) -> list[Mark]:
    cuts, levels, newest = walk.drawn.cuts, walk.drawn.levels, walk.now() - 1
    return [
        marks.paths(cuts[levels < newest], TEXT, 1.2),
        marks.paths(cuts[levels == newest], MEASURED, 2.5),
    ]


def _searching(walk: Walkthrough) -> list[Mark]:
    drawn, query, trace = walk.drawn, walk.query(), walk.trace()
    steps, found = trace.steps[: walk.now()], trace.search
    opened, measured, skipped = (
        [step.cell for step in steps if step.action == action] for action in ACTIONS
    )
    boxes = np.reshape([drawn.cells[cell].box for cell in skipped], (-1, 2, 2))
    shown = [
        marks.paths(drawn.cuts, NEUTRAL, 1, opacity=0.6),
        marks.boxes(drawn.regions[skipped, 0], drawn.regions[skipped, 1], PAPER, 0.6),
        marks.boxes(drawn.regions[measured, 0], drawn.regions[measured, 1], MEASURED, 0.14),
        marks.paths(drawn.cuts[opened], TEXT, 1.3),
        _outlines(boxes, NEUTRAL, 1, dash=True),
        marks.dots(boxes.mean(axis=1), [NODES["skipped"]], size=5),
        _dots(drawn, [row for cell in measured for row in drawn.cells[cell].rows], MEASURED),
    ]
    if not steps:
        return [*shown, marks.rings(drawn.points[found.rows[0]], TEXT, 8), marks.query(query)]
    step, best, reach = steps[-1], found.rows[0], found.distances[0, -1]
    if not walk.ended():
        best, reach, box = step.best, step.reach, drawn.cells[step.cell].box
        shown.append(_outlines(box[None], TEXT, 2, dash=True))
        if step.action == "skipped":
            shown.append(marks.path([query, np.clip(query, *box)]))
    if np.isfinite(reach):
        shown.append(marks.path(drawn.geometry.outline(query, walk.radius(reach)), NEAREST))
    return [*shown, _dots(drawn, best, NEAREST), marks.query(query)]


def _dots(drawn: DrawnTree, rows: Any, colour: str) -> Mark:
    size = 4.5 if len(drawn.points) <= 400 else 3 if len(drawn.points) <= 1200 else 2.2
    if colour == NEAREST:
        size += 1
    return marks.dots(drawn.points[rows], [(colour, "circle")], size=size)


def _outlines(boxes: Floats, colour: str, width: float, **style: Any) -> Mark:
    corners = np.stack([boxes[:, [0, 1, 1, 0, 0], 0], boxes[:, [0, 0, 1, 1, 0], 1]], axis=-1)
    return marks.paths(corners, colour, width, **style)


def _steps_table(walk: Walkthrough) -> pd.DataFrame:
    trace = walk.trace()
    lines = []
    for number, step in enumerate(trace.steps, 1):
        words = sentences.step_sentence(walk.drawn, trace, number)
        radius = step.reach if np.isfinite(step.reach) else np.nan
        lines.append((number, ACTIONS[step.action], step.gap, radius, step.measured, words))
    distances = ["distance to bounding box", "search radius", "distances so far"]
    return pd.DataFrame(lines, columns=["step", "action", *distances, "description"])


def _cells_table(walk: Walkthrough) -> pd.DataFrame:
    drawn, lines = walk.drawn, []
    actions = {step.cell: ACTIONS[step.action] for step in walk.trace().steps}
    for number, cell in enumerate(drawn.cells):
        parent = "" if cell.parent is None else str(cell.parent + 1)
        feature, cut = "", np.nan
        if cell.axis is not None:
            feature, cut = drawn.cloud.names[cell.axis], cell.cut
        action = actions.get(number, "not visited")
        lines.append((number + 1, parent, cell.level, len(cell.rows), feature, cut, action))
    names = ["cell", "parent cell", "level", "points", "divided by", "divided at", "in the search"]
    return pd.DataFrame(lines, columns=names)
