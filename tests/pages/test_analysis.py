"""No action loses a part of an analysis that it is not about, and Undo restores all of it."""

import gc
import json
import pickle
import re
from dataclasses import replace
from types import FunctionType, ModuleType

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from knn_core import Model, assess
from knn_core.datasets.builtin import builtin
from pages.shared.session import backup, history
from pages.shared.session.screen import Part
from pages.shared.session.settings import Setting
from pages.your_data.state import OTHER_MODELS, THRESHOLDS
from tests.pages.playground_visitor import Player, add
from tests.pages.your_data.analyst import Analyst
from tests.visitor import Visitor

RANDOM = np.random.default_rng(0)
LOANS = pd.DataFrame(RANDOM.normal(size=(150, 4)).round(3), columns=["debt", "pay", "age", "rent"])
LOANS["class"] = np.where(LOANS["debt"] + RANDOM.normal(size=150) > 0.6, "late", "prompt")
NEW = (LOANS.drop(columns="class").head(30) + 0.1).to_csv(index=False).encode()


def with_own_model():
    analyst = Analyst(LOANS, THRESHOLDS).slide("threshold", 0.2)
    return analyst.open("Columns").fill("columns", "Weight of age", "0.5").predict(NEW)


def test_tuning_keeps_the_threshold_and_one_undo_restores_everything():
    analyst = with_own_model()
    before, answers = analyst.space.state.analysis, analyst.table("predictions")
    assert analyst.press("search", "Find").space.model.threshold == 0.2
    honest = analyst.words("lead")
    assert "With tuning repeated" in honest
    assert analyst.undo().space.state.analysis == before and analyst.table("predictions") == answers
    assert analyst.undo("redo").words("lead") == honest


def test_the_honest_score_of_a_tuned_model_comes_through_a_link_and_a_restart():
    analyst = Analyst("wine").press("search", "Find")
    assert analyst.score == round(assess(builtin("wine"), tuned=True).score, 3)
    for other in (Analyst("iris").open_link(analyst.link()), analyst.restarted()):
        assert other.words("lead") == analyst.words("lead")
        assert "scores here may be too high" in other.go_to("scaling").words("tuned")


def test_another_encoding_of_an_ascii_file_keeps_the_model_and_the_rows_to_predict():
    analyst = with_own_model().press("search", "Find")
    before, said, answers = (
        analyst.space.state.analysis,
        analyst.words("lead"),
        analyst.table("predictions"),
    )
    after = analyst.open("Table").use("Encoding", "cp1252").space.state.analysis
    assert (
        after.source.format.encoding == "cp1252" and replace(after, source=before.source) == before
    )
    assert analyst.words("lead") == said and analyst.open("Predict").table("predictions") == answers


def test_a_column_keeps_its_role_and_its_weight_while_it_is_the_target_or_ignored():
    analyst = (
        with_own_model().open("Columns").fill("columns", "age", True).press("roles", "ignored")
    )
    said = analyst.words("lead")
    assert not analyst.space.model.feature_weights
    assert analyst.use("Target", "age").space.model == Model()
    assert analyst.use("Target", "class").words("lead") == said
    assert ["age", "", "", "ignored"] in [line[:4] for line in analyst.table("columns")]
    analyst.fill("columns", "age", True).press("roles", "numeric")
    assert analyst.space.model == Model(feature_weights={"age": 0.5}, threshold=0.2)


def test_a_tuned_model_is_put_away_with_its_table_and_the_plain_one_follows():
    analyst = Analyst("wine", k=3).press("search", "Find")
    model, said = analyst.space.model, analyst.words("lead")
    assert analyst.use("Data", "iris").space.model == Model(3) and not analyst.words("tuned")
    assert analyst.use("Data", "wine").space.model == model and analyst.words("lead") == said
    assert analyst.press("tuned", "plain model").space.model == Model(3)


