import pandas as pd
from playwright.sync_api import expect

from tests import driver
from tests.playground_driver import Playground
from tests.stored import VERSION_1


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
    playground.select("Weights", "1/d²")
    expect(playground.sentence).to_contain_text("of the weighted vote")
    playground.close()
    playground.set_k(12)
    playground.press("Share as a link")
    other = Playground(visit(playground.page.get_by_label("Link to this picture").input_value()))
    other.shows(k=12, points=101, query="4.25,4")
    expect(other.sentence).to_have_text(playground.sentence.inner_text())
    assert other.map_pixels() == playground.map_pixels()
    other.open("Settings")
    expect(other.page.get_by_role("combobox", name="Weights")).to_have_value("1/d²")


def test_a_question_hides_the_answer_through_a_reload_until_the_student_guesses(visit):
    playground = Playground(visit())
    words = "<b>Which</b> *class*, $1 or $2?"
    playground.press("Add a question")
    playground.page.get_by_label("Your question").fill(words)
    playground.press("Share as a link")
    address = playground.page.get_by_label("Link to this picture").input_value()
    page = visit("_stcore/health", wait=False)
    page.add_init_script(  # not even for a frame
        """new MutationObserver(() => {
            if (document.querySelector(".knn-sentence")?.textContent) sessionStorage.leak = 1;
        }).observe(document, { subtree: true, childList: true, characterData: true })"""
    )
    page.goto(address)
    expect(page.locator(".knn-asked")).to_have_text(words)
    page.reload()
    expect(page.locator(".knn-asked")).to_have_text(words)
    (student := Playground(page)).click(1, 1)
    expect(student.plot.locator("canvas").first).to_be_hidden()
    assert not page.evaluate("sessionStorage.leak")
    page.locator(".knn-choices").get_by_role("button", name="A").click()
    expect(page.locator(".knn-question")).to_contain_text("At k = 5, KNN predicts B")
    expect(student.plot.locator("canvas").first).to_be_visible()
    student.shows(points=100)


def test_undo_puts_a_questions_earlier_wording_back_in_its_box(visit):
    playground = Playground(page := visit())
    playground.press("Add a question")
    box = page.get_by_label("Your question")
    usual = box.input_value()
    box.press_sequentially("Well, ")
    expect(box).to_have_value("Well, " + usual)
    expect(box).to_have_text("Well, " + usual)  # which is the server's answer
    playground.press("Undo")
    expect(box).to_have_value(usual)


def test_a_stored_link_opens_and_a_damaged_one_says_so(visit):
    playground = Playground(visit("#scene=" + VERSION_1))
    playground.shows(points=6, k=4)
    for text, cause in [(VERSION_1[:-9], "damaged"), ("1." + "A" * 200_000, "too large")]:
        playground.page.evaluate("text => { location.hash = 'scene=' + text }", text)
        expect(playground.page.locator(".knn-notice[role=alert]")).to_contain_text(cause)
    playground.shows(points=6)
