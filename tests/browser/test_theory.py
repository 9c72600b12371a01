import numpy as np
import pytest
from playwright.sync_api import expect

from knn_core import plain
from pages.lesson.theory import cells, line
from tests.browser import gestures


@pytest.mark.parametrize("finger", [False, True])
def test_a_point_is_dragged_among_the_cells_and_another_is_put_on_the_line(visit, finger):
    page = visit("lesson", has_touch=finger)
    gestures.open_tab(page, "What the model is")
    mosaic, curve = gestures.figure(page, "cells"), gestures.figure(page, "regression-line")
    expect(curve).to_have_attribute("data-k", "3")
    gestures.finish(page)

    gestures.drag(mosaic, cells.START[0], (2, 4.5), finger=finger)
    grip = mosaic.locator(".knn-handle")
    gestures.finish(page)
    x, y = gestures.pixel(mosaic, (2, 4.5))
    box = grip.bounding_box()
    assert (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) == pytest.approx(
        (x, y), abs=2
    )

    (page.touchscreen.tap if finger else page.mouse.click)(*gestures.pixel(curve, (0.5, 9)))
    expect(curve).to_have_attribute("aria-label", "13 points, and the prediction at k = 3")
    gestures.drag(curve, (3.3, 4.4), (6, 4.4), finger=finger)
    curve.get_by_role("application").press("ArrowRight")
    xs, ys = np.transpose(line.START)
    answer = plain.regress(xs[:, None], ys, np.array([6.05]), 3)
    words = gestures.element(page, "line-words")
    expect(words).to_contain_text(f"x = 6.05, KNN predicts {answer:.3f}")
