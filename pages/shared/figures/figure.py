"""The one figure: Plotly draws what stands still, and marks are drawn over it for what moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from pages.shared.figures import live
from pages.shared.figures.html import Node
from pages.shared.figures.live import Live
from pages.shared.figures.marks import Mark
from pages.shared.figures.numbers import Numbers
from pages.shared.figures.palette import Look
from pages.shared.session.drawing import Place, place
from pages.shared.session.questions import Prediction
from pages.shared.session.screen import Edit, Exhibit
from pages.shared.widgets import text

Chart = dict[str, Any]  # a Plotly figure: its "data" and its "layout"
Legend = Sequence[tuple[Look | None, str]]  # words with no look are a heading
LONGEST_ENTRY = 26  # characters
# While a question is open, only these parts are sent, unless `data_only` replaces them.
DATA_PARTS = ("chart", "points", "legend", "title", "can")
QUESTION_OPEN = "The data of the question. Its result is hidden until the question is answered."


@dataclass(frozen=True)
class Pointer:
    """A mouse, a finger or an arrow key on a figure, in the units of its axes."""

    x: float
    y: float
    phase: Literal["down", "move", "up"]  # a key is just "up", a step from the handle
    start: Place  # where this gesture began
    pixel: Place  # the size of one, by which to tell what is under the pointer
    arrow: tuple[int, int]  # the direction of a key, or (0, 0)

    @property
    def place(self) -> Place:
        return self.x, self.y


def show(
    name: str,
    chart: Live[Chart],
    *,
    alt: Live[str],
    numbers: Live[pd.DataFrame] | None = None,
    marks: Live[Sequence[Mark]] = (),
    points: Live[Sequence[Mark]] = (),
    map: Live[Mark | None] = None,
    legend: Live[Legend] = (),
    title: Live[str] = "",
    pointer: Callable[[Pointer], object] | None = None,
    hover: Callable[[Place | None], object] | None = None,
    handle: Live[Place | None] = None,
    height: int = 360,
    vertical_drag: bool = True,
    pen: bool = False,
    beside: Sequence[str] = (),
    data_only: Mapping[str, object] | None = None,
    without_words: Mapping[str, object] | None = None,
    prediction: Callable[[], Prediction | None] = lambda: None,
    about: Live[Sequence[str]] = (),
) -> None:
    """Draw a figure, with a menu that saves it as an image, and shows or saves its `numbers`.

    From the bottom up, the layers are `map`, `chart`, `points` and `marks`. Each is redrawn only
    when it changes, and Plotly takes three frames, so `chart` should not change during a drag.

    `handle` is the place of what `pointer` drags: arrow keys start there and, with `vertical_drag`,
    a finger can take it in any direction. Otherwise a finger that moves up or down scrolls the page
    and edits nothing, unless the figure is for a `pen`.

    The last five options are for showing the figure alone: see `Exhibit`.
    """

    table = None if numbers is None else Numbers(name, title, numbers)

    def command(edit: Edit) -> None:
        if table and table.obey(edit):
            return
        if edit["op"] == "hover" and hover:
            hover(edit["at"] and place(edit["at"]))
        elif pointer:
            at, start, pixel, (across, up) = (
                place(edit[k]) for k in ("at", "start", "pixel", "arrow")
            )
            pointer(Pointer(*at, edit["op"], start, pixel, (int(across), int(up))))

    def entries() -> list[tuple[Look | None, str, str]]:
        given = live.now(legend)
        names = text.told_apart((words for _, words in given), LONGEST_ENTRY)
        return [(look, name, words) for (look, words), name in zip(given, names, strict=True)]

    rows: Live[list[Node]] = table.content if table else []
    can = {"name": name, "save": numbers is not None, "height": height, "hover": bool(hover)}
    can |= {"drag": bool(pointer), "vertical": vertical_drag, "pen": pen, "beside": beside}
    parts = {"chart": chart, "map": map, "points": points, "marks": marks, "legend": entries}
    words = {"alt": alt, "title": title, "handle": handle, "can": can, "numbers": rows}
    hidden: Any = {part: None for part in parts | words if part not in DATA_PARTS}
    hidden |= {"marks": [], "numbers": [], "alt": QUESTION_OPEN}
    concealed = None if data_only is None else {**hidden, **data_only}
    exhibit = Exhibit(
        lambda: live.now(title),
        tuple(beside),
        concealed,
        prediction,
        lambda: live.now(about),
        without_words or {},
    )
    options: Any = {"plotly": True, "room": height + 30, "exhibit": exhibit}
    live.element(name, "shared/figures/figure.js", parts | words, command, **options)
