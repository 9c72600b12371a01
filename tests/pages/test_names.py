"""Long names are shortened, and stay different from each other."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

from pages.choosing_k import boundary
from pages.shared.figures import charts
from pages.shared.widgets import text
from tests.visitor import Visitor

LONG = [f"Patient responded to the second course of treatment {how}" for how in ("fully", "partly")]


def test_short_names_are_kept_and_others_keep_their_start():
    assert text.told_apart(["setosa", 3, "a rather long name"], 10) == ["setosa", "3", "a rather …"]


def test_names_show_every_place_where_they_differ():
    choices = list(itertools.product(("north", "south"), ("early", "later")))
    names = [
        f"Samples from the far {side} of the island, all taken {when}" for side, when in choices
    ]
    for short, (side, when) in zip(text.told_apart(names, 36), choices, strict=True):
        assert short.startswith("Samples") and side in short and when in short


@pytest.mark.parametrize("most", [7, 16, 24, 32])
def test_different_names_stay_different_and_fit(most):
    chance = random.Random(most)
    for _ in range(200):
        words = [chance.choice(["alpha ", "be_", "c", "…"]) for _ in range(chance.randint(1, 40))]
        names = [
            "".join(
                word if chance.random() < 0.9 else "x" for word in words[: chance.randint(1, 60)]
            )
            for _ in range(chance.randint(1, 30))
        ]
        shown = text.told_apart(names, most)
        assert len(set(shown)) == len(set(names)) == len(set(zip(names, shown, strict=True)))
        assert max(map(len, shown)) <= most


def test_an_axis_tells_long_names_apart():
    first, second = charts.named_axis("", LONG)["ticktext"]
    assert "ful" in first and "par" in second


def test_a_legend_tells_long_names_apart_and_keeps_the_whole_name():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])
    visitor = Visitor("choosing_k", table.assign(outcome=LONG * 30))
    visitor.do(boundary.OPEN.set, True)
    _, (_, first, whole), (_, second, _) = visitor.part("boundary", "legend")
    assert first.endswith("fully") and second.endswith("partly") and whole == LONG[0]
    assert len(second) < len(LONG[1])
