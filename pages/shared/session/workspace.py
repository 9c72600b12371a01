"""What the server holds for one tab. Widgets and figures own none of it: they send it commands."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from knn_core.model import Model
from pages.shared.glossary import Term
from pages.shared.session.analysis import UPLOAD, Analysis, File
from pages.shared.session.canvas import Canvas
from pages.shared.session.history import History, Step, next_moment
from pages.shared.session.job import Job
from pages.shared.session.loading import Loaded
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Screen
from pages.shared.session.state import State
from pages.shared.session.tracking import watch

ResultCaches = dict[object, OrderedDict[tuple, Any]]  # for each function, its latest results
TAKING_OVER = "the copying of that picture to your work"
# The labels of the jobs that load a file.
OPENING_PROJECT, READING, CHECKING = "Opening the project", "Reading the file", "Checking the rows"


@dataclass(frozen=True)
class Refusal:
    file: File
    message: str
    loaded: Loaded | None = None  # if it was read, but cannot be scored


@dataclass(frozen=True)
class Shared:
    """An example from the lesson, which its page shows in place of the visitor's own work."""

    scene: Scene  # as it was opened
    history: History
    opened: int = field(default_factory=next_moment)

    @property
    def is_worked_on(self) -> bool:
        """Whether the visitor has changed something in it."""
        return bool(self.history.to_undo or self.history.now.canvas.drawing.edited)

    @property
    def as_it_is(self) -> Scene:
        state, opened = self.history.now, self.scene
        has_table = opened.has_table or state.table != opened.state.table
        return replace(opened, state=state, has_table=has_table)


