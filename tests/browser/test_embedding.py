"""One figure by itself: enlarged, linked, saved as an image, and in another site's page."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import driver
from tests.browser import gestures
from tests.browser.conftest import PATIENCE
from tests.browser.gestures import element
from tests.browser.saving import saved

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } })
"""
RECORD_WORDS = """() => {
    const pen = CanvasRenderingContext2D.prototype, { fillText } = pen;
    window.words = [];
    pen.fillText = function (...given) { words.push(given[0]); fillText.apply(this, given); };
}"""
OVERFLOW = """root => Math.max(
    ...[root, ...root.querySelectorAll(".knn-stage, .knn-stage > div")].flatMap((box) =>
        [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth]))"""


@pytest.fixture
def course_site(tmp_path):
    """The address at which `tmp_path` is served. Its host name is not the app's."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}/"
        site.shutdown()


def choose(figure, item):
    figure.get_by_role("button", name="Figure menu").click()
    figure.get_by_role("button", name=item).click()


def curve_at(page, k):
    page.get_by_role("slider", name="k", exact=True).fill(str(k))
    curve = page.locator("[data-name=score-by-k]")
    expect(curve).to_have_attribute("data-k", str(k))
    return curve


def test_an_embedded_figure_fits_and_is_live_on_another_site(visit, browser, course_site, tmp_path):
    author = visit("choosing-k")
    choose(curve_at(author, 17), "Embed it in a web page")
    code = author.get_by_label("Code to embed").input_value()
    expect(author.get_by_text("its links will not work for students")).to_be_visible()
    (tmp_path / "index.html").write_text(f"<!doctype html>{code}", encoding="utf-8")
    for viewport in driver.LAPTOP, driver.PHONE:
        with browser.new_context(viewport=viewport) as context:
            context.set_default_timeout(PATIENCE)
            context.add_init_script(BLOCK_STORAGE)
            page = context.new_page()
            page.goto(course_site)
            frame = page.frame_locator("iframe")
            expect(frame.get_by_test_id("plot")).to_have_attribute("data-k", "17")
            curve = curve_at(frame, 4)
            expect(frame.locator("[data-element=lead]")).to_contain_text("k = 4")
            assert frame.locator("body").evaluate(OVERFLOW) <= 1
            assert curve.locator(".knn-plot").bounding_box()["height"] > 250
            expect(frame.locator("input[type=file]")).to_have_count(0)
            assert saved(curve).decode("utf-8-sig").startswith("k,")


def test_a_phone_shows_a_pair_of_figures_one_at_a_time(visit):
    page = visit("scaling?embed=true", wait=False, viewport={"width": 374, "height": 560})
    shown = page.locator(".knn-figure:visible")
    for k, name in enumerate(["unscaled", "scaled", "unscaled"], 7):
        gestures.slider(page).fill(str(k))
        expect(shown).to_have_attribute("data-k", str(k))
        expect(shown).to_have_attribute("data-name", f"neighbours-{name}")
        assert page.locator("body").evaluate(OVERFLOW) <= 1
        assert shown.locator(".knn-plot").bounding_box()["height"] > 180
        page.get_by_role("button", name="Show the other figure").click()
    page.set_viewport_size({"width": 900, "height": 560})
    expect(shown).to_have_count(2)
    expect(page.get_by_role("button", name="Show the other figure")).to_be_hidden()


def test_an_enlarged_figure_keeps_its_controls_and_goes_back(visit):
    page = visit("choosing-k")
    curve = curve_at(page, 17)
    before = curve.bounding_box()
    choose(curve, "Enlarge")
    dialog = page.get_by_role("dialog", name="Enlarged figure")
    assert curve_at(dialog, 4).bounding_box()["width"] > 0.9 * driver.LAPTOP["width"]
    expect(element(dialog, "lead")).to_contain_text("k = 4")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)
    assert curve_at(page, 17).bounding_box() == before


def test_an_enlargement_closes_when_undo_takes_its_figure_away(visit):
    page = visit("data")
    for table in ("Diabetes", "Wine"):
        gestures.choose(page, "Data", table)
    matrix = element(page, "confusion-matrix")
    choose(matrix, "Enlarge")
    dialog = page.get_by_role("dialog", name="Enlarged figure")
    expect(element(dialog, "confusion-matrix")).to_be_visible()
    page.keyboard.press("Control+z")  # a regression has no confusion matrix
    expect(dialog).to_have_count(0)
    expect(matrix).to_have_count(0)
    expect(page.get_by_role("slider", name="k", exact=True)).to_be_visible()


def test_an_image_has_a_slides_shape_and_names_its_data_and_settings(visit):
    page = visit("choosing-k")
    curve = curve_at(page, 17)
    page.evaluate(RECORD_WORDS)
    image = Image.open(BytesIO(saved(curve, "Save as image")))
    assert image.size == (1920, 1080)
    assert np.asarray(image.convert("L"))[300:900].std() > 5
    words = page.evaluate("words")
    assert "Accuracy at each k" in words
    assert any(line.startswith("Wine data · k = 17 · standard scaling") for line in words)


def test_a_link_opens_on_its_figure(visit):
    author = visit("lesson")
    author.get_by_role("tab", name="Why k matters").click()
    author.get_by_text("Optional: measure the error at every k").click()
    choose(element(author, "twenty-models"), "Copy a link to it")
    address = author.get_by_label("Link to this picture").input_value()
    reader = visit(address, wait=False)
    expect(element(reader, "twenty-models")).to_be_in_viewport(ratio=0.8)
    assert reader.get_by_test_id("stMain").evaluate("page => page.scrollTop") > 0


def test_a_figure_offers_its_menu_only_once_it_is_drawn(visit):
    page = visit("lesson")
    page.get_by_role("tab", name="Why k matters").click()
    gestures.finish(page)
    figure = element(page, "twenty-models")
    button = figure.locator(".knn-menu > button")
    with gestures.frames_held(page):
        page.get_by_text("Optional: measure the error at every k").click()
        expect(button).to_be_attached()
        expect(figure).to_be_visible()
        assert not button.is_visible()
    choose(figure, "Enlarge")
    expect(page.get_by_role("dialog", name="Enlarged figure")).to_be_visible()
