"""Links that earlier releases made open with the data, settings and numbers that they showed."""

import base64
import json
import zlib

import pytest

from knn_core import Model, assess
from knn_core.datasets import Dataset
from knn_core.datasets.builtin import builtin
from pages.shared.session import link
from tests.pages.playground_visitor import Player, homework_from
from tests.pages.your_data.analyst import Analyst
from tests.stored import VERSION_2
from tests.visitor import Visitor

# The names in those links that have since been made readable.
NAMES = {
    "malic_acid": "malic acid",
    "alcalinity_of_ash": "alkalinity of ash",
    "total_phenols": "total phenols",
    "nonflavanoid_phenols": "nonflavanoid phenols",
    "color_intensity": "colour intensity",
    "od280/od315_of_diluted_wines": "light absorbance ratio",
}
# The sections that now hold the figures for which those links have settings.
OPENED_SECTIONS = {"choosing_k": ["boundary"], "dimensions": ["noisy-neighbours", "remedies"]}


def edited(name, **changes):
    """A version 2 link with some parts of its record replaced."""
    body = VERSION_2[name].text.removeprefix("2.")
    record = json.loads(zlib.decompress(base64.urlsafe_b64decode(body + "==")))
    for part, change in changes.items():
        record[part] = (record.get(part) or {}) | change
    return "2." + base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()


def opened(stored):
    visitor = Player() if stored.page == "playground" else Visitor(stored.page)
    visitor.open_link(stored.text)
    assert all(reply.keys() == {"scroll_to"} for reply in visitor.replies)
    return visitor


@pytest.mark.parametrize("name", VERSION_2)
def test_a_version_2_link_opens_whole(name):
    stored = VERSION_2[name]
    if name == "question":
        student = homework_from(Player(), stored.text).answer(0, "A")
        visitor = student.send({"canvas": True, "element": "playground", "op": "release"}).viewer
    else:
        visitor = opened(stored)
    state = visitor.space.state
    assert stored.data == (
        state.table if isinstance(stored.data, str) else len(state.canvas.drawing)
    )
    weights = {NAMES.get(old, old): w for old, w in stored.model.get("feature_weights", {}).items()}
    assert state.analysis.model == Model(**stored.model | {"feature_weights": weights})
    settings = {key.removeprefix("data/"): value for key, value in stored.settings.items()}
    assert state.analysis.folds == settings.pop("folds", 5)
    settings.pop("question", None)
    if name == "choosing_k":
        settings["boundary-Across"] = "blood pressure"  # which was "bp"
    settings |= dict.fromkeys(OPENED_SECTIONS.get(name, ()), True)
    found = {key[1]: value for key, value in state.settings.items()}
    assert found == {key: list(one) if one == () else one for key, one in settings.items()}
    if name != "tuned" and stored.figures:
        said = visitor.words("lead")
        if name == "dimensions":  # the linear model's scores are beside the figure
            said += visitor.words("score-key")
        assert all(figure in said for figure in stored.figures)


def test_a_version_2_link_keeps_its_target_roles_and_weights_under_the_readable_names():
    weights, roles = {"color_intensity": 3}, {"malic_acid": "ignored"}
    target = "od280/od315_of_diluted_wines"
    plan = {"target": target, "task": "regression", "roles": roles}
    analyst = Analyst("iris").open_link(
        edited("tuned", plan=plan, settings={"feature_weights": weights})
    )
    wine = builtin("wine")
    before = Dataset.from_table(wine.X.assign(cultivar=wine.y), target, roles=roles)
    model = Model(11, "manhattan", "distance_squared", feature_weights=weights)
    assert f"R² of {assess(before, model).score:.3f}" in analyst.words("lead")


def test_points_from_wine_in_a_version_2_link_get_readable_names_and_other_points_do_not():
    old = {"names": ["malic_acid", "hue", "cultivar"], "labels": [f"class_{n}" for n in range(8)]}
    drawings = {}
    for origin in ("178 rows of wine.", ""):
        text = edited(
            "drawn",
            drawing=old | {"origin": origin},
            settings={"feature_weights": {"malic_acid": 2}},
        )
        state = link.read_link(text, "choosing_k").state
        drawing = drawings[origin] = state.canvas.drawing
        assert dict(state.analysis.model.feature_weights) == {drawing.names[0]: 2}
    assert drawings[""].names[0] == "malic_acid" and drawings[""].labels[0] == "class_0"
    from_wine = drawings["178 rows of wine."]
    assert from_wine.names[0] == "malic acid"
    assert from_wine.labels[:3] == ("cultivar 1", "cultivar 2", "cultivar 3")


def test_a_version_2_link_gives_the_playgrounds_answer_and_its_question():
    said = "KNN predicts A, because the 3 nearest neighbours give A 78% of the weighted vote."
    assert opened(VERSION_2["playground"]).verdict["sentence"] == said
    student = homework_from(Player(), VERSION_2["question"].text)
    assert "Which class wins?" in student.said and student.stage["playground"]["answer"] is None
    assert "KNN predicts" not in student.received
    assert "That is correct" in student.answer(0, "A").said
    assert student.stage["playground"]["answer"]["verdicts"]["3"]["sentence"] == said


def test_a_version_2_question_leaves_her_own_work_alone_and_may_have_no_text():
    player = Player(k=50).edit({"op": "clear"})
    own, step = player.space.state, player.space.history.to_undo
    student = homework_from(player, edited("question", pages={"question": {"text": " "}}))
    assert "What will KNN predict for the query?" in student.said
    assert player.space.state is own and player.space.history.to_undo == step


@pytest.mark.parametrize("change", [{"pages": {"question": 7}}, {"drawing": {"x": [1]}}])
def test_a_damaged_version_2_question_sends_her_nowhere(change):
    (reply,) = Player().open_link(edited("question", **change)).replies
    assert "damaged" in reply["notice"]


def test_a_version_2_link_to_a_tuned_model_has_a_caution_and_is_one_click_from_its_honest_score():
    """That version did not record the folds' models."""
    visitor = opened(stored := VERSION_2["tuned"])
    assert visitor.words("lead").startswith("The score may be too high")
    assert stored.figures[0] in visitor.click("search", "start").words("lead")
