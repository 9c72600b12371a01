"""A student who works through a list alone."""

import csv
import io

import pytest

from pages.shared.classroom import previews
from pages.shared.classroom.homework import Homework
from pages.shared.session.questions import Question
from tests.viewers import Tab, asking

SCENES = asking(
    Question("choices", "Which?", ("A", "B"), 1),
    None,
    Question("text", "=1+1"),
    Question("number", "How many?", correct_number=8642.5),
)


def sheet(tab, name=""):
    text = tab.press("name").press(["sheet"], {"name": name}).download().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_result_is_hidden_until_she_answers_and_then_her_answer_stands():
    tab = Tab(Homework(SCENES, {}))
    assert "lead" not in tab.stage and "Title 1" not in tab.received
    tab.answer(0, "A").answer(0, "B")
    assert "Your answer was A. The correct answer is B." in tab.said
    assert "lead" in tab.stage and "Title 1" in tab.said


def test_a_reload_keeps_her_answers_and_her_place_and_she_can_start_again():
    first = Tab(Homework(SCENES, {})).answer(0, "B").press("step", 1)
    assert "earlier answers" not in first.said
    tab = Tab(Homework(SCENES, first.saved))
    assert "Title 2" in tab.said and "(1 of 3)" in tab.said and "earlier answers" in tab.said
    assert tab.press("again").saved == {"place": 0, "answers": []}


def test_stored_answers_that_do_not_fit_are_dropped():
    saved = {"place": 99, "answers": [[0, "C"], [1, "A"], [2, "kept"], [3, "many"], [9, "A"]]}
    assert Tab(Homework(SCENES, saved)).saved == {"place": 3, "answers": [[2, "kept"]]}


def test_a_scene_that_fails_does_not_lose_its_answer(monkeypatch):
    monkeypatch.setattr(previews, "_kept", type(previews._kept)())
    monkeypatch.setattr(previews, "_preview", lambda *_: previews.Preview(fault="No memory."))
    saved = {"place": 0, "answers": [[0, "dog"]]}
    assert Tab(Homework(asking(Question("query", "?")), saved)).saved == saved


@pytest.mark.parametrize(("kind", "shows_both"), [("query", False), ("text", True)])
def test_a_question_about_the_query_shows_only_the_model_that_it_asks_about(kind, shows_both):
    question = Question(kind, "?", shows_figure=True)
    tab = Tab(Homework(asking(question, page="scaling", figure="neighbours-unscaled"), {}))
    assert "neighbours-unscaled" in tab.stage
    assert ("neighbours-scaled" in tab.stage) == shows_both


def test_answers_from_another_tab_are_added():
    tab = Tab(Homework(SCENES, {})).answer(0, "A")
    tab.press("other tab", [[0, "B"], [2, "there"]])
    assert tab.saved["answers"] == [[0, "A"], [2, "there"]]
    assert tab.press("other tab", []).saved["answers"] == []


def test_the_answer_sheet_marks_what_was_answered_and_holds_no_formula():
    rows = sheet(Tab(Homework(SCENES, {})).answer(0, "B").answer(2, "=SUM(A1:A9)"))
    assert [row["result"] for row in rows] == ["correct", "not marked", "not answered"]
    assert [row["scene"] for row in rows] == ["1", "3", "4"]
    assert (rows[1]["question"], rows[1]["my answer"]) == ("'=1+1", "'=SUM(A1:A9)")
    assert "8642" not in str(rows) and "Title 4" not in str(rows)


def test_her_name_is_on_every_row_as_text_and_is_not_kept():
    tab = Tab(Homework(SCENES, {})).answer(0, "B")
    assert {row["name"] for row in sheet(tab, "=Zoë  \ud83d")} == {"'=Zoë ?"}
    assert "Zo" not in str(tab.saved) and "Your name" in tab.press("step", 1).said
    assert "Your name" not in tab.press("other tab", []).answer(0, "A").said
