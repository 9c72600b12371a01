"""From the command to a usable page, on the first start and on later ones."""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser

from benchmarks.harness import Table, marked
from tests import driver

EMPTY = """
import plotly.graph_objects, streamlit
from knn_core import *
streamlit.text("Ready")
"""
MAP, ROUNDS = "[data-testid=playground][data-k]", 5
PROGRESS, SCORE = "[data-testid=stProgress]", "[data-element=lead]"


def start(
    browser: Browser, command: Sequence[str], *selectors: str, path: str = "", **options: Any
) -> list[float]:
    """Seconds from running the command until each selector shows, in a fresh browser."""
    page, times = browser.new_page(viewport=driver.LAPTOP), []
    began = time.perf_counter()
    with driver.serve(command, **options) as server:
        page.goto(server.url + path, wait_until="commit")
        for selector in selectors:
            page.wait_for_function(
                "selector => document.querySelector(selector)", arg=selector, timeout=120_000
            )
            times.append(time.perf_counter() - began)
    page.close()
    return times


def first_start(browser: Browser, *selectors: str, path: str = "") -> list[float]:
    """The same as `start`, with nothing compiled yet."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        empty = os.environ | {"NUMBA_CACHE_DIR": cache}
        return start(browser, driver.APP, *selectors, path=path, env=empty)


def against(value: float, target: float) -> str:
    return marked(f"{value:.2f}", value > target)


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY)
        empty = driver.streamlit_run(script)
        progress, first_map = first_start(browser, f"{PROGRESS}, {MAP}", MAP)
        (first_score,) = first_start(browser, SCORE, path="data")
        start(browser, driver.APP, MAP)
        ours, peer = [], []
        for _ in range(ROUNDS):
            ours += start(browser, driver.APP, MAP)
            peer += start(browser, empty, "[data-testid=stText]", cwd=folder)
    slower = median(ours) / median(peer)
    rows = [
        ["First start: a progress bar", f"{progress:.2f}"],
        ["First start: the map (target: 8)", against(first_map, 8)],
        ["First start: the score on Your data (target: 15)", against(first_score, 15)],
        ["Later starts: the map", f"{median(ours):.2f}"],
        ["An empty Streamlit app with the same imports", f"{median(peer):.2f}"],
        ["Ratio (target: 1.5 at most)", against(slower, 1.5)],
    ]
    note = (
        "Seconds from running the command until the page shows in a browser with an empty cache; "
        f"later starts are the median of {ROUNDS}, taken in turn with the empty app's."
    )
    return [Table("Starting", note, ["", "Seconds"], rows)]
