"""State has one owner: nothing is lost to a closed panel, a reload or a restart."""

import os
import time

import pytest
from playwright.sync_api import Error, expect

from tests import driver
from tests.browser.gestures import choose, drag_pixels, element, finish, slider
from tests.playground_driver import Playground
from tests.stored import VERSION_1

BIRDS = "mass,length,kind\n" + "".join(
    f"{n * 7 % 23}.5,{n * 50},{'ab'[n % 2]}\n" for n in range(40)
)


def three_points_after_blobs(page):
    playground = Playground(page)
    playground.start_from("Blobs", 100)
    playground.press("Clear")
    playground.shows(points=0)
    for x in (2, 4, 6):
        playground.click(x, 2)
    playground.shows(points=3)
    return playground


def scaled(playground):
    playground.open("Settings")
    is_on = playground.page.get_by_label("Standard scaling", exact=True).is_checked()
    playground.close()
    return is_on


def with_birds(page):
    playground = Playground(page)
    playground.upload("birds.csv", BIRDS.encode())
    playground.shows(points=40)
    playground.close()
    return playground


def test_a_closed_panel_does_not_bring_its_starting_set_back(visit):
    playground = three_points_after_blobs(page := visit())
    playground.press("Undo")
    playground.open("Settings")
    playground.select("Distance metric", "Manhattan")
    playground.close()
    page.get_by_text("Points as a table").click()
    finish(page)
    playground.shows(points=2)
    page.reload()
    Playground(page).shows(points=2)


def test_a_closed_settings_panel_undoes_neither_an_uploads_scaling_nor_a_links_settings(visit):
    playground = Playground(page := visit())
    assert not scaled(playground)
    with_birds(page)
    page.get_by_text("Points as a table").click()
    finish(page)
    assert scaled(playground)
    page.evaluate("link => location.hash = 'scene=' + link", VERSION_1)
    playground.shows(points=6, k=4)
    page.get_by_text("Points as a table").click()
    finish(page)
    playground.open("Settings")
    expect(page.get_by_role("combobox", name="Distance")).to_have_value("Manhattan")


def test_one_undo_serves_every_page_by_its_button_or_by_the_keyboard(visit):
    playground = Playground(page := visit())
    playground.click(1, 6)
    playground.shows(points=101)
    driver.go_to(page, "Choosing k")
    choose(page, "Data", "Iris")
    expect(element(page, "lead")).to_contain_text("On iris")
    box = slider(page).bounding_box()
    middle = box["y"] + box["height"] / 2
    drag_pixels(page, (box["x"] + 40, middle), (box["x"] + 300, middle))
    expect(element(page, "lead")).not_to_contain_text("k = 5 ")
    page.get_by_role("button", name="Undo").click()
    expect(element(page, "lead")).to_contain_text("On iris, k = 5 ")
    page.keyboard.press("Control+z")
    expect(element(page, "lead")).to_contain_text("On wine, k = 5 ")
    page.keyboard.press("Control+z")
    expect(page.locator(".knn-notice[role=alert]")).to_contain_text(
        "the points, on the Playground page"
    )
    driver.go_to(page, "Playground")
    playground.shows(points=100)
    playground.press("Redo")
    playground.shows(points=101)


def test_a_reload_keeps_the_upload_but_another_tab_does_not_and_it_can_be_forgotten(visit):
    with_birds(page := visit())
    driver.go_to(page, "Choosing k")
    slider(page).fill("3")
    expect(element(page, "lead")).to_contain_text("On birds.csv, k = 3")
    page.reload()
    expect(element(page, "lead")).to_contain_text("On birds.csv, k = 3")
    assert "mass" not in page.evaluate("JSON.stringify(sessionStorage)")

    with page.expect_popup() as opened:  # which copies the tab's storage
        page.evaluate("window.open(location.href)")
    expect(element(opened.value, "lead")).to_contain_text("On wine")
    opened.value.close()

    driver.go_to(page, "Playground")
    Playground(page).open("Upload data")
    page.get_by_role("button", name="Forget my file").click()
    Playground(page).shows(points=100)
    page.keyboard.press("Escape")
    driver.go_to(page, "Choosing k")
    expect(element(page, "lead")).to_contain_text("On wine")


def test_a_restart_keeps_points_and_settings_and_says_that_the_file_is_gone(visit):
    with driver.serve() as server:
        with_birds(page := visit(server.url))
        playground = three_points_after_blobs(page)
        playground.set_k(2)
    with driver.serve(port=server.port):
        expect(page.get_by_text("Your file is gone")).to_be_visible()
        playground.click(8, 2)
        playground.shows(points=4, k=2)
        with_birds(page)
        expect(page.get_by_text("Your file is gone")).to_have_count(0)


