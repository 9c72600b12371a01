"""Your data with no target, and what the other pages then say."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from knn_core import Model
from pages.shared.session.navigation import PAGES
from pages.shared.session.settings import Setting
from pages.your_data import similar
from tests.pages.actions import screen
from tests.pages.your_data.analyst import Analyst

RANDOM = np.random.default_rng(0)
MEASURES = ["sales", "staff", "rent"]
SHOPS = pd.DataFrame(RANDOM.normal(50, 9, size=(120, 3)).round(3), columns=MEASURES)
SHOPS.loc[41, "staff"] = 140
SHOPS.insert(0, "shop id", [f"S-{n:03}" for n in RANDOM.permutation(120)])
SHOPS.insert(1, "name", [f"Shop <b>{n}</b>" for n in range(120)])


def nearest(k, columns=MEASURES, table=SHOPS):
    points = StandardScaler().fit_transform(table[columns])
    return NearestNeighbors(n_neighbors=k).fit(points).kneighbors()


def with_no_target(table=SHOPS, **model):
    return Analyst(table, **model).use("Target", "No target")


def listed(analyst, element="similar-rows"):
    return [int(line[0]) - 1 for line in analyst.table(element) if line[0].isdecimal()]


def test_a_row_is_found_by_number_id_or_name_and_its_similar_rows_follow_k():
    analyst, (distances, near) = with_no_target(), nearest(9)
    assert listed(analyst) == [*near[0, :5]]
    for wanted, row in (("17", 16), (SHOPS["shop id"][80], 80), ("shop <b>33</b>", 33)):
        assert listed(analyst.fill("choose-row", "Find a row", wanted)) == [*near[row, :5]]
    analyst.at_once({"element": "slider-k", "value": 9, "held": True, "number": 99})
    assert listed(analyst) == [*near[33]]
    own, first, *_ = analyst.table("similar-rows")
    assert own[:4] == ["Row 34", "", SHOPS["shop id"][33], "Shop <b>33</b>"]
    assert float(first[1]) == pytest.approx(distances[33, 0], rel=0.005)


def test_a_row_that_does_not_exist_is_refused():
    analyst = with_no_target().fill("choose-row", "Find a row", "999")
    assert "No row has" in analyst.replies.pop()["notice"]


@pytest.mark.parametrize("most_kept", [similar.MOST_KEPT, 0])
def test_outliers_are_listed_by_their_mean_distance_and_open_their_similar_rows(
    most_kept, monkeypatch
):
    monkeypatch.setattr(similar, "MOST_KEPT", most_kept)
    analyst = with_no_target()
    for k in (1, 23, 5):
        order = np.argsort(-nearest(k)[0].mean(axis=1))
        assert listed(analyst.slide("k", k), "outliers") == [*order[:8]]
    analyst.at_once({"element": "slider-k", "value": 12, "held": True, "number": 98})
    assert listed(analyst, "outliers") == [*np.argsort(-nearest(12)[0].mean(axis=1))[:8]]
    analyst.send({"element": "slider-k", "value": 5, "number": 99})
    assert analyst.table("outliers")[0][::2] == ["42", "staff: 140", "Shop <b>41</b>"]
    assert listed(analyst.press("outliers", "42")) == [*nearest(5)[1][41]]
    assert listed(analyst.press("outliers", "Next"), "outliers") == [*order[8:16]]


def test_the_download_names_every_rows_similar_rows_by_the_tables_own_id():
    table = SHOPS.assign(**{"shop id": "=" + SHOPS["shop id"]})
    analyst = with_no_target(table).slide("k", 3).press("download-similar", "Download")
    saved, ids = pd.read_csv(BytesIO(analyst.saved())), ("'" + table["shop id"]).to_numpy()
    distances, near = nearest(3)
    assert [*saved["shop id"]] == [*ids] and [*saved["row"]] == [*range(1, 121)]
    assert (saved.filter(regex=r"^neighbour \d shop id$").to_numpy() == ids[near]).all()
    assert np.allclose(saved.filter(regex=r"^neighbour \d distance$"), distances)
    assert np.allclose(saved["mean distance"], distances.mean(axis=1))


def test_a_table_with_no_id_is_downloaded_by_row_number():
    analyst = with_no_target(SHOPS[MEASURES]).press("download-similar", "Download")
    saved = pd.read_csv(BytesIO(analyst.saved()))
    assert (saved.filter(regex=r"^neighbour \d row$").to_numpy() == nearest(5)[1] + 1).all()


def test_roles_weights_and_the_reading_of_the_file_can_still_be_changed():
    analyst = with_no_target().open("Columns")
    analyst.fill("columns", "rent", True).press("roles", "ignored")
    assert listed(analyst) == [*nearest(5, ["sales", "staff"])[1][0]]
    assert listed(analyst.fill("columns", "Weight of staff", "0")) == [*nearest(5, ["sales"])[1][0]]
    analyst.open("Table").use("Header line", 0)
    assert "With no target" in analyst.words("lead") and "121 rows" in analyst.words("lead")


def test_the_question_about_the_target_offers_none():
    analyst = Analyst(SHOPS).press("target-question", "no target")
    assert "With no target" in analyst.words("lead") and "Which column" not in analyst.said
    assert "Which column" in analyst.undo().said


def test_a_column_that_is_called_no_target_can_still_be_predicted():
    analyst = Analyst(SHOPS.rename(columns={"staff": "No target"}))
    assert "predicts “No target”" in analyst.use("Target", "No target").words("lead")
    assert "With no target" in analyst.use("Target", "No target at all").words("lead")


@pytest.mark.parametrize(
    "table",
    [
        SHOPS.assign(label=None),
        SHOPS.assign(label="open"),
        SHOPS[["shop id", "sales"]],
        SHOPS[["sales"]].assign(label=None),
        SHOPS[["sales"]],
        SHOPS.assign(label=["open", "shut"] + [None] * 118),
    ],
    ids=[
        "empty",
        "one value",
        "no other feature",
        "empty beside one",
        "one column",
        "cannot be scored",
    ],
)
def test_a_file_that_is_refused_for_its_target_can_be_used_with_none(table):
    analyst = Analyst(SHOPS).upload(table, "refused.csv")
    assert "refused.csv could not be used" in analyst.said
    assert "refused.csv" not in analyst.go_to("playground").space.canvas.drawing.origin
    analyst.go_to("your_data").use("Column to predict instead", "No target")
    assert "120 rows of refused.csv" in analyst.words("lead") and "Could not" not in analyst.said
    assert len(listed(analyst)) == 5
    assert "121 rows" in analyst.open("Table").use("Header line", 0).words("lead")
    assert "120 rows of refused.csv" in analyst.undo().undo().undo("redo").words("lead")


def test_undo_a_reload_a_restart_and_a_link_keep_the_choice():
    analyst = with_no_target("iris").slide("k", 7).click("outliers", {"row": 41})
    shown = screen(analyst)
    assert "7 most similar rows" in analyst.words("lead") and "row 42" in analyst.said
    assert screen(analyst.load("your_data")) == shown == screen(analyst.restarted())
    assert screen(Analyst().open_link(analyst.link())) == shown
    assert analyst.undo().space.history.to_undo.name == "the change of target"
    assert "predicts “species”" in analyst.undo().words("lead")
    assert "With no target" in analyst.undo("redo").words("lead")


def test_choosing_the_target_again_gives_back_its_task_model_and_score():
    analyst = Analyst("wine").use("Target", "magnesium").use("Task", "regression")
    for change in (lambda: analyst.slide("k", 9), lambda: analyst.press("search", "Find")):
        before, said = change().space.state.analysis, analyst.words("lead")
        analyst.use("Target", "No target").slide("k", 2)
        assert analyst.space.model == before.plain_model.with_k(2)
        after = analyst.use("Target", "magnesium").space.state.analysis
        assert (after.choices, after.model, after.tuned) == (
            before.choices,
            before.model,
            before.tuned,
        )
        assert analyst.words("lead") == said


@pytest.mark.parametrize("page", ["scaling", "choosing_k", "dimensions", "kd_tree", "playground"])
def test_a_page_that_needs_a_target_says_so_and_offers_the_columns(page):
    analyst = with_no_target().go_to(page)
    if page == "kd_tree":
        analyst.do(Setting("kd-source", "").set, "Current data")
    assert "needs a target" in analyst.said
    assert "needs a target" not in analyst.use("Target", "rent").said
    assert analyst.space.state.analysis.choices.target == "rent"
    if page == "playground":
        assert len(analyst.space.canvas.drawing) == len(SHOPS)
    assert "needs a target" in analyst.undo().said


@pytest.mark.parametrize("table", ["digits", "drawn points"])
def test_every_page_opens_with_no_target(table):
    analyst = with_no_target(table)
    for page in PAGES:
        assert analyst.go_to(page).space.state.analysis.choices.no_target
        assert not analyst.app.error


def test_two_rows_are_each_others_only_similar_row():
    analyst = with_no_target("x,y / 1.5,2.5 / 3.5,1.5")
    assert listed(analyst) == [1] and listed(analyst, "outliers") == [0, 1]


def test_a_distance_that_cannot_be_taken_leaves_the_columns_to_change():
    analyst = with_no_target("x,y / 0,0 / 3.5,1.5 / 2.5,4.5", metric="cosine", scaling="none")
    assert "zero vector" in analyst.said
    assert "3.5" in analyst.open("Columns").words("columns")
    assert analyst.space.model == Model(metric="cosine", scaling="none")
