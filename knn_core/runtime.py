"""How kernels are compiled and spread over the cores.

Every visitor of the app is a thread of one process, and two threads inside a `parallel=True`
kernel abort it wherever OpenMP is absent. So kernels release the GIL, own their scratch space,
and run on one shared pool.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_pool: ThreadPoolExecutor
_COMPILED_INTO_OTHERS = ("distance", "partition", "runtime", "shortlist", "simd", "voting")


def kernel(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    """Compile `function` on first use, and keep the machine code for the next start."""
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home directory is writable
        return numba.njit(**options)(function)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A small kernel that is compiled into its callers."""
    return kernel(function, forceinline=True)


def bare(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that allocates nothing, and so is spared the counting of references to arrays."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True)


def part(function: Callable[P, R]) -> Callable[P, R]:
    """A bare kernel that only other kernels call, and that is compiled into them."""
    options: Any = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(forceinline=True, error_model="numpy", **options)(function)


def read_only(array: NDArray) -> NDArray:
    """A view that cannot be written. Numba would compile a kernel once for each kind of array."""
    view = array.view()
    view.setflags(write=False)
    return view


def _forget_stale_code() -> None:
    """Numba notices an edit to a kernel's own file, but not to one whose code is compiled in."""
    folder = Path(__file__).parent
    with suppress(OSError):  # read-only, so never edited; or another process got there first
        edited = max((folder / f"{name}.py").stat().st_mtime for name in _COMPILED_INTO_OTHERS)
        for index in folder.glob("__pycache__/*.nbi"):
            if index.stat().st_mtime < edited:
                index.unlink()


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="knn")


_forget_stale_code()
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
