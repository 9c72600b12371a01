"""Thirty visitors who each upload a different table at once, and other models on a long table."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.harness import Table, marked, require
from benchmarks.room import Room, memory_of, room
from knn_core import Model
from knn_core.datasets import Dataset
from knn_core.experiments.dimensions import noise_sample
from knn_core.scoring.cross_validation import cross_validate
from knn_core.scoring.study import Study
from knn_core.table import read_table
from pages.your_data.state import OTHER_MODELS, TABS
from tests.client import Client

VISITORS, ROWS, FEATURES = 30, 5000, 12
HEADLINE_WITHIN, COMPARISON_WITHIN = 10, 3  # seconds
KINDS = {"Classes, numeric": (True, 0), "Regression, mixed": (False, 4)}
PAGES = {
    "Your data": "data",
    "Scaling": "scaling",
    "Choosing k": "choosing-k",
    "Dimensions": "dimensions",
    "KD-tree": "kd-tree",
    "Playground": "",
}


@dataclass(frozen=True)
class Upload:
    """A file, and what tells its results from those of any other."""

    content: bytes
    column: str  # the name of its first
    score: str  # at k = 5
    sample_score: str  # the same, on the rows that Dimensions uses

    @classmethod
    def fresh(
        cls, name: str, of_classes: bool, categories: int, rows: int = ROWS, width: int = FEATURES
    ) -> "Upload":
        """Features in different units. A table with categories also has some empty cells."""
        random = np.random.default_rng()
        points = random.normal(size=(rows, width))
        amount = points[:, 0] - points[:, 1] + random.normal(0, random.uniform(0.3, 1), rows)
        table = pd.DataFrame((points * random.uniform(1, 10, width)).round(4)).add_prefix(name)
        for place, column in enumerate(table.columns[width - categories :]):
            table[column] = random.choice(list("abcdefgh")[: 3 + place], rows)
        if categories:
            table.loc[random.random(rows) < 0.03, table.columns[2]] = np.nan
        label = np.where(amount > 0, "high", "low") if of_classes else amount.round(4)
        content = table.assign(label=label).to_csv(index=False).encode()
        study = Study.of(Dataset.from_table(read_table(content)))
        scores = (cross_validate(each, Model()).score for each in (study, noise_sample(study)))
        return cls(content, table.columns[0], *(f"{score:.3f}" for score in scores))


class Uploader(Client):
    """A tab that notes the moment at which something is first on its page."""

    seen: float | None = None
    _is_shown: Callable[[], bool] | None = None

    def watch_for(self, is_shown: Callable[[], bool]) -> None:
        self._is_shown, self.seen = is_shown, None

    def text_of(self, element: str, part: str) -> str:
        return self.parts.get(element, {}).get(part, "")

    def has_headline(self, page: str, own: Upload) -> bool:
        lead = self.words("lead")
        match page:
            case "Your data":
                return "KNN predicts" in lead and f" of {own.score}" in lead
            case "Scaling":  # an ellipsis stands for a score that is still to come
                return "scaling" in lead and own.score in lead and "…" not in lead
            case "Choosing k":
                return "k = 5 has" in lead and f" of {own.score}" in lead
            case "Dimensions":
                return "noise features" in lead and f" from {own.sample_score} to" in lead
            case "KD-tree":
                is_own = any(own.column in self.text_of(name, "chart") for name in self.parts)
                return "KD-tree computes" in lead and is_own
        is_own = own.column in self.text_of("playground", "drawing")
        return is_own and "KNN predicts" in self.text_of("playground", "answer")

    async def choose(self, label: str, option: str) -> float:
        return await self._rerun(WidgetState(id=self.widgets[label], string_value=option))

    def _take_element(self, kind: str, element: Any) -> None:
        if kind == "selectbox":
            self.widgets[element.label] = element.id
        super()._take_element(kind, element)

    def _take_frame(self, name: str, frame: dict[str, Any]) -> None:
        super()._take_frame(name, frame)
        if self.seen is None and self._is_shown and self._is_shown():
            self.seen = time.perf_counter()


async def on_one_page(full: Room, page: str, uploads: list[Upload]) -> list[str]:
    clients = [Uploader(full.server) for _ in uploads]
    files = dict(zip(clients, uploads, strict=True))

    async def arrive(client: Any) -> float:
        if page == "KD-tree":
            await client.open(PAGES[page])
            await client.choose("Points", "Current data")
        return await client.open("data")

    async def visit(client: Any) -> float:
        client.watch_for(lambda: client.has_headline(page, files[client]))
        await client.upload(files[client].content)
        if page != "Your data":
            await client.open(PAGES[page])
        return time.perf_counter() - start

    await full.together([*clients], arrive)
    with memory_of(full.server.pid) as sizes:
        start = time.perf_counter()
        step = await full.together([*clients], visit)
    times = [client.seen - start for client in clients if client.seen]
    require(len(times) == len(clients), f"everyone has their own headline on {page}")
    await full.left_by([*clients])
    last = marked(f"{max(times):.1f}", max(times) > HEADLINE_WITHIN)
    return [page, last, f"{step.last:.1f}", f"{step.cpu:.1f}", f"{max(sizes) / 2**20:,.0f}"]


async def comparison(full: Room, upload: Upload) -> list[str]:
    client = Uploader(full.server)
    await client.open("data")
    await client.upload(upload.content)

    def names_everyone() -> bool:
        said = client.words("comparison")
        return all(name in said for name in (upload.score, "linear model (", "random forest ("))

    client.watch_for(names_everyone)
    start = time.perf_counter()
    final = await client.open_tab(TABS[OTHER_MODELS])
    require(
        client.seen and not client.faults, "both other models are compared with KNN's own score"
    )
    first = (client.seen or start) - start
    await client.close()
    return [marked(f"{first:.1f}", first > COMPARISON_WITHIN), f"{final:.1f}"]


async def measure() -> tuple[list[list[str]], list[list[str]]]:
    crowds, comparisons = [], []
    for name, kind in KINDS.items():
        uploads = [Upload.fresh(f"v{number}x", *kind) for number in range(VISITORS)]
        long = Upload.fresh("x", *kind, rows=20_000, width=20)
        with room() as full:
            comparisons.append([name, *await comparison(full, long)])
            crowds += [[name, *await on_one_page(full, page, uploads)] for page in PAGES]
    return crowds, comparisons


def run() -> list[Table]:
    crowds, comparisons = asyncio.run(measure())
    return [
        Table(
            f"{VISITORS} different uploads at once",
            f"Each visitor uploads a table of {ROWS:,} × {FEATURES} on Your data, waits for its "
            "score there, and then opens the page. Seconds are from the start of the uploads until "
            "the last visitor has the page's headline, which must be that of their own file, and "
            f"until the last has the whole page. Target: headlines within {HEADLINE_WITHIN} s.",
            ["Table", "Page", "Last headline", "Whole page", "Server's CPU", "Peak, MB"],
            crowds,
        ),
        Table(
            "The other models on 20,000 × 20",
            "Seconds from opening the tab until it compares KNN with both the linear model and a "
            f"forest, and until the comparison is final. Target: first in {COMPARISON_WITHIN} s.",
            ["Table", "First comparison", "Final"],
            comparisons,
        ),
    ]
