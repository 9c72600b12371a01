"""Edits go before all other work, and pages' scripts run one at a time.

Scripts need the GIL, so thirty at once would finish no sooner, and an edit would queue behind all
thirty each time that it needed the GIL back.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST = 0.15  # seconds, after which the next script begins even so
LONGEST_FOR_EDITS = 0.05  # seconds for which other work waits for them at one time

last_edit = 0.0
_edits = 0  # in progress
_edits_changed = threading.Condition()

_door = threading.Lock()
_own = threading.local()
_finished = threading.Event()  # by the latest script to be let in
_finished.set()


@contextmanager
def answering_edit() -> Iterator[None]:
    """Work that a visitor's pointer is waiting for."""
    global last_edit, _edits
    with _edits_changed:
        last_edit, _edits = time.monotonic(), _edits + 1
    try:
        yield
    finally:
        with _edits_changed:
            _edits -= 1
            if not _edits:
                _edits_changed.notify_all()


def wait_for_edits(longest: float = LONGEST_FOR_EDITS) -> None:
    if _edits:
        with _edits_changed:
            _edits_changed.wait_for(lambda: not _edits, min(longest, LONGEST_FOR_EDITS))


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
        wait_for_edits()
        _finished = _own.finished = threading.Event()
