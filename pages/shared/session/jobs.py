"""One visitor's results, kept in a bounded cache, and long work done off the page's thread.

A job runs only while its progress bar is on screen. Left behind, it pauses, to go on if the
visitor comes back soon, and otherwise ends.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from knn_core.support.progress import Progress

R = TypeVar("R")

# In seconds.
PATIENCE = 0.15  # work quicker than this never shows a progress bar
POLL = 0.25
REDRAW = 1.0  # results so far are drawn no more often
PAUSE_AFTER, END_AFTER = 2.0, 90.0


class _Abandoned(Exception):
    """Nobody is waiting for this job any more."""


class _Job:
    def __init__(self, label: str, work: Callable[[Progress], Any]) -> None:
        self.label = label
        self.result: Any = None
        self.error: Exception | None = None
        self.fraction = 0.0
        self.seen = time.monotonic()
        self.begun = threading.Event()  # there is something to show
        self.over, self.abandoned = threading.Event(), threading.Event()
        threading.Thread(target=self._run, args=(work,), name="knn-job", daemon=True).start()

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(Progress(self._advance, self._show))
        except _Abandoned:
            pass
        except Exception as error:  # raised again on the page's thread
            self.error = error
        self.over.set()
        self.begun.set()

    def _show(self, result: object) -> None:
        self.result = result
        self.begun.set()

    def _advance(self, fraction: float) -> None:
        self.fraction = fraction
        while (unseen := time.monotonic() - self.seen) > PAUSE_AFTER:
            if unseen > END_AFTER:
                self.abandoned.set()
            if self.abandoned.wait(POLL):
                break
        if self.abandoned.is_set():
            raise _Abandoned


def cached(function: Callable[..., R], *args: Hashable, keep: int = 8) -> R:
    """`function(*args)`, remembered for this visitor's last `keep` sets of arguments."""
    shelf = _shelf(function)
    if args not in shelf:
        _make_room(shelf, keep)
        shelf[args] = function(*args)
    shelf.move_to_end(args)
    return shelf[args]


def background(
    label: str,
    function: Callable[..., R],
    *args: Hashable,
    keep: int = 16,
    partial: bool = False,
    slow: bool = False,
    patience: float = PATIENCE,
) -> R | None:
    """`function(*args, progress=...)`, remembered like `cached`, or None while it is still running.

    Meanwhile a progress bar with the label stands here, and the page is run again at the end.
    With `partial`, results so far are returned as they come. A job replaces any unfinished one
    with the same function and label. The page waits up to `patience` seconds for a new job
    to end or, if it is known to be `slow`, for its first results.
    """
    shelf = _shelf(function)
    for key, other in list(shelf.items()):
        if key != args and other.label == label and not other.over.is_set():
            other.abandoned.set()
        if other.abandoned.is_set():
            del shelf[key]
    if args not in shelf:
        _make_room(shelf, keep)
        shelf[args] = _Job(label, lambda progress: function(*args, progress=progress))
        (shelf[args].begun if slow else shelf[args].over).wait(patience)
    shelf.move_to_end(args)
    job = shelf[args]

    # The slot is there even when empty, so that what follows keeps its place on the page.
    slot, over = st.container(), job.over.is_set()
    if job.error:
        raise job.error.with_traceback(None)
    result = job.result
    if not over:
        with slot:
            _watch(job, partial, result, time.monotonic())
    return result if over or partial else None


def forget() -> None:
    """Drop this visitor's results and end their jobs, as when the data changes."""
    for shelf in st.session_state.pop("results", {}).values():
        _make_room(shelf, 1)


@st.fragment(run_every=POLL)
def _watch(job: _Job, partial: bool, drawn: object, drawn_at: float) -> None:
    job.seen = time.monotonic()
    age = job.seen - drawn_at
    news = partial and job.result is not drawn and (drawn is None or age > REDRAW)
    # Never on the page's own pass, which has yet to draw the rest of the page.
    if age > POLL / 2 and (job.over.is_set() or news):
        st.rerun()
    st.progress(min(job.fraction, 1.0), f"{job.label}…")


def _shelf(function: Callable[..., Any]) -> OrderedDict[tuple, Any]:
    # By name, because a function defined in a page script is a new object on every run.
    name = function.__code__.co_filename, function.__qualname__
    return st.session_state.setdefault("results", {}).setdefault(name, OrderedDict())


def _make_room(shelf: OrderedDict[tuple, Any], keep: int) -> None:
    while len(shelf) >= keep:
        _, dropped = shelf.popitem(last=False)
        if isinstance(dropped, _Job):
            dropped.abandoned.set()
