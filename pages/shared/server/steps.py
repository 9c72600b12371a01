"""Runs the sockets' steps one at a time, in order of arrival. A step answers one tab's edits.

Steps need the GIL, so running many at once would finish no sooner, and would waste time on thread
switches. After 10 ms the next step starts anyway, so that one slow figure delays no other visitor.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

R = TypeVar("R")

LONGEST_TURN = 0.01  # seconds, after which the next step begins even so
LONGEST_WAIT = 1.0  # seconds for which one background step waits for others
RECENT = 1.0  # seconds after an edit for which its visitor counts as editing
THREADS = 64  # enough for every visitor of a large class to be in a slow step


class Steps:
    """Use it only on the event loop's thread."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="knn-socket")
        self._turn, self._background = asyncio.Lock(), asyncio.Lock()
        self._edited = OrderedDict[int, float]()  # when each visitor last did, earliest first

    async def run(self, step: Callable[[], R]) -> R:
        """Run `step()` on a thread, after the steps that arrived before it."""
        await self._turn.acquire()
        loop, has_turn = asyncio.get_running_loop(), True

        def pass_turn() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                self._turn.release()

        timer = loop.call_later(LONGEST_TURN, pass_turn)
        try:
            return await loop.run_in_executor(self._threads, step)
        finally:
            timer.cancel()
            pass_turn()

    @asynccontextmanager
    async def in_background(self) -> AsyncIterator[None]:
        """Wrap a step that no edit caused. These queue apart, so an edit waits for at most one."""
        acquired = False
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT):
                acquired = await self._background.acquire()
        try:
            yield
        finally:
            if acquired:
                self._background.release()

    def count_editors(self, visitor: object) -> int:
        """Note that this visitor is editing, and say how many are."""
        edited, now = self._edited, time.monotonic()
        edited[id(visitor)] = now
        edited.move_to_end(id(visitor))
        while next(iter(edited.values())) < now - RECENT:
            edited.popitem(last=False)
        return len(edited)
