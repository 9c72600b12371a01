"""The one budget of memory that all visitors share, and what is held against it.

Whatever is counted stays counted for exactly as long as it lives, whoever holds it. Work in
progress is added by the queue, as `knn_core` says what it is about to allocate.
"""

import ctypes
import gc
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType

import numpy as np
import pyarrow

from knn_core.support.checks import InputError

MB = 2**20
BUDGET = int(os.environ.get("KNN_MEMORY_MB", 1500)) * MB
SMALL = 16 * MB  # work beyond this must leave a tenth of the budget to work within it

on_shortage: list[Callable[[], object]] = []  # each lets go of what can be spared

_M_ARENA_MAX = -8
_lock = threading.RLock()
_charges: dict[int, int] = {}  # by the id of their owner
_charged = 0


class NoRoom(InputError):
    """The cause may pass, so the same work can be asked for again."""


def held() -> int:
    return _charged + pyarrow.total_allocated_bytes()


def room_for(size: int) -> int:
    """The bytes that work of this size could have, if nothing else were in progress."""
    return max((BUDGET if size <= SMALL else BUDGET - BUDGET // 10) - held(), 0)


def refusal(label: str, size: int, free: int) -> NoRoom:
    return NoRoom(
        f"{label} would need about {-(-size // MB):,} MB of memory, but only {free // MB:,} MB "
        f"is free of the {BUDGET // MB:,} MB that all visitors share. Use fewer rows or columns, "
        "or leave out columns with many categories."
    )


def charge(owner: object, size: int) -> int:
    """Count these bytes until their owner is gone. Gives the bytes that were not counted yet."""
    global _charged
    with _lock:
        if id(owner) in _charges:
            return 0
        _charges[id(owner)] = size
        _charged += size
    weakref.finalize(owner, _refund, id(owner))
    return size


def _refund(key: int) -> None:
    global _charged
    with _lock:
        size = _charges.pop(key)
        _charged -= size


def charge_result(owner: object, result: object, given: Iterable[object]) -> int:
    """Count a result's arrays, which may outlive its owner, and the rest. Gives the new bytes."""
    seen, waiting, arrays, rest = set(map(id, given)), [result], 0, 0
    while waiting:
        if id(part := waiting.pop()) in seen or isinstance(part, _NOT_OWNED):
            continue
        seen.add(id(part))
        if not isinstance(part, np.ndarray):
            rest += sys.getsizeof(part) if type(part) in _PLAIN else 64
            waiting += gc.get_referents(part)
        elif part.base is not None:
            waiting.append(part.base)
        elif part.nbytes > 4096:
            arrays += charge(part, part.nbytes)
        else:
            rest += part.nbytes
    return arrays + charge(owner, rest)


_PLAIN = {str, list, tuple, dict, set}
_NOT_OWNED = (type, ModuleType, FunctionType, MethodType, bytes)  # a file counts its own bytes


def make_room() -> None:
    for let_go in on_shortage:
        let_go()
    give_back()


def give_back() -> None:
    """Free what only cycles hold, and return freed pages to the system: allocators keep them."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    _tell_glibc("malloc_trim", 0)


def use_one_heap() -> None:
    """Arrow and glibc give threads heaps of their own, which `give_back` could not empty."""
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def _tell_glibc(function: str, *args: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*args)
