"""On the first start, a second process compiles kernels, so that two cores share the work.

The machine code reaches the server through numba's cache. This only saves time: the server runs
every step itself afterwards, and so compiles whatever the other process did not. This file
imports little, so that the process can begin at once.
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

import knn_core
from knn_core.kernels.compiling import would_add_to_cache
from knn_core.maps.tiles import paint_tiles
from knn_core.search import warm_up

_POINTS, _CLASSES = np.array([[0.0, 1], [1, 0], [2, 2]]), [0, 1, 1]


def _leave_one_out() -> None:
    from knn_core.scoring.leave_one_out import predict_own_points
    from knn_core.support.target import Target

    target = Target.of(_CLASSES, "classification")
    next(predict_own_points(_POINTS, target, knn_core.Model(k=1), True))


def _voronoi_cells() -> None:
    from knn_core.maps.voronoi import cell_edges

    cell_edges(_POINTS, _POINTS, "manhattan")


# A page needs the first two before it can show anything. Then come those that a click may need,
# and last the searches of large tables. The server compiles the first, and the process the rest.
STEPS: dict[str, Callable[[], object]] = {
    "the vote": lambda: knn_core.explain(_POINTS, _CLASSES, [1, 1], knn_core.Model(k=1)),
    "the decision maps": lambda: knn_core.vote_maps(_POINTS, _CLASSES, [0], [0], 1),
    "the maps for every k": lambda: knn_core.vote_maps(_POINTS, _CLASSES, [0], [0], 2),
    "the leave-one-out scores": _leave_one_out,
    "the file reader": lambda: knn_core.read_table(b"a,b\n1,2\n3,4"),
    "the Voronoi cells": _voronoi_cells,
    "the distances": lambda: knn_core.distance([0], [1]),
    "the neighbour search": warm_up,
}
_IN_SECOND_PROCESS = list(STEPS)[1:]


@cache
def start() -> subprocess.Popen[bytes] | None:
    """Start the process, unless the cache is already filled or cannot be written."""
    if not would_add_to_cache(paint_tiles):
        return None
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            bufsize=0,  # a buffer has a lock, which a waiting thread would hold as Python ends
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # the server will meet any fault itself
        )
    except OSError:  # no more processes are allowed
        return None


def run(step: str) -> None:
    """Make a step's kernels ready in the server. Run the steps in order, and each only once."""
    process = start()
    if process and process.stdout and step in _IN_SECOND_PROCESS:
        # A page that needs this step then waits for it, and does not compile it a second time.
        with global_compiler_lock:
            process.stdout.readline()  # or the end of the output, if the process has failed
        if step == _IN_SECOND_PROCESS[-1]:
            process.communicate()
    STEPS[step]()


def _compile() -> None:
    """Write a line as each step is finished."""
    threading.Thread(target=_exit_with_the_server, daemon=True).start()
    gc.disable()  # collections would take an eighth of the time
    for step in _IN_SECOND_PROCESS:
        STEPS[step]()
        os.write(sys.stdout.fileno(), b"\n")
    os._exit(0)  # without the collection that Python makes as it ends


def _exit_with_the_server() -> None:
    """However the server ends, and on any system, writing to its pipe then fails."""
    with suppress(OSError):
        while True:
            os.write(sys.stdout.fileno(), b".")
            time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    _compile()
