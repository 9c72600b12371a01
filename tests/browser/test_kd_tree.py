import re

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from knn_core.support.wording import figures
from pages.kd_tree.scene import Scene, drawn_sheet
from pages.shared.session.canvas import OPENING
from tests import driver, oracle

SCENE = Scene.of(drawn_sheet(OPENING.drawing, OPENING.query), "euclidean", 8)


@pytest.fixture
def page(visit):
    opened = visit("kd-tree")
    expect(opened.get_by_role("button", name="Time again")).to_be_attached()
    expect(opened.get_by_label("Points per leaf")).to_have_value("Up to 8")
    return opened


def press(page, name):
    page.get_by_test_id("kd-walk").get_by_role("button", name=name).click()


def query_of(page):
    walk = page.get_by_test_id("kd-walk")
    expect(walk).to_have_attribute("aria-busy", "false")
    return [float(part) for part in walk.get_attribute("data-query").split(",")]


def test_stepping_through_a_clicked_query_shows_what_the_real_search_did(page):
    walk, plane = page.get_by_test_id("kd-walk"), page.locator(".kd-plane .edge").bounding_box()
    page.mouse.click(plane["x"] + 0.45 * plane["width"], plane["y"] + 0.4 * plane["height"])
    place = query_of(page)
    assert place == pytest.approx([0.45, 0.6], abs=0.01)
    query = SCENE.query_at(place)
    real = SCENE.tree.search(query[None], 5)
    steps = 1 + 2 * real.opened
    expect(walk).to_contain_text(f"Done in {steps} steps")
    expect(page.get_by_text(f"the tree computes {real.measured} distances")).to_be_visible()

    said = []
    page.context.set_offline(True)  # stepping asks nothing of the server
    press(page, "Restart")
    widths = []
    for step in range(1, steps + 1):
        press(page, "Next")
        expect(walk).to_contain_text(f"Step {step} of {steps}")
        said.append(page.locator(".kd-sentence").inner_text())
        widths.append(page.locator(".reach").evaluate("path => path.getBBox().width") or np.inf)
    assert widths == sorted(widths, reverse=True) and len(set(widths)) > 2
    assert sum(words.startswith("Open") for words in said) == real.opened
    leaves = [int(size) for size in re.findall(r"Measure a leaf of (\d+)", " ".join(said))]
    assert sum(leaves) == real.measured
    expect(page.get_by_test_id("kd-measured")).to_have_text(f"{real.measured} distances")
    expect(page.locator(".node.measured")).to_have_count(len(leaves))
    expect(page.locator(".cross.skipped")).to_have_count(steps - real.opened - len(leaves))

    press(page, "Next")
    reach = oracle.neighbours(SCENE.points, [query], 5)[0][0, -1]
    expect(walk).to_contain_text(f"within {figures(reach, 3)} of the query")
    circle = page.locator(".reach").evaluate(
        "path => [path.getBBox().width, path.getBBox().height]"
    )
    assert circle == pytest.approx([2 * reach / SCENE.size[0] * plane["width"]] * 2, abs=1.5)


def test_the_keyboard_moves_the_query_and_steps_and_plays(page):
    walk, before = page.get_by_test_id("kd-walk"), query_of(page)
    page.locator(".kd-plane").focus()
    for _ in range(10):
        page.keyboard.press("ArrowLeft")
    assert query_of(page) == pytest.approx([before[0] - 0.2, before[1]], abs=1e-3)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(walk).to_have_attribute("data-frame", "1")
    for _ in ("Next", "Play"):
        page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(walk).to_have_attribute("data-frame", "3")
    expect(walk.get_by_role("button", name="Pause")).to_be_focused()
    assert not Axe().run(page, context=".kd-walk").response["violations"]


def test_the_cuts_appear_level_by_level_and_are_linked_to_the_diagram(page):
    press(page, "Building")
    for level in range(4):
        cells = [cell for cell in SCENE.cells if cell.level <= level]
        expect(page.locator(".node:not(.absent)")).to_have_count(len(cells))
        expect(page.locator(".cut:not(.absent)")).to_have_count(len(cells) // 2)
        press(page, "Next")
    node = page.locator(".node").nth(1).bounding_box()
    page.mouse.move(node["x"] + 5, node["y"] + 5)
    expect(page.locator(".kd-hint")).to_contain_text(f"A cell of {len(SCENE.cells[1].rows)} points")
    region = page.locator(".region").nth(1).get_attribute("d")
    expect(page.locator("path.pointed")).to_have_attribute("d", region)


def test_the_close_up_enlarges_the_circle_and_still_places_a_click(page):
    plane, circle = page.locator(".kd-plane .edge").bounding_box(), page.locator(".reach")
    page.mouse.click(plane["x"] + 0.35 * plane["width"], plane["y"] + 0.3 * plane["height"])
    place, before = query_of(page), circle.bounding_box()
    press(page, "Close-up")
    after = circle.bounding_box()
    assert after["width"] > 1.5 * before["width"]
    page.mouse.click(after["x"] + after["width"], after["y"] + after["height"] / 2)
    moved = before["width"] / 2 / plane["width"]
    assert query_of(page) == pytest.approx([place[0] + moved, place[1]], abs=0.01)


def test_the_picture_and_the_steps_can_be_saved(page):
    with page.expect_download() as saved:
        press(page, "Save picture")
    assert saved.value.path().read_text().count("<circle") >= len(SCENE.cells)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Steps (CSV)").click()
    real = SCENE.tree.search(SCENE.query_at(None)[None], 5)
    assert pd.read_csv(saved.value.path())["distances so far"].max() == real.measured


def test_an_uploads_column_names_stay_text(visit):
    name = "<img src=x> **a**"
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=[name, "b"])
    data = table.assign(kind=["p", "q"] * 150).to_csv(index=False).encode()
    page = visit("data")
    file = {"name": "odd.csv", "mimeType": "text/csv", "buffer": data}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("odd.csv").first).to_be_visible()
    driver.settle(page)
    driver.go_to(page, "KD-tree")
    page.get_by_role("combobox", name="Points", exact=True).click()
    page.get_by_role("option", name="Current data").click()
    expect(page.get_by_text("brute force computes 300.")).to_be_visible()
    expect(page.locator(".kd-plane")).to_contain_text(f"{name} (standardised)")
    expect(page.get_by_test_id("kd-walk").locator("img")).to_have_count(0)
