"""A visitor's gestures on the "Your data" page, for its tests and its benchmark."""

from pathlib import Path

from playwright.sync_api import Locator, Page, expect

from tests.browser.gestures import finish


def send(page: Page, name: str, data: bytes, uploader: int = 0) -> None:
    """Upload a file, and wait until the page has dealt with it."""
    field = page.locator("input[type=file]").nth(uploader)
    used = field.element_handle()
    field.set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    page.wait_for_function("used => !used.isConnected", arg=used)  # it is replaced by an empty one
    finish(page)


def headline(page: Page) -> Locator:
    return page.get_by_role("heading", name="KNN predicts")


def download(page: Page, button: Locator) -> bytes:
    expect(button).to_be_enabled()
    with page.expect_download() as saving:
        button.click()
    return Path(saving.value.path()).read_bytes()
