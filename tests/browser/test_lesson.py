import numpy as np
import pytest
from playwright.sync_api import expect

from knn_core import plain
from pages.shared.session.canvas import OPENING
from tests import driver
from tests.browser.gestures import drag, element, figure, finish, open_tab, slider

SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"


def test_the_mouse_and_the_keyboard_move_the_vote(visit):
    page = visit("lesson")
    finish(page)
    slider(page).fill("3")
    expect(figure(page, "idea")).to_have_attribute("data-k", "3")
    drag(figure(page, "idea"), OPENING.query, (2, 5), let_go=False)
    points, labels = OPENING.drawing.points, OPENING.drawing.table["class"].to_numpy()
    winner = plain.classify(points, labels, np.array([2, 5]), 3)
    expect(element(page, "lead")).to_contain_text(f"is {winner}: all its 3")
    page.mouse.up()

    figure(page, "worked").get_by_role("application").press("ArrowRight")
    nearest = plain.measure(np.array([[4, 3]]), np.array([3.1, 3]))[0]
    expect(element(page, "worked-working")).to_contain_text(f"(3.1, 3)Vote(4, 3)B{nearest:.3f}")


def test_on_a_phone_a_finger_drags_and_a_typed_answer_counts(visit):
    page = visit("lesson", viewport=driver.PHONE, has_touch=True, is_mobile=True)
    finish(page)
    drag(figure(page, "worked"), (3, 3), (1, 5), finger=True)
    nearest = plain.measure(np.array([[2, 3]]), np.array([1, 5]))[0]
    expect(element(page, "worked-working")).to_contain_text(f"(2, 3)A{nearest:.3f}")

    open_tab(page, "Five problems")
    problem = element(page, "problem-2")
    problem.get_by_label("Your guess").tap()
    page.keyboard.type("4")
    problem.get_by_role("button", name="Reveal").tap()
    expect(problem).to_contain_text("Not quite")
    page.wait_for_timeout(400)  # or the two taps would be a double tap
    problem.get_by_role("button", name="Try again").tap()
    problem.get_by_label("Your guess").tap()
    page.keyboard.type("5")
    # As on an iPhone, where a tap leaves the focus in the field.
    problem.get_by_role("button", name="Reveal").dispatch_event("click")
    expect(problem).to_contain_text("Right: 5.")


def test_leaving_and_coming_back_keeps_the_place(visit):
    page = visit("lesson")
    finish(page)
    open_tab(page, "Three mistakes")
    doorway = page.get_by_role("button", name="Watch the tree search")
    doorway.wait_for()
    finish(page)
    doorway.scroll_into_view_if_needed()
    place = page.evaluate(SCROLLED)
    assert place > 300
    for leave in (doorway.click, lambda: driver.go_to(page, "Choosing k")):
        leave()
        expect(doorway).to_have_count(0)
        driver.go_to(page, "Lesson")
        finish(page)
        expect(doorway).to_be_in_viewport()
        assert page.evaluate(SCROLLED) == pytest.approx(place, abs=2)

    page.get_by_role("button", name="Next: Five problems").click()
    expect(element(page, "problem-1")).to_be_in_viewport()
    page.wait_for_function(f"{SCROLLED} === 0")
