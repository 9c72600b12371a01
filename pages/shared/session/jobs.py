"""How a page asks for a result: each is computed once, and remembered for a while.

A result on data that everyone has is shared by everyone. Any other stays with its visitor.
A result is known by its function and its arguments, so those must be hashable and must be all that
it depends on. A function that takes `progress` is given one.
"""

import inspect
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache, partial
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
import streamlit as st

from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from pages.shared.session import memory, turns
from pages.shared.session.job import JOB_THREAD, Job
from pages.shared.session.sizes import size_of
from pages.shared.session.tracking import Reads, watch
from pages.shared.session.workspace import Shelves, Workspace, workspace

R = TypeVar("R")

PATIENCE = 0.15  # seconds: work quicker than this never shows a progress bar
LONG_WAIT = 6  # times as long as that
KEEP, KEEP_SHARED = 8, 48  # results of each function
SPARE, SPARE_SHARED = 8 * memory.MB, 96 * memory.MB  # in all, besides each function's latest

_lock = threading.RLock()
_shared: Shelves = {}
_public: WeakSet[Any] = WeakSet()
_sizes = WeakKeyDictionary[Job, int]()


def publish(thing: R) -> R:
    """Say that everyone may have this, and so whatever is computed from it."""
    with _lock, suppress(TypeError):  # what cannot be weakly held is never taken for public
        _public.add(thing)
    return thing


def cached(function: Callable[..., R], *args: Hashable, keep: int = KEEP) -> R:
    """`function(*args)`, for work of some milliseconds. It is done at once, by the caller."""
    if threading.current_thread().name == JOB_THREAD:  # which has no visitor to keep it for
        return function(*args)
    while True:
        job, new = _find("This step", function, args, keep, None)
        if new:
            with Reads().recording():
                job.run_here()
        job.over.wait()
        if not job.stopped:  # with the script of another visitor, who asked first
            return cast(R, job.result())


def start(
    label: str,
    function: Callable[..., R],
    *args: Hashable,
    keep: int = KEEP,
    lazily: bool = False,
    lasting: bool = False,
    awaited: bool = False,
) -> Job[R]:
    """`function(*args)` as a job in the queue, in place of any unfinished one with this label.

    A job ends with its page, unless it is `lasting`. A `lazily` started one waits for a pause.
    """
    space = workspace()
    with _lock:
        job, _ = _find(label, function, args, keep, space)
        before, space.jobs[label, lasting] = space.jobs.get((label, lasting)), job
        if before and before not in list(space.jobs.values()):
            before.release(space)
    job.awaited |= awaited
    if not job.queued and (not lazily or watch(lambda: space.screen.quiet)):
        job.submit()
    return job


def result(
    label: str,
    function: Callable[..., R],
    *args: Hashable,
    cancel: Callable[[], None] | None = None,
    **options: Any,
) -> R:
    """`start` a job and wait for it, with a progress bar. Only a page's script may call this.

    If the wait is long, a button offers to `cancel`.
    """
    bar, button = st.empty(), st.empty() if cancel else None
    ask, shown, waited = partial(start, label, function, *args, awaited=True, **options), None, 0
    with Reads().recording():  # the script follows this job by waiting, not by running again
        job = ask()
        while job.stopped or not job.over.is_set():
            job = ask()
            with turns.standing_aside():
                while not job.over.wait(PATIENCE):
                    if (news := (job.fraction, f"{job.status}…")) != shown:
                        bar.progress(*(shown := news))
                    if (waited := waited + 1) == LONG_WAIT and button:
                        button.button("Cancel", on_click=cancel)
                    st.session_state.get("workspace")  # which ends this run, if a newer has begun
        for slot in filter(None, (bar, button)):
            slot.empty()
        return cast(R, job.result())


def finished(function: Callable[..., R], *args: Hashable) -> R | None:
    """The result of a job that has already ended with one. Nothing is started."""
    with _lock:
        shelves = _shared if _is_public(args) else workspace().results
        job = shelves.get(function, OrderedDict()).get((False, *args))
    with suppress(InputError, RuntimeError):
        return job.final if job else None
    return None


