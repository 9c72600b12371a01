"""Who read what: how a figure, or a page's script, comes to be run again when its inputs change.

Whatever can change is read through `watch`. Nothing declares what it depends on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Reads:
    """What one piece of code has read, each with the value that it saw."""

    seen: list[tuple[Callable[[], Any], Any]] = field(default_factory=list)
    k: int | None = None  # the value of any k slider among them

    @property
    def stale(self) -> bool:
        return any((now := get()) is not then and now != then for get, then in self.seen)

    @contextmanager
    def recording(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Reads | None] = ContextVar("reads", default=None)


def watch(get: Callable[[], T]) -> T:
    """`get()`, which must be cheap. The caller runs again when it would give something else."""
    value = get()
    if reads := _current.get():
        reads.seen.append((get, value))
    return value


def follows_k(k: int) -> int:
    """Have the figure that is being computed say, in `data-k`, that it shows this k."""
    if reads := _current.get():
        reads.k = k
    return k
