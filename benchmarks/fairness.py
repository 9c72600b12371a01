"""One visitor's tuning, while others do their best to take the processor."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from benchmarks.harness import Table, large_table, marked, require
from benchmarks.room import Room, room
from tests.client import Client

ROWS, MOST = 10_000, 2  # the most times its fair share that a job may take


async def restarting(client: Client) -> None:
    for sent in ("start", "stop"):
        await client.edit({"element": "search", "sent": sent})
        await asyncio.sleep(0.15 if sent == "start" else 0)


async def tuning(client: Client) -> None:
    await client.upload(large_table(ROWS))
    await client.click("search", "start")


async def on_dimensions(client: Client) -> None:
    await client.open("data")
    await client.upload(large_table(ROWS))
    await client.open("dimensions")


async def with_a_file(full: Room) -> Client:
    await (client := Client(full.server)).open("data")
    await client.upload(large_table(ROWS))
    return client


async def tune(full: Room, client: Client) -> tuple[float, float]:
    """The seconds that it takes, and the server's CPU seconds meanwhile."""
    step = await full.together([client], lambda client: client.click("search", "start"))
    require("With tuning repeated" in client.words("lead"), "the tuning finishes")
    return step.last, step.cpu


async def among(count: int, act: Callable[[Client], Awaitable[None]]) -> list[str]:
    async def repeat(client: Client) -> None:
        while True:
            await act(client)

    with room() as full:
        await tune(full, await with_a_file(full))
        alone, cpu = await tune(full, await with_a_file(full))
        own, *others = [await with_a_file(full) for _ in range(count + 1)]
        tasks = [asyncio.create_task(repeat(client)) for client in others]
        await asyncio.sleep(1)
        took, _ = await tune(full, own)
        require(not any(task.done() for task in tasks), "the others keep going")
        for task in tasks:
            task.cancel()
    fair = max(alone, cpu * (count + 1) / (os.cpu_count() or 1))
    ratio = marked(f"{took / fair:.1f}×", took > MOST * fair)
    return [f"{alone:.1f}", f"{fair:.1f}", f"{took:.1f}", ratio]


def run() -> list[Table]:
    cases = {
        "6 start and stop tuning": (6, restarting),
        "6 upload and tune, again and again": (6, tuning),
        "6 upload and open Dimensions, again and again": (6, on_dimensions),
        "29 upload and tune, again and again": (29, tuning),
    }
    rows = [[name, *asyncio.run(among(*case))] for name, case in cases.items()]
    note = (
        f"Seconds to tune a table of {ROWS:,} × 20. The fair time is its CPU time alone, times the "
        f"visitors, over the cores. Target: at most {MOST}× that."
    )
    return [Table("Fair shares", note, ["While", "Alone", "Fair", "Taken", "Ratio"], rows)]
