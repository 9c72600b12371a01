"""The visitor's current step in building the tree or in searching it."""

from dataclasses import dataclass
from typing import Any
from weakref import ref

import numpy as np

from knn_core.search.trace import Trace, trace
from knn_core.support.checks import Floats, as_numbers
from pages.kd_tree import sentences
from pages.kd_tree.cloud import DrawnTree
from pages.shared.figures.figure import Pointer
from pages.shared.figures.slider import Slider
from pages.shared.session import jobs
from pages.shared.session.drawing import Place, pair
from pages.shared.session.settings import Setting

END = 10**6  # a step that stays at the end, however long the search becomes
CLOSEST = 0.03  # of the window


def _shares(count: int, numbers: Any) -> Any:
    return tuple(np.clip(as_numbers(numbers, "shares").reshape(count), 0, 1).tolist())


BUILDING = Setting("kd-building", False)
STEP, LEVEL = Setting("kd-step", 0), Setting("kd-level", 0)
# Positions are fractions of the window, so they stay valid when the points or their units change.
QUERY = Setting[Place | None]("kd-query", None, lambda given: _shares(2, given))
# The zoomed window: its middle x and y, and its side.
ZOOM = Setting[tuple | None]("kd-close-up", None, lambda given: _shares(3, given))
PLAYING = Setting("kd-playing", False, linked=False)
POINTED = Setting[tuple | None](
    "kd-pointed", None, linked=False
)  # a tree's weak reference, and a cell


@dataclass(frozen=True)
class Walkthrough:
    drawn: DrawnTree
    k: Slider[int]

    def query(self) -> Floats:
        return self.drawn.query_at(QUERY.get())

    def trace(self) -> Trace:
        return jobs.cached(_trace, self.drawn, QUERY.get(), self.k())

    def last(self) -> int:
        return int(self.drawn.levels.max()) if BUILDING.get() else len(self.trace().steps) + 1

    def now(self) -> int:
        """The level, or the number of steps taken; one more than there are means the end."""
        return min(max(_position().get(), 0), self.last())

    def ended(self) -> bool:
        return not BUILDING.get() and self.now() == self.last()

    def go(self, to: int, playing: bool = False) -> None:
        _position().set(END if to >= self.last() else max(to, 0))
        PLAYING.set(playing and to < self.last())

    def sentence(self) -> str:
        if BUILDING.get():
            return sentences.level_sentences(self.drawn)[self.now()]
        return sentences.step_sentence(self.drawn, self.trace(), self.now())

    def built(self) -> np.ndarray:
        """Whether each cell exists yet."""
        return self.drawn.levels <= (self.now() if BUILDING.get() else END)

    def pointed(self) -> int | None:
        tree, cell = POINTED.get() or (None, None)
        return cell if tree and tree() is self.drawn and self.built()[cell] else None

    def point_at(self, cell: int | None) -> None:
        POINTED.set(None if cell is None else (ref(self.drawn), cell))

    def go_to_cell(self, cell: int) -> None:
        """Go to the level that creates the cell, or to the step that visits it, if any does."""
        self.point_at(cell)
        if BUILDING.get():
            self.go(self.drawn.cells[cell].level)
        elif cell in (cells := [step.cell for step in self.trace().steps]):
            self.go(cells.index(cell) + 1)

    def window(self) -> Floats:
        """The ends of each axis. A zoomed window moves only if a dragged query leaves it."""
        drawn, low, side = self.drawn, np.zeros(2), 1.0
        if zoom := ZOOM.get():
            middle, side = np.array(zoom[:2]), max(zoom[2], CLOSEST)
            query = np.array(drawn.shares_of(self.query()))
            low = np.clip(middle - side / 2, 0, 1 - side)
            if np.abs(query - low - side / 2).max() > side * 0.51:
                low = np.clip(query - side / 2, 0, 1 - side)
        return (drawn.corner + drawn.size * [low, low + side]).T

    def drag(self, pointer: Pointer) -> None:
        drawn = self.drawn
        shown = drawn.shares_of(self.window().mean(axis=1))
        QUERY.set(pair(np.round(drawn.shares_of(pointer.place), 4)))
        if zoom := ZOOM.get():
            middle = drawn.shares_of(self.query()) if pointer.phase == "up" else shown
            ZOOM.set((*middle, zoom[2]))
        for setting in (BUILDING, PLAYING, POINTED):
            setting.set(None)

    def radius(self, reach: float) -> float:
        """The search radius in the picture's units."""
        return np.sqrt(2 * reach) if self.drawn.on_circle else reach


def _position() -> Setting[int]:
    return LEVEL if BUILDING.get() else STEP


def _trace(drawn: DrawnTree, shares: Place | None, k: int) -> Trace:
    return trace(drawn.tree, drawn.query_at(shares), k)
