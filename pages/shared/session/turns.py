"""Pages' scripts run one at a time.

They need the GIL, so thirty at once would finish no sooner, and a figure that a hand is waiting for
would queue behind all thirty each time that it needed the GIL back.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pages.shared.session.queue import wait_for_hands

LONGEST = 0.15  # seconds, after which the next script begins even so

_door = threading.Lock()
_own = threading.local()
_finished = threading.Event()  # by the latest script to be let in
_finished.set()


@contextmanager
def in_turn() -> Iterator[None]:
    _enter()
    try:
        yield
    finally:
        _own.finished.set()
        _own.finished = None


@contextmanager
def standing_aside() -> Iterator[None]:
    """Let other scripts run while this one waits, and then take another turn."""
    if finished := getattr(_own, "finished", None):
        finished.set()
    yield
    if finished:
        _enter()


def _enter() -> None:
    global _finished
    with _door:
        _finished.wait(LONGEST)
        wait_for_hands()
        _finished = _own.finished = threading.Event()
