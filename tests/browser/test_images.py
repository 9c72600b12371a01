import re

import numpy as np
import pytest
from playwright.sync_api import expect

from knn_core import plain
from knn_core.experiments import images
from tests import driver
from tests.browser import gestures
from tests.handwritten import STROKES


def expect_prediction(page, digit):
    """The first digit that the headline names is the prediction."""
    expect(gestures.element(page, "lead")).to_contain_text(re.compile(rf"^\D*“{digit}”"))


def test_neighbours_follow_the_pen_before_it_is_lifted(visit):
    page = visit("images")
    gestures.finish(page)
    expect(gestures.figure(page, "nearest-digits")).to_have_attribute("data-k", "5")
    pad, (six,) = gestures.figure(page, "pad"), dict(STROKES)[6]
    first, *rest = (gestures.pixel(pad, place) for place in (np.array(six) / 2).tolist())
    page.mouse.move(*first)
    page.mouse.down()
    for place in rest:
        page.mouse.move(*place)
    expect_prediction(page, 6)


def test_a_finger_draws_and_does_not_scroll(visit):
    page = visit("images", viewport=driver.PHONE, has_touch=True)
    gestures.finish(page)
    pad = gestures.figure(page, "pad")
    top = gestures.pixel(pad, (70, 90))
    gestures.drag(pad, (70, 20), (70, 90), finger=True)
    expect_prediction(page, 1)
    assert gestures.pixel(pad, (70, 90)) == pytest.approx(top, abs=0.5)


def test_the_keyboard_picks_a_digit_moves_it_and_picks_a_neighbour(visit):
    page, (known, held_out) = visit("images"), images.digits()
    gestures.finish(page)
    page.get_by_role("button", name="An example of 8").press("Enter")
    for _ in range(4):
        gestures.figure(page, "what-the-model-sees").get_by_role("application").press("ArrowRight")
    gestures.figure(page, "nearest-digits").get_by_role("application").press("ArrowDown")
    gestures.slider(page).press("ArrowLeft")

    moved = np.pad(held_out.images[held_out.labels == 8][0][:, :-1], ((0, 0), (1, 0))).ravel()
    rows = known.images.reshape(-1, 64)
    expect(gestures.figure(page, "nearest-digits")).to_have_attribute("data-k", "4")
    answer = plain.classify(rows, known.labels, moved, 4)
    expect_prediction(page, answer)
    sixth = np.sort(plain.measure(rows, moved))[5]
    expect(gestures.element(page, "pixel-differences-words")).to_contain_text(f"sum: {sixth:.1f}.")
