"""How kernels are spread over the cores.

Every visitor of the app is a thread of one process, and two threads inside a `parallel=True`
kernel abort it wherever OpenMP is absent. So kernels release the GIL, own their scratch space,
and run on one shared pool.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import numba

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="knn")


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)


_threads = ContextVar("threads", default=THREADS)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Within the block, this thread does all its own work. Other threads are not affected."""
    token = _threads.set(1)
    try:
        yield
    finally:
        _threads.reset(token)


def in_parallel(work: Callable[[int, int], object], count: int, block: int) -> None:
    """Call `work(start, stop)` on consecutive blocks that cover `range(count)`.

    The caller works too, and waits only for blocks that have begun, so a pool that is busy with
    someone else's long job never holds up a short one.
    """
    starts = iter(range(0, count, block))

    def drain() -> None:
        for start in starts:
            work(start, min(start + block, count))

    threads = min(_threads.get(), -(-count // block))
    helpers = [_pool.submit(drain) for _ in range(threads - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
