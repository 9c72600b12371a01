import io

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import driver
from tests.playground_driver import Playground
from tests.stored import VERSION_1


@pytest.fixture
def playground(visit):
    return Playground(visit())


@pytest.fixture
def worked(playground):
    playground.start_from("Worked example", 5)
    return playground


def neighbours(playground):
    return playground.page.locator(".knn-neighbours li")


def saved(playground, name):
    with playground.page.expect_download() as download:
        playground.page.get_by_role("button", name=name).click()
    return io.BytesIO(download.value.path().read_bytes())


def test_it_opens_explained_and_fits_a_laptop_screen(playground):
    assert playground.points >= 50
    expect(playground.sentence).to_contain_text("of its 5 nearest neighbours")
    for part in (playground.plot, playground.slider, playground.page.locator(".knn-bars")):
        expect(part).to_be_in_viewport(ratio=1)
    (left, bottom), (right, top) = playground.pixel(1, 1), playground.pixel(2, 2)
    assert right - left == pytest.approx(bottom - top)


def test_ten_clicks_in_one_second_leave_ten_points_wherever_they_land(playground):
    before = playground.points
    places = [playground.pixel(*place) for place in [(7.5, 4.9), (1, 1), (1, 1), (3, 5), (6, 2)]]
    for place in places * 2:
        playground.page.mouse.click(*place)
    playground.shows(points=before + 10)


def test_the_map_circle_and_vote_follow_the_slider_while_it_is_held(playground):
    page, box = playground.page, playground.slider.bounding_box()
    seen = set()
    for step, k in enumerate((5, 21, 45)):
        page.mouse.move(box["x"] + 12 + (box["width"] - 24) * (k - 1) / 49, box["y"] + 16)
        if not step:
            page.mouse.down()
        playground.shows(k=k)
        expect(playground.sentence).to_contain_text(f"its {k} nearest")
        circle = page.locator(".knn-graph").evaluate("graph => graph.layout.shapes[1].x0")
        seen |= {playground.map_pixels(), circle}
    assert len(seen) == 6
    page.mouse.up()
    playground.press("up to 100")
    expect(playground.slider).to_have_attribute("max", "100")
    playground.set_k(100)
    expect(playground.sentence).to_contain_text("50–50 tie")


def test_the_worked_example_on_screen(worked):
    expect(neighbours(worked).locator("strong")).to_have_text(
        ["1.000", "1.000", "1.414", "2.828", "2.828"]
    )
    expect(neighbours(worked).first).to_contain_text("√((3 − 2)² + (3 − 3)²) = 1.000")
    worked.set_k(1)
    expect(worked.sentence).to_contain_text("A tie between A and B at distance 1.00")
    worked.set_k(3)
    expect(worked.sentence).to_contain_text("The query is B")
    worked.set_query(2, 2)
    expect(worked.sentence).to_contain_text("The query is A")


def test_drag_erase_spray_undo_redo_and_clear(worked):
    worked.drag((3, 3), (5.5, 0.5))
    expect(neighbours(worked).first).to_contain_text("B (4, 3)")
    worked.drag((1, 1), (5, 0.5))
    expect(neighbours(worked).first).to_contain_text("A (")
    worked.shows(points=5)
    worked.press("Undo")
    expect(neighbours(worked).first).to_contain_text("B (4, 3)")

    worked.press("Erase")
    worked.drag((4, 3), (4, 4))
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
    expect(worked.sentence).to_contain_text("The canvas is empty")


def test_the_keyboard_alone_draws_and_the_result_is_announced(worked):
    worked.set_k(1)
    worked.plot.focus()
    for key in ("Shift+ArrowUp", "Shift+ArrowUp", "ArrowLeft", "3", "Enter"):
        worked.page.keyboard.press(key)
    worked.shows(points=6, query="2.9,5")
    expect(worked.page.locator(".knn-panel").get_by_role("status")).to_contain_text("query is C")
    worked.page.keyboard.press("Delete")
    worked.shows(points=5)


def test_a_finger_places_and_drags_on_a_phone(visit):
    playground = Playground(visit(viewport=driver.PHONE, has_touch=True, is_mobile=True))
    page, before = playground.page, playground.points
    page.touchscreen.tap(*playground.pixel(1, 0))
    playground.shows(points=before + 1)
    session = page.context.new_cdp_session(page)
    for kind, place in [("Start", (7.5, 4.9)), ("Move", (5, 6)), ("Move", (2, 6)), ("End", None)]:
        touches = [dict(zip("xy", playground.pixel(*place), strict=True))] if place else []
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(playground.sentence).to_contain_text("The query is A")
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
    assert pd.read_csv(saved(worked, "Points (CSV)"))["x"].tolist() == [2.75, 2, 4, 5, 4]
    assert pd.read_csv(saved(worked, "Neighbours (CSV)"))["distance"][0] == 1
    assert pd.read_csv(saved(worked, "Scores by k (CSV)"))["training accuracy"][0] == 1
    assert len(Image.open(saved(worked, "Save as image")).getcolors(10**6)) > 50


