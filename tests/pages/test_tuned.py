from knn_core import Model
from pages.shared.session import data
from pages.shared.widgets import tuned
from tests.visitor import Visitor

TUNED = Model(15, "manhattan", feature_weights={"proline": 0.5, "hue": 0})


def test_a_tuned_model_is_put_away_with_its_table_or_target_and_comes_back_with_them():
    visitor = Visitor("choosing_k", k=3).do(tuned.adopt, TUNED)
    assert "k = 15, Manhattan distance" in visitor.said and "flatter" in visitor.words("tuned")

    def aim_at(target):
        return visitor.do(lambda: data.use_plan(data.current().plan.with_target(target)))

    assert visitor.use("Data", "iris").space.model == Model(3) and not visitor.words("tuned")
    assert visitor.use("Data", "wine").space.model == TUNED
    assert aim_at("alcohol").space.model == Model(3)
    assert aim_at("cultivar").space.model == TUNED
    assert visitor.click("tuned", None).space.model == Model(3)
