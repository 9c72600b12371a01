"""The playground on a stage: as a question, and as a live figure."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from knn_core import plain
from knn_core.datasets.generated import Sample
from pages.playground.shown import CELLS, LINEAR_MODEL
from pages.shared.classroom.homework import Homework
from pages.shared.classroom.viewer import Embedded
from pages.shared.session import scene_list
from pages.shared.session.canvas import OPENING
from pages.shared.session.drawing import Drawing
from pages.shared.session.workspace import change_canvas
from tests.live_text import plain_text
from tests.pages.playground_visitor import Player, add
from tests.viewers import Tab
from tests.visitor import Visitor

WORDS = "<b>Which</b> is *it*, $1 or $2?"
CANVAS = {"element": "playground", "canvas": True}


def ask(teacher, **changes):
    """Press "Ask students", and then reword it."""
    *_, slide = slides = teacher.click("ask", None).space.state.scenes.slides
    question = replace(slide.question, **{"text": WORDS} | changes)
    return teacher.do(partial(scene_list.change, len(slides) - 1, question=question))


def student_of(teacher, saved=None):
    return Tab(Homework(teacher.space.state.scenes, saved or {}))


def with_every_layer():
    teacher = Player(k=3).do(CELLS.set, True).do(LINEAR_MODEL.set, True)
    return teacher.do(change_canvas, partial(replace, bayes=True, mistakes="left_out"))


def results(student):
    """The parts that hold anything beyond the data and the rules."""
    parts = student.stage["playground"]
    found = {name for name in parts.keys() - {"drawing", "state", "chart", "guide"} if parts[name]}
    return found | {"bayes"} if parts["chart"]["data"] else found


def test_nothing_that_gives_the_answer_away_is_sent_until_the_student_answers():
    student = student_of(ask(with_every_layer()))
    for op in ("ahead", "numbers", "save"):
        student.send({"element": "playground", "op": op, "table": "neighbours", "open": True})
    assert not results(student) and not student.replies and WORDS in student.said
    assert not any(word in student.received for word in ("verdicts", "deflated", "KNN predicts"))
    guide = plain_text(student.stage["playground"]["guide"])
    assert "Euclidean" in guide and "Tie" in guide

    points, labels = OPENING.drawing.points, OPENING.drawing.table["class"].to_numpy()
    truth = plain.classify(points, labels, np.array(OPENING.query), 3)
    student.answer(0, "B" if truth == "A" else "A")
    assert f"The correct answer is {truth}." in student.said
    assert {"answer", "track", "map", "overlays", "mistakes", "bayes"} <= results(student)
    assert "That is correct" not in student.answer(0, truth).said


def test_a_question_that_shows_the_figure_has_the_map_but_no_vote():
    student = student_of(ask(with_every_layer(), shows_figure=True))
    assert results(student) == {"answer", "map", "overlays", "mistakes", "bayes"}
    assert student.stage["playground"]["answer"]["verdicts"]["3"].keys() == {"marks"}
    assert "KNN predicts" not in student.received


def test_a_student_is_marked_against_the_teachers_picture_which_she_cannot_change_before():
    teacher = Player(k=3).edit({"op": "query", "to": [3, 5]}, add([3, 5.01], [3.01, 5], target=1))
    drawing = teacher.space.canvas.drawing
    rows = drawing.points, drawing.table["class"].to_numpy(), np.array([3.0, 5])
    assert (plain.classify(*rows, 3), plain.classify(*rows, 50)) == ("B", "A")

    student = student_of(ask(teacher))
    student.send({"element": "playground", "op": "k", "value": 50}, CANVAS | add([3, 2]))
    parts = student.stage["playground"]
    assert (parts["drawing"], parts["state"]["k"]) == (teacher["drawing"], 3)
    assert "That is correct" in student.answer(0, "B").said


def test_an_answer_survives_a_restart_and_does_not_answer_the_next_question():
    teacher = ask(ask(Player()).edit({"op": "query", "to": [1, 1]})).restarted()
    assert not results(student_of(teacher, student_of(teacher).saved))
    student = student_of(teacher, student_of(teacher).answer(0, "A").saved)
    assert "Your answer was A" in student.said and results(student)
    assert not results(student.press("step", 1))


@pytest.mark.parametrize("make", [Drawing.of_sample, Drawing.line_of])
def test_a_number_is_compared_with_the_average(make):
    drawing = make(Sample("Hills"))
    teacher = ask(Player(drawing))
    student = student_of(teacher).answer(0, "")
    assert "Type your answer" in student.notice and not results(student)
    x, y = teacher.space.canvas.query
    query = np.array([x, 0 if drawing.on_line else y])
    truth = plain.regress(drawing.points, drawing.targets, query, 5)
    assert f"The correct answer is {truth:.4g} ± " in student.answer(0, "99").said


def test_a_question_stays_out_of_links():
    teacher = ask(Player())
    for page in ("playground", "lesson", "kd_tree"):
        reader = Visitor(page).open_link(teacher.go_to(page).link())
        assert not reader.space.state.scenes.slides


def test_on_a_stage_it_is_live_and_its_map_does_not_depend_on_the_screen():
    tab = Tab(Embedded("playground", ""))
    first = dict(tab.stage["playground"])
    tab.send({"element": "playground", "op": "size", "size": [90, 300]}).send(CANVAS | add([1, 1]))
    assert len(tab.stage["playground"]["drawing"]["x"]) == 101
    last = tab.send(CANVAS | {"op": "undo"}).stage["playground"]
    assert all(first[part] == last[part] for part in ("chart", "map", "drawing", "answer"))
