import numpy as np
from playwright.sync_api import expect

from knn_core import plain
from knn_core.datasets.builtin import builtin
from knn_core.experiments.dimensions import DRAWS
from knn_core.scoring.study import Study
from tests.browser.gestures import drag, drag_pixels, element, figure, finish, slider

WINE = Study.of(builtin("wine")).training_sample(1000)


def score(k, count):
    labels, means = WINE.target.values, []
    for draw in range(DRAWS):
        noise = np.random.default_rng(draw).standard_normal((len(labels), 500))[:, :count]
        table = np.hstack([WINE.features.numbers, noise])
        for train, scored in WINE.split.folds():
            rows = table / table[train].std(axis=0)
            said = [plain.classify(rows[train], labels[train], row, k) for row in rows[scored]]
            means.append(np.mean(said == labels[scored]))
    return f"{np.mean(means):.3f}"


def test_noise_is_added_by_mouse_finger_and_keys(visit):
    page = visit("dimensions", has_touch=True)
    page.get_by_text("How does noise change the neighbours?").click()
    finish(page)
    slider(page).scroll_into_view_if_needed()
    lead, box = element(page, "lead"), slider(page, "Noise features").bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    drag_pixels(page, middle, (box["x"], middle[1]), let_go=False)
    expect(lead).to_contain_text(
        f"no noise features, the cross-validated accuracy is {score(5, 0)}"
    )
    expect(element(page, "row-key")).to_contain_text("0 of its 5 neighbours")
    page.mouse.up()

    drag(figure(page, "score-by-noise"), (0, 0.94), (9, 0.94), finger=True)
    expect(lead).to_contain_text(f"to {score(5, 500)}.")
    slider(page).press("ArrowLeft")
    figure(page, "score-by-noise").get_by_role("application").press("ArrowLeft")
    expect(lead).to_contain_text("with k = 4,")
    expect(lead).to_contain_text(f"from {score(4, 0)} to {score(4, 200)}.")
    expect(figure(page, "row-neighbours")).to_have_attribute("data-k", "4")

    page.get_by_text("What is the curse of dimensionality?").click()
    page.get_by_role("tab", name="How large is a neighbourhood?").click()
    expect(element(page, "concentration")).to_contain_text("edges of length 0.63")
    slider(page, "Dimensions").press("End")
    expect(element(page, "concentration")).to_contain_text("edges of length 0.995")