def drop_spare_results(spaces: list[Workspace]) -> None:
    with _lock:
        _trim(_shared, 0, set())
        for space in spaces:
            _trim(space.results, 0, set(space.jobs.values()))


def _find(
    label: str, function: Callable[..., R], args: tuple, keep: int, space: Workspace | None
) -> tuple[Job[R], bool]:
    """The job for this call, and whether it is new. One with no `space` is not for the queue."""
    _check_is_named(function)
    with _lock:
        owner = None if _is_public(args) else space or workspace()
        shelves = owner.results if owner else _shared
        shelf = shelves.setdefault(function, OrderedDict())
        key = space is None, *args
        if new := not (key in shelf and shelf[key].join(space)):
            shelf[key] = Job(label, partial(_call, function, args, owner is None))
            shelf[key].join(space)
        shelf.move_to_end(key)
        job = shelf[key]
        if new:
            for old in list(shelf)[: -(keep if owner else KEEP_SHARED)]:
                _drop(shelves, shelf, old)
            in_use = set(owner.jobs.values()) if owner else set()
            _trim(shelves, SPARE if owner else SPARE_SHARED, in_use)
        return job, new


def _check_is_named(function: Callable[..., object]) -> None:
    """Refuse a function that could hold one visitor's data, and so give her result to another."""
    name = getattr(function, "__qualname__", "<partial>")
    is_of_instance = inspect.ismethod(function) and not inspect.isclass(function.__self__)
    if "<" in name or is_of_instance or function.__module__ == "__main__":  # a page's script
        raise TypeError(
            f"{name} cannot be a job, since it may hold more than its arguments. Use a function "
            "from the top level of a module, or a class method."
        )


@cache
def _takes_progress(function: Callable[..., object]) -> bool:
    return "progress" in inspect.signature(function).parameters


def _call(function: Callable[..., R], args: tuple, public: bool, progress: Progress) -> R:
    value = function(*args, progress=progress) if _takes_progress(function) else function(*args)
    if public:  # and so are its parts, such as a projection's study
        for part in (value, *(vars(value).values() if is_dataclass(value) else ())):
            publish(part)
    return value


def _trim(shelves: Shelves, room: int, in_use: set[Job]) -> None:
    """Drop the largest results until the spare ones fit."""
    spare = [
        (_size(job, key), shelf, key)
        for shelf in list(shelves.values())
        for key, job in list(shelf.items())[:-1]
        if job not in in_use
    ]
    total = sum(size for size, _, _ in spare)
    for size, shelf, key in sorted(spare, key=lambda each: -each[0]) if total > room else ():
        if total > room:
            total -= size
            _drop(shelves, shelf, key)


def _drop(shelves: Shelves, shelf: OrderedDict[tuple, Job], key: tuple) -> None:
    """Drop a result, unless it is on its way, and those made from it, whose keys would keep it."""
    if not (job := shelf.get(key)) or (job.queued and not job.over.is_set()):
        return
    del shelf[key]
    if _size(job, key) > memory.MB:
        for other in list(shelves.values()):
            for made in [key for key in other if any(arg is job.result() for arg in key[1:])]:
                _drop(shelves, other, made)


def _size(job: Job, key: tuple) -> int:
    """The bytes that a finished job's result holds, besides its arguments."""
    if job not in _sizes and job.over.is_set():
        with suppress(InputError, RuntimeError):  # a failed job holds nothing
            _sizes[job] = size_of(job.result(), besides=key)
    return _sizes.get(job, 0)


def _is_public(value: object) -> bool:
    if value is None or isinstance(value, int | float | str | range | np.number):
        return True
    if isinstance(value, tuple):
        return all(map(_is_public, value))
    if isinstance(value, Mapping):
        return _is_public(tuple(value.items()))
    if is_dataclass(value) and type(value).__eq__ is not object.__eq__:  # settings, like a Model
        return _is_public(tuple(vars(value).values()))
    return value in _public
