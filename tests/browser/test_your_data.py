"""The "Your data" page in a real browser."""

import io

import numpy as np
import openpyxl
import pandas as pd
from playwright.sync_api import expect
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.table import read_table
from tests import driver
from tests.browser.gestures import (
    choose,
    drag,
    drag_pixels,
    element,
    figure,
    finish,
    open_tab,
    pixel,
    slider,
)
from tests.browser.saving import saved
from tests.browser.your_data import download, headline, send

AWKWARD = ["<b>x</b>", "*a*", "$5 to $10", "=1+1", "Größe", ">50K", "<=50K", "![](x)", "%{x}"]
X, Y = load_wine(return_X_y=True)
TRAIN, _ = train_test_split(np.arange(len(Y)), test_size=0.3, random_state=0, stratify=Y)


def awkward_file():
    random, kind = np.random.default_rng(0), np.arange(270) % len(AWKWARD)
    table = pd.DataFrame(
        {
            "<b>x</b>": kind % 3 + random.normal(size=270) / 3,
            "*a*": kind // 3 + random.normal(size=270) / 3,
            "$5 to $10": random.choice(AWKWARD[:3], 270),
            "=1+1": np.array(AWKWARD)[kind],
        }
    )
    return table.to_csv(index=False).encode()


def plain_score(k, weights=1):
    """Wine's cross-validated accuracy, with each column multiplied by its weight."""
    scores = []
    for known, asked in StratifiedKFold().split(TRAIN, Y[TRAIN]):
        points = StandardScaler().fit(X[TRAIN[known]]).transform(X[TRAIN]) * weights
        answers = [plain.classify(points[known], Y[TRAIN[known]], one, k) for one in points[asked]]
        scores.append(np.mean(answers == Y[TRAIN[asked]]))
    return f"accuracy of {np.mean(scores):.3f}"


def tab(page, name):
    open_tab(page, name)
    finish(page)


def pull(bar, start, end, **how):
    """Drag along a range, between these parts of its length."""
    box = bar.bounding_box()
    ends = [(box["x"] + box["width"] * at, box["y"] + box["height"] / 2) for at in (start, end)]
    drag_pixels(bar.page, *ends, **how)


def test_the_first_screen_follows_k_by_mouse_touch_and_keyboard(visit):
    page = visit("data", viewport={"width": 1280, "height": 720}, has_touch=True)
    matrix = figure(page, "confusion-matrix")
    expect(matrix).to_be_in_viewport(ratio=1)
    seen = {5}
    for move in (
        lambda: pull(slider(page), 0.1, 0.6, finger=True),
        lambda: slider(page).press("ArrowLeft"),
        lambda: pull(slider(page), 0.6, 0.3, let_go=False),
    ):
        move()
        finish(page)
        seen.add(k := int(slider(page).input_value()))
        expect(matrix).to_have_attribute("data-k", str(k))
        expect(headline(page)).to_contain_text(plain_score(k))
    assert len(seen) == 4


def test_a_row_is_found_clicked_or_typed(visit):
    page = visit("data")
    tab(page, "Neighbours")
    answer, view = element(page, "answer"), figure(page, "view")
    page.get_by_label("Find a row").fill(str(TRAIN[0] + 1))
    page.keyboard.press("Enter")
    expect(answer).to_contain_text(f"row {TRAIN[0] + 1}, KNN predicts")
    view.get_by_role("application").press("ArrowLeft")
    expect(answer).not_to_contain_text(f"row {TRAIN[0] + 1}, KNN predicts")
    points = read_table(saved(view))
    row, *place = points.iloc[points.iloc[:, 1].argmax(), :3]
    page.mouse.click(*pixel(view, place))
    expect(answer).to_contain_text(f"row {row:.0f}, KNN predicts")

    page.get_by_role("button", name="A new row").click()
    page.get_by_label("proline", exact=True).fill("9000")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("the new row, KNN predicts cultivar 1")


def test_an_upload_appears_as_typed_fits_a_phone_and_is_forgotten(visit):
    page = visit("data", viewport=driver.PHONE, color_scheme="dark")
    send(page, "*odd* [name](x).csv", awkward_file())
    expect(headline(page)).to_contain_text("predicts “=1+1”")
    expect(figure(page, "confusion-matrix").locator("g.ytick")).to_have_text(sorted(AWKWARD))
    for name in ("Neighbours", "Columns", "Table", "Predict"):
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390, name
        tab(page, name)
    slider(page).press("Home")
    send(page, "second.csv", awkward_file(), uploader=1)
    back = read_table(download(page, page.get_by_role("button", name="Download the predictions")))
    assert list(back["predicted =1+1"]) == list(back["=1+1"]) == AWKWARD * 30
    page.get_by_role("button", name="Forget my file").click()
    expect(headline(page)).to_contain_text("“cultivar”")
    expect(page.get_by_text("second.csv")).to_have_count(0)


