"""A second process compiles on the first start, and the server does not depend on it."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.driver import ROOT

pytestmark = pytest.mark.slow

START = """
from knn_core.maps.tiles import paint_tiles
from pages.shared.server import compiler
process = compiler.start()
"""
MAPS = """
compiler.run("the decision maps")
print("loaded" if paint_tiles.stats.cache_hits else "compiled")
"""


def command(program, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return {"args": [sys.executable, "-c", program], "cwd": ROOT, "env": environment, "text": True}


def test_the_server_loads_what_the_process_compiled_and_later_starts_need_no_process(tmp_path):
    assert subprocess.check_output(**command(START + MAPS, tmp_path)) == "loaded\n"
    assert subprocess.check_output(**command(START + "print(process)", tmp_path)) == "None\n"


def test_the_server_compiles_what_a_failed_process_did_not(tmp_path):
    program = START + "process.kill()" + MAPS
    assert subprocess.check_output(**command(program, tmp_path)) == "compiled\n"


def test_no_process_is_started_where_it_could_hand_nothing_over(tmp_path):
    nowhere = "from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []"
    program = nowhere + START + "print(process)"
    assert subprocess.check_output(**command(program, tmp_path)) == "None\n"


def test_the_process_stops_when_the_server_is_killed(tmp_path):
    program = START + "print(process.pid, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(**command(program, tmp_path), **pipes) as server:
        process = psutil.Process(int(server.stdout.readline()))
        server.kill()
    # A container may have nobody to collect a process that has ended.
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
    assert not list(tmp_path.rglob("*.nbc"))
