from playwright.sync_api import expect

from tests import driver
from tests.browser.gestures import element, finish, open_tab


def test_on_a_phone_a_typed_answer_counts(visit):
    page = visit("lesson", viewport=driver.PHONE, has_touch=True, is_mobile=True)
    finish(page)
    open_tab(page, "Exercises")
    problem = element(page, "problem-2")
    problem.get_by_label("Your answer").tap()
    page.keyboard.type("4")
    problem.get_by_role("button", name="Check the answer").tap()
    expect(problem).to_contain_text("not correct")
    page.wait_for_timeout(400)  # or the two taps would be a double tap
    problem.get_by_role("button", name="Try again").tap()
    problem.get_by_label("Your answer").tap()
    page.keyboard.type("5")
    # As on an iPhone, where a tap leaves the focus in the field.
    problem.get_by_role("button", name="Check the answer").dispatch_event("click")
    expect(problem).to_contain_text("Correct: 5.")
