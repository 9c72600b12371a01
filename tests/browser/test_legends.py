"""What tells one class, or one value, from another."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from pages.shared.figures import palette
from tests import driver
from tests.browser.gestures import figure, finish
from tests.browser.saving import saved
from tests.playground_driver import Playground

ENDS = ["fully", "never", "partly"]
NAMES = [f"Patient responded to the second course of treatment {end}" for end in ENDS]
IS_CUT = """names => names.some((name) => {
    const box = name.closest(".knn-who") ?? name;
    return box.scrollWidth > box.clientWidth;
})"""
RECORD_TEXT = """() => {
    const pen = CanvasRenderingContext2D.prototype;
    const { fillText } = pen;
    window.written = [];
    pen.fillText = function (words, x, y) {
        if (x + this.measureText(words).width <= this.canvas.width / 2) written.push(words);
        fillText.call(this, words, x, y);
    };
}"""


def shows_every_ending(names):
    expect(names.first).to_be_visible()
    said = " ".join(names.all_inner_texts())
    return all(end in said for end in ENDS) and not names.evaluate_all(IS_CUT)


def saves_every_ending(holder):
    holder.page.evaluate(RECORD_TEXT)
    saved(holder, "Save as image")
    return all(end in " ".join(holder.page.evaluate("written")) for end in ENDS)


def test_long_class_names_can_be_told_apart(visit):
    playground = Playground(page := visit())
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
    playground.upload("a.csv", table.assign(outcome=NAMES * 20).to_csv(index=False).encode())
    playground.shows(points=60)
    playground.close()
    playground.set_k(30)
    playground.expand("Neighbours")
    for screen in (driver.PHONE, driver.LAPTOP):
        page.set_viewport_size(screen)
        driver.settle(page)
        for names in (".knn-chip", ".knn-bars .knn-who", ".knn-neighbours .knn-who"):
            assert shows_every_ending(page.locator(names)), names
        assert saves_every_ending(page.locator(".knn-toolbar"))
    driver.go_to(page, "Choosing k")
    page.get_by_text("How does k change the predictions?").click()
    for screen in (driver.LAPTOP, driver.PHONE):
        page.set_viewport_size(screen)
        finish(page)
        assert shows_every_ending(figure(page, "boundary").locator(".knn-legend > span"))
        legend = figure(page, "boundary").locator(".knn-legend")
        assert legend.evaluate("legend => legend.scrollHeight <= legend.clientHeight")
        assert saves_every_ending(figure(page, "boundary"))


def legend_of_a_question(visit, starting_set, screen):
    teacher = Playground(visit())
    if starting_set:
        teacher.start_from(starting_set, 100)
    page = visit(teacher.ask("What is predicted?"), wait=False, viewport=screen)
    Playground(page)
    expect(page.get_by_label("Your answer")).to_be_visible()
    expect(page.get_by_role("button", name="Erase")).to_be_hidden()
    expect(legend := page.get_by_role("group", name="Legend")).to_be_in_viewport(ratio=1)
    return legend


@pytest.mark.parametrize("screen", [driver.LAPTOP, driver.PHONE], ids=["laptop", "phone"])
def test_a_student_has_a_colour_scale_for_values(visit, screen):
    scale = legend_of_a_question(visit, "Hills", screen).locator(".knn-ticks")
    ticks = [float(tick.replace("−", "-")) for tick in scale.locator("span").all_inner_texts()]
    assert ticks == sorted(set(ticks)) and ticks[0] <= 0 and ticks[-1] >= 10
    colours = scale.evaluate("scale => getComputedStyle(scale).backgroundImage")
    low, high = (str(tuple(bytes.fromhex(palette.VALUES[at][1:]))) for at in (0, -1))
    assert colours.index(low) < colours.index(high)


def test_a_student_has_a_legend_for_classes(visit):
    legend = legend_of_a_question(visit, None, driver.LAPTOP)
    expect(legend.locator("span:has(> .knn-swatch)")).to_have_text(["A", "B"])