def test_settings_overlays_and_regression(playground):
    page, graph = playground.page, playground.page.locator(".knn-graph")
    playground.open("Settings")
    playground.select("Distance", "Manhattan")
    expect(neighbours(playground).first).to_contain_text("|7.5 −")
    assert graph.evaluate("graph => graph.layout.shapes[1].path").count("L") == 4
    page.get_by_text("When left out").click()
    expect(page.locator(".knn-key")).to_contain_text("Ringed points")
    playground.close()
    page.get_by_text("Accuracy against k").click()
    playground.set_k(1)
    expect(page.locator(".knn-scores")).to_contain_text("At k = 1: 100.0%")
    playground.open("Starting sets")
    page.get_by_text("Best possible (Bayes) boundary").click()
    expect(graph.locator(".contourlevel path").first).to_be_attached()
    page.get_by_text("Hills", exact=True).click()
    expect(playground.sentence).to_contain_text("the value of its nearest neighbour")
    expect(graph.locator(".contourlevel path")).to_have_count(0)


def test_penguins_by_bill_and_flipper(playground, shared_data):
    playground.upload("penguins.csv", (shared_data / "penguins.csv").read_bytes())
    playground.shows(points=342)
    playground.select("Up", "flipper_length_mm")
    expect(playground.plot).to_contain_text("flipper_length_mm")
    expect(playground.page.locator(".knn-hints")).to_contain_text("2 rows cannot be drawn")
    playground.close()
    expect(neighbours(playground).first).to_contain_text("/ 14.04")
    playground.set_k(1)
    jagged = playground.map_pixels()
    playground.set_k(30)
    assert playground.map_pixels() != jagged
    playground.open("Settings")
    playground.page.get_by_text("Scale the axes").click()
    expect(neighbours(playground).first).not_to_contain_text("/")


def test_a_files_words_stay_text_and_stay_out_of_links_and_storage(playground):
    page, labels = playground.page, ["$5 to $10", "*a*", "<b>x</b>", "=1+1", "Größe"]
    rows = {"<i>x</i>": [n * 1.5 for n in range(10)], "%{y}": [n % 3 + 0.5 for n in range(10)]}
    playground.upload(
        "a.csv", pd.DataFrame(rows | {"class": labels * 2}).to_csv(index=False).encode()
    )
    playground.shows(points=10)
    playground.close()
    expect(page.locator(".knn-chip")).to_have_text(labels)
    expect(playground.plot.locator(".xtitle, .ytitle")).to_have_text(list(rows))
    playground.press("Share as a link")
    expect(page.locator(".knn-notice")).to_contain_text("never includes an uploaded file")
    driver.go_to(page, "Lesson")
    assert "Größe" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_link_opens_the_same_picture_in_another_browser(playground, visit):
    playground.click(9, 6)
    playground.set_query(4.25, 4)
    playground.open("Settings")
    playground.select("Weights", "1/d²")
    expect(playground.sentence).to_contain_text("of the weight")
    playground.close()
    playground.set_k(12)
    playground.press("Share as a link")
    other = Playground(visit(playground.page.get_by_label("Link to this picture").input_value()))
    other.shows(k=12, points=101, query="4.25,4")
    expect(other.sentence).to_have_text(playground.sentence.inner_text())
    assert other.map_pixels() == playground.map_pixels()
    other.open("Settings")
    expect(other.page.get_by_role("combobox", name="Weights")).to_have_value("1/d²")


def test_a_stored_link_opens_and_a_damaged_one_says_so(visit):
    playground = Playground(visit("#scene=" + VERSION_1))
    playground.shows(points=6, k=4)
    for text, cause in [(VERSION_1[:-9], "damaged"), ("1." + "A" * 200_000, "too large")]:
        playground.page.evaluate("text => { location.hash = 'scene=' + text }", text)
        expect(playground.page.locator(".knn-notice")).to_contain_text(cause)
    playground.shows(points=6)


def test_points_and_k_follow_one_visitor_and_no_other(worked, visit):
    worked.click(5, 1)
    worked.set_k(3)
    driver.go_to(worked.page, "Your data")
    worked.select("Data", "Drawn points")
    expect(worked.page.get_by_test_id("stMain")).to_contain_text("6 rows")
    driver.go_to(worked.page, "Playground")
    worked.shows(points=6, k=3)
    Playground(visit()).shows(points=100, k=5)
    worked.page.reload()
    worked.shows(points=6, k=3)


def test_the_lesson_opens_the_playground_in_the_right_state(visit):
    page = visit("lesson")
    page.get_by_role("button", name="Try it in the playground").nth(2).click()
    Playground(page).shows(points=5, k=3, query="3,3")
