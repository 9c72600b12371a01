"""Links that earlier releases made open with the data, settings and numbers that they showed."""

import pytest

from knn_core import Model
from tests.pages.playground_visitor import Player
from tests.stored import VERSION_2
from tests.visitor import Visitor


def opened(stored):
    visitor = Player() if stored.page == "playground" else Visitor(stored.page)
    visitor.open_link(stored.text)
    assert not visitor.replies
    return visitor


@pytest.mark.parametrize("name", VERSION_2)
def test_a_version_2_link_opens_whole(name):
    stored = VERSION_2[name]
    visitor = opened(stored)
    state = visitor.space.state
    assert stored.data == (
        state.table if isinstance(stored.data, str) else len(state.canvas.drawing)
    )
    assert state.analysis.model == Model(**stored.model)
    settings = {key.removeprefix("data/"): value for key, value in stored.settings.items()}
    assert state.analysis.folds == settings.pop("folds", 5)
    asked = settings.pop("question", None)
    assert (state.question and state.question.text) == (
        asked["text"] if name == "question" else None
    )
    found = {key[1]: value for key, value in state.settings.items()}
    assert found == {key: list(one) if one == () else one for key, one in settings.items()}
    if name != "tuned":
        assert all(figure in visitor.words("lead") for figure in stored.figures)


def test_a_version_2_link_gives_the_playgrounds_answer_and_its_question():
    said = "The query is A, with 78% of the weight of its 3 neighbours."
    assert opened(VERSION_2["playground"]).verdict["sentence"] == said
    student = opened(VERSION_2["question"])
    assert student["answer"] is None
    assert student.tell("question", sent=["guess", 0]).verdict["sentence"] == said


def test_a_version_2_link_to_a_tuned_model_has_a_caution_and_is_one_click_from_its_honest_score():
    """That version did not record the folds' models."""
    visitor = opened(stored := VERSION_2["tuned"])
    assert visitor.words("lead").startswith("A score that may flatter")
    assert stored.figures[0] in visitor.click("search", "start").words("lead")
