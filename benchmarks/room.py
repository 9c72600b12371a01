"""A server on loopback, and visitors who act in it together."""

import asyncio
import math
import os
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import psutil

from benchmarks.harness import require
from pages.shared.session.canvas import OPENING
from tests import driver
from tests.client import Client

PAGES = ("", "lesson", "data", "scaling", "choosing-k", "dimensions", "images", "kd-tree")
KEPT = 4  # seconds for which the server keeps a closed tab's data


@dataclass(frozen=True)
class Step:
    """What one page or tab cost."""

    last: float  # seconds until the last visitor had the whole answer
    cpu: float
    edits: list[float]  # seconds that each of the playground's took meanwhile


class Room:
    """A server, with one visitor who draws in the playground whatever the others do."""

    def __init__(self, server: driver.Server) -> None:
        self.server, self.process = server, psutil.Process(server.pid)
        self.drawer, self.edits = Client(server), list[float]()
        self._placed = list[list[float]]()

    @property
    def memory(self) -> float:
        return _resident([self.process, *self.process.children()]) / 2**20

    async def together(self, clients: list[Client], act: Callable[[Client], Awaitable]) -> Step:
        cpu, edits = sum(self.process.cpu_times()[:2]), len(self.edits)
        times = await asyncio.gather(*map(act, clients))
        faults = {fault for client in clients for fault in client.faults}
        faults |= {said for client in clients for said in client.alerts if "memory" in said}
        require(not faults, f"nothing fails or is refused: {faults}")
        return Step(max(times), sum(self.process.cpu_times()[:2]) - cpu, self.edits[edits:])

    async def tour(self, clients: list[Client]) -> dict[str, Step]:
        steps = {}
        for path in PAGES:
            steps[f"/{path}"] = await self.together(clients, lambda c, path=path: c.open(path))  # type: ignore[misc]
            for tab in clients[0].tabs[1:]:
                step = await self.together(clients, lambda c, tab=tab: c.open_tab(tab))  # type: ignore[misc]
                steps[f"/{path}: {tab}"] = step
        return steps

    @asynccontextmanager
    async def drawing(self) -> AsyncIterator[None]:
        """Add a point, or take it back, four times a second. None may be lost."""
        await self.drawer.open()
        await self.drawer.edit({"canvas": True, "op": "clear"})
        await self._add(OPENING.drawing.points.tolist())
        done = asyncio.Event()

        async def draw() -> None:
            random = np.random.default_rng()
            while not done.is_set():
                if len(self._placed) > len(OPENING.drawing) + 20:
                    await self.drawer.edit({"canvas": True, "op": "undo"})
                    self._placed.pop()
                self.edits.append(await self._add([random.uniform(0, 7, 2).round(2).tolist()]))
                await asyncio.sleep(0.25)

        task = asyncio.create_task(draw())
        yield
        done.set()
        await task
        shown = self.drawer.part("playground", "drawing")
        own = np.column_stack([shown["x"], shown["y"]]).tolist() == self._placed
        require(own and not self.drawer.faults, "the canvas holds its own points, and no others")
        await self.drawer.close()

    async def _add(self, points: list[list[float]]) -> float:
        self._placed += points
        edit = {"canvas": True, "op": "add", "points": points, "target": len(self._placed) % 2}
        return await self.drawer.edit(edit)

    async def left_by(self, clients: list[Client]) -> float:
        """The server's memory, once it has had time to forget them."""
        for client in clients:
            await client.close()
        await asyncio.sleep(KEPT + 4)
        return self.memory


@contextmanager
def room(*words: object) -> Iterator[Room]:
    env = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(KEPT)}
    with tempfile.TemporaryFile("w+") as log:
        with driver.serve([*driver.APP, *map(str, words)], env=env, stderr=log) as server:
            wait_until_idle(server.pid)
            yield Room(server)
        log.seek(0)
        require("Traceback" not in (said := log.read()), f"no fault is logged:\n{said[-5000:]}")


def wait_until_idle(pid: int) -> None:
    """A teacher starts the server before the class comes in."""
    process, deadline = psutil.Process(pid), time.monotonic() + 300
    while process.cpu_percent(0.5) > 3 and time.monotonic() < deadline:
        pass


def _resident(family: list[psutil.Process]) -> int:
    """The libraries that the workers share with the first process are counted once."""
    total = family[0].memory_info().rss
    for worker in family[1:]:
        with suppress(psutil.NoSuchProcess):
            found = worker.memory_info()
            total += found.rss - getattr(found, "shared", 0)
    return total


@contextmanager
def memory_of(pid: int, cap: float = math.inf) -> Iterator[list[int]]:
    """A server's resident memory with its workers', from now until the block ends.

    Past `cap` bytes the server is killed, as the system would kill it in a container.
    """
    process, done = psutil.Process(pid), threading.Event()
    sizes = [_resident([process, *process.children()])]

    def watch() -> None:
        family = [process]
        while not done.wait(0.01) and sizes[-1] <= cap:
            if len(sizes) % 20 == 1:  # listing them is slow
                family = [process, *process.children()]
            sizes.append(_resident(family))
        if sizes[-1] > cap:
            process.kill()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        done.set()
        watcher.join()