def test_many_tabs_all_come_back_from_restarts_of_a_busy_server(visit):
    paths = ["", "lesson", "data", "scaling", "choosing-k", "dimensions", "images", "kd-tree"]
    with driver.serve() as server:
        pages = [visit(server.url + path) for path in paths]
        for page in pages:
            slider(page).fill("3")
            expect(page.locator("[data-k='3']").first).to_be_visible()
    for k in (4, 2):
        with driver.serve(port=server.port):
            for page in pages:
                slider(page).fill(str(k))  # while it may still be reconnecting
            for page in pages:
                expect(page.locator(f"[data-k='{k}']").first).to_be_visible()
                expect(page.locator(".knn-resuming, .knn-notice:not(:empty)")).to_have_count(0)


def test_a_tab_asks_again_if_its_request_to_resume_is_lost(visit):
    page, lost = visit("_stcore/health", wait=False), []

    def lose_the_first_two(socket):
        server = socket.connect_to_server()

        def pass_on(message):
            if b"resume" in message and len(lost) < 2:
                lost.append(message)
            else:
                server.send(message)

        socket.on_message(pass_on)

    page.route_web_socket("**/_stcore/stream", lose_the_first_two)
    page.goto(page.url.removesuffix("_stcore/health"))
    playground = Playground(page)
    playground.click(1, 6)
    playground.shows(points=101)
    page.reload()
    expect(playground.plot).to_be_visible()
    playground.shows(points=101)
    assert len(lost) == 2


def test_points_placed_while_the_server_is_down_survive_a_reload_and_count_once(visit):
    with driver.serve() as server:
        playground = Playground(page := visit(server.url))
        playground.click(1, 6)
        playground.shows(points=101)
    expect(page.locator(".knn-notice[role=alert]")).to_contain_text("Your points are safe")
    playground.click(2, 6.5)
    playground.click(9, 1)
    with pytest.raises(Error, match="REFUSED"):
        page.reload()
    with driver.serve(port=server.port):
        page.goto(server.url)
        Playground(page).shows(points=103)
        page.reload()
        finish(page)
        Playground(page).shows(points=103)


@pytest.mark.parametrize("way", ["reopened", "reopened and reloaded", "back"])
def test_a_tab_that_was_closed_or_left_has_its_points_but_not_its_upload(visit, server, way):
    with_birds(page := visit())
    three_points_after_blobs(page)
    driver.go_to(page, "Choosing k")
    expect(element(page, "lead")).to_contain_text("On birds.csv")
    page.goto(server.url + "_stcore/health")
    if way == "back":
        page.go_back()
    else:  # a browser gives a reopened tab the storage that the closed one had
        stored = page.evaluate("Object.entries(sessionStorage)")
        page.close()
        page = visit("_stcore/health", wait=False)
        page.evaluate("all => all.forEach((one) => sessionStorage.setItem(...one))", stored)
        page.goto(server.url + "choosing-k")
    expect(page.get_by_text("Your file is gone")).to_be_visible()
    if way == "reopened and reloaded":
        page.reload()
    expect(element(page, "lead")).to_contain_text("On wine")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    driver.go_to(page, "Playground")
    Playground(page).shows(points=3)


def test_an_upload_goes_when_its_tab_has_been_away_past_the_limit(visit):
    with driver.serve(
        env=os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    ) as server:
        with_birds(page := visit(server.url))
        driver.go_to(page, "Choosing k")
        page.route("**/*.js", lambda route: (time.sleep(5), route.continue_()), times=1)
        page.reload()
        expect(element(page, "lead")).to_contain_text("On wine")
        expect(page.get_by_text("Your file is gone")).to_be_visible()


def test_a_file_that_is_too_large_shows_the_cause(visit, tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(110 * 2**20)
    (page := visit("data")).locator("input[type=file]").first.set_input_files(path)
    assert page.get_by_text("must be 100.0MB or smaller").bounding_box()["width"] > 100


def test_a_link_restores_another_page(visit):
    page = visit("choosing-k")
    choose(page, "Data", "Iris")
    expect(element(page, "lead")).to_contain_text("On iris")
    page.get_by_text("How does k change the predictions?").click()
    choose(page, "Horizontal axis", "sepal width (cm)")
    slider(page).fill("17")
    finish(page)
    page.get_by_role("button", name="Share as a link").click()
    other = visit(page.get_by_label("Link to this picture").input_value())
    expect(element(other, "lead")).to_have_text(element(page, "lead").inner_text())
    expect(other.get_by_role("combobox", name="Horizontal axis")).to_have_value("sepal width (cm)")
