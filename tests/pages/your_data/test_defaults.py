"""The target question, doubts in the headline, and columns that were left out."""

import re

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, Model, assess, read_table
from pages.shared.session.drawing import Drawing
from tests.csv_files import safe_csv
from tests.pages.playground_visitor import Player, add
from tests.pages.your_data.analyst import Analyst

RANDOM = np.random.default_rng(0)
WAYS = ("mail", "phone", "post", "chat", "visit")
MARKET = pd.DataFrame(RANDOM.normal(size=(300, 3)).round(3), columns=["lag", "volume", "today"])
MARKET["direction"] = np.where(MARKET["today"] > 0, "up", "down")


def test_a_guessed_target_is_asked_about_above_its_score_until_one_is_chosen():
    analyst = Analyst(MARKET)
    assert list(analyst.space.screen.elements).index("target-question") < list(
        analyst.space.screen.elements
    ).index("lead")
    first = MARKET.head(4).astype(str).replace("-", "−", regex=True)
    assert analyst.table("target-question") == first.to_numpy().tolist()
    assert "predicts “direction”" in analyst.words("lead")
    assert "predicts “volume”" in analyst.press("target-question", "volume").words("lead")
    assert "Which column" not in analyst.said and "Which column" in analyst.undo().said
    said = analyst.words("lead")
    assert "Which column" not in analyst.press("target-question", "Keep").said
    assert analyst.words("lead") == said


@pytest.mark.parametrize(
    "table", ["wine", "drawn points", MARKET.rename(columns={"lag": "target"})]
)
def test_a_target_that_is_known_or_named_so_is_not_asked_about(table):
    assert "Which column" not in Analyst(table).said


def test_a_doubt_gives_both_scores_in_the_headline_and_one_click_switches_either_way():
    with_it, without = (
        round(assess(Dataset.from_table(table)).score, 3)
        for table in (MARKET, MARKET.drop(columns="today"))
    )
    analyst = Analyst(MARKET)
    assert f"Without “today”, accuracy is {without:.3f} instead of {with_it:.3f}" in analyst.words(
        "lead"
    )
    assert "instead of" in analyst.slide("k", 15).words("lead")
    assert analyst.slide("k", 5).press("lead", "Leave it out").score == without
    assert "instead of" not in analyst.words("lead")
    assert analyst.press("defaults", "Use it").score == with_it


def test_a_tuned_models_doubt_is_tuned_too():
    tuned = assess(Dataset.from_table(MARKET), tuned=True)
    said = Analyst(MARKET).press("search", "Find").words("lead")
    assert tuned.doubts[0].sentence in said and said.startswith("With tuning repeated")


def test_weights_that_were_tuned_on_a_leak_do_not_outlive_it():
    analyst = Analyst(MARKET).press("search", "Find")
    assert analyst.space.model.feature_weights == {"lag": 0, "volume": 0, "today": 1}
    assert analyst.press("lead", "Leave it out").space.model == Model()
    analyst.undo().open("Columns").fill("columns", "today", True).press("roles", "ignored")
    assert not analyst.space.model.feature_weights


def test_a_typed_duration_tick_or_list_is_read_as_the_file_writes_it():
    table = pd.DataFrame(
        {
            "time": [f"0:{10 + n % 40}:00" for n in range(80)],
            "paid": RANDOM.choice(["x", ""], 80),
            "ways": [
                ", ".join(RANDOM.choice([*WAYS], RANDOM.integers(1, 4), False)) for _ in range(80)
            ],
            "target": RANDOM.normal(size=80),
        }
    )
    analyst = Analyst(table, "Neighbours").press("choose-row", "A new row")
    for name, cell in {"time": "0:20:00", "paid": "x", "ways": "phone, mail"}.items():
        analyst.fill("choose-row", name, cell)
    said = analyst.words("answer")
    answer = analyst.predict(b'time,paid,ways\n0:20:00,x,"mail, phone"').table("predictions")[0][0]
    assert (
        f"{float(answer.replace('−', '-')):.2f}"[:-1].replace("-", "−") in said
        and "far" not in said
    )


def test_undoing_something_else_does_not_stop_a_new_file_from_being_drawn():
    analyst = Analyst(MARKET).slide("k", 9).undo().go_to("playground")
    assert len(analyst.space.canvas.drawing) == len(MARKET)


def test_each_column_that_was_left_out_comes_back_by_itself():
    table = MARKET.assign(id=range(300), name=[f"Person {n}" for n in range(300)], same=1)
    analyst = Analyst(table).use("Target", "direction")
    for left in (2, 1, 0):
        analyst.press("defaults", "Use it")
        assert len(analyst.space.loaded["upload"].dataset.ignored) == left


@pytest.mark.parametrize(("answers", "cause"), [(None, "is empty"), ("up", "only one value")])
def test_a_file_with_no_answers_to_learn_says_so_and_replaces_nothing(answers, cause):
    analyst = Analyst("iris").upload(MARKET.drop(columns="direction").assign(label=answers))
    assert cause in analyst.said and "predicts “species”" in analyst.words("lead")
    assert "predicts “today”" in analyst.use("Column to predict instead", "today").words("lead")
    assert "predicts “today”" in analyst.upload(MARKET, "other.csv").undo().words("lead")


def test_an_empty_answer_column_is_the_cause_given_even_if_nothing_else_could_be_predicted():
    table = pd.DataFrame({"id": range(50), "size": RANDOM.normal(size=50), "label": None})
    assert "“label” looks like the target" in Analyst("iris").upload(table).said


def test_saved_points_of_one_class_can_still_be_drawn():
    player = Player(Drawing()).edit(add([1, 2], [3, 4.5], [2, 7]))
    other = Player().upload(safe_csv(player.space.canvas.drawing.table))
    assert other.points == player.points


def test_a_regressions_headline_is_in_its_units_even_while_a_weight_is_held():
    analyst = Analyst("diabetes", "Columns")
    held = {"element": "columns", "sent": [{"weigh": "age"}, "0.5"], "held": True, "number": 9}
    for said in (analyst.words("lead"), analyst.at_once(held).words("lead")):
        error, guess = map(float, re.search(r"of ([\d.]+)\. .* is ([\d.]+)\.", said).groups())
        assert 50 < error < 65 and guess == pytest.approx(77, abs=4)  # its standard deviation


def test_an_empty_new_row_keeps_its_place_and_a_far_one_is_marked_however_it_came():
    analyst = Analyst(MARKET.drop(columns="volume")).predict("lag,today / 0,1 / , / 0,-90")
    first, empty, far = (line[0] for line in analyst.table("predictions"))
    assert (first, empty) == ("up", "") and "far outside" in far
    saved = read_table(analyst.press("predictions", "Download").saved())
    assert saved["predicted direction"].dropna().tolist() == ["up", "down"]
    analyst.open("Neighbours").press("choose-row", "A new row")
    assert "far outside" not in analyst.words("answer")
    assert "far outside" in analyst.fill("choose-row", "today", "-90").words("answer")
