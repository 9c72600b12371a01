import numpy as np
import pytest
from playwright.sync_api import expect

from knn_core import plain
from knn_core.datasets.builtin import builtin
from knn_core.scoring.study import Study
from tests.browser.gestures import drag, element, figure, finish, slider


def plain_score(k):
    study, scores = Study.of(builtin("wine")), []
    X, y = study.features.numbers, study.target.values
    for train, scored in study.split.folds():
        scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        answers = [plain.classify(scaled[train], y[train], scaled[row], k) for row in scored]
        scores.append(np.mean(answers == y[scored]))
    return np.mean(scores)


def shows(page, k):
    said = f"k = {k} has a cross-validated accuracy of {plain_score(k):.3f}"
    expect(element(page, "lead")).to_contain_text(said)
    expect(figure(page, "boundary")).to_have_attribute("data-k", str(k))
    expect(slider(page)).to_have_value(str(k))


@pytest.mark.parametrize("finger", [False, True], ids=["mouse", "finger"])
def test_everything_follows_a_drag_along_the_curve_and_then_the_keys(visit, finger):
    finish(page := visit("choosing-k", has_touch=finger))
    page.get_by_text("How does k change the predictions?").click()
    expect(figure(page, "boundary")).to_have_attribute("data-k", "5")
    curve = figure(page, "score-by-k")
    drag(curve, (5, 0.94), (12, 0.8), finger=finger, let_go=finger)
    shows(page, 12)
    page.mouse.up()
    curve.get_by_role("application").press("ArrowRight")
    shows(page, 13)
    slider(page).press("Home")
    shows(page, 1)
