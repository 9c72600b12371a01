import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from knn_core import plain
from knn_core.datasets.builtin import readable_builtin
from knn_core.scoring.study import Study
from tests import driver, peers
from tests.browser.gestures import drag, drag_pixels, element, figure, finish, slider
from tests.browser.saving import saved

WINE = Study.of(readable_builtin("wine"))
POINTS = WINE.features.numbers[WINE.split.train][:, [12, 11]]  # proline, and a narrow feature
LABELS = WINE.target.names(WINE.target.values[WINE.split.train])


def predicts(label):
    return re.compile(rf"(query is|KNN predicts) {re.escape(label)}")


def check(page, query, k, factor=1):
    """Both pictures have the plain method's neighbours and answer."""
    finish(page)
    for name, stretch in (("unscaled", [factor, 1]), ("scaled", 1 / POINTS.std(axis=0))):
        given = POINTS * stretch, np.multiply(query, stretch)
        answer = plain.classify(given[0], LABELS, given[1], k)
        expect(element(page, f"{name}-key")).to_contain_text(predicts(answer))
        shown = pd.read_csv(io.BytesIO(saved(figure(page, f"neighbours-{name}"))))["distance"]
        pixel = np.linalg.norm(np.multiply([4, 0.02], stretch))
        np.testing.assert_allclose(shown, np.sort(plain.measure(*given))[:k], atol=pixel)


def test_the_query_moves_on_both_pictures_by_mouse_finger_and_keys(visit):
    page = visit("scaling", has_touch=True)
    finish(page)
    raw, scaled = figure(page, "neighbours-unscaled"), figure(page, "neighbours-scaled")
    drag(raw, (700, 2.5), (1300, 3))
    check(page, (1300, 3), 5)
    drag(scaled, (1300, 3), (400, 3.3), finger=True)
    slider(page).fill("3")
    expect(raw).to_have_attribute("data-k", "3")
    check(page, (400, 3.3), 3)
    for _ in range(20):
        scaled.get_by_role("application").press("Shift+ArrowRight", delay=30)
    expect(element(page, "unscaled-key")).to_contain_text(predicts(WINE.target.labels[0]))


def test_the_raw_score_follows_the_units_while_they_are_held(visit):
    page = visit("scaling")
    finish(page)
    scaled, box = element(page, "scaled-key").inner_text(), slider(page, "Units").bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    drag_pixels(page, middle, (box["x"], middle[1]), let_go=False)
    expect(element(page, "lead")).to_contain_text("with “proline” ÷ 100,000")
    expect(element(page, "neighbours-key")).to_contain_text("“magnesium” contributes")
    page.mouse.up()
    expect(element(page, "scaled-key")).to_have_text(scaled)
    page.get_by_role("button", name="÷ 1,000").click()
    drag(figure(page, "neighbours-unscaled"), (700, 2.5), (600, 1.6))
    check(page, (600, 1.6), 5, 0.001)


def test_a_files_words_stay_text(visit):
    X, y = peers.mixed_table()
    X = X.rename(columns={"a": "<b>x</b>", "b": "$5 to $10", "c": "*a*", "d": "=1+1"})
    labels = pd.Series(y).map({"low": "<=50K", "mid": ">50K", "high": "%{x}"})
    page = visit("data")
    table = X.assign(label=labels).to_csv(index=False).encode()
    upload = {"name": "odd.csv", "mimeType": "text/csv", "buffer": table}
    page.locator("input[type=file]").first.set_input_files(upload)
    expect(element(page, "lead")).to_contain_text("predicts “label”")
    driver.go_to(page, "Scaling")
    expect(element(page, "neighbours-key")).to_contain_text("“$5 to $10” contributes")
    page.get_by_text("Which features decide the distance?").click()
    for word in ("<b>x</b>", "$5 to $10", "*a*", "=1+1"):
        expect(figure(page, "share-of-distance")).to_contain_text(word)
    for word in ("<=50K", ">50K", "%{x}"):
        expect(figure(page, "neighbours-unscaled")).to_contain_text(word)
