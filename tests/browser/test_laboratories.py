import io
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import drag, element, figure, finish
from tests.browser.saving import saved

ZOOMED = {"width": 683, "height": 384}  # a laptop at 200%


def test_a_k_dragged_along_the_curve_is_tested_and_follows_the_visitor(visit):
    page = visit("choosing-k")
    finish(page)
    drag(figure(page, "score-by-k"), (5, 0.8), (9, 0.8))
    expect(figure(page, "score-by-k")).to_have_attribute("data-k", "9")
    page.get_by_role("button", name="test score for k = 9").click()
    expect(element(page, "commit")).to_contain_text("Test accuracy at k = 9")
    assert saved(figure(page, "score-by-k"), "Save as image").startswith(b"\x89PNG")
    numbers = pd.read_csv(io.BytesIO(saved(figure(page, "score-by-k"))), index_col="k")
    assert numbers.loc[25, "Cross-validated accuracy"] == pytest.approx(0.976)
    for title in ("Scaling", "Dimensions"):
        driver.go_to(page, title)
        expect(element(page, "lead")).to_contain_text(re.compile(r"k = 9\b"))


@pytest.mark.parametrize("path", ["scaling", "choosing-k", "dimensions"])
def test_nothing_spills_off_a_phone(visit, path):
    page = visit(path, viewport=driver.PHONE, color_scheme="dark")
    finish(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    widths = page.locator(".knn-graph").evaluate_all("all => all.map(p => p._fullLayout.width)")
    assert widths and np.all((np.array(widths) > 280) & (np.array(widths) < 390))


def test_on_a_phone_the_slider_and_the_result_stay_on_screen_with_a_lower_figure(visit):
    page = visit("choosing-k", viewport=driver.PHONE)
    page.get_by_text("How does k change the predictions?").click()
    finish(page)
    figure(page, "boundary").scroll_into_view_if_needed()
    expect(figure(page, "boundary")).to_be_in_viewport(ratio=0.9)
    expect(element(page, "slider-k")).to_be_in_viewport(ratio=1)
    expect(element(page, "lead")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("scaling", "neighbours-unscaled"),
        ("choosing-k", "score-by-k"),
        ("dimensions", "score-by-noise"),
    ],
)
def test_the_first_screen_has_the_result_and_the_main_figure(visit, path, name):
    page = visit(path)
    for screen, part in ((driver.LAPTOP, 1), (driver.PHONE, 0.1), (ZOOMED, 0.2)):
        page.set_viewport_size(screen)
        finish(page)
        expect(element(page, "lead")).to_be_in_viewport(ratio=1)
        expect(figure(page, name)).to_be_in_viewport(ratio=part)


def test_on_a_phone_axes_that_keep_their_shape_leave_no_empty_bands(visit):
    page = visit("kd-tree", viewport=driver.PHONE)
    finish(page)
    spare = "graph => graph.parentNode.clientHeight - graph._fullLayout.yaxis._length"
    assert figure(page, "kd-cells").locator(".knn-graph").evaluate(spare) < 60  # the margins
