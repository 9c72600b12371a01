"""Scrolls, double clicks, and what stays still under a pointer."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import (
    choose,
    drag_pixels,
    element,
    figure,
    finish,
    open_tab,
    pixel,
    slider,
)
from tests.playground_driver import Playground

TOUCH = {"viewport": driver.PHONE, "has_touch": True, "is_mobile": True}
RECORD = """() => {
    const { send } = WebSocket.prototype;
    window.sent = [];
    WebSocket.prototype.send = function (message) {
        if (typeof message === "string") window.sent.push(message);
        send.call(this, message);
    };
}"""


def recorded(page):
    """A function that gives the edits sent since it was last called."""
    finish(page)
    page.evaluate(RECORD)

    def edits():
        driver.settle(page)
        messages = map(json.loads, page.evaluate("sent.splice(0)"))
        return [edit for message in messages for edit in message if "number" in edit]

    return edits


def within(target, across, down=0.5):
    box = target.bounding_box()
    return box["x"] + box["width"] * across, box["y"] + box["height"] * down


def centred(target):
    target.evaluate("target => target.scrollIntoView({ block: 'center' })")
    driver.settle(target.page)
    return target


def swipe(page, start):
    """Scroll with a finger, a little aslant, and check that the page has moved."""
    main = page.get_by_test_id("stMain")
    before = main.evaluate("main => main.scrollTop")
    way = 1 if before > 50 else -1
    drag_pixels(page, start, (start[0] + 25, start[1] + 140 * way), finger=True)
    expect(main).not_to_have_js_property("scrollTop", before)
    page.wait_for_function(
        """main => {
            const still = main.scrollTop === window.lastTop;
            window.lastTop = main.scrollTop;
            return still;
        }""",
        arg=main.element_handle(),
        polling=300,
    )


def click_again(page, count=2):
    """A later click of a double click, however long the test has waited since the first."""
    page.mouse.down(click_count=count)
    page.mouse.up(click_count=count)


@pytest.mark.parametrize(
    ("path", "tab", "selector"),
    [
        ("choosing-k", None, '[data-name="score-by-k"] .knn-plot'),
        ("choosing-k", None, 'input[aria-label="k"]'),
        ("kd-tree", None, '[data-name="kd-cells"] .knn-plot'),
        ("", None, 'input[aria-label="k"]'),
        ("data", "Columns", 'input[aria-label="Weight of alcohol"]'),
    ],
)
def test_a_swipe_only_scrolls_and_a_tap_or_a_sideways_drag_edits(visit, path, tab, selector):
    finish(page := visit(path, **TOUCH))
    if tab:
        open_tab(page, tab)
    edits, target = recorded(page), page.locator(selector).first
    value = target.evaluate("target => target.value")
    swipe(page, within(centred(target), 0.3))
    assert edits() == []
    assert target.evaluate("target => target.value") == value

    page.touchscreen.tap(*within(centred(target), 0.3))
    assert not edits()[-1].get("held")
    drag_pixels(page, within(centred(target), 0.3), within(target, 0.8), finger=True)
    *during, last = edits()
    assert during and all(edit["held"] for edit in during) and not last.get("held")


def test_a_swipe_from_the_ring_on_a_curve_scrolls(visit):
    edits = recorded(page := visit("choosing-k", **TOUCH))
    swipe(page, within(centred(figure(page, "score-by-k").locator(".knn-handle")), 0.5))
    assert edits() == []


def test_a_swipe_over_the_playground_places_no_point_but_a_point_can_be_dragged_up(visit):
    playground = Playground(page := visit(**TOUCH))
    playground.start_from("Worked example", 5)
    edits = recorded(page)
    swipe(page, playground.pixel(1, 4))
    assert edits() == []
    centred(playground.plot)
    top = playground.plot.bounding_box()["y"]
    playground.drag((1, 1), (1, 5), finger=True)
    assert edits()[-2]["to"] == pytest.approx([1, 5], abs=0.1)
    assert playground.plot.bounding_box()["y"] == top


def test_a_swipe_over_a_slider_in_a_panel_scrolls_the_panel(visit):
    playground = Playground(page := visit(**TOUCH))
    playground.open("Starting sets")
    panel = page.get_by_test_id("stPopoverBody")
    track = centred(panel.get_by_role("group", name="Number of points", exact=True))
    before, (x, y) = panel.evaluate("panel => panel.scrollTop"), within(track, 0.8)
    drag_pixels(page, (x, y), (x + 10, y + 60), finger=True)
    driver.settle(page)
    expect(panel).not_to_have_js_property("scrollTop", before)
    playground.shows(points=100)
    page.wait_for_timeout(1000)  # for the panel to stop coasting
    page.touchscreen.tap(*within(centred(track), 0.8))
    playground.shows(points=1000)
    drag_pixels(page, within(centred(track), 0.8), within(track, 0.3), finger=True)
    playground.shows(points=100)


@pytest.mark.parametrize("width", [390, 768])
def test_the_pad_keeps_still_while_the_headline_changes(visit, width):
    finish(page := visit("images", viewport={"width": width, "height": 768}))
    page.get_by_role("button", name="Clear").click()
    expect(lead := element(page, "lead")).to_have_text("Draw a digit, or choose an example.")
    pad, short = figure(page, "pad"), lead.bounding_box()["height"]
    pad.evaluate("pad => pad.scrollIntoView({ block: 'end' })")  # clear of the pinned sliders
    places = [pixel(pad, (50, y)) for y in range(90, 10, -10)]
    before = pad.bounding_box()
    page.mouse.move(*places[0])
    page.mouse.down()
    heights = []
    for place in places:
        page.mouse.move(*place)
        driver.settle(page)
        heights.append(lead.bounding_box()["height"])
        assert pad.bounding_box() == pytest.approx(before, abs=0.5)
    assert max(heights) > short


@pytest.mark.parametrize("path", ["", "data", "kd-tree"])
def test_a_held_slider_keeps_still_whatever_changes_around_it(visit, path):
    finish(page := visit(path))
    bar = slider(page)
    before = bar.bounding_box()
    page.mouse.move(*within(bar, 0.2))
    page.mouse.down()
    above = page.get_by_test_id("stMainBlockContainer").get_by_test_id("stElementContainer")
    above.filter(visible=True).first.evaluate("above => above.style.minHeight = '200px'")
    page.locator(".knn-value").first.evaluate("label => label.style.paddingRight = '90px'")
    driver.settle(page)
    assert bar.bounding_box() == pytest.approx(before, abs=0.5)
    page.mouse.up()
    assert bar.bounding_box()["x"] > before["x"]


def test_a_double_click_places_one_point_and_two_quick_clicks_place_two(visit):
    playground = Playground(page := visit(has_touch=True))
    playground.start_from("Worked example", 5)
    edits = recorded(page)
    page.mouse.dblclick(*playground.pixel(1, 5))
    for place in [playground.pixel(2, 5), playground.pixel(2.5, 5)]:
        page.mouse.click(*place)
    screen, (x, y) = page.context.new_cdp_session(page), playground.pixel(5, 1)
    screen.send("Input.synthesizeTapGesture", {"x": x, "y": y, "tapCount": 2, "duration": 10})
    placed = [edit["points"][0] for edit in edits()]
    assert placed == pytest.approx(np.array([(1, 5), (2, 5), (2.5, 5), (5, 1)]), abs=0.05)


def test_a_double_click_does_not_remove_the_point_that_it_has_added(visit):
    finish(page := visit("lesson"))
    open_tab(page, "What the model is")
    finish(page)
    page.mouse.dblclick(*pixel(line := figure(page, "regression-line"), (0.5, 9)))
    driver.settle(page)
    expect(line).to_have_accessible_name("13 points, and the prediction at k = 3")


def test_a_double_click_starts_tuning_and_does_not_stop_it(visit):
    finish(page := visit("data"))
    choose(page, "Data", "Digits")
    edits = recorded(page)
    page.get_by_role("button", name="Find the best model").click()
    expect(stop := element(page, "search").get_by_role("button", name="Stop")).to_be_visible()
    click_again(page)
    assert [edit["sent"] for edit in edits()] == ["start"]
    stop.click()
    assert [edit["sent"] for edit in edits()] == ["stop"]


def test_quick_clicks_repeat_a_step_but_do_not_undo_a_toggle(visit):
    edits = recorded(page := visit("kd-tree"))
    page.get_by_role("button", name="Next", exact=True).click(click_count=3)
    page.get_by_role("button", name="Zoom").dblclick()
    assert [edit["sent"] for edit in edits()] == ["Next", "Next", "Next", "Zoom"]


def test_a_digit_key_picks_a_sample_and_clear_resets_the_shift(visit):
    finish(page := visit("images"))
    page.keyboard.press("7")
    expect(lead := element(page, "lead")).to_contain_text("The actual class is 7.")
    slider(page, "Shift").press("End")
    page.keyboard.press("0")
    expect(lead).to_contain_text("The actual class is 0.")
    expect(slider(page, "Shift")).not_to_have_value("0")
    page.get_by_role("button", name="Clear").click()
    expect(slider(page, "Shift")).to_have_value("0")
