"""A real server and a real browser, for the browser tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
APP = (sys.executable, "-m", "knn_explorer", "--no-browser", "--port", "{port}")
LAPTOP: Any = {"width": 1366, "height": 768}
PHONE: Any = {"width": 390, "height": 844}


@dataclass(frozen=True)
class Server:
    url: str  # ends with a slash
    port: int
    pid: int


def streamlit_run(script: Path) -> list[str]:
    """The command for Streamlit's own server, kept quiet and on this machine."""
    quiet = ["--server.headless=true", "--logger.hideWelcomeMessage=true", "--logger.level=warning"]
    local = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    words = [sys.executable, "-m", "streamlit", "run", str(script), "--server.port={port}"]
    return words + quiet + local


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(
    command: Sequence[str] = APP, *, port: int | None = None, prefix: str = "", **options: Any
) -> Iterator[Server]:
    """Run `command`, with `{port}` filled in, until it answers and then until the block ends."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}/{prefix}"
    words = [str(word).replace("{port}", str(port)) for word in command]
    process = subprocess.Popen(words, **{"cwd": ROOT, "stdout": subprocess.DEVNULL, **options})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                direct.open(url + "_stcore/health", timeout=30).close()
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{words} did not start") from None
                time.sleep(0.02)
        yield Server(url, port, process.pid)
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    """Chromium from PATH or, failing that, the one that `playwright install` fetched."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None))
        try:
            yield browser
        finally:
            browser.close()


def settle(page: Page, timeout: float = 120) -> None:
    """Wait until Streamlit has drawn something and has been idle for a quarter of a second."""
    page.evaluate("window.idleSince = undefined")
    page.wait_for_function(
        """() => {
            const idle = document.querySelector('[data-test-script-state="notRunning"]')
                && document.querySelector('[data-testid="stElementContainer"]')
                && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
            window.idleSince = idle ? window.idleSince ?? performance.now() : undefined;
            return idle && performance.now() - window.idleSince > 250;
        }""",
        timeout=timeout * 1000,
    )


def go_to(page: Page, title: str) -> None:
    """Change page as a visitor does, keeping the session. Needs a laptop's width."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    page.wait_for_function("title => document.title.startsWith(title)", arg=title)
    settle(page)
