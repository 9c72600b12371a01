"""Compile the kernels when the server starts, so that no click has to wait for the compiler."""

import logging
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache

import numpy as np
import streamlit as st

from knn_core import Model, explain, read_table, search, vote_maps
from knn_core.distance import distance
from knn_core.maps import voronoi
from knn_core.scoring.leave_one_out import predict_own_points
from knn_core.support.target import Target
from pages.shared.session import turns

_POINTS, _CLASSES = np.array([[0.0, 1], [1, 0], [2, 2]]), Target.of([0, 1, 1], "classification")

# The playground needs the first two before it can show anything. Then come the quick ones, which a
# click there may need, and last the search, for which every other page waits.
STEPS: dict[str, Callable[[], object]] = {
    "the vote": lambda: explain(_POINTS, _CLASSES.values, [1, 1], Model(k=1)),
    "the decision maps": lambda: vote_maps(_POINTS, _CLASSES.values, [0], [0], 1),
    "the file reader": lambda: read_table(b"a,b\n1,2\n3,4"),
    "the cells": lambda: voronoi.cell_edges(_POINTS, _POINTS, "manhattan"),
    "the distances": lambda: distance([0], [1]),
    "the left-out scores": lambda: next(predict_own_points(_POINTS, _CLASSES, Model(k=1), True)),
    "the neighbour search": search.warm_up,
}
_done = [threading.Event() for _ in STEPS]


@cache
def begin() -> None:
    def work() -> None:
        for step, done in zip(STEPS.values(), _done, strict=True):
            try:
                step()
            except Exception:  # the page that needs this step will meet the fault itself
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
        words = f"Compiling {name} for this computer. Only the first start needs this."
        with nullcontext() if _done[place].is_set() else turns.standing_aside():
            while not _done[place].wait(0.6):
                slot.progress((place + 0.5) / steps, words)
    slot.empty()
