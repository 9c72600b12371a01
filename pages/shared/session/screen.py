"""The live elements on one visitor's page, and what has been sent of each."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from knn_core.support.checks import InputError
from knn_core.support.frozen import FrozenMap
from pages.shared.session import memory
from pages.shared.session.questions import Prediction
from pages.shared.session.tracking import Reads

Edit = dict[str, Any]  # from the browser
Reply = dict[str, Any]  # to it: a "notice", a "link" or a "download"
Command = Callable[[Edit], Reply | None]


class NotReady(Exception):
    """A command raises this, before it changes anything, if it needs work that is in progress.

    Its edit stays in the socket's queue, and is tried again when the workspace is next woken.
    """


class Part:
    """A value that the browser draws. A function is called again when what it read has changed."""

    def __init__(self, source: object) -> None:
        self.source, self.reads, self.text, self.fault = source, Reads(), "", ""

    def refresh(self) -> bool:
        """Bring the JSON in `text` up to date, and say whether it changed."""
        if self.text and not self.reads.stale:
            return False
        before, self.reads, self.fault = self.text, Reads(), ""
        try:
            with self.reads.recording(), memory.within_budget("This figure"):
                self.text = to_json(self.source() if callable(self.source) else self.source)
        except InputError as error:
            self.text, self.fault = "null", str(error)
        return self.text != before


@dataclass(frozen=True)
class Exhibit:
    """What makes an element a figure that can be shown alone, on a stage."""

    title: Callable[[], str]
    beside: tuple[str, ...] = ()  # the names of its controls, its result and any partner figure
    # Parts to use in place of its own, so that it shows the data and no result. With None, it
    # would give the result away, and is left out while a question is open.
    data_only: Mapping[str, object] | None = None
    prediction: Callable[[], Prediction | None] = lambda: None  # for its query, if it has one
    # Its data's name and then its settings, besides its sliders. By default, the chosen table's.
    about: Callable[[], Sequence[str]] = tuple
    # If it states its result itself: parts to use in place of its own, so that it only draws it.
    without_words: Mapping[str, object] = field(default_factory=dict)


class Element:
    """A figure, slider or sentence: its parts, and what to do with the browser's edits to it."""

    def __init__(
        self,
        parts: Mapping[str, object],
        command: Command | None = None,
        files: Mapping[str, object] = FrozenMap(),
        exhibit: Exhibit | None = None,
    ) -> None:
        self.files, self.exhibit = files, exhibit  # `files` tells the browser how to mount it
        self.parts, self.command = {name: Part(part) for name, part in parts.items()}, command
        # By this the browser tells one run's element from the next, even across a restart.
        self.born = time.time_ns() // 1000
        self.moved_on = False  # from the first frame, which goes with the page
        self._marks: dict[str, object] = {}

    def with_parts(self, changes: Mapping[str, object]) -> "Element":
        """The element with these parts in place of its own, to be shown but not edited."""
        if not changes:
            return self
        sources = {name: part.source for name, part in self.parts.items()}
        return Element({**sources, **changes}, files=self.files)

    def frame(self, whole: bool = False) -> dict[str, Any] | None:
        """What has changed since the last frame, if anything has."""
        parts = self.parts.values()
        changed = {name: part.text for name, part in self.parts.items() if part.refresh() or whole}
        before, self._marks = self._marks, {
            "k": next((part.reads.k for part in parts if part.reads.k), None),
            "fault": next((part.fault for part in parts if part.fault), ""),
        }  # fmt: skip
        if changed or self._marks != before:
            self.moved_on = bool(before)
            return {"born": self.born, "parts": changed, **self._marks}
        return None


@dataclass(eq=False)
class Screen:
    page: str = ""  # its folder
    drawn: bool = False  # a page's script has run to its end, so its elements can take edits
    elements: dict[str, Element] = field(default_factory=dict)
    reads: Reads = field(default_factory=Reads)  # of the page's script itself
    has_table: bool = False  # whether the page shows the chosen table, so that its links hold that
    has_canvas: bool = False
    hidden: set[str] = field(default_factory=set)  # elements out of view, which wait for a pause
    on_stage: bool = False  # a viewer shows one figure of the page, with no Streamlit session
    held: bool = False  # something is being dragged
    editors: int = 1  # visitors of the whole server who were editing at the latest edit
    quiet: bool = True  # nothing is being dragged, and nothing has been edited for a moment


def to_json(value: object) -> str:
    """JSON, with arrays as lists. A missing value in an array is null, since JSON has no NaN."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"))
    except ValueError:
        return to_json(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None))


def _plain(value: Any) -> object:
    array = np.asarray(value)
    if array.dtype == object and not array.ndim:
        raise TypeError(f"A {type(value).__name__} cannot be sent to the browser.")
    if array.dtype.kind == "f" and not math.isfinite(array.sum()):
        array = np.where(np.isfinite(array), array, np.array(None))
    return array.tolist()