def test_a_sheet_and_roles_can_be_chosen(visit):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, count in (("small", 10), ("large", 40)):
        sheet = book.create_sheet(name)
        sheet.append(("x", "z", f"{name} kind"))
        for n in range(count):
            sheet.append((n * 1.5, n * n % 11, "ab"[n % 3 > 0]))
    book.save(file)
    page = visit("data")
    send(page, "book.xlsx", file.getvalue())
    tab(page, "Table")
    choose(page, "Sheet", "small")
    expect(headline(page)).to_contain_text("“small kind”")
    tab(page, "Columns")
    page.get_by_role("checkbox", name="z", exact=True).check()
    page.get_by_role("button", name="ignored").click()
    expect(element(page, "columns").get_by_role("row").last).to_contain_text("ignored")
    expect(page.get_by_role("checkbox", name="z")).not_to_be_checked()


def test_the_score_follows_a_weight_by_mouse_touch_and_keyboard(visit):
    page = visit("data", has_touch=True)
    tab(page, "Columns")
    weights, bars = np.ones(13), element(page, "columns").get_by_role("slider")
    for place, move in enumerate(
        (
            lambda bar: pull(bar, 0.5, 0.95, finger=True),
            lambda bar: bar.press("Home"),
            lambda bar: pull(bar, 0.5, 0.2, let_go=False),
        )
    ):
        before = element(page, "neighbours").inner_text()
        move(bars.nth(place))
        finish(page)
        weights[place] = float(bars.nth(place).input_value())
        assert weights[place] != 1 and element(page, "neighbours").inner_text() != before
        expect(headline(page)).to_contain_text(plain_score(5, weights))
    page.mouse.up()
    tab(page, "Score")
    expect(headline(page)).to_contain_text(plain_score(5, weights))


def test_tuning_a_threshold_and_a_mistake(visit):
    page = visit("data")
    choose(page, "Data", "Breast cancer")
    expect(headline(page)).not_to_contain_text("cultivar")
    finish(page)
    page.get_by_role("button", name="Find the best model").click()
    expect(headline(page)).to_contain_text("With tuning repeated")
    tab(page, "ROC and threshold")
    drag(figure(page, "roc"), (0, 0.9), (1, 1))
    expect(element(page, "threshold")).to_contain_text("at least 0% of the vote. Recall is 100%")
    slider(page, "Threshold").press("End")
    expect(element(page, "threshold")).to_contain_text("at least 100% of the vote")
    page.get_by_text("Precision–recall curve and confusion matrix").click()
    figure(page, "confusion-matrix").get_by_role("application").press("ArrowDown")
    first = element(page, "mistakes").get_by_role("button", name="Explain row").first
    row = first.inner_text()
    first.click()
    expect(element(page, "answer")).to_contain_text(f"row {row}, KNN predicts")
    expect(element(page, "answer")).to_contain_text("below the threshold of 100%")


def test_with_no_target_similar_rows_follow_the_slider_and_can_be_downloaded(visit):
    page = visit("data")
    choose(page, "Target", "No target")
    lines = element(page, "similar-rows").locator("tbody tr")
    expect(lines).to_have_count(6)
    page.locator('input[type=range][aria-label="k"]').fill("3")
    expect(lines).to_have_count(4)

    points = np.c_[StandardScaler().fit_transform(X), np.eye(3)[Y]]
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    furthest = np.sort(distances)[:, 1:4].mean(axis=1).argmax()
    element(page, "outliers").get_by_role("button").first.click()
    expect(element(page, "choose-row")).to_contain_text(f"row {furthest + 1}")
    file = download(page, page.get_by_role("button", name="Download the similar rows"))
    assert [*pd.read_csv(io.BytesIO(file))["neighbour 3 row"] - 1] == [*distances.argsort()[:, 3]]

    page.reload()
    expect(lines).to_have_count(4)
    driver.go_to(page, "Scaling")
    expect(page.get_by_text("This page needs a target")).to_be_visible()
    choose(page, "Target", "cultivar")
    expect(slider(page)).to_have_value("5")


def test_small_screens_keep_the_figure_and_the_score_in_view(visit):
    page = visit("data", viewport={"width": 683, "height": 384})
    expect(figure(page, "confusion-matrix")).to_be_in_viewport(ratio=0.25)
    table = page.get_by_role("table", name="Confusion matrix")
    expect(table.get_by_role("rowheader")).to_have_count(3)

    page = visit("data", viewport=driver.PHONE)
    element(page, "test").scroll_into_view_if_needed()
    slider(page).fill("30")
    expect(element(page, "score-summary")).to_contain_text(plain_score(30).split()[-1])
    expect(element(page, "score-summary")).to_be_in_viewport(ratio=1)
