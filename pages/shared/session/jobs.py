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
from pages.shared.session import memory, priority
from pages.shared.session.job import JOB_THREAD, Job
from pages.shared.session.sizes import size_of
from pages.shared.session.tracking import Reads, watch
from pages.shared.session.workspace import ResultCaches, Workspace, workspace

R = TypeVar("R")

PATIENCE = 0.15  # seconds: work quicker than this never shows a progress bar
LONG_WAIT = 6  # multiples of PATIENCE, after which a Cancel button appears
KEEP, KEEP_SHARED = 8, 48  # results of each function
SPARE, SPARE_SHARED = 8 * memory.MB, 96 * memory.MB  # in all, besides each function's latest

_lock = threading.RLock()
_shared: ResultCaches = {}
_public: WeakSet[Any] = WeakSet()
_sizes = WeakKeyDictionary[Job, int]()


def publish(thing: R) -> R:
    """Mark an object as public. Results that are computed from it are then shared by everyone."""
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
        if not job.stopped:  # it stops if the visitor who asked first leaves the page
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
            with priority.letting_others_run():
                while not job.over.wait(PATIENCE):
                    if (status := (job.fraction, f"{job.status}…")) != shown:
                        bar.progress(*(shown := status))
                    if (waited := waited + 1) == LONG_WAIT and button:
                        button.button("Cancel", on_click=cancel)
                    st.session_state.get("workspace")  # which ends this run, if a newer has begun
        for slot in filter(None, (bar, button)):
            slot.empty()
        return cast(R, job.result())


def finished(function: Callable[..., R], *args: Hashable) -> R | None:
    """The result of a job that has already ended with one. Nothing is started."""
    with _lock:
        caches = _shared if _is_public(args) else workspace().results
        job = caches.get(function, OrderedDict()).get((False, *args))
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
        caches = owner.results if owner else _shared
        results = caches.setdefault(function, OrderedDict())
        key = space is None, *args
        if new := not (key in results and results[key].join(space)):
            results[key] = Job(label, partial(_call, function, args, owner is None))
            results[key].join(space)
        results.move_to_end(key)
        job = results[key]
        if new:
            for old in list(results)[: -(keep if owner else KEEP_SHARED)]:
                _drop(caches, results, old)
            in_use = set(owner.jobs.values()) if owner else set()
            _trim(caches, SPARE if owner else SPARE_SHARED, in_use)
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


def _trim(caches: ResultCaches, room: int, in_use: set[Job]) -> None:
    """Drop the largest results until the spare ones fit."""
    spare = [
        (_size(job, key), results, key)
        for results in list(caches.values())
        for key, job in list(results.items())[:-1]
        if job not in in_use
    ]
    total = sum(size for size, _, _ in spare)
    for size, results, key in sorted(spare, key=lambda each: -each[0]):
        if total <= room:
            break
        total -= size
        _drop(caches, results, key)


def _drop(caches: ResultCaches, results: OrderedDict[tuple, Job], key: tuple) -> None:
    """Drop a result, unless its job is running. Also drop the results whose keys refer to it."""
    if not (job := results.get(key)) or (job.queued and not job.over.is_set()):
        return
    del results[key]
    if _size(job, key) > memory.MB:
        for other in list(caches.values()):
            for made in [key for key in other if any(arg is job.result() for arg in key[1:])]:
                _drop(caches, other, made)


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
