import math

from playwright.sync_api import expect

from pages.lesson.questions import vector_search
from tests.browser.gestures import drag, element, figure, finish, open_tab, slider


def test_the_three_figures_follow_the_slider_the_pointer_and_the_buttons(visit):
    page = visit("lesson")
    finish(page)
    open_tab(page, "More topics")
    expect(figure(page, "vector-search")).to_be_attached()
    finish(page)

    slider(page, "Order").fill("6")
    expect(element(page, "categories-words")).to_contain_text("from Torgersen to Dream is 1")
    figure(page, "rare-class").scroll_into_view_if_needed()
    slider(page).fill("49")
    expect(figure(page, "rare-class")).to_have_attribute("data-k", "49")
    expect(element(page, "rare-class-words")).to_contain_text("finds 0 of the 100")

    words = element(page, "vector-search-words")
    page.get_by_role("button", name="Go to the start").click()
    expect(words).to_contain_text("Step 1 of")
    drag(figure(page, "vector-search"), vector_search.QUERY.default, (-0.1, 7.2))
    nearest = min(math.dist(point, (0.3, 6.7)) for point in vector_search.DOCUMENTS)
    expect(words).to_contain_text(f"at distance {nearest:.3f}")
    page.get_by_role("button", name="Show a failure").click()
    expect(words).to_contain_text("It has failed")
