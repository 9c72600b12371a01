"""Intervals, comparables and adjustments on the page are those of `fit`."""

import re

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, Model, fit, read_table
from pages.shared.session import data
from pages.shared.session.workspace import set_model
from tests.pages.your_data.analyst import Analyst
from tests.prediction.test_fitted import houses

HOUSES = houses().round(1).assign(price=lambda table: table.price.mask(table.index % 40 == 7))
DATASET, BLANK = Dataset.from_table(HOUSES), HOUSES[HOUSES.price.isna()]
ENDS = ["90% interval low", "90% interval high"]


def numbers(text):
    return [
        float(one.replace(",", "")) for one in re.findall(r"-?\d[\d,]*", text.replace("−", "-"))
    ]


def neighbours_tab(adjusted):
    return Analyst(HOUSES, "Neighbours").do(lambda: set_model(adjusted=adjusted))


def interval_in(analyst):
    return numbers(re.search(r"90% prediction interval is (.*?)\.", analyst.words("answer"))[1])


def test_rows_with_a_blank_target_are_predicted_with_no_second_file():
    analyst = Analyst(HOUSES, "Predict").slide("k", 3)
    assert "predicted 5 rows" in analyst.words("predictions")
    assert "including the test rows" in analyst.words("predictions")
    saved, fitted = (
        read_table(analyst.press("predictions", "Download").saved()),
        fit(DATASET, Model(3)),
    )
    assert list(saved["row"]) == list(BLANK.index + 1)
    assert list(saved["house id"]) == list(BLANK["house id"])
    np.testing.assert_allclose(saved["predicted price"], fitted.predict(BLANK))
    np.testing.assert_allclose(saved[ENDS], fitted.interval(BLANK))
    nearest = fitted.neighbours(BLANK)["neighbour"][::3]
    assert list(saved["neighbour 1 house id"]) == list(HOUSES["house id"][nearest])
    shown = [numbers(line[1]) for line in analyst.table("predictions")]
    np.testing.assert_allclose(shown, saved[ENDS], atol=0.5)
    assert "predicted 1 row of “new.csv”" in analyst.predict("area,age / 90,5").words("predictions")


@pytest.mark.parametrize("adjusted", [False, True])
def test_a_row_with_a_blank_target_is_found_and_explained_as_a_new_row(adjusted):
    analyst = neighbours_tab(adjusted).press("choose-row", "A new row")
    row, fitted = BLANK[1:2], fit(DATASET, Model(adjusted=adjusted))
    (name,) = row["house id"]
    analyst.fill("choose-row", "area", "999").fill("choose-row", "Find a row", str(name))
    said = analyst.words("answer")
    assert "row 48" in said.lower() and f"house id: {name}" in said and "“price” is missing" in said
    predicted = numbers(re.search(r"KNN predicts (\S+)", said)[1])[0]
    assert predicted == pytest.approx(fitted.predict(row)[0], abs=1)
    np.testing.assert_allclose(interval_in(analyst), fitted.interval(row).iloc[0], atol=0.5)
    own, *near = analyst.table("neighbours")
    assert own[:2] == ["Row 48", "?"] and str(name) in own
    assert [int(line[0]) - 1 for line in near] == list(fitted.neighbours(row)["neighbour"])
    assert ("Adjustment" in analyst.words("neighbours")) == adjusted
    assert analyst.fill("choose-row", "age", "3").table("neighbours")[0][0] == "The new row"
    assert "starts as a copy of row 48, which has no “price”" in analyst.words("choose-row")


def test_a_found_row_with_categories_times_and_gaps_has_the_answer_of_the_predict_tab():
    table = HOUSES.assign(
        zone=["north", None, "south", "east"] * 50, walk=[f"0:{n % 53:02}:30" for n in range(200)]
    )
    table.loc[47, ["zone", "age"]] = None
    analyst = Analyst(table, "Predict").do(data.choose_target, "price")
    expected = [numbers(line[0])[0] for line in analyst.table("predictions")[:2]]
    for number, answer in zip(("8", "48"), expected, strict=True):
        said = analyst.open("Neighbours").fill("choose-row", "Find a row", number).words("answer")
        predicted = numbers(re.search(r"KNN predicts (\S+)", said)[1])[0]
        assert predicted == pytest.approx(answer, abs=1)
    said = analyst.fill("choose-row", "walk", "0:1o:00").words("choose-row")
    assert re.search(r"“0:1o:00” cannot be read.*\. The cell counts as a missing value\.", said)


