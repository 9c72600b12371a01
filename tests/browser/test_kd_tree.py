import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knn_core import plain
from pages.shared.session.canvas import OPENING
from tests.browser.gestures import drag, element, figure, pixel, slider
from tests.browser.saving import saved


def opened(visit, **options):
    page = visit("kd-tree", **options)
    expect(figure(page, "kd-cells")).to_have_attribute("data-k", "5")
    return page


def press(page, name):
    element(page, "kd-buttons").get_by_role("button", name=name).click()


def expect_neighbours(page, query, k):
    rows = plain.measure(OPENING.drawing.points, np.array(query)).argsort()[:k]
    both = [f"point {row + 1}," for row in rows.repeat(2)]
    expect(element(page, "kd-work").locator("td + td")).to_contain_text(both)


@pytest.mark.parametrize("finger", [False, True])
def test_a_dragged_query_ends_with_its_true_neighbours(visit, finger):
    page = opened(visit, has_touch=finger)
    slider(page, "Step").press("End")
    slider(page).fill("2")
    expect(figure(page, "kd-cells")).to_have_attribute("data-k", "2")
    drag(figure(page, "kd-cells"), OPENING.query, (1.2, 1.5), finger=finger, let_go=False)
    expect_neighbours(page, (1.2, 1.5), 2)


def test_the_keyboard_plays_and_moves_the_query(visit):
    page = opened(visit)
    plot = figure(page, "kd-cells")
    page.get_by_role("button", name="Play", exact=True).press("Enter")
    expect(slider(page, "Step")).to_have_value("2")
    expect(page.get_by_role("button", name="Pause")).to_be_focused()
    slider(page, "Step").press("End")
    expect_neighbours(page, OPENING.query, 5)

    stride = 40 / (pixel(plot, (1, 0))[0] - pixel(plot, (0, 0))[0])
    plot.get_by_role("application").press("Shift+ArrowLeft")
    expect_neighbours(page, (OPENING.query[0] - stride, OPENING.query[1]), 5)
    assert not Axe().run(page, context="[data-element^=kd-]").response["violations"]


def test_pointing_finds_a_cell_and_the_picture_can_be_saved(visit):
    page = opened(visit)
    press(page, "Build")
    expect(slider(page, "Level")).to_have_value("0")
    page.mouse.move(*pixel(figure(page, "kd-cells"), (5, 3)))
    expect(element(page, "kd-pointed")).to_contain_text("This cell has 100 points")
    assert saved(figure(page, "kd-cells"), "Save as image").startswith(b"\x89PNG")


def test_each_step_is_announced(visit):
    press(page := opened(visit), "Next")
    expect(page.locator(".knn-announcements")).to_contain_text("visits a cell of 100 points")
