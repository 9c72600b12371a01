"""Files that could take a server's memory, each beside a visitor who goes on working."""

import asyncio
import io
import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.harness import Table, large_table, ms, require
from benchmarks.room import memory_of, room
from tests.client import Client
from tests.table.samples import shared_xlsx

CAP = 1950  # MB
LABORATORIES = ("scaling", "choosing-k", "dimensions", "kd-tree")
random = np.random.default_rng()


def sparse_arff(rows: int, columns: int) -> bytes:
    head = [f"@attribute x{n} numeric" for n in range(columns - 1)]
    lines = []
    for label in random.choice(["a", "b"], rows):
        places = np.sort(random.choice(columns - 1, 6, replace=False))
        lines.append(
            "{" + "".join(f"{n} {n % 9 + 1}," for n in places) + f"{columns - 1} {label}}}"
        )
    return "\n".join(["@relation r", *head, "@attribute class {a,b}", "@data", *lines]).encode()


def parquet(rows: int, columns: int) -> bytes:
    table = pd.DataFrame(random.integers(0, 4, (rows, columns - 1)) * 1.5).add_prefix("x")
    table.assign(label=table.x0 + table.x1 > random.normal(4, 2, rows)).to_parquet(
        file := io.BytesIO()
    )
    return file.getvalue()


def categories(rows: int, columns: int) -> bytes:
    words = [first + second for first in "bcdfghjklm" for second in "aeiouy"]
    table = pd.DataFrame(random.choice(words, (rows, columns))).add_prefix("x")
    return table.assign(label=random.choice(["a", "b"], rows)).to_csv(index=False).encode()


def short_rows(rows: int, columns: int) -> bytes:
    return ",".join(f"c{n}" for n in range(columns)).encode() + b"\n1,2" * rows


# Each is uploaded by so many visitors at once.
FILES: dict[str, tuple[Callable[[], bytes], int]] = {
    "`.xlsx`: 20,000 rows share a cell of 32,000 characters": (
        lambda: shared_xlsx(20_000, "word " * 6400),
        3,
    ),
    "The same with 100,000 rows": (lambda: shared_xlsx(100_000, "word " * 6400), 1),
    "Sparse ARFF, 25,000 × 2,000": (lambda: sparse_arff(25_000, 2000), 1),
    "Parquet, 1,000,000 × 37": (lambda: parquet(1_000_000, 37), 1),
    "CSV: 25,000 short rows under 2,000 names": (lambda: short_rows(25_000, 2000), 3),
    "CSV: 20,000 × 200 columns of 60 categories": (lambda: categories(20_000, 200), 1),
    "CSV: 1,000,000 × 10": (lambda: large_table(1_000_000, 10), 3),
}


def outcome(client: Client) -> str:
    """The score on the visitor's own file, or the start of the reason why there is none."""
    lead = client.words("lead")
    if "cultivar" not in lead and re.search(r"\d\.\d{3}", lead):
        return "scored"
    require(client.alerts, "a file that is not scored gets a reason")
    if any("needs more memory" in said for said in client.alerts):
        return "refused: memory"
    return "refused: a limit" if "limit" in "".join(client.alerts) else "refused: its contents"


async def upload(name: str, content: bytes, count: int) -> list[str]:
    async def visit(client: Client) -> tuple[float, str]:
        await client.open("data")
        took, result = await client.upload(content), outcome(client)
        for page in LABORATORIES:
            await client.open(page)
        return took, result

    with room() as full, memory_of(full.server.pid, CAP * 2**20) as sizes:
        clients, other = [Client(full.server) for _ in range(count)], Client(full.server)
        async with full.drawing():
            times, results = zip(*await asyncio.gather(*map(visit, clients)), strict=True)
        await other.open("data")
        await other.upload(large_table(2000))
        require(outcome(other) == "scored", "another visitor's own table is then scored")
        require(not any(client.faults for client in clients), "no page fails")
        await full.left_by([*clients, other])
    said = "; ".join(f"{results.count(one)} {one}" for one in sorted(set(results)))
    peak, late = max(sizes) / 2**20, np.quantile(full.edits, 0.95)
    return [
        name,
        f"{len(content) / 2**20:.1f}",
        said,
        f"{max(times):.1f}",
        f"{peak:,.0f}",
        ms(late),
    ]


def run() -> list[Table]:
    rows = [asyncio.run(upload(name, make(), count)) for name, (make, count) in FILES.items()]
    note = (
        f"Each file goes to a new server, which is killed if it and its workers pass {CAP:,} MB. "
        "Its visitors upload it at once and then open four laboratories, while another draws in "
        "the playground. Afterwards, one more must get a score on a table of her own."
    )
    columns = ["File", "MB", "Outcome", "Seconds", "Peak, MB", "95% of the other's edits, ms"]
    return [Table("The memory budget", note, columns, rows)]