def test_known_values_have_their_thousands_marked_as_predictions_do():
    table = HOUSES.assign(price=HOUSES.price.round() + 500_000)
    analyst = Analyst(table, "Neighbours")
    own, first = analyst.table("neighbours")[:2]
    assert first[1] == f"{table.price[int(first[0]) - 1]:,.0f}"
    assert "," in own[1] and own[1] in analyst.words("answer")


def test_blank_rows_are_downloaded_as_they_were_written():
    lines = [f"{n},10;{n % 3},5;{'ab'[n > 9]}" for n in range(20)]
    analyst = Analyst(" / ".join(["size;mass;kind", *lines, "18,20;1,50;"]), "Predict")
    saved = analyst.press("predictions", "Download").saved().decode("utf-8-sig")
    assert saved.splitlines()[1].startswith("21;18,20;1,50;;b;")


@pytest.mark.parametrize("adjusted", [False, True])
def test_a_typed_row_has_the_interval_of_a_file_at_every_k(adjusted):
    analyst = neighbours_tab(adjusted).press("choose-row", "A new row")
    analyst.fill("choose-row", "area", "120").fill("choose-row", "age", "30")
    for k in (2, 9):
        ends = fit(DATASET, Model(k, adjusted=adjusted)).interval(
            pd.DataFrame({"area": [120], "age": 30})
        )
        np.testing.assert_allclose(interval_in(analyst.slide("k", k)), ends.iloc[0], atol=0.5)


def test_adjusted_neighbours_show_the_value_the_adjustment_and_the_result():
    analyst = neighbours_tab(adjusted=True)
    values, changes, results = np.transpose(
        [[numbers(cell)[0] for cell in line[1:4]] for line in analyst.table("neighbours")[1:]]
    )
    np.testing.assert_allclose(values + changes, results, atol=2)
    (predicted,) = numbers(re.search(r"KNN predicts (\S+)", analyst.words("answer"))[1])
    assert np.abs(changes).min() > 2 and results.mean() == pytest.approx(predicted, abs=1)
    saved = read_table(analyst.press("neighbours", "Download").saved())
    np.testing.assert_allclose(saved["price"] + saved["adjustment"], saved["adjusted price"])


def test_out_of_fold_rows_have_their_ids_and_the_intervals_that_their_neighbours_show():
    analyst = Analyst(HOUSES)
    saved = read_table(analyst.press("out-of-fold", "List").press("mistakes", "Download").saved())
    assert list(saved["house id"]) == list(HOUSES["house id"][saved["row"] - 1])
    assert saved["actual price"].between(*saved[ENDS].T.to_numpy()).mean() == pytest.approx(
        0.9, abs=0.02
    )
    np.testing.assert_allclose(analyst.numbers("predicted-against-actual")[ENDS], saved[ENDS])
    worst = analyst.press("out-of-fold", "List").table("mistakes")[0]
    expected = saved.set_index("row").loc[int(worst[0]), ENDS].to_numpy(float)
    np.testing.assert_allclose(numbers(worst[4]), expected, atol=0.5)
    np.testing.assert_allclose(interval_in(analyst.press("mistakes", worst[0])), expected, atol=0.5)


def test_too_few_rows_for_an_interval_is_said_on_both_tabs():
    analyst = Analyst(HOUSES[["area", "price"]][:8], "Neighbours")
    assert "There is no 90% interval" in analyst.words("answer")
    assert "There is no 90% interval" in analyst.open("Predict").words("predictions")


def test_an_edit_empties_the_search_field_so_that_the_same_row_can_be_found_again():
    analyst = neighbours_tab(False).fill("choose-row", "Find a row", "48")
    before = analyst.words("answer")
    assert analyst.fill("choose-row", "age", "3").words("answer") != before
    assert analyst.nodes("choose-row", "input")[0]["with"]["value"] == ""
    assert analyst.fill("choose-row", "Find a row", "48").words("answer") == before


def test_a_whole_number_in_a_row_with_no_target_is_shown_without_decimals():
    table = HOUSES.assign(area=HOUSES.area.round())
    first = Analyst(table, "Predict").table("predictions")[0]
    assert f"{table.area[7]:.0f}" in first and f"{table.area[7]:.1f}" not in first
