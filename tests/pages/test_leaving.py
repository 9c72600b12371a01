"""What a real server lets go of, and when."""

import asyncio
import json
import os
import sys
from contextlib import contextmanager

import psutil
import pytest

from benchmarks.harness import large_table
from tests import driver
from tests.client import Client
from tests.pages.test_jobs import eventually

pytestmark = pytest.mark.slow

# The command, with a thread that keeps saying what is alive. It collects nothing itself.
WATCHED = """
import json, os, pathlib, sys, threading, time, weakref
from knn_explorer.cli import main
from pages.shared.server import cache_warmup
from pages.shared.session import analysis, job, memory, visitors

cache_warmup.QUIET = 10**9  # its jobs and results would be counted
files, made = weakref.WeakSet(), analysis.File.__init__
analysis.File.__init__ = lambda file, *args, **named: made(file, *args, **named) or files.add(file)

if free := os.environ.get("FREE_MB"):
    memory.free = lambda large: int(free) * memory.MB

# Housekeeping must outlast a fault.
def fail_once(**_):
    visitors.forget_closed_tabs = forget
    raise RuntimeError("A fault that the test made")

forget, visitors.forget_closed_tabs = visitors.forget_closed_tabs, fail_once

def report(path):
    while True:
        said = {"files": len(files), "running": len(job.scheduler.running)}
        path.with_suffix(".new").write_text(json.dumps(said))
        path.with_suffix(".new").replace(path)
        time.sleep(0.1)

threading.Thread(target=report, args=[pathlib.Path(sys.argv.pop(1))], daemon=True).start()
main()
"""


@contextmanager
def watched(folder, **settings):
    command = [sys.executable, "-c", WATCHED, folder / "alive", *driver.APP[3:]]
    with driver.serve(command, env=os.environ | settings) as server:
        yield server, lambda what: json.loads((folder / "alive").read_text())[what]


async def soon(condition):
    return await asyncio.to_thread(eventually, condition)


async def with_a_file(server, content):
    """A visitor who has left the file in a download, in widgets and on the canvas."""
    await (client := Client(server)).open("data")
    await client.upload(content)
    await client.open("")
    await client.open("data")
    await client.open_tab("Table")
    assert "“label”" in json.dumps(client.part("lead", "content"), ensure_ascii=False)
    return client


def test_a_file_goes_when_it_is_forgotten_or_its_tab_has_long_been_closed(tmp_path):
    async def visit(server, alive):
        size = lambda: psutil.Process(server.pid).memory_info().rss  # noqa: E731
        client = await with_a_file(server, large_table(300))
        assert await soon(lambda: alive("files") == 1)
        await client.press("Forget my file")
        assert await soon(lambda: alive("files") == 0)

        other = await with_a_file(server, content := large_table(150_000))
        full = size()
        await other.close()
        assert await soon(lambda: alive("files") == 0)
        assert sys.platform != "linux" or await soon(lambda: size() < full - 2 * len(content))
        await client.close()

    # With more heaps, how much of the free memory glibc keeps is a matter of chance.
    settings = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2", "MALLOC_ARENA_MAX": "1"}
    with watched(tmp_path, **settings) as running:
        asyncio.run(visit(*running))


def test_work_stops_with_its_tab_and_a_file_with_no_room_is_refused_as_it_comes(tmp_path):
    async def visit(server, alive):
        client = await with_a_file(server, large_table(10_000))
        await client.upload(b"1,2\n" * 10_000_000)
        assert any("Receiving the file needs more memory" in said for said in client.alerts)
        assert alive("files") == 1

        await client.edit({"element": "search", "sent": "start"})
        assert await soon(lambda: alive("running"))
        await client.close()
        await asyncio.sleep(2)
        assert not alive("running")

    with watched(tmp_path, FREE_MB="30") as running:
        asyncio.run(visit(*running))
