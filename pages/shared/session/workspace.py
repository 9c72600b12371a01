"""All of one visitor's state. Widgets and figures own none: they show it, and send it commands."""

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
from pages.shared.session.canvas import Canvas
from pages.shared.session.holdings import Holdings
from pages.shared.session.queue import Job
from pages.shared.session.screen import Screen
from pages.shared.session.tracking import watch

Shelves = dict[object, OrderedDict[tuple, Any]]  # for each function, its latest results


@dataclass(eq=False)
class Workspace:
    model: Model = field(default_factory=Model)
    untuned: Model | None = None  # the model that a tuned one has replaced
    canvas: Canvas = field(default_factory=Canvas)
    data: Holdings = field(default_factory=Holdings)
    settings: dict[str, Any] = field(default_factory=dict)  # of the pages: see `Setting`
    screen: Screen = field(default_factory=Screen)
    results: Shelves = field(default_factory=dict)
    jobs: dict[tuple[str, bool], Job] = field(default_factory=dict)  # by label, and if lasting
    refused: str = ""  # why the last command changed nothing, until the page has said so
    token: str = field(default_factory=secrets.token_urlsafe)  # known only to its own tab
    last_edit: tuple[str, int] = ("", 0)  # a browser's name for itself, and its edit's number
    waker: Callable[[], object] | None = None  # of the socket, while there is one
    lock: threading.RLock = field(default_factory=threading.RLock)

    def wake(self) -> None:
        """Have the socket look for changes."""
        if waker := self.waker:
            waker()

    @contextmanager
    def commanded(self) -> Iterator[None]:
        """Hold the lock, and be what `workspace()` gives, on whichever thread this is."""
        token = _commanded.set(self)
        try:
            with self.lock:
                yield
        finally:
            _commanded.reset(token)

    def untune(self) -> None:
        """Drop whatever in the model was chosen for one table."""
        self.model, self.untuned = (self.untuned or self.model).plain(), None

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


def current_model(k: int | None = None) -> Model:
    """The settings that every page uses. Given a k, the caller does not follow the visitor's."""
    space = workspace()
    return watch(lambda: space.model if k is None else replace(space.model, k=k))


def set_model(**changes: Any) -> None:
    """Change the settings on every page."""
    workspace().model = replace(workspace().model, **changes)
