"""A row's neighbours, the table of columns, and every tab on awkward data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from knn_core import plain
from knn_core.table import read_table
from pages.shared.session import data
from tests.pages.your_data.analyst import Analyst, labelled
from tests.visitor import pixels

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(80, 3)).round(3)
KINDS = np.where(POINTS[:, 0] + RANDOM.normal(size=80) > 0, ">50K", "<=50K")
PEOPLE = pd.DataFrame(POINTS, columns=["a", "b", "c"]).assign(
    id=np.arange(80) + 5000, name=[f"Person {n}x" for n in range(80)], label=KINDS
)
TRAIN, TEST = train_test_split(np.arange(80), test_size=0.3, random_state=0, stratify=KINDS)


def nearest(query, among, k):
    scale = StandardScaler().fit(POINTS[among]).transform
    search = NearestNeighbors().fit(scale(POINTS[among]))
    answer = plain.classify(scale(POINTS[among]), KINDS[among], scale([query])[0], k)
    return among[search.kneighbors(scale([query]), k)[1][0]], answer


def listed(analyst):
    return [int(line[0].replace(",", "")) - 1 for line in analyst.table("neighbours")[1:]]


@pytest.mark.parametrize("wanted", ["{row}", "{id}", "person {place}X"])
def test_a_row_is_found_and_its_neighbours_follow_k_with_their_names(wanted):
    row, analyst = TRAIN[7], Analyst(PEOPLE, "Neighbours")
    analyst.fill("choose-row", "Find a row", wanted.format(row=row + 1, id=row + 5000, place=row))
    for k in (3, 11):
        rows, answer = nearest(POINTS[row], TRAIN[row != TRAIN], k)
        assert listed(analyst.slide("k", k)) == list(rows)
        assert f"row {row + 1}, KNN predicts {answer}" in analyst.words("answer")
        assert len(analyst.marks("view", "spokes")[0]["x"]) == k
    assert f"name: Person {row}x" in analyst.words("answer")
    assert analyst.table("neighbours")[1][4:6] == [f"{rows[0] + 5000}", f"Person {rows[0]}x"]
    assert list(read_table(analyst.press("neighbours", "Download").saved())["id"]) == [*rows + 5000]


def test_each_features_share_of_the_distance_is_shown_and_saved():
    analyst, row = Analyst(PEOPLE, "Neighbours"), TRAIN.min()
    others = TRAIN[row != TRAIN]
    gaps = (POINTS[nearest(POINTS[row], others, 5)[0]] - POINTS[row]) / POINTS[others].std(axis=0)
    shares = (gaps**2).sum(axis=0) / (gaps**2).sum()
    assert np.allclose(analyst.show_more_figures().numbers("share-of-distance").iloc[:, 1], shares)
    drawn = [("abc"[at], f"{shares[at]:.0%}") for at in np.argsort(-shares)]
    assert list(analyst.bars("share-of-distance").items()) == drawn


def test_the_chosen_row_and_the_matches_outlast_a_target_that_sets_rows_aside():
    analyst = Analyst(PEOPLE.assign(c=PEOPLE["c"].mask(PEOPLE.index < 30)), "Neighbours")
    analyst.fill("choose-row", "Find a row", "person 7").press("choose-row", "73")
    assert "11 rows match" in analyst.words("choose-row")
    assert "row 73" in analyst.use("Target", "c").words("answer").lower()
    assert "11 rows match" in analyst.words("choose-row")  # one of which has no target
    assert "The actual “c” is missing" in analyst.press("choose-row", "8").words("answer")


def test_long_names_that_differ_only_in_the_middle_are_told_apart():
    names = [f"the reading of sensor at station number {n} (mean of the shift)" for n in (1, 12, 5)]
    table = PEOPLE[["a", "b", "c", "label"]].set_axis([*names, "label"], axis=1)
    analyst = Analyst(table, "Neighbours")
    shown = sorted(analyst.show_more_figures().bars("share-of-distance"))
    assert sorted("".join(filter(str.isdigit, name)) for name in shown) == ["1", "12", "5"]
    assert max(map(len, shown)) <= 30
    assert [line[0] for line in analyst.open("Columns").table("columns")] == names


def test_the_neighbours_heaviest_features_come_first():
    analyst = Analyst(PEOPLE, "Columns").fill("columns", "Weight of a", "0")
    analyst.fill("columns", "Weight of c", "2").open("Neighbours")
    assert [head["holds"][0] for head in analyst.nodes("neighbours", "th")[-3:]] == list("cba")


def test_a_name_that_is_missing_is_not_mentioned():
    analyst = Analyst(PEOPLE.assign(name=PEOPLE["name"].mask(PEOPLE.index == 9)), "Neighbours")
    said = analyst.fill("choose-row", "Find a row", "10").words("answer")
    assert "id: 5009" in said and "name" not in said


def test_any_row_can_be_found_and_a_number_beyond_them_is_refused():
    analyst = Analyst(labelled(["a", "a", "a", "", "b", "b", "b"]), "Neighbours")
    notice = analyst.fill("choose-row", "Find a row", "8").replies.pop()["notice"]
    assert "has 7 rows" in notice
    assert "“kind” is missing" in analyst.fill("choose-row", "Find a row", "4").words("answer")
    assert "row 5, KNN predicts" in analyst.fill("choose-row", "Find a row", "5").words("answer")


def test_a_test_rows_answer_is_hidden_until_the_test_rows_are_scored():
    analyst = Analyst(PEOPLE, "Neighbours").fill("choose-row", "Find a row", f"{TEST[0] + 1}")
    assert listed(analyst) == list(nearest(POINTS[TEST[0]], TRAIN, 5)[0])
    assert analyst.table("neighbours")[0][1] == "?" and "The actual" not in analyst.said
    assert TEST[0] + 1 not in analyst.numbers("view")["row"].tolist()
    analyst.open("Score").press("test", "Show").open("Neighbours")
    assert analyst.table("neighbours")[0][1] == KINDS[TEST[0]]


def test_a_point_is_chosen_by_a_click():
    analyst = Analyst(PEOPLE, "Neighbours").use("Horizontal axis", "c").use("Vertical axis", "a")
    analyst.point("view", POINTS[TRAIN[3], [2, 0]].tolist())
    assert f"row {TRAIN[3] + 1}, KNN predicts" in analyst.words("answer")


def test_a_typed_row_is_predicted_from_every_row():
    analyst = Analyst(PEOPLE, "Neighbours").press("choose-row", "A new row")
    for name, value in zip("abc", ("1.5", "", "-2"), strict=True):
        analyst.fill("choose-row", name, value)
    rows, answer = nearest([1.5, np.median(POINTS[:, 1]), -2], np.arange(80), 5)
    assert listed(analyst) == list(rows) and f"the new row, KNN predicts {answer}" in analyst.said


def test_a_tie_of_many_rows_is_short_and_shows_the_shares():
    table = pd.DataFrame(np.random.default_rng(1).choice(["yes", "no"], (440, 3)))
    analyst = Analyst(table.set_axis(["pet", "car", "label"], axis=1), "Neighbours")
    lines, tied = (
        analyst.table("neighbours"),
        len(analyst.press("neighbours", "Download").saved().splitlines()) - 1,
    )
    assert tied > 60 and len(lines) == 6 and lines[1][3] == f"{1 / tied:.1%} (tied)"
    assert (
        "at distance 0"
        in analyst.show_more_figures().marks("share-of-distance", "text")[0]["words"][0]
    )
    assert f"so each counts as 5/{tied}" in analyst.words("answer")
    assert f"omits {tied - 5} more neighbours at distance 0" in analyst.words("neighbours")


def test_one_feature_is_drawn_as_a_step_curve():
    analyst = Analyst(PEOPLE[["a", "label"]].assign(label=POINTS[:, 1]), "Neighbours", k=4)
    steps = analyst.numbers("view")
    middles = ((steps["from"] + steps["to"]) / 2).to_numpy()[:, None]
    train = train_test_split(POINTS, test_size=0.3, random_state=0)[0]
    expected = [plain.regress(train[:, :1], train[:, 1], x, 4) for x in middles]
    assert np.allclose(steps["prediction"], expected) and "Principal" not in analyst.said


def test_digits_are_shown_as_pictures():
    analyst = Analyst("digits", "Neighbours").show_more_figures().slide("k", 3)
    with analyst.space.commanded():
        table = data.current().table.filter(like="pixel")
    drawn = [pixels(image).ravel() for image in analyst.marks("pictures", "image")]
    np.testing.assert_array_equal(drawn[1:], table.iloc[listed(analyst)])


def test_many_roles_are_changed_at_once_among_very_many_columns():
    names = [f"{kind} {n}" for kind in ("gene", "noise") for n in range(150)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 300)), columns=names)
    analyst = Analyst(table.assign(label=list("ab" * 6)), "Columns")
    assert analyst.press("columns", "Next").table("columns")[0][0] == "gene 30"
    analyst.fill("roles", "Find columns", "NOISE").fill("columns", "Select all", True)
    assert {line[3] for line in analyst.press("roles", "ignored").table("columns")} == {"ignored"}
    assert "uses 150 numeric features" in analyst.open("Score").said


@pytest.mark.parametrize(
    ("role", "cells", "said"),
    [
        ("time", np.arange(80.0), "from earlier rows only"),
        ("group", np.arange(80) % 16, "from other groups only"),
        ("split", ["train", "train", "train", "test"] * 20, "keep 20 test rows"),
    ],
)
def test_a_column_can_be_made_to_divide_the_rows(role, cells, said):
    analyst = Analyst(PEOPLE.assign(own=cells), "Columns")
    for choice in ("ignored", role):
        analyst.open("Columns").fill("columns", "own", True).press("roles", choice)
        assert (said in analyst.open("Score").said) == (choice == role)
    assert len(listed(analyst.open("Neighbours"))) > 0


def test_an_order_can_be_edited():
    stones = ["talc", "quartz", "ruby"] * 4
    analyst = Analyst(pd.DataFrame({"stone": stones, "label": list("abb" * 4)}), "Columns")
    analyst.fill("columns", "stone", True).press("roles", "ordered")
    analyst.fill("order", "Position of talc", "1")
    with analyst.space.commanded():
        assert list(data.current_dataset().X["stone"].cat.categories) == stones[:3]


@pytest.mark.parametrize(
    ("table", "model"),
    [
        ("x,kind / 1,a / 2,b / 3,a / 7,b", {}),
        ("x,y,kind / 1,1,a / 1,1,b / 1,1,a / 1,1,b / 1,2,b", {"weights": "distance"}),
        ("x,y,value / 1,5,2.5 / 2,5,3.5 / 4,5,1.5 / 9,5,0.5 / 7,5,4.5", {}),
        ("cap,stem,safe / x,s,no / x,y,yes / b,s,yes / b,y,no / c,s,no / c,y,yes", {}),
        ("cap,safe / x,no / x,yes / b,yes / b,no / c,no / c,yes / c,no", {}),
        ("row,distance,vote / 1.5,2,a / 1.5,4,a / 3,1,b / 4,4,b / 3,,b", {"metric": "cosine"}),
        ("x,kind / 1,a / 2,b / 3,a", {}),
        ("drawn points", {}),
    ],
)
def test_every_tab_gives_its_own_result(table, model):
    analyst = Analyst(table, **model)
    with analyst.space.commanded():
        loaded = data.current()
    figure = "predicted-against-actual" if "value" in table else "confusion-matrix"
    assert len(analyst.numbers(figure)) >= 2
    assert len(analyst.open("Neighbours").table("neighbours")) >= 2
    assert (
        "the new row, knn predicts"
        in analyst.press("choose-row", "A new row").words("answer").lower()
    )
    assert [line[0] for line in analyst.open("Columns").table("columns")] == [*loaded.plan.roles]
    assert analyst.open("Table").app.dataframe[0].value.shape == loaded.table.shape
    analyst.predict(loaded.table.head(2).to_csv(index=False).encode())
    assert len(analyst.table("predictions")) == 2


def test_a_table_that_cannot_be_scored_says_why_and_can_still_be_put_right():
    analyst = Analyst("x,y,kind / 1.5,2,a / 3,1,a / 5,7,a / 4,4,a").use("Target", "kind")
    assert analyst.app.info or analyst.app.error
    assert len(analyst.open("Columns").table("columns")) == 2
    assert "predicts “x”" in analyst.use("Target", "x").said


def test_a_typed_row_is_read_like_a_file_and_a_typo_keeps_its_form():
    random = np.random.default_rng(0)
    times = [f"1:{minutes}:00" for minutes in random.integers(10, 60, 90)]
    club = random.choice(["chess", "chess", "judo", ""], 90)
    table = pd.DataFrame({"time": times, "club": club, "label": np.where(club == "", "a", "b")})
    analyst = Analyst(table, "Neighbours").press("choose-row", "A new row")
    assert "the new row, KNN predicts a" in analyst.fill("choose-row", "club", "").words("answer")
    assert "cannot be read as a time" in analyst.fill("choose-row", "time", "1.30.00").said
    assert "1:30:00" in analyst.fill("choose-row", "time", "1:30:00").table("neighbours")[0]
    assert "holds no numbers" not in analyst.said
