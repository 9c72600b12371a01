"""Blanks, ticks, lists, durations and sentences are features, in new rows too."""

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, InputError, assess, fit, predict_table, read_table
from knn_core.datasets import BLANK, Plan

N = 240
R = np.random.default_rng(0)
NOISE, COIN = R.normal(size=N), R.random(N) < 0.5


def dataset_with(cells, label=COIN, **options):
    table = pd.DataFrame({"x": cells, "noise": NOISE, "label": np.where(label, "yes", "no")})
    return Dataset.from_table(table, **options)


def matched(dataset, cells, notes=None):
    """The cells as the feature that they become."""
    new = fit(dataset).schema.read(pd.DataFrame({"x": cells, "noise": 0.0}), notes)
    if new.worded:
        return new.worded[0].cells[new.word_codes[0]].tolist()
    if new.categorical:
        return [None if code < 0 else new.levels[0][code] for code in new.codes[:, 0]]
    numbers = new.numbers[:, new.numeric.index("x")]
    return (new.orders["x"][numbers.astype(int)] if new.orders else numbers).tolist()


def test_a_blank_category_is_a_value_and_a_gap_among_numbers_is_not():
    cells = pd.Series(R.choice(["gas", "oil"], N)).mask(COIN)
    dataset = dataset_with(cells)
    assert ((dataset.X["x"] == BLANK) == COIN).all()
    assert matched(dataset, ["OIL", None]) == ["oil", BLANK]
    assert pd.isna(matched(dataset_with(cells.fillna("gas")), [None])[0])
    assert dataset_with(pd.Series(NOISE[::-1]).mask(COIN)).X["x"].isna().sum() == COIN.sum()


@pytest.mark.parametrize("mark", ["x", "✓", "Yes", 1.0, True, "Cycling"])
def test_a_tick_box_is_yes_or_no(mark):
    dataset = dataset_with([mark if tick else None for tick in COIN])
    assert dataset.X["x"].tolist() == COIN.tolist()
    assert matched(dataset, [mark, None, "no"]) == [1, 0, 0]
    assert matched(dataset, [None]) == [0]


@pytest.mark.parametrize("join", [";".join, ", ".join, " | ".join, "/".join, str])
@pytest.mark.parametrize("answers", [["Art", "Table tennis", "Go", "Polo", "Yoga"], list("12345")])
def test_several_answers_in_a_cell_are_each_a_feature(join, answers):
    lists = [[one for one in answers if R.random() < 0.4] for _ in range(N)]
    dataset = dataset_with([join(one) or None for one in lists], [answers[2] in x for x in lists])
    assert (dataset.multiple, dataset.X["x"].tolist()) == (["x"], list(map(";".join, lists)))
    assert matched(dataset, [join(answers[:2]), None]) == [";".join(answers[:2]), ""]
    assert assess(dataset).score > 0.9


@pytest.mark.parametrize(
    "cells",
    [
        R.choice(["Leeds, UK", "York, UK", "Lyon, France", "Nice, France"], N),
        R.choice(["Yes, often", "Yes, rarely", "No, never"], N),
        [f"{high}/{low}" for high, low in R.integers((115, 75), (120, 80), (N, 2))],
        [f"{n % 12 + 1}/{n % 28 + 1}/2020" for n in range(N)],
    ],
)
def test_other_cells_with_separators_are_no_lists(cells):
    assert not dataset_with(cells).multiple


@pytest.mark.parametrize(
    "write",
    [
        lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}",
        lambda s: f"{s // 60}:{s % 60:02}",
        lambda s: f"{s // 3600}h {s // 60 % 60}m {s % 60}s",
        lambda s: f"{s // 60} mins {s % 60} secs",
        lambda s: str(pd.Timedelta(seconds=s)),
        lambda s: pd.Timedelta(seconds=s),
    ],
)
def test_a_duration_is_a_number_of_seconds(write):
    seconds = R.integers(2000, 9000, N).tolist()
    dataset = dataset_with(list(map(write, seconds)))
    assert dataset.X["x"].tolist() == seconds
    assert matched(dataset, [write(3725)]) == matched(dataset, [3725]) == [3725]


@pytest.mark.parametrize(
    "typo", ["0:1o:00", "0:10:0o", "0:1 0:00", "0:75:00", "1h 3 0m", "0 days 00:10:00x", "PT1.2.3H"]
)
def test_a_mistyped_duration_is_a_gap_with_a_note(typo):
    cells = [f"0:{n % 60:02}:{n % 7:02}" for n in range(N)]
    dataset, notes = dataset_with([typo, *cells[1:]]), []
    assert np.isnan(dataset.X["x"][0]) and f"1 cell, such as “{typo}”" in dataset.notes[0]
    read = matched(dataset_with(cells), [typo, "0:10:00"], notes)
    assert np.isnan(read[0]) and read[1] == 600 and f"1 cell, such as “{typo}”" in notes[0]


