import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from knn_core import plain
from pages.shared.session.canvas import OPENING
from tests import driver
from tests.browser import gestures, saving
from tests.playground_driver import Playground

PROJECTOR = {"width": 1280, "height": 720}
ZOOMED = {"width": 683, "height": 384}


@pytest.fixture
def playground(visit):
    return Playground(visit())


@pytest.fixture
def worked(playground):
    playground.start_from("Worked example", 5)
    playground.expand("Neighbours")
    return playground


def neighbours(playground):
    return playground.page.locator(".knn-neighbours li")


def plain_answer(query, k):
    drawing = OPENING.drawing
    return plain.classify(drawing.points, drawing.table["class"].to_numpy(), np.array(query), k)


def marks(playground):
    return playground.plot.locator("canvas").last.evaluate("canvas => canvas.toDataURL()")


def saved(playground, name):
    with playground.page.expect_download() as download:
        playground.page.get_by_role("button", name=name).click()
    return io.BytesIO(download.value.path().read_bytes())


def test_it_opens_explained_and_fits_a_projector(visit):
    playground = Playground(page := visit(viewport=PROJECTOR))
    assert playground.points >= 50
    expect(playground.sentence).to_contain_text("of the 5 nearest neighbours")
    for part in (playground.plot, playground.slider, *page.locator(".knn-bars, .knn-key").all()):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".knn-curve")).to_be_hidden()
    expect(neighbours(playground)).to_have_count(0)
    (left, bottom), (right, top) = playground.pixel(1, 1), playground.pixel(2, 2)
    assert right - left == pytest.approx(bottom - top, abs=0.02)  # Plotly rounds to 0.01 pixels


@pytest.mark.parametrize("screen", [driver.PHONE, ZOOMED], ids=["phone", "zoomed"])
def test_a_small_screen_starts_with_the_plot_the_slider_and_the_vote(visit, screen):
    playground = Playground(page := visit(viewport=screen))
    for part in (playground.plot, playground.slider, page.locator(".knn-bars")):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_start_here_opens_the_lesson_in_the_same_tab(playground):
    playground.page.get_by_role("link", name="New to KNN? Start here").click()
    playground.page.wait_for_url("**/lesson*")


@pytest.mark.parametrize("screen", [PROJECTOR, driver.PHONE], ids=["projector", "phone"])
def test_a_panel_covers_neither_plot_nor_answer_and_closing_it_places_no_point(visit, screen):
    playground = Playground(page := visit(viewport=screen))
    panel = page.get_by_test_id("stPopoverBody")
    for name in ("Starting sets", "Upload data", "Settings"):
        playground.open(name)
        expect(panel).to_be_in_viewport(ratio=0.99)
        box = panel.bounding_box()
        for part in (playground.plot, playground.slider, page.locator(".knn-answer")):
            expect(part).to_be_in_viewport(ratio=0.99)
            own = part.bounding_box()
            assert own["x"] + own["width"] <= box["x"] or own["y"] + own["height"] <= box["y"]
        page.keyboard.press("Escape") if name == "Settings" else playground.click(1, 1)
        expect(panel).to_have_count(0)
    playground.click(9, 1)
    playground.shows(points=101)
    playground.press("Undo")
    playground.shows(points=100)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_ten_clicks_in_one_second_leave_ten_points_wherever_they_land(playground):
    before = playground.points
    places = [playground.pixel(*place) for place in [(7.5, 4.9), (1, 1), (1, 1), (3, 5), (6, 2)]]
    for place in places * 2:
        playground.page.mouse.click(*place)
    playground.shows(points=before + 10)


def test_the_map_circle_and_vote_follow_the_slider_while_it_is_held(playground):
    page, seen = playground.page, set()
    for step, k in enumerate((5, 21, 45)):
        page.mouse.move(*playground.along_slider(np.array([(k - 1) / 49]))[0])
        if not step:
            page.mouse.down()
        playground.shows(k=k)
        expect(playground.sentence).to_contain_text(f"the {k} nearest")
        expect(playground.sentence).to_contain_text(
            f"KNN predicts {plain_answer(OPENING.query, k)}"
        )
        seen |= {playground.map_pixels(), marks(playground)}
    assert len(seen) == 6
    page.mouse.up()
    playground.press("k up to 100")
    expect(playground.slider).to_have_attribute("max", "100")
    playground.set_k(100)
    expect(playground.sentence).to_contain_text("A and B tie with 50 votes each")


def test_the_slider_keeps_its_range_after_a_reload(playground):
    page = playground.page
    playground.press("k up to 100")
    expect(playground.slider).to_have_attribute("max", "100")
    playground.set_k(80)
    page.reload()
    playground.shows(k=80)
    gestures.drag_pixels(page, *playground.along_slider(np.array([79, 29]) / 99), let_go=False)
    playground.shows(k=30)
    expect(playground.slider).to_have_attribute("max", "100")


