"""One Undo for every change to a visitor's work.

A gesture is a step if it changed an analysis, the choice of data, the points or the list of
scenes. One that only changed the view, such as a tab, an axis or the query, is not. Undoing a
step takes back all that the gesture changed, the view included, and nothing else.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Any

from knn_core.support.frozen import FrozenMap
from pages.shared.session.analysis import File
from pages.shared.session.canvas import Canvas
from pages.shared.session.state import State

MOST_STEPS = 200
# A page did this by itself, so it can be undone only until the visitor leaves that page.
AUTOMATIC = "the drawing of the chosen data"

_moments = itertools.count()
_TARGET = attrgetter("target", "task", "no_target")
_MODEL_SETTINGS = {
    "k": "k",
    "metric": "distance metric",
    "weights": "vote weights",
    "ties": "tie rule",
    "scaling": "scaling",
    "feature_weights": "feature weights",
    "threshold": "threshold",
    "adjusted": "neighbour adjustment",
    "ranked": "ranked features",
}


def next_moment() -> int:
    """A number that is larger at each call, by which the steps of two histories are ordered."""
    return next(_moments)


@dataclass(frozen=True)
class Step:
    before: State
    after: State
    name: str  # which completes "Undo …"
    page: str  # where it was made
    moment: int = field(default=0, compare=False)  # when it was last made, undone or redone


class History:
    def __init__(self, state: State) -> None:
        self.now = state
        self.past: deque[Step] = deque(maxlen=MOST_STEPS)
        self.future: list[Step] = []
        self._start, self._name, self._page = state, "", ""  # of the latest gesture
        self._moment = next_moment()  # at which that began

    def begin_gesture(self, page: str) -> None:
        """End the latest gesture. All the changes from now until the next are undone together."""
        if step := self._unfinished():
            self.past.append(step)
            if step.name != AUTOMATIC:  # opening a page must not clear the steps to redo
                self.future.clear()
        if self.past and self.past[-1].name == AUTOMATIC and self.past[-1].page != page:
            self.past.pop()
        self._start, self._name, self._page = self.now, "", page
        self._moment = next_moment()

    def name_gesture(self, name: str) -> None:
        """Make the latest gesture a step, under this name, even if it changes only settings."""
        self._name = self._name or name

    def offer(self, change: Callable[[State], State], name: str, page: str) -> None:
        """Make this change the next thing to redo."""
        self.begin_gesture(page)
        self.future.append(Step(change(self.now), self.now, name, page))

    @property
    def to_undo(self) -> Step | None:
        return self._unfinished() or (self.past[-1] if self.past else None)

    @property
    def to_redo(self) -> Step | None:
        step = self._unfinished()
        return self.future[-1] if self.future and (not step or step.name == AUTOMATIC) else None

    def undo(self) -> Step | None:
        return self._move(self.past, self.future)

    def redo(self) -> Step | None:
        return self._move(self.future, self.past)

    def states(self) -> Iterator[State]:
        """Every state that is held, from the present one back, and then those that were undone."""
        yield from (self.now, self._start)
        for step in (*reversed(self.past), *self.future):
            yield from (step.after, step.before)

    def files(self) -> set[File]:
        return {file for state in self.states() for file in state.files}

    def rewrite(self, change: Callable[[State], State]) -> None:
        """Apply one change to every stored state. This does not add a step."""

        def changed(step: Step) -> Step:
            return replace(step, before=change(step.before), after=change(step.after))

        self.now, self._start = change(self.now), change(self._start)
        self.past = deque(map(changed, self.past), MOST_STEPS)
        self.future = list(map(changed, self.future))

    def limit_old_files(self, size: int) -> None:
        """Drop the oldest steps until the files that are no longer in use fit in so many bytes."""
        in_use = {file.data for file in self.now.files}
        while sum(map(len, {file.data for file in self.files()} - in_use)) > size:
            self.begin_gesture(self._page)
            if self.future:
                self.future.clear()
            elif self.past:
                self.past.popleft()

    def _unfinished(self) -> Step | None:
        if self.now is self._start:
            return None
        named = self._name if self._name and self.now != self._start else ""
        name = named or _describe(self._start, self.now)
        return Step(self._start, self.now, name, self._page, self._moment) if name else None

    def _move(self, source: Any, sink: Any) -> Step | None:
        self.begin_gesture(self._page)
        if not source:
            return None
        step: Step = source.pop()
        state = _reverted(self.now, step.before, step.after)
        sink.append(replace(step, before=self.now, after=state, moment=next_moment()))
        self.now = self._start = state
        return step


def _reverted(now: Any, before: Any, after: Any) -> Any:
    """`now`, in which each part that changed from `before` to `after` is as it was before."""
    if before is after or before == after:
        return now
    if isinstance(now, State | Canvas):
        parts = ((part.name, (now, before, after)) for part in fields(now))
        back = {name: _reverted(*(getattr(one, name) for one in all_)) for name, all_ in parts}
        return replace(now, **back)
    if isinstance(now, FrozenMap):
        keys = dict.fromkeys([*before, *now])
        back = {key: _reverted(now.get(key), before.get(key), after.get(key)) for key in keys}
        return FrozenMap(item for item in back.items() if item[1] is not None)
    return before


def _describe(before: State, after: State) -> str:
    """What a gesture did to the work, or an empty string if it changed only the view."""
    old_file, new_file = before.upload, after.upload
    if old_file != new_file:
        same_file = old_file and new_file and old_file.data == new_file.data
        return "the change to how the file is read" if same_file else "the upload"
    if before.table != after.table:
        return "the choice of data"
    if before.canvas.drawing is not after.canvas.drawing:
        return "the change to the points"
    if before.scenes != after.scenes:
        return "the change to the list of scenes"
    return "" if before.analyses is after.analyses else _describe_analysis(before, after)


def _describe_analysis(before: State, after: State) -> str:
    old, new = before.analysis, after.analysis
    changes = {
        "the change of target": _TARGET(old.choices) != _TARGET(new.choices),
        "the change to the columns": old.choices != new.choices,
        "the change to the number of folds": old.folds != new.folds,
        "the change to the rows to predict": old.new_rows != new.new_rows,
        "the tuning": old.tuned != new.tuned and bool(new.tuned),
        **{
            f"the change of {words}": getattr(old.model, name) != getattr(new.model, name)
            for name, words in _MODEL_SETTINGS.items()
        },
        "the change to the model": before.analyses != after.analyses,
    }
    return next((name for name, changed in changes.items() if changed), "")
