"""Where two readings are plausible, both are scored, and a plan is its table and its choices."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from knn_core import Dataset, Model, assess
from knn_core.assessing import assess_doubts
from knn_core.datasets import Plan
from knn_core.datasets.builtin import BUILTINS, builtin_plan, readable_builtin
from knn_core.datasets.choices import Choices
from knn_core.datasets.rules import RULES
from knn_core.scoring.assessment import assess_ks
from knn_core.scoring.study import Study

N = 400
R = np.random.default_rng(0)
A, B, C, X = R.normal(size=(4, N))
WON, FLAGS, WHO = C + B / 3 > 0, R.random((N, 4)) < 0.15, np.arange(N) // 8
MARKS = R.integers(20, 90, N)
GOALS, TOWN = np.random.default_rng(1).poisson(2, (2, N)), np.arange(N) % 70


def table_of(target, **columns):
    return pd.DataFrame({"a": A, "b": B, **columns, "target": target})


# The table, and whether its score is the higher of the two.
DOUBTFUL = {
    "threshold": (table_of(X > 0.4, x=X), True),
    "pass mark": (table_of(MARKS >= 50, x=MARKS), True),
    "bands": (table_of(np.digitize(X, [-1, 0, 0.8]), x=X), True),
    "two thresholds": (table_of((X > -0.5) & (C > -0.5), x=X, c=C), True),
    "comparison": (table_of(X > C, x=X, c=C), True),
    "win, draw or loss": (table_of(np.sign(GOALS[0] - GOALS[1]), x=GOALS[0], c=GOALS[1]), True),
    "wide gap": (table_of(WON, x=np.where(WON, 70 + MARKS, MARKS / 20)), True),
    "many labels": (table_of(X[TOWN] + C / 3, x=[f"{n}th town" for n in TOWN]), False),
    "shuffled subjects": (table_of(WHO // 17, x=WHO + 1).sample(frac=1, random_state=0), False),
    "any flag": (table_of(FLAGS.any(axis=1), **dict(zip("xpqr", 1 * FLAGS.T, strict=True))), True),
    "zero for one class": (table_of(WON, x=WON * R.uniform(20, 90, N)), True),
    "filled for one class": (table_of(WON, x=pd.Series(X).where(WON)), True),
    "often filled for one": (
        table_of(WON, x=pd.Series(R.choice(["cash", "card"], N)).where(WON & (X > -1))),
        True,
    ),
    "nothing else predicts": (table_of(np.exp(X).round(3), x=X), True),
    "sum": (table_of(X + C, x=X, c=C), True),
    "sum among many": (table_of(X + C, x=X, c=C, d=R.random(N), e=R.random(N)), False),
    "too large": (table_of(X + B / 5, x=(X + 5) * np.where(np.arange(N) % 70 == 9, 100, 1)), False),
    "too small": (
        table_of(X + B / 5, x=(X + 50) / np.where(np.arange(N) % 50 == 9, 100, 1)),
        False,
    ),
    "group": (table_of(WON[WHO], x=WHO + 1, c=X[WHO] * 3, d=C[WHO + 60]), False),
}


def state(plan):
    return plan.target, plan.task, plan.roles, plan.missing, plan.choices


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_the_headline_gives_both_scores_and_one_click_switches_each_way(kind):
    table, is_higher = DOUBTFUL[kind]
    plan = Plan.of(table)
    result = assess(Dataset.from_plan(plan))
    (other,) = result.doubts
    assert (other.doubt.column, result.score > other.score) == ("x", is_higher)
    for part in ("“x”", f"{abs(result.score):.3f}", f"{abs(other.score):.3f}"):
        assert part in result.headline

    # After a switch to another kind of split, other rows are held out than in the doubt.
    switched = pytest.approx(other.score, abs=0.1) if other.doubt.kind == "split" else other.score
    for expected in (switched, result.score, switched):
        (click,) = [d for d in Dataset.from_plan(plan).decisions if d.kind == "choice"] or [
            other.doubt
        ]
        plan = click.change(plan)
        chosen = assess(Dataset.from_plan(plan))
        assert (chosen.score, chosen.doubts) == (expected, ())


WALKS = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 4)).cumsum(0), columns=[*"abc", "y"])
WALKS.insert(0, "date", pd.date_range("2020", periods=N))


def test_a_doubt_neither_learns_from_nor_scores_the_test_rows():
    dataset = Dataset.from_table(WALKS)
    changed = WALKS.copy()
    changed.loc[Study.of(dataset).split.test, ["a", "y"]] += 5
    before, after = assess(dataset), assess(Dataset.from_table(changed))
    assert before.doubts[0].score == after.doubts[0].score


@pytest.mark.parametrize(
    "table",
    [table_of(A + X, x=2 * (A + X)), table_of(A + X + C, x=A + X, c=C), table_of(X > 0.4, x=X)],
)
def test_codes_for_missing_hide_no_leak(table):
    coded = (np.arange(N) % 20 == 0) & (X < 0.4)
    with_codes, with_blanks = (
        Dataset.from_table(table.assign(x=table["x"].mask(coded, code))) for code in (-9999, np.nan)
    )
    assert "x" in [*with_blanks.ignored, *(doubt.column for doubt in with_blanks.doubts)]
    assert with_codes.ignored == with_blanks.ignored
    assert [d.sentence for d in with_codes.doubts] == [d.sentence for d in with_blanks.doubts]


def test_blanks_in_both_classes_hide_no_threshold():
    table = table_of(X > 0.4, x=X)
    dataset = Dataset.from_table(table.assign(x=table["x"].mask(np.arange(N) % 15 == 0)))
    assert [doubt.column for doubt in dataset.doubts] == ["x"]


def test_the_latest_rows_are_not_said_to_be_the_test_rows_where_a_column_marks_those():
    flagged = WALKS.assign(part=np.where(np.arange(N) % 4, "train", "test"))
    plain, marked = (Dataset.from_table(table).doubts[0].sentence for table in (WALKS, flagged))
    assert "latest rows" in plain and "latest rows" not in marked and "earlier rows" in marked


def test_mistyped_rows_are_named():
    (doubt,) = Dataset.from_table(DOUBTFUL["too large"][0]).doubts
    assert "rows 10, 80, 150, 220, 290 and 360 may be mistyped" in doubt.sentence


def test_one_leak_does_not_hide_another():
    table = table_of(X > 0, x=X, fee=pd.Series(C).where(X > 0), refund=(X <= 0) * (C + 9))
    (other,) = assess(Dataset.from_table(table)).doubts
    assert ({*other.doubt.columns}, other.score < 0.6) == ({"x", "fee", "refund"}, True)


def test_a_recoding_stays_out_if_something_else_predicts():
    dataset = Dataset.from_table(table_of(np.exp(A + X), x=A + X))
    assert (dataset.ignored, dataset.doubts) == (["x"], ())


def test_noise_that_seems_to_predict_never_hides_the_one_column_that_does():
    tables = [table_of(np.exp(X), x=X, c=C + X * n / 100)[:150] for n in range(20, 90, 2)]
    without = [one for one in map(Dataset.from_table, tables) if one.ignored == ["x"]]
    assert (bool(without[0].doubts), without[-1].doubts) == (True, ())


def test_two_trends_are_no_recoding_of_each_other():
    rising = [np.cumsum(np.random.default_rng(seed).gamma(0.3, size=N)) for seed in (1, 2)]
    assert not Dataset.from_table(table_of(rising[0], x=rising[1], c=rising[0] + 9 * C)).ignored


def test_a_counter_that_the_target_is_a_power_of_is_a_feature():
    assert not Dataset.from_table(table_of(np.arange(1, N + 1) ** 2, x=range(1, N + 1))).ignored


def test_a_search_for_many_k_gives_the_headline_of_each():
    dataset = Dataset.from_table(DOUBTFUL["threshold"][0])
    readings = assess_doubts(dataset, assess_ks(Study.of(dataset), Model(), range(1, 30)), Model())
    for k in (1, 8, 29):
        assert readings.at(k).headline == assess(dataset, Model(k)).headline
    assert not assess(dataset, Model(feature_weights={"x": 0})).doubts


@pytest.mark.parametrize("name", BUILTINS)
def test_built_in_data_has_no_doubts_and_an_old_link_gives_the_same_dataset(name):
    plan, roles = builtin_plan(name), dict.fromkeys(readable_builtin(name).X, "numeric")
    assert not Dataset.from_table(plan.table, plan.target.choice).doubts
    old = Plan.of(plan.table, plan.target.choice, plan.task.choice, roles)
    for same in (old, plan.with_choices(old.choices)):
        pd.testing.assert_frame_equal(Dataset.from_plan(same).X, readable_builtin(name).X)


@pytest.mark.parametrize("seed", range(12))
def test_separate_clusters_raise_no_doubt(seed):
    centres = [2, 3, [[0, 0], [9, 0]], [[0, 0, 0], [8, 0, 0], [16, 0, 0]]][seed % 4]
    points, y = make_blobs(150, 2 + seed % 3, centers=centres, random_state=seed)
    dataset = Dataset.from_table(pd.DataFrame(points).assign(label=y))
    assert (assess(dataset).doubts, dataset.warnings) == ((), ())


def test_two_species_of_iris_raise_no_doubt_though_one_measurement_or_a_comparison_parts_them():
    assert not Dataset.from_table(builtin_plan("iris").table[:100]).doubts


def test_a_label_with_one_answer_is_no_candidate_for_a_feature():
    dataset = Dataset.from_table(table_of(X[TOWN], x=[f"{n}th town" for n in TOWN]))
    assert (dataset.ignored, dataset.doubts) == (["x"], ())


def test_hours_are_no_subjects():
    hours = np.arange(N) % 20
    assert Dataset.from_table(table_of(hours > 7, Stunde=hours)).groups is None


def test_no_button_leaves_out_the_only_feature():
    plan = Plan.of(table_of(WON, lap=[f"1:{mark % 60:02}" for mark in MARKS])[["lap", "target"]])
    assert not Dataset.from_plan(plan).decisions


def test_a_perfect_fit_among_many_columns_of_few_rows_is_taken_for_luck():
    table = pd.DataFrame(R.integers(0, 2, (24, 400))).assign(label=np.arange(24) % 2)
    assert not Dataset.from_table(table).doubts


MESSY = table_of(
    R.poisson(3 + WON),
    id=range(N),
    name=[f"N{n}" for n in R.permutation(N)],
    born=pd.Timestamp("1990") + pd.to_timedelta(R.integers(0, 5000, N), "D"),
    empty=None,
    same="UK",
    tick=pd.Series("x", range(N)).where(WON),
    size=R.choice(["low", "medium", "high"], N),
    pet=["DOG", *R.choice(["Dog", "Cat"], N - 1)],
    depth=np.r_[-9999, 5000, X[2:]],
    part=R.choice(["train", "train", "test"], N),
).rename(columns={"target": "goals"})


@pytest.mark.parametrize("table", [MESSY, *(table for table, _ in DOUBTFUL.values())])
def test_every_click_gives_a_plan_that_its_recorded_choices_give_again(table):
    first = Plan.of(table, table.columns[-1])
    dataset = pickle.loads(pickle.dumps(Dataset.from_plan(first)))
    assert dataset.decisions
    for one in dataset.decisions:
        once = one.change(first)
        assert state(once)[1:4] != state(first)[1:4] or once.choices.as_written
        for plan in [once, *(d.change(once) for d in Dataset.from_plan(once).decisions)]:
            choices = Choices.from_record(json.loads(json.dumps(plan.choices.record())))
            assert hash(choices) == hash(plan.choices)
            assert state(first.with_choices(choices)) == state(plan)


def test_each_column_that_is_left_out_comes_back_by_itself():
    plan = Plan.of(MESSY, "goals", roles={"tick": "ignored"})
    clicks = [one for one in Dataset.from_plan(plan).decisions if one.kind == "left out"]
    assert {one.columns[0] for one in clicks} == {"id", "name", "born", "empty", "same", "tick"}
    for one in clicks:
        dataset = Dataset.from_plan(one.change(plan))
        assert {*dataset.X} - {*Dataset.from_plan(plan).X} == {*one.columns}
        assert np.isfinite(assess(dataset).score)


def test_a_change_of_role_runs_no_rule_again():
    first = Plan.of(MESSY)
    other = first.with_target("a")
    assert first.with_choices(other.with_roles({"b": "ignored"}).choices).findings is other.findings


def test_the_docs_list_every_rule_in_order():
    text = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")
    table = text.split("## The rules")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) == [rule.__name__ for rule in RULES]
