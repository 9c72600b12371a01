"""The "Your data" page, on the small inputs where other tools go wrong."""

import re

import numpy as np
import pytest

TABS = "Score", "Neighbours", "Columns", "Table", "Predict"


def finish(app):
    app.run()
    while app.get("progress"):
        app.run()
    assert not app.exception
    return app


def said(app):
    """All the page's sentences, without their Markdown escapes."""
    parts = (app.subheader, app.warning, app.info, app.error, app.markdown, app.caption)
    written = " ".join(element.value for elements in parts for element in elements)
    return re.sub(r"\\(.)", r"\1", written.replace(":red[]", ""))


def send(app, text, name="table.csv", uploader=0):
    app.file_uploader[uploader].upload(name, text.replace(" / ", "\n").encode())
    return finish(app)


def show(app, tab):
    app.session_state["data-tab"] = tab
    return finish(app)


def control(app, label):
    return next(each for each in (*app.selectbox, *app.number_input) if each.label == label)


def change(app, label, value, tab="Score"):
    control(app, label).set_value(value)
    return show(app, tab)


def rows(labels, header="x,kind"):
    spread = np.random.default_rng(0).permutation(len(labels)) * 1.5
    return " / ".join([header, *(f"{x},{label}" for x, label in zip(spread, labels, strict=True))])


@pytest.fixture
def app(page_test):
    return finish(page_test("your_data"))


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (rows("aaaaabbbbbc"), "Too rare to test, with one training row: c"),
        (rows("aaabbb"), "3 folds are used instead of 5"),
        ("x,y,kind / 1,1,A / 2,,A / 8,9,B / 9,7,B", "Filled 1 missing cell from the training rows"),
        (rows(["Cat"] * 20 + ["Dog"] * 20 + ["cat ", "DOG"]), "“DOG” as “Dog” and “cat” as “Cat”"),
        (rows("aaabbb").replace("kind", "kind / cm,") + " / 22.5,Total", "line 9, a total"),
        (rows(["a", "a", "a", "", "b", "b", "b"]), "Set aside 1 row with no “kind”"),
        (rows("ab" * 40), "no better than guessing the commonest class"),
    ],
)
def test_small_tables_get_a_score_and_a_word_on_what_was_done(app, text, sentence):
    assert "cross-validated accuracy of" in said(send(app, text))
    assert sentence in said(app)


def test_a_table_pasted_twice_does_not_score_its_own_copies(app):
    change(send(app, "x,kind" + " / 0,A / 1,B / 3,A / 7,B" * 2), "k", 1)
    assert "Found 4 copies" in said(app)
    assert float(app.metric[0].value) <= 0.5


@pytest.mark.parametrize(
    "text",
    [
        "x,kind / 1,a / 2,b / 3,a",
        "x,y,kind / 1,2,a / 3,1,a / 5,7,a",
        "x,y,kind / 1,1,a / 1,1,b / 1,1,a / 1,1,b",
        "x,y,value / 1,5,2.5 / 2,5,3.5 / 4,5,1.5 / 9,5,0.5 / 7,5,4.5",
        "cap,stem,safe / x,s,no / x,y,yes / b,s,yes / b,y,no / c,s,no / c,y,yes",
        "row,distance,share of the vote / 1.5,2,a / 1.5,4,a / 3,1,b / 4,4,b / 3,,b",
    ],
)
def test_every_tab_gives_a_result_or_a_reason(app, text):
    send(app, text)
    assert not app.error
    for tab in TABS:
        show(app, tab)
        assert app.subheader or app.info
    app.session_state["explain"] = "A new row"
    show(app, "Neighbours")
    assert "the new row" in said(app).lower() or app.info


