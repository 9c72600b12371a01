"""Timing and reporting, shared by the benchmarks. Servers and browsers are in `tests.driver`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    title: str
    note: str  # the method, and the target
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        return f"## {self.title}\n\n{self.note}\n\n{body}\n"


def timed(work: Callable[[], T], repeats: int = 5, budget: float = 3) -> tuple[float, T]:
    """The median seconds of up to `repeats` calls after a warm-up, and the last result.

    Repeating stops once `budget` seconds are spent.
    """
    result, times = work(), list[float]()
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return median(times), result


def ms(seconds: float) -> str:
    """A time in milliseconds, to about three figures."""
    value = seconds * 1000
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def marked(text: str, is_missed: object) -> str:
    """A figure, with a mark if it misses its target."""
    return f"{text} (miss)" if is_missed else text


def ratio(peer: float, ours: float, target: float | None = None) -> str:
    """How many times faster we are, marked if that misses the target."""
    return marked(f"{peer / ours:.1f}×", target and peer / ours < target)


def require(right: object, claim: str) -> None:
    """Stop the run, rather than report the speed of a wrong answer."""
    if not right:
        raise SystemExit(f"Benchmark check failed: {claim}")


def large_table(rows: int, features: int = 20) -> bytes:
    """A CSV file of fresh normal numbers, and a label that the first two decide but for noise."""
    random = np.random.default_rng()
    table = pd.DataFrame(random.normal(size=(rows, features)).round(4)).add_prefix("x")
    label = np.where(table.x0 > table.x1 + random.normal(0, 0.5, rows), "a", "b")
    return table.assign(label=label).to_csv(index=False).encode()