@dataclass(eq=False)
class Workspace:
    own: History = field(default_factory=lambda: History(State()))
    shared: Shared | None = None
    # What follows is not the visitor's work, and is never undone or written out.
    loaded: dict[str, Loaded] = field(default_factory=dict)  # the latest of each table
    transient: dict[tuple[str | None, str], Any] = field(default_factory=dict)  # see `Setting`
    widgets: dict[str, tuple] = field(default_factory=dict)  # see `controls`
    waiting: File | None = None  # to be read
    refusal: Refusal | None = None  # of the latest file
    unseen: bool = False  # other data has been chosen since the playground was last shown
    had_file: bool = False  # since the last "Forget my file"
    lost: bool = False  # an upload has gone with a restart, or while the tab was away
    screen: Screen = field(default_factory=Screen)
    results: ResultCaches = field(default_factory=dict)
    jobs: dict[tuple[str, bool], Job] = field(default_factory=dict)  # by label, and if lasting
    refused: str = ""  # why the last command changed nothing, until the page has said so
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to its own tab
    last_edit: tuple[str, int] = ("", 0)  # a browser's name for itself, and its edit's number
    waker: Callable[[], object] | None = None  # of the socket, while there is one
    lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def in_scene(self) -> bool:
        """Whether the page shows an example in place of the visitor's own work."""
        return self.history is not self.own

    @property
    def history(self) -> History:
        shared = self.shared
        return shared.history if shared and shared.scene.page == self.screen.page else self.own

    @property
    def state(self) -> State:
        """What is on the screen."""
        return self.history.now

    @property
    def model(self) -> Model:
        return self.state.analysis.model

    @property
    def canvas(self) -> Canvas:
        return self.state.canvas

    @property
    def own_terms(self) -> frozenset[Term]:
        """Terms that must not be defined, because the upload on the screen uses them as names."""
        loaded = self.loaded.get(UPLOAD) if self.state.table == UPLOAD else None
        return loaded.own_terms if loaded else frozenset()

    def begin_gesture(self) -> None:
        with self.lock:
            self.history.begin_gesture(self.screen.page)
            if self.in_scene:  # the gesture may change the list of scenes, which is her own
                self.own.begin_gesture(self.screen.page)

    def next_step(self, redo: bool = False) -> tuple[History, Step | None]:
        """The step that Undo or Redo would take, and the history that holds it.

        Beside an example, this can be a change that she has made to her own list of scenes.
        """
        step, own = (each.to_redo if redo else each.to_undo for each in (self.history, self.own))
        if self.shared and self.in_scene and own and own.before.scenes != own.after.scenes:
            latest = step.moment if step else self.shared.opened
            if own.moment > latest:
                return self.own, own
        return self.history, step

    def change(self, change: Callable[[State], State]) -> None:
        """The one way in which the state changes, as a part of the latest gesture."""
        with self.lock:
            before = self.state
            self.history.now = change(before)
            self._leave_table(before)

    def undo(self, redo: bool = False) -> Step | None:
        with self.lock:
            before = self.state
            history, _ = self.next_step(redo)
            step = history.redo() if redo else history.undo()
            self._leave_table(before)
            if not self.in_scene:
                self._note_unseen(before)
            elif not (step or redo):  # only the scene's opening is left
                self.close_scene()
            return step

    def _note_unseen(self, before: State) -> None:
        """A file that Undo or Redo brings back is drawn, as it was when it was uploaded."""
        source = self.state.analysis.source
        if source != before.analysis.source:
            same_points = self.canvas.drawing is before.canvas.drawing
            elsewhere = self.screen.page != "playground"
            self.unseen = isinstance(source, File) and same_points and elsewhere

    def open_scene(self, scene: Scene) -> None:
        self.close_scene()
        self.shared = Shared(scene, History(scene.state))

    def close_scene(self) -> None:
        """Close the scene. If the visitor has worked on it, Redo can bring that work back."""
        with self.lock:
            if (shared := self.shared) and shared.is_worked_on:
                self.own.offer(shared.as_it_is.laid_over, TAKING_OVER, shared.scene.page)
            self.shared = None
        self.drop_transient("scene")

    def adopt(self, scene: Scene, name: str) -> None:
        """Make what a scene shows the visitor's own, as one step of this name."""
        if self.in_scene:
            self.close_scene()
        self.begin_gesture()
        self.own.name_gesture(name)
        self.change(scene.laid_over)
        self.unseen = not scene.has_canvas and (self.unseen or scene.has_table)

    @property
    def table_scope(self) -> str:
        """The key under which the transient settings of the table on the screen are kept."""
        return "scene" if self.in_scene else "own"

    def _leave_table(self, before: State) -> None:
        """If the table has changed, drop the work in progress on the one before."""
        old, new = before.analysis.source, self.state.analysis.source
        if isinstance(old, File) and isinstance(new, File) and old.data == new.data:
            return
        if old != new:
            self.drop_transient(self.table_scope)
            self.stop_jobs(lasting_too=not self.in_scene)

    def drop_transient(self, scope: str) -> None:
        self.transient = {key: one for key, one in self.transient.items() if key[0] != scope}

    def start_again(self, state: State) -> None:
        """Keep only this state. Discard the history, and all that was computed or shown."""
        with self.lock:
            self.stop_jobs()
            self.own, self.waiting, self.refusal = History(state), None, None
            self.loaded, self.results, self.widgets = {}, {}, {}
            self.had_file = False
            self.drop_transient("own")

    def cancel_reading(self) -> None:
        """Drop the file that is waiting to be read, if there is one."""
        with self.lock:
            if self.waiting:
                self.end_reading()

    def end_reading(self) -> None:
        """Discard the waiting file, and the jobs whose results or arguments refer to it."""
        labels = OPENING_PROJECT, READING, CHECKING
        with self.lock:
            self.waiting = None
            for label, lasting in list(self.jobs):
                if label in labels and (job := self.jobs.pop((label, lasting), None)):
                    job.release(self)
            for results in list(self.results.values()):
                for key in [key for key, job in list(results.items()) if job.label in labels]:
                    results.pop(key, None)

    def wake(self) -> None:
        """Have the socket look for changes."""
        if waker := self.waker:
            waker()

    @contextmanager
    def commanded(self) -> Iterator[None]:
        """Hold the lock, and make `workspace()` return this workspace on the current thread."""
        token = _commanded.set(self)
        try:
            with self.lock:
                yield
        finally:
            _commanded.reset(token)

    def stop_jobs(self, lasting_too: bool = True) -> None:
        for label, lasting in list(self.jobs):
            if (lasting_too or not lasting) and (job := self.jobs.pop((label, lasting), None)):
                job.release(self)


_commanded: ContextVar[Workspace | None] = ContextVar("workspace", default=None)


def workspace() -> Workspace:
    if space := _commanded.get():
        return space
    if "workspace" not in st.session_state:
        st.session_state.workspace = Workspace()
    return st.session_state.workspace


def analysed(part: Callable[[Analysis], Any]) -> Any:
    """A part of the analysis on the screen. The caller follows that part alone."""
    space = workspace()
    return watch(lambda: part(space.state.analysis))


def set_analysis(**changes: Any) -> None:
    workspace().change(lambda state: state.with_analysis(replace(state.analysis, **changes)))


def current_model(k: int | None = None) -> Model:
    """The settings that every page uses. Given a k, the caller does not follow the visitor's."""
    return analysed(lambda analysis: analysis.model if k is None else replace(analysis.model, k=k))


def set_model(**changes: Any) -> None:
    """Change the settings on every page."""
    with workspace().lock:
        set_analysis(model=replace(workspace().model, **changes))


def change_canvas(change: Callable[[Canvas], Canvas]) -> None:
    workspace().change(lambda state: state.with_canvas(change(state.canvas)))