def test_a_duration_may_have_one_unit_or_spare_spaces():
    dataset = dataset_with([f"{n // 60}h {n % 60}m" for n in range(N)])
    cells = ["45m", "2 hours", "1.5h", " 0:10:00 ", "1h  5m", "1 day, 0:00:01.5"]
    assert matched(dataset, cells) == [2700, 7200, 5400, 600, 3900, 86401.5]


def test_times_of_day_keep_their_order_across_noon():
    clock = ["12:30 AM", "9:15 am", "12:05 PM", "1:00 pm"]
    assert dataset_with(clock * (N // 4)).X["x"][:4].tolist() == [30, 555, 725, 780]


def test_sentences_are_used_through_their_words_and_names_are_not():
    filler = ["the", "food", "was", "and", "our", "table", "staff", "very", "we", "came"]
    cells = [" ".join([*R.choice(filler, 6), "lovely" if good else "awful"]) for good in COIN]
    dataset = dataset_with(cells)
    assert (dataset.text, assess(dataset).score > 0.8) == (["x"], True)
    new = pd.DataFrame({"x": ["lovely staff", "awful food"], "noise": 0})
    assert predict_table(dataset, new).answers.iloc[:, 0].tolist() == ["yes", "no"]
    names = [" ".join(R.choice(filler, 4)).title() for _ in range(N)]
    assert dataset_with(names).ignored == ["x"]


def test_dates_that_are_brought_back_are_read_the_same_way_in_new_rows():
    days = pd.Timestamp("1970-01-01") + pd.to_timedelta(R.integers(0, 3000, N), "D")
    dataset = dataset_with(days.strftime("%d/%m/%Y"), roles={"x": "numeric"})
    assert matched(dataset, ["01/02/1970", "1970-01-03"]) == [31, 2]


def test_declared_types_are_not_guessed_again():
    levels = ("low", "medium", "high")
    rows = [
        f"{n % 30},{'?' if n % 7 else 'T'},{levels[n % 3]},20240{n % 9 + 1}11,{n % 13}"
        for n in range(N)
    ]
    arff = (
        f"@relation r\n@attribute code {{{','.join(map(str, range(30)))}}}\n@attribute tick {{T}}\n"
        "@attribute level {low,medium,high}\n@attribute amount numeric\n"
        f"@attribute count {{{','.join(map(str, range(13)))}}}\n@data\n" + "\n".join(rows)
    )
    plan = Plan.of(read_table(arff.encode()), "count")
    assert [role.choice for role in plan.roles.values()] == ["category"] * 3 + ["numeric"]
    assert plan.task.choice == "classification"


def test_an_ordered_categorical_keeps_its_own_order():
    stages = pd.Categorical(R.choice(["egg", "pupa", "adult"], N), ["egg", "pupa", "adult"], True)
    assert dataset_with(stages).X["x"].dtype == stages.dtype


@pytest.mark.parametrize("shuffled", [False, True])
def test_many_whole_numbers_are_marks_if_neighbouring_values_have_similar_rows(shuffled):
    marks = R.integers(0, 16, 2 * N)
    centres = R.normal(0, 4, (16, 3)) if shuffled else np.arange(48).reshape(16, 3) / 3
    table = pd.DataFrame(centres[marks] + R.normal(size=(2 * N, 3))).assign(Note=marks)
    assert Dataset.from_table(table).task == ("classification" if shuffled else "regression")


@pytest.mark.parametrize(("name", "guessed"), [("target", False), ("Class", False), ("sold", True)])
def test_the_target_is_a_guess_unless_it_is_given_or_named(name, guessed):
    table = pd.DataFrame({"a": NOISE, name: COIN})
    assert Dataset.from_table(table).target_is_guess == guessed
    assert not Dataset.from_table(table, name).target_is_guess


@pytest.mark.parametrize(("cell", "cause"), [(np.nan, "is empty"), ("yes", "only one value")])
@pytest.mark.parametrize(("name", "place"), [("label", 0), ("Survived", 3), ("price", 3)])
def test_an_evident_answer_column_that_cannot_serve_is_refused(name, place, cell, cause):
    table = pd.DataFrame({"a": NOISE, "b": NOISE[::-1], "sex": COIN})
    assert Dataset.from_table(table.assign(notes=cell)).target == "sex"
    table.insert(place, name, cell)
    with pytest.raises(InputError, match=f"“{name}” looks like the target.*{cause}"):
        Plan.of(table)
    assert Dataset.from_table(table, "sex").ignored == [name]
    assert Dataset.from_table(table, roles={name: "ignored"}).target == "sex"


@pytest.mark.parametrize("separator", ["、", "\n"])
def test_answers_may_be_listed_on_lines_or_with_an_ideographic_comma(separator):
    lists = [[pet for at, pet in enumerate("犬猫鳥魚") if row >> at & 1] for row in range(N)]
    dataset = dataset_with([separator.join(one) or None for one in lists])
    assert dataset.X["x"].tolist() == list(map(";".join, lists))


@pytest.mark.parametrize(
    ("form", "unit", "extra"), [("{}h{:02}", 60, 0), ("PT{}M{}S", 1, 0), ("{}:{:02},5", 1, 0.5)]
)
def test_durations_in_other_notations(form, unit, extra):
    lengths = np.arange(N) * 37 + 100
    dataset = dataset_with([form.format(*divmod(length, 60)) for length in lengths])
    assert dataset.X["x"].tolist() == list(lengths * unit + extra)


@pytest.mark.parametrize(
    "form", ["这个东西我们今天收到了{}", "MY APP WILL NOT START AFTER UPDATE {}"]
)
def test_sentences_need_neither_spaces_nor_lower_case(form):
    assert dataset_with([form.format(row) for row in range(N)]).text == ["x"]


def test_an_order_gives_way_to_blanks_that_predict():
    blank = np.arange(N) % 7 == 0
    cells = pd.Series(["low", "medium", "high"] * (N // 3)).mask(blank)
    assert ((dataset_with(cells, blank | (NOISE > 1)).X["x"] == BLANK) == blank).all()
    assert dataset_with(cells).X["x"].cat.ordered


@pytest.mark.parametrize(
    ("form", "step"),
    [
        *((form, "Q") for form in ("%Y Q%q", "Q%q/%Y", "%Y-T%q")),
        *((form, "M") for form in ("%YM%m", "%m/%Y", "%Y/%m", "%Y %b", "%Y年%m月")),
        ("%G-W%V", "W"),
    ],
)
def test_quarters_months_and_weeks_are_dates(form, step):
    periods = pd.period_range("1965-01-04", periods=N, freq=step)
    cells = list((periods.start_time if step == "W" else periods).strftime(form))
    assert dataset_with(cells).ignored == ["x"]
    days = dataset_with(cells, roles={"x": "numeric"}).X["x"]
    assert (np.diff(days) > 0).all()
    assert np.abs(days - (periods.start_time - pd.Timestamp("1970")).days).max() < 10


def test_a_ceiling_at_the_end_of_a_long_tail_is_no_code_for_missing():
    def codes(values):
        return dataset_with(np.r_[9999, values]).missing_codes

    assert not codes(np.geomspace(1, 2000, N - 1))
    assert codes(np.linspace(1000, 2000, N - 1)) == {"x": (9999,)}


def test_a_lost_stake_in_half_the_rows_is_no_code_for_missing():
    assert not dataset_with(np.where(COIN, -1, np.linspace(0.5, 4, N))).missing_codes


def test_being_in_training_is_a_feature_if_it_bears_on_the_target():
    trained = NOISE > -0.8
    table = pd.DataFrame({"in_training": trained, "a": NOISE[::-1], "label": trained & COIN})
    assert Dataset.from_table(table).is_test is None


@pytest.mark.parametrize(
    ("separator", "answers"),
    [("|", ["C++", "C", "Java", "g++"]), (";", ["Bike", "Car, van, or taxi", "Bus, tram, or cab"])],
)
@pytest.mark.parametrize("roles", [{}, {"x": "multiple"}])
def test_an_answer_may_hold_another_separator(separator, answers, roles):
    lists = [[one for at, one in enumerate(answers) if row >> at & 1] for row in range(N)]
    dataset = dataset_with([separator.join(one) or None for one in lists], roles=roles)
    assert dataset.X["x"].tolist() == list(map(";".join, lists))


@pytest.mark.parametrize(
    ("cells", "new", "number"),
    [
        (["09:15", "13:40", "20:05"], ["09:15", "09:15:00", "9h15", "9:15 am", "555"], 555),
        (["09:15:00", "13:40:10", "20:05:20"], ["09:15", "9h15", "9:15 am"], 33300),
        (["04:15:00", "03:40:10", "05:05:20"], ["04:15", "4h15"], 15300),
        (["0:56:40", "0:48:10", "1:02:05"], ["56:40", "0:56:40"], 3400),
        (["09:15", "13:40:00", "20:05"], ["09:15", "09:15:00"], 555),
        (["56:40", "48:10", "1:02:05"], ["56:40", "0:56:40", "56m 40s"], 3400),
        (["3:45", "2:10", "4:05"], ["3:45", "0:03:45", "3m 45s"], 225),
    ],
)
def test_a_column_of_times_has_one_unit_in_new_rows_too(cells, new, number):
    dataset = dataset_with(cells * (N // 3))
    assert dataset.X["x"][0] == number and np.ptp(np.log(dataset.X["x"])) < 1
    assert [matched(dataset, [cell])[0] for cell in new] == [number] * len(new)


@pytest.mark.parametrize(("mark", "other"), [("UK", "France"), (5, 500)])
def test_another_value_in_a_new_row_is_no_tick(mark, other):
    dataset = dataset_with([mark if tick else None for tick in COIN])
    assert matched(dataset, [mark, "Yes", "no", None]) == [1, 1, 0, 0]
    assert np.isnan(matched(dataset, [other], notes := [])[0])
    assert f"either “{mark}” or blank." in notes[0] and f"1 cell, such as “{other}”" in notes[0]


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%d%H%M"])
def test_dates_written_as_numbers_count_days(form):
    days = pd.date_range("1969-12-30", periods=N)
    dataset = dataset_with(days.strftime(form).astype(int), roles={"x": "numeric"})
    assert dataset.X["x"].tolist() == list(range(-2, N - 2))
    assert matched(dataset, [19700201, 31]) == [31, 31]


def test_round_amounts_of_eight_digits_are_no_dates():
    amounts = 20_000_000 + 10_000 * (np.arange(N) % 50)
    assert dataset_with(amounts).X["x"].tolist() == amounts.tolist()


def test_impossible_dates_can_be_used_as_categories():
    assert dataset_with(["99/99/99", "88/88/88"] * (N // 2)).categorical == ["x"]
    plan = Plan.of(pd.DataFrame({"x": ["31/31/31", "30/30/30"] * (N // 2), "a": NOISE, "y": COIN}))
    (click,) = Dataset.from_plan(plan).decisions
    assert Dataset.from_plan(click.change(plan)).categorical == ["x"]


@pytest.mark.parametrize("name", [None, np.nan])
def test_a_missing_column_name_is_refused(name):
    with pytest.raises(InputError, match="Column 2 has None or NaN for a name"):
        Dataset.from_table(pd.DataFrame([[1, 2, 3], [4, 5, 6]], columns=["a", name, "b"]))


@pytest.mark.parametrize("other", ["b", 1])
def test_half_a_character_is_refused(other):
    cells = pd.Series(["a\ud800", other] * (N // 2), dtype=object)
    with pytest.raises(InputError, match=r"Column 1 .* not valid Unicode"):
        dataset_with(cells)
    with pytest.raises(InputError, match=r"Column 1 .* not valid Unicode"):
        predict_table(dataset_with(["a", "b"] * (N // 2)), pd.DataFrame({"x": cells, "noise": 0}))


def test_a_date_is_the_feature_if_there_is_no_other():
    days = pd.date_range("1970", periods=N).strftime("%d/%m/%Y")
    dataset = Dataset.from_table(pd.DataFrame({"id": range(N), "day": days, "mm": NOISE}))
    assert dataset.X.to_dict("list") == {"day": list(range(N))}
    assert np.isfinite(assess(dataset).score)


def test_a_tick_box_of_ones_takes_any_kind_of_yes_in_one_file():
    rows = (
        f"{'1' * tick},{noise:.3f},{'ab'[tick]}"
        for tick, noise in zip(COIN * 1, NOISE, strict=True)
    )
    dataset = Dataset.from_table(read_table("\n".join(["x,noise,label", *rows]).encode()))
    new = b"x,noise\n1,0\nyes,0\nx,0\n1.0,0\n1,0\n,0\n0,0\n"
    assert "".join(predict_table(dataset, new).answers.iloc[:, 0]) == "bbbbbaa"


def test_new_answers_are_respelt_or_said_to_be_unknown():
    names = ["Java", "C++", "Go", "Rust"]
    dataset = dataset_with(["|".join(R.choice(names, 2, replace=False)) for _ in range(N)])
    assert matched(dataset, ["java|c++", "Java, C++", "Java|C++"]) == ["Java;C++"] * 3
    matched(dataset, ["Go|Cobol"], notes := [])
    assert len(notes) == 1 and notes[0].endswith("“Cobol”. They are ignored.")