def test_the_classic_values_of_k_stay_with_wine_and_the_experiment_is_one_step():
    visitor = Visitor("choosing_k", "iris", k=21, metric="manhattan")
    before = visitor.space.state
    assert len(visitor.use("Classic wine experiment").numbers("score-by-k")) == 8
    assert visitor.undo().space.state == before
    ks = visitor.undo("redo").upload(LOANS).numbers("score-by-k")["k"]
    assert ks.tolist() == list(range(1, len(ks) + 1)) and len(ks) > 50


def test_the_rivals_are_held_to_her_threshold():
    analyst = Analyst("breast cancer", THRESHOLDS)
    plain = analyst.open(OTHER_MODELS).numbers("other-models").mean()
    found = (
        analyst.open(THRESHOLDS).slide("threshold", 0).open(OTHER_MODELS).numbers("other-models")
    )
    # At 0 every model calls every row malignant, and so is right as often as that is.
    malignant = np.mean(load_breast_cancer().target == 0)
    for name in ("KNN", "linear model", "random forest"):
        assert found[name].mean() == pytest.approx(malignant, abs=0.01) and plain[name] > 0.9
    said = analyst.words("comparison")
    assert "is worse" not in said and "your threshold" in said


def test_a_second_file_is_one_undo_from_the_first_and_all_the_work_on_it():
    analyst = with_own_model()
    before, said = analyst.space.state, analyst.said
    assert not re.search(r"\blate\b", analyst.upload(LOANS.replace({"late": "no"}), "b.csv").said)
    assert analyst.undo().space.state == before and analyst.said == said


def test_old_files_are_kept_for_undo_only_up_to_a_limit():
    analyst = Analyst(LOANS)
    for size in (100, 90, 80):
        analyst.upload(LOANS.head(size))
    own = analyst.space.own
    own.limit_old_files(len(LOANS.head(95).to_csv(index=False)))
    assert sorted(file.data.count(b"\n") - 1 for file in own.files()) == [80, 90]


def test_undo_takes_back_a_whole_drag_and_leaves_the_view_alone():
    player = Player()
    player.send(
        *({"element": "playground", "op": "k", "value": k, "held": k < 9} for k in (7, 8, 9))
    )
    player.edit(add([1, 1]), {"op": "query", "to": [2, 2]})
    assert player["state"]["undo"] == "Undo the change to the points"
    assert (len(player.undo().points), player["state"]["k"]) == (100, 9)
    assert (player.undo()["state"]["k"], player["state"]["query"]) == (5, [2, 2])
    assert not player["state"]["undo"]
    assert player.go_to("scaling").undo("redo").replies.pop()["notice"] == (
        "Redid the change of k, on the Playground page."
    )


def test_a_look_at_the_test_rows_cannot_be_undone_and_travels_in_a_link():
    analyst = Analyst("wine").press("test", "Show the test score").slide("k", 7)
    analyst.press("test", "Show the test score").undo()
    for one in (analyst, Analyst("iris").open_link(analyst.link())):
        assert "with 2 different settings" in one.words("test") and "k = 5" in one.words("test")


def test_the_history_is_bounded():
    player = Player().send(
        *({"element": "playground", "op": "k", "value": 1 + n % 2} for n in range(300))
    )
    assert len(player.space.own.past) == history.MOST_STEPS


def test_an_analysis_pickles():
    analysis = with_own_model().press("search", "Find").use("Target", "age").space.state.analysis
    assert analysis.other_models and pickle.loads(pickle.dumps(analysis)) == analysis


def words_within(*roots):
    """Every string that can be reached from these objects, without entering any module."""
    seen, waiting = set(), list(roots)
    while waiting:
        if id(part := waiting.pop()) in seen or isinstance(part, ModuleType | type):
            continue
        seen.add(id(part))
        if isinstance(part, str | bytes):
            yield str(part)
        elif isinstance(part, FunctionType):
            waiting += [*(part.__closure__ or ()), part.__defaults__]
        elif isinstance(part, pd.DataFrame | pd.Series | np.ndarray):
            yield repr(part)
        else:
            waiting += [*gc.get_referents(part), *(part if isinstance(part, dict) else ())]


