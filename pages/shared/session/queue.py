"""The one queue for long work, which all visitors share.

As many jobs run at once as there are cores. Each time that a job reports progress it can be
stopped, it waits for anyone whose hand is on a figure, and it gives way to a job that has had less
time. So short work is not held up by long, and everyone's bar moves. A job begins only when the
memory that it is expected to need is free.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

from knn_core.kernels.threads import THREADS
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress
from pages.shared.session.tracking import watch

R = TypeVar("R")

MEMORY = 1200 * 2**20  # bytes, for all the jobs that have begun
MOST_BEGUN = 64
SLICE = 0.1  # seconds that a job runs before it gives way
NEWS = 0.25  # seconds between reports of progress to a browser


class Visitor(Protocol):
    def wake(self) -> None: ...


class _Stopped(Exception):
    """Nobody is waiting for this job any more."""


class Job(Generic[R]):
    """Some work, and how far it has got. A figure or a script that reads that follows it."""

    def __init__(self, label: str, work: Callable[[Progress], R], memory: int = 0) -> None:
        self.label, self.memory = label, memory
        self.visitors: set[Visitor] = set()  # who wants the result
        self.queued = self.stopped = False
        self.over = threading.Event()
        self._work: Callable[[Progress], R] | None = work
        self._turn = threading.Event()
        self._result: R | None = None
        self._error: Exception | None = None
        self._fraction = self._served = self._yielded = self._since = self._told = 0.0
        self._shown = 0

    @property
    def latest(self) -> R | None:
        """The result, or the results so far, if there are any."""
        watch(lambda: self._shown)
        if self._error:
            raise self._error.with_traceback(None)
        return self._result

    @property
    def final(self) -> R | None:
        """The result, once there is no more to come."""
        return self.latest if self.done and not self.stopped else None

    @property
    def done(self) -> bool:
        return watch(self.over.is_set)

    @property
    def fraction(self) -> float:
        return watch(lambda: round(min(self._fraction, 1.0), 2))

    def submit(self) -> None:
        with _lock:
            if self.queued:
                return
            self.queued = True
            if self.memory > MEMORY:
                self._end(InputError(_too_large(self)))
                return
            _waiting.append(self)
            _dispatch()

    def release(self, visitor: Visitor) -> None:
        """One visitor no longer wants the result. The job stops when none does."""
        with _lock:
            self.visitors.discard(visitor)
            if self.visitors or self.over.is_set():
                return
            self.stopped = self.queued = True
            if self in _waiting:
                _waiting.remove(self)
            if self in _begun:
                self._turn.set()
            else:
                self._end()

    def _run(self) -> None:
        error, self._since = None, time.monotonic()
        try:
            assert self._work
            self._result = self._work(Progress(self._advance, self._show))
        except _Stopped:
            pass
        except Exception as caught:  # raised again for whoever reads the result
            error = caught
        with _lock:
            _running.discard(self)
            _begun.discard(self)
            self._end(error)
            _dispatch()

    def _end(self, error: Exception | None = None) -> None:
        self._error, self._work = error, None
        self._shown += 1
        self.over.set()
        self._tell()
        self.visitors = set()

    def _tell(self) -> None:
        self._told = time.monotonic()
        for visitor in list(self.visitors):
            visitor.wake()

    def _show(self, result: object) -> None:
        self._result = result  # type: ignore[assignment]
        self._shown += 1
        if self._shown == 1:
            self._tell()

    def _advance(self, fraction: float) -> None:
        self._fraction, now = fraction, time.monotonic()
        if now - self._told > NEWS:
            self._tell()
        # Hands come first, but a room full of them still leaves a job a quarter of its time.
        if _hands and self._yielded < 3 * (self._served + now - self._since - self._yielded):
            _no_hands.wait(0.05)
            self._yielded += time.monotonic() - now
        if now - self._since > SLICE:
            with _lock:
                self._served += now - self._since
                if not self.stopped:
                    self._turn.clear()
                    _running.discard(self)
                    _waiting.append(self)
                    _dispatch()
            self._turn.wait()
            self._since = time.monotonic()
        if self.stopped:
            raise _Stopped


_lock = threading.RLock()
_waiting: list[Job] = []
_begun: set[Job] = set()
_running: set[Job] = set()
_hands: set[object] = set()
_no_hands = threading.Event()


def _dispatch() -> None:
    while len(_running) < THREADS:
        free = MEMORY - sum(job.memory for job in _begun) if len(_begun) < MOST_BEGUN else -1
        if not (ready := [job for job in _waiting if job in _begun or job.memory <= free]):
            return
        job = min(ready, key=lambda job: job._served / max(len(job.visitors), 1))
        _waiting.remove(job)
        _running.add(job)
        job._turn.set()
        if job not in _begun:
            _begun.add(job)
            threading.Thread(target=job._run, name="knn-job", daemon=True).start()


def _too_large(job: Job) -> str:
    return (
        f"{job.label} would need about {job.memory >> 20:,} MB, and all visitors together may use "
        f"{MEMORY >> 20:,} MB. Leave out some rows, or columns with many categories."
    )


@contextmanager
def ahead_of_jobs() -> Iterator[None]:
    """Work that someone's hand is waiting for."""
    with _lock:
        _hands.add(hand := object())
        _no_hands.clear()
    try:
        yield
    finally:
        with _lock:
            _hands.discard(hand)
            if not _hands:
                _no_hands.set()
