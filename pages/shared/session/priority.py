"""Gives edits priority over all other work, and runs the pages' scripts one at a time.

Scripts need the GIL, so running thirty at once would finish no sooner. An edit would also wait for
all thirty each time that it needed the GIL.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST = 0.15  # seconds, after which the next script starts anyway
LONGEST_FOR_EDITS = 0.05  # seconds for which other work waits for edits at one time

last_edit = 0.0
_edits = 0  # in progress
_edits_changed = threading.Condition()

_queue = threading.Lock()
_this_thread = threading.local()
_finished = threading.Event()  # set when the latest script to start has finished
_finished.set()


@contextmanager
def answering_edit() -> Iterator[None]:
    """Mark the block as an edit, which other work waits for."""
    global last_edit, _edits
    with _edits_changed:
        last_edit, _edits = time.monotonic(), _edits + 1
    _this_thread.is_answering = True
    try:
        yield
    finally:
        _this_thread.is_answering = False
        with _edits_changed:
            _edits -= 1
            if not _edits:
                _edits_changed.notify_all()


def wait_for_edits(longest: float = LONGEST_FOR_EDITS) -> None:
    """A thread that is answering an edit does not wait, because it would wait for itself."""
    if _edits and not getattr(_this_thread, "is_answering", False):
        with _edits_changed:
            _edits_changed.wait_for(lambda: not _edits, min(longest, LONGEST_FOR_EDITS))


@contextmanager
def one_script_at_a_time() -> Iterator[None]:
    """Run the block after the script that started before it."""
    _wait_in_queue()
    try:
        yield
    finally:
        _this_thread.finished.set()
        _this_thread.finished = None


@contextmanager
def letting_others_run() -> Iterator[None]:
    """Let other scripts run while this one waits. Afterwards, this one queues again."""
    if finished := getattr(_this_thread, "finished", None):
        finished.set()
    yield
    if finished:
        _wait_in_queue()


def _wait_in_queue() -> None:
    global _finished
    with _queue:
        _finished.wait(LONGEST)
        wait_for_edits()
        _finished = _this_thread.finished = threading.Event()
