"""A server that is slow to answer an edit, or to write a download."""

import json
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.harness import large_table
from knn_core.table import read_table
from tests import driver
from tests.browser.gestures import element, finish, open_tab, slider
from tests.browser.your_data import send
from tests.playground_driver import Playground

# The command, whose canvas edits and downloads wait for as long as a file of that name exists.
DELAYED = """
import pathlib, sys, time
from knn_core import InputError
from knn_explorer.cli import main
from pages.shared.server import downloads
from pages.shared.session import loading
from pages.shared.session.canvas import Canvas

folder = pathlib.Path(sys.argv.pop(1))

def delayed(function, name):
    def call(*args):
        while (folder / name).exists():
            time.sleep(0.02)
        if (folder / "refuse").exists():
            raise InputError("There is no room.")
        return function(*args)
    return call

Canvas.edited = delayed(Canvas.edited, "edits")
downloads.csv_blocks = delayed(downloads.csv_blocks, "downloads")
loading._loaded = delayed(loading._loaded, "reading")
main()
"""
BEYOND_PATIENCE = 10_000  # ms: longer than the browser waits for a silent socket


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("delays")


@pytest.fixture(scope="module")
def server(folder):
    with driver.serve([sys.executable, "-c", DELAYED, folder, *driver.APP[3:]]) as running:
        yield running


def test_a_slow_edit_keeps_its_socket_and_the_moves_behind_it_become_one(visit, server, folder):
    # A page of the app would open a socket of its own, perhaps late enough to be counted.
    page, sockets, sent = visit("_stcore/health", wait=False), [], []

    def record(socket):
        if "/knn/live/" in socket.url:
            sockets.append(socket)
            socket.on("framesent", lambda text: sent.extend(json.loads(text)))

    page.on("websocket", record)
    page.goto(server.url)
    playground, other = Playground(page), Playground(visit())
    finish(page)
    page.mouse.move(*playground.pixel(0.5, 6.5))
    page.mouse.down()
    playground.shows(points=101)

    (folder / "edits").touch()
    page.mouse.move(*playground.pixel(3, 6.5), steps=20)
    other.set_k(2)  # another visitor is not held up
    page.wait_for_timeout(BEYOND_PATIENCE)
    assert len(sockets) == 1 and [edit["op"] for edit in sent].count("move") == 1
    (folder / "edits").unlink()
    page.mouse.up()

    playground.set_query(3, 6.5)
    added, first, rest = (edit for edit in sent if edit["op"] in ("add", "move"))
    assert [first["from"], rest["from"]] == [added["points"][0], first["to"]]
    assert rest["to"] == pytest.approx([3, 6.5], abs=0.03)
    page.get_by_text("Neighbours and their distances").click()
    expect(page.locator(".knn-panel")).to_contain_text("({:g}, {:g})".format(*rest["to"]))


def test_a_slow_download_is_announced_leaves_the_page_alive_and_arrives(visit, folder):
    page = visit("data")
    send(page, "first.csv", b"x,kind\n0,a\n1,a\n2,a\n3,a\n10,b\n11,b\n12,b\n13,b\n")
    open_tab(page, "Predict")
    finish(page)
    slider(page).press("Home")
    send(page, "second.csv", b"x\n" + b"0.5\n12.5\n" * 6000, uploader=1)
    button = page.get_by_role("button", name="Download the predictions")

    (folder / "downloads").touch()
    button.click()
    preparing = page.get_by_text("Preparing predictions.csv…")
    expect(preparing).to_be_visible()
    slider(page).press("ArrowRight")
    expect(element(page, "slider-k")).to_contain_text("k = 2")
    expect(element(page, "lead")).to_contain_text("k = 2")
    with page.expect_download() as saving:
        (folder / "downloads").unlink()
    assert saving.value.suggested_filename == "predictions.csv"
    assert list(read_table(saving.value.path().read_bytes())["predicted kind"]) == ["a", "b"] * 6000
    expect(page.locator(".knn-downloads")).to_be_hidden()

    (folder / "refuse").touch()
    button.click()
    expect(page.get_by_text("could not be prepared. There is no room.")).to_be_visible()
    (folder / "refuse").unlink()


@pytest.mark.parametrize("way", ["Cancel", "another table"])
def test_a_slow_read_can_be_given_up(visit, folder, way):
    page = visit("data")
    (folder / "reading").touch()
    try:
        file = {"name": "own.csv", "mimeType": "text/csv", "buffer": large_table(200)}
        page.locator("input[type=file]").first.set_input_files(file)
        expect(cancel := page.get_by_role("button", name="Cancel", exact=True)).to_be_visible()
        expect(page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()
        if way == "Cancel":
            cancel.click()
        else:
            page.get_by_role("combobox", name="Data").click()
            page.get_by_role("option", name="Iris").click()
        expect(cancel).to_be_hidden()
    finally:
        (folder / "reading").unlink()
    driver.settle(page)
    expect(element(page, "lead")).to_contain_text("cultivar" if way == "Cancel" else "species")
    expect(page.get_by_text("own.csv")).to_be_hidden()
