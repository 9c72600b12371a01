"""What the server does by itself, four times a second, for as long as it runs."""

import asyncio
import logging
import time

from streamlit import runtime

from pages.shared.server import precompile, viewing
from pages.shared.session import memory, visitors, worker
from pages.shared.session.job import scheduler

TICK = 0.25  # seconds
GROWTH = 64 * memory.MB  # after which freed memory is worth giving back


class _MemoryReclaimer:
    """Returns freed memory to the system after a file or visitor goes, or large work ends."""

    def __init__(self) -> None:
        self._uploads, self._due, self._level = set[int](), list[float](), memory.used()

    async def step(self) -> None:
        before, self._uploads, now = self._uploads, visitors.uploads(), time.monotonic()
        closed = visitors.close_ended_sessions()
        grown = not scheduler.running and memory.used() > self._level + GROWTH
        if before - self._uploads or (not self._due and (closed or grown)):
            # Twice, since a script or a job may take a moment to release its data.
            self._due = [self._due[0] if self._due else now + 0.5, now + 3]
        if self._due and now > self._due[0]:
            self._due.pop(0)
            runtime.get_instance().media_file_mgr.remove_orphaned_files()
            await asyncio.to_thread(memory.give_back)
            self._level = memory.used()


async def run() -> None:
    reclaimer, logged = _MemoryReclaimer(), set[str]()

    async def forget() -> None:
        visitors.forget_closed_tabs(also_away=viewing.disconnected())
        viewing.forget_closed_tabs()

    async def prepare_worker() -> None:
        if precompile.is_done():
            worker.keep_one_ready()

    while True:
        await asyncio.sleep(TICK)
        for task in (forget, reclaimer.step, prepare_worker):
            try:
                await task()
            except Exception as error:  # uploads would otherwise be kept for ever
                if repr(error) not in logged:
                    logged.add(repr(error))
                    logging.getLogger(__name__).exception("Housekeeping failed")