def test_the_test_rows_stay_unscored_until_asked_for(app):
    assert [metric.value for metric in app.metric] == ["0.944", "0.403"]
    next(button for button in app.button if button.label == "Score the test rows").click()
    assert finish(app).metric[2].value == "0.963"
    assert len(change(app, "k", 7).metric) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("a / 1 / 2", "one column"), (rows("ab" * 20) + " / 1,2,a", "Line 42 has 3")],
)
def test_a_refused_file_leaves_the_data_as_it_was(app, text, cause):
    before = send(app, rows("aaabbb"), "good.csv").subheader[0].value
    assert cause in said(send(app, text, "bad.csv"))
    assert app.subheader[0].value == before


def test_a_refused_file_can_be_corrected(app):
    app.file_uploader[0].upload(
        "japan.csv", rows(["、あ", "い"] * 4, "値,名").replace(" / ", "\n").encode("cp932")
    )
    assert "Choose its encoding" in said(finish(app))
    assert "predicts “名”" in said(change(app, "Encoding", "cp932"))


def test_a_reading_can_be_switched_and_the_choices_survive_it(app):
    send(app, 'mass,len,kind / "4,325",1,a / "3,100",7,b / "2,200",4,a / "1,150",2,b')
    assert "“4,325” was read as 4325" in said(app)
    change(show(app, "Columns"), "len", "ignored", "Table")
    change(app, "Decimal mark", ",", "Table")
    assert app.dataframe[0].value["mass"].iloc[0] == 4.325
    assert "Left out: “len” (your choice)" in said(app)


def test_the_target_task_and_roles_can_be_changed(app):
    assert "predicts “alcohol” with a cross-validated R²" in said(change(app, "Target", "alcohol"))
    change(show(app, "Columns"), "cultivar", "group", "Columns")
    assert "No split divides a value of “cultivar”" in said(app)


def test_a_change_that_cannot_work_springs_back(app):
    assert "holds no numbers" in said(change(app, "Task", "regression"))
    assert (control(app, "Task").value, app.metric[0].value) == ("classification", "0.944")


def test_one_visitors_changes_never_reach_another(app, page_test):
    change(app, "Target", "alcohol")
    send(app, rows("aaabbb"), "private.csv")
    other = finish(page_test("your_data"))
    assert "predicts “cultivar”" in said(other)
    assert "private.csv" not in control(other, "Data").options


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x,y,kind / 1,1,a / 2,1,a / 1,2,a / 8,9,b / 9,7,b / 9,9,b", "Y;note;X / 1,5;?;1 / 8;x;8"),
        ("1,1,a / 2,1,a / 1,2,a / 8,9,b / 9,7,b / 9,9,b", "1.5,1 / 8,8"),
        ("a,1,1 / a,2,1 / a,1,2 / b,8,9 / b,9,7 / b,9,9", "1.5,1 / 8,8"),
        ("x,y,kind / 1,1,a / 2,2,a / 1,3,a / 8,1,b / 9,2,b / 9,3,b", "x,y / 1, / 9,"),
        ("x,kind / 1,a / 2,a / 1.5,a / 8,b / 9,b / 7,b", "x / 1.2 / 8.5"),
        (
            "code,x,kind / 01,1,a / 01,2,a / 01,3,a / 12,2,b / 12,1,b / 12,3,b",
            "x,code / 2,01 / 2,12",
        ),
        ("x;kind / 1,5;a / 2;a / 3;a / 1.500;b / 2.000;b / 900;b", "x;n / 2;p / 1.200;q"),
    ],
)
def test_a_second_file_is_read_like_the_first_and_predicted(app, first, second):
    show(change(send(app, first), "k", 3), "Predict")
    app.session_state["data-tab"] = "Predict"
    send(app, second, uploader=1)
    assert list(show(app, "Predict").dataframe[0].value.iloc[:, 0]) == ["a", "b"]


def test_a_second_file_that_lacks_a_feature_is_told_which(app):
    show(app, "Predict").session_state["data-tab"] = "Predict"
    send(app, "alcohol,ash / 12,2 / 13,3", uploader=1)
    assert "lack 11 columns that the model uses: “malic_acid”" in said(show(app, "Predict"))
