"""The memory that all visitors share. It is measured, and never estimated.

What counts is the resident memory of the server and of its worker processes. It is compared with
the limit before each large array is allocated, and whenever a job reports progress.
"""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

import psutil
import pyarrow

from knn_core.support.checks import InputError
from pages.shared.session import allocator

MB = 2**20
SERVER = 550 * MB  # for Python, its libraries, the compiled kernels and one idle worker
BUDGET = int(os.environ.get("KNN_MEMORY_MB", 1400)) * MB
SMALL = 16 * MB

workers: set[psutil.Process] = set()
on_shortage: list[Callable[[], object]] = []  # each frees memory that is not essential

_M_ARENA_MAX = -8
_server = psutil.Process()
_lock = threading.Lock()
_reserved = 0


class NoRoom(InputError):
    """There is not enough free memory now. The same work may succeed later."""

    @classmethod
    def for_work(cls, label: str) -> "NoRoom":
        return cls(
            f"{label} needs more memory than is free. All visitors share {BUDGET // MB:,} MB, so "
            "try to reload the page later. If your table is large, use fewer rows or columns, or "
            "leave out columns with many categories. You can also press “Forget my file” before "
            "you upload another file."
        )


@dataclass
class Usage:
    largest: int = 0  # bytes, of the arrays that some work has asked for, or of its worker


_usage = ContextVar[Usage | None]("usage", default=None)


def resident(process: psutil.Process) -> int:
    """A process's resident memory. If the system reports shared libraries, they count once."""
    try:
        found = process.memory_info()
    except psutil.NoSuchProcess:
        return 0
    return found.rss if process is _server else found.rss - getattr(found, "shared", 0)


def used() -> int:
    return _reserved + sum(map(resident, (_server, *workers)))


def free(large: bool) -> int:
    """The bytes that work may still use.

    Large work must leave a tenth of the budget, so that small work can continue. Small work must
    leave a twentieth, for memory that grows between two measurements.
    """
    return SERVER + BUDGET - BUDGET // (10 if large else 20) - used()


@contextmanager
def measuring(usage: Usage) -> Iterator[None]:
    """Within the block, an array that does not fit raises MemoryError."""
    token = _usage.set(usage)
    try:
        with allocator.asking(_reserving):
            yield
    finally:
        _usage.reset(token)


@contextmanager
def within_budget(label: str) -> Iterator[None]:
    """Like `measuring`, for work that is not a job. A shortage raises NoRoom at once."""
    try:
        with measuring(Usage()):
            yield
    except MemoryError:
        raise NoRoom.for_work(label) from None


def check(held: int = 0, wanted: int = 0) -> None:
    """Raise MemoryError unless work that holds so many bytes can go on, and have so many more."""
    size = held + wanted
    if usage := _usage.get():
        usage.largest = max(usage.largest, size)
    if wanted > free(large=size > SMALL):
        raise MemoryError


@contextmanager
def _reserving(size: int) -> Iterator[None]:
    """Count these bytes as used while they are being allocated."""
    global _reserved
    with _lock:
        check(wanted=size)
        _reserved += size
    try:
        yield
    finally:
        with _lock:
            _reserved -= size


def make_room() -> None:
    for release in on_shortage:
        release()
    give_back()


def give_back() -> None:
    """Free what only cycles hold, and return freed pages to the system: allocators keep them."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    _tell_glibc("malloc_trim", 0)


def use_one_heap() -> None:
    """Arrow and glibc give threads heaps of their own, which `give_back` could not empty.

    Heaps that were made during the imports stay in use, and can keep about 100 MB of free memory.
    Preventing those too returns that memory, but edits then wait longer on a busy server.
    """
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def _tell_glibc(function: str, *args: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*args)
