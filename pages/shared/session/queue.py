"""The one queue for long work, which all visitors share.

As many jobs run at once as there are cores. Each time that a job reports progress it can be
stopped, it waits for anyone whose hand is on a figure, and it gives way to a job that has had less
time. So short work is not held up by long, and everyone's bar moves.

A job says what memory it is about to need. If that is not free, it lets go of all that it has and
begins again when it is, so no two jobs can wait for each other's.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, Protocol, TypeVar

from knn_core.kernels.threads import THREADS
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress, checkpoints
from pages.shared.session import memory
from pages.shared.session.tracking import watch

R = TypeVar("R")

JOB_THREAD = "knn-job"
MOST_BEGUN = 128  # each has a thread
SLICE = 0.1  # seconds that a job runs before it gives way
NEWS = 0.25  # seconds between reports of progress to a browser
RETRY = 5  # seconds for which a refusal for want of memory stands


class Visitor(Protocol):
    def wake(self) -> None: ...


class _Unwind(Exception):
    """Nobody is waiting for this job any more, or it must wait for memory."""


class Job(Generic[R]):
    """Some work, and how far it has got. A figure or a script that reads that follows it."""

    def __init__(self, label: str, work: Callable[[Progress], R], given: tuple = ()) -> None:
        self.label, self.given = label, given
        self.memory = self.size = 0  # bytes: for the work, and of the result
        self.queued = self.stopped = False
        self.over = threading.Event()
        self._visitors: set[Visitor] = set()  # who wants the result
        self._work: Callable[[Progress], R] | None = work
        self._turn = threading.Event()
        self._result: R | None = None
        # Not the error itself, whose traceback would hold the work's arrays, and its readers'.
        self._fault: tuple[type[Exception], str] | None = None
        self._fraction = self._served = self._yielded = self._since = self._told = 0.0
        self._shown = self._wanted = 0

    @property
    def latest(self) -> R | None:
        """The result, or the results so far, if there are any."""
        watch(lambda: self._shown)
        return self.result()

    @property
    def final(self) -> R | None:
        """The result, once there is no more to come."""
        return self.result() if self.done and not self.stopped else None

    @property
    def done(self) -> bool:
        return watch(self.over.is_set)

    @property
    def fraction(self) -> float:
        return watch(lambda: round(min(self._fraction, 1.0), 2))

    @property
    def status(self) -> str:
        waits = watch(lambda: self.memory > 0 and not (self in _begun or self.over.is_set()))
        return f"{self.label}: waiting for memory" if waits else self.label

    def result(self) -> R | None:
        """What there is now. The caller does not follow it."""
        if self._fault:
            raise self._fault[0](self._fault[1])
        return self._result

    def join(self, visitor: Visitor | None) -> bool:
        """One more visitor wants the result. False if this job will never give one."""
        with _lock:
            if visitor and not self.over.is_set():
                self._visitors.add(visitor)
            refused = self._fault and self._fault[0] is memory.NoRoom
            return not (self.stopped or (refused and time.monotonic() - self._told > RETRY))

    def submit(self) -> None:
        with _lock:
            if not self.queued:
                self.queued = True
                _waiting.append(self)
                _dispatch()

    def release(self, visitor: Visitor) -> None:
        """One visitor no longer wants the result. The job stops when none does."""
        with _lock:
            self._visitors.discard(visitor)
            if self._visitors or self.over.is_set():
                return
            self.stopped = self.queued = True
            if self in _waiting:
                _waiting.remove(self)
            if self in _begun:
                self._turn.set()
            else:
                self._end()

    def run_here(self) -> None:
        """Do the work at once, out of turn. It cannot wait for memory."""

        def claim(size: int) -> None:
            if size > memory.SMALL and not self._claim(size):
                raise memory.refusal(self.label, size, max(_free(size), 0))

        try:
            self._attempt(Progress(), claim)
        finally:
            with _lock:
                self._end()
                if self.memory:
                    _at_once.discard(self)
                    _dispatch()

    def _run(self) -> None:
        self._since, self._wanted = time.monotonic(), 0
        self._attempt(Progress(self._advance, self._show), self._checkpoint)
        if self._wanted > memory.room_for(self._wanted):
            memory.make_room()
        elif self.memory > 4 * memory.SMALL:
            memory.give_back()
        with _lock:
            _running.discard(self)
            _begun.discard(self)
            if self._wanted and not self.stopped:
                self.memory = self._wanted
                _waiting.append(self)
                self._tell()
            else:
                self._end()
            _dispatch()

    def _attempt(self, progress: Progress, checkpoint: Callable[[int], None]) -> None:
        assert self._work
        try:
            with checkpoints(checkpoint):
                self._result = self._work(progress)
            self.size = memory.charge_result(self, self._result, self.given)
        except Exception as error:
            if self._wanted or self.stopped:  # whatever the work made of being unwound
                return
            if isinstance(error, InputError):
                self._fault = type(error), str(error)
            else:
                logging.getLogger(__name__).exception("%s failed", self.label)
                self._fault = RuntimeError, f"{self.label} failed: {error!r}"

    def _end(self) -> None:
        self._work = None
        self._shown += 1
        self._told = time.monotonic()
        self.over.set()
        self._tell()
        self._visitors = set()

    def _tell(self) -> None:
        self._told = time.monotonic()
        for visitor in list(self._visitors):
            visitor.wake()

    def _show(self, result: object) -> None:
        self._result = result  # type: ignore[assignment]
        self._shown += 1
        if self._shown == 1:
            self._tell()

    def _claim(self, size: int) -> bool:
        with _lock:
            if size > self.memory:
                if size - self.memory > _free(size):
                    return False
                self.memory = size
                if self not in _begun:
                    _at_once.add(self)
            return True

    def _checkpoint(self, size: int) -> None:
        self._advance(self._fraction)
        if not self._claim(size):
            self._wanted = size
            raise _Unwind

    def _advance(self, fraction: float) -> None:
        moved, self._fraction, now = fraction != self._fraction, fraction, time.monotonic()
        if moved and now - self._told > NEWS:
            self._tell()
        # Hands come first, but a room full of them still leaves a job a quarter of its time.
        if _hands and self._yielded < 3 * (self._served + now - self._since - self._yielded):
            wait_for_hands()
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
            raise _Unwind


_lock = threading.RLock()
_waiting: list[Job] = []
_begun: set[Job] = set()
_running: set[Job] = set()
_at_once: set[Job] = set()  # those run out of turn that have claimed memory
_away: set[Visitor] = set()
_hands: set[object] = set()
_no_hands = threading.Event()
last_hand = 0.0


def pause_for(away: Iterable[Visitor]) -> None:
    """Give no more turns to jobs that only these visitors want. Call it a few times a second."""
    global _away
    with _lock:
        _away = set(away)
        _dispatch()


def works_for_others(visitor: Visitor | None) -> bool:
    with _lock:
        return any(visitor not in job._visitors for job in _running)


def _free(size: int) -> int:
    return memory.room_for(size) - sum(job.memory for job in _begun | _at_once)


def _dispatch() -> None:
    now = time.monotonic()
    # A job in a long step cannot give way, so for a while it shares its core.
    overdue = min(sum(now - job._since > 3 * SLICE for job in _running), THREADS)
    while len(_running) < THREADS + overdue:
        if not (ready := [job for job in list(_waiting) if _may_run(job)]):
            return
        job = min(ready, key=lambda job: job._served / max(len(job._visitors), 1))
        _waiting.remove(job)
        _running.add(job)
        job._since = now
        job._turn.set()
        if job not in _begun:
            _begun.add(job)
            threading.Thread(target=job._run, name=JOB_THREAD, daemon=True).start()


def _may_run(job: Job) -> bool:
    """Whether a waiting job can have a turn. One that would wait for memory in vain is refused."""
    if job._visitors and job._visitors <= _away:
        return False
    if job in _begun or not job.memory or job.memory <= _free(job.memory):
        return job in _begun or len(_begun) < MOST_BEGUN
    # Much of what is held may be only a large job's for the moment.
    passing = any(other.memory > memory.SMALL for other in _begun | _at_once)
    room = memory.room_for(job.memory)
    if job.memory > (memory.BUDGET if passing else room):
        job._fault = memory.NoRoom, str(memory.refusal(job.label, job.memory, room))
        _waiting.remove(job)
        job._end()
    return False


def wait_for_hands() -> None:
    if _hands:
        _no_hands.wait(0.05)


@contextmanager
def ahead_of_jobs() -> Iterator[None]:
    """Work that someone's hand is waiting for."""
    global last_hand
    with _lock:
        last_hand = time.monotonic()
        _hands.add(hand := object())
        _no_hands.clear()
    try:
        yield
    finally:
        with _lock:
            _hands.discard(hand)
            if not _hands:
                _no_hands.set()
