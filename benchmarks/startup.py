"""From the command to a usable playground, beside an empty Streamlit app."""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser

from benchmarks.harness import Table
from tests import driver

EMPTY = "import knn_core, plotly.graph_objects, streamlit\nstreamlit.text('Ready')\n"
MAP, ROUNDS = "[data-testid=playground][data-k]", 5


def start(browser: Browser, command: Sequence[str], *selectors: str, **options: Any) -> list[float]:
    """Seconds from running the command until each selector shows, in a fresh browser."""
    page, times = browser.new_page(viewport=driver.LAPTOP), []
    began = time.perf_counter()
    with driver.serve(command, **options) as server:
        page.goto(server.url, wait_until="commit")
        for selector in selectors:
            page.wait_for_function(
                "selector => document.querySelector(selector)", arg=selector, timeout=120_000
            )
            times.append(time.perf_counter() - began)
    page.close()
    return times


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY)
        empty = driver.streamlit_run(script)
        cold = os.environ | {"NUMBA_CACHE_DIR": folder}
        progress, first = start(browser, driver.APP, "[data-testid=stProgress]", MAP, env=cold)
        start(browser, driver.APP, MAP)
        ours, peer = [], []
        for _ in range(ROUNDS):
            ours += start(browser, driver.APP, MAP)
            peer += start(browser, empty, "[data-testid=stText]", cwd=folder)
    slower = median(ours) / median(peer)
    rows = [
        ["First start: a progress bar", f"{progress:.1f}"],
        ["First start: the map, once compiled", f"{first:.1f}"],
        ["Later starts: the map", f"{median(ours):.2f}"],
        ["An empty Streamlit app with the same imports", f"{median(peer):.2f}"],
        ["Ratio (target: 1.5 at most)", f"{slower:.2f}" + " (miss)" * (slower > 1.5)],
    ]
    note = (
        "Seconds from running the command until the page shows in a browser with an empty cache; "
        f"later starts are the median of {ROUNDS}, taken in turn with the empty app's."
    )
    return [Table("Starting", note, ["", "Seconds"], rows)]
