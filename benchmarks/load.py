"""A classroom on loopback: thirty visitors drawing at once, and one more with a large file.

Thirty browsers would need more cores than the server. So each visitor is a client that opens a
real Streamlit session, finds its playground there, and speaks to it as the browser does.
"""

import asyncio
import json
import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import Table, ms, require
from pages.shared.session.canvas import OPENING
from tests import driver

VISITORS, EVERY, EDITS = 30, 2.0, 20
PHASES = (*["Drawing"] * 7, "Drawing, beside a 100,000-row job")


@dataclass
class Visitor:
    session: ClientConnection
    canvas: ClientConnection
    placed: list[list[float]] = field(default_factory=list)
    drawing: dict[str, list[float]] = field(default_factory=dict)
    mapped: asyncio.Event = field(default_factory=asyncio.Event)
    received: int = 0

    @classmethod
    async def arrive(cls, port: int) -> "Visitor":
        address = f"ws://127.0.0.1:{port}"
        session = await connect(f"{address}/_stcore/stream", proxy=None, max_queue=None)
        await session.send(BackMsg(rerun_script=ClientState()).SerializeToString())
        async for raw in session:
            element = ForwardMsg.FromString(raw).delta.new_element
            require(not element.HasField("exception"), "the page runs without an error")
            if element.HasField("bidi_component"):
                break
        token = json.loads(element.bidi_component.json)["data"]["token"]
        canvas = await connect(f"{address}/knn/live/{token}?browser=load", proxy=None)
        await canvas.send(json.dumps([{"op": "size", "size": [790, 440]}]))
        return cls(session, canvas)

    async def listen(self) -> None:
        async for message in self.canvas:
            self.received += len(message)
            if isinstance(message, bytes):
                head = json.loads(message[: message.index(b"\n")])
                if (head["k"], head["points"]) == (5, len(OPENING.drawing) + len(self.placed)):
                    self.mapped.set()
            else:
                said = json.loads(message)
                require("notice" not in said, "no edit is refused")
                self.drawing = said.get("state", {}).get("drawing", self.drawing)

    async def draw(self) -> list[float]:
        """Place a point every two seconds, and time each until its new boundary has come."""
        random, delays = np.random.default_rng(), []
        await asyncio.sleep(random.uniform(0, EVERY))
        for _ in range(EDITS):
            self.placed.append(random.uniform(0, (10, 7)).tolist())
            edit = {"op": "add", "points": self.placed[-1:], "target": int(random.integers(2))}
            self.mapped.clear()
            start = time.perf_counter()
            await self.canvas.send(json.dumps([edit | {"number": len(self.placed)}]))
            await asyncio.wait_for(self.mapped.wait(), 30)
            delays.append(time.perf_counter() - start)
            await asyncio.sleep(EVERY - delays[-1])
        shown = np.column_stack([self.drawing["x"], self.drawing["y"]]).tolist()
        own = OPENING.drawing.points.tolist() + self.placed
        require(shown == own, "a visitor's canvas holds all of their own points, and no others")
        return delays


def large_job(url: str, content: bytes, until: float) -> None:
    """In a real browser, upload the file, score it and choose k, until the time is up."""
    with driver.chromium() as browser:
        while time.monotonic() < until:
            page = browser.new_page(viewport=driver.LAPTOP)
            page.goto(url + "data")
            file = {"name": "large.csv", "mimeType": "text/csv", "buffer": content}
            page.locator("input[type=file]").first.set_input_files(file)  # type: ignore[arg-type]
            page.get_by_text("70,000").first.wait_for(timeout=120_000)
            for title in ("Your data", "Choosing k"):
                driver.go_to(page, title)
                page.wait_for_selector(
                    "[data-testid=stProgress]", state="detached", timeout=300_000
                )
            require(not page.get_by_test_id("stException").count(), "the large job has no error")
            page.close()


async def classroom(server: driver.Server) -> list[list[str]]:
    random = np.random.default_rng()
    table = pd.DataFrame(random.normal(size=(100_000, 20)).round(4)).add_prefix("x")
    content = (
        table.assign(label=np.where(table.x0 > table.x1, "a", "b")).to_csv(index=False).encode()
    )

    visitors = await asyncio.gather(*(Visitor.arrive(server.port) for _ in range(VISITORS)))
    listening = [asyncio.create_task(visitor.listen()) for visitor in visitors]
    await asyncio.wait([asyncio.create_task(each.mapped.wait()) for each in visitors], timeout=60)
    blank = [visitor.received for visitor in visitors if not visitor.mapped.is_set()]
    require(not blank, f"every visitor gets a first map (bytes received by the others: {blank})")
    rows = []
    for phase in PHASES:
        start, before = time.monotonic(), sum(visitor.received for visitor in visitors)
        until = start + (EVERY * (EDITS - 2) if "job" in phase else 0)
        job = asyncio.to_thread(large_job, server.url, content, until)
        drawing = asyncio.gather(*(visitor.draw() for visitor in visitors))
        delays, _ = await asyncio.gather(drawing, job)
        middle, late, worst = np.quantile(delays, [0.5, 0.95, 1])
        traffic = (sum(visitor.received for visitor in visitors) - before) / (EVERY * EDITS)
        memory = psutil.Process(server.pid).memory_info().rss
        times = [ms(middle), ms(late) + " (miss)" * int(late > 1), ms(worst)]
        rows.append([phase, *times, f"{traffic / 1e6:.1f}", f"{memory / 1e6:,.0f}"])
    require(not any(task.done() for task in listening), "every connection stays open")
    return rows


def run() -> list[Table]:
    with driver.serve() as server:
        rows = asyncio.run(classroom(server))
    note = (
        f"{VISITORS} visitors, each a real session, place a point every {EVERY:g} s through "
        f"{len(PHASES)} spells of {EVERY * EDITS:g} s. The time is from sending an edit to "
        "receiving the current k's full map (target: 95% within 1,000 ms). After each spell "
        "every canvas must hold exactly its own visitor's points. The job is a real browser that "
        "keeps uploading 100,000 × 20 rows, scoring them and choosing k. All share the same cores."
    )
    columns = ["Spell", "Median, ms", "95%, ms", "Worst, ms", "Sent, MB/s", "Server's memory, MB"]
    return [Table("A classroom", note, columns, rows)]
