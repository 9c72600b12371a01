"""Compile the kernels when the server starts, so that no click has to wait for the compiler."""

import logging
import threading
from contextlib import nullcontext
from functools import cache

import streamlit as st

from pages.shared.server import compiler
from pages.shared.server.compiler import STEPS
from pages.shared.session import allocator, priority

_done = [threading.Event() for _ in STEPS]


@cache
def begin() -> None:
    def work() -> None:
        for step, done in zip(STEPS, _done, strict=True):
            try:
                allocator.prepare()
                compiler.run(step)
            except Exception:  # the page that needs this step will raise the error itself
                logging.getLogger(__name__).exception("Warming up failed")
            done.set()

    threading.Thread(target=work, name="knn-warm-up", daemon=True).start()


def is_done() -> bool:
    return _done[-1].is_set()


def wait_for(last: str) -> None:
    """Hold the page until that step is done, with a progress bar if that takes a while."""
    begin()
    steps = list(STEPS).index(last) + 1
    slot = st.empty()
    for place, name in enumerate(list(STEPS)[:steps]):
        words = f"Preparing {name} for this computer. Only the first start needs this."
        with nullcontext() if _done[place].is_set() else priority.letting_others_run():
            while not _done[place].wait(0.6):
                slot.progress((place + 0.5) / steps, words)
    slot.empty()
