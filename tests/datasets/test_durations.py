"""Durations become numbers, so every sentence about those numbers must give their unit."""

import numpy as np
import pandas as pd
import pytest

from knn_core import Dataset, InputError, predict_table
from knn_core.datasets.conversions import units_of
from knn_core.scoring.features import Features
from knn_core.scoring.ranges import far_rows

LAPS = [f"0:{10 + n // 4}:{n * 7 % 60:02}" for n in range(40)]  # 600 to 1,200 seconds
STARTS = [f"{8 + n // 10:02}:{n * 7 % 60:02}" for n in range(40)]  # 480 to 720 minutes


def table(times):
    return pd.DataFrame({"x": times, "label": np.random.default_rng(0).choice(["a", "b"], 40)})


@pytest.mark.parametrize(("times", "read"), [(LAPS, "600 seconds"), (STARTS, "480 minutes")])
def test_the_decision_gives_the_unit(times, read):
    runs = table(times).assign(age=np.random.default_rng(1).normal(40, 9, 40))
    decisions = Dataset.from_table(runs, "label").decisions
    assert any(f"“{times[0]}” is read as {read}" in one.sentence for one in decisions)


def test_an_outlier_is_given_with_its_unit():
    notes = Dataset.from_table(table([*LAPS[:-1], "10:00:00"]), "label").notes
    assert any("row 40 may be mistyped: 36000 seconds" in note for note in notes)


def test_a_value_far_outside_the_training_range_is_given_with_its_unit():
    dataset = Dataset.from_table(table(LAPS), "label")
    new = Features.of(pd.DataFrame({"x": [7200.0]}))
    _, (warning,) = far_rows(Features.of(dataset.X), new, {}, units_of(dataset.conversions))
    assert "seconds. Its value is 7,200 seconds." in warning


def test_a_target_of_durations_has_a_note_with_its_unit():
    runs = pd.DataFrame({"age": np.random.default_rng(0).normal(40, 9, 40), "time": LAPS})
    assert "“time” is predicted in seconds." in Dataset.from_table(runs, "time").notes


def test_one_mistyped_duration_is_refused_with_the_way_to_write_it():
    dataset = Dataset.from_table(table(LAPS), "label")
    with pytest.raises(InputError, match=r"“0:1o:00” cannot be read as a time.*number of seconds"):
        predict_table(dataset, pd.DataFrame({"x": ["0:1o:00"]}))
