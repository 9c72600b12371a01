"""A teacher makes a list, and takes three students through it in class and at home."""

import csv
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pages.shared.classroom import list_file
from pages.shared.session.questions import Question
from tests import driver
from tests.browser.conftest import PATIENCE
from tests.browser.gestures import element
from tests.viewers import asking

MARKUP = "<img src=x onerror=alert(1)> **bold** [a](b)"
CHOICE = Question("choices", "Which?", ("A", "B"), 1)
ON_A_PHONE = {"viewport": driver.PHONE, "has_touch": True, "is_mobile": True}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, figure, item):
    element(page, figure).get_by_role("button", name="Figure menu").click()
    element(page, figure).get_by_role("button", name=item).click()


def shows(page, title):
    expect(page.get_by_role("heading", level=1)).to_have_text(title)


def type_answer(page, words):
    page.get_by_role("textbox", name="Your answer").fill(words)
    button(page, "Send").click()


def join_address(teacher):
    return f"http://{teacher.locator('.knn-invitation code').inner_text()}"


def assert_accessible(page, within=None):
    report = Axe().run(page, context=within, options={}).response
    assert report["passes"]
    faults = [(each["id"], node["html"]) for each in report["violations"] for node in each["nodes"]]
    assert not faults


def make_list(page):
    """Three scenes from two pages. Gives the tab that presents them."""
    choose(page, "score-by-k", "Ask a question about it")
    expect(page.get_by_role("textbox", name="Question")).to_be_focused()
    page.keyboard.type("Which k overfits?")
    page.get_by_label("Choices, one on each line").fill(f"k = 1\n{MARKUP}")
    page.get_by_label("Correct choice").select_option("k = 1")
    choose(page, "score-by-k", "Add to my list of scenes")  # the open panel does not cover it
    page.get_by_label("Title of scene 2").fill("The curve")
    page.get_by_role("listitem").nth(1).get_by_role("button", name="Up").click()
    expect(page.get_by_label("Title of scene 1")).to_have_value("The curve")
    driver.go_to(page, "Scaling")
    choose(page, "neighbours-scaled", "Ask a question about it")
    page.get_by_label("Kind of answer").select_option("text")
    expect(page.get_by_label("Tolerance")).to_have_count(0)
    page.reload()
    page.get_by_label("Title of scene 3").fill("Typed last")  # and not confirmed
    with page.context.expect_page() as opened:
        button(page, "Present").click()
    opened.value.set_default_timeout(PATIENCE)
    return opened.value


def test_a_lecture_and_a_homework(visit):
    author = visit("choosing-k")
    teacher = make_list(author)
    address = join_address(teacher)
    expect(teacher.get_by_text("Students cannot reach this address")).to_be_visible()
    ann = visit(address.lower(), wait=False, **ON_A_PHONE)
    bob = visit(address, wait=False)
    expect(button(teacher, "Join address (2 students)")).to_be_visible()

    # Each student's figure is live, and is her own.
    shows(ann, "The curve")
    ann.get_by_role("slider", name="k").fill("33")
    expect(ann.get_by_test_id("plot")).to_have_attribute("data-k", "33")
    expect(bob.get_by_test_id("plot")).to_have_attribute("data-k", re.compile(r"^\d$"))

    teacher.get_by_role("slider", name="k").click()  # which must not take the arrow keys
    teacher.keyboard.press("ArrowRight")
    button(ann, "k = 1").tap()
    button(bob, "k = 1").click()
    button(bob, MARKUP).click()
    expect(button(bob, MARKUP)).to_have_attribute("aria-pressed", "true")
    bob.reload()
    expect(button(bob, MARKUP)).to_have_attribute("aria-pressed", "true")
    expect(element(bob, "lead")).to_have_count(0)

    # The third student comes late, and types the code.
    late, _, code = address.rpartition("/")
    cy = visit(late, wait=False)
    cy.get_by_label("Class code").fill(code.lower())
    button(cy, "Join").click()
    button(cy, "k = 1").click()
    expect(teacher.locator("[data-answers]")).to_have_text("3 answers.")
    teacher.reload()
    button(teacher, "Reveal the answer").click()
    expect(teacher.locator("[data-answers]")).to_have_text("Correct: 2 of 3 answers.")
    expect(ann.get_by_text("That is correct.")).to_be_visible()
    expect(bob.get_by_text("The correct answer is k = 1.")).to_be_visible()
    expect(element(bob, "lead")).to_be_visible()

    teacher.keyboard.press("PageDown")
    type_answer(ann, MARKUP)
    expect(teacher.locator("[data-answers]")).to_have_text("1 answer.")
    expect(teacher.get_by_text(MARKUP)).to_be_hidden()
    expect(cy.get_by_role("textbox", name="Your answer")).to_be_visible()
    expect(cy.get_by_text(MARKUP)).to_have_count(0)
    button(teacher, "Show the answers to the class").click()
    expect(cy.get_by_role("listitem")).to_have_text(MARKUP)
    button(teacher, "Reveal the answer").click()
    shows(cy, "Typed last")
    teacher.keyboard.press("PageUp")
    teacher.keyboard.press("ArrowLeft")
    expect(ann.get_by_test_id("plot")).to_have_count(1)  # the scene that she leaves has two
    expect(ann.get_by_test_id("plot")).to_have_attribute("data-k", "33")
    teacher.on("dialog", lambda dialog: dialog.accept())
    button(teacher, "End the class").click()
    for student in ann, bob, cy:
        expect(student.get_by_text("This class has ended")).to_be_visible()

    button(author, "Homework link").click()
    expect(author.get_by_text("its links will not work for students")).to_be_visible()
    homework = author.get_by_label("Link for students").input_value()
    for student, answer in (ann, "k = 1"), (bob, MARKUP), (cy, "k = 1"):
        student.goto(homework)
        button(student, "Next").click()
        button(student, answer).click()
        expect(element(student, "lead")).to_be_visible()
    bob.reload()
    expect(bob.get_by_text(f"Your answer was {MARKUP}.")).to_be_visible()
    for student, result in (ann, "correct"), (bob, "incorrect"), (cy, "correct"):
        button(student, "Next").click()
        type_answer(student, "Because")
        button(student, "Answer sheet (2 of 2)").click()
        student.get_by_label("Your name").fill(MARKUP)
        with student.expect_download() as download:
            button(student, "Download").click()
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [(row["name"], row["result"]) for row in rows] == [
            (MARKUP, result),
            (MARKUP, "not marked"),
        ]


