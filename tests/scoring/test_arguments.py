"""The public functions refuse a wrong argument with its cause."""

from functools import partial

import pytest

import knn_core
from knn_core import InputError, Model, assess, load_dataset

NAMES = ["assess", "fit", "tune", "held_out_score", "scaling_scores", "raw_shares", "noise_scores"]
CALLS = {name: getattr(knn_core, name) for name in NAMES}
CALLS["k_scores"] = partial(knn_core.k_scores, ks=[5])


@pytest.mark.parametrize("name", CALLS)
def test_the_dataset_and_the_model_are_checked(name):
    wine = load_dataset("wine")
    for dataset, model, cause in (
        (wine.X, Model(), "Give a Dataset"),
        (wine, None, "Give a Model"),
        (wine, Model(feature_weights={"hew": 0}), "not in the table: “hew”"),
        (wine, Model(ranked=["hew"]), "not in the table: “hew”"),
    ):
        with pytest.raises(InputError, match=cause):
            CALLS[name](dataset, model)


@pytest.mark.parametrize("folds", [None, 2.5, "5"])
def test_folds_are_a_whole_number(folds):
    with pytest.raises(InputError, match="whole number"):
        assess(load_dataset("wine"), folds=folds)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sep": ","}, "Choose from: separator"),
        ({"missing": {"hue": -1}}, "`missing` takes a list"),
        ({"missing": {"hue": ["none"]}}, "`missing` takes a list"),
        ({"missing": [-1]}, "by column name"),
        ({"orders": {"hue": "abc"}}, "`orders` takes a list"),
        ({"as_written": "hue"}, "`as_written` takes a list"),
    ],
)
def test_loading_checks_its_options(options, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset("wine", **options)
