"""Progress reports from long computations, and the places where they can be stopped."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Progress:
    """Callbacks for the fraction done and for partial results. Either may raise to stop."""

    advance: Callable[[float], None] = _ignore
    show: Callable[[object], None] = _ignore

    def over(self, steps: Sequence[T]) -> Iterator[tuple[T, "Progress"]]:
        """Each step, with a `Progress` for its own share of the work."""
        for place, step in enumerate(steps):
            yield step, self._share(place, len(steps))
            self.advance((place + 1) / len(steps))

    def between(self, start: float, end: float) -> "Progress":
        """For the step that takes the work from one fraction to another."""
        return Progress(lambda done: self.advance(start + (end - start) * done))

    def _share(self, place: int, count: int) -> "Progress":
        return Progress(lambda done: self.advance((place + done) / count))


SILENT = Progress()

_listener: ContextVar[Callable[[], None]] = ContextVar("checkpoints", default=lambda: None)


def checkpoint() -> None:
    """A place where a server may stop the work, in code that has no `Progress`."""
    _listener.get()()


@contextmanager
def checkpoints(listener: Callable[[], None]) -> Iterator[None]:
    """Call `listener` at each checkpoint that this thread reaches within the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
