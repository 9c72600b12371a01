from playwright.sync_api import Locator


def saved(plot: Locator, button: str = "Save the numbers") -> bytes:
    """The file that a button in a figure's corner gives."""
    with plot.page.expect_download() as download:
        plot.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()