def test_a_homework_in_two_tabs_and_then_for_the_next_user(visit):
    first = visit(f"homework#list={list_file.for_address(asking(CHOICE, CHOICE))}", wait=False)
    second = first.context.new_page()
    second.goto(first.url)
    button(second, "Next").click()
    expect(second.get_by_text("2 of 2")).to_be_visible()
    button(first, "A").click()
    button(second, "B").click()
    for tab in first, second:
        expect(button(tab, "Answer sheet (2 of 2)")).to_be_visible()
    second.reload()
    expect(second.get_by_text("If they are not yours")).to_be_visible()
    second.on("dialog", lambda dialog: dialog.accept())
    button(second, "Start again").click()
    expect(button(first, "A")).to_be_visible()


def test_a_lecture_under_a_prefix_survives_a_restart(visit):
    command = [*driver.APP, "--prefix", "school/knn"]
    where = {"prefix": "school/knn/", "port": driver.free_port()}
    ending = f"present#list={list_file.for_address(asking(None, CHOICE))}"
    with driver.serve(command, **where) as server:
        teacher = visit(server.url + ending, wait=False)
        student = visit(join_address(teacher), wait=False)
        button(teacher, "Next").click()
        expect(button(student, "A")).to_be_visible()
    expect(student.get_by_text("Reconnecting")).to_be_visible()
    with driver.serve(command, **where):
        expect(teacher.get_by_text("Reconnecting")).to_have_count(0)
        expect(button(teacher, "Join address (1 student)")).to_be_visible()
        button(student, "B").click()
        expect(teacher.locator("[data-answers]")).to_have_text("1 answer.")
        button(teacher, "Reveal the answer").click()
        student.get_by_role("slider", name="k").fill("21")
        expect(student.get_by_test_id("plot")).to_have_attribute("data-k", "21")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_fault_in_the_panel_or_the_viewers(visit, theme):
    author = visit("scaling", color_scheme=theme)
    choose(author, "neighbours-scaled", "Ask a question about it")
    expect(author.get_by_label("Kind of answer")).to_be_visible()
    assert_accessible(author, ".knn-scene-list")
    with author.context.expect_page() as opened:
        button(author, "Present").click()
    teacher = opened.value
    student = visit(join_address(teacher), wait=False, color_scheme=theme, **ON_A_PHONE)
    student.locator(".knn-answers button").first.tap()
    expect(teacher.locator("[data-answers]")).to_have_text("1 answer.")
    assert_accessible(student)
    button(teacher, "Reveal the answer").click()
    expect(element(teacher, "scaled-key")).not_to_be_empty()
    assert_accessible(teacher)
