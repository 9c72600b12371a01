"""Dependency tracking: a figure, or a page's script, runs again when something it read changes.

Whatever can change is read through `watch`, so no code has to declare what it depends on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Reads:
    """What one piece of code has read, each with the value that it saw."""

    seen: list[tuple[Callable[[], Any], Any]] = field(default_factory=list)
    k: int | None = None  # the value of any k slider among them

    @property
    def stale(self) -> bool:
        for get, then in self.seen:  # noqa: SIM110 (every edit runs this for every part)
            if (now := get()) is not then and now != then:
                return True
        return False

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


class Derived(Generic[T]):
    """A value that several live functions need. Call it, and follow whatever `compute` reads.

    Only the latest value is kept, so this suits what changes with every edit of a drag.
    """

    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute = compute
        self._latest: tuple[Reads, T] | None = None

    def __call__(self) -> T:
        latest = self._latest
        reads = latest[0] if latest and not latest[0].stale else Reads()
        try:
            if not latest or reads is not latest[0]:
                with reads.recording():
                    latest = self._latest = reads, self._compute()
            return latest[1]
        finally:  # after an error too, since a change to what was read may put that right
            if caller := _current.get():
                caller.seen += reads.seen
                caller.k = reads.k or caller.k


def follows_k(k: int) -> int:
    """Have the figure that is being computed say, in `data-k`, that it shows this k."""
    if reads := _current.get():
        reads.k = k
    return k
