"""Files are read in other processes, which can be measured and ended at any moment.

A small or damaged file can make a library allocate gigabytes in one call, or abort. That then costs
a worker, and not the server. Calls and results are pickled through pipes, never through the disk.

A pool from the standard library cannot end one call, and would run the app's script in each worker.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import psutil

from knn_core.support.checks import InputError
from knn_core.support.progress import checkpoint
from knn_core.table import read_table
from pages.shared.session import memory

R = TypeVar("R")

MOST = 4
STARTING = 2.0  # seconds: about what a new worker takes, and so how long to wait for a busy one
IDLE_SIZE = 150 * memory.MB  # about what a new worker holds
WATCHING = 0.005  # seconds between measurements

_lock = threading.Lock()
_all: set["_Worker"] = set()
_idle = queue.SimpleQueue["_Worker"]()
_pipes = ThreadPoolExecutor(MOST, thread_name_prefix="knn-worker")


def call(function: Callable[..., R], *args: object) -> R:
    """`function(*args)` in a worker. Raises MemoryError if that outgrows the free memory."""
    worker = _take()
    try:
        exchange = _pipes.submit(worker.exchange, function, args)
        while not wait([exchange], WATCHING).done:
            memory.check(held=worker.growth)
            checkpoint()
        result, error = exchange.result()
    except BaseException:
        worker.end()
        raise
    if _idle.empty():
        _idle.put(worker)
    else:
        worker.end()
    if error:
        raise error[0](error[1])
    return result


def keep_one_ready() -> None:
    with _lock:
        if not _all:
            _idle.put(_Worker())


def _take() -> "_Worker":
    asked = time.monotonic()
    while True:
        keep_one_ready()
        with suppress(queue.Empty):
            if (worker := _idle.get(timeout=10 * WATCHING)).is_alive:
                return worker
            worker.end()
        checkpoint()
        with _lock:
            since = max(asked, *(each.started for each in _all), 0)
            if time.monotonic() - since > STARTING and len(_all) < MOST:
                memory.check(wanted=IDLE_SIZE)
                return _Worker()


class _Worker:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self._child = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[3],
            start_new_session=True,  # so that Ctrl+C reaches only the server
        )
        self._process: psutil.Process | None = None
        self._idle_size = 0
        _all.add(self)
        self._started_up = _pipes.submit(self._handshake)

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    @property
    def growth(self) -> int:
        return memory.resident(self._process) - self._idle_size if self._process else 0

    def _handshake(self) -> None:
        """Read the worker's process id. On Windows, the child process is only its launcher."""
        assert self._child.stdout
        process = psutil.Process(pickle.load(self._child.stdout))
        with _lock:
            if self in _all:
                self._idle_size, self._process = memory.resident(process), process
                memory.workers.add(process)

    def exchange(self, function: Callable[..., object], args: tuple) -> Any:
        assert self._child.stdin and self._child.stdout
        self._started_up.result()
        try:
            pickle.dump((function, args), self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            return _Unpickler(self._child.stdout, args).load()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError(
                "The file could not be read. It is damaged, or too large for this computer's "
                "memory. Open it and save a new copy, as a CSV file if you can."
            ) from None

    def end(self) -> None:
        with _lock:
            _all.discard(self)
        for process in filter(None, (self._process, self._child)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._child.wait()
        memory.workers.discard(self._process)
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()


class _Pickler(pickle.Pickler):
    """If a result holds the bytes of the file that was read, a reference is sent instead."""

    def __init__(self, file: IO[bytes], args: tuple) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._places = {id(arg): at for at, arg in enumerate(args) if isinstance(arg, bytes)}

    def persistent_id(self, value: object) -> int | None:
        return self._places.get(id(value))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], args: tuple) -> None:
        super().__init__(file)
        self._args = args

    def persistent_load(self, place: int) -> object:
        return self._args[place]


def _answer_one(calls: IO[bytes], results: IO[bytes]) -> None:
    function, args = pickle.load(calls)
    answer: tuple[object, tuple[type[Exception], str] | None]
    try:
        answer = function(*args), None
    except (InputError, MemoryError) as error:
        answer = None, (InputError if isinstance(error, InputError) else MemoryError, str(error))
    except Exception:
        answer = None, (RuntimeError, traceback.format_exc())
    _Pickler(results, args).dump(answer)
    results.flush()


def _serve() -> None:
    """Answer calls until the server closes the pipe, as it does however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # an abort must not write a visitor's file to disk
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # or a library's print would be a result
    memory.use_one_heap()
    read_table(b"a,b\n1,2\n3,4")
    gc.freeze()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        pickle.dump(os.getpid(), results)
        results.flush()
        while True:
            _answer_one(sys.stdin.buffer, results)
            memory.give_back()
    os._exit(0)  # without trying again to flush a broken pipe


if __name__ == "__main__":
    _serve()
