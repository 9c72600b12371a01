"""The slider that every page has. While it is held, whatever reads it follows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from knn_core.scoring.splits import Split
from pages.shared.figures import live, marks
from pages.shared.figures.figure import Pointer
from pages.shared.session.drawing import Place
from pages.shared.session.screen import Edit
from pages.shared.session.settings import K, Setting
from pages.shared.session.tracking import follows_k

N = TypeVar("N", int, float)


@dataclass(frozen=True)
class Slider(Generic[N]):
    """Call it for its value, which is always within its range."""

    label: str
    setting: Setting[N]
    low: N
    high: N
    step: N

    def __call__(self) -> N:
        value = self._within(self.setting.get())
        if self.label == "k":
            follows_k(int(value))
        return value

    def set(self, value: float) -> None:
        self.setting.set(self._within(value))

    def drag(self, pointer: Pointer) -> None:
        """Follow a pointer along a figure's x axis, or an arrow key by one step."""
        self.set(self() + sum(pointer.arrow) * self.step if any(pointer.arrow) else pointer.x)

    def cursor(
        self, heights: Callable[[], Sequence[float]], stops: Sequence[float] = ()
    ) -> dict[str, Any]:
        """Options for `figure.show`: a line to drag along the x axis, ringed at these heights.

        Given `stops`, the slider's value is a place among them, and the axis is logarithmic.
        """

        def here() -> list[Place]:
            return [(stops[int(self())] if stops else self(), y) for y in heights()]

        def drag(pointer: Pointer) -> None:
            if stops:
                gaps = np.abs(np.log(np.divide(stops, max(pointer.x, stops[0]))))
                pointer = replace(pointer, x=float(gaps.argmin()))
            self.drag(pointer)

        return {
            "marks": lambda: [marks.rule(here()[0][0]), marks.rings(here(), size=8, width=3)],
            "pointer": drag,
            "handle": lambda: here()[0],
            "vertical_drag": False,
        }

    def show(
        self, text: Callable[[N], str] | None = None, note: live.Live[str] = ""
    ) -> "Slider[N]":
        """Put it on the page. `text` writes its value, if "label = value" will not do."""

        def command(edit: Edit) -> None:
            self.set(float(edit["value"]))

        parts = {
            "range": {"label": self.label, "min": self.low, "max": self.high, "step": self.step},
            "value": self,
            "text": lambda: text(self()) if text else None,
            "note": note,
            # Or the rail would move under the hand as the text grew.
            "room": max(len(text(self.low)), len(text(self.high))) if text else 0,
        }
        live.element(f"slider-{self.setting.name}", "shared/figures/slider.js", parts, command)
        return self

    def _within(self, value: float) -> N:
        value = min(max(value, self.low), self.high) if math.isfinite(value) else self.low
        steps = round((value - self.low) / self.step)
        return type(self.step)(round(self.low + steps * self.step, 12))


def k_slider(most: int, why: str = "this page has no larger k") -> Slider[int]:
    """The model's k. If that is above `most`, the slider says so, and `why`."""

    def note() -> str:
        return f"You chose k = {K.get():,}, but {why}." if K.get() > most else ""

    return Slider("k", K, 1, most, 1).show(note=note)


def fold_k_slider(most: int, split: Split) -> Slider[int]:
    """The same, on a page that cross-validates, where the folds may be what limits it."""
    if most < split.largest_k:
        return k_slider(most)
    return k_slider(split.largest_k, "the training folds have too few rows for it")