def test_forgetting_a_file_forgets_its_names_and_labels_which_the_tab_never_stores():
    secret = LOANS.add_prefix("secret ").replace({"late": "secret late"})
    analyst = Analyst(secret, "Columns").fill("columns", "Weight of secret age", "0.5")
    analyst.open("Score").press("test", "Show the test score").use("Target", "secret pay")
    analyst.use("Target", "secret class").go_to("playground").click("ask", None)
    assert "shows an uploaded file" in analyst.replies.pop()["notice"]
    analyst.go_to("choosing_k")
    analyst.use("Data", "drawn points").do(Setting("boundary", False).set, True)
    analyst.use("Horizontal axis", "secret pay").go_to("your_data")
    analyst.open("Columns").fill("columns", "Weight of secret pay", "0.5")
    stored = [Part(part) for name, part in backup.parts(analyst.space).items() if name != "drawing"]
    assert "secret" not in json.dumps([part.refresh() and part.text for part in stored])
    assert any("secret" in words for words in words_within(analyst.space))

    analyst.use("Data", "wine").use("Forget my file")
    assert not [words for words in words_within(analyst.space) if "secret" in words]
    assert analyst.undo().space.state.upload is None and "cultivar" in analyst.words("lead")


def test_an_upload_that_was_undone_can_still_be_forgotten():
    analyst = Analyst("wine").upload(LOANS.add_prefix("secret ")).undo().slide("k", 7).run()
    assert not [one for one in words_within(analyst.use("Forget my file").space) if "secret" in one]


def test_a_link_takes_back_no_look_at_the_test_rows():
    analyst = Analyst("wine").press("test", "Show the test score")
    assert "already scored" in analyst.open_link(Analyst("wine", k=9).link()).words("test")


def test_a_tuned_model_that_was_changed_elsewhere_says_so_and_is_one_click_away():
    analyst = Analyst("wine").press("search", "Find")
    said = analyst.words("lead")
    analyst.go_to("images").open_link(Visitor("images", k=1).link()).go_to("your_data")
    assert "You changed the tuned model. It now has k = 1" in analyst.words("tuned")
    assert analyst.press("tuned", "Use the tuned model").words("lead") == said


def test_a_model_that_was_tuned_on_drawn_points_does_not_pass_to_another_starting_set():
    analyst = Analyst("drawn points").press("search", "Find").go_to("playground")
    assert not analyst.use("Classes", "Spiral").go_to("your_data").words("tuned")


def test_data_that_the_playground_drew_by_itself_can_be_undone_only_there():
    visitor = Visitor("scaling").use("Data", "iris").slide("k", 9).go_to("playground")
    assert len(visitor.undo().space.canvas.drawing) == 100
    assert len(visitor.undo("redo").go_to("scaling").space.canvas.drawing) == 150
    assert visitor.undo().space.model.k == 5


def test_a_pdf_is_refused_with_its_cause():
    analyst = Analyst("wine")
    assert not analyst.app.get("file_uploader")[0].proto.type
    assert "PDF" in analyst.upload(b"%PDF-1.7\n1 0 obj\n", "report.pdf").said


@pytest.mark.parametrize("then", ["a refusal", "undo and redo", "a second file and undo"])
def test_the_playground_draws_the_upload_that_is_in_use(then):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(70, 2)).round(3), None, ["a", "b"])
    analyst = Analyst(table[:40].assign(label=["x", "y"] * 20))
    if then == "undo and redo":
        analyst.undo().undo("redo")
    elif then == "a refusal":
        analyst.upload(table.assign(label=np.nan))
    else:
        analyst.upload(table.assign(label=["x", "y"] * 35)).undo()
    assert len(analyst.go_to("playground").space.canvas.drawing) == 40
    if then == "a second file and undo":
        assert len(analyst.go_to("your_data").undo("redo").space.loaded["upload"].table) == 70
