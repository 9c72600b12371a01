"""New rows are read as the first table was, and each gets one answer."""

import io

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, InputError, Model, fit, predict_table, read_table
from knn_core.datasets import Plan
from knn_core.prediction import FAR
from knn_core.table import Format

R = np.random.default_rng(0)
MASS, GRADE = R.uniform(500, 5000, 120).round(), R.choice(["low", "medium", "high"], 120)
BIRDS = pd.DataFrame({"mass": MASS, "grade": GRADE, "kind": np.where(MASS > 2500, "goose", "teal")})


def first(result):
    return result.answers.iloc[:, 0].tolist()


def said(result):
    return " ".join(result.notes)


def test_a_table_a_path_and_bytes_get_the_same_answers(tmp_path):
    new = pd.DataFrame({"Grade": ["HIGH", "low"], "mass": [4000, 900]}, index=[7, 3])
    new.to_csv(path := tmp_path / "new.csv", index=False)
    for rows in (new, path, str(path), path.read_bytes()):
        result = predict_table(Dataset.from_table(BIRDS), rows, Model())
        assert (first(result), result.notes) == (["goose", "teal"], ())
        assert result.with_cells()["Grade"].tolist() == ["HIGH", "low"]
        assert list(result.with_cells())[:3] == ["Grade", "mass", "predicted kind"]


def test_codes_for_missing_are_the_first_tables_and_no_fresh_guess():
    plan = Plan.of(BIRDS.assign(mass=[-9999, -9999, *MASS[2:]]))
    new = pd.DataFrame({"mass": [-9999, None], "grade": "low"})
    answers = predict_table(Dataset.from_plan(plan), new).answers
    assert answers.iloc[0].equals(answers.iloc[1])
    assert FAR not in answers
    assert predict_table(Dataset.from_table(BIRDS), new).answers[FAR].tolist() == [True, False]


def test_a_chosen_order_applies_to_new_rows():
    table = pd.DataFrame({"stage": ["egg", "larva", "adult"] * 2, "y": [1.5, 2.5, 9.5] * 2})
    dataset = Dataset.from_plan(
        Plan.of(table).with_order("stage", ["egg", "pupa", "larva", "adult"])
    )
    assert first(predict_table(dataset, b"stage\npupa\nadult\n", Model(2))) == [2, 9.5]


def test_the_reading_outlives_changes_to_the_table_and_can_be_saved_with_it():
    text = BIRDS.assign(mass=[f"{mass / 1000 + 1:.3f}" for mass in MASS], note="1,5").to_csv(
        sep=";"
    )
    table = read_table(text.encode(), Format(decimal=",")).drop(columns="note").sample(100)
    table = pd.read_parquet(io.BytesIO(table.to_parquet()))
    result = predict_table(Dataset.from_table(table), b"mass;grade\n5.100;low\n2.100;low\n")
    assert (first(result), result.separator, result.decimal) == (["goose", "teal"], ";", ",")


def test_with_no_header_the_columns_are_taken_in_order():
    table = read_table(BIRDS[["kind", "mass", "grade"]].to_csv(header=False, index=False).encode())
    dataset = Dataset.from_table(table, "column 1")
    assert first(predict_table(dataset, b"4000,low\n900,high\n")) == ["goose", "teal"]


def test_only_rows_far_outside_the_training_range_are_marked():
    new = pd.DataFrame({"mass": [3.2, 450, 5500, 90_000, None], "grade": "low"})
    result = predict_table(Dataset.from_table(BIRDS), new)
    assert result.answers[FAR].tolist() == [True, False, False, True, False]
    assert "“mass” is far outside its training range" in result.notes[0]


@pytest.mark.parametrize(("mass", "is_far"), [(3.2, True), (450, False), (90_000, True)])
def test_a_typed_row_gets_the_warning_of_an_uploaded_one(mass, is_far):
    dataset, new = Dataset.from_table(BIRDS), pd.DataFrame({"mass": [mass], "grade": "low"})
    typed = fit(dataset).surroundings(new, dataset.rows).far
    assert typed == predict_table(dataset, new).notes and bool(typed) == is_far
    assert not fit(dataset, Model(feature_weights={"mass": 0})).surroundings(new, dataset.rows).far


@pytest.mark.parametrize(
    "kind", [BIRDS.kind, MASS > 2500, 7 * (MASS > 2500), MASS / 7], ids=lambda kind: str(kind.dtype)
)
def test_an_empty_row_keeps_its_place_with_a_blank_answer(kind):
    dataset = Dataset.from_table(BIRDS.assign(kind=kind), "kind", roles={"mass": "numeric"})
    with_empty = predict_table(dataset, b"id,mass,grade\na,4000,low\n,,\nc,,\nd,,high\ne,90000,\n")
    without = predict_table(dataset, b"id,mass,grade\na,4000,low\nd,,high\ne,90000,\n")
    answers = with_empty.answers
    assert answers.iloc[:, 0].isna().tolist() == [False, True, True, False, False]
    assert answers.iloc[1:3].select_dtypes(float).isna().all(axis=None)
    assert answers[FAR].tolist() == [False] * 4 + [True]
    assert answers.iloc[[0, 3, 4]].to_csv(index=False) == without.answers.to_csv(index=False)
    assert {*with_empty.notes} - {*without.notes} == {"The prediction is blank for 2 empty rows."}


