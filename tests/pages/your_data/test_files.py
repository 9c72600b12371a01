"""Uploads, their corrections, and predictions for a second file."""

import json

import pytest

from knn_core.table import read_table
from tests.pages.your_data.analyst import Analyst, as_given, labelled

pytestmark = pytest.mark.slow


def test_every_real_file_goes_to_a_score_one_after_another(shared_data, caplog):
    analyst = Analyst(tab="Neighbours")
    for name, expected in json.loads((shared_data / "expected.json").read_bytes()).items():
        if expected["rows"] > 700:
            continue
        analyst.upload((shared_data / name).read_bytes(), name)
        target = expected["target"]
        target = f"column {target + 1}" if isinstance(target, int) else target
        if not expected["target_is_guessed"]:
            analyst.use("Target", target)
        assert f"predicts “{target}”" in analyst.slide("k", 3).words("lead")
        assert len(analyst.table("neighbours")) >= 4
    assert not [record for record in caplog.records if record.exc_info]


def test_the_first_tables_target_is_not_asked_of_the_second(caplog):
    analyst = Analyst(labelled("aaabbb")).use("Target", "x")
    old = next(box for box in analyst.app.selectbox if box.label == "Target")
    old.set_value("kind")  # it arrives with the new file
    analyst.upload(as_given(labelled("ppppqqqq", "size,sort")))
    assert "predicts “sort”" in analyst.words("lead")
    assert not [record for record in caplog.records if record.exc_info]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "empty"),
        ("a / 1 / 2", "one column"),
        ("x,kind / 1,a", "only one row"),
        (labelled("ab" * 20) + " / 1,2,a", "Line 42 has 3"),
    ],
)
def test_a_refused_file_leaves_the_data_as_it_was(text, cause):
    analyst = Analyst(labelled("aaabbb"))
    before = analyst.words("lead")
    assert cause in analyst.upload(as_given(text), "bad.csv").said
    assert analyst.words("lead") == before
    assert cause not in analyst.use("Dismiss").said


def test_a_refused_file_can_be_corrected():
    analyst = Analyst(as_given(labelled(["、あ", "い"] * 4, "値,名")).decode().encode("cp932"))
    assert "Choose its encoding" in analyst.said
    assert "predicts “名”" in analyst.use("Encoding", "cp932").said


def test_a_reading_can_be_switched_and_the_choices_survive_it():
    analyst = Analyst('mass,len,kind / "4,325",1,a / "3,100",7,b / "2,200",4,a / "1,150",2,b')
    assert "“4,325” was read as 4325" in analyst.words("cautions")
    analyst.open("Columns").fill("columns", "len", True).press("roles", "ignored")
    analyst.press("cautions", "Change how the file is read").use("Decimal mark", ",")
    assert analyst.app.dataframe[0].value["mass"].iloc[0] == 4.325
    assert "You left out “len”." in analyst.open("Score").said


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("two_header_rows.xlsx", "150 rows and"),
        ("years_under_title.csv", "header on line"),
        ("lookup_sheet.xlsx", "one of 2"),
        ("leaves.arff", "cross-validated accuracy"),
    ],
)
def test_files_as_people_save_them_are_read(shared_data, name, said):
    assert said in Analyst(shared_data / "faults" / name, "Table").said


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x,y,kind / 1,1,a / 2,1,a / 1,2,a / 8,9,b / 9,7,b / 9,9,b", "Y;note;X / 1,5;?;1 / 8;x;8"),
        ("1,1,a / 2,1,a / 1,2,a / 8,9,b / 9,7,b / 9,9,b", "1.5,1 / 8,8"),
        ("x,y,kind / 1,1,a / 2,2,a / 1,3,a / 8,1,b / 9,2,b / 9,3,b", "x,y / 1, / 9,"),
        ("x;kind / 1,5;a / 2;a / 3;a / 1.500;b / 2.000;b / 900;b", "x;n / 2;p / 1.200;q"),
    ],
)
def test_a_second_file_is_read_like_the_first_and_predicted(first, second):
    shown = Analyst(first, k=3).predict(second).table("predictions")
    assert [line[0] for line in shown] == ["a", "b"]


def test_predictions_follow_k_in_the_preview_and_the_download():
    analyst = Analyst("x,kind / 0,a / 2.5,b / 3,b / 9,a / 11,a / 12,b").predict("x / 1 / 2.6")
    for k, expected in ((1, ["a", "b"]), (3, ["b", "b"])):
        assert [line[0] for line in analyst.slide("k", k).table("predictions")] == expected
        saved = read_table(analyst.press("predictions", "Download").saved())
        assert list(saved["predicted kind"]) == expected


