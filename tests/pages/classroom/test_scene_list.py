"""Making a list of scenes, and keeping it as a file."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

from knn_core.support.checks import InputError
from pages.shared.classroom import list_file
from pages.shared.classroom.homework import Homework
from pages.shared.session import backup
from pages.shared.session.drawing import Drawing
from pages.shared.session.questions import Question
from pages.shared.session.scene import Scene
from pages.shared.session.screen import Element
from pages.shared.session.slides import SlideList
from pages.shared.session.state import State
from tests.pages.playground_visitor import Player
from tests.viewers import Tab, asking, wait_for_previews
from tests.visitor import Visitor

# Every later release must open this file. Never write it again.
VERSION_1 = (Path(__file__).parent / "version_1.json").read_text(encoding="utf-8")


def share(visitor, how):
    return visitor.send({"element": "score-by-k", "op": "share", "how": how})


def enter(visitor, place, **fields):
    for name, value in fields.items():
        visitor.click("teach", [["question", place, name], value])
        if wait_for_previews(visitor.space):
            visitor.send()
    return scenes_of(visitor).slides[place].question


def scenes_of(visitor):
    return visitor.space.own.now.scenes


def titles(visitor):
    return [slide.title for slide in scenes_of(visitor).slides]


def changed(**changes):
    return json.dumps(json.loads(VERSION_1) | changes)


def with_scene(**changes):
    return changed(scenes=[json.loads(VERSION_1)["scenes"][0] | changes])


def test_the_list_is_ordered_undone_and_kept_across_pages_and_a_restart():
    visitor = Visitor("choosing_k")
    for place, title in enumerate("ABC"):
        share(visitor, "add").click("teach", [["title", place], title])
    visitor.click("teach", ["move", 2, -1]).click("teach", ["remove", 0])
    assert titles(visitor) == ["C", "B"]
    assert titles(visitor.undo()) == ["A", "C", "B"]
    assert titles(visitor.undo()) == ["A", "B", "C"]
    assert scenes_of(visitor.go_to("scaling").restarted()) == scenes_of(visitor)


def test_a_scene_keeps_the_settings_that_it_was_added_with():
    visitor = share(Visitor("choosing_k", "iris").slide("k", 17), "add").slide("k", 3)
    saved = visitor.click("teach", ["save"]).saved()
    stage = Tab(Homework(list_file.read(saved), {})).stage
    assert stage["slider-k"]["value"] == 17
    assert stage["score-by-k"]["points"] == visitor.part("score-by-k", "points")


def test_a_question_is_written_and_only_then_presented():
    visitor = share(Visitor("choosing_k"), "ask")
    assert "Scene 1 is unfinished" in visitor.click("teach", ["present"]).replies.pop()["notice"]
    enter(visitor, 0, text="Which?", choices="A\n\n B \n", correct_choice="B")
    assert enter(visitor, 0, choices="A\nBee").correct_choice == 1
    assert enter(visitor, 0, choices="Bee\nA\nC").correct_choice == 0
    assert enter(visitor, 0, choices="A\nC").correct_choice is None
    assert enter(visitor, 0, kind="query").kind == "choices"
    assert "no prediction" in visitor.replies.pop()["notice"]
    address = visitor.click("teach", ["present"]).replies.pop()["open"]
    assert list_file.from_address(address.removeprefix("present#list=")) == scenes_of(visitor)


@pytest.mark.parametrize("how", ["add", "ask"])
def test_a_scene_on_an_upload_is_refused_with_the_reason(how):
    table = load_iris(as_frame=True).frame
    visitor = share(Visitor("choosing_k", table), how)
    assert "shows an uploaded file" in visitor.replies.pop()["notice"]
    assert not titles(visitor)


def test_a_list_has_a_limit_on_scenes():
    assert len(asking(*[None] * 60).slides) == 60
    with pytest.raises(InputError, match="up to 60 scenes"):
        asking(*[None] * 61)


def test_a_file_that_cannot_be_opened_gives_the_cause_and_loses_nothing():
    question = json.loads(VERSION_1)["scenes"][1]["question"]
    causes = [
        ("", "not a list of scenes"),
        ("a,b\n1,2", "not a list of scenes"),
        (VERSION_1[:-40], "damaged"),
        ('{"cells": []}', "not a list of scenes from KNN Explorer"),
        (changed(version=2), "newer KNN Explorer"),
        (changed(version="one"), "damaged"),
        (changed(scenes=[7]), "damaged"),
        (changed(title="x" * 121), "120 characters"),
        (with_scene(page="elsewhere"), "damaged"),
        (with_scene(link="3.abc"), "Scene 1 cannot be opened"),
        (with_scene(question=question | {"correct_choice": 9}), "damaged"),
        (with_scene(question=question | {"text": "x" * 301}), "damaged"),
        (" " * 1_000_001, "too large"),
    ]
    visitor = share(Visitor("choosing_k"), "add")
    before = scenes_of(visitor)
    for content, cause in causes:
        notice = visitor.click("teach", [["open"], content]).replies.pop()["notice"]
        assert cause in notice and "Your list is unchanged." in notice
        assert scenes_of(visitor) == before
    assert len(titles(visitor.click("teach", [["open"], VERSION_1]))) == 5
    assert scenes_of(visitor.undo()) == before


def test_an_address_that_was_cut_short_says_so():
    with pytest.raises(InputError, match="cut short"):
        list_file.from_address(list_file.for_address(SlideList("A title"))[:-5])


def test_a_file_of_version_1_opens():
    scenes = list_file.read(VERSION_1.encode())
    assert scenes.title == "Week 1: k and scaling"
    assert [slide.question for slide in scenes.slides] == [
        None,
        Question("choices", "Which k overfits?", ("1", "50"), 0, shows_figure=True),
        Question("number", "How far?", correct_number=-0.5, tolerance=0.1),
        Question("text", "Why?"),
        Question("query", "What does KNN predict for the query?"),
    ]
    tab = Tab(Homework(scenes, {}))
    assert tab.stage["slider-k"]["value"] == 17
    assert "neighbours-scaled" in tab.press("step", 4).stage


def test_beside_an_example_undo_takes_back_the_latest_change_to_it_or_to_the_list():
    def now():
        return titles(visitor), visitor.space.model.k, visitor.space.in_scene

    visitor = share(Visitor("choosing_k"), "add").click("teach", [["title", 0], "A"])
    visitor.do(visitor.space.open_scene, Scene("choosing_k", "", State(), has_table=True))
    states = [now()]
    visitor.slide("k", 17)
    states.append(now())
    typed = ({"sent": [["title", 0], text], "gesture": "typing"} for text in ("Ab", "Abc"))
    visitor.send(*(edit | {"element": "teach"} for edit in typed))
    states.append(now())
    visitor.slide("k", 19)
    states.append(now())
    visitor.click("teach", ["remove", 0])
    states.append(now())
    for expected in reversed(states[:-1]):
        visitor.undo()
        assert now() == expected
    for expected in states[1:]:
        visitor.undo("redo")
        assert now() == expected
    for _ in states:
        visitor.undo()
    assert titles(visitor) == ["A"] and not visitor.space.in_scene


def test_she_is_asked_before_her_list_is_replaced():
    visitor = Visitor("choosing_k").click("teach", ["toggle"])
    assert "Replace your list" not in str(visitor.part("teach", "content"))
    content = str(share(visitor, "add").part("teach", "content"))
    assert content.count("Replace your list") == 3  # a file, and each example


def test_the_list_is_not_sent_again_when_k_changes():
    visitor = share(Visitor("choosing_k"), "add")
    kept, link = Element(backup.parts(visitor.space)), scenes_of(visitor).slides[0].link
    assert link in str(kept.frame())
    visitor.slide("k", 17)
    assert link not in str(kept.frame()["parts"])


def test_a_question_about_a_regression_starts_with_a_tenth_of_the_targets_range():
    visitor = Visitor("scaling", "diabetes")
    visitor.send({"element": "neighbours-scaled", "op": "share", "how": "ask"})
    (slide,) = visitor.space.state.scenes.slides
    assert slide.question.tolerance == 30  # the progression is between 25 and 346


def test_a_question_about_the_playgrounds_values_has_a_tolerance_too():
    player = Player().draw(
        Drawing(np.array([[1.0, 1], [2, 2], [3, 1]]), np.array([0.0, 20, 50]), ())
    )
    player.send({"element": "playground", "op": "share", "how": "ask"})
    assert player.space.state.scenes.slides[0].question.tolerance == 5


def test_trying_one_unfinished_scene_names_its_number():
    visitor = Visitor("choosing_k")
    for how in ("add", "ask"):
        visitor.send({"element": "score-by-k", "op": "share", "how": how})
    assert "Scene 2 is unfinished" in visitor.click("teach", ["preview", 1]).replies[-1]["notice"]
