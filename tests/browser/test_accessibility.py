"""Every page and tab, with every section open, for those who listen, zoom or use a keyboard."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pages.shared.glossary import TERMS
from pages.shared.session.navigation import PAGES
from tests import driver
from tests.browser import gestures

every_page = pytest.mark.parametrize("path", [page.path for page in PAGES.values()], ids=PAGES)
# Its drop zone has a label and no role. The button inside it is named, and works.
STREAMLITS_UPLOADER = "presentation-role-conflict", True
ZOOMED = {name: size // 2 for name, size in driver.LAPTOP.items()}


@pytest.mark.parametrize("theme", ["light", "dark"])
@every_page
def test_axe_finds_no_fault(visit, path, theme):
    page, faults = visit(path, color_scheme=theme), set()
    for _ in gestures.every_view(page):
        report = Axe().run(page, options={}).response
        assert report["passes"]
        faults |= {
            (fault["id"], fault["impact"], node["html"][:150])
            for fault in report["violations"]
            for node in fault["nodes"]
            if (fault["id"], "stFileUploaderDropzone" in node["html"]) != STREAMLITS_UPLOADER
        }
    assert not faults, "\n".join(map(str, sorted(faults)))


@every_page
def test_every_slider_has_its_result_announced(visit, path):
    page, moved = visit(path), 0
    announced = page.locator(".knn-announcements")
    for tab in gestures.every_view(page):
        for slider in page.locator("[data-element] input[type=range]:visible:enabled").all():
            announced.evaluate("region => region.replaceChildren()")
            is_first = slider.input_value() == slider.get_attribute("min")
            slider.press("End" if is_first else "Home")
            name = f"{slider.get_attribute('aria-label')} in {tab}"
            expect(announced, name).not_to_be_empty()
            gestures.finish(page)
            moved += 1
    assert moved


def test_the_announcement_is_the_result_on_the_screen(visit):
    gestures.finish(page := visit("choosing-k"))
    announced = page.locator(".knn-announcements")
    expect(announced).to_be_empty()
    gestures.slider(page).fill("3")
    expect(announced).to_contain_text("k = 3")
    expect(announced).to_contain_text(gestures.element(page, "lead").inner_text())


@every_page
def test_every_figure_gives_its_numbers_as_a_table(visit, path):
    page, seen = visit(path), 0
    for _ in gestures.every_view(page):
        for figure in page.locator(":is(.knn-figure, .knn-playground):visible").all():
            figure.get_by_role("button", name="Figure menu").first.press("Enter")
            figure.get_by_role("button", name="Show the numbers").press("Enter")
            table = figure.locator(".knn-numbers").get_by_role("table")
            expect(table.get_by_role("columnheader").first).not_to_be_empty()
            expect(table).to_contain_text(re.compile(r"\d"))
            # A figure above the tabs is met again in the next tab.
            figure.get_by_role("button", name="Figure menu").first.press("Enter")
            figure.get_by_role("button", name="Hide the numbers").press("Enter")
            expect(table).to_have_count(0)
            seen += 1
    assert seen


@every_page
def test_at_twice_the_size_a_page_starts_with_its_figure(visit, path):
    gestures.finish(page := visit(path, viewport=ZOOMED, device_scale_factor=2))
    top = min(plot.bounding_box()["y"] for plot in page.locator(".knn-plot:visible").all())
    assert top < ZOOMED["height"] - 120
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_term_is_defined_on_hover_on_focus_and_on_a_tap(visit):
    definition = next(term.definition for term in TERMS if term.name == "feature")
    for touch in (False, True):
        page = visit("scaling", has_touch=touch)
        term, tooltip = page.locator('a[href="#term-feature"]').first, page.get_by_role("tooltip")
        for use in [term.tap] if touch else [term.hover, term.focus]:
            use()
            expect(tooltip).to_contain_text(definition)
            expect(term).to_have_accessible_description(re.compile(re.escape(definition)))
            page.keyboard.press("Escape")
            expect(tooltip).to_be_hidden()
        assert "#" not in page.url