def test_the_worked_example_on_screen(worked):
    expect(neighbours(worked).locator("strong")).to_have_text(
        ["1.000", "1.000", "1.414", "2.828", "2.828"]
    )
    expect(neighbours(worked).first).to_contain_text("√((3 − 2)² + (3 − 3)²) = 1.000")
    worked.set_k(1)
    expect(worked.sentence).to_contain_text("A and B tie with 0.5 votes each")
    expect(neighbours(worked).locator(".knn-vote-weight")).to_have_text(["weight 1/2"] * 2)
    worked.set_k(3)
    expect(worked.sentence).to_contain_text("KNN predicts B")
    worked.set_query(2, 2)
    expect(worked.sentence).to_contain_text("KNN predicts A")


def test_drag_erase_spray_undo_redo_and_clear(worked):
    worked.drag((3, 3), (5.5, 0.5))
    expect(neighbours(worked).first).to_contain_text("B (4, 3)")
    worked.drag((1, 1), (5, 0.5))
    expect(neighbours(worked).first).to_contain_text("A (")
    worked.shows(points=5)
    worked.press("Undo")
    expect(neighbours(worked).first).to_contain_text("B (4, 3)")

    worked.press("Erase")
    worked.page.mouse.move(*worked.pixel(4, 1.5))
    worked.page.mouse.down()
    worked.page.mouse.move(*worked.pixel(4, 5.5))  # in one leap
    worked.page.mouse.up()
    worked.shows(points=3)
    worked.page.keyboard.press("Control+z")
    worked.shows(points=5)
    worked.press("Redo")
    worked.shows(points=3)

    worked.press("Spray")
    worked.drag((1, 5), (2, 5))
    expect(worked.plot).not_to_have_attribute("data-points", "3")
    worked.press("Undo")
    worked.shows(points=3)
    worked.press("Clear")
    worked.shows(points=0)
    expect(worked.sentence).to_contain_text("There are no points")


def test_a_cleared_canvas_takes_points_whatever_the_tool_or_the_kind(playground):
    playground.start_from("Hills", 100)
    for kind, said in [
        ("Classes", "KNN predicts A"),
        ("Values on a line", "the value of the nearest neighbour"),
    ]:
        playground.press("Erase")
        playground.press("Clear")
        playground.page.get_by_label("Kind of points").select_option(label=kind)
        expect(playground.page.locator(".knn-scale")).to_have_count(0)
        expect(playground.page.locator(".knn-chip")).to_have_count(2 if kind == "Classes" else 0)
        playground.click(2, 4)
        expect(playground.sentence).to_contain_text(said)
    value = playground.sentence.inner_text().split("predicts ")[1].split(",")[0]
    assert float(value) == pytest.approx(4, abs=0.05)


def test_a_query_typed_out_of_view_can_be_dragged_back(playground):
    playground.set_query(500, 1)
    expect(hints := playground.page.locator(".knn-hints")).to_contain_text("outside the picture")
    box, (_, y) = playground.plot.bounding_box(), playground.pixel(0, 1)
    gestures.drag_pixels(playground.page, (box["x"] + box["width"] - 40, y), playground.pixel(2, 6))
    expect(hints).to_be_hidden()
    expect(playground.sentence).to_contain_text(f"KNN predicts {plain_answer((2, 6), 5)}")
    playground.shows(points=100)


def test_the_keyboard_alone_draws_and_the_result_is_announced(worked):
    worked.set_k(1)
    worked.plot.focus()
    worked.page.keyboard.press("Shift+ArrowUp")
    # Quicker than the screen: no frame is drawn between these.
    worked.plot.evaluate(
        "(plot, keys) => keys.map(key => plot.dispatchEvent(new KeyboardEvent('keydown', key)))",
        [{"key": "ArrowUp", "shiftKey": True}, *({"key": k} for k in ("ArrowLeft", "3", "Enter"))],
    )
    worked.shows(points=6, query="2.9,5")
    expect(worked.page.locator(".knn-announcements")).to_contain_text("KNN predicts C")
    worked.page.keyboard.press("Delete")
    worked.shows(points=5)


def test_a_key_between_a_reply_and_the_next_frame_starts_from_that_reply(worked):
    with gestures.frames_held(worked.page):
        worked.plot.evaluate(
            """async (plot) => {
                const isConnection = ({ name }) => name.endsWith("/connection.js");
                const address = performance.getEntriesByType("resource").find(isConnection).name;
                const { connection } = await import(address);
                for (const key of ["ArrowUp", "ArrowLeft"]) {
                    plot.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey: true }));
                    while (connection.pending.length) await new Promise((go) => setTimeout(go, 10));
                }
            }"""
        )
    worked.shows(query="2,4")


