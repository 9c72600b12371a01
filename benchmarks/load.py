"""A classroom on loopback: thirty visitors through every page together, tuning, and leaving."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.harness import Table, large_table, marked, ms, require
from benchmarks.room import PAGES, memory_of, room
from tests import driver
from tests.client import Client

VISITORS, CLOSED_TABS, AT_ONCE = 30, 2000, 4
MOST_MEMORY, NEAR_IDLE = 2000, 150  # MB


def edit_times(edits: list[float]) -> list[str]:
    middle, late, worst = np.quantile(edits, [0.5, 0.95, 1])
    return [ms(middle), marked(ms(late), late > 0.1), ms(worst)]


def memory_figures(idle: float, sizes: list[int], after: float) -> list[str]:
    peak = max(sizes) / 2**20
    return [
        f"{idle:,.0f}",
        marked(f"{peak:,.0f}", peak > MOST_MEMORY),
        marked(f"{after:,.0f}", after > idle + NEAR_IDLE),
    ]


async def every_page(name: str, *words: object) -> tuple[Table, list[str]]:
    with room(*words) as empty:
        alone = await empty.tour([first := Client(empty.server)])
        await first.close()
    with room(*words) as full, memory_of(full.server.pid) as sizes:
        idle, clients = full.memory, [Client(full.server) for _ in range(VISITORS)]
        async with full.drawing():
            steps = await full.tour(clients)
        memory = memory_figures(idle, sizes, await full.left_by(clients))
    rows = []
    for place, step in steps.items():
        last = marked(f"{step.last:.2f}", step.last > max(3 * alone[place].last, 3))
        each = ms(step.cpu / VISITORS)
        rows.append([place, f"{alone[place].last:.2f}", last, each])
    note = (
        f"Seconds until the whole answer is in, for one visitor and for the last of {VISITORS} who "
        "ask at the same moment, each time on a newly started server. Target: 3× the time alone, "
        "or 3 s."
    )
    columns = ["Page", "Alone", f"Last of {VISITORS}", "CPU for each, ms"]
    table = Table(f"A classroom, on {name}", note, columns, rows)
    return table, [f"Every page, on {name}", *edit_times(full.edits), *memory]


async def tuning() -> list[str]:
    async def tune(client: Client) -> float:
        client.bars = 0
        took = await client.click("search", "start")
        require(client.bars > 1, "everyone sees progress")
        require("With tuning repeated" in client.words("lead"), "everyone's tuning finishes")
        return took

    with room() as full, memory_of(full.server.pid) as sizes:
        idle, clients = full.memory, [Client(full.server) for _ in range(VISITORS)]
        async with full.drawing():
            await full.together(clients, lambda client: client.open("data"))
            await full.together(clients, lambda client: client.upload(large_table(1000, 10)))
            step = await full.together(clients, tune)
        memory = memory_figures(idle, sizes, await full.left_by(clients))
    name = f"{VISITORS} uploads of 1,000 × 10 tuned at once, the last in {step.last:.0f} s"
    return [name, *edit_times(full.edits), *memory]


async def closing_tabs() -> list[str]:
    random, numbers, content = np.random.default_rng(), iter(range(CLOSED_TABS)), large_table(300)

    async def visit(client: Client, number: int) -> None:
        await client.open("data" if number % 10 == 0 else str(random.choice(PAGES)))
        if number % 10 == 0:
            await client.upload(content)
            await client.click("search", "start")

    async def come_and_go(server: driver.Server) -> None:
        for number in numbers:
            client, stay = Client(server), random.exponential(0.6 if number % 10 == 0 else 0.08)
            with suppress(TimeoutError):
                await asyncio.wait_for(visit(client, number), stay)
            await client.close()
            require(not client.faults, "no page fails")

    with room() as full, memory_of(full.server.pid) as sizes:
        idle, stayer = full.memory, Client(full.server)
        await stayer.open()
        async with full.drawing():
            await asyncio.gather(*(come_and_go(full.server) for _ in range(AT_ONCE)))
        await full.tour([stayer])
        memory = memory_figures(idle, sizes, await full.left_by([stayer]))
        require(full.process.cpu_percent(1) < 10, "no work goes on for those who have left")
    return [f"{CLOSED_TABS:,} tabs closed at random moments", *edit_times(full.edits), *memory]


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "class.csv").write_bytes(large_table(20_000))
        tours = asyncio.run(every_page("wine")), asyncio.run(every_page("20,000 × 20", file))
    rows = [*(row for _, row in tours), asyncio.run(tuning()), asyncio.run(closing_tabs())]
    note = (
        "One more visitor draws in the playground throughout: ms from an edit to its answer and "
        "map (target: 95% within 100). The server's memory is in MB (targets: a peak under "
        f"{MOST_MEMORY:,}, and within {NEAR_IDLE} of idle after all have left). The visitors speak "
        "the browser's protocol, and share the server's cores."
    )
    columns = ["While", "Median", "95%", "Worst", "Idle", "Peak", "After"]
    return [*(table for table, _ in tours), Table("Meanwhile", note, columns, rows)]
