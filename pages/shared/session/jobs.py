"""How a page asks for a result: each is computed once, and remembered for a while.

A result on data that everyone has is shared by everyone. Any other stays with its visitor.
Arguments must be hashable. A function that takes `progress` is given one.
"""

import inspect
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, TypeVar
from weakref import WeakSet

import streamlit as st

from knn_core.support.progress import Progress
from pages.shared.session.memory import estimate
from pages.shared.session.queue import Job
from pages.shared.session.tracking import Reads, watch
from pages.shared.session.workspace import Shelves, workspace

R = TypeVar("R")

PATIENCE = 0.15  # seconds: work quicker than this never shows a progress bar
KEEP, KEEP_SHARED = 8, 48  # results of each function

_lock = threading.RLock()
_shared: Shelves = {}
_public: WeakSet[Any] = WeakSet()


def publish(thing: R) -> R:
    """Say that everyone may have this, and so whatever is computed from it."""
    with _lock, suppress(TypeError):  # what cannot be weakly held is never taken for public
        _public.add(thing)
    return thing


def cached(function: Callable[..., R], *args: Hashable, keep: int = KEEP) -> R:
    """`function(*args)`, for work of some milliseconds. It is done at once, by the caller."""
    with _lock:
        shelf = _shelf(function, args, keep)
        future = shelf.setdefault(("cached", *args), mine := Future[R]())
        shelf.move_to_end(("cached", *args))
    if future is mine:
        try:
            with Reads().recording():
                mine.set_result(_call(function, args))
        except BaseException as error:
            mine.set_exception(error)
    if fault := future.exception():
        raise fault.with_traceback(None)
    return future.result()


def start(
    label: str,
    function: Callable[..., R],
    *args: Hashable,
    keep: int = KEEP,
    lazily: bool = False,
    lasting: bool = False,
) -> Job[R]:
    """`function(*args)` as a job in the queue, in place of any unfinished one with this label.

    A job ends with its page, unless it is `lasting`. A `lazily` started one waits for a pause.
    """
    space = workspace()
    with _lock:
        shelf = _shelf(function, args, keep)
        if args not in shelf or shelf[args].stopped:
            shelf[args] = Job(label, lambda told: _call(function, args, told), estimate(args))
        shelf.move_to_end(args)
        job = shelf[args]
        if not job.over.is_set():
            job.visitors.add(space)
        if (before := space.jobs.get((label, lasting))) and before is not job:
            before.release(space)
        space.jobs[label, lasting] = job
    if not job.queued and (not lazily or watch(lambda: space.screen.quiet)):
        job.submit()
    return job


def result(label: str, function: Callable[..., R], *args: Hashable, keep: int = KEEP) -> R:
    """Wait for a job, with a progress bar in the meantime. Only a page's script may call this."""
    slot = st.empty()
    with Reads().recording():  # the script follows this job by waiting, not by running again
        while (
            not (job := start(label, function, *args, keep=keep)).over.wait(PATIENCE) or job.stopped
        ):
            slot.progress(job.fraction, f"{label}…")
        slot.empty()
        return job.latest  # type: ignore[return-value]


def _call(function: Callable[..., R], args: tuple, progress: Progress | None = None) -> R:
    told = progress and "progress" in inspect.signature(function).parameters
    value = function(*args, progress=progress) if told else function(*args)
    return publish(value) if _is_public(args) else value


def _shelf(function: Callable[..., Any], args: tuple, keep: int) -> OrderedDict[tuple, Any]:
    shelves, room = (_shared, KEEP_SHARED) if _is_public(args) else (workspace().results, keep)
    # By its code, because a function defined in a page script is a new object on every run.
    shelf = shelves.setdefault(inspect.unwrap(function).__code__, OrderedDict())
    while len(shelf) > room or (
        len(shelf) == room and not {args, ("cached", *args)} & shelf.keys()
    ):
        shelf.popitem(last=False)
    return shelf


def _is_public(value: object) -> bool:
    if value is None or isinstance(value, int | float | str | range):
        return True
    if isinstance(value, tuple):
        return all(map(_is_public, value))
    if isinstance(value, Mapping):
        return _is_public(tuple(value.items()))
    if is_dataclass(value) and type(value).__eq__ is not object.__eq__:  # settings, like a Model
        return _is_public(tuple(vars(value).values()))
    return value in _public
