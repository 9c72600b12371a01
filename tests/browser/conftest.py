import os

import pytest
from playwright.sync_api import expect

from tests import driver

PATIENCE = int(os.environ.get("KNN_TEST_PATIENCE", 60)) * 1000  # ms: less, to fail sooner
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def server():
    with driver.serve() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright holds an event loop, beside which `asyncio.run` fails."""
    with driver.chromium() as running:
        yield running


@pytest.fixture
def visit(browser, request):
    """Open a path (or a whole URL) as a new visitor; options go to Playwright's `new_context`.

    The test fails if a page throws, shows an exception, or asks anything of another address.
    """
    contexts, faults = [], []

    def open_page(path="", wait=True, **options):
        url = path if "://" in path else request.getfixturevalue("server").url + path
        own = url.split("/")[2]

        def watch(address):
            if not address.startswith(("data:", "blob:")) and address.split("/")[2] != own:
                faults.append(f"request to {address}")

        contexts.append(browser.new_context(**{"viewport": driver.LAPTOP, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("request", lambda sent: watch(sent.url))
        page.on("websocket", lambda socket: watch(socket.url))
        page.goto(url)
        if wait:
            driver.settle(page)
        return page

    yield open_page
    for context in contexts:
        for page in context.pages:
            faults += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults
