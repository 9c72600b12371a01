from playwright.sync_api import Locator


def saved(plot: Locator, button: str = "Save the numbers") -> bytes:
    """The file that an item of a figure's menu gives."""
    plot.get_by_role("button", name="Figure menu").click()
    with plot.page.expect_download() as download:
        plot.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()
