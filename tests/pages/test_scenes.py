"""Someone else's scene is shown beside a visitor's own work, and neither changes the other."""

import threading

import pytest
import streamlit as st

from knn_core import Model
from knn_core.scoring import assessment
from pages.shared.session.canvas import OPENING
from pages.shared.session.scene import Scene
from pages.shared.session.settings import Setting
from pages.shared.session.state import State
from pages.shared.widgets import classic
from tests.driver import ROOT
from tests.pages.playground_visitor import Player, add
from tests.pages.your_data.analyst import Analyst
from tests.visitor import Visitor


@pytest.fixture
def opened(monkeypatch):
    pages = []
    monkeypatch.setattr(st, "switch_page", lambda path: pages.append(path.parent.name))
    return pages


def test_a_link_is_one_step_and_keeps_the_rest_of_her_work():
    sender = Player(k=9).edit({"op": "clear"}, add([1, 1]))
    own = Player(feature_weights={"hue": 0.5}).edit(add([9, 1]))
    before = own.space.state
    assert own.open_link(sender.link()).points == [(1, 1)]
    assert own.space.model == Model(9, feature_weights={"hue": 0.5})
    assert own.undo().space.state == before


def test_the_lessons_example_in_the_playground_leaves_her_points_and_settings_alone(opened):
    visitor = Visitor("lesson", "iris", k=21, metric="manhattan")
    visitor.do(Setting("lesson-chapter", "").set, "The method")
    visitor.slide("lesson-worked-k", 2).point("worked", (2, 4))
    own = visitor.space.state
    visitor.app.button(key="open-worked").click()
    canvas = visitor.run().go_to(opened.pop()).space.canvas
    assert (len(canvas.drawing), canvas.query, visitor.space.model) == (5, (2, 4), Model(2))
    assert "an example from the lesson" in visitor.said

    # It waits for her only because she has added to it.
    visitor.send(add([1, 5]) | {"canvas": True}).go_to("scaling")
    assert visitor.space.state == own and len(visitor.go_to("playground").space.canvas.drawing) == 6
    assert len(visitor.click("scene", "keep").space.own.now.canvas.drawing) == 6
    assert visitor.undo().space.state == own and own.canvas is OPENING


@pytest.mark.parametrize("way_back", ["undo", "button", "another page"])
def test_the_lessons_example_in_a_laboratory_leaves_her_analysis_alone(opened, way_back):
    visitor = Visitor("lesson", "iris", k=21, metric="manhattan")
    own = visitor.do(Setting("lesson-chapter", "").set, "Three mistakes").space.state
    visitor.use("See every experiment").go_to(opened.pop())
    assert "On wine, k = 5" in visitor.words("lead") and visitor.words("choosing-on-test-rows")
    assert visitor.space.state.settings["wine", classic.WHICH_KS.name] == "Classic"
    visitor.slide("k", 9)
    if way_back == "undo":
        visitor.undo().undo()
    elif way_back == "button":
        visitor.click("scene", "close")
    else:
        assert "On wine, k = 9" in visitor.go_to("images").go_to("choosing_k").words("lead")
        visitor.undo().go_to("images").go_to("choosing_k")
    assert visitor.space.state == own and "On iris, k = 21" in visitor.words("lead")


def test_points_added_to_an_example_that_is_closed_are_one_redo_away(opened):
    visitor = Visitor("lesson").do(Setting("lesson-chapter", "").set, "The method")
    visitor.app.button(key="open-worked").click()
    visitor.run().go_to(opened.pop()).send(add([1, 5]) | {"canvas": True}).click("scene", "close")
    assert visitor.space.canvas is OPENING and len(visitor.undo("redo").space.canvas.drawing) == 6


def test_a_link_carries_and_replaces_the_settings_of_its_own_page_alone():
    sender = (
        Visitor("images")
        .click("pad-buttons", 3)
        .go_to("scaling")
        .use("Show the decision map", True)
    )
    own = Visitor("images").click("pad-buttons", 7).go_to("scaling").open_link(sender.link())
    assert own.part("neighbours-unscaled", "map")
    assert "The actual class is 7" in own.go_to("images").words("lead")


def test_her_search_goes_on_while_she_looks_at_an_example(monkeypatch):
    go_on, real = threading.Event(), assessment.tune_rows
    monkeypatch.setattr(assessment, "tune_rows", lambda *args: go_on.wait(60) and real(*args))
    analyst = Analyst("iris", scaling="robust").at_once({"element": "search", "sent": "start"})
    analyst.space.open_scene(Scene("choosing_k", "", State(), has_table=True))
    analyst.app.session_state.page = "choosing_k", str(ROOT / "pages/choosing_k/page.py")
    analyst.app.run()
    go_on.set()
    assert analyst.send().space.model == Model()
    assert "With tuning repeated" in analyst.go_to("your_data").words("lead")


def test_a_look_at_the_test_rows_in_an_example_counts_as_her_own(opened):
    visitor = Visitor("lesson").do(Setting("lesson-chapter", "").set, "Why k matters")
    visitor.use("Choose k for real data").go_to(opened.pop()).slide("k", 9)
    assert "Test accuracy" in visitor.click("commit", "test").words("commit")
    assert "already scored" in visitor.go_to("your_data").words("test")