@pytest.mark.parametrize("with_numbers", [False, True])
def test_an_empty_row_is_answered_if_a_blank_means_something_in_every_column(with_numbers):
    random = np.random.default_rng(0)
    table = pd.DataFrame({
        "tick": random.choice(["x", None], 120),
        "roof": random.choice(["tin", "tile", None], 120),
        "clubs": random.choice(["Judo;Chess", "Yoga;Chess;Polo", "Polo", None], 120),
        "remark": random.choice(["it was all very good", "not at all what I ordered", None], 120),
        "mass": MASS,
    }).iloc[:, : 4 + with_numbers]  # fmt: skip
    labelled = table.assign(kind=np.where(table.roof.isna(), "open", "covered"))
    dataset = Dataset.from_table(labelled, "kind", roles={"clubs": "multiple", "remark": "text"})
    assert list(dataset.X) == list(table)
    new = table.iloc[:0].reindex(range(2)).assign(roof=[None, "tin"])
    answers = predict_table(dataset, new, Model(1, feature_weights={"roof": 9})).answers.iloc[:, 0]
    assert answers.fillna("").tolist() == ["" if with_numbers else "open", "covered"]


def test_rows_that_are_all_empty_get_blank_answers():
    new = pd.DataFrame({"mass": [np.nan] * 2, "grade": None, "kind": "teal"})
    answers = predict_table(Dataset.from_table(BIRDS), new).answers
    assert answers.iloc[:, 0].isna().tolist() == [True, True]


def test_unknown_labels_are_named_and_the_others_scored():
    new = pd.DataFrame({"mass": [4000, 900, 800, 700], "grade": "low"})
    result = predict_table(
        Dataset.from_table(BIRDS), new.assign(kind=["Goose", "goose", "swan", None])
    )
    assert "“swan”. So the score leaves out 1 row" in said(result)
    assert result.notes[-1] == "On the 2 new rows that have a known target, accuracy is 0.500."


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (BIRDS[:0], "no new rows"),
        (b"mass\n1\n", "do not have 1 column"),
        ([[1, 2]], "as a DataFrame"),
    ],
)
def test_new_rows_that_cannot_be_predicted_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        predict_table(Dataset.from_table(BIRDS), rows)


@pytest.fixture
def predict(shared_data):
    def predict(name, new=None, **format):
        folder = shared_data / "faults"
        dataset = Dataset.from_table(read_table(folder / f"{name}.csv", Format(**format)))
        return predict_table(dataset, folder / (new or f"{name}_new.csv"), Model())

    return predict


def test_real_files_get_the_right_answers(predict):
    assert first(predict("regions"))[:3] == ["UPS"] * 3
    assert len(predict("houses").answers) == 6
    assert first(predict("percent", "percent_new.xlsx")) == ["low", "low", "high", "high"]
    assert first(predict("cities_cp1250", encoding="cp1250")) == list("ABA")

    survey = predict("survey_sorted")
    stays = (survey.table == "yes").sum(axis=1) >= 2
    assert first(survey) == np.where(stays, "stays", "leaves").tolist()
    assert survey.answers["share of stays"][stays].between(0.7, 0.9).all()


def test_real_files_that_differ_from_the_first_are_remarked_on(predict):
    birds, pay = predict("birds_grams", "birds_kg_new.csv"), predict("pay")
    assert birds.answers[FAR].all()
    assert "“mass” is far outside" in said(birds)
    assert "“lower.” and “upper.”" in said(pay)
    assert "accuracy" not in said(pay)


def test_the_download_keeps_the_cells_and_the_separator(predict):
    result = predict("vehicles")
    own = ["1.10", "+001002003007", "2.400", "150,5", "1.200,50 €", "schwer"]
    assert (result.with_cells().iloc[0, :6].tolist(), result.separator) == (own, ";")


@pytest.mark.parametrize("seen_blank", [False, True])
def test_an_empty_sentence_gets_an_answer_only_if_the_training_rows_have_such(seen_blank):
    texts = [f"the {word} was late on day {n}" for n in range(20) for word in ("bus", "bill")]
    table = pd.DataFrame({"note": texts, "label": ["travel", "money"] * 20})
    table.loc[:3, "note"] = table["note"][:4].where([not seen_blank] * 4)
    new = pd.DataFrame({"note": ["my bus was late", None, "my bill was late"]})
    answers = predict_table(Dataset.from_table(table), new).answers["predicted label"]
    assert answers.notna().tolist() == [True, seen_blank, True]
