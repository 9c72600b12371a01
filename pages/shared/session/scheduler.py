"""Decides which jobs run now. Every visitor gets an equal share of the processor's time.

As many jobs run at once as there are cores, each for one short time slice, called a turn. The
method is fair queueing: the next turn goes to the visitor who has had the least time. Time is
charged to visitors, not to jobs, so nobody gains by starting many jobs or by restarting one.
"""

import threading
import time
from collections.abc import Collection, Iterable
from typing import Protocol
from weakref import WeakKeyDictionary

TURN = 0.05  # seconds
HEAD_START = 3 * TURN  # for a job's first turn, so that short work is done at once
AWAITED = 0.5  # seconds of head start while a page waits, so that first results come first
OVERDUE = 0.3  # seconds, after which a job that cannot end its turn is no longer waited for
MOST_OWED = 1.0  # seconds by which a visitor's service can count as above or below her share


class Visitor(Protocol):
    def wake(self) -> None: ...


class Task(Protocol):
    awaited: bool  # by a page's script

    @property
    def visitors(self) -> Collection[Visitor]: ...
    def is_ready(self) -> bool: ...
    def resume(self) -> None: ...


class Scheduler:
    def __init__(self, cores: int) -> None:
        self.cores, self.lock = cores, threading.RLock()
        self.waiting: dict[Task, float] = {}  # each with its head start
        self.running: dict[Task, tuple[float, tuple[Visitor, ...]]] = {}  # since when, for whom
        self._away: set[Visitor] = set()
        self._served = WeakKeyDictionary[Visitor, float]()
        self._virtual_time = 0.0  # virtual time: what a visitor with an exactly fair share has had

    def ask(self, task: Task) -> None:
        """End the task's turn, if it has one, and have it wait for the next."""
        with self.lock:
            for visitor in set(task.visitors) - self._active():  # idle time is not saved up
                self._served[visitor] = max(self._service(visitor), self._virtual_time)
            self.waiting[task] = 0 if task in self.running else HEAD_START
            self._charge(task)
            self._dispatch()

    def leave(self, task: Task) -> None:
        with self.lock:
            self._charge(task)
            self.waiting.pop(task, None)
            self._dispatch()

    def is_turn_over(self, task: Task) -> bool:
        turn = self.running.get(task)
        return bool(turn and time.monotonic() - turn[0] > TURN)

    def pause_for(self, away: Iterable[Visitor]) -> None:
        """Give no turns to tasks that only these visitors want. Call it a few times a second."""
        with self.lock:
            self._away = set(away)
            self._dispatch()

    def is_paused(self, task: Task) -> bool:
        return bool(task.visitors) and self._away.issuperset(task.visitors)

    def works_for_others(self, visitor: Visitor | None) -> bool:
        with self.lock:
            return any(visitor not in task.visitors for task in self.running)

    def _service(self, visitor: Visitor) -> float:
        served = self._served.get(visitor, self._virtual_time)
        return max(served, self._virtual_time - MOST_OWED)

    def _active(self) -> set[Visitor]:
        return {one for task in (*self.running, *self.waiting) for one in task.visitors}

    def _charge(self, task: Task) -> None:
        if task not in self.running:
            return
        active = self._active()
        since, visitors = self.running.pop(task)
        seconds = time.monotonic() - since
        for visitor in visitors:
            served = self._service(visitor) + seconds / len(visitors)
            self._served[visitor] = min(served, self._virtual_time + MOST_OWED)
        self._virtual_time += seconds / max(len(active.union(visitors) - self._away), 1)

    def _dispatch(self) -> None:
        now = time.monotonic()
        # The more jobs share a core, the longer each step takes without being a long one.
        patience = OVERDUE * max(len(self.running) / self.cores, 1)
        overdue = sum(now - since > patience for since, _ in self.running.values())
        while len(self.running) < self.cores + overdue:
            in_order = sorted(self.waiting, key=self._rank)
            ready = (task for task in in_order if not self.is_paused(task) and task.is_ready())
            if not (task := next(ready, None)):
                return
            del self.waiting[task]
            self.running[task] = now, tuple(task.visitors)
            task.resume()

    def _rank(self, task: Task) -> float:
        service = min(map(self._service, task.visitors), default=self._virtual_time)
        return service - self.waiting[task] - (AWAITED if task.awaited else 0)
