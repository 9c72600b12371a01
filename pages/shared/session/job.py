"""One piece of long work: its thread, its progress, and what happens when memory is short.

A job runs in the time slices that the scheduler gives it. Whenever it reports progress, it can be
stopped or paused. If memory is short, it frees all its memory, and starts again after the other
large jobs have ended. If memory is still short then, the job is refused.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from knn_core.kernels.threads import THREADS
from knn_core.support.checks import InputError
from knn_core.support.progress import Progress, checkpoints
from pages.shared.session import memory, priority
from pages.shared.session.scheduler import Scheduler, Visitor
from pages.shared.session.tracking import watch

R = TypeVar("R")

JOB_THREAD = "knn-job"
MOST_BEGUN = 128  # each has a thread
REPORT_INTERVAL = 0.25  # seconds between reports of progress to a browser
MEASURE_INTERVAL = 0.01  # seconds between measurements of the memory
MOST_ATTEMPTS = 5  # without a limit, a busy server would retry work that can never fit for ever
RETRY = 5  # seconds for which a job that ran out of memory is not retried

scheduler = Scheduler(THREADS)
_begun: set["Job"] = set()  # those with a thread, and so with working memory


class _Interrupted(BaseException):
    """Nobody is waiting for this job now. No `except Exception` in the work may catch this."""


class Job(Generic[R]):
    """Some work and its progress. A figure or script that reads these updates when they change."""

    def __init__(self, label: str, work: Callable[[Progress], R]) -> None:
        self.label = label
        self.queued = self.stopped = self.awaited = False
        self.over = threading.Event()
        self.visitors = frozenset[Visitor]()  # who want the result
        self._work: Callable[[Progress], R] | None = work
        self._turn = threading.Event()
        self._result: R | None = None
        # Not the error itself, whose traceback would hold the work's arrays, and its readers'.
        self._error: tuple[type[Exception], str] | None = None
        self._fraction = self._notified = self._measured = self._checked = 0.0
        self._shown = 0
        self._usage, self._shortages, self._was_alone = memory.Usage(), 0, False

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
        waits = watch(self._waits_for_memory)
        return f"{self.label}: waiting for memory" if waits else self.label

    def result(self) -> R | None:
        """The current result. Unlike `latest`, it does not make the caller update."""
        if self._error:
            raise self._error[0](self._error[1])
        return self._result

    def join(self, visitor: Visitor | None) -> bool:
        """One more visitor wants the result. False if this job will never give one."""
        with scheduler.lock:
            if visitor and not self.over.is_set():
                self.visitors |= {visitor}
            refused = self._error and self._error[0] is memory.NoRoom
            return not (self.stopped or (refused and time.monotonic() - self._notified > RETRY))

    def submit(self) -> None:
        with scheduler.lock:
            if not self.queued:
                self.queued = True
                scheduler.ask(self)

    def release(self, visitor: Visitor) -> None:
        """One visitor no longer wants the result. The job stops when none does."""
        with scheduler.lock:
            self.visitors -= {visitor}
            if self.visitors or self.over.is_set():
                return
            self.stopped = self.queued = True
            if self in _begun:
                self._turn.set()  # its thread ends it
            else:
                self._end()

    def run_here(self) -> None:
        """Do the work now, without the scheduler. It cannot wait for other jobs' memory."""
        try:
            while not self._attempt(Progress()):
                pass
        except BaseException:  # such as Streamlit's, which stops the script that this is part of
            self.stopped = True
            raise
        finally:
            self._end()

    def is_ready(self) -> bool:
        """Whether it could use a turn."""
        if self in _begun:
            return True
        if self._waits_for_memory():
            return False
        # A job holds its memory between turns. Once half is gone, visitors run one job at a time.
        second = not self.awaited and any(job.visitors & self.visitors for job in _begun)
        if second and memory.free(large=True) < memory.BUDGET // 2:
            return False
        return len(_begun) < MOST_BEGUN

    def resume(self) -> None:
        self._checked = time.monotonic()
        self._turn.set()
        if self not in _begun:
            _begun.add(self)
            threading.Thread(target=self._run, name=JOB_THREAD, daemon=True).start()

    def _run(self) -> None:
        ended = False
        try:
            with checkpoints(self._checkpoint):
                ended = self._attempt(Progress(self._advance, self._show))
        except _Interrupted:
            pass
        except BaseException as error:
            ended = True
            self._fail(error)
        with scheduler.lock:
            _begun.discard(self)
            if ended or self.stopped:
                self._end()
            else:
                scheduler.ask(self)
                self._notify()

    def _attempt(self, progress: Progress) -> bool:
        """Do the work. False if memory was short, and it is worth another attempt."""
        assert self._work
        try:
            with memory.measuring(self._usage):
                self._result = self._work(progress)
        except MemoryError:
            pass  # the traceback holds the work's arrays until this block is left
        except Exception as error:
            self._fail(error)
            return True
        else:
            return True
        return not self._prepare_to_retry()

    def _prepare_to_retry(self) -> bool:
        """After a shortage, free what can be freed. False if the work is refused instead."""
        self._shortages += 1
        was_alone, self._was_alone = self._was_alone, not self._other_large_jobs()
        hopeless = self._usage.largest > memory.BUDGET or self._shortages >= MOST_ATTEMPTS
        if hopeless or (was_alone and self._was_alone):
            self._fail(memory.NoRoom.for_work(self.label))
            return False
        if self._was_alone:
            memory.make_room()
        else:
            memory.give_back()
        return True

    def _other_large_jobs(self) -> list["Job"]:
        """The jobs whose memory it could wait for. Work outside the scheduler cannot wait."""
        others = [job for job in list(_begun) if job is not self] if self.queued else []
        large = [job for job in others if job._shortages or job._usage.largest > memory.SMALL]
        return [job for job in large if not scheduler.is_paused(job)]

    def _waits_for_memory(self) -> bool:
        is_retry = self._shortages > 0 and self not in _begun and not self.over.is_set()
        return is_retry and bool(self._other_large_jobs())

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            self._error = type(error), str(error)
        else:
            logging.getLogger(__name__).error("%s failed", self.label, exc_info=error)
            self._error = RuntimeError, f"{self.label} failed: {error!r}"

    def _end(self) -> None:
        with scheduler.lock:
            self._work = None
            self._shown += 1
            self._notified = time.monotonic()
            self.over.set()
            if self.queued:
                scheduler.leave(self)
            self._notify()
            self.visitors = frozenset()

    def _notify(self) -> None:
        self._notified = time.monotonic()
        for visitor in self.visitors:
            visitor.wake()

    def _show(self, result: object) -> None:
        self._result = result  # type: ignore[assignment]
        self._shown += 1
        if self._shown == 1:
            self._notify()

    def _checkpoint(self) -> None:
        """The job cannot end its turn here: it may hold a lock, as within a `cached_property`."""
        if self.stopped or scheduler.is_paused(self):
            raise _Interrupted
        self._check_memory_and_yield()

    def _advance(self, fraction: float) -> None:
        moved, self._fraction = fraction != self._fraction, fraction
        if moved and time.monotonic() - self._notified > REPORT_INTERVAL:
            self._notify()
        if scheduler.is_turn_over(self):
            with scheduler.lock:
                if not self.stopped:
                    self._turn.clear()
                    scheduler.ask(self)
            self._turn.wait()
        if self.stopped:
            raise _Interrupted
        self._check_memory_and_yield()

    def _check_memory_and_yield(self) -> None:
        """Measure the memory, and let edits go first."""
        now = time.monotonic()
        if now - self._measured > MEASURE_INTERVAL:
            self._measured = now
            memory.check()
        priority.wait_for_edits(3 * (now - self._checked))  # a job still gets 25% of the time
        self._checked = time.monotonic()