@pytest.mark.parametrize(
    ("name", "new", "answers"),
    [
        ("regions", "csv", ["UPS"] * 3),
        ("percent", "xlsx", ["low", "low", "high", "high"]),
        (
            "survey_sorted",
            "csv",
            ["leaves", "leaves", "leaves", "stays", "leaves", "stays", "stays", "stays"],
        ),
    ],
)
def test_new_rows_get_the_right_answers(shared_data, name, new, answers):
    folder = shared_data / "faults"
    shown = Analyst(folder / f"{name}.csv").predict(folder / f"{name}_new.{new}")
    assert [line[0].split()[0] for line in shown.table("predictions")][: len(answers)] == answers


def test_new_rows_take_the_encoding_that_was_chosen(shared_data):
    analyst = Analyst(shared_data / "faults/cities_cp1250.csv", "Table").use("Encoding", "cp1250")
    shown = analyst.predict(shared_data / "faults/cities_cp1250_new.csv").table("predictions")
    assert [line[0] for line in shown] == ["A", "B", "A"] and shown[0][2] == "Łódź"


def test_what_is_odd_in_new_rows_is_said(shared_data):
    folder = shared_data / "faults"
    analyst = Analyst(folder / "birds_grams.csv").predict(folder / "birds_kg_new.csv")
    assert "far outside its training range" in analyst.said
    assert all("far outside" in line[0] for line in analyst.table("predictions"))
    analyst.upload((folder / "pay.csv").read_bytes()).predict(folder / "pay_new.csv")
    assert "does not know" in analyst.said and "accuracy is" not in analyst.words("predictions")
    analyst.upload((folder / "houses.csv").read_bytes()).predict(folder / "houses_new.csv")
    assert len(analyst.table("predictions")) == 6


def test_the_download_has_her_own_cells_and_separator():
    analyst = Analyst("x;kind / 1,5;a / 2;a / 3;a / 15;b / 20;b / 19;b", k=3)
    analyst.predict("ref;phone;x;note / 1.10;+0012;-2,50;=1+1 / 1.20;+0013;18;ok")
    assert analyst.table("predictions")[1][:5] == ["b", "1.20", "+0013", "18", "ok"]
    lines = analyst.press("predictions", "Download").saved().decode("utf-8-sig").splitlines()
    assert lines[1].startswith("1.10;'+0012;-2,50;'=1+1;a;False;1,0;0,0;1;a;0,495")


@pytest.mark.parametrize("bad", ["a,b / 1,2", b"", "x / ", "x,y / 1,2 / 3,4 / 5,6,7,8"])
def test_a_file_that_cannot_be_predicted_leaves_the_answers_to_one_that_can(bad):
    analyst = Analyst(labelled("aaabbb")).predict("x / 1 / 2")
    before = analyst.table("predictions")
    assert "bad.csv could not be predicted" in analyst.predict(bad, "bad.csv").said
    assert analyst.table("predictions") == before
    assert "bad.csv" not in analyst.use("Dismiss").said
    assert analyst.table("predictions") == before
    assert "3 rows of “next.csv”" in analyst.predict("x / 1 / 2 / 3", "next.csv").said


def test_a_file_to_predict_can_be_removed_and_goes_with_the_first():
    analyst = Analyst(labelled("aaabbb")).predict("y,z / 12,2 / 13,3")
    assert "do not have 1 column that the model uses: “x”" in analyst.said
    assert "new.csv" not in analyst.use("Remove this file").said
    assert "predicted 2 rows" in analyst.predict("x / 1 / 2").said
    assert "new.csv" not in analyst.use("Forget my file").said
    assert "predicts “cultivar”" in analyst.said and "new.csv" not in repr(analyst.space.state)
    assert "Forget my file" not in [button.label for button in analyst.app.button]


def test_the_table_is_downloaded_as_it_was_read():
    analyst = Analyst("x,kind / 0,a / 2.5,b / 3,b / 9,a / 11,a / 12,b", tab="Table")
    saved = read_table(analyst.click("download-table", "save").saved())
    assert saved.to_dict("list") == {"x": [0, 2.5, 3, 9, 11, 12], "kind": list("abbaab")}
