import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import driver
from tests.playground_driver import Playground
from tests.stored import VERSION_1, VERSION_2


def test_a_files_words_stay_text_and_stay_out_of_links_and_storage(visit):
    playground = Playground(visit())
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
    expect(page.locator(".knn-notice[role=alert]")).to_contain_text(
        "never includes an uploaded file"
    )
    driver.go_to(page, "Choosing k")
    assert "Größe" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_link_opens_the_same_picture_in_another_browser(visit):
    playground = Playground(visit())
    playground.click(9, 6)
    playground.set_query(4.25, 4)
    playground.open("Settings")
    playground.select("Vote weights", "1/d²")
    expect(playground.sentence).to_contain_text("of the weighted vote")
    playground.close()
    playground.set_k(12)
    playground.press("Share as a link")
    other = Playground(visit(playground.page.get_by_label("Link to this picture").input_value()))
    other.shows(k=12, points=101, query="4.25,4")
    expect(other.sentence).to_have_text(playground.sentence.inner_text())
    assert other.map_pixels() == playground.map_pixels()
    other.open("Settings")
    expect(other.page.get_by_role("combobox", name="Vote weights")).to_have_value("1/d²")


@pytest.mark.parametrize("stored", [False, True], ids=["new", "version 2"])
def test_a_question_hides_the_answer_through_a_reload_until_the_student_answers(
    visit, server, stored
):
    if stored:
        address = f"{server.url}#scene={VERSION_2['question'].text}"
        words, points, correct = "Which class wins?", 11, "That is correct"
    else:
        words, points, correct = "<b>Which</b> *class*, $1 or $2?", 100, "The correct answer is B"
        address = Playground(visit()).ask(words)
    page = visit("_stcore/health", wait=False)
    page.add_init_script(  # not even for a frame
        """new MutationObserver(() => {
            if (document.querySelector(".knn-sentence")?.textContent) sessionStorage.leak = 1;
        }).observe(document, { subtree: true, childList: true, characterData: true })"""
    )
    page.goto(address)
    expect(page.locator(".knn-question-text")).to_have_text(words)
    page.reload()
    expect(page.locator(".knn-question-text")).to_have_text(words)
    (student := Playground(page)).click(1, 1)
    student.plot.press("Enter")
    expect(student.plot.locator("canvas").first).to_be_hidden()
    assert not page.evaluate("sessionStorage.leak")
    student.press("A")
    expect(page.locator("aside")).to_contain_text(correct)
    expect(student.plot.locator("canvas").first).to_be_visible()
    student.shows(points=points)
    page.go_back()
    assert page.url.endswith("_stcore/health")


def test_undo_puts_a_questions_earlier_wording_back_in_its_box(visit):
    playground = Playground(page := visit())
    playground.press("Ask students")
    box = page.locator(".knn-scene-list textarea")
    usual = box.input_value()
    box.press_sequentially("Well, ")
    box.blur()
    expect(page.get_by_role("button", name="Undo")).to_have_attribute("title", re.compile("list"))
    page.keyboard.press("Control+z")
    expect(box).to_have_value(usual)


@pytest.mark.parametrize("screen", [{"width": 900, "height": 560}, driver.PHONE], ids=str)
def test_an_embedded_playground_fits_and_is_live(visit, screen):
    playground = Playground(page := visit("?embed=true", wait=False, viewport=screen))
    for part in (playground.plot, playground.slider, page.locator(".knn-listing")):
        expect(part).to_be_in_viewport(ratio=0.99)
    (left, bottom), (right, top) = corners = playground.pixel(1, 1), playground.pixel(5, 5)
    assert right - left == pytest.approx(bottom - top, abs=1)  # so circles are round
    playground.drag((7.5, 4.9), (3, 3))
    expect(playground.plot).not_to_have_attribute("data-query", "7.5,4.9")
    playground.click(9, 1)
    playground.set_k(9)
    playground.shows(points=101)
    assert (playground.pixel(1, 1), playground.pixel(5, 5)) == corners
    playground.press("Undo")
    playground.press("Undo")
    playground.shows(k=5, points=100)


def test_a_stored_link_opens_and_a_damaged_one_says_so(visit):
    playground = Playground(visit("#scene=" + VERSION_1))
    playground.shows(points=6, k=4)
    for text, cause in [(VERSION_1[:-9], "damaged"), ("1." + "A" * 200_000, "too large")]:
        playground.page.evaluate("text => { location.hash = 'scene=' + text }", text)
        expect(playground.page.locator(".knn-notice[role=alert]")).to_contain_text(cause)
    playground.shows(points=6)
