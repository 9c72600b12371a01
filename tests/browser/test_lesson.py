import re

import numpy as np
import pytest
from playwright.sync_api import expect

from knn_core import plain
from pages.shared.session.canvas import OPENING
from pages.shared.session.settings import Setting
from tests import driver
from tests.browser.gestures import drag, element, figure, finish, open_tab, slider
from tests.visitor import Visitor

SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"
# Every line of prose on the page, as the browser has wrapped it. Code and tables are not prose.
LINES = """() => {
    const root = document.querySelector("[data-testid=stMainBlockContainer]");
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const [lines, range] = [[], new Range()];
    let last = {};
    while (walker.nextNode()) {
        const node = walker.currentNode;
        let block = node.parentElement;
        if (block.closest("pre, table, svg, .katex, .knn-stat, .knn-announcements")) continue;
        while (getComputedStyle(block).display === "inline") block = block.parentElement;
        for (let at = 0; at < node.length; at++) {
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            const box = range.getBoundingClientRect();
            if (!box.width) continue;
            if (block !== last.block || box.top > last.top + box.height / 2) lines.push("");
            lines[lines.length - 1] += node.data[at];
            last = { block, top: box.top };
        }
    }
    return lines.map((line) => line.trim());
}"""


def test_at_every_step_the_same_figure_follows_k(visit):
    finish(page := visit("lesson"))
    plot, forward = figure(page, "penguin"), page.get_by_role("button", name="Next step")
    plot.evaluate("(plot) => (plot.dataset.original = 'yes')")
    for step in range(1, 6):
        expect(element(page, "penguin-buttons")).to_contain_text(f"Step {step} of 5")
        for k in "15":
            slider(page).fill(k)
            expect(plot).to_have_attribute("data-k", k)
        expect(plot).to_be_in_viewport(ratio=1)
        forward.focus()
        page.keyboard.press("Enter")
    expect(forward).to_be_focused()
    expect(plot).to_have_attribute("data-original", "yes")


@pytest.mark.parametrize("viewport", [driver.PHONE, {"width": 683, "height": 384}], ids=str)
def test_on_a_small_screen_the_votes_are_in_view_with_the_slider(visit, viewport):
    finish(page := visit("lesson", viewport=viewport))
    for step in (2, 3, 4):
        page.get_by_role("button", name="Next step").dispatch_event("click")
        expect(element(page, "penguin-buttons")).to_contain_text(f"Step {step} of 5")
    slider(page).fill("3")
    expect(slider(page)).to_be_in_viewport()
    expect(figure(page, "penguin").get_by_text("Chinstrap: 2")).to_be_in_viewport()
    expect(figure(page, "penguin")).to_be_in_viewport(ratio=0.5)


def test_in_a_low_window_every_chapter_starts_with_its_figure_below_the_tabs(visit):
    finish(page := visit("lesson", viewport={"width": 683, "height": 384}))
    tabs, tab_tops, plot_tops = page.get_by_role("tablist"), set(), {}
    for tab in page.get_by_role("tab").all_inner_texts():
        open_tab(page, tab)
        finish(page)
        tab_tops.add(tabs.bounding_box()["y"])
        if page.locator(".knn-plot").count():
            plot_tops[tab] = page.locator(".knn-plot").first.bounding_box()["y"]
    assert len(tab_tops) == 1 and len(plot_tops) == 9
    assert all(min(tab_tops) < top < 384 - 100 for top in plot_tops.values()), plot_tops


def test_no_line_of_text_is_much_longer_than_75_characters(visit):
    finish(page := visit("lesson", viewport={"width": 1920, "height": 1080}))
    lines = []
    for tab in page.get_by_role("tab").all_inner_texts():
        open_tab(page, tab)
        finish(page)
        lines += page.evaluate(LINES)
        forward = page.locator('.knn-stepper .knn-forward[aria-disabled="false"]')
        for _ in range(10):
            if not forward.count():
                break
            forward.click()
            finish(page)
            lines += page.evaluate(LINES)
    assert len(lines) > 300
    assert {line for line in lines if len(line) > 80} == set()


def test_the_mouse_and_the_keyboard_move_the_vote(visit):
    page = visit("lesson")
    finish(page)
    open_tab(page, "Distances and votes")
    figure(page, "idea").wait_for()
    finish(page)
    slider(page).fill("3")
    expect(figure(page, "idea")).to_have_attribute("data-k", "3")
    drag(figure(page, "idea"), OPENING.query, (2, 5), let_go=False)
    points, labels = OPENING.drawing.points, OPENING.drawing.table["class"].to_numpy()
    winner = plain.classify(points, labels, np.array([2, 5]), 3)
    expect(element(page, "lead")).to_contain_text(re.compile(rf"^[^AB]*\b{winner}\b.*\b3\b"))
    page.mouse.up()

    figure(page, "worked").get_by_role("application").press("ArrowRight")
    nearest = plain.measure(np.array([[4, 3]]), np.array([3.1, 3]))[0]
    expect(element(page, "worked-working")).to_contain_text(f"(3.1, 3)Vote(4, 3)B{nearest:.3f}")


def test_on_a_phone_a_finger_drags_the_query(visit):
    page = visit("lesson", viewport=driver.PHONE, has_touch=True, is_mobile=True)
    finish(page)
    open_tab(page, "Distances and votes")
    figure(page, "worked").wait_for()
    finish(page)
    drag(figure(page, "worked"), (3, 3), (1, 5), finger=True)
    nearest = plain.measure(np.array([[2, 3]]), np.array([1, 5]))[0]
    expect(element(page, "worked-working")).to_contain_text(f"(2, 3)A{nearest:.3f}")


def test_a_link_and_an_example_open_on_their_figure(visit):
    sender = Visitor("lesson").do(Setting("lesson-chapter", "").set, "Three mistakes")
    sender.send({"element": "search-times", "op": "share", "how": "link"})
    finish(page := visit(f"lesson#scene={sender.replies.pop()['link']}"))
    expect(figure(page, "search-times")).to_be_in_viewport(ratio=0.9)
    page.get_by_role("button", name="See every experiment").click()
    expect(figure(page, "choosing-by-test-score")).to_be_in_viewport(ratio=0.5)


def test_an_embedded_figure_follows_its_choice(visit):
    sender = Visitor("lesson").do(Setting("lesson-chapter", "").set, "Scaling")
    page = visit("lesson")
    page.goto(f"{page.url}?embed=true#scene={sender.link()}")
    expect(element(page, "mass-answer")).to_contain_text("predicts Adélie")
    page.get_by_role("button", name="Standard scaling").click()
    expect(page.get_by_role("button", pressed=True)).to_have_text("Standard scaling")
    expect(element(page, "mass-answer")).to_contain_text("predicts Chinstrap")


def test_leaving_and_coming_back_keeps_the_place(visit):
    page = visit("lesson")
    finish(page)
    open_tab(page, "Three mistakes")
    button = page.get_by_role("button", name="Watch the tree search")
    button.wait_for()
    finish(page)
    button.scroll_into_view_if_needed()
    place = page.evaluate(SCROLLED)
    assert place > 300
    for leave in (button.click, lambda: driver.go_to(page, "Choosing k")):
        leave()
        expect(button).to_have_count(0)
        driver.go_to(page, "Lesson")
        finish(page)
        expect(button).to_be_in_viewport()
        assert page.evaluate(SCROLLED) == pytest.approx(place, abs=2)

    page.get_by_role("button", name="Next chapter: Exercises").click()
    expect(element(page, "problem-1")).to_be_in_viewport()
    page.wait_for_function(f"{SCROLLED} === 0")
