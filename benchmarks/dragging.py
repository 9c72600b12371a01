"""A class drags in the playground, all at once and as fast as the server answers."""

import asyncio
import json
import time
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import Table, marked, ms, require
from benchmarks.room import Room, room
from knn_core import plain
from pages.shared.figures import plane
from pages.shared.figures.marks import SHADES
from tests.client import Client
from tests.visitor import pixels

POINTS, K, SECONDS = 300, 5, 8
FEWEST_PIXELS = 10_000


@dataclass(frozen=True)
class Case:
    name: str
    visitors: int
    kind: str  # of canvas
    op: str
    target: float | None = None  # seconds, at the 95th percentile


CASES = (
    Case("A point", 1, "classes", "move"),
    Case("A point", 30, "classes", "move", 0.1),
    Case("A point of a regression", 1, "values", "move"),
    Case("A point of a regression", 30, "values", "move", 0.1),
    Case("The query", 1, "classes", "query"),
    Case("The query", 100, "classes", "query", 0.25),
)


class Dragger:
    """A visitor with points of her own, so that no result of another's is of use."""

    def __init__(self, client: Client, case: Case, seed: int) -> None:
        self.client, self.case, self.random = client, case, np.random.default_rng(seed)
        self.targets = np.arange(POINTS) % 3
        centres = np.array([[4, 3], [6, 5], [8, 3]])[self.targets]
        self.points = self.random.normal(centres, 1.2).round(2)
        self.place = self.points[0].tolist()
        self.times, self.maps = list[float](), list[str]()

    async def draw(self) -> None:
        await self._edit("clear", kind=self.case.kind)
        for target in range(3):
            await self._edit("add", points=self.points[target::3].tolist(), target=target)
        order = np.argsort(self.targets, kind="stable")
        self.points, self.targets = self.points[order], self.targets[order]
        await self.client.settle()

    async def drag(self, until: float) -> None:
        """Keep one edit in flight. Maps are only kept here, since reading them would take time."""
        while time.perf_counter() < until:
            start, self.place = self.place, self.random.uniform(1, 7, 2).round(2).tolist()
            moved = {"row": 0, "from": start} if self.case.op == "move" else {}
            self.times.append(await self._edit(self.case.op, to=self.place, held=True, **moved))
            self.maps.append(self.client.parts["playground"]["map"])
        if self.case.op == "move":
            self.points[0] = self.place

    async def release(self) -> float:
        return await self._edit("release")

    def check(self) -> int:
        """Compare what is shown with the plain method, and give the map's pixels."""
        drawing, image = (self.client.part("playground", part) for part in ("drawing", "map"))
        shown = np.column_stack([drawing["x"], drawing["y"]])
        require(np.array_equal(shown, self.points), "each visitor sees her own points")
        if self.case.op == "query":
            query = self.client.part("playground", "answer")["query"]
            require(query == self.place, "the answer is for the latest query")
        codes = pixels(image)
        xs, ys = plane.pixel_centres(image["ranges"], image["width"], image["height"])
        near = np.abs(xs - self.place[0]).argmin(), np.abs(ys - self.place[1]).argmin()
        for i, j in [near, *self.random.integers(0, [len(xs), len(ys)], (30, 2))]:
            places = plain.take(plain.measure(self.points, np.array([xs[i], ys[j]])), K)
            if self.case.kind == "classes":
                right = codes[j, i] // SHADES == np.bincount(self.targets, places).argmax()
            else:  # 64 steps from 0 to 10
                right = abs(codes[j, i] - places @ self.targets / K * 6.3) < 0.501
            require(right, "the map agrees with the plain method")
        return codes.size

    async def _edit(self, op: str, **more: object) -> float:
        return await self.client.edit({"element": "playground", "canvas": True, "op": op, **more})


async def measure(server: Room, case: Case) -> list[object]:
    clients = [Client(server.server) for _ in range(case.visitors)]
    draggers = [Dragger(client, case, seed) for seed, client in enumerate(clients)]
    await server.together(clients, Client.open)
    await asyncio.gather(*(each.draw() for each in draggers))

    await asyncio.sleep(1.5)  # until those of the case before no longer count as editing
    before, until = sum(server.process.cpu_times()[:2]), time.perf_counter() + SECONDS
    await asyncio.gather(*(each.drag(until) for each in draggers))
    cpu = sum(server.process.cpu_times()[:2]) - before
    for each in draggers:
        each.check()
    released = max(await asyncio.gather(*(each.release() for each in draggers)))
    full = min(each.check() for each in draggers)
    for client in clients:
        require(not client.faults, "no edit fails")
        await client.close()

    images = map(json.loads, {text for each in draggers for text in each.maps})
    held = min(image["width"] * image["height"] for image in images)
    require(held >= FEWEST_PIXELS, f"a held map has at least {FEWEST_PIXELS:,} pixels")
    require(full >= 0.99 * plane.PIXELS, "the full map comes on release")
    times = [seconds for each in draggers for seconds in each.times]
    middle, late = np.quantile(times, [0.5, 0.95])
    is_missed = case.target and late > case.target
    replies = ms(middle), marked(ms(late), is_missed), ms(cpu / len(times))
    return [case.name, case.visitors, *replies, f"{held:,}", f"{full:,}", ms(released)]


def run() -> list[Table]:
    with room() as server:
        rows = [asyncio.run(measure(server, case)) for case in CASES]
    note = (
        f"Each visitor has {POINTS} points of her own, and sends her next edit as soon as the last "
        f"is answered, for {SECONDS} s. Then all let go at the same moment. Times are in ms, from "
        "an edit to its reply. Targets, at the 95th percentile: 100 for 30 who drag a point, and "
        "250 for 100 who drag the query. The visitors speak the browser's protocol, and share the "
        "server's cores."
    )
    columns = [
        *("Dragged", "Visitors", "Median", "95%", "Server CPU per edit"),
        *("Fewest pixels while held", "Pixels on release", "Last release"),
    ]
    return [Table("Dragging together", note, columns, rows)]