def test_a_finger_places_and_drags_on_a_phone(visit):
    playground = Playground(visit(viewport=driver.PHONE, has_touch=True, is_mobile=True))
    page, before = playground.page, playground.points
    page.touchscreen.tap(*playground.pixel(1, 0))
    playground.shows(points=before + 1)
    playground.drag(OPENING.query, (2, 6), finger=True)
    expect(playground.sentence).to_contain_text(f"KNN predicts {plain_answer((2, 6), 5)}")
    playground.shows(points=before + 1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_typed_point_reaches_the_canvas_and_the_downloads(worked):
    page = worked.page
    page.get_by_text("Points as a table").click()
    grid = page.get_by_test_id("data-grid-canvas")
    grid.scroll_into_view_if_needed()
    driver.settle(page)
    box = grid.bounding_box()
    page.mouse.dblclick(box["x"] + 150, box["y"] + 50)
    page.locator("#portal input").fill("2.75")
    page.keyboard.press("Enter")
    expect(page.locator(".knn-neighbours")).to_contain_text("A (2.75, 1)")
    assert pd.read_csv(saved(worked, "Save the points (CSV)"))["x"].tolist() == [2.75, 2, 4, 5, 4]
    worked.expand("Accuracy for each k")
    expect(page.locator(".knn-curve-key")).to_contain_text("Training accuracy")
    toolbar, curve = page.locator(".knn-toolbar"), page.locator(".knn-panel [role=figure]")
    assert pd.read_csv(io.BytesIO(saving.saved(toolbar)))["distance"][0] == 1
    assert pd.read_csv(io.BytesIO(saving.saved(curve)))["training accuracy"][0] == 1
    for figure in (toolbar, curve):
        image = Image.open(io.BytesIO(saving.saved(figure, "Save as image")))
        assert len(image.getcolors(10**6)) > 50
        figure.get_by_role("button", name="Figure menu").click()
        worked.press("Show the numbers")
    for heading in ("distance", "training accuracy"):
        expect(page.get_by_role("columnheader", name=heading)).to_be_visible()


def test_settings_overlays_and_regression(playground):
    page, graph = playground.page, playground.plot.locator(".knn-graph")
    circle = marks(playground)
    playground.expand("Accuracy for each k")
    playground.expand("Neighbours")
    playground.open("Settings")
    playground.select("Distance metric", "Manhattan")
    expect(neighbours(playground).first).to_contain_text("|7.5 −")
    assert marks(playground) != circle
    page.get_by_text("Compare with logistic regression").click()
    expect(page.locator(".knn-comparison")).to_contain_text("for KNN with k = 5")
    page.get_by_text("Leave-one-out", exact=True).click()
    expect(page.locator(".knn-key")).to_contain_text("each leave-one-out error")
    playground.close()
    playground.set_k(1)
    expect(page.locator(".knn-curve-key")).to_contain_text("Training accuracy 1.000")
    playground.open("Starting sets")
    page.get_by_text("Best possible (Bayes) boundary").click()
    expect(graph.locator(".contourlevel path").first).to_be_attached()
    page.get_by_text("Hills", exact=True).click()
    expect(playground.sentence).to_contain_text("the value of the nearest neighbour")
    expect(graph.locator(".contourlevel path")).to_have_count(0)


def test_penguins_by_bill_and_flipper(playground, shared_data):
    playground.upload("penguins.csv", (shared_data / "penguins.csv").read_bytes())
    playground.shows(points=342)
    playground.select("Vertical axis", "flipper_length_mm")
    expect(playground.plot).to_contain_text("flipper_length_mm")
    expect(playground.page.locator(".knn-hints")).to_contain_text("2 rows cannot be drawn")
    playground.close()
    playground.expand("Neighbours")
    expect(neighbours(playground).first).to_contain_text("/ 14.04")
    playground.set_k(1)
    jagged = playground.map_pixels()
    playground.set_k(30)
    assert playground.map_pixels() != jagged
    playground.open("Settings")
    playground.page.get_by_text("Standard scaling", exact=True).last.click()
    expect(neighbours(playground).first).not_to_contain_text("/")


def test_points_and_k_follow_one_visitor_and_no_other(worked, visit):
    worked.click(5, 1)
    worked.set_k(3)
    driver.go_to(worked.page, "Choosing k")
    expect(gestures.slider(worked.page)).to_have_value("3")
    driver.go_to(worked.page, "Playground")
    worked.shows(points=6, k=3)
    Playground(visit()).shows(points=100, k=5)
    worked.page.reload()
    worked.shows(points=6, k=3)
