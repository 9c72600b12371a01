import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.gestures import finish

OURS = '[data-testid="stBidiComponentRegular"]'


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("path", ["", "lesson", "data", "scaling", "images", "kd-tree"])
def test_axe_finds_no_serious_fault_in_what_we_draw(visit, path, theme):
    page = visit(path, color_scheme=theme)
    expect(page.locator(f"{OURS} .main-svg").first).to_be_visible()
    finish(page)
    report = Axe().run(page, context=OURS, options={}).response
    faults = [
        (fault["id"], node["html"][:120])
        for fault in report["violations"]
        for node in fault["nodes"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert report["passes"] and not faults
