"""State has one owner: nothing is lost to a closed panel, a reload or a restart."""

import os
import time

import pytest
from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import choose, element, finish, slider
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
    is_on = playground.page.get_by_label("Scale the axes", exact=True).is_checked()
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
    playground.select("Distance", "Manhattan")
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


def test_undo_leaves_the_scaling_of_the_axes_alone(visit):
    playground = Playground(visit())
    playground.click(1, 6)
    playground.shows(points=101)
    playground.open("Settings")
    playground.page.get_by_text("Scale the axes").click()
    playground.close()
    expect(playground.page.get_by_text("in standard deviations;")).to_be_visible()
    playground.press("Undo")
    playground.shows(points=100)
    assert scaled(playground)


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


@pytest.mark.parametrize(("away", "kept"), [(0, True), (5, False)])
def test_an_upload_goes_when_its_tab_has_been_away_past_the_limit(visit, away, kept):
    limit = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "30" if kept else "1"}
    with driver.serve(env=os.environ | limit) as server:
        with_birds(page := visit(server.url))
        page.goto(server.url + "_stcore/health")
        time.sleep(away)
        page.goto(server.url + "choosing-k")
        expect(element(page, "lead")).to_contain_text("On birds.csv" if kept else "On wine")
        expect(page.get_by_text("Your file is gone")).to_have_count(0 if kept else 1)


def test_a_link_restores_another_page(visit):
    page = visit("choosing-k")
    choose(page, "Data", "Iris")
    expect(element(page, "lead")).to_contain_text("On iris")
    choose(page, "Across", "sepal width (cm)")
    slider(page).fill("17")
    finish(page)
    page.get_by_role("button", name="Share as a link").click()
    other = visit(page.get_by_label("Link to this picture").input_value())
    expect(element(other, "lead")).to_have_text(element(page, "lead").inner_text())
    expect(other.get_by_role("combobox", name="Across")).to_have_value("sepal width (cm)")
