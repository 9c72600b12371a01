"""Adjusted neighbours and ranked columns on the pages, and in links, backups and Undo."""

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, InputError, Model, assess
from knn_core.datasets.builtin import readable_builtin
from pages.choosing_k import boundary
from pages.shared.session import record
from pages.shared.session.analysis import Analysis
from pages.shared.session.scene import Scene
from pages.shared.session.state import State
from tests.pages.your_data.analyst import Analyst
from tests.visitor import Visitor

pytestmark = pytest.mark.slow

ADJUST, BOTH = "Adjust the neighbours", Model(adjusted=True, ranked=["body mass index"])


def scored(model, dataset=None):
    return round(assess(dataset or readable_builtin("diabetes"), model).score, 3)


def test_each_control_changes_the_score_says_so_and_is_one_step():
    analyst = Analyst("diabetes", "Columns").fill("adjust", ADJUST, True)
    assert analyst.score == scored(Model(adjusted=True)) != scored(Model())
    assert analyst.space.history.to_undo.name == "the change of neighbour adjustment"
    assert analyst.fill("columns", "Rank body mass index", True).score == scored(BOTH)
    assert "ranks for “body mass index” and adjusted neighbours" in analyst.words("tuned")
    said = analyst.open("Score").words("defaults")
    assert (
        "Ranks replace the values of “body mass index”" in said and "adjusts each neighbour" in said
    )
    assert analyst.undo().space.model == Model(adjusted=True)
    assert analyst.undo("redo").press("tuned", "plain model").space.model == Model()


def test_the_score_that_follows_a_held_weight_is_adjusted_and_ranked():
    analyst = Analyst("diabetes", "Columns", adjusted=True, ranked=["body mass index"])
    sent = [{"weigh": "blood pressure"}, "0"]
    analyst.at_once({"element": "columns", "sent": sent, "held": True, "number": analyst.sent + 1})
    assert analyst.score == scored(
        Model(adjusted=True, ranked=["body mass index"], feature_weights={"blood pressure": 0})
    )


def test_classes_and_categories_are_offered_neither():
    table = pd.DataFrame({"x": np.arange(60) % 17 / 3, "shop": [*"abc"] * 20, "kind": [*"pq"] * 30})
    analyst = Analyst(table, "Columns")
    labels = {field["with"]["aria-label"] for field in analyst.nodes("columns", "input")}
    assert {label for label in labels if label.startswith("Rank")} == {"Rank x"}
    assert ADJUST not in analyst.said
    assert analyst.click("columns", ["adjust", True]).space.model == Model()
    assert analyst.click("columns", [{"rank": "shop"}, True]).space.model == Model()


def test_they_stay_with_their_table_target_and_column():
    analyst = Analyst("diabetes", "Columns", adjusted=True, ranked=["body mass index"])
    assert analyst.use("Data", "iris").space.model == Model()
    assert analyst.use("Data", "diabetes").open("Columns").space.model == BOTH
    target = readable_builtin("diabetes").target
    assert analyst.use("Target", "sex").space.model == Model()
    assert analyst.use("Target", target).space.model == BOTH
    analyst.fill("columns", "body mass index", True).press("roles", "ignored")
    assert analyst.space.model == Model(adjusted=True)
    again = analyst.restarted().open("Columns").fill("columns", "body mass index", True)
    assert again.press("roles", "numeric").space.model == BOTH


def test_a_link_holds_them_and_a_link_without_a_table_leaves_them():
    text = Analyst("diabetes", adjusted=True, ranked=["body mass index"]).link()
    opened = Analyst().open_link(text)
    assert opened.space.model == BOTH and opened.score == scored(BOTH)
    scene = Scene.of(State.of(Analysis(model=Model(9))), "playground", "", False, True)
    assert scene.laid_over(opened.space.state).analysis.model == BOTH.with_k(9)


@pytest.mark.parametrize(
    "part", [{"ranked": [1]}, {"ranked": "body mass index"}, {"adjusted": "yes"}]
)
def test_a_damaged_record_of_them_is_refused(part):
    written = record.of_state(State.of(Analysis("diabetes")))
    written["analyses"]["diabetes"]["model"] |= part
    with pytest.raises(InputError, match="damaged"), record.checked():
        record.state_from(written, None)


def test_tuning_adjusts_a_linear_table_and_keeps_its_nested_score_over_a_restart():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(150, 6)).round(3), columns=[*"abcdef"])
    table["price"] = (table.sum(axis=1) + random.normal(size=150)).round(3)
    analyst = Analyst(table).press("search", "Find")
    assert analyst.space.model.adjusted and "adjusted neighbours" in analyst.words("tuned")
    assert analyst.score == round(assess(Dataset.from_table(table), tuned=True).score, 3)
    analyst = Analyst("diabetes").press("search", "Find")
    assert analyst.restarted().words("lead") == analyst.words("lead")


@pytest.mark.parametrize("scaling", ["standard", "none", "minmax"])
def test_the_columns_that_choose_neighbours_do_not_depend_on_their_units(scaling):
    random = np.random.default_rng(0)
    curved, straight = random.uniform(-1, 1, 300), random.normal(size=(300, 6))
    price = 3 * np.cos(5 * curved) + straight.sum(axis=1) + random.normal(0, 0.1, 300)
    table = pd.DataFrame(straight, columns=[*"abcdef"]).assign(curved=1e4 * curved, price=price)
    analyst = Analyst(table.round(4), scaling=scaling).press("search", "Find")
    assert analyst.space.model.adjusted and analyst.space.model.scaling == scaling
    assert "neighbours are chosen mainly by “curved”." in analyst.words("pointers")


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ("scaling", "adjusted neighbours, which this page does not use"),
        ("choosing_k", "adjusted neighbours, which this figure does not use"),
        ("dimensions", "does not adjust the neighbours"),
    ],
)
def test_a_laboratory_says_what_it_leaves_out(page, said):
    visitor = Visitor(page, "diabetes", adjusted=True, ranked=["body mass index"])
    used = {
        "scaling": Model(),
        "choosing_k": BOTH,
        "dimensions": Model(ranked=["body mass index"]),
    }[page]
    visitor.do(boundary.OPEN.set, True)
    assert said in visitor.said and f"{scored(used):.3f}" in visitor.words("lead")
