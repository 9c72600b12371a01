"""A visitor's gestures on the laboratories' pages, for their tests and their benchmark."""

from playwright.sync_api import Page

from tests import driver


def finish(page: Page) -> None:
    """Wait until the page is idle and no experiment is still filling in."""
    bars = page.locator(
        "[data-testid=stProgress], [data-testid=stBidiComponentRegular]:not(:has(.main-svg)), "
        "[data-testid=plot][aria-busy=true]"
    )
    driver.settle(page)
    while bars.count():
        bars.first.wait_for(state="detached", timeout=300_000)
        driver.settle(page)


def choose(page: Page, label: str, option: str) -> None:
    box = page.get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(option)  # a long list draws only the options in view
    page.get_by_role("option", name=option, exact=True).click()


def set_number(page: Page, label: str, value: int) -> None:
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def open_tab(page: Page, name: str) -> None:
    page.get_by_role("tab", name=name).click()
