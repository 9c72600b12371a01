"""How much memory a kept result holds, by which to decide what to drop first."""

import gc
import sys
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType

import numpy as np

_PLAIN = {str, bytes, list, tuple, dict, set}
_SHARED = (type, ModuleType, FunctionType, MethodType)


def size_of(result: object, besides: object) -> int:
    """About how many bytes would be freed with the result, if `besides` stayed."""
    seen = set[int]()
    for _ in _parts(besides, seen):
        pass
    return sum(map(_own_size, _parts(result, seen)))


def _parts(whole: object, seen: set[int]) -> Iterator[object]:
    waiting = [whole]
    while waiting:
        if id(part := waiting.pop()) not in seen and not isinstance(part, _SHARED):
            seen.add(id(part))
            waiting += [part.base] if isinstance(part, np.ndarray) else gc.get_referents(part)
            yield part


def _own_size(part: object) -> int:
    if isinstance(part, np.ndarray):
        return part.nbytes if part.base is None else 0
    return sys.getsizeof(part) if type(part) in _PLAIN else 64
